"""A sheet as its author sees it: merged cells filled in, hidden ones left out, tables apart and values made plain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, product, repeat

from critic_mcp.documents.formats.document import SUMS_UP, Document, Part, enumerated, left_hidden, letters
from critic_mcp.documents.formats.grids import Grid, Row, find_grids, runs_of, used_columns, write_grid
from critic_mcp.documents.formats.values import Exact, TypedColumn, kind_of
from critic_mcp.documents.formats.writing import Markdown, escape
from critic_mcp.errors import UnreadableError
from critic_mcp.languages.cues import cue

MOST_CELLS = 10_000_000
_SAMPLE = 300
_SUMMING = re.compile(r"(?:SUM|SUBTOTAL|AGGREGATE|AVERAGE|MEDIAN|MIN|MAX|ROUND|[=():,;+\d\s])*")


@dataclass
class Sheet:
    """Rows and columns are counted from 0, at A1."""

    name: str | None
    rows: list[list[str]] = field(default_factory=list)
    """Escaped, and without spaces at either end. They are changed in place."""
    merges: list[tuple[range, range]] = field(default_factory=list)
    """The rows and the columns that each merged cell covers."""
    lines: list[int] = field(default_factory=list)
    """For a text file, the line on which each row starts."""
    hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    totals: set[tuple[int, int]] = field(default_factory=set)
    """The cells with a formula that sums up other rows."""
    valueless: list[tuple[int, int]] = field(default_factory=list)
    """The cells that hold an error, or a formula with no saved result."""
    decimal_mark: str = ""
    """The mark to assume where no value proves one."""

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        """Adds a row from its filled cells. An empty one is passed over, as formatting alone may reach the last."""
        if cells:
            width = max(cells) + 1
            check_size(number + 1, width)
            self.rows += [[]] * (number - len(self.rows))
            self.rows.append(list(map(cells.get, range(width), repeat(""))))


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise UnreadableError(f"a sheet spans over {MOST_CELLS:,} cells; split it, or clear its far cells")


def sums_up(formula: str, column: int) -> bool:
    """Whether a formula only adds up or averages several other cells of its own column."""
    if re.fullmatch(r"SUBTOTAL\(\d+,\w*\[[^@#]*\]\)", formula):  # The total row of one of Excel's named tables.
        return True
    rest, cells = re.subn(rf"\b{letters(column)}\d+", "", re.sub(r"[$\[\].]", "", formula.upper().removeprefix("OF:")))
    return cells > 1 and bool(_SUMMING.fullmatch(rest))


def read_sheets(sheets: Sequence[Sheet], warnings: Sequence[str] = ()) -> Document:
    document = Document([], list(warnings))
    for sheet in sheets:
        document.warnings += _valueless(sheet)
        document.parts += () if sheet.hidden else _sheet_part(sheet, document.warnings)
    if hidden := [f'"{sheet.name}"' for sheet in sheets if sheet.hidden]:
        document.warnings.append(left_hidden(enumerated("sheet", hidden)))
    return document


def _valueless(sheet: Sheet) -> Iterator[str]:
    if cells := [f"{sheet.name}!{letters(left)}{top + 1}" for top, left in sheet.valueless]:
        yield f"no value is saved for {enumerated('cell', cells)}; mend any errors, then recalculate and save"


def _sheet_part(sheet: Sheet, warnings: list[str]) -> Iterator[Part]:
    rows = _without_hidden(sheet, _padded_rows(sheet), warnings)
    grids = [grid for columns in _side_by_side(rows) for grid in find_grids(_only_columns(rows, columns))]
    warnings += _make_plain(sheet, grids)
    out = Markdown()
    if sheet.name and not cue("unnamed_sheet", None).fullmatch(sheet.name):
        out.heading(1, escape(sheet.name), 1)
    for grid in grids:
        _add_total_signs(grid, sheet.totals)
        write_grid(out, grid)
    if grids:
        yield out.part("line" if sheet.lines else "row", sheet.name)


def _padded_rows(sheet: Sheet) -> list[Row]:
    """The sheet's rows, all of one width, with merged cells filled in."""
    width = max(map(len, sheet.rows), default=0)
    check_size(len(sheet.rows), width)
    padded = (texts if len(texts) == width else texts + [""] * (width - len(texts)) for texts in sheet.rows)
    rows = list(map(Row, padded, sheet.lines or count(1), count(1)))
    for down, across in sheet.merges:
        if down[0] < len(rows) and across[0] < width:
            _fill_merged(rows, down, across)
    return rows


