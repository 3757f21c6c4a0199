"""Find a claim's disputed words in the text as the author wrote it."""

import re
from collections.abc import Iterable

from critic_mcp.documents.model import Span

_BETWEEN_WORDS = r"(?:\]\([^\s)]*+\)|\[\^?\d++\]|[\s*_`~>\\\[\]])*+"
"""Markup, citation marks and line ends may stand between a claim's words in its text."""


def located(stretches: Iterable[str], text: str, span: Span | None, claim: str) -> list[Span]:
    """Spans of `text` within `span`. A claim that came in a list has no span, and these point into the claim."""
    text, (start, end) = (text, span) if span else (claim, (0, len(claim)))
    found: list[Span] = []
    for stretch in stretches:
        words = _BETWEEN_WORDS.join(map(re.escape, re.findall(r"[^\W_]+|[^\w\s`*]", stretch)))
        if words and (match := re.compile(rf"(?<![^\W_]){words}(?![^\W_])").search(text, start, end)):
            found.append(match.span())
    merged: list[Span] = []
    for first, last in sorted(found):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged
