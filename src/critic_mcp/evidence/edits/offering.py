"""Choose the edits to offer: each claim gets all that it needs, or none."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.edits.agreement import Quotes, agrees
from critic_mcp.evidence.edits.changes import compare, keys, tokenize
from critic_mcp.evidence.edits.least import only_denies, swaps_words, without_padding, wrong_figure
from critic_mcp.evidence.edits.markup import Markup
from critic_mcp.evidence.edits.placing import Replacement, locate, opposite_cell, place, visible
from critic_mcp.evidence.edits.style import in_authors_style, written_like
from critic_mcp.results import Claim, Edit, Span

_LONGEST = 1_500
"""No claim is this long, and comparing two texts takes time that grows with the product of their lengths."""


def safe_edits(text: str, claims: Sequence[Claim], mended: Mapping[int, str], language: str) -> list[Edit]:
    """Edits to `text` in reading order, none overlapping another. `mended` has rewritten claims by their ids."""
    markup = Markup(text)
    wanted: dict[int, list[Replacement]] = {}
    for claim in claims:
        if claim.verdict == "contradicted" and claim.span and mended.get(claim.id):
            options = _options(text, claim, claim.span, mended[claim.id], language)
            if chosen := next(filter(markup.survives, options), None):
                wanted[claim.id] = chosen
    if not wanted:
        return []
    sentences = [(block.start, block.end) for block in blocks(text, language)]

    def sentence_at(offset: int) -> Span:
        return sentences[max(0, bisect_right(sentences, (offset, len(text))) - 1)] if sentences else (0, 0)

    verified: dict[Span, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.verdict == "verified" and claim.span:
            verified[sentence_at(claim.span[0])].append(claim)
    clashing = _clashing({replacement for own in wanted.values() for replacement in own})
    edits: dict[Span, Edit] = {}
    for number, own in wanted.items():
        sentence = sentence_at(own[0][0][0])
        if clashing.isdisjoint(own) and not any(
            _is_relied_on(text, span, sentence, verified[sentence]) for span, _ in own
        ):
            for span, words in own:
                edits.setdefault(span, Edit(claim=number, span=span, replacement=words))
    return [edits[span] for span in sorted(edits)]


def corrected(text: str, edits: Sequence[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for edit in edits:
        pieces += text[done : edit.span[0]], edit.replacement
        done = edit.span[1]
    return "".join(pieces) + text[done:]


def _options(text: str, claim: Claim, span: Span, mended: str, language: str) -> Iterator[list[Replacement]]:
    """The smallest first: the one figure that a freely worded correction changes, then the rewrite as a whole."""
    if max(len(claim.text), len(mended), (span[1] - span[0]) // 4) > _LONGEST:
        return
    quotes = Quotes.of([item for item in claim.evidence if item.stance != "context"], language)
    mended = " ".join(re.split(r"[ \t\r\n]+", mended.strip()))
    if mended.count("**") > claim.text.count("**"):  # Models like to put what they changed in bold.
        mended = read_inline(mended)[0]
    rewrites = [without_padding(compare(claim.text, in_authors_style(claim.text, mended, language)), language)]
    if not swaps_words(rewrites[0], language) and (pair := wrong_figure(claim.text, mended, quotes, language)):
        old, new = pair
        swapped = claim.text[: old.start] + written_like(old, new, language) + claim.text[old.end :]
        rewrites.insert(0, compare(claim.text, swapped))
    for rewrite in rewrites:
        if agrees(rewrite, quotes, language):
            if replacements := place(text, span, rewrite):
                yield replacements
            elif only_denies(rewrite, language) and (opposite := opposite_cell(text, span, language)):
                yield [opposite]


def _clashing(replacements: set[Replacement]) -> set[Replacement]:
    found: set[Replacement] = set()
    earlier: list[Replacement] = []
    for replacement in sorted(replacements):
        earlier = [*(other for other in earlier if _overlap(other[0], replacement[0])), replacement]
        found.update(earlier if len(earlier) > 1 else ())
    return found


def _is_relied_on(text: str, span: Span, sentence: Span, verified: Sequence[Claim]) -> bool:
    """Whether a verified claim of the same sentence states these very words, as in "A and B opened in 2019"."""
    old = keys(tokenize(text[slice(*span)]))
    for claim in verified:
        said, written = tokenize(claim.text), visible(text, sentence)
        for start in range(len(said)):
            if keys(said[start : start + len(old)]) == old:
                places = locate(said, range(start, start + len(old)), written)
                if places is None or _overlap((written[places[0]].start, written[places[-1]].end), span):
                    return True
    return False


def _overlap(left: Span, right: Span) -> bool:
    return left[0] < right[1] and right[0] < left[1]
