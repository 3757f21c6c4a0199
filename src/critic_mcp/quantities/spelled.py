"""Figures written in words: numbers, ordinals, fractions, decades and centuries."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from text_to_num import text2num
from unicode_rbnf import FormatPurpose, RbnfEngine

from critic_mcp.languages.catalog import LANGUAGES, joined_entry, written_in
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.detection import base
from critic_mcp.languages.tokens import ONLY_LETTERS
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, alternatives, unit_at

_SPELLING_LANGUAGES = (*LANGUAGES, "pt", "it", "nl")
_LAST_ORDINAL = 31
_ROMAN = {"I": 1, "V": 5, "X": 10}
_DECADE = r"(?<!\w)<decade_before>(?P<decade>['’]?(?P<digits>(?:1\d|20)?\d0)<decade_suffix>?)(?!\w|[.,]\d)"
_CENTURY = (
    r"\b(?:(\d\d?)\.\s?<century_word>|((?-i:[IVX]{1,5}))<ordinal_suffix>\s<century_word>"
    r"|<century_word>\s((?-i:[IVX]{1,5})))(?!\w)"
)


def fractions(text: str, language: str) -> Iterator[Figure]:
    """Each share such as "two thirds of", as a percentage with a wide step: "a third" does not mean just 33.33%."""
    parts = joined_entry("numbers", "denominators", language)
    fraction = rf"(?:(?P<one><indefinite_article>)|(?P<over>\w+))[\s-](?P<under>{alternatives(parts)})s?"
    for match in compiled(rf"\b(?:{fraction}|<share_half>)(?= <share_of>)", language).finditer(text):
        over = spelled_value(match["over"].lower(), language) if match["over"] else 1
        under = parts.get(match["under"].lower(), 0) if match["under"] else 2
        if over and over < under:
            share = Decimal(100) * over / under
            yield Figure("amount", *match.span(), match[0], "", share, share, Decimal(4), unit=PERCENT, spelled=True)


def decades(text: str, language: str) -> Iterator[Figure]:
    """Each range of years such as "1990s", "the '90s", "los años 80" or "die 1940er Jahre". The 1800s are a century."""
    for match in compiled(_DECADE, language).finditer(text):
        first = Decimal(match["digits"])
        first += 1900 * (first < 100)
        last = first + (9 if first % 100 or first == 2000 else 99)
        if first > 1920 or len(match["digits"]) == 4:  # "The 20s" may be either century's.
            yield Figure("year", *match.span("decade"), match["decade"], match["digits"], first, last, bound="range")


def centuries(text: str, language: str) -> Iterator[Figure]:
    """Each century that `ordinal` does not find: "19. Jahrhundert", "XIXe siècle", "siglo XIX"."""
    for match in compiled(_CENTURY, language).finditer(text):
        numeral = match[match.lastindex or 0]
        sizes = [_ROMAN.get(letter, 0) for letter in numeral]
        signed = (-size if size < following else size for size, following in pairwise([*sizes, 0]))
        yield _century(text, *match.span(), Decimal(numeral if match[1] else sum(signed)))


def ordinal(text: str, figure: Figure, language: str) -> Figure:
    """The figure as a rank, or as a range of years if "century" follows it."""
    if century := compiled(r"[\s-]<century_word>", language).match(text, figure.end):
        return _century(text, figure.start, century.end(), figure.value)
    return replace(figure, kind="ordinal")


def _century(text: str, start: int, end: int, number: Decimal) -> Figure:
    return Figure("year", start, end, text[start:end], "", (number - 1) * 100, number * 100, bound="range")


def in_words(digits: str, language: str) -> str | None:
    """A whole number below 100 in words. None for any other, and where the word depends on the noun, as "uno" does."""
    if base(language) not in LANGUAGES or not re.fullmatch("[0-9]{1,2}", digits):
        return None
    forms = _inflections(int(digits), FormatPurpose.CARDINAL, base(language))
    return forms.pop() if len(forms) == 1 else None


def _inflections(number: int, purpose: FormatPurpose, code: str) -> set[str]:
    """A number's words in each gender and case, from the Unicode CLDR. Plurals are left out: "segundos" is a time."""
    forms = _speller(code).format_number(number, purpose).text_by_ruleset
    return {words for rules, words in forms.items() if "plural" not in rules}


@lru_cache(maxsize=8)
def _speller(code: str) -> RbnfEngine:
    return RbnfEngine.for_language(code)


def ordinal_words(rank: int, language: str) -> set[str]:
    """Each way to spell an ordinal in a language, and in English."""
    return _inflections(rank, FormatPurpose.ORDINAL, "en") | _inflections(
        rank, FormatPurpose.ORDINAL, written_in(language)
    )


@lru_cache(maxsize=32)
def _ordinals(language: str) -> tuple[re.Pattern[str], dict[str, int]]:
    """A pattern for the ordinals in words, and the rank of each."""
    ranks = {words: rank for rank in range(1, _LAST_ORDINAL + 1) for words in ordinal_words(rank, language)}
    return re.compile(rf"\b(?:{alternatives(ranks)})\b", re.I), ranks


def spelled_numbers(text: str, language: str) -> Iterator[Figure]:
    pattern, ranks = _ordinals(language)
    for match in pattern.finditer(text):
        if rank := Decimal(ranks.get(" ".join(match[0].lower().split()), 0)):
            yield ordinal(text, Figure("amount", *match.span(), match[0], "", rank, rank, spelled=True), language)
    for start, end, value in cardinals(text, language):
        (unit, stop), size = unit_at(text, end, language), Decimal(value)
        yield Figure("amount", start, stop, text[start:stop], "", size, size, unit=unit, spelled=True)


def cardinals(text: str, language: str) -> Iterator[tuple[int, int, int]]:
    """The span and value of each whole number in words."""
    words = list(ONLY_LETTERS.finditer(text)) if base(language) in _SPELLING_LANGUAGES else []
    end = 0
    for place, first in enumerate(words):
        if first.start() < end or spelled_value(first[0].lower(), language) is None:
            continue
        for last in reversed(words[place : place + 8]):
            value = spelled_value(text[first.start() : last.end()].lower(), language)
            if value is not None and not cue("and_word", language).fullmatch(last[0]):
                end = last.end()
                yield first.start(), end, value
                break


@lru_cache(maxsize=20_000)
def spelled_value(words: str, language: str) -> int | None:
    # Release 2 of the library, which Intel Macs get, knows fewer languages and no "and" in "a hundred and five".
    try:
        return int(text2num(compiled(" <number_filler> ", language).sub(" ", words), base(language)))
    except (ValueError, KeyError):
        return None
