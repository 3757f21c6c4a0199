"""The tables on a PDF page: those drawn with rules, and those that are only lined up in columns."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, product
from math import inf

from critic_mcp.documents.formats.grids import Row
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
    rows: list[Row]
    columns: list[_Column]
    top: float
    bottom: float

    @property
    def box(self) -> Word:
        """Its frame. It has no text, and counts as larger than any font."""
        return Word("", 0, 0, self.top, self.bottom, inf)


def ruled_table(cells: Sequence[_Rectangle], words: Sequence[Word], page: int) -> dict[Word, Table]:
    """The table, under each word in it. Empty where the rules do not part all the values, as when they shade rows."""
    rules = _Rules(cells)
    held = rules.sort_words(words)
    lines = {origin: lines_of(inside, page) for origin, inside in held.items()}
    if min(map(len, map(set, zip(*held, strict=True))), default=0) < 2 or any(map(_has_figures_apart, lines.values())):
        return {}
    texts = {origin: " ".join(line.box.text for line in own) for origin, own in lines.items()}
    rows = [rules.row(row, texts, page) for row in range(len(rules.ys) - 1)]
    return dict.fromkeys(chain(*held.values()), Table(rows, list(pairwise(rules.xs)), rules.ys[0], rules.ys[-1]))


class _Rules:
    """The rows and columns that a table's rules make. A cell is known by its origin: its first row and column."""

    def __init__(self, cells: Sequence[_Rectangle]) -> None:
        lefts, tops, rights, bottoms = zip(*cells, strict=True)
        self.xs, self.ys = sorted(set(map(round, lefts + rights))), sorted(set(map(round, tops + bottoms)))
        self._origins = {at: at for at in product(range(len(self.ys) - 1), range(len(self.xs) - 1))}
        for left, top, right, bottom in (map(round, cell) for cell in cells):
            down, across = range(*map(self.ys.index, (top, bottom))), range(*map(self.xs.index, (left, right)))
            self._origins |= dict.fromkeys(product(down, across), (down.start, across.start))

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

    def row(self, row: int, texts: dict[_Position, str], page: int) -> Row:
        return Row.of([self._origins[row, column] for column in range(len(self.xs) - 1)], texts, page)


def _has_figures_apart(lines: Sequence[Line]) -> bool:
    return sum(line.kinds.count("number") for line in lines) > 1


def aligned_tables(lines: Sequence[Line]) -> list[Line | Table]:
    items: list[Line | Table] = []
    start = 0
    while start < len(lines):
        end = _last_row(lines, start) + 1 if lines[start].is_parted else start + 1
        items += _as_table(lines[start:end])
        start = end
    return items


def _last_row(lines: Sequence[Line], start: int) -> int:
    """The last line of the table that starts here. A label or wrapped cell may have a line to itself; prose may not."""
    last = start
    for place in range(start + 1, len(lines)):
        box, above = lines[place].box, lines[place - 1].box
        is_near = -3 * box.size < box.top - above.bottom < _FARTHEST_ROW * box.size and place - last <= 3
        if not is_near or _ends_a_table(lines[place], lines[last], after_a_label=place - last > 1):
            break
        last = place if lines[place].is_parted else last
    return last


def _ends_a_table(line: Line, row: Line, after_a_label: bool) -> bool:
    """Whether a line below a table's `row` is the header of another table, a heading, or prose across the columns."""
    if line.is_parted:
        return after_a_label and "number" in row.kinds and {"number", "empty"}.isdisjoint(line.kinds)
    is_heading = line.box.size > 1.1 * row.box.size
    return is_heading or sum(_shared_width(line.box, cell.extent) > 0 for cell in row.stretches) > 1


def _as_table(lines: Sequence[Line]) -> Sequence[Line | Table]:
    """The lines as one table; or as they were, if they form none; or column by column, if these are of prose."""
    parted = [line for line in lines if line.is_parted]
    if not _may_be_rows(parted) or len(columns := _column_edges(parted)) < 2:
        return lines
    rows = [_as_row(cells, len(columns), lines[0].page) for cells in _joined_rows(lines, columns)]
    return _as_prose(parted, columns) or [Table(rows, columns, lines[0].box.top, lines[-1].box.bottom)]


def _may_be_rows(lines: Sequence[Line]) -> bool:
    """Two lines with gaps make a table only if they hold a figure."""
    return len(lines) > 2 or (len(lines) == 2 and not {*lines[0].kinds, *lines[1].kinds} <= {"text", "empty"})


