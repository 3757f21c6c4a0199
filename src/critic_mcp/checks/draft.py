"""The checked text, for the checks that compare it with itself."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from critic_mcp.checks.model import Claim
from critic_mcp.documents.model import Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.quantities.cells import read_cell
from critic_mcp.quantities.figure import Figure
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.reading import tables_in

T = TypeVar("T")


class OwnCell(NamedTuple):
    table: Table
    row: int
    column: Column
    figure: Figure
    """At its full size and in its column's unit, with its place in the claim."""


class Draft:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self._derived: dict[object, Any] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.text, self.language)

    @cached_property
    def _rows(self) -> dict[int, tuple[Table, int]]:
        """The table and the row at the start of each of the text's table rows."""
        tables = tables_in(self.text, "", self.language)
        return {table.span_of(row, 0)[0]: (table, row) for table in tables for row in range(table.size)}

    def claim(self, text: str, language: str, subject: str, span: Span | None) -> Claim:
        """A claim with its place in this text."""
        place = bisect_right(self.blocks, span[0], key=lambda block: block.start) - 1 if span else -1
        is_inside = span and place >= 0 and span[1] <= self.blocks[place].end
        return Claim(text, language, subject, self.blocks[place] if is_inside else None)

    def cell(self, claim: Claim) -> OwnCell | None:
        """The cell that a claim is made of, if that holds only a number."""
        cell = claim.block.cell if claim.block else None
        found = self._rows.get(cell.table.row_spans[cell.row][0]) if cell else None
        if not (cell and found and cell.column < len(found[0].columns)):
            return None
        (table, row), column = found, found[0].columns[cell.column]
        amount, start = column.amount(row), claim.text.rfind(column.cells[row])
        written = read_cell(column.cells[row], column.mark, self.language)
        if not (amount and written and start >= 0 and column in table.measures):
            return None
        step = written.step * (amount.value / written.value if written.value else 1)
        figure = replace(written, start=start, end=start + written.end, value=amount.value, step=step, unit=amount.unit)
        return OwnCell(table, row, column, figure)

    def once(self, work: Callable[..., T], *arguments: object) -> T:
        """What a check works out for the whole text is kept for the text's other claims."""
        if (work, arguments) not in self._derived:
            self._derived[work, arguments] = work(*arguments)
        found: T = self._derived[work, arguments]
        return found
