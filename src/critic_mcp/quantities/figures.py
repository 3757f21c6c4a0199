"""Find the figures in a sentence: amounts, dates, versions and identifiers. `quantities` compares them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain

from critic_mcp.languages import cues
from critic_mcp.languages.detection import FUNCTION_WORDS, base
from critic_mcp.quantities.dates import find_dates
from critic_mcp.quantities.figure import Bound, Figure
from critic_mcp.quantities.notation import PLAIN, WORD_END, alternatives, notation, unit_pattern
from critic_mcp.quantities.spelled import decades, fractions, ordinal, spelled_numbers

_BOUNDS: dict[Bound, str] = {
    "at_least": r"at least|no (?:less|fewer) than|a minimum of|al menos|por lo menos|como mínimo|≥|>=",
    "at_most": r"at most|up to|(?:no|not) more than|a maximum of|hasta|como máximo|no más de|≤|<=",
    "above": r"(?:more|greater|higher|longer|larger|taller|older) than|over|above"
    r"|upwards of|in excess of|exceed\w*|más de|>",
    "below": r"(?:less|fewer|lower|shorter|smaller|younger) than|under|below|menos de|<",
    "about": r"about|around|roughly|approximately|approx\.|nearly|almost|some|close to|circa|an estimated|~|≈"
    r"|unos|unas|casi|cerca de|alrededor de|aproximadamente|en torno a",
}
_YEAR_BOUNDS: dict[Bound, str] = {"above": r"after|later than|después de", "below": r"before|prior to|antes de"}
_BOUND, _YEAR_BOUND = (
    re.compile(rf"(?<!\w)(?:{'|'.join(f'(?P<{name}>{words})' for name, words in table.items())})\s?$", re.I)
    for table in (_BOUNDS, _YEAR_BOUNDS)
)
_PERIODS = {
    1: r"year|yr|annum|año|annual(?:ly)?|yearly|anual(?:es|mente)?",
    12: r"month|mo|mes|monthly|mensual(?:es|mente)?",
    52: r"week|wk|semana|weekly|semanal(?:es|mente)?",
    365: r"day|día|daily|diari[oa]s?",
    8760: r"hour|hr|hora|hourly",
}
_PERIOD = re.compile(
    r"(?P<billing>(?:billed|paid|charged|factura\w+|pago)\s)?(?P<per>/\s?|\b(?:per|an?|each|every|al|por|cada)\s)?"
    rf"\b(?:{'|'.join(f'(?P<n{count}>{words})' for count, words in _PERIODS.items())})\b"
    r"(?P<bill>\s(?:billing|contract))?",
    re.I,
)
_IDENTIFIER = re.compile(r"`([^`\n]{1,80})`|(?<![\w/-])(--[a-z][\w-]+|[A-Za-z][\w.]{0,60}\(\)|[A-Za-z]\w{0,40}_\w+)")
_VERSION = re.compile(
    r"(?<![\w.,$€£])(?:(?P<word>(?i:version|versión|release))\s(?!\d{4}\b)|(?P<v>v)"
    r"|(?P<name>[A-Za-z][\w+#.-]{0,40}`?)\s)?"
    r"(?P<digits>\d{1,4}(?:\.\d{1,4}){0,3}"
    r"(?:-?(?:a|b|rc|alpha|beta)\.?\d{1,3})?)(?![\w%]|[.,]\d)"
)
_NUMBERED_NAME = re.compile(r"\b[A-Z][A-Za-z]{0,20}-(\d{1,3}(?:\.\d{1,3}){0,2})(?![\w.,]?\d)")
_ABOUT_VERSIONS = re.compile(r"\b(?:versi[oó]n|releas|changelog|deprecat)", re.I)
_NUMERAL = (
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+(?:[.,]\d{1,12})?|\d{1,30}(?:[.,]\d{1,12}){0,8}|(?<![\w.])\.\d{1,9}"
)
_RANGE = re.compile(r"\s?[-–—]\s?|\s(?:to|a)\s|\s(?P<between>and|y)\s")


@lru_cache(maxsize=4096)
def figures(text: str, language: str = "en") -> tuple[Figure, ...]:
    found: list[Figure] = []
    taken: set[int] = set()
    for figure in chain(
        _identifiers(text), _numerals(text, language), fractions(text), spelled_numbers(text, language)
    ):
        if taken.isdisjoint(range(figure.start, figure.end)):
            taken.update(range(figure.start, figure.end))
            found.append(figure)
    found = _ranges(text, sorted(found, key=lambda figure: figure.start))
    return tuple(_with_period(text, _with_bound(text, figure), found) for figure in found)


def _numerals(text: str, language: str) -> Iterator[Figure]:
    """Every reading of the text's digits. Where two overlap, the earlier one is right."""
    if re.search(r"\d", text):
        amounts = list(_amounts(text, language))
        yield from (
            Figure("date", start, end, text[start:end], days=days) for start, end, days in find_dates(text, language)
        )
        yield from decades(text)
        yield from _versions(text, language, amounts)
        yield from amounts


