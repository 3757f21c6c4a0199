"""The values typed into a sheet, rewritten so that they mean the same in every language: 1234.5, 31.4%, 2024-02-01."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from critic_mcp.quantities.cells import BLANK, cell_dates, decimal_marks, read_cell
from critic_mcp.quantities.figure import Figure

Kind = Literal["empty", "text", "year", "number", "date"]
_MAY_BE_A_NUMBER = re.compile(r"(?!-?[01]+(?:\.[01]{1,2}|\.[01]{4,})?$)\D{0,6}\d.{0,40}$")
"""Matches the shapes that may be numbers and are not plain already."""
_MAY_BE_A_DATE = re.compile(
    r"\0((?!\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d[1-9])?\0)\d{1,4}[-/.]\w+[-/.]\d+)([^\0]{0,20})(?=\0)"
)
_SHAPE = str.maketrans("23456789１２３４５６７８９０．％－", "1" * 8 + "2" * 10 + ".%-")
"""Numbers of one shape are read alike, so that a long column costs only a few readings."""
_NO_SIGNS = str.maketrans("", "", "()-−–")
_AS_PLAIN = {
    mark: str.maketrans(f"{mark}．０１２３４５６７８９", "..0123456789", f"{other} \u00a0\u202f'’")
    for mark, other in ((".", ","), (",", "."))
}
_LAST_SHORT_YEAR = 2049
_YEARS_AHEAD = 10


class Exact(str):
    """A value that the file stores as a number or a date, so that nothing about it has to be worked out."""

    __slots__ = ()


class Habits(NamedTuple):
    """What the values of a column prove about how it was typed."""

    marks: frozenset[str]
    orders: frozenset[str]
    """The part of a date that comes first: "day" or "month"."""
    latest: int = 0
    """The highest year that is typed with two digits."""


def unmistakable(digits: str) -> str:
    """The digits, with a zero added to a decimal such as 1.234, which some languages would read as a thousand."""
    return f"{digits}0" if digits[-4:-3] == "." and len(digits) < 8 and digits[0] != "0" else digits


@lru_cache(maxsize=4096)
def kind_of(text: str) -> Kind:
    if not re.search(r"[^\W_]", text) or BLANK.fullmatch(text):
        return "empty"
    if year := re.fullmatch(r"(?:1[5-9]|2[01])\d\d(\s[^\W\d]{3,})?", text):
        return "text" if year[1] else "year"  # "2024 sales" names a column.
    return "date" if cell_dates(text) else "number" if _cell_amount(text.translate(_SHAPE)) else "text"


def is_data(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a table's first row holds values like those under it. Years and 1, 2, 3 may name columns."""
    counts = [int(text) for text in row[1:] if re.fullmatch("[0-9]{1,4}", text)]
    if len(counts) > 2 and {later - earlier for earlier, later in pairwise(counts)} == {1}:
        return False
    pairs = set(zip(map(kind_of, row), map(kind_of, below), strict=False))
    names_values = pairs & {("text", "number"), ("text", "year"), ("text", "date")}
    return bool(pairs & {("number", "number"), ("date", "date")}) and not names_values


def habits_of(columns: Sequence[Collection[str]], assumed_mark: str) -> list[Habits]:
    """How each column was typed: as its own values prove, or else as those of the other columns do."""
    proved = list(map(_proved_by, columns))
    marks = frozenset().union(*(own.marks for own in proved)) or frozenset(assumed_mark)
    orders = frozenset().union(*(own.orders for own in proved))
    return [Habits(own.marks or marks, own.orders or orders, own.latest) for own in proved]


def rewritings(texts: Collection[str], habits: Habits) -> dict[str, list[str]]:
    """The plain forms that each typed number or date may stand for: several if it is in doubt."""
    shapes = _shapes(texts)
    frames = {shape: _frames(shape, habits.marks) for shape in filter(_MAY_BE_A_NUMBER.match, set(shapes))}
    numbers = {
        text: [before + _plain_digits(text[digits], mark) + after for before, digits, mark, after in frames[shape]]
        for text, shape in zip(texts, shapes, strict=False)
        if frames.get(shape)
    }
    return numbers | {day + time: _plain_dates(day, time, habits) for day, time in _typed_dates(texts)}


