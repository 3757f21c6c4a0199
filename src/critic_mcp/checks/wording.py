"""Account for every word of a claim. A word that nothing explains may change its meaning, so a check then abstains."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from critic_mcp.documents.model import overwritten
from critic_mcp.languages.catalog import sections
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.tokens import Token, singular, stem, words_in
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import locale_of
from critic_mcp.quantities.periods import Dated

Stretch = Token | Figure | Dated
_JOINED = ("sum", "average", "most", "least")
GAP = "\0"
"""Stands where words were taken out, so that no cue matches across them."""


@lru_cache(maxsize=2048)
def said(language: str | None, *names: str) -> re.Pattern[str]:
    """Matches any wording of these cues of the exact checks."""
    patterns = [cue(f"exact_{name}", language).pattern for name in names]
    return re.compile("|".join([*patterns, *(_prefix(name).pattern for name in names if name in _JOINED)]), re.I)


@lru_cache(maxsize=8)
def _prefix(*names: str) -> re.Pattern[str]:
    """German joins a word such as "total" to the measure: "Gesamtumsatz"."""
    return re.compile(rf"\b(?:{'|'.join(wording(f'exact_{name}_prefix', None) for name in names)})(?=\w{{4}}|\0)", re.I)


def split_words(text: str) -> list[Token]:
    """The words of a text. "Second-highest", `body_mass`, "l'an" and "Gesamtumsatz" are two words each."""
    prefixes = [Token(match[0], *match.span()) for match in _prefix(*_JOINED).finditer(text)]
    rest = overwritten(re.sub(r"[-&'’]", " ", text), (prefix[1:] for prefix in prefixes))
    return sorted(prefixes + words_in(rest), key=attrgetter("start"))


def spaced(header: str) -> str:
    """A header with spaces between its words: `lifeExp`, `pop2020` and `body_mass` have two each."""
    return re.sub(r"_|(?<=[a-z]{2})(?=[A-Z]|\d{4})", " ", header)


@lru_cache(maxsize=50_000)
def senses(text: str, language: str) -> frozenset[str]:
    """The stems of a text's words, and their groups of synonyms. Two words that share one may name the same measure."""
    words = [singular(word.text) for word in split_words(text)]
    return frozenset(map(stem, words)).union(group for group, own in synonyms(language) if own.intersection(words))


@lru_cache(maxsize=16)
def synonyms(language: str) -> list[tuple[str, set[str]]]:
    """Each group's name and words. Those for the days of the week come from the CLDR."""
    groups = [group for table in sections("exact_synonyms", language) for group in table.items()]
    for code, width in (("en", "abbreviated"), ("en", "wide"), (language, "wide")):
        groups += ((f"weekday{number}", name) for number, name in locale_of(code).days["format"][width].items())
    return [(f"={name}", set(map(singular, words.split()))) for name, words in groups]


class Wording:
    """A text, and those of its words that are not yet accounted for."""

    def __init__(self, text: str, language: str, known: Iterable[Stretch] = ()) -> None:
        self.text, self.rest, self.language = text, text, language
        self.remove(known)

    def remove(self, stretches: Iterable[Stretch]) -> None:
        self.rest = overwritten(self.rest, [(own.start, own.end) for own in stretches], GAP)

    def left(self, *cues: str) -> list[Token]:
        """The words that remain, apart from these cues and words that add nothing to a statement of figures."""
        rest = self.rest
        for name in (*cues, "verb", "filler", "idle"):
            rest = said(self.language, name).sub(lambda match: GAP * len(match[0]), rest)
        return split_words(rest)

    def says(self, *cues: str, start: int = 0, end: int | None = None) -> bool:
        """Whether one of these cues is among the words that remain."""
        return bool(said(self.language, *cues).search(self.rest[start:end]))

    def follows(self, place: int, *cues: str) -> bool:
        """Whether one of these cues stands directly before a place."""
        ending = re.compile(rf"(?:{said(self.language, *cues).pattern})\s*$", re.I)
        return bool(ending.search(self.text, max(0, place - 40), place))

    def precedes(self, place: int, *cues: str) -> bool:
        """Whether one of these cues stands directly after a place."""
        return bool(said(self.language, *cues).match(self.text, place + self.text.startswith((" ", "-"), place)))
