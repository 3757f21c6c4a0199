"""The tables on a PDF page: those drawn with rules, and those that are only lined up in columns."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, product
from math import inf

from critic_mcp.documents.formats.boxes import Box, box_of
from critic_mcp.documents.formats.pdf_lines import Line, Word, lines_of
from critic_mcp.documents.formats.values import kind_of

_Rectangle = tuple[float, float, float, float]
_Column = tuple[float, float]
_Position = tuple[int, int]
_Cells = dict[int, tuple[str, int]]
"""A row's texts by the column in which each starts, with how many columns it covers."""
_FARTHEST_ROW = 2.2
"""The space between two rows, in units of the font's size."""
_WORDS_IN_A_CELL = 5


@dataclass(eq=False)
class Table:
    rows: list[list[Box]]
    pages: list[int]
    columns: list[_Column]
    box: Word
    """Its frame. It has no text, and counts as larger than any font."""


def ruled_table(cells: Sequence[_Rectangle], words: Sequence[Word], page: int) -> dict[Word, Table]:
    """The table, under each word in it. Empty where the rules do not part all the values, as when they shade rows."""
    rules = _Rules(cells)
    held = rules.sort_words(words)
    lines = {origin: lines_of(inside, page) for origin, inside in held.items()}
    if min(map(len, map(set, zip(*held, strict=True))), default=0) < 2 or any(map(_has_figures_apart, lines.values())):
        return {}
    rows: list[list[Box]] = [[] for _ in rules.ys[1:]]
    for (row, column), (below, after) in sorted(rules.ends.items()):
        text = " ".join(line.box.text for line in lines.get((row, column), ()))
        rows[row].append(box_of(text, page, after - column, below - row))
    table = Table(rows, [page] * len(rows), list(pairwise(rules.xs)), Word("", 0, 0, rules.ys[0], rules.ys[-1], inf))
    return dict.fromkeys(chain(*held.values()), table)


class _Rules:
    """The rows and columns that a table's rules make. A cell is known by its origin: its first row and column."""

    def __init__(self, cells: Sequence[_Rectangle]) -> None:
        self.xs = xs = sorted({round(edge) for cell in cells for edge in cell[::2]})
        self.ys = ys = sorted({round(edge) for cell in cells for edge in cell[1::2]})
        self._origins = {at: at for at in product(range(len(ys) - 1), range(len(xs) - 1))}
        ends = {(row, column): (row + 1, column + 1) for row, column in self._origins}
        for left, top, right, bottom in (map(round, cell) for cell in cells):
            origin = ys.index(top), xs.index(left)
            ends[origin] = ys.index(bottom), xs.index(right)
            self._origins |= dict.fromkeys(
                product(range(origin[0], ys.index(bottom)), range(origin[1], xs.index(right))), origin
            )
        self.ends = {origin: ends[origin] for origin in self._origins.values()}
        """The row and column after each cell."""

    def sort_words(self, words: Sequence[Word]) -> dict[_Position, list[Word]]:
        """The words in each cell; none if the rules hold only values, whose labels stand beside them."""
        held: dict[_Position, list[Word]] = {}
        for word in words:
            row = bisect_right(self.ys, (word.top + word.bottom) / 2) - 1
            if origin := self._origins.get((row, bisect_right(self.xs, (word.left + word.right) / 2) - 1)):
                held.setdefault(origin, []).append(word)
            elif (row, 0) in self._origins and [kind_of(own[0].text) for own in held.values()][-2:] == ["number"] * 2:
                return {}
        return held


def _has_figures_apart(lines: Sequence[Line]) -> bool:
    return sum(kind_of(stretch.text) == "number" for line in lines for stretch in line.stretches) > 1


def aligned_tables(lines: Sequence[Line]) -> list[Line | Table]:
    items: list[Line | Table] = []
    start = 0
    while start < len(lines):
        end = _last_row(lines, start) + 1
        items += _as_table(lines[start:end]) if end - start > 1 else lines[start:end]
        start = end
    return items


def _last_row(lines: Sequence[Line], start: int) -> int:
    """The last line of the table that starts here. A label or wrapped cell may have a line to itself; prose may not."""
    last = start
    for place in range(start + 1, len(lines)) if len(lines[start].stretches) > 1 else ():
        box, above = lines[place].box, lines[place - 1].box
        if not -3 * box.size < box.top - above.bottom < _FARTHEST_ROW * box.size or place - last > 3:
            break
        if len(lines[place].stretches) > 1:
            if place - last > 1 and _is_a_new_header(lines[place], lines[last]):
                break
            last = place
        elif _is_no_row(box, lines[last]):
            break
    return last


def _is_no_row(box: Word, row: Line) -> bool:
    is_heading = box.size > 1.1 * row.box.size
    return is_heading or sum(_shared_width(box, (cell.left, cell.right)) > 0 for cell in row.stretches) > 1


def _is_a_new_header(line: Line, above: Line) -> bool:
    own, other = ([kind_of(stretch.text) for stretch in each.stretches] for each in (line, above))
    return "number" in other and "number" not in own and "empty" not in own


