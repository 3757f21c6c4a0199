"""Figures written in words: numbers, ordinals, fractions and decades."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num

from critic_mcp.languages.detection import base
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN, notation, unit_pattern

_CENTURY = re.compile(r"[\s-]century", re.I)
_WORD = re.compile(r"[^\W\d_]+")
_SPELLING_LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl")
_NUMERATORS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "un": 1, "una": 1, "dos": 2, "tres": 3}
_DENOMINATORS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10, "tercio": 3, "cuarto": 4}
# Only a share of something: not "a third party", "a quarter of a century" or "the first half of 2020".
_FRACTION = re.compile(
    rf"\b(?:(?P<over>(?a:{'|'.join(_NUMERATORS)}))[\s-](?P<under>(?a:{'|'.join(_DENOMINATORS)}))s?"
    r"|(?<!first )(?<!second )(?<!the )(?<!ter )(?<!her )(?<!ern )(?<!-)half|la mitad)"
    r"(?= (?:of|del?) (?!an? |un |una |siglo|hora|\d{4}))",
    re.I,
)
_DECADE = re.compile(
    r"(?:(?<=década de )|(?<=década de los )|(?<=los años )|(?<=the )['’]?(?=\d0['’]?s)|(?<=los )(?=\d0s))"
    r"(?P<digits>(?:1\d|20)?\d0)(?:['’]?s)?(?!\w|[.,]\d)",
    re.I,
)


def fractions(text: str) -> Iterator[Figure]:
    """As percentages. Nobody who says "a third" means 33.33% and no other."""
    for match in _FRACTION.finditer(text):
        over, under = (match[part] and match[part].lower() for part in ("over", "under"))
        share = Decimal(100) * _NUMERATORS[over] / _DENOMINATORS[under] if over else Decimal(50)
        yield Figure("amount", *match.span(), match[0], "", share, share, Decimal(4), unit=PERCENT, spelled=True)


def decades(text: str) -> Iterator[Figure]:
    """Those that the plain "1990s" does not cover: "the '90s", "los años 80", "la década de 1940"."""
    for match in _DECADE.finditer(text):
        first = Decimal(match["digits"])
        first += 1900 * (first < 100)
        if first > 1920 or len(match["digits"]) == 4:  # "The 20s" may be either century's.
            yield Figure("year", *match.span(), match[0], match["digits"], first, first + 9, bound="range")


def ordinal(text: str, figure: Figure) -> Figure:
    if century := _CENTURY.match(text, figure.end):
        first = (figure.value - 1) * 100
        whole = replace(figure, end=century.end(), text=text[figure.start : century.end()])
        return replace(whole, kind="year", bound="range", value=first, upper=first + 100)
    return replace(figure, kind="ordinal")


@lru_cache(maxsize=20_000)
def _spelled_value(words: str, language: str) -> int | None:
    try:
        return int(text2num(words, language))
    except ValueError:
        return None


_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_ORDINAL_VALUES = (
    {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
    | {word: number for number, word in enumerate(["fifteenth", "sixteenth", "seventeenth", "eighteenth"], 15)}
    | {"nineteenth": 19, "twentieth": 20}
)


def spelled_numbers(text: str, language: str) -> Iterator[Figure]:
    code = base(language)
    words = list(_WORD.finditer(text)) if code in _SPELLING_LANGUAGES else []
    for place, first in enumerate(words):
        if rank := _ORDINAL_VALUES.get(first[0].lower()):
            yield ordinal(
                text, Figure("amount", *first.span(), first[0], "", Decimal(rank), Decimal(rank), spelled=True)
            )
        elif _spelled_value(first[0].lower(), code) is not None:
            for last in reversed(words[place : place + 8]):
                value = _spelled_value(text[first.start() : last.end()].lower(), code)
                if value is not None and last[0] not in ("and", "y"):
                    tail = unit_pattern(language).match(text, last.end())
                    end = tail.end() if tail else last.end()
                    unit = notation(language).units.get(((tail and tail["unit"]) or "").lower(), PLAIN)
                    size = Decimal(value)
                    yield Figure(
                        "amount", first.start(), end, text[first.start() : end], "", size, size, unit=unit, spelled=True
                    )
                    break
