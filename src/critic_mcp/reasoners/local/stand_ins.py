"""Find what a source has in the place of a claim's name or figure, by the words around the two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.detection import base, capitalises_nouns
from critic_mcp.languages.tokens import stem, words_in
from critic_mcp.languages.words import content_words, name_spans, terms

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
        words = [word for word in words_in(claim[start:end], start) if not set(terms(word.text, language)) <= known]
        if words:
            found.append((words[0].start, words[-1].end))
    return found


def for_name(claim: str, span: Span, language: str, passages: Iterable[Passage]) -> Iterator[StandIn]:
    """The passages' names that could replace the unknown words at `span`, or the whole name that they are part of."""
    whole = next(((start, end) for start, end in name_spans(claim, language) if start <= span[0] < end), span)
    own = set(terms(claim[whole[0] : span[0]] + " " + claim[span[1] : whole[1]], language))
    wanted = set(terms(claim, language))
    for passage in passages:
        for start, end in name_spans(passage.text, passage.language) if wanted & passage.terms else ():
            if passage.text[end : end + 1] == ":" and not start:
                continue  # A label, not a name.
            options = [(whole, (start, end))]
            new = [word for word in words_in(passage.text[start:end], start) if not set(terms(word.text)) <= own]
            if own and new:
                options.append((span, (new[0].start, new[-1].end)))
            for mine, theirs in options:
                name = passage.text[slice(*theirs)]
                if not set(terms(name, language)) <= set(terms(claim[slice(*mine)], language)):
                    yield StandIn(mine, name, passage, fit(claim, mine, passage.text, theirs, language))


def fit(claim: str, mine: Span, text: str, theirs: Span, language: str) -> float:
    """How many neighbouring words two spans share. Those in the same order count in full, and others for less."""
    total = 0.0
    for own, other in zip(_stems_around(claim, mine), _stems_around(text, theirs), strict=True):
        in_step = True
        for place, word in enumerate(own):
            in_step = in_step and other[place : place + 1] == [word]
            is_content = bool(content_words(word, language))
            total += (1 if is_content else 0.5) if in_step else 0.5 * (is_content and word in other)
    return total


def _stems_around(text: str, span: Span) -> list[list[str]]:
    """The stems of the nearest words before a span, and of those after it."""
    sides = words_in(text[: span[0]].lower())[::-1], words_in(text[span[1] :].lower())
    return [[stem(word.text) for word in side[:_REACH]] for side in sides]
