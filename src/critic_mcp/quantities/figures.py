"""Find the figures in a sentence: amounts, dates, times, versions and identifiers. `compare` compares them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import cast
from unicodedata import normalize

from critic_mcp.languages.catalog import sections
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.detection import FUNCTION_WORDS, base
from critic_mcp.languages.tokens import RAISED
from critic_mcp.quantities.dates import find_dates
from critic_mcp.quantities.figure import Bound, Figure
from critic_mcp.quantities.notation import PLAIN, SIGNS, WORD_END, alternatives, notation, unit_of, unit_pattern
from critic_mcp.quantities.spelled import centuries, decades, fractions, ordinal, spelled_numbers
from critic_mcp.quantities.times import times

_BOUNDS = {
    "amount": "(?P<at_least><amount_at_least>)|(?P<at_most><amount_at_most>)|(?P<up_to><amount_up_to>)"
    "|(?P<above><amount_above>)|(?P<below><amount_below>)|(?P<about><amount_about>)",
    "year": "(?P<above><year_above>)|(?P<below><year_below>)",
}
_VERSION = (
    r"(?<![\w.,$€£])(?:(?P<word>(?i:<version_word>))\s(?!\d{4}\b)|(?P<v>v)|(?P<name>[A-Za-z][\w+#.-]{0,40}`?)\s)?"
    r"(?P<digits>\d{1,4}(?:\.\d{1,4}){0,3}(?:-?(?:a|b|rc|alpha|beta)\.?\d{1,3})?)(?![\w%]|[.,]\d)"
)
_GROUPED = r"\d{1,3}(?P<group>[.,])(?:\d{2,3}(?P=group))*\d{3}"
"""Digits in thousands or in lakhs."""
_WHOLE = re.compile(rf"\d+|(?!0\D\d+$){_GROUPED}")
_DECIMAL = re.compile(rf"(?P<whole>\d*|{_GROUPED}(?!(?P=group)))(?P<mark>[.,])(?P<fraction>\d+)")
_PER_YEAR = {"year": 1, "month": 12, "week": 52, "day": 365, "hour": 8760}
_IDENTIFIER = re.compile(r"`([^`\n]{1,80})`|(?<![\w/-])(--[a-z][\w-]+|[A-Za-z][\w.]{0,60}\(\)|[A-Za-z]\w{0,40}_\w+)")
_NUMBERED_NAME = re.compile(r"\b[A-Z][A-Za-z]{0,20}-(\d{1,3}(?:\.\d{1,3}){0,2})(?![\w.,]?\d)")
NUMERAL = r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+(?:[.,]\d{1,12})?|\d{1,30}(?:[.,]\d{1,12}){0,8}|(?<![\w.])\.\d{1,9}"


@lru_cache(maxsize=20_000)
def figures(text: str, language: str = "en") -> tuple[Figure, ...]:
    """Every figure in a text, in order. No two overlap."""
    found: list[Figure] = []
    taken: set[int] = set()
    for figure in chain(
        _identifiers(text),
        times(text, language),
        centuries(text, language),
        _numerals(text, language),
        fractions(text, language),
        spelled_numbers(text, language),
    ):
        if taken.isdisjoint(range(figure.start, figure.end)):
            taken.update(range(figure.start, figure.end))
            found.append(figure)
    found = _ranges(text, sorted(found, key=lambda figure: figure.start), language)
    return tuple(_with_periods(text, [_with_bound(text, figure, language) for figure in found], language))


def _numerals(text: str, language: str) -> Iterator[Figure]:
    """Every reading of the text's digits. Where two overlap, the earlier one is right."""
    if re.search(r"\d", text):
        yield from (
            Figure("date", start, end, text[start:end], days=days) for start, end, days in find_dates(text, language)
        )
        yield from decades(text, language)
        yield from _versions(text, language)
        yield from amounts(text, language)


def _identifiers(text: str) -> Iterator[Figure]:
    for match in _IDENTIFIER.finditer(text):
        code = match[1] or match[2]
        if not re.fullmatch(r"v?[\d.,]+", code):
            yield Figure("identifier", *match.span(), match[0], code.removesuffix("()"))


def _versions(text: str, language: str) -> Iterator[Figure]:
    """Each version number: digits after "version" or "v", or dotted ones after a name. "Rate 2.5%" has none."""
    for match in _NUMBERED_NAME.finditer(text):
        yield Figure("version", *match.span(1), match[1], match[1])
    about_versions = bool(cue("about_versions", language).search(text))
    for match in compiled(_VERSION, language, 0).finditer(text):
        if _is_version(match, about_versions, language) and not _is_measure(match, language):
            start = match.start("v" if match["v"] else "digits")
            yield Figure("version", start, match.end(), text[start : match.end()], match["digits"])


