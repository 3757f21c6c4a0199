"""Account for every word of a claim. A word that nothing explains may change its meaning, so a check then abstains."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

from critic_mcp.languages.catalog import data
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.detection import base
from critic_mcp.languages.words import stem

_WORD = re.compile(r"[^\W\d_]+(?:\+\+|[+#])?|\d+|[<>≠?%]")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_MAY_BE_PREFIXES = ("sum", "average", "most", "least")
"""German joins these to the measure: "Durchschnittspreis"."""
_GAP = "\0"
"""Stands where words were taken out, so that no cue matches across them."""


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str


def said(name: str, language: str | None) -> re.Pattern[str]:
    if name in _MAY_BE_PREFIXES:
        return _with_prefixes(name, language)
    return cue(f"exact_{name}", language)


@lru_cache(maxsize=16)
def said_at_end(name: str, language: str) -> re.Pattern[str]:
    return re.compile(rf"{wording(f'exact_{name}', language)}$")


@lru_cache(maxsize=256)
def _with_prefixes(name: str, language: str | None) -> re.Pattern[str]:
    whole, prefix = cue(f"exact_{name}", language).pattern, wording(f"exact_{name}_prefix", language)
    return re.compile(rf"{whole}|(?<!\w){prefix}(?=\w{{4}})", re.I)


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    """Equal for a word in any letter case, with or without accents and a plural ending."""
    plain = word.casefold()
    if not plain.isascii():
        plain = "".join(char for char in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(char))
    if len(plain) > 4 and plain.endswith("ies"):
        return plain[:-3] + "y"
    return plain[:-1] if len(plain) > 3 and plain.endswith("s") and plain[-2] != "s" else plain


def words_of(text: str) -> list[Word]:
    """Words and runs of digits. `lifeExp`, `body_mass` and "Gesamtumsatz" are two words each."""
    found = []
    for match in _WORD.finditer(text):
        start = match.start()
        for part in _parts(match[0]):
            found.append(Word(start, start + len(part), part, key_of(part)))
            start += len(part)
    return found


def _parts(word: str) -> list[str]:
    if len(word) > 9 and (prefix := _prefixes().match(word)):
        return [prefix[0], word[prefix.end() :]]
    return [word] if word[1:].islower() else _HUMP.split(word)


@cache
def _prefixes() -> re.Pattern[str]:
    prefixes = "|".join(wording(f"exact_{name}_prefix", None) for name in _MAY_BE_PREFIXES)
    return re.compile(rf"(?:{prefixes})(?=\w{{4}})", re.I)


@lru_cache(maxsize=50_000)
def senses(key: str, language: str) -> frozenset[str]:
    """Two words may name the same measure if they share one of these: a stem, or a group of synonyms."""
    return frozenset({stem(key), *_synonyms(base(language)).get(key, ())})


def other_spellings(text: str, language: str) -> list[str]:
    """How a table might write a text's words: as synonyms, or with two run together, as in `sepalLength`."""
    words, groups = (
        [word.key for word in Wording(text, language).left() if word.text.isalpha()],
        _synonyms(base(language)),
    )
    wanted = {group for word in words for group in groups.get(word, ())}
    alike = [key for key, own in groups.items() if wanted.intersection(own)] if wanted else []
    return [first + second for first, second in pairwise(words)] + alike


@lru_cache(maxsize=16)
def _synonyms(language: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for code in dict.fromkeys((language, "en")):
        for group, listed in data(code).get("exact_synonyms", {}).items():
            for word in listed.split():
                groups.setdefault(key_of(word), []).append(f"={group}")
    return groups


class Wording:
    """The words of a claim that are not yet accounted for, each in its place."""

    def __init__(self, text: str, language: str) -> None:
        self.rest, self.language = text, language
        self.known: set[int] = set()
        """The starts of words that are explained, but may still be cues: "heaviest" names a column and a rank."""

    def copy(self) -> "Wording":
        other = Wording(self.rest, self.language)
        other.known = set(self.known)
        return other

    def remove(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + _GAP * (end - start) + self.rest[end:]

    def remove_all(self, stretches: Iterable[Stretch]) -> None:
        for stretch in stretches:
            self.remove(stretch.start, stretch.end)

    def is_free(self, start: int, end: int) -> bool:
        return _GAP not in self.rest[start:end]

    def take(self, name: str) -> list[re.Match[str]]:
        """Remove every wording of a cue, and return them."""
        found = list(said(name, self.language).finditer(self.rest))
        for match in found:
            self.remove(*match.span())
        return found

    def left(self) -> list[Word]:
        """What remains, apart from words that add nothing to a statement of figures."""
        other = self.copy()
        for name in ("verb", "filler", "idle"):
            other.take(name)
        return [word for word in words_of(other.rest) if word.start not in self.known]


def follows(name: str, text: str, place: int, language: str) -> bool:
    """Whether a cue stands directly before a place in the text."""
    near = said(name, language).finditer(text, max(0, place - 40), place)
    return any(not text[match.end() : place].strip() for match in near)


def precedes(name: str, text: str, place: int, language: str) -> bool:
    """Whether a cue stands directly after a place in the text."""
    return bool(said(name, language).match(text, place + (text[place : place + 1] in (" ", "-"))))