def _fill_merged(rows: list[Row], down: range, across: range) -> None:
    """Repeats a label in each cell that it covers. An amount would be added twice, and a title is no row of values."""
    top, columns = rows[down[0]], slice(across.start, across.stop)
    text = top.texts[across[0]]
    if text and not (kind_of(text) == "number" if across[0] else len(across) > 1 and top.filled == 1):
        rows[down[0]] = top._replace(spans=top.spans or len(across) > 1)
        for row in rows[down.start : down.stop]:
            row.texts[columns] = [text] * len(row.texts[columns])


def _without_hidden(sheet: Sheet, rows: list[Row], warnings: list[str]) -> list[Row]:
    """The rows that are shown, with the hidden columns emptied. Warns of what held anything."""
    numbers = [row.number for row in rows if row.number - 1 in sheet.hidden_rows and row.filled]
    columns = _emptied(rows, sheet.hidden_columns)
    for noun, names in (("row", numbers), ("column", columns)):
        if names:
            warnings.append(left_hidden(f'{enumerated(noun, names)} of sheet "{sheet.name}"'))
    return [row for place, row in enumerate(rows) if place not in sheet.hidden_rows]


def _emptied(rows: Sequence[Row], columns: set[int]) -> list[str]:
    """Empties these columns, and returns the letters of those that held anything."""
    used = sorted(columns.intersection(used_columns(rows)))
    for column, row in product(used, rows):
        row.texts[column] = ""
    return list(map(letters, used))


def _side_by_side(rows: Sequence[Row]) -> list[slice]:
    """The columns in use, parted where an empty one has values on its left and new labels on its right."""
    used, groups = used_columns(rows), list[list[int]]()
    valued = set(filter(partial(_has_values, rows[:_SAMPLE]), used))
    for run in runs_of(used, lambda column, following: following == column + 1):
        if not groups or (valued & set(groups[-1]) and run[0] not in valued and valued & set(run)):
            groups.append([])
        groups[-1] += run
    return [slice(group[0], group[-1] + 1) for group in groups]


def _has_values(rows: Sequence[Row], column: int) -> bool:
    kinds = [kind_of(row.texts[column]) for row in rows if row.texts[column]]
    return kinds.count("text") * 2 <= len(kinds)


def _only_columns(rows: list[Row], columns: slice) -> list[Row]:
    if columns == slice(0, len(rows[0].texts)):
        return rows
    return [row._replace(texts=row.texts[columns], left=columns.start) for row in rows]


def _make_plain(sheet: Sheet, grids: Sequence[Grid]) -> Iterator[str]:
    """Rewrites each typed value as its column, or else the sheet, shows it to be meant. Warns of those in doubt."""
    columns = [_Column(grid.body, at) for grid in grids for at in used_columns(grid.body)]
    marks, orders = set[str](), set[str]()
    for column in columns:
        marks, orders = marks | column.typed.marks, orders | column.typed.orders
    doubts = [column.rewrite(marks or set(sheet.decimal_mark), orders) for column in columns]
    for row, at, found in sorted(filter(None, doubts), key=lambda doubt: doubt[0].number)[:3]:
        where = f"line {row.number}" if sheet.lines else f"{sheet.name}!{row.cell(at)}"
        yield f'"{row.texts[at]}" ({where}) can be read two ways, as {found}; write the one meant'


class _Column:
    def __init__(self, rows: list[Row], place: int) -> None:
        self._rows, self._place = rows, place
        self.typed = TypedColumn({text for row in rows if type(text := row.texts[place]) is not Exact})

    def rewrite(self, marks: set[str], orders: set[str]) -> tuple[Row, int, str] | None:
        """Rewrites the values that have one reading. Returns the place of the first that has more, and two of them."""
        (plain, doubts), place, first = self.typed.plain_forms(marks, orders), self._place, None
        for row in self._rows if plain else ():
            if (text := row.texts[place]) not in doubts:
                row.texts[place] = plain.get(text, text)
            elif not first:
                first = row, place, doubts[text]
        return first


def _add_total_signs(grid: Grid, totals: set[tuple[int, int]]) -> None:
    for row in grid.body if totals else ():
        if any((row.top - 1, row.left + at) in totals for at in range(len(row.texts))):
            row.texts[0] = f"{row.texts[0]} {SUMS_UP}".strip()
