"""Find what a source has in the place of a claim's name or figure, by the words around the two."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.detection import base, capitalises_nouns
from critic_mcp.languages.words import content_words, name_spans, terms

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_REACH = 3


@dataclass(frozen=True)
class StandIn:
    span: Span
    """The words of the claim that it would replace."""
    text: str
    passage: Passage
    fit: float
    """The neighbouring words that the two share: 1 for each, and half of that for a function word."""


def unknown_names(claim: str, language: str, passages: Iterable[Passage]) -> list[Span]:
    """The names in a claim, or parts of names, that none of the passages has. Translation would change them."""
    known: set[str] = set()
    for passage in passages:
        if base(passage.language) != base(language):
            return []
        known |= passage.terms | passage.setting_terms
    found = []
    for start, end in name_spans(claim, language):
        lone = " " not in claim[start:end] and claim[start:end].istitle()
        if lone and (start == 0 or claim[:start].endswith((": ", '"', "“")) or capitalises_nouns(language)):
            continue
        words = [word for word in _WORD.finditer(claim, start, end) if not set(terms(word[0], language)) <= known]
        if words:
            found.append((words[0].start(), words[-1].end()))
    return found


def for_name(claim: str, span: Span, language: str, passages: Iterable[Passage]) -> Iterator[StandIn]:
    """Both the unknown words and the whole name that they are part of may have one."""
    whole = next(((start, end) for start, end in name_spans(claim, language) if start <= span[0] < end), span)
    own = set(terms(claim[whole[0] : span[0]] + " " + claim[span[1] : whole[1]], language))
    wanted = set(terms(claim, language))
    for passage in passages:
        for start, end in name_spans(passage.text, passage.language) if wanted & passage.terms else ():
            if passage.text[end : end + 1] == ":" and not start:
                continue  # A label, not a name.
            options = [(whole, (start, end))]
            new = [word for word in _WORD.finditer(passage.text, start, end) if not set(terms(word[0])) <= own]
            if own and new:
                options.append((span, (new[0].start(), new[-1].end())))
            for mine, theirs in options:
                name = passage.text[slice(*theirs)]
                if not set(terms(name, language)) <= set(terms(claim[slice(*mine)], language)):
                    yield StandIn(mine, name, passage, fit(claim, mine, passage.text, theirs, language))


def fit(claim: str, mine: Span, text: str, theirs: Span, language: str) -> float:
    """Words next to the two count in full, and those that are only near them count for less."""
    total = 0.0
    for own, other in zip(_sides(claim, mine), _sides(text, theirs), strict=True):
        in_step = True
        for place, word in enumerate(own):
            in_step = in_step and other[place : place + 1] == [word]
            is_content = bool(content_words(word, language))
            total += (1 if is_content else 0.5) if in_step else 0.5 * (is_content and word in other)
    return total


def _sides(text: str, span: Span) -> tuple[list[str], list[str]]:
    """The nearest words before and after, cut short so that endings do not matter."""
    before, after = _WORD.findall(text[: span[0]].lower())[::-1], _WORD.findall(text[span[1] :].lower())
    return [word[:5] for word in before[:_REACH]], [word[:5] for word in after[:_REACH]]
