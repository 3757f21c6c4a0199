"""The tables on a PDF page: those drawn with rules, and those that are only lined up in columns."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from critic_mcp.documents.formats.grids import Box, box_of
from critic_mcp.documents.formats.pdf_lines import Line, Word, lines_of
from critic_mcp.documents.formats.values import kind_of

_Rectangle = tuple[float, float, float, float]
_Column = tuple[float, float]
_FARTHEST_ROW = 2.2
"""The space between two rows, in units of the font's size."""
_WORDS_IN_A_CELL = 5


@dataclass(eq=False)
class Table:
    rows: list[list[Box]]
    pages: list[int]
    columns: list[_Column]
    top: float
    bottom: float


def ruled_table(cells: Sequence[_Rectangle], words: Sequence[Word], page: int) -> tuple[Table, list[Word]] | None:
    """With the words in it. None where the rules do not part all the values, as when they only shade rows."""
    xs = sorted({round(edge) for cell in cells for edge in cell[::2]})
    ys = sorted({round(edge) for cell in cells for edge in cell[1::2]})
    spans = {
        (ys.index(round(top)), xs.index(round(left))): (ys.index(round(bottom)), xs.index(round(right)))
        for left, top, right, bottom in cells
    }
    origins = {
        (row, column): origin
        for origin, (below, after) in spans.items()
        for row in range(origin[0], below)
        for column in range(origin[1], after)
    }
    held: dict[tuple[int, int], list[Word]] = {}
    for word in words:
        at = bisect_right(ys, (word.top + word.bottom) / 2) - 1, bisect_right(xs, (word.left + word.right) / 2) - 1
        if 0 <= at[0] < len(ys) - 1 and 0 <= at[1] < len(xs) - 1:
            held.setdefault(origins.get(at, at), []).append(word)
        elif 0 <= at[0] < len(ys) - 1 and _only_values(list(held.values())):
            return None
    lines = {origin: lines_of(inside, page) for origin, inside in held.items()}
    for own in lines.values():
        figures = sum(kind_of(stretch.text) == "number" for line in own for stretch in line.stretches)
        if figures > 1:
            return None
    if len({row for row, _ in held}) < 2 or len({column for _, column in held}) < 2:
        return None
    rows: list[list[Box]] = [[] for _ in ys[1:]]
    for row in range(len(rows)):
        for column in range(len(xs) - 1):
            if origins.get((row, column), (row, column)) == (row, column):
                below, after = spans.get((row, column), (row + 1, column + 1))
                text = " ".join(line.box.text for line in lines.get((row, column), ()))
                rows[row].append(box_of(text, page, after - column, below - row))
    table = Table(rows, [page] * len(rows), list(pairwise(xs)), ys[0], ys[-1])
    return table, [word for inside in held.values() for word in inside]


def _only_values(cells: list[list[Word]]) -> bool:
    """Their labels are then outside the rules."""
    return len(cells) > 1 and all(kind_of(cell[0].text) == "number" for cell in cells[-2:])


def aligned_tables(lines: Sequence[Line]) -> list[Line | Table]:
    items: list[Line | Table] = []
    start = 0
    while start < len(lines):
        end = _last_row(lines, start) + 1
        items += _as_table(lines[start:end]) if end - start > 1 else lines[start:end]
        start = end
    return items


def _last_row(lines: Sequence[Line], start: int) -> int:
    """A label or a wrapped cell may have a line to itself, but a sentence across the columns ends the table."""
    last = start
    for place in range(start + 1, len(lines)) if len(lines[start].stretches) > 1 else ():
        box, above = lines[place].box, lines[place - 1].box
        if not -3 * box.size < box.top - above.bottom < _FARTHEST_ROW * box.size or place - last > 3:
            break
        if len(lines[place].stretches) > 1:
            if place - last > 1 and _starts_anew(lines[place], lines[last]):
                break
            last = place
        elif _is_no_row(box, lines[last]):
            break
    return last


def _is_no_row(box: Word, row: Line) -> bool:
    is_heading = box.size > 1.1 * row.box.size
    return is_heading or sum(_overlap(box, (cell.left, cell.right)) > 0 for cell in row.stretches) > 1


def _starts_anew(line: Line, above: Line) -> bool:
    own, other = ([kind_of(stretch.text) for stretch in each.stretches] for each in (line, above))
    return "number" in other and "number" not in own and "empty" not in own


