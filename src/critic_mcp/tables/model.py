"""A table with typed columns. Each column is read once, and only when something needs it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.cells import BLANK, Measure, read_cell, read_header
from critic_mcp.quantities.figures import read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation
from critic_mcp.tables.periods import ALWAYS, ISO, Period, as_period

Kind = Literal["number", "year", "date", "text"]
Value = float | str | None
SAMPLE = 200
"""A column's kind is judged from about this many cells. The rows of a longer table carry no units of their own."""
NO_MEASURE = Measure(PLAIN, Decimal(1), "")
_NUMBER = re.compile(r"(\D{0,6}?)(\d[\d.,]{0,23}(?<=\d))(\D{0,14})")
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,19})(?:\.\d+)?")
_measure = lru_cache(maxsize=4096)(read_header)
_around_one = lru_cache(maxsize=4096)(read_cell)


class Amount(NamedTuple):
    value: Decimal
    unit: Unit = PLAIN
    error: Decimal = Decimal(0)
    """How far the source's own rounding may have moved it."""


@dataclass(eq=False)
class Column:
    header: str
    name: str
    """Its name in SQL."""
    cells: Sequence[str]
    language: str
    mark: str
    """The decimal mark."""
    note: Measure = NO_MEASURE
    """The unit and scale that a caption or the corner cell gives the whole table."""
    labels: Sequence[str] = ()
    """Each row's label, which in a table of line items may give the row's unit."""
    _by_period: dict[Period, dict[Period, list[str]]] = field(default_factory=dict)

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all over the column, without the labels of total rows."""
        cells = self.cells[:: max(1, len(self.cells) // SAMPLE)]
        return [cell for cell in cells if not (BLANK.fullmatch(cell) or cue("table_total", None).fullmatch(cell))]

    @cached_property
    def is_timely(self) -> bool:
        """Whether the header is one like "Year" or "Order date"."""
        return not self.header or bool(cue("exact_time", None).search(self.header.replace("_", " ")))

    @cached_property
    def kind(self) -> Kind:
        periods = [as_period(cell, self.language) for cell in self.sample[:20]]
        if periods and all(period and period.year and period.day for period in periods):
            return "date"
        if periods and self.is_timely and all(re.fullmatch(r"[12]\d{3}(?:\.0)?", cell) for cell in self.sample):
            return "year"
        numbers = sum(bool(_number(cell, self.mark, self.language)) for cell in self.sample)
        return "number" if numbers > (0.99 if self.is_code else 0.6) * len(self.sample) else "text"

    @cached_property
    def is_code(self) -> bool:
        """Whether the header is one like "Order ID", whose numbers name things and measure nothing."""
        return bool(cue("exact_identifier", None).search(self.header.replace("_", " ")))

    @cached_property
    def periods(self) -> dict[str, Period]:
        """The period of each cell, if this column says when its rows are."""
        if not (self.sample and all(as_period(cell, self.language) for cell in self.sample[:20])):
            return {}
        found = {cell: as_period(cell, self.language) for cell in set(self.cells) if self.kind != "number"}
        return {cell: period for cell, period in found.items() if period}

    @cached_property
    def years(self) -> set[int]:
        return {period.year for period in self.periods.values()}

    def values_in(self, shape: Period) -> dict[Period, list[str]]:
        """The column's values for each period that has the same parts as `shape`."""
        if (shape := Period(*map(bool, shape))) not in self._by_period:
            found = self._by_period[shape] = {}
            for cell, value in dict(zip(self.cells, self.values, strict=True)).items():
                found.setdefault(self.periods.get(cell, ALWAYS).cut_to(shape), []).append(str(value))
        return self._by_period[shape]

    @cached_property
    def values(self) -> list[Value]:
        """What SQL sees: numbers at their full size, dates as 2024-03-01, and None for a missing value."""
        if self.kind == "number" and self.labels:
            return [self._value(row) for row in range(len(self.cells))]
        # Most long columns hold only plain numbers, which need no reading.
        is_plain = (
            self.kind == "number" and self.mark == "." and _given(self.header, "", self.note, self.language).scale == 1
        )
        read = {
            cell: float(cell) if is_plain and _PLAIN.fullmatch(cell) else self._value(row)
            for cell, row in dict(zip(self.cells, range(len(self.cells)), strict=True)).items()
        }
        return [read[cell] for cell in self.cells]

    @cached_property
    def numbers(self) -> list[float]:
        """Its values, with 0 for each that is missing."""
        return [value if isinstance(value, float) else 0 for value in self.values]

    def _value(self, row: int) -> Value:
        cell = self.cells[row]
        if self.kind == "number":
            amount = self.amount(row)
            return float(amount.value) if amount else None
        if self.kind == "date" and not ISO.fullmatch(cell) and cell in self.periods:
            return str(self.periods[cell])
        return None if BLANK.fullmatch(cell) and cell.lower() not in ("none", "na") else cell

    def amount(self, row: int) -> Amount | None:
        """A cell's number, with the unit and scale that its header, its row's label or the table's note give it."""
        number = _number(self.cells[row], self.mark, self.language)
        if not number:
            return None
        value, step, unit = number
        given = _given(self.header, self.labels[row] if self.labels else "", self.note, self.language)
        unit = given.unit if unit == PLAIN else unit
        scale = 1 if unit == PERCENT or _has_scale(self.cells[row], self.language) else given.scale
        is_exact = step * scale == 1 or (step * scale < 1 and unit.dimension.isupper())
        return Amount(value * scale, unit, Decimal(0) if is_exact else step * scale / 2)

    @cached_property
    def unit(self) -> Unit | None:
        """The unit of its numbers; None if they differ in unit."""
        rows = range(0, len(self.cells), max(1, len(self.cells) // (10 * SAMPLE))) if self.kind == "number" else ()
        units = {amount.unit for row in rows if (amount := self.amount(row))} or {PLAIN}
        return units.pop() if len(units) == 1 else None


@dataclass(eq=False)
class Table:
    title: str
    """The names of its file and sheet, and the headings and captions above it."""
    columns: list[Column]
    span_of: Callable[[int, int], Span]
    """The text to quote for the cell in a row and a column. Row -1 is the header."""
    note_span: Span | None = None
    """The line above the table that gives its unit or scale."""
    totals: set[int] = field(default_factory=set)
    """The rows that sum up other rows."""
    doubtful: set[int] = field(default_factory=set)
    """The rows that may do so. They are kept with the data."""
    adds_up: bool = True
    """False if a total is not the sum of the rows, so that some may be missing or overlap."""
    continues: bool = False
    """Whether it may be one part of a longer table."""

    @property
    def size(self) -> int:
        return len(self.columns[0].cells)

    @property
    def is_of_records(self) -> bool:
        """Whether it is made of JSON records, and so has no header row to quote."""
        return self.span_of(-1, 0) == (0, 0)

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    @cached_property
    def body(self) -> list[int]:
        """The rows of data."""
        return [row for row in range(self.size) if row not in self.totals]

    @cached_property
    def measures(self) -> list[Column]:
        return [column for column in self.columns if column.kind == "number" and not column.is_code]

    @cached_property
    def labels(self) -> list[Column]:
        """The columns that name or describe the rows."""
        return [column for column in self.columns if column.kind == "text" or column.is_code]

    @cached_property
    def times(self) -> list[Column]:
        """The columns that say when each row is. One such as "Opened" holds dates, but not the row's own."""
        return [c for c in self.columns if c.periods and (c.is_timely or c.kind == "text" or c is self.columns[0])]

    def label_of(self, row: int) -> str:
        named = (self.labels or self.columns[:1])[:2]
        return ", ".join(filter(None, (column.cells[row][:60] for column in named)))


def unit_name(unit: Unit | None) -> str:
    """A short English spelling, such as "USD", "km" or "%"; empty for no unit."""
    if not unit or unit == PLAIN or unit.dimension.isupper():
        return unit.dimension if unit else ""
    return min((word for word, known in notation("en").units.items() if known == unit), key=len, default="")


def _number(cell: str, mark: str, language: str) -> tuple[Decimal, Decimal, Unit] | None:
    """A cell's value, the place of its last digit, and its unit. What stands around the digits is read only once."""
    parts = _NUMBER.fullmatch(cell)
    if not parts or parts[1].endswith("."):
        whole = read_cell(cell, mark, language) if len(cell) < 40 else None
        return (whole.value, whole.step, whole.unit) if whole else None
    one, number = _around_one(f"{parts[1]}1{parts[3]}", mark, language), read_number(parts[2], mark)
    if not one or number is None or re.match(r"0\d", parts[2]):
        return None
    return number * one.value, one.step.scaleb(int(number.as_tuple().exponent)), one.unit


def _has_scale(cell: str, language: str) -> bool:
    parts = None if cell[-1].isdigit() else _NUMBER.fullmatch(cell)
    one = parts and _around_one(f"{parts[1]}1{parts[3]}", ".", language)
    return bool(one and one.step > 1)


@lru_cache(maxsize=4096)
def _given(header: str, label: str, note: Measure, language: str) -> Measure:
    """The unit and scale of a bare number. A note such as "in millions" does not cover a margin or a head count."""
    own = [_measure(header, language), _measure(label if re.search("[(%]", label) else "", language)]
    unit = next((measure.unit for measure in own if measure.unit != PLAIN), PLAIN)
    words = f"{header} {label}".replace("_", " ")
    exempt = unit.dimension.islower() or cue("exact_ratio", None).search(words)
    scale = max(measure.scale for measure in own)
    if exempt or cue("exact_unscaled", None).search(words):
        return Measure(unit, scale, "")
    return Measure(note.unit if unit == PLAIN else unit, scale if scale > 1 else note.scale, "")
