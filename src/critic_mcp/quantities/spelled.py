"""Figures written in words: numbers, ordinals, fractions, decades and centuries."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num

from critic_mcp.languages.catalog import LANGUAGES, sections
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.detection import base
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, alternatives, unit_of, unit_pattern

_WORD = re.compile(r"[^\W\d_]+")
_SPELLING_LANGUAGES = (*LANGUAGES, "pt", "it", "nl")
_ROMAN = {"I": 1, "V": 5, "X": 10}


@lru_cache(maxsize=32)
def _fraction_pattern(language: str) -> tuple[re.Pattern[str], dict[str, int]]:
    parts = {word: size for table in sections("numbers", language) for word, size in table["denominators"].items()}
    half, of = wording("share_half", language), wording("share_of", language)
    return re.compile(rf"\b(?:(?P<over>\w+)[\s-](?P<under>{alternatives(parts)})s?|{half})(?= {of})", re.I), parts


def fractions(text: str, language: str) -> Iterator[Figure]:
    """As percentages. Nobody who says "a third" means 33.33% and no other."""
    pattern, denominators = _fraction_pattern(language)
    for match in pattern.finditer(text):
        over, under = 1, 2
        if match["over"]:
            over = (
                1
                if cue("one_article", language).fullmatch(match["over"])
                else _value(match["over"].lower(), language) or 0
            )
            under = denominators.get(match["under"].lower(), 0)
        if 0 < over < under:
            share = Decimal(100) * over / under
            yield Figure("amount", *match.span(), match[0], "", share, share, Decimal(4), unit=PERCENT, spelled=True)


def decades(text: str, language: str) -> Iterator[Figure]:
    """Those that the plain "1990s" does not cover: "the '90s", "los años 80", "die 1940er Jahre"."""
    before, suffix = wording("decade_before", language), wording("decade_suffix", language)
    pattern = rf"(?<!\w){before}(?P<decade>['’]?(?P<digits>(?:1\d|20)?\d0){suffix}?)(?!\w|[.,]\d)"
    for match in re.finditer(pattern, text, re.I):
        first = Decimal(match["digits"])
        first += 1900 * (first < 100)
        if first > 1920 or len(match["digits"]) == 4:  # "The 20s" may be either century's.
            yield Figure(
                "year", *match.span("decade"), match["decade"], match["digits"], first, first + 9, bound="range"
            )


def centuries(text: str, language: str) -> Iterator[Figure]:
    """Those that `ordinal` does not cover: "19. Jahrhundert", "XIXe siècle", "siglo XIX"."""
    word, suffix, roman = wording("century_word", language), wording("ordinal_suffix", language), "(?-i:[IVX]{1,5})"
    for match in re.finditer(
        rf"\b(?:(\d\d?)\.\s?{word}|({roman}){suffix}\s{word}|{word}\s({roman}))(?!\w)", text, re.I
    ):
        numeral = match[match.lastindex or 0]
        sizes = [_ROMAN.get(letter, 0) for letter in numeral]
        signed = (-size if size < following else size for size, following in zip(sizes, [*sizes[1:], 0], strict=True))
        yield _century(text, *match.span(), Decimal(numeral if match[1] else sum(signed)))


def ordinal(text: str, figure: Figure, language: str) -> Figure:
    if century := re.compile(rf"[\s-]{wording('century_word', language)}", re.I).match(text, figure.end):
        return _century(text, figure.start, century.end(), figure.value)
    return replace(figure, kind="ordinal")


def _century(text: str, start: int, end: int, number: Decimal) -> Figure:
    return Figure("year", start, end, text[start:end], "", (number - 1) * 100, number * 100, bound="range")


@lru_cache(maxsize=32)
def _ordinal_pattern(language: str) -> re.Pattern[str]:
    """The group that matches is the rank."""
    ranks = zip(*(table["ordinals"] for table in sections("numbers", language)), strict=True)
    return re.compile(rf"\b(?:{'|'.join('(' + '|'.join(words) + ')' for words in ranks)})\b", re.I)


def spelled_numbers(text: str, language: str) -> Iterator[Figure]:
    for match in _ordinal_pattern(language).finditer(text):
        rank = Decimal(match.lastindex or 0)
        yield ordinal(text, Figure("amount", *match.span(), match[0], "", rank, rank, spelled=True), language)
    for start, end, value in cardinals(text, language):
        tail = unit_pattern(language).match(text, end)
        stop, size = tail.end() if tail else end, Decimal(value)
        unit = unit_of((tail and tail["unit"]) or "", language)
        yield Figure("amount", start, stop, text[start:stop], "", size, size, unit=unit, spelled=True)


def cardinals(text: str, language: str) -> Iterator[tuple[int, int, int]]:
    """The span and value of each whole number in words."""
    words = list(_WORD.finditer(text)) if base(language) in _SPELLING_LANGUAGES else []
    end = 0
    for place, first in enumerate(words):
        if first.start() < end or _value(first[0].lower(), language) is None:
            continue
        for last in reversed(words[place : place + 8]):
            value = _value(text[first.start() : last.end()].lower(), language)
            if value is not None and not cue("range_and", language).fullmatch(last[0]):
                end = last.end()
                yield first.start(), end, value
                break


@lru_cache(maxsize=20_000)
def _value(words: str, language: str) -> int | None:
    # Release 2 of the library, which Intel Macs get, knows fewer languages and no "and" in "a hundred and five".
    try:
        return int(text2num(re.sub(rf" {wording('number_filler', language)} ", " ", words), base(language)))
    except (ValueError, KeyError):
        return None