def _identifiers(text: str) -> Iterator[Figure]:
    for match in _IDENTIFIER.finditer(text):
        code = match[1] or match[2]
        if not re.fullmatch(r"v?[\d.,]+", code):
            yield Figure("identifier", *match.span(), match[0], code.removesuffix("()"))


def _versions(text: str, language: str, amounts: list[Figure]) -> Iterator[Figure]:
    measured = {
        place
        for amount in amounts
        if amount.unit != PLAIN or amount.step > 1
        for place in range(amount.start, amount.end)
    }
    for match in _NUMBERED_NAME.finditer(text):
        yield Figure("version", *match.span(1), match[1], match[1])
    for match in _VERSION.finditer(text):
        digits, name = match["digits"], match["name"] or ""
        grouped = re.fullmatch(r"\d{1,3}(\.\d{3})+", digits)
        named = name and name.lower() not in FUNCTION_WORDS.get(base(language), ()) and not name.islower()
        dotted = "." in digits and not grouped and (named or digits.count(".") > 1 or _ABOUT_VERSIONS.search(text))
        if (dotted or match["word"] or match["v"]) and match.start("digits") not in measured:
            start = match.start("v" if match["v"] else "digits")
            yield Figure("version", start, match.end(), text[start : match.end()], digits)


@lru_cache(maxsize=32)
def _amount_pattern(language: str) -> re.Pattern[str]:
    written = notation(language)
    ends, unit = WORD_END, unit_pattern(language).pattern
    amount = (
        rf"(?<![A-Za-z\d_])(?P<minus>(?<![^\s(])[-−])?(?:(?P<sign>{alternatives(written.signs)})\s?)?(?P<digits>{_NUMERAL})"
        rf"(?:(?P<ordinal>st|nd|rd|th|\.?[ºª](?![CF])){ends}|(?P<decade>(?<=\d{{3}}0)['’]?s){ends}|"
        rf"(?:[\s-]?(?P<scale>{alternatives(written.scales)}|(?(sign)[mb]|(?<=\d)(?-i:M))){ends})?(?P<plus>\+)?{unit})"
    )
    return re.compile(amount, re.I)


def _amounts(text: str, language: str) -> Iterator[Figure]:
    written = notation(language)
    for match in _amount_pattern(language).finditer(text):
        sign, scale, unit = (" ".join((match[part] or "").lower().split()) for part in ("sign", "scale", "unit"))
        number = read_number(match["digits"], written.decimal_mark)
        if number is None:
            continue
        size = written.scales.get(scale) or {"m": Decimal(10**6), "b": Decimal(10**9)}.get(scale, Decimal(1))
        value = number * size * (-1 if match["minus"] else 1)
        # In "$20 CAD" the code says which dollar it is.
        measure = written.signs.get(unit) or written.signs.get(sign) or written.units.get(unit, PLAIN)
        end = match.end((match["scale"] and "scale") or "digits") if sign and unit not in written.signs else match.end()
        figure = Figure("amount", match.start(), end, text[match.start() : end], match["digits"], value, value)
        figure = replace(figure, step=size.scaleb(int(number.as_tuple().exponent)), unit=measure)
        if match["ordinal"]:
            yield ordinal(text, figure)
        elif match["decade"]:
            yield replace(figure, kind="year", bound="range", upper=value + (9 if value % 100 else 99))
        elif re.fullmatch(r"1\d{3}|20\d\d|2100", match[0]) or re.fullmatch(r"\d{4}\s?[年년]", match[0]):
            yield replace(figure, kind="year", unit=PLAIN)
        else:
            yield replace(figure, bound="at_least") if match["plus"] else figure


