"""Read the number in a cell."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.amounts import as_amount
from critic_mcp.quantities.figures import figures, read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation
from critic_mcp.tables.periods import ALWAYS, Period, periods_in

_PLAIN = re.compile(r"-?\d{1,20}(?:\.\d{1,20})?")
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<minus>[-−–+])?(?P<sign>[$€£¥₹])? ?(?P<inner>[-−(])?(?P<digits>\d[\d.,'’ \u00a0\u202f]{0,24}?)"
    r"\)?\s?(?P<after>[%$€£])?\)?"
)
_OPENS_WITH_A_NUMBER = re.compile(r"[-−]?(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3})? ?\d")
_COMMA_FRACTION = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?![\d,.])|\d\.\d{3}[.,]\d|(?<!\d)0,\d")
_POINT_FRACTION = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d,.])|\d,\d{3}[.,]\d|(?<!\d)0\.\d")
BLANK = re.compile(r"[-–—?.…\s]*|n/?a|nan|null|none|#N/A", re.I)


class Number(NamedTuple):
    value: Decimal
    step: Decimal
    unit: Unit = PLAIN
    scaled: bool = False
    """The cell gives its own scale, as in "9.8 billion"."""
    period: Period = ALWAYS
    note: str = ""
    """The cell's other words."""


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells show they use, if they do."""
    text = " | ".join(cells)
    comma, point = bool(_COMMA_FRACTION.search(text)), bool(_POINT_FRACTION.search(text))
    return None if comma == point else "," if comma else "."


def read_cell(text: str, mark: str, language: str) -> Number | None:
    if mark == "." and _PLAIN.fullmatch(text):
        return _number(Decimal(text))
    if match := _NUMBER.fullmatch(text):
        value = read_number(match["digits"].strip(), mark) if match["digits"].strip()[-1].isdigit() else None
        if value is None:
            return None
        negative = match["open"] or match["inner"] or (match["minus"] or "+") != "+"
        sign = match["sign"] or match["after"]
        unit = PERCENT if sign == "%" else notation(language).signs.get(sign or "", PLAIN)
        return _number(-value if negative else value)._replace(unit=unit)
    return _worded(text, language) if len(text) <= 60 and _OPENS_WITH_A_NUMBER.match(text) else None


def _number(value: Decimal) -> Number:
    return Number(value, Decimal(1).scaleb(int(value.as_tuple().exponent)))


def _worded(text: str, language: str) -> Number | None:
    """A cell such as "US$9.8 billion (2025)" or "3 seats"."""
    first, *others = figures(text, language) or (None,)
    figure = as_amount(first, language) if first and first.start == 0 else None
    dated = [period for period in periods_in(text, language) if period.start]
    if not figure or figure.bound != "exact" or len(dated) > 1 or len(others) > len(dated):
        return None
    note = text[end_of_number(figure.text, figure.per_year) :]
    if re.match(r"-?[^\W\d]", note):  # "3M", "7-Eleven"
        return None
    for period in dated:
        note = note.replace(text[period.start : period.end], "")
    return Number(figure.value, figure.step, figure.unit, figure.step > 1, dated[0].period if dated else ALWAYS, note)


def end_of_number(figure: str, per_year: int) -> int:
    """Where a figure such as "$10 a month" ends without its period."""
    period = re.search(r"\s?/\s?\w+$|(?: [^\W\d]{1,5})? [^\W\d]+$", figure) if per_year else None
    return period.start() if period and not re.fullmatch(r"\W*\d[\d.,]*(?: \w+)?", figure) else len(figure)