def _is_measure(digits: re.Match[str], language: str) -> bool:
    """Whether what looks like a version has a currency, a unit or a scale."""
    amount = next(amounts(digits.string[digits.start() : digits.end() + 40], language), None)
    return bool(amount and (amount.unit != PLAIN or amount.step > 1))


def _is_version(match: re.Match[str], about_versions: bool, language: str) -> bool:
    digits, name = match["digits"], match["name"] or "x"
    named = not (name.islower() or name.lower() in FUNCTION_WORDS.get(base(language), ()))
    dotted = "." in digits and not re.fullmatch(r"\d{1,3}(\.\d{3})+", digits)
    return bool(match["word"] or match["v"]) or (dotted and (named or digits.count(".") > 1 or about_versions))


@lru_cache(maxsize=32)
def _amount_pattern(language: str) -> re.Pattern[str]:
    signs, scales = alternatives(SIGNS), alternatives(notation(language).scales)
    scale = rf"[×x]\s?10⁻?[{RAISED}]{{1,2}}|{scales}|(?(sign)[mb]|(?-i:(?<=\d)M|M(?=[€$£])))"
    return compiled(
        rf"(?<![A-Za-z\d_])(?P<minus>(?<![^\s(])[-−])?(?:(?P<sign>{signs})(?:(?P<owed>[-−])|\s?))?(?P<digits>{NUMERAL})"
        rf"(?:(?P<ordinal><ordinal_suffix>){WORD_END}"
        rf"|(?:[\s-]?(?P<scale>{scale}){WORD_END})?(?P<plus>\+)?(?:{unit_pattern(language).pattern})?)",
        language,
    )


def amounts(text: str, language: str, mark: str | None = None) -> Iterator[Figure]:
    """Each number in digits, with its sign, scale and unit. `mark` replaces the language's decimal mark."""
    for match in _amount_pattern(language).finditer(text):
        number = read_number(match["digits"], mark or notation(language).decimal_mark)
        if number is None:
            continue
        figure = _scaled_amount(match, number, language)
        if match["ordinal"]:
            yield ordinal(text, figure, language)
        elif re.fullmatch(r"1\d{3}|20\d\d|2100|\d{3}0s|\d{4}\s?[年년]", match[0]):
            yield replace(figure, kind="year", unit=PLAIN)
        else:
            yield replace(figure, bound="at_least") if match["plus"] else figure


def _scaled_amount(match: re.Match[str], number: Decimal, language: str) -> Figure:
    parts = match.groupdict("")
    sign, scale, unit = (" ".join(parts[name].lower().split()) for name in ("sign", "scale", "unit"))
    size = notation(language).scales.get(scale) or Decimal(10) ** _exponent(scale)
    value, step = number * size * (-1 if parts["minus"] + parts["owed"] else 1), size * last_place(number)
    # In "$20 CAD" the code says which dollar it is.
    measure = SIGNS.get(unit) or SIGNS.get(sign) or unit_of(parts["unit"], language)
    end = max(match.end("scale"), match.end("digits")) if sign and unit not in SIGNS else match.end()
    text = match.string[match.start() : end]
    return Figure("amount", match.start(), end, text, parts["digits"], value, value, step, unit=measure)


def _exponent(scale: str) -> int:
    """The power of ten that a short scale stands for: the "m" of "$3m", or the "× 10⁶" of "3 × 10⁶"."""
    raised = re.search(f"⁻?[{RAISED}]+", scale)
    return int(normalize("NFKC", raised[0]).replace("−", "-")) if raised else {"m": 6, "b": 9}.get(scale, 0)


def last_place(number: Decimal) -> Decimal:
    """What a number's last written digit is worth: 0.01 for 1.50."""
    return Decimal(1).scaleb(int(number.as_tuple().exponent))


def read_number(digits: str, decimal_mark: str) -> Decimal | None:
    """The value of digits with their marks, or None if they are no number. `decimal_mark` only decides "1,200"."""
    digits = re.sub(r"[ \u00a0\u202f'’]", "", digits)
    is_whole, parts = _WHOLE.fullmatch(digits), _DECIMAL.fullmatch(digits)
    if parts and (parts["mark"] == decimal_mark or not is_whole):
        return Decimal(f"{re.sub('[.,]', '', parts['whole'])}.{parts['fraction']}")
    return Decimal(re.sub("[.,]", "", digits)) if is_whole else None


def _ranges(text: str, found: list[Figure], language: str) -> list[Figure]:
    """The figures, with "10 to 20 km" joined into one. Two years stay apart, since each is a fact of its own."""
    joined = found[:1]
    links = compiled(r"(?P<dash>\s?[-–—]\s?)|\s<range_to>\s|\s(?P<between><and_word>)\s", language, 0)
    for high in found[1:]:
        low = joined[-1]
        link = links.fullmatch(text, low.end, high.start)
        if link and link["dash"] and low.kind == "year" and re.fullmatch(r"\d\d", high.text):
            year = low.value - low.value % 100 + high.value
            joined.append(replace(high, kind="year", value=year, upper=year))
        elif link and _is_range(low, high, link, language):
            joined[-1] = _as_range(low, high, text)
        else:
            joined.append(high)
    return joined