def _as_prose(lines: Sequence[Line], columns: Sequence[_Column]) -> list[Line | Table]:
    """The cells column by column, if every column has long ones."""
    by_column: list[list[Word]] = [[] for _ in columns]
    for cell in chain(*(line.stretches for line in lines)):
        by_column[_covered(cell, columns)[0]].append(cell)
    return [Line([cell], lines[0].page) for cell in chain(*by_column)] if all(map(_are_long, by_column)) else []


def _are_long(cells: Sequence[Word]) -> bool:
    return sum(len(cell.text.split()) for cell in cells) > _WORDS_IN_A_CELL * len(cells)


def _joined_rows(lines: Sequence[Line], columns: Sequence[_Column]) -> list[_Cells]:
    """The rows, each with the lines that carry on its cells."""
    rows = [_line_cells(lines[0], columns, may_span=True, may_group=len(lines) > 2)]
    for place, line in enumerate(lines[1:], 1):
        row = _line_cells(line, columns, may_span=place == 1 and line.is_parted, may_group=False)
        if not _wraps(row, rows[-1]):
            rows.append({})
        for column, cell in row.items():
            _add_words(rows[-1], column, *cell)
    return rows


def _add_words(row: _Cells, column: int, text: str, across: int) -> None:
    row[column] = f"{row.get(column, ('',))[0]} {text}".strip(), across


def _line_cells(line: Line, columns: Sequence[_Column], may_span: bool, may_group: bool) -> _Cells:
    if len(line.stretches) == len(columns):
        return {at: (stretch.text, 1) for at, stretch in enumerate(line.stretches)}
    row: _Cells = {}
    for count, stretch in enumerate(line.stretches):
        first, across = (may_group and _group_heading(count, line, columns)) or _covered(stretch, columns)
        _add_words(row, first, stretch.text, across if may_span and line.kinds[count] != "number" else 1)
    return row


def _wraps(row: _Cells, above: _Cells) -> bool:
    """Whether a line only carries on the row above it."""
    words = [text for text, _ in row.values() if kind_of(text) == "text"]
    runs_on = all(map(_opens_no_cell, words))
    if above.keys() == {0} <= row.keys():
        return runs_on and not above[0][0].endswith(":")
    return len(words) == len(row) < len(above) and (runs_on or (0 not in row and len(row) == 1))


def _opens_no_cell(text: str) -> bool:
    return text[0].islower() or text[0] == "("


def _column_edges(rows: Sequence[Line]) -> list[_Column]:
    """Each column's edges. The fullest rows are taken first, so that a heading over two columns does not join them."""
    columns: list[_Column] = []
    fullest = max(len(line.stretches) for line in rows)
    for line in sorted(rows, key=lambda line: (-len(line.stretches), line is rows[0])):
        # A header may be set left, over figures that are set right.
        if line is not rows[0] or not len(line.stretches) == len(columns) == fullest:
            _widen(columns, line, may_add=line is not rows[0] or not columns)
    return sorted(columns) if len(columns) <= 1.5 * fullest else []


def _widen(columns: list[_Column], line: Line, may_add: bool) -> None:
    for stretch in line.stretches:
        met = _columns_met(stretch, columns)
        if len(met) == 1:
            left, right = columns[met[0]]
            columns[met[0]] = min(left, stretch.left), max(right, stretch.right)
        elif may_add and not met:
            columns.append(stretch.extent)


def _shared_width(stretch: Word, column: _Column) -> float:
    return min(stretch.right, column[1]) - max(stretch.left, column[0])


def _columns_met(stretch: Word, columns: Sequence[_Column]) -> list[int]:
    return [place for place, column in enumerate(columns) if _shared_width(stretch, column) > 0]


def _covered(stretch: Word, columns: Sequence[_Column]) -> tuple[int, int]:
    """The first column that a stretch stands in, or else the nearest, and how many it stands in."""
    met = _columns_met(stretch, columns) or [columns.index(max(columns, key=lambda own: _shared_width(stretch, own)))]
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


def _as_row(cells: _Cells, width: int, page: int) -> Row:
    origins = list(range(width))
    for column, (_, across) in sorted(cells.items()):
        origins[column : column + across] = [column] * min(across, width - column)
    return Row.of(origins, {column: text for column, (text, _) in cells.items()}, page)
