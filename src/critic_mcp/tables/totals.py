"""Find the rows that sum up other rows, by their formulas, their labels and their numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from critic_mcp.languages.cues import cue
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.model import SAMPLE, Column, Table

_FORMULA = "∑"
"""Ends the first cell of a row that a spreadsheet's formula shows to be a total."""
_CLOSE = 0.002
"""The share by which rounding may set a total apart from the sum of its rows."""


class _Figures(NamedTuple):
    values: list[float]
    """With 0 for a missing one."""
    error: float

    def fits(self, total: float, parts: float, count: int) -> bool:
        return total > 0 and abs(total - parts) <= min(self.error * (count + 1), total / 50) + total * 1e-9


def mark_totals(table: Table) -> None:
    """Fill in the table's `totals`, `doubtful` and `adds_up`."""
    columns = [_figures(column) for column in table.measures[:12] if _can_add(column)]
    named, hinted = _labelled(table)
    table.totals |= named
    rest = [row for row in range(table.size) if row not in named and row not in hinted]
    sums = [sum(column.values[row] for row in rest) for column in columns]

    def fit(rows: Sequence[int]) -> bool:
        totals = (sum(column.values[row] for row in rows) for column in columns)
        return any(column.fits(*pair, len(rest)) for column, *pair in zip(columns, totals, sums, strict=True))

    for rows in _by_label(table, sorted(hinted)):
        (table.totals if fit(rows) else table.doubtful).update(rows)
    whole = [rows for rows in _by_label(table, sorted(named)) if not _is_average(table.label_of(rows[0]))]
    table.adds_up = not (columns and whole) or any(map(fit, [*whole, [row for rows in whole for row in rows]]))
    if columns and not (whole and table.adds_up):
        _mark_unlabelled(table, rest, columns)


def _can_add(column: Column) -> bool:
    return not cue("table_rank", None).fullmatch(column.header)


def _figures(column: Column) -> _Figures:
    errors = [amount.error for row in range(min(len(column.cells), 20)) if (amount := column.amount(row))]
    error = max(errors, default=0) or 0.5 * (column.unit == PERCENT)
    return _Figures([value if isinstance(value, float) else 0 for value in column.values], float(error))


def _is_average(label: str) -> bool:
    return bool(cue("exact_average", None).search(label) or cue("exact_median", None).search(label))


def _labelled(table: Table) -> tuple[set[int], set[int]]:
    """The rows whose label says that they are totals, and those whose label only hints at it."""
    named = {row for row, cell in enumerate(table.columns[0].cells) if cell.endswith(_FORMULA)}
    hinted: set[int] = set()
    for column in dict.fromkeys([table.columns[0], *table.labels[:3]]):
        labels = {cell for cell in set(column.cells) if len(cell) <= 60}
        sure = set(filter(cue("table_total", None).fullmatch, labels))
        hints = set(filter(cue("table_group", None).fullmatch, labels))
        # In a column of continents, "Europe" is an ordinary row.
        wanted = sure | (hints if 2 * len(hints) < len(labels - sure) else set())
        for row in (row for row, cell in enumerate(column.cells) if cell in wanted):
            cell = column.cells[row]
            is_word = cell.islower() and 0 < row < table.size - 1  # Such as a function named `total`.
            (named if cell in sure and not is_word else hinted).add(row)
    return named, (hinted | _unnamed(table)) - named


def _unnamed(table: Table) -> set[int]:
    """The last row, if it alone has no label."""
    cells = table.columns[0].cells
    return {table.size - 1} if table.size > 2 and not cells[-1] and all(cells[:-1]) else set()


def _by_label(table: Table, rows: Sequence[int], column: Column | None = None) -> list[list[int]]:
    groups: dict[str, list[int]] = defaultdict(list)
    cells = (column or next(iter(table.labels), table.columns[0])).cells
    for row in rows:
        groups[cells[row]].append(row)
    return list(groups.values())


def _mark_unlabelled(table: Table, rows: list[int], columns: list[_Figures]) -> None:
    """Rows such as "United Kingdom" or "Northern region", which only their numbers give away."""
    for column in table.labels[:3]:
        groups = _by_label(table, rows, column)
        for group in _halves(groups, columns) if len(groups) > 2 else ():
            fitting = [figures for figures in columns if _is_half(group, rows, figures)]
            long = any(_is_telling(sum(figures.values[row] for row in group), figures) for figures in fitting)
            if long or len(groups) > 3 or rows[0] in group:  # 10, 20, 30 are three ordinary rows.
                (table.totals if len(groups) > 3 and long else table.doubtful).update(group)
    if len(rows) <= SAMPLE and table.labels and not table.totals.intersection(rows):
        for order in (rows, rows[::-1]):
            _mark_runs(table, order, columns)


def _halves(groups: list[list[int]], columns: list[_Figures]) -> Iterator[list[int]]:
    """The groups of rows that hold as much as all the others together, in the first columns."""
    for column in columns[:3]:
        sums = [sum(map(column.values.__getitem__, group)) for group in groups]
        largest = max(sums)
        if column.fits(largest, sum(sums) - largest, len(groups)) and sum(map(bool, sums)) > 2:
            yield groups[sums.index(largest)]


def _is_half(group: list[int], rows: list[int], figures: _Figures) -> bool:
    own = sum(figures.values[row] for row in group)
    return abs(2 * own - sum(figures.values[row] for row in rows)) <= own * _CLOSE


def _is_telling(total: float, figures: _Figures) -> bool:
    """Whether a sum has too many digits to match by chance."""
    return len(re.sub(r"^0+|0+$", "", f"{total:.10g}".replace(".", ""))) >= 3 and figures.error <= total * _CLOSE


def _mark_runs(table: Table, rows: list[int], columns: list[_Figures]) -> None:
    """Rows that are each the sum of the next few. It is sure if such groups make up the whole table."""
    heads, place, covered = [], 0, 0
    while place < len(rows):
        length = _run_under(rows[place:], columns)
        heads += [rows[place]] * bool(length)
        place, covered = place + 1 + length, covered + length + bool(length)
    if covered == len(rows) and len(heads) > 1:
        table.totals.update(heads)
    elif 2 * covered > len(rows) > 3 or (len(columns) > 1 and len(rows) > 3 and max(columns[0].values) > 100):
        table.doubtful.update(heads)


def _run_under(rows: list[int], columns: list[_Figures]) -> int:
    """How many of the rows after the first add up to it, in at least half of the columns; 0 if no two or more do."""
    running = [list(accumulate(column.values[row] for row in rows[1:40])) for column in columns]
    for length in range(2, len(running[0]) + 1):
        fitting = sum(
            column.values[rows[0]] > sums[0] and column.fits(column.values[rows[0]], sums[length - 1], 0)
            for column, sums in zip(columns, running, strict=True)
        )
        if 2 * fitting >= len(columns) and fitting >= min(2, len(columns) - 1):
            return length
    return 0