def _as_table(lines: Sequence[Line]) -> Sequence[Line | Table]:
    """The lines as one table; or as they were, if they form none; or column by column, if these are of prose."""
    rows, page = [line for line in lines if len(line.stretches) > 1], lines[0].page
    columns, cells = _column_edges(rows), [stretch for line in rows for stretch in line.stretches]
    if len(columns) < 2 or (len(rows) < 3 and {kind_of(cell.text) for cell in cells} <= {"text", "empty"}):
        return lines
    if prose := _as_prose(cells, columns):
        return [Line([cell], page) for cell in prose]
    drawn = [_boxes(row, len(columns), page) for row in _joined_rows(lines, columns)]
    return [Table(drawn, [page] * len(drawn), columns, Word("", 0, 0, lines[0].box.top, lines[-1].box.bottom, inf))]


def _as_prose(cells: Sequence[Word], columns: Sequence[_Column]) -> list[Word]:
    """The cells column by column, if every column has long ones."""
    by_column: list[list[Word]] = [[] for _ in columns]
    for cell in cells:
        by_column[_covered(cell, columns)[0]].append(cell)
    is_prose = all(sum(len(cell.text.split()) for cell in own) > _WORDS_IN_A_CELL * len(own) for own in by_column)
    return list(chain(*by_column)) if is_prose else []


def _joined_rows(lines: Sequence[Line], columns: Sequence[_Column]) -> list[_Cells]:
    """The rows, each with the lines that carry on its cells."""
    rows: list[_Cells] = []
    for place, line in enumerate(lines):
        row = _line_cells(line, columns, may_span=place < 2, may_group=place == 0 and len(lines) > 2)
        if rows and _wraps(row, rows[-1]):
            rows[-1] |= {at: (f"{rows[-1].get(at, ('',))[0]} {text}", across) for at, (text, across) in row.items()}
        else:
            rows.append(row)
    return rows


def _line_cells(line: Line, columns: Sequence[_Column], may_span: bool, may_group: bool) -> _Cells:
    if len(line.stretches) == len(columns):
        return {at: (stretch.text, 1) for at, stretch in enumerate(line.stretches)}
    row: _Cells = {}
    for count, stretch in enumerate(line.stretches):
        first, across = (_group_heading(count, line, columns) if may_group else None) or _covered(stretch, columns)
        spans = may_span and len(line.stretches) > 1 and kind_of(stretch.text) != "number"
        row[first] = f"{row.get(first, ('',))[0]} {stretch.text}".strip(), across if spans else 1
    return row


def _wraps(row: _Cells, above: _Cells) -> bool:
    """Whether a line only carries on the row above it."""
    words = [text for text, _ in row.values() if kind_of(text) == "text"]
    runs_on = all(text[0].islower() or text[0] == "(" for text in words)
    if above.keys() == {0} and 0 in row:
        return runs_on and not above[0][0].endswith(":")
    return len(words) == len(row) < len(above) and (runs_on or (0 not in row and len(row) == 1))


def _column_edges(rows: Sequence[Line]) -> list[_Column]:
    """Each column's edges. The fullest rows are taken first, so that a heading over two columns does not join them."""
    columns: list[_Column] = []
    fullest = max(len(line.stretches) for line in rows)
    for line in sorted(rows, key=lambda line: (-len(line.stretches), line is rows[0])):
        # A header may be set left, over figures that are set right.
        if line is not rows[0] or not len(line.stretches) == len(columns) == fullest:
            _widen(columns, line, may_add=line is not rows[0])
    return sorted(columns) if len(columns) <= 1.5 * fullest else []


def _widen(columns: list[_Column], line: Line, may_add: bool) -> None:
    may_add = may_add or not columns
    for stretch in line.stretches:
        met = [column for column in columns if _shared_width(stretch, column) > 0]
        if len(met) == 1:
            columns[columns.index(met[0])] = min(met[0][0], stretch.left), max(met[0][1], stretch.right)
        elif may_add and not met:
            columns.append((stretch.left, stretch.right))


def _shared_width(stretch: Word, column: _Column) -> float:
    return min(stretch.right, column[1]) - max(stretch.left, column[0])


def _covered(stretch: Word, columns: Sequence[_Column]) -> tuple[int, int]:
    """The first column that a stretch stands in, or else the nearest, and how many it stands in."""
    overlaps = [_shared_width(stretch, column) for column in columns]
    met = [place for place, overlap in enumerate(overlaps) if overlap > 0] or [overlaps.index(max(overlaps))]
    return met[0], len(met)


def _group_heading(count: int, line: Line, columns: Sequence[_Column]) -> tuple[int, int] | None:
    """The first column and width of a heading, where those such as "2024" and "2025" share the columns evenly."""
    has_label = _shared_width(line.stretches[0], columns[0]) > 0
    each, spare = divmod(len(columns) - 1, len(line.stretches) - has_label)
    if spare or each < 2 or count < has_label:
        return None
    first = 1 + (count - has_label) * each
    inside = _shared_width(line.stretches[count], (columns[first][0], columns[first + each - 1][1])) > 0
    return (first, each) if inside else None


def _boxes(row: _Cells, width: int, page: int) -> list[Box]:
    boxes, column = [], 0
    while column < width:
        text, across = row.get(column, ("", 1))
        across = min([across, *(other - column for other in row if other > column)])
        boxes.append(box_of(text, page, across))
        column += across
    return boxes