def _proved_by(texts: Collection[str]) -> Habits:
    days = [_day_readings(day) for day in dict(_typed_dates(texts))]
    orders = frozenset(order for found in days for order, _, _ in found if len(found) == 1 and order)
    latest = max((day.year % 100 for found in days for _, day, is_short in found if is_short), default=0)
    return Habits(frozenset(decimal_marks(set(_shapes(texts)))), orders, latest)


def _shapes(texts: Collection[str]) -> list[str]:
    return "\0".join(texts).translate(_SHAPE).split("\0")


def _typed_dates(texts: Collection[str]) -> list[tuple[str, str]]:
    """The texts that may be dates and are not plain already, each as its day and the time that follows."""
    return _MAY_BE_A_DATE.findall("\0".join(["", *texts, ""]))


def _plain_dates(typed: str, time: str, habits: Habits) -> list[str]:
    days = _day_readings(typed) if not time or re.match(r"(?:,? |T)\d\d?:", time) else []
    fitting = [each for each in days if each[0] in habits.orders] or days
    time = re.sub(r"^,? 0?0:00(?::00)?$|^T00:00:00$|^,", "", time)
    dates = (each for _, day, is_short in fitting for each in (_centuries(day, habits.latest) if is_short else [day]))
    return [each.isoformat() + time for each in dict.fromkeys(dates)]


@lru_cache(maxsize=4096)
def _cell_amount(shape: str, mark: str = ".") -> Figure | None:
    """The number in a cell, which may be followed by one word that is no known unit."""
    shape = shape.replace("\\*", "*")
    return read_cell(shape, mark) or read_cell(re.sub(r"(?:\s[^\W\d][\w./]{0,8}|\s*<sup>.*|\s?‰)$", "", shape), mark)


def _frames(shape: str, usual_marks: frozenset[str]) -> list[tuple[str, slice, str, str]]:
    """For each reading of a number: the plain text before its digits, their place, their mark, and the text after."""
    marks = decimal_marks([shape]) or usual_marks or {".", ","}
    found = {figure.value: (figure, mark) for mark in sorted(marks) if (figure := _cell_amount(shape, mark))}
    frames = []
    for figure, mark in found.values():
        before, digits, after = shape.partition(figure.digits)
        # 007 and 12E3 are codes. The shape of "m2" has lost its digit, so such a value stays as typed.
        if not re.match(r"0\d|.*[eE]\d", digits) and not re.search(r"\d", after):
            sign, after = "-" * (figure.value < 0), re.sub(r"\s+(?=%)|\)|^-$", "", after)
            place = slice(len(before), len(before + digits))
            frames.append((sign + before.translate(_NO_SIGNS).lstrip(), place, mark, after))
    return frames


def _plain_digits(digits: str, mark: str) -> str:
    digits = digits.translate(_AS_PLAIN[mark])
    return unmistakable(f"{Decimal(digits):f}" if digits[0] == "." or "e" in digits.lower() else digits)


@lru_cache(maxsize=50_000)
def _day_readings(typed: str) -> list[tuple[str, date, bool]]:
    """Each reading of a date: the order that it would prove, the day, and whether its year has only two digits."""
    proves = not re.search(r"[^\W\d]|^\d{4}", typed)
    return [(order * proves, day, str(day.year) not in typed) for order, day in cell_dates(typed).items()]


def _centuries(day: date, latest: int) -> list[date]:
    """The days that a two-digit year may mean. It is in the future only if its whole column is past or soon."""
    past, now = day.replace(year=1900 + (day.year % 100 or 100)), date.today().year
    if day.year <= now or 2000 + latest <= now + _YEARS_AHEAD:
        return [day]
    return [past] if 2000 + latest > _LAST_SHORT_YEAR and day.year > now + _YEARS_AHEAD else [past, day]