def _as_range(low: Figure, high: Figure, text: str) -> Figure:
    written = read_number(high.digits, ".") if high.digits and high.step > 1 else None
    scale = high.value / written if written and low.value < written else 1  # "2 to 3 million"
    whole = replace(high, start=low.start, text=text[low.start : high.end], bound="range")
    return replace(whole, value=low.value * scale, unit=low.unit if high.unit == PLAIN else high.unit)


def _is_range(low: Figure, high: Figure, link: re.Match[str], language: str) -> bool:
    before, units = link.string[max(0, low.start - 16) : low.start], {low.unit, high.unit} - {PLAIN}
    is_opened = compiled(r"\b<range_between> $", language).search(before) or not link["between"]
    is_change = compiled(r"\b<change_from> $", language).search(before)
    may_be_a_score = link["dash"] and not units and low.value < 100
    rises = low.kind == high.kind == "amount" and low.value < high.value and len(units) < 2
    return bool(rises and is_opened and not (is_change or may_be_a_score))


def _with_bound(text: str, figure: Figure, language: str) -> Figure:
    """The figure with the words before it that make it a limit or an estimate, such as "more than"."""
    if figure.kind not in _BOUNDS or figure.bound != "exact":
        return figure
    pattern = compiled(rf"(?<!\w)(?:{_BOUNDS[figure.kind]})\s?$", language)
    match = pattern.search(text, max(0, figure.start - 24), figure.start)
    # "It did not exist before 1965" is about 1965 itself.
    if not match or (figure.kind == "year" and _negated(text, match.start(), figure.end, language)):
        return figure
    reached = match.lastgroup == "up_to"
    bound = cast(Bound, "at_most" if reached else match.lastgroup)
    return replace(figure, start=match.start(), text=text[match.start() : figure.end], bound=bound, reached=reached)


def _negated(text: str, start: int, end: int, language: str) -> bool:
    """Whether a negation stands in the same clause: before these words or, as German has it, last after them."""
    clause = compiled(r"[,;:.()—–]|\b<negation_ends>\b", language, 0).split(text[max(0, start - 80) : start])[-1]
    closing = re.match(r" (\w+)(?:[,;.]|$)", text[end : end + 20])
    return bool(cue("negation", language).search(f"{clause} {closing[1] if closing else ''}"))


def period_name(period: str, language: str) -> str:
    """A pattern for the word for a "year", "month", "week", "day" or "hour"."""
    return f"(?:{'|'.join(table[period][0] for table in sections('periods', language))})"


@lru_cache(maxsize=32)
def _period_pattern(language: str) -> re.Pattern[str]:
    """A rate's period, such as "per month" or "monthly", with any word that makes it a way of paying instead."""
    tables = sections("periods", language)
    named = "|".join(
        f"(?P<{name}>(?(per){period_name(name, language)}|(?!))|{'|'.join(table[name][1] for table in tables)})"
        for name in _PER_YEAR
    )
    pattern = rf"(?P<billing>\b<billing_before>\s)?(?P<per>/\s?|\b<rate_per>\s?)?\b(?:{named})\b"
    return compiled(rf"{pattern}(?P<bill>\s<billing_after>)?", language)


def _with_periods(text: str, found: list[Figure], language: str) -> Iterator[Figure]:
    """The figures, with "per month" attached to the amount it follows, or to the sentence's only price."""
    periods = _periods(text, language) if found else []
    priced = [figure for figure in found if figure.unit.is_money]
    for figure, limit in zip(found, [*(following.start for following in found[1:]), len(text)], strict=False):
        near = periods if len(periods) == 1 and priced == [figure] else _just_after(figure.end, limit, periods)
        yield _with_period(figure, near[0]) if near else figure


def _just_after(end: int, limit: int, periods: list[re.Match[str]]) -> list[re.Match[str]]:
    """The periods that start within a few words of `end`, and before `limit`."""
    first = bisect_left(periods, end, key=re.Match.start)
    return periods[first : bisect_right(periods, min(end + 24, limit), key=re.Match.start)]


def _periods(text: str, language: str) -> list[re.Match[str]]:
    return [match for match in _period_pattern(language).finditer(text) if not (match["billing"] or match["bill"])]


def _with_period(figure: Figure, period: re.Match[str]) -> Figure:
    if figure.kind != "amount" or figure.unit.dimension == "duration":
        return figure
    end = period.end() if 0 <= period.start() - figure.end <= 1 else figure.end
    per_year = next(count for name, count in _PER_YEAR.items() if period[name])
    return replace(figure, end=end, text=period.string[figure.start : end], per_year=per_year)
