"""Choose the edits to offer: a sentence gets all that it needs to be right, or none."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product, starmap

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.edits.grammar import grammatical
from critic_mcp.evidence.edits.markup import Markup
from critic_mcp.evidence.edits.placing import Replacement, locate, occurrences, opposite_cell, place, visible
from critic_mcp.evidence.edits.protected import in_history, quotations
from critic_mcp.evidence.edits.rewrites import least_rewrites, rewrite_of
from critic_mcp.evidence.edits.verifying import Quotes, is_verified
from critic_mcp.evidence.matching import denies
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import tokenize
from critic_mcp.languages.words import terms
from critic_mcp.results import Claim, Edit, Span

_LONGEST = 1_500
"""No claim is this long, and comparing two texts takes time that grows with the product of their lengths."""


def safe_edits(text: str, claims: Sequence[Claim], mended: Mapping[int, str | None], language: str) -> list[Edit]:
    """Edits to `text` in reading order, none overlapping another. `mended` has rewritten claims by their ids."""
    if not any(mended.values()):
        return []
    markup, quoted, edits = Markup(text), quotations(text), list[Edit]()
    for sentence, own in _by_sentence(blocks(text, language), claims):
        found = _sentence_edits(text, own, mended, markup, language)
        if found and not (in_history(sentence, language) or _any_overlap([edit.span for edit in found], quoted)):
            edits += found
    return edits


def _by_sentence(sentences: Sequence[Block], claims: Sequence[Claim]) -> list[tuple[Block, list[Claim]]]:
    grouped: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.span and sentences:
            grouped[max(0, bisect_right(sentences, claim.span[0], key=lambda block: block.start) - 1)].append(claim)
    return [(sentences[number], own) for number, own in sorted(grouped.items())]


def corrected(text: str, edits: Sequence[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for edit in edits:
        pieces += text[done : edit.span[0]], edit.replacement
        done = edit.span[1]
    return "".join(pieces) + text[done:]


def _sentence_edits(
    text: str, claims: Sequence[Claim], mended: Mapping[int, str | None], markup: Markup, language: str
) -> list[Edit]:
    """The edits that leave every claim of a sentence verified; none if one stays open, or two want the same words."""
    wanted: dict[Replacement, int] = {}
    for claim in (claim for claim in claims if claim.verdict != "verified"):
        options = _options(text, claim, mended.get(claim.id) or "", language)
        if claim.verdict != "contradicted" or not (chosen := next(filter(markup.survives, options), None)):
            return []
        wanted = dict.fromkeys(chosen, claim.id) | wanted
    edits = [Edit(claim=number, span=span, replacement=words) for (span, words), number in sorted(wanted.items())]
    return [] if _are_contested(text, [edit.span for edit in edits], claims) else edits


def _are_contested(text: str, spans: list[Span], claims: Sequence[Claim]) -> bool:
    needed = any(_is_relied_on(text, span, claim) for claim in claims if claim.verdict == "verified" for span in spans)
    return needed or any(starmap(_overlap, pairwise(spans)))


def _options(text: str, claim: Claim, mended: str, language: str) -> Iterator[list[Replacement]]:
    """The safe ways to mend a claim in `text`, the smallest first."""
    span = claim.span or (0, 0)
    is_short = max(len(claim.text), len(mended), (span[1] - span[0]) // 4) <= _LONGEST
    for fitted in _verified_rewrites(claim, mended, language) if mended and is_short else ():
        if replacements := place(text, span, rewrite_of(claim.text, fitted, language)):
            yield replacements
        elif _only_denies(claim.text, fitted, language) and (opposite := opposite_cell(text, span, language)):
            yield [opposite]


def _verified_rewrites(claim: Claim, mended: str, language: str) -> Iterator[str]:
    if mended.count("**") > claim.text.count("**"):  # Models like to put what they changed in bold.
        mended = read_inline(mended)[0]
    mended, quotes = re.sub(r"[ \t\r\n]+", " ", mended).strip(" "), Quotes.of(claim, language)
    for least in least_rewrites(claim.text, mended, quotes.refuting, language):
        rewrite = rewrite_of(claim.text, least, language)
        if is_verified(rewrite, claim, quotes) and (fitted := grammatical(rewrite, quotes.every)):
            yield fitted


def _only_denies(claim: str, mended: str, language: str) -> bool:
    """Whether the two say the same but for a "not"."""
    mine, theirs = (set(terms(cue("negation", language).sub(" ", text), language)) for text in (claim, mended))
    return mine == theirs and denies(claim, language) != denies(mended, language)


def _is_relied_on(text: str, span: Span, verified: Claim) -> bool:
    """Whether a verified claim of the same sentence states these very words, as in "A and B opened in 2019"."""
    said, edges = tokenize(verified.text), (*span, *(verified.span or ()))
    written = visible(text, (min(edges), max(edges)))
    for own in occurrences(tokenize(text[slice(*span)]), said):
        places = locate(said, own, written)
        if places is None or _overlap((written[places[0]].start, written[places[-1]].end), span):
            return True
    return False


def _any_overlap(spans: list[Span], others: list[Span]) -> bool:
    return any(starmap(_overlap, product(spans, others)))


def _overlap(left: Span, right: Span) -> bool:
    return left[0] < right[1] and right[0] < left[1]
