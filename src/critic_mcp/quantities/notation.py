"""How a language writes numbers, units, money and months. The words come from the Unicode CLDR, through Babel."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import product

from babel import Locale, UnknownLocaleError, numbers, units

from critic_mcp.languages.catalog import data, joined_entry, sections
from critic_mcp.languages.cues import compiled
from critic_mcp.languages.detection import UNKNOWN, base


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str
    factor: Decimal = Decimal(1)
    offset: Decimal = Decimal(0)

    @property
    def is_money(self) -> bool:
        return self.dimension.isupper()


_ENGLISH = Locale("en")
PLAIN = Unit("")
PERCENT = Unit("%")
WORD_END = r"(?![A-Za-zÀ-ÿ\d]|(?<![^\W\d]{4})[²³])"
_FACTORS = {
    "length": "nanometer 1e-9 micrometer 1e-6 millimeter .001 centimeter .01 meter 1 kilometer 1000 inch .0254"
    " foot .3048 yard .9144 mile 1609.344 nautical-mile 1852",
    "mass": "microgram 1e-6 milligram .001 gram 1 kilogram 1000 tonne 1e6 ounce 28.349523 pound 453.59237",
    "area": "square-meter 1 square-kilometer 1e6 hectare 1e4 acre 4046.8564 square-foot .092903 square-mile 2589988.1",
    "volume": "milliliter .001 liter 1 cubic-meter 1000 gallon 3.7854118",
    "duration": "millisecond .001 second 1 minute 60 hour 3600 day 86400 week 604800 month 2629800 year 31557600"
    " decade 315576000 century 3155760000",
    "digital": "byte 1 kilobyte 1e3 megabyte 1e6 gigabyte 1e9 terabyte 1e12",
    "speed": "kilometer-per-hour 1 mile-per-hour 1.609344 meter-per-second 3.6 knot 1.852",
    "power": "watt 1 kilowatt 1e3 megawatt 1e6 gigawatt 1e9",
    "energy": "kilowatt-hour 1 kilojoule .00027777778 kilocalorie .0011622222",
    "pressure": "pound-force-per-square-inch 6894.757",
    "frequency": "hertz 1 kilohertz 1e3 megahertz 1e6 gigahertz 1e9",
}
_CLDR_UNITS = {
    f"{dimension}-{name}": Unit(dimension, Decimal(factor))
    for dimension, listed in _FACTORS.items()
    for name, factor in zip(listed.split()[::2], listed.split()[1::2], strict=True)
} | {
    "temperature-celsius": Unit("temperature"),
    "temperature-fahrenheit": Unit("temperature", Decimal(5) / 9, Decimal(-160) / 9),
    "concentr-percent": PERCENT,
}
_NAMED_UNITS = _CLDR_UNITS | {
    "duration-fortnight": Unit("duration", Decimal(1_209_600)),
    "mass-stone": Unit("mass", Decimal("6350.29318")),
    "volume-pint": Unit("volume", Decimal("0.47317647")),
    "volume-pint-imperial": Unit("volume", Decimal("0.56826125")),
    "concentr-permyriad": Unit("%", Decimal("0.01")),
}
"""Also those that only the language files spell, since the CLDR's "st" and "pt" more often mean something else."""
HOUR = _CLDR_UNITS["duration-hour"]
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "INR", "CNY", "CAD", "AUD", "CHF", "MXN", "BRL", "KRW", "NGN", "ARS")
_SIGNS = {"$": "USD", "us$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "rs": "INR", "rs.": "INR"}
_SIGNS |= {"c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "r$": "BRL", "mx$": "MXN", "₩": "KRW", "₦": "NGN"}
SIGNS = {sign: Unit(code) for sign, code in _SIGNS.items()} | {code.lower(): Unit(code) for code in _CURRENCIES}
"""Each currency's signs and code, in lower case."""
CURRENCY = rf"(?:\b(?:US|CA?|AU?|R|MX))?[$€£¥₹₩₦]|\b(?:{'|'.join(_CURRENCIES)})\b"
"""A pattern for a currency's sign or code."""
_PREFIXES = {"n": -9, "µ": -6, "μ": -6, "m": -3, "c": -2, "d": -1, "_": 0, "h": 2, "k": 3, "M": 6, "G": 9, "T": 12}
_METRIC = {
    "length": "m nµμ 1",
    "mass": "g nµμ 1",
    "volume": "l/L µμcdh 1",
    "duration": "s nµμ 1",
    "power": "W µμmT 1",
    "energy": "Wh _mMGT .001",
    "voltage": "V µμm_k 1",
    "current": "A µμmk 1",
    "pressure": "Pa _hkMG 1",
    "substance": "mol nµμm_ 1",
    "bandwidth": "bps kMGT 1",
}
"""A dimension's symbols, the prefixes that they take, and their size."""
_SYMBOLS = {f"{prefix}iB": Unit("digital", Decimal(1024) ** power) for power, prefix in enumerate("KMGT", 1)} | {
    prefix.strip("_") + symbol: Unit(dimension, Decimal(factor).scaleb(_PREFIXES[prefix]))
    for dimension, (symbols, prefixes, factor) in zip(_METRIC, map(str.split, _METRIC.values()), strict=True)
    for prefix, symbol in product(prefixes, symbols.split("/"))
}
"""Metric symbols beside the CLDR's. Their letter case counts, since a mW is not a MW."""


@dataclass(frozen=True)
class Notation:
    """Every table has lower-case keys, and holds English too, since other languages borrow its spellings."""

    decimal_mark: str
    day_first: bool
    scales: dict[str, Decimal]
    units: dict[str, Unit]
    months: dict[str, int]


def alternatives(words: Iterable[str]) -> str:
    """A pattern for any key of a table, longest first."""
    return "|".join(re.escape(word).replace(r"\ ", r"\s") for word in sorted(words, key=len, reverse=True))


@lru_cache(maxsize=32)
def notation(tag: str) -> Notation:
    """How the language with this tag writes figures."""
    own = locale_of(tag)
    scales = {word: Decimal(10) ** power for word, power in joined_entry("numbers", "scales", tag).items()}
    scales |= _scales(_ENGLISH) | _scales(own)
    months = joined_entry("numbers", "months", tag) | _month_names(_ENGLISH) | _month_names(own)
    day_first = own.date_formats["short"].pattern.startswith("d")
    return Notation(numbers.get_decimal_symbol(own), day_first, scales, _unit_spellings(tag), months)


def _month_names(locale: Locale) -> dict[str, int]:
    named = (*locale.months["format"]["wide"].items(), *locale.months["format"]["abbreviated"].items())
    return {name.lower().rstrip("."): number for number, name in named if not name[0].isdigit()}


def _unit_spellings(tag: str) -> dict[str, Unit]:
    """Every way to write a unit: as a sign, as the language's file has it, as the CLDR has it, and inflected."""
    known = SIGNS | {word: Unit(code) for word, code in joined_entry("numbers", "money", tag).items()}
    for more in sections("numbers", tag):
        known |= {word: _NAMED_UNITS[name] for name, words in more["units"].items() for word in words}
    known |= _units(_ENGLISH) | _units(locale_of(tag))
    del known["in"]  # Far more often the preposition than the inch.
    return _variants(known, data(base(tag)).get("numbers", {}).get("unit_endings", ())) | known


def _variants(known: dict[str, Unit], endings: Iterable[str]) -> dict[str, Unit]:
    """The same units in British spelling, with "m2" for "m²", and with each of a language's endings."""
    british = {re.sub("(?<=met|lit)er", "re", word): unit for word, unit in known.items()}
    spelled = british | {word.replace("²", "2"): unit for word, unit in known.items()}
    return spelled | {word + end: known[word] for word, end in product(known, endings) if len(word) > 2}


def unit_name(unit: Unit | None) -> str:
    """A short English spelling, such as "USD", "km" or "%"; empty for no unit."""
    if not unit or unit == PLAIN or unit.is_money:
        return (unit or PLAIN).dimension
    return min((word for word, known in notation("en").units.items() if known == unit), key=len, default="")


def unit_of(written: str, language: str) -> Unit:
    """The unit or currency that a word, symbol or sign stands for; `PLAIN` if it stands for none."""
    return _SYMBOLS.get(written) or notation(language).units.get(" ".join(written.lower().split()), PLAIN)


@lru_cache(maxsize=32)
def unit_pattern(tag: str) -> re.Pattern[str]:
    """Matches the unit that follows a number."""
    unit = f"{alternatives(notation(tag).units)}|(?-i:{alternatives(_SYMBOLS)})"
    return compiled(rf"(?:\s<unit_joiner>|[\s-]?)(?P<unit>{unit})(?:(?<=%)|{WORD_END})", tag)


def unit_at(text: str, place: int, language: str) -> tuple[Unit, int]:
    """The unit after the number that ends at `place`, and where it ends. `PLAIN` if there is none."""
    found = unit_pattern(language).match(text, place)
    return (unit_of(found["unit"], language), found.end()) if found else (PLAIN, place)


def locale_of(tag: str) -> Locale:
    """The CLDR's data for a language tag; English if it has none."""
    for candidate in (tag, base(tag)) if base(tag) != UNKNOWN else ():
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(candidate, sep="-")
    return _ENGLISH


def _scales(locale: Locale) -> dict[str, Decimal]:
    formats = locale.compact_decimal_formats
    return {
        " ".join(word.lower().split()): Decimal(size) / 10 ** (form.pattern.count("0") - 1)
        for plural in formats.get("long", formats["short"]).values()
        for size, form in plural.items()
        if "0" in form.pattern and (word := form.pattern.replace("0", "").replace("'", "").strip())
    }


@lru_cache(maxsize=32)
def _units(locale: Locale) -> dict[str, Unit]:
    found = {}
    for amount, name, long in product((1, 5), _CLDR_UNITS, (True, False)):
        written = units.format_unit(amount, name, length="long" if long else "short", locale=locale)
        word = " ".join(written.replace(str(amount), "").lower().split())
        # A lone letter is a unit only in the few cases where it is rarely anything else.
        if len(word) > 1 or word in ("m", "g", "l", "w", "%") or word > "⿿":
            found[word] = _CLDR_UNITS[name]
    money = product((1, 5), _CURRENCIES)
    return found | {numbers.get_currency_name(code, amount, locale).lower(): Unit(code) for amount, code in money}
