"""The values typed into a sheet, rewritten so that they mean the same in every language: 1234.5, 31.4%, 2024-02-01."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal

from critic_mcp.quantities.cells import BLANK, decimal_marks, read_cell
from critic_mcp.quantities.dates import date_readings
from critic_mcp.quantities.figure import Figure

Kind = Literal["empty", "text", "year", "number", "date"]
_MAY_BE_A_NUMBER = re.compile(r"(?!-?[01]+(?:\.[01]{1,2}|\.[01]{4,})?$)\D{0,6}\d.{0,40}$")
"""Matches the shapes that may be numbers and are not plain already."""
_MAY_BE_A_DATE = re.compile(
    r"(?!\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d[1-9])?$)(\d{1,4}[-/.]\w+[-/.]\d+)(?:(?:,? |T)\d\d?:.{0,16})?$"
)
"""Likewise for dates. Its group is the day, which a time may follow."""
_SHAPE = str.maketrans("23456789１２３４５６７８９０．％－", "1" * 8 + "2" * 10 + ".%-")
"""Numbers of one shape are read alike, so that a long column costs only a few readings."""
_NO_SIGNS = str.maketrans("", "", "()-−–")
_AS_PLAIN = {
    mark: str.maketrans(f"{mark}．０１２３４５６７８９", "..0123456789", f"{other} \u00a0\u202f'’")
    for mark, other in ((".", ","), (",", "."))
}
_MIDNIGHT = re.compile(r"^,? 0?0:00(?::00)?$|^T00:00:00$|^,")
_LAST_SHORT_YEAR = 2049
_YEARS_AHEAD = 10


class Exact(str):
    """A value that the file stores as a number or a date, so that nothing about it has to be worked out."""

    __slots__ = ()


def unmistakable(digits: str) -> str:
    """The digits, with a zero added to a decimal such as 1.234, which some languages would read as a thousand."""
    return f"{digits}0" if digits[-4:-3] == "." and len(digits) < 8 and digits[0] != "0" else digits


@lru_cache(maxsize=4096)
def kind_of(text: str) -> Kind:
    if not re.search(r"[^\W_]", text) or BLANK.fullmatch(text):
        return "empty"
    if year := re.fullmatch(r"(?:1[5-9]|2[01])\d\d(\s[^\W\d]{3,})?", text):
        return "text" if year[1] else "year"  # "2024 sales" names a column.
    return "date" if date_readings(text) else "number" if _cell_amount(text.translate(_SHAPE)) else "text"


def is_data(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a table's first row holds values like those under it. Years and 1, 2, 3 may name columns."""
    counts = [int(text) for text in row[1:] if re.fullmatch("[0-9]{1,4}", text)]
    if len(counts) > 2 and {later - earlier for earlier, later in pairwise(counts)} == {1}:
        return False
    pairs = set(zip(map(kind_of, row), map(kind_of, below), strict=False))
    names_values = pairs & {("text", "number"), ("text", "year"), ("text", "date")}
    return bool(pairs & {("number", "number"), ("date", "date")}) and not names_values


class TypedColumn:
    """The different values that were typed into a column, and what they prove about how they are meant."""

    def __init__(self, texts: Collection[str]) -> None:
        self._shapes = defaultdict(list)
        for text, shape in zip(texts, "\0".join(texts).translate(_SHAPE).split("\0"), strict=False):
            self._shapes[shape].append(text)
        dates = filter(None, map(_MAY_BE_A_DATE.match, self._shapes))
        self._dates = {text: text[: found.end(1)] for found in dates for text in self._shapes[found.string]}
        """Each date, and the same without its time of day."""
        self._days = {typed: date_readings(typed) for typed in set(self._dates.values())}
        self.marks = decimal_marks(self._shapes)
        """The decimal marks that its numbers prove."""
        self.orders = _proven_orders(self._days)
        """The part that its dates prove to come first."""

    def plain_forms(self, usual_marks: set[str], usual_orders: set[str]) -> tuple[dict[str, str], dict[str, str]]:
        """A plain form of each number and date; and for those in doubt, two forms that they may stand for."""
        plain, doubts = dict[str, str](), dict[str, str]()
        for text, form in chain(self._numbers(self.marks or usual_marks), self._moments(self.orders or usual_orders)):
            if plain.setdefault(text, form) != form:
                doubts[text] = f"{plain[text]} or {form}"
        return plain, doubts

    def _numbers(self, marks: set[str]) -> Iterator[tuple[str, str]]:
        for shape in filter(_MAY_BE_A_NUMBER.match, self._shapes):
            texts = self._shapes[shape]
            for before, place, mark, after in _frames(shape, marks):
                digits = "\0".join([text[place] for text in texts]).translate(_AS_PLAIN[mark]).split("\0")
                yield from zip(texts, [before + _in_full(each) + after for each in digits], strict=True)

    def _moments(self, orders: set[str]) -> Iterator[tuple[str, str]]:
        latest = max((int(typed[-2:]) for typed in filter(_has_a_short_year, self._days)), default=0)
        days = {typed: _dates_meant(typed, found, orders, latest) for typed, found in self._days.items()}
        for text, typed in self._dates.items():
            time = _MIDNIGHT.sub("", text[len(typed) :])
            yield from ((text, day.isoformat() + time) for day in days[typed])


def _proven_orders(days: dict[str, dict[str, date]]) -> set[str]:
    sure = (found for typed, found in days.items() if len(found) == 1 and not re.search(r"[^\W\d]", typed))
    return set(chain.from_iterable(sure)) - {"year"}


def _has_a_short_year(typed: str) -> bool:
    return not re.search(r"\d{4}", typed) and bool(date_readings(typed))


def _dates_meant(typed: str, readings: dict[str, date], orders: set[str], latest: int) -> list[date]:
    days = [readings[order] for order in readings if order in orders] or list(readings.values())
    return [each for day in days for each in _either_century(day, latest)] if _has_a_short_year(typed) else days


@lru_cache(maxsize=4096)
def _cell_amount(shape: str, mark: str = ".") -> Figure | None:
    """The number in a cell, which may be followed by one word that is no known unit."""
    shape = shape.replace("\\*", "*")
    return read_cell(shape, mark) or read_cell(re.sub(r"(?:\s[^\W\d][\w./]{0,8}|\s*<sup>.*|\s?‰)$", "", shape), mark)


def _frames(shape: str, usual_marks: set[str]) -> list[tuple[str, slice, str, str]]:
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


def _in_full(digits: str) -> str:
    return unmistakable(f"{Decimal(digits):f}" if digits[0] == "." or "e" in digits.lower() else digits)


def _either_century(day: date, latest: int) -> list[date]:
    """The days that a two-digit year may mean, in a column whose highest such year is `latest`."""
    past, now = day.replace(year=1900 + (day.year % 100 or 100)), date.today().year
    if day.year <= now or 2000 + latest <= now + _YEARS_AHEAD:
        return [day]
    return [past] if 2000 + latest > _LAST_SHORT_YEAR and day.year > now + _YEARS_AHEAD else [past, day]
