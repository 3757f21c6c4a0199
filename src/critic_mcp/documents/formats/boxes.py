"""The tables of pages, documents and slides, whose cells are drawn as boxes that may hold anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from critic_mcp.documents.formats.grids import Row, write_rows
from critic_mcp.documents.formats.writing import Markdown
from critic_mcp.errors import UnreadableError

_MOST_CELLS = 2_000_000


@dataclass(eq=False)
class Box:
    """A cell as it was drawn, which may cover several rows and columns."""

    content: Markdown
    across: int = 1
    down: int = 1
    is_header: bool = False

    @classmethod
    def of(cls, words: str, number: int, across: int = 1, down: int = 1) -> "Box":
        content = Markdown()
        content.wrapped(" ".join(words.split()), number)
        return cls(content, across, down)

    @cached_property
    def words(self) -> str:
        return self.content.words


def write_boxes(out: Markdown, drawn: Sequence[Sequence[Box]], numbers: Sequence[int]) -> None:
    """`drawn` has each box once, in the row where it starts. `numbers` has each row's place in the file."""
    boxes = list(chain(*drawn))
    rows = list(map(_boxes_as_row, _by_position(drawn), numbers))
    if is_table := _is_a_table(rows, boxes):
        write_rows(out, rows)
    for box in boxes:
        out.extend(box.content, only_tables=is_table)


def _is_a_table(rows: Sequence[Row], boxes: Sequence[Box]) -> bool:
    """Whether the boxes hold values, and do not only lay out the page."""
    wide = [row for row in rows if row.filled > 1]
    if len(wide) == 1 and wide[0].role != "labelled":
        return all(len(box.content) <= 1 and not box.content.has_table for box in boxes)
    return bool(wide)


def _by_position(drawn: Sequence[Sequence[Box]]) -> list[list[Box]]:
    """Each box in every position that it covers."""
    grid: list[dict[int, Box]] = [{} for _ in drawn]
    size = width = 0
    for top, row in enumerate(drawn):
        column = 0
        for box in row:
            while column in grid[top]:
                column += 1
            covered = grid[top : top + box.down]
            width = max(width, column + 1)  # A span that reaches past the last cell adds no column.
            size += len(covered) * box.across
            if max(size, width * len(grid)) > _MOST_CELLS:
                raise UnreadableError(f"it has a table of over {_MOST_CELLS:,} cells; save the table as CSV")
            for positions in covered:
                positions.update(dict.fromkeys(range(column, column + box.across), box))
            column += box.across
    empty = Box(Markdown())
    return [[positions.get(column, empty) for column in range(width)] for positions in grid]


def _boxes_as_row(boxes: Sequence[Box], number: int) -> Row:
    row = Row.of(boxes, {box: box.words for box in boxes}, number)
    if any(row.texts[1:]) and all(box.is_header for box in boxes if box.words):
        return row._replace(role="header")
    return row._replace(role="labelled") if row.filled and boxes[0].is_header else row
