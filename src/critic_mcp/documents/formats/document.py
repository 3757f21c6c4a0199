"""What reading a file gives: its text, where each line of it came from, and what could not be read."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

LINE_END = re.compile(r"\r\n|\r|\n")
Unit = Literal["line", "page", "slide", "row"]
SUMS_UP = "∑"
"""Ends the first cell of a table's row whose formula sums up other rows."""
PROTECTED = "it is protected by a password; save a copy without one"
_BETWEEN_PARTS = "\n\n"
_MOST_LISTED = 8


@dataclass(frozen=True)
class Place:
    line: int | None = None
    page: int | None = None
    sheet: str | None = None
    cell: str | None = None
    slide: int | None = None


@dataclass
class Part:
    """A whole file, or one sheet or slide of it."""

    text: str
    unit: Unit = "line"
    numbers: list[int] = field(default_factory=list)
    """The `unit` that each line of `text` came from. Empty where `text` has the file's own lines."""
    cells: list[str] = field(default_factory=list)
    """For a sheet, the cells that each line of `text` holds."""
    sheet: str | None = None
    syntax: Literal["markdown", "json", "code"] = "markdown"

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def number(self, line: int) -> int:
        return self.numbers[line] if self.numbers else line + 1

    def place(self, offset: int) -> Place:
        line = self.line_at(offset)
        at: dict[Unit, int] = {self.unit: self.number(line)}
        cell = self.cells[line] if self.cells else ""
        return Place(at.get("line"), at.get("page"), self.sheet, cell or None, at.get("slide"))


@dataclass
class Document:
    parts: list[Part]
    warnings: list[str] = field(default_factory=list)
    """What was left out or is in doubt, each as a clause that follows the file's name."""
    encoding: str | None = None
    """The file's codec, if `text` is the file's own. None for a file that was converted."""

    @cached_property
    def text(self) -> str:
        return _BETWEEN_PARTS.join(part.text for part in self.parts)

    def place(self, offset: int) -> Place:
        """Where an offset of `text` is in the file."""
        for part in self.parts:
            if offset <= len(part.text):
                return part.place(max(offset, 0))
            offset -= len(part.text) + len(_BETWEEN_PARTS)
        return Place()

    def notices(self, name: str) -> list[str]:
        return [notice(name, warning) for warning in self.warnings]


def split_lines(text: str) -> list[str]:
    """The text's lines, as `LINE_END` parts them, but several times as fast."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def notice(name: str, warning: str) -> str:
    return f"In {name}, {warning}."


def left_hidden(what: str) -> str:
    return f"the hidden {what} went unread; unhide what should count"


def left_drawn(what: str) -> str:
    return f"{what} went unread; give what matters as text or a table"


def enumerated(noun: str, items: Sequence[object]) -> str:
    """The items named, as in "page 2", "pages 2 and 3" or "pages 1, 2, 3 and 40 more"."""
    shown = [str(item) for item in items[:_MOST_LISTED]]
    if len(items) > len(shown):
        shown.append(f"{len(items) - len(shown)} more")
    return f"{noun} {shown[0]}" if len(shown) == 1 else f"{noun}s {', '.join(shown[:-1])} and {shown[-1]}"


@cache
def letters(column: int) -> str:
    """A column's name: "A" for 0, "AA" for 26."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