def read_number(digits: str, decimal_mark: str) -> Decimal | None:
    """The language decides only what is ambiguous: one mark with three digits after it."""
    digits = re.sub(r"[ \u00a0\u202f'’]", "", digits)
    marks = re.findall("[.,]", digits)
    if not marks:
        return Decimal(digits)
    whole, _, last = digits.rpartition(marks[-1])
    if len(marks) == 1:
        fraction = marks[0] == decimal_mark or len(last) != 3 or len(whole) > 3 or whole in ("", "0")
    else:
        fraction = marks[-1] != marks[0]
    grouped = whole if fraction else digits
    if not re.fullmatch(r"\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}", grouped):
        return None
    return Decimal(re.sub("[.,]", "", grouped) + (f".{last}" if fraction else ""))


def _ranges(text: str, found: list[Figure]) -> list[Figure]:
    """Join "10 to 20 km" into one figure. Two years stay apart, since each is a fact of its own."""
    joined: list[Figure] = []
    for figure in found:
        low = joined[-1] if joined else None
        link = low and _RANGE.fullmatch(text, low.end, figure.start)
        if not (low and link):
            joined.append(figure)
        elif low.kind == "year" and re.fullmatch(r"\d\d", figure.text) and not link[0].strip().isalpha():
            year = low.value - low.value % 100 + figure.value
            joined.append(replace(figure, kind="year", value=year, upper=year))
        elif (
            low.kind == figure.kind == "amount"
            and low.value < figure.value
            and (PLAIN in (low.unit, figure.unit) or low.unit == figure.unit)
            and (not link["between"] or text[: low.start].lower().endswith(("between ", "entre ")))
            and not text[: low.start].lower().endswith(("from ", "de "))
            and (figure.unit != PLAIN or low.unit != PLAIN or link[0].strip().isalpha() or low.value >= 100)
        ):
            written = read_number(figure.digits, ".") if figure.digits else None
            scale = figure.value / written if written and low.value < written and figure.step > 1 else 1
            whole = replace(figure, start=low.start, text=text[low.start : figure.end], bound="range")
            joined[-1] = replace(whole, value=low.value * scale, unit=low.unit if figure.unit == PLAIN else figure.unit)
        else:
            joined.append(figure)
    return joined


def _with_bound(text: str, figure: Figure) -> Figure:
    pattern = {"amount": _BOUND, "year": _YEAR_BOUND}.get(figure.kind)
    match = pattern and figure.bound == "exact" and pattern.search(text, max(0, figure.start - 24), figure.start)
    # "It did not exist before 1965" is about 1965 itself.
    if not match or (figure.kind == "year" and cues.NEGATION.search(text)):
        return figure
    bound = next(name for name in _BOUNDS if name == match.lastgroup)
    return replace(figure, start=match.start(), text=text[match.start() : figure.end], bound=bound)


def _with_period(text: str, figure: Figure, others: list[Figure]) -> Figure:
    """Attach "per month" to the amount it follows, or to the sentence's only price."""
    if figure.kind != "amount" or figure.unit.dimension == "duration":
        return figure
    periods = [
        match
        for match in _PERIOD.finditer(text)
        if not (match["billing"] or match["bill"]) and (match["per"] or re.search("ly$|al|diari", match[0], re.I))
    ]
    limit = min([figure.end + 24, *(other.start for other in others if other.start >= figure.end)])
    near = [match for match in periods if figure.end <= match.start() <= limit]
    priced = [other for other in others if other.unit.dimension.isupper()]
    if not near and len(periods) == 1 and len(priced) == 1 and priced[0].end == figure.end:
        near = periods
    if not near:
        return figure
    figure = replace(figure, per_year=next(count for count in _PERIODS if near[0][f"n{count}"]))
    if 0 <= near[0].start() - figure.end <= 1:
        return replace(figure, end=near[0].end(), text=text[figure.start : near[0].end()])
    return figure
