"""A sheet as its author sees it: merged cells filled in, hidden ones left out, tables apart and values made plain."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product

from critic_mcp.documents.formats.document import SUMS_UP, Document, Part, enumerated, left_hidden, letters
from critic_mcp.documents.formats.grids import Grid, Row, find_grids, used_columns, write_grid
from critic_mcp.documents.formats.values import Exact, habits_of, kind_of, rewritings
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
    valueless: list[str] = field(default_factory=list)
    """The cells that hold an error, or a formula with no saved result."""
    decimal_mark: str = ""
    """The mark to assume where no value proves one."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise UnreadableError(f"a sheet spans over {MOST_CELLS:,} cells; split it, or clear its far cells")


def sums_up(formula: str, column: int) -> bool:
    """Whether a formula only adds up or averages several other cells of its own column."""
    if re.fullmatch(r"SUBTOTAL\(\d+,\w*\[[^@#]*\]\)", formula):  # The total row of one of Excel's named tables.
        return True
    rest, count = re.subn(rf"\b{letters(column)}\d+", "", re.sub(r"[$\[\].]", "", formula.upper().removeprefix("OF:")))
    return count > 1 and bool(_SUMMING.fullmatch(rest))


def read_sheets(sheets: Sequence[Sheet], warnings: Sequence[str] = ()) -> Document:
    document = Document([], list(warnings))
    for sheet in sheets:
        if sheet.valueless:
            cells = enumerated("cell", [f"{sheet.name}!{cell}" for cell in sheet.valueless])
            document.warnings.append(f"no value is saved for {cells}; mend any errors, then recalculate and save")
        if not sheet.hidden:
            document.parts += _sheet_part(sheet, document.warnings)
    if hidden := [f'"{sheet.name}"' for sheet in sheets if sheet.hidden]:
        document.warnings.append(left_hidden(enumerated("sheet", hidden)))
    return document


def _sheet_part(sheet: Sheet, warnings: list[str]) -> Iterator[Part]:
    rows = _padded_rows(sheet)
    if sheet.hidden_rows or sheet.hidden_columns:
        rows = _without_hidden(sheet, rows, warnings)
    grids = [grid for columns in _side_by_side(rows) for grid in find_grids(_within(rows, columns))]
    warnings += _make_plain(sheet, grids)
    out = Markdown()
    if sheet.name and not cue("unnamed_sheet", None).fullmatch(sheet.name):
        out.heading(1, escape(sheet.name), 1)
    for grid in grids:
        _mark_totals(grid, sheet.totals)
        write_grid(out, grid)
    if grids:
        yield out.part("line" if sheet.lines else "row", sheet.name)


def _padded_rows(sheet: Sheet) -> list[Row]:
    """The sheet's rows, all of one width, with merged cells filled in."""
    width = max(map(len, sheet.rows), default=0)
    check_size(len(sheet.rows), width)
    padded = (texts if len(texts) == width else texts + [""] * (width - len(texts)) for texts in sheet.rows)
    numbers = sheet.lines or range(1, len(sheet.rows) + 1)
    rows = list(map(Row, padded, numbers, product(range(len(numbers)), [0])))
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
    used = [column for column in used_columns(rows) if column in columns]
    for column, row in product(used, rows):
        row.texts[column] = ""
    return list(map(letters, used))


def _side_by_side(rows: Sequence[Row]) -> list[slice]:
    """The columns in use, parted where an empty one has values on its left and new labels on its right."""
    used, groups = used_columns(rows), list[list[int]]()
    valued = {column for column in used if _has_values(rows[:_SAMPLE], column)}
    for _, neighbours in groupby(enumerate(used), lambda pair: pair[1] - pair[0]):
        run = [column for _, column in neighbours]
        if not groups or (valued & set(groups[-1]) and run[0] not in valued and valued & set(run)):
            groups.append([])
        groups[-1] += run
    return [slice(group[0], group[-1] + 1) for group in groups]


def _has_values(rows: Sequence[Row], column: int) -> bool:
    kinds = [kind_of(row.texts[column]) for row in rows if row.texts[column]]
    return kinds.count("text") * 2 <= len(kinds)


def _within(rows: list[Row], columns: slice) -> list[Row]:
    if columns == slice(0, len(rows[0].texts)):
        return rows
    return [row._replace(texts=row.texts[columns], start=row.start and (row.start[0], columns.start)) for row in rows]


def _make_plain(sheet: Sheet, grids: Sequence[Grid]) -> Iterator[str]:
    """Rewrites each typed value as its column, or else the sheet, shows it to be meant. Warns of those in doubt."""
    columns = [(grid.body, at) for grid in grids if grid.body for at in range(len(grid.body[0].texts))]
    typed = [{text for row in rows if type(text := row.texts[at]) is not Exact} for rows, at in columns]
    habits = habits_of(typed, sheet.decimal_mark)
    doubts = filter(None, map(_rewrite, columns, map(rewritings, typed, habits)))
    for row, column, found in sorted(doubts, key=lambda doubt: doubt[0].number)[:3]:
        where = f"line {row.number}" if sheet.lines else f"{sheet.name}!{row.cells(column, column).partition(':')[0]}"
        yield f'"{row.texts[column]}" ({where}) can be read two ways, as {found[0]} or {found[-1]}; write the one meant'


def _rewrite(cells: tuple[list[Row], int], changes: dict[str, list[str]]) -> tuple[Row, int, list[str]] | None:
    """Rewrites one column of some rows. Returns the first cell that stays in doubt, with its readings."""
    (rows, column), doubt = cells, None
    for row in rows if changes else ():
        if type(row.texts[column]) is not Exact and (found := changes.get(row.texts[column], [])):
            if len(found) == 1:
                row.texts[column] = found[0]
            else:
                doubt = doubt or (row, column, found)
    return doubt


def _mark_totals(grid: Grid, totals: set[tuple[int, int]]) -> None:
    for row in grid.body if totals else ():
        if row.start and any((row.start[0], row.start[1] + at) in totals for at in range(len(row.texts))):
            row.texts[0] = f"{row.texts[0]} {SUMS_UP}".strip()
