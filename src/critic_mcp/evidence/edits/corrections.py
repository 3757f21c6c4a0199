"""Say what is wrong with a contradicted claim, where that stands in its text, and what the evidence has instead."""

import re
from collections.abc import Iterable, Sequence

from critic_mcp.documents.model import Span, merged
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits.grammar import grammatical
from critic_mcp.evidence.edits.rewrites import rewrite_of
from critic_mcp.evidence.edits.style import with_figure
from critic_mcp.evidence.edits.verifying import are_two_things
from critic_mcp.evidence.findings import Finding
from critic_mcp.evidence.matching import Mismatch
from critic_mcp.evidence.passages import Passage, terms_in
from critic_mcp.evidence.quoting import quotes_for
from critic_mcp.languages.phrases import say
from critic_mcp.languages.tokens import tokenize
from critic_mcp.languages.words import mentions, terms
from critic_mcp.quantities.compare import missing, stated_figures

_BETWEEN_WORDS = r"(?:\]\([^\s)]*+\)|\[\^?\d++\]|[\s*_`~>\\\[\]])*+"
"""Markup, citation marks and line ends may stand between a claim's words in its text."""


def contradiction(
    claim: str,
    language: str,
    refutes: Sequence[Passage],
    offered: str = "",
    may_mend: bool = True,
    related: Sequence[Passage] = (),
) -> Finding:
    """The finding on a refuted claim. `offered` is the judge's rewriting, kept only if it invents no figure."""
    texts = [(passage.source.proven or passage.surroundings, passage.language) for passage in refutes]
    pair, offered = _error_in(claim, language, refutes, offered, texts)
    mended = _mended_claim(claim, language, offered, pair if may_mend else None, texts)
    message = mended or say(language, "source_says", quote=f"{refutes[0].lead} {refutes[0].text}".strip())
    if pair:
        message = f"{say(language, 'stated_found', stated=pair.stated.text, found=pair.found.text)} {message}"
    quotes = quotes_for(claim, language, refutes, "refutes")
    context = quotes_for(mended, language, _backing(mended, language, refutes, related), "context")
    return Finding(
        verdict="contradicted",
        correction=message,
        mended=mended or None,
        disputed=[pair.stated.text] if pair else _changed_words(claim, mended or claim, language),
        quotes=list(dict.fromkeys(quotes + context)),
    )


def _mended_claim(claim: str, language: str, offered: str, pair: Mismatch | None, texts: list[tuple[str, str]]) -> str:
    mended = with_figure(claim, pair.stated, pair.found, language) if pair and not offered else offered
    return mended and (grammatical(rewrite_of(claim, mended, language), texts) or mended)


def _backing(mended: str, language: str, refutes: Sequence[Passage], related: Sequence[Passage]) -> list[Passage]:
    """The passages that the rest of a mended claim needs: those that add some of its words to the refuting ones."""
    lacking = set(terms(mended, language)) - terms_in(refutes)
    beside = [near for passage in refutes for near in passage.neighbours]
    found = []
    for passage in (*related, *beside):
        if lacking & passage.terms and not matching.about_a_sibling(mended, language, passage):
            found.append(passage)
            lacking -= passage.terms
    return found


def _error_in(
    claim: str, language: str, refutes: Sequence[Passage], offered: str, texts: list[tuple[str, str]]
) -> tuple[Mismatch | None, str]:
    """The wrong figure, and the judge's rewriting; neither if it invents a figure or takes another thing's."""
    if offered == claim or missing(stated_figures(offered, language), [*texts, (claim, language)]):
        offered = ""
    pair = _wrong_figure(claim, language, refutes, offered)
    return (None, "") if pair and any(_is_anothers(claim, language, pair, p) for p in refutes) else (pair, offered)


def _wrong_figure(claim: str, language: str, refutes: Sequence[Passage], offered: str) -> Mismatch | None:
    """The figure that the judge's rewriting replaces; without one, a figure that a passage has another in place of."""
    absent = matching.missing_figures(claim, language, refutes)
    pairs = (pair for passage in refutes for pair in matching.mismatches(claim, language, passage))
    return next((pair for pair in pairs if pair.stated in absent and _is_meant(pair, claim, offered, language)), None)


def _is_meant(pair: Mismatch, claim: str, offered: str, language: str) -> bool:
    if not offered:
        return pair.same_thing
    lacking = missing([pair.stated, pair.found], [(offered, language)])
    is_taken = pair.found not in lacking or offered == with_figure(claim, pair.stated, pair.found, language)
    return pair.stated in lacking and is_taken


def _is_anothers(claim: str, language: str, pair: Mismatch, passage: Passage) -> bool:
    """Whether the passage names the claim's subject, but gives the figure for something else."""
    mine, theirs = matching.owners(claim, "", pair.stated, passage.text, pair.found, language)
    is_there = passage.text[pair.found.start : pair.found.end] == pair.found.text
    return is_there and are_two_things(mine, theirs, language) and mentions(passage.text, mine)


def _changed_words(claim: str, mended: str, language: str) -> list[str]:
    """The stretches of `claim` that `mended` replaces or drops; for an insertion, the word that it comes before."""
    rewrite = rewrite_of(claim, mended, language)
    places = (change.old or range(change.old.start, change.old.start + 1) for change in rewrite.changes)
    return [rewrite.old.stretch(own) for own in places if own.start < len(rewrite.old.tokens)]


def located(stretches: Iterable[str], text: str, span: Span | None, claim: str) -> list[Span]:
    """The spans of these words within `span` of `text`; for a claim that has no span, within the claim."""
    text, (start, end) = (text, span) if span else (claim, (0, len(claim)))
    patterns = (_BETWEEN_WORDS.join(re.escape(token.text) for token in tokenize(stretch)) for stretch in stretches)
    matches = (re.compile(rf"(?<![^\W_]){words}(?![^\W_])").search(text, start, end) for words in patterns if words)
    return merged(match.span() for match in filter(None, matches))
