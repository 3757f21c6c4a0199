"""A table with typed columns. Each column is read once, and only when something needs it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache, reduce
from itertools import count
from math import inf
from typing import Literal, NamedTuple

from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.cells import BLANK, read_cell, read_header
from critic_mcp.quantities.figures import NUMERAL, last_place, read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit
from critic_mcp.quantities.periods import ALWAYS, ISO, Period, as_period

Value = float | str | None
SAMPLE = 200
"""A column's kind is judged from about this many cells. The rows of a longer table carry no units of their own."""
_NUMBER = re.compile(rf"(\D{{0,6}}?)(?!0\d)((?>{NUMERAL}))(.{{0,14}})")
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,19})(?:\.\d+)?")
_cached_header, _cached_cell = lru_cache(maxsize=4096)(read_header), lru_cache(maxsize=4096)(read_cell)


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
    note: str = ""
    """The caption or corner cell that gives the whole table a unit or a scale."""
    labels: Sequence[str] = ()
    """Each row's label, which in a table of line items may give the row's unit."""

    def is_headed(self, name: str) -> bool:
        """Whether the header has a cue, in any language."""
        return bool(cue(name, None).search(self.header.replace("_", " ")))

    @cached_property
    def _sample(self) -> list[str]:
        """Filled cells from all over the column, without the labels of total rows."""
        cells = self.cells[:: max(1, len(self.cells) // SAMPLE)]
        return [cell for cell in cells if not (BLANK.fullmatch(cell) or cue("table_total", None).fullmatch(cell))]

    @cached_property
    def shape(self) -> Period:
        """A period with the parts that every cell names; ALWAYS unless this is a column of periods."""
        return reduce(Period.cut_to, [as_period(cell, self.language) for cell in self._sample[:20]] or [ALWAYS])

    @cached_property
    def kind(self) -> Literal["number", "year", "date", "text"]:
        if self.shape.year and self.shape.day:
            return "date"
        if self.shape.year and self.shape == Period(self.shape.year) and self.is_timely:
            return "year"
        numbers = sum(map(bool, map(self.written, self._sample)))
        enough = 0.99 if self.is_headed("exact_identifier") else 0.6
        return "number" if numbers > enough * len(self._sample) else "text"

    @property
    def is_timely(self) -> bool:
        """Whether the header is one like "Year" or "Order date"."""
        return not self.header or self.is_headed("exact_time")

    @cached_property
    def values(self) -> list[Value]:
        if self.labels:
            return list(map(self.value, range(len(self.cells))))
        read = {cell: self.value(row) for cell, row in dict(zip(self.cells, count())).items()}
        return list(map(read.__getitem__, self.cells))

    @cached_property
    def numbers(self) -> list[float]:
        """Its values, with 0 for each that is missing."""
        return [float(value or 0) for value in self.values]

    def value(self, row: int) -> Value:
        """What SQL sees: a number at its full size, a date as 2024-03-01, and None for a missing value."""
        cell = self.cells[row]
        if self._is_unscaled and _PLAIN.fullmatch(cell):  # As most cells of a long table are.
            return float(cell)
        if self.kind == "number":
            return float(amount.value) if (amount := self.amount(row)) else None
        if self.kind == "date" and not ISO.fullmatch(cell):
            return str(as_period(cell, self.language)) or None
        return None if BLANK.fullmatch(cell) and cell.lower() not in ("none", "na") else cell

    @cached_property
    def _is_unscaled(self) -> bool:
        _, scale = _unit_and_scale(self.header, "", self.note, self.language)
        return self.kind == "number" and self.mark == "." and scale == 1 and not self.labels

    def written(self, cell: str) -> tuple[Decimal, Decimal, Unit] | None:
        """A cell's digits, and the factor and unit around them: "($2.5m)" gives 2.5, -1,000,000 and dollars."""
        if not (parts := _NUMBER.fullmatch(cell)):
            return None
        one, digits = _cached_cell(f"{parts[1]}1{parts[3]}", self.mark, self.language), read_number(parts[2], self.mark)
        return (digits, one.value, one.unit) if one and digits is not None else None

    def amount(self, row: int) -> Amount | None:
        """A cell's number, with the unit and scale that its header, its row's label or the table's note give it."""
        if not (written := self.written(self.cells[row])):
            return None
        digits, factor, own = written
        unit, scale = _unit_and_scale(self.header, "".join(self.labels[row : row + 1]), self.note, self.language)
        unit = unit if own == PLAIN else own
        factor *= 1 if any((unit == PERCENT, abs(factor) > 1, digits >= self._in_full_from[own.is_money])) else scale
        step = last_place(digits) * abs(factor)
        return Amount(digits * factor, unit, Decimal(0) if step == 1 or (step < 1 and unit.is_money) else step / 2)

    @cached_property
    def _in_full_from(self) -> tuple[float, float]:
        """The least figure that a scale spares as written in full, without a currency sign and with one."""
        words = f"{self.header} {self.note}"
        if not cue("exact_unless", None).search(words):
            return inf, inf
        if cue("exact_in_full", None).search(words):
            return 10 * float(_unit_and_scale(self.header, "", self.note, self.language)[1]), 1000
        # "Unless otherwise stated": accounts also put a sign on their first figure, but that does not dwarf the rest.
        bare = [float(digits) for digits, _, unit in filter(None, map(self.written, self._sample)) if unit == PLAIN]
        return inf, max(1000, 100 * max(bare, default=inf))

    @cached_property
    def unit(self) -> Unit | None:
        """The unit of its numbers; None if they differ in unit."""
        rows = range(0, len(self.cells), max(1, len(self.cells) // (10 * SAMPLE))) if self.kind == "number" else ()
        units = {amount.unit for amount in filter(None, map(self.amount, rows))} or {PLAIN}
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
    def heading(self) -> str:
        """Its title and its headers."""
        return " | ".join((self.title, *(column.header for column in self.columns)))

    @cached_property
    def body(self) -> list[int]:
        """The rows of data."""
        return sorted(set(range(self.size)) - self.totals)

    @cached_property
    def measures(self) -> list[Column]:
        return [column for column in self.columns if column.kind == "number" and column not in self.labels]

    @cached_property
    def labels(self) -> list[Column]:
        """The columns that name or describe the rows. The numbers under "Order ID" do that too."""
        return [column for column in self.columns if column.kind == "text" or column.is_headed("exact_identifier")]

    @cached_property
    def times(self) -> list[Column]:
        """The columns that say when each row is. One such as "Opened" holds dates, but not the row's own."""
        dated = [column for column in self.columns if column.kind != "number" and any(column.shape)]
        return [column for column in dated if any((column.is_timely, column.kind == "text", column is self.columns[0]))]

    @cached_property
    def periods(self) -> list[Period]:
        """When each row is, by all of its `times` together."""
        keys = list(zip([""] * self.size, *(column.cells for column in self.times), strict=True))
        language = self.columns[0].language
        read = {key: reduce(Period.filled, [as_period(cell, language) for cell in key]) for key in set(keys)}
        return list(map(read.__getitem__, keys))

    def label_of(self, row: int) -> str:
        named = (self.labels or self.columns[:1])[:2]
        return ", ".join(filter(None, (column.cells[row][:60] for column in named)))


@lru_cache(maxsize=4096)
def _unit_and_scale(header: str, label: str, note: str, language: str) -> tuple[Unit, Decimal]:
    """Those of a bare number. A note such as "in millions" does not cover a margin or a head count."""
    texts = [header, label if re.search("[(%]", label) else "", note]
    measures, words = [_cached_header(text, language) for text in texts], f"{header} {label}".replace("_", " ")
    has_unit = any(measure.unit.dimension.islower() for measure in measures[:2])
    if any((has_unit, cue("exact_ratio", None).search(words), cue("exact_unscaled", None).search(words))):
        del measures[2]
    unit = next((measure.unit for measure in measures if measure.unit != PLAIN), PLAIN)
    return unit, next((measure.scale for measure in measures if measure.scale > 1), Decimal(1))
