"""Blocks in reading order, each with its offsets and the lines that give it its meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from critic_mcp.results import Span as Span


@dataclass(frozen=True, slots=True)
class Ancestor:
    """A line above a block that the block cannot be understood without."""

    kind: Literal["heading", "lead", "caption", "header", "key"]
    """A `lead` introduces a list or quote. A `caption` stands just above a table, and may give its units."""
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """A table's words without markup. Row 0 is the header, and every row is as wide as it."""

    rows: tuple[tuple[str, ...], ...]
    row_spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Cell:
    table: Table
    row: int
    column: int
    subject: str
    """The label of the thing that the cell describes; empty if the whole table is about one thing."""
    attribute: str
    value: str


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["sentence", "heading", "cell", "field", "code"]
    """A `field` is one value of a JSON record. A `code` block is one line."""
    start: int
    end: int
    text: str
    """The words without markup. For a cell or a field, a sentence made of its labels and its value."""
    group: int
    """Equal for the sentences of one paragraph, the cells of one row and the lines of one piece of code."""
    ancestry: tuple[Ancestor, ...] = ()
    """Outermost first."""
    links: tuple[str, ...] = ()
    cell: Cell | None = None
    asserted: bool = True
    """False beside an unticked box."""

    def nearest(self, kind: str) -> str:
        """The words of the innermost ancestor of a kind, if it has one."""
        return next((line.text for line in reversed(self.ancestry) if line.kind == kind), "")


def overwritten(text: str, spans: Iterable[Span], fill: str = " ") -> str:
    """The text with `fill` for each character in the spans, which may overlap. Its length and lines stay the same."""
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        start = max(start, done)
        pieces += text[done:start], re.sub(r"[^\r\n]", fill, text[start:end])
        done = max(done, end)
    return "".join(pieces) + text[done:]


def merged(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """The spans in order, with those that overlap or are at most `gap` apart made one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        first, last = found.pop() if found and start <= found[-1][1] + gap else (start, end)
        found.append((first, max(end, last)))
    return found
