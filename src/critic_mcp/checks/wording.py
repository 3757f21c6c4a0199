"""Account for every word of a claim. A word that nothing explains may change its meaning, so a check then abstains."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol, TypeVar

from critic_mcp.languages.catalog import sections
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.tokens import Token, singular, stem, words_in

_JOINED = ("sum", "average", "most", "least")
_GAP = "\0"
"""Stands where words were taken out, so that no cue matches across them."""


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


S = TypeVar("S", bound=Stretch)


@lru_cache(maxsize=2048)
def said(name: str, language: str | None) -> re.Pattern[str]:
    """Matches any wording of one of the exact checks' cues."""
    whole = cue(f"exact_{name}", language)
    return re.compile(f"{whole.pattern}|{_prefixes(name).pattern}", re.I) if name in _JOINED else whole


def words_of(text: str) -> list[Token]:
    """The words of a text. "Second-highest", `body_mass` and "l'an" are two words each."""
    words = words_in(re.sub(r"[-&'’]", " ", text))
    return [part for word in words for part in _parts(word)]


def _parts(word: Token) -> list[Token]:
    """German joins a word such as "total" to the measure: "Gesamtumsatz"."""
    prefix = _prefixes(*_JOINED).match(word.text) if len(word.text) > 9 else None
    middle = word.start + prefix.end() if prefix else 0
    return (
        [Token(prefix[0], word.start, middle), Token(word.text[prefix.end() :], middle, word.end)] if prefix else [word]
    )


@lru_cache(maxsize=8)
def _prefixes(*names: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<!\w)(?:{'|'.join(wording(f'exact_{name}_prefix', None) for name in names)})(?=\w{{4}}|\0)", re.I
    )


def spaced(header: str) -> str:
    """A header with spaces between its words: `lifeExp`, `pop2020` and `body_mass` have two each."""
    return re.sub(r"_|(?<=[a-z]{2})(?=[A-Z]|\d{4})", " ", header)


@lru_cache(maxsize=50_000)
def senses(word: str, language: str) -> frozenset[str]:
    """Two words may name the same measure if they share one of these: a stem, or a group of synonyms."""
    return frozenset({stem(singular(word)), *synonyms(language).get(singular(word), ())})


def senses_in(text: str, language: str) -> set[str]:
    return {sense for word in words_of(text) for sense in senses(word.text, language)}


@lru_cache(maxsize=16)
def synonyms(language: str) -> dict[str, list[str]]:
    """For each word that has synonyms, the groups that it is in."""
    groups: dict[str, list[str]] = {}
    for group, listed in (entry for table in sections("exact_synonyms", language) for entry in table.items()):
        for word in listed.split():
            groups.setdefault(singular(word), []).append(f"={group}")
    return groups


class Wording:
    """The words of a claim that are not yet accounted for, each in its place."""

    def __init__(self, text: str, language: str) -> None:
        self.rest, self.language = text, language

    def remove(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + _GAP * (end - start) + self.rest[end:]

    def remove_all(self, stretches: Iterable[Stretch]) -> None:
        for stretch in stretches:
            self.remove(stretch.start, stretch.end)

    def take_free(self, stretches: Iterable[S]) -> list[S]:
        """Remove those of the stretches that nothing else has taken a part of, and return them."""
        free = [stretch for stretch in stretches if _GAP not in self.rest[stretch.start : stretch.end]]
        self.remove_all(free)
        return free

    def take(self, *names: str) -> list[re.Match[str]]:
        """Remove every wording of these cues, and return them."""
        found = []
        for name in names:
            for match in said(name, self.language).finditer(self.rest):
                self.remove(*match.span())
                found.append(match)
        return found

    def left(self) -> list[Token]:
        """What remains, apart from words that add nothing to a statement of figures."""
        other = Wording(self.rest, self.language)
        other.take("verb", "filler", "idle")
        return words_of(other.rest)


def follows(name: str, text: str, place: int, language: str) -> bool:
    """Whether a cue stands directly before a place in the text."""
    ending = re.compile(rf"(?<!\w){wording(f'exact_{name}', language)}\s*$", re.I)
    return bool(ending.search(text, max(0, place - 40), place))


def precedes(name: str, text: str, place: int, language: str) -> bool:
    """Whether a cue stands directly after a place in the text."""
    return bool(said(name, language).match(text, place + (text[place : place + 1] in (" ", "-"))))
