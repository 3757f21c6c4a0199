"""The checked text, for the checks that compare it with itself."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from critic_mcp.checks.model import Claim
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.checks.tables.loading import grid_of
from critic_mcp.documents.model import Block, Span, Table
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.passages import Source

T = TypeVar("T")


class Draft:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self._source = Source(kind="document", text=text, retrieved_at="")
        self._grids: dict[Table, Grid] = {}
        self._derived: dict[object, Any] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.text, self.language)

    def claim(self, text: str, language: str, subject: str, span: Span | None) -> Claim:
        """A claim with its place in this text."""
        place = bisect_right(self.blocks, span[0], key=lambda block: block.start) - 1 if span else -1
        if not span or place < 0 or self.blocks[place].end < span[1]:
            return Claim(text, language, subject)
        block, earlier = self.blocks[place], self.blocks[place - 1]
        follows = place and earlier.kind == "sentence" and earlier.group == block.group
        return Claim(text, language, subject, block, earlier.text if follows else "")

    def grid(self, block: Block) -> Grid:
        """The table that a cell is in."""
        assert block.cell
        if block.cell.table not in self._grids:
            self._grids[block.cell.table] = grid_of(self._source, block.cell.table, block, self.language)
        return self._grids[block.cell.table]

    def once(self, work: Callable[..., T], *arguments: object) -> T:
        """What a check works out for the whole text is kept for the text's other claims."""
        if (work, arguments) not in self._derived:
            self._derived[work, arguments] = work(*arguments)
        found: T = self._derived[work, arguments]
        return found