def _as_table(lines: Sequence[Line]) -> Sequence[Line | Table]:
    rows = [line for line in lines if len(line.stretches) > 1]
    columns = _columns(rows)
    cells = [stretch for line in rows for stretch in line.stretches]
    has_figures = any(kind_of(cell.text) in ("number", "year", "date") for cell in cells)
    if len(columns) < 2 or (len(rows) < 3 and not has_figures):
        return lines
    by_column = [[cell for cell in cells if _covered(cell, columns)[0] == place] for place in range(len(columns))]
    if all(sum(len(cell.text.split()) for cell in own) > _WORDS_IN_A_CELL * len(own) for own in by_column):
        return [Line([cell], lines[0].page) for own in by_column for cell in own]  # Columns of prose.
    grid: list[dict[int, tuple[str, int]]] = []
    for place, line in enumerate(lines):
        row: dict[int, tuple[str, int]] = {}
        in_order = len(line.stretches) == len(columns)
        for count, stretch in enumerate(line.stretches):
            first, across = (count, 1) if in_order else _covered(stretch, columns)
            if place == 0 and not in_order and len(lines) > 2:
                first, across = _grouped(count, line, columns) or (first, across)
            across = across if place < 2 and len(line.stretches) > 1 and kind_of(stretch.text) != "number" else 1
            row[first] = (f"{row[first][0]} {stretch.text}" if first in row else stretch.text, across)
        if grid and _wraps(row, grid[-1]):
            for column, (text, across) in row.items():
                grid[-1][column] = (f"{grid[-1].get(column, ('',))[0]} {text}", across)
        else:
            grid.append(row)
    page = lines[0].page
    drawn = [_boxes(row, len(columns), page) for row in grid]
    return [Table(drawn, [page] * len(drawn), columns, lines[0].box.top, lines[-1].box.bottom)]


def _wraps(row: dict[int, tuple[str, int]], above: dict[int, tuple[str, int]]) -> bool:
    """Whether a line only carries on the row above it."""
    runs_on = all(text[0].islower() or text[0] == "(" for text, _ in row.values() if kind_of(text) == "text")
    if len(above) == 1 and 0 in above and 0 in row:
        return runs_on and not above[0][0].endswith(":")
    only_words = all(kind_of(text) == "text" for text, _ in row.values())
    return only_words and len(row) < len(above) and (runs_on or (0 not in row and len(row) == 1))


def _columns(rows: Sequence[Line]) -> list[_Column]:
    """From the fullest rows first, so that a heading over two columns does not join them."""
    columns: list[_Column] = []
    fullest = max(len(line.stretches) for line in rows)
    for line in sorted(rows, key=lambda line: (-len(line.stretches), line is rows[0])):
        if len(line.stretches) == len(columns) == fullest and line is rows[0]:
            continue  # A header may be set left, over figures that are set right.
        for stretch in line.stretches:
            met = [column for column in columns if _overlap(stretch, column) > 0]
            if len(met) == 1:
                columns[columns.index(met[0])] = min(met[0][0], stretch.left), max(met[0][1], stretch.right)
            elif not met and (line is not rows[0] or not columns):
                columns.append((stretch.left, stretch.right))
    return sorted(columns) if len(columns) <= 1.5 * fullest else []


def _overlap(stretch: Word, column: _Column) -> float:
    return min(stretch.right, column[1]) - max(stretch.left, column[0])


def _covered(stretch: Word, columns: Sequence[_Column]) -> tuple[int, int]:
    """The first column that a stretch stands in, or else the nearest, and how many it stands in."""
    overlaps = [_overlap(stretch, column) for column in columns]
    met = [place for place, overlap in enumerate(overlaps) if overlap > 0] or [overlaps.index(max(overlaps))]
    return met[0], len(met)


def _grouped(count: int, line: Line, columns: Sequence[_Column]) -> tuple[int, int] | None:
    """Headings such as "2024" and "2025" that share the columns of values evenly between them."""
    has_label = _overlap(line.stretches[0], columns[0]) > 0
    each, spare = divmod(len(columns) - 1, len(line.stretches) - has_label)
    if spare or each < 2 or count < has_label:
        return None
    first = 1 + (count - has_label) * each
    inside = _overlap(line.stretches[count], (columns[first][0], columns[first + each - 1][1])) > 0
    return (first, each) if inside else None


def _boxes(row: dict[int, tuple[str, int]], width: int, page: int) -> list[Box]:
    boxes, column = [], 0
    while column < width:
        text, across = row.get(column, ("", 1))
        across = min([across, *(other - column for other in row if other > column)])
        boxes.append(box_of(text, page, across))
        column += across
    return boxes
