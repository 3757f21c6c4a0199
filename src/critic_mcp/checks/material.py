"""All that a check may look at: the checked text, and the evidence for one claim."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.code.evidence import CodeEvidence
from critic_mcp.checks.model import Claim, given, require
from critic_mcp.documents.model import Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.passages import Passage
from critic_mcp.quantities.cells import read_cell
from critic_mcp.quantities.figure import Figure
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.reading import tables_in


class Draft:
    """The checked text."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.once: Callable[..., Any] = cache(operator.call)
        """Calls a function, and keeps what it works out for the text's other claims."""

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.text, self.language)

    @cached_property
    def _rows(self) -> dict[int, tuple[Table, int]]:
        """The table and the row at the start of each of the text's table rows."""
        tables = tables_in(self.text, "", self.language)
        return {table.span_of(row, 0)[0]: (table, row) for table in tables for row in range(table.size)}

    def block_at(self, span: Span) -> Block | None:
        place = bisect_right(self.blocks, span[0], key=lambda block: block.start) - 1
        return self.blocks[place] if place >= 0 and span[1] <= self.blocks[place].end else None

    def number_cell(self, claim: Claim) -> tuple[Table, int, Column, Figure]:
        """The cell that a claim is made of, and its number at full size. Abstains for any other claim."""
        cell = given(given(claim.block).cell)
        table, row = given(self._rows.get(cell.table.row_spans[cell.row][0]))
        column = table.columns[cell.column]
        amount, written = given(column.amount(row)), given(read_cell(column.cells[row], column.mark, self.language))
        require(column in table.measures, column.cells[row] in claim.text)
        start, step = claim.text.rfind(column.cells[row]), written.step * (amount.value or 1) / (written.value or 1)
        figure = replace(written, start=start, end=start + written.end, value=amount.value, step=step, unit=amount.unit)
        return table, row, column, figure


class Material(NamedTuple):
    draft: Draft
    tables: Sequence[Sourced] = ()
    passages: Sequence[Passage] = ()
    """Those that bear most on the claim."""
    code: CodeEvidence | None = None
