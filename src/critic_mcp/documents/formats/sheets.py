"""Find the tables on a sheet as people lay it out: titles, empty rows, merged cells, notes and several tables."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import NamedTuple

from critic_mcp.documents.formats import values
from critic_mcp.documents.formats.document import Document, Part, listed
from critic_mcp.documents.formats.values import Exact, is_data, kind_of
from critic_mcp.documents.formats.writing import Markdown, Row, escape, escape_all
from critic_mcp.errors import UnreadableError
from critic_mcp.languages.cues import cue

MOST_CELLS = 10_000_000
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．％－", "0123456789.%-")
_SAMPLE = 30
_DEEPEST_HEADER = 3


class Merge(NamedTuple):
    """Counted from 0, with the last row and column included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str | None
    rows: list[list[str]]
    """From A1."""
    merges: list[Merge] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """For a text file, the line on which each row starts."""
    hidden: bool = False
    decimal_mark: str | None = None
    """The mark to assume where no value proves one."""


@dataclass
class _Table:
    columns: Sequence[int]
    titles: list[int]
    header: list[int] = field(default_factory=list)
    body: list[int] = field(default_factory=list)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise UnreadableError(f"a sheet spans over {MOST_CELLS:,} cells; split it, or clear its far cells")


def address(row: int, column: int) -> str:
    return f"{_letters(column)}{row + 1}"


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def read_sheets(sheets: Sequence[Sheet], warnings: Sequence[str] = ()) -> Document:
    document = Document([], list(warnings))
    for sheet in sheets:
        if not sheet.hidden and (part := _Layout(sheet, document.warnings).part()):
            document.parts.append(part)
    if hidden := [f'"{sheet.name}"' for sheet in sheets if sheet.hidden]:
        document.warnings.append(f"the hidden {listed('sheet', hidden)} went unread; unhide what should count")
    return document


def _tidied(text: str) -> str:
    return (text if text.isascii() else text.translate(_FULL_WIDTH)).strip()


def _gives_units(row: Sequence[str], below: Sequence[str]) -> bool:
    """A row with no label and no value, but with a "$" or a "kg" over each column of figures that has one."""
    over_figures = [text for text, value in zip(row, below, strict=True) if kind_of(value) == "number"]
    unlabelled = not row[0].strip("-–") or row[0][0] in "([" or kind_of(below[0]) == "number"
    has_values = any(kind_of(text) in ("number", "year", "date") for text in row)
    return unlabelled and not has_values and any(text.strip("-–?") and len(text) < 20 for text in over_figures)


class _Layout:
    def __init__(self, sheet: Sheet, warnings: list[str]) -> None:
        self._sheet, self._warnings = sheet, warnings
        width = max(map(len, sheet.rows), default=0)
        check_size(len(sheet.rows), width)
        self._rows = [
            [text if type(text) is Exact else _tidied(text) for text in row] + [""] * (width - len(row))
            for row in sheet.rows
        ]
        self._grouping: set[int] = set()
        """The rows with a label merged over several columns."""

    def part(self) -> Part | None:
        self._fill_merged()
        tables = [table for columns in self._side_by_side() for table in self._tables(columns)]
        self._make_plain(tables)
        out, name = Markdown(), self._sheet.name
        if name and tables and not cue("unnamed_sheet", None).fullmatch(name):
            out.heading(1, escape(name), 1)
        for table in tables:
            self._write(out, table)
        return out.part("line" if self._sheet.lines else "row", name) if tables else None

    def _fill_merged(self) -> None:
        """A label holds for every cell that it covers. An amount does not, or a sum would count it twice."""
        for top, left, bottom, right in self._sheet.merges:
            row = self._rows[top] if top < len(self._rows) else []
            text = row[left] if left < len(row) else ""
            is_title = left == 0 and right > left and sum(map(bool, row)) == 1
            if not text or is_title or (kind_of(text) == "number" and left):
                continue
            if right > left:
                self._grouping.add(top)
            for covered in self._rows[top : bottom + 1]:
                covered[left : right + 1] = [text] * len(covered[left : right + 1])

    def _side_by_side(self) -> list[list[int]]:
        """The columns in use, parted where an empty one has values on its left and new labels on its right."""
        columns = list(zip(*self._rows, strict=True))
        runs = [list(run) for used, run in groupby(range(len(columns)), lambda at: any(columns[at])) if used]

        def has_values(column: int) -> bool:
            kinds = [kind_of(text) for text in columns[column][: _SAMPLE * 10] if text]
            return kinds.count("text") * 2 <= len(kinds)

        groups = runs[:1]
        for run in runs[1:]:
            labelled = not has_values(run[0]) and any(map(has_values, run[1:]))
            if labelled and any(map(has_values, groups[-1])):
                groups.append(run)
            else:
                groups[-1] += run
        return groups

    def _texts(self, row: int, columns: Sequence[int]) -> list[str]:
        cells = self._rows[row]
        return cells if len(columns) == len(cells) else [cells[column] for column in columns]

    def _filled(self, row: int, columns: Sequence[int]) -> int:
        return len(columns) - self._texts(row, columns).count("")

    def _tables(self, columns: Sequence[int]) -> Iterator[_Table]:
        """An empty row ends a table only if a new header follows it."""
        table = _Table(columns, [])
        loose: list[int] = []
        for used, found in groupby(range(len(self._rows)), lambda row: self._filled(row, columns) > 0):
            if not used:
                continue
            run = list(found)
            start = self._count_titles(run, columns)
            end = len(run)
            while end > start and self._is_note(run[end - 1], columns):
                end -= 1
            loose += run[:start]
            if rows := run[start:end]:
                if (table.header or table.body) and self._goes_on(table, rows, titled=bool(loose)):
                    table.body += loose + rows
                else:
                    if table.header or table.body:
                        yield table
                    depth = self._header_depth(rows, columns)
                    table = _Table(columns, loose, rows[:depth], rows[depth:])
                loose = []
            loose += run[end:]
        if table.header or table.body:
            yield table
        if loose:
            yield _Table(columns, loose)

    def _is_note(self, row: int, columns: Sequence[int]) -> bool:
        return self._filled(row, columns) == 1 and kind_of("".join(self._texts(row, columns))) != "number"

    def _count_titles(self, run: Sequence[int], columns: Sequence[int]) -> int:
        """Titles have one cell. So that "Exported: | 2025-01-31" is one too, two cells do above a wider header."""
        widest = max(self._filled(row, columns) for row in run[:_SAMPLE])
        for count, row in enumerate(run):
            filled, texts = self._filled(row, columns), self._texts(row, columns)
            if len(columns) == 1 and count + 1 < len(run) and not self._is_note(run[count + 1], columns):
                return count
            if filled == 1 and (widest > 1 or self._is_note(row, columns)):
                continue
            below = (self._texts(other, columns) for other in run[count + 1 : count + 6])
            header = next((other for other in below if len(other) - other.count("") > 2), None)
            if not (filled == 2 and all(texts[:2]) and header and "number" not in map(kind_of, header)):
                return count
        return len(run)

    def _goes_on(self, table: _Table, rows: Sequence[int], titled: bool) -> bool:
        first = self._texts(rows[0], table.columns)
        if not table.body:
            return self._filled(rows[0], table.columns) <= self._filled(table.header[-1], table.columns) + 1
        if table.header and first == self._texts(table.header[0], table.columns):
            return not titled
        above = [self._texts(row, table.columns) for row in table.header + table.body[-_SAMPLE:]]
        if any(text and not any(row[column] for row in above) for column, text in enumerate(first)):
            return False
        pairs = [(kind_of(text), kind_of(other)) for text, other in zip(first, above[-1], strict=True)]
        pairs = [(own, other) for own, other in pairs if "empty" not in (own, other) and other != "text"]
        # Down a list of labels and values, any kind of value may follow any other.
        is_list = sum(map(bool, first)) == 2 and "number" not in map(kind_of, self._texts(rows[-1], table.columns))
        if is_list or not pairs:
            return not titled
        return len(rows) == 1 or any(own == other or own == "number" for own, other in pairs)

    def _header_depth(self, rows: Sequence[int], columns: Sequence[int]) -> int:
        texts = [self._texts(row, columns) for row in rows[: _DEEPEST_HEADER + 1]]
        labelled = len(columns) == 2 and texts[0][0].endswith(":")
        if labelled or is_data(texts[0], texts[1] if len(texts) > 1 else texts[0]):
            return 0
        depth = 1
        while depth < len(texts) - 1:
            upper, lower = texts[depth - 1], texts[depth]
            has_gaps = any(below and not above for above, below in zip(upper[1:], lower[1:], strict=True))
            names_values = any(
                kind_of(text) in ("text", "year") and kind_of(other) == "number"
                for text, other in zip(lower, texts[depth + 1], strict=True)
            )
            grouping = rows[depth - 1] in self._grouping or (has_gaps and names_values)
            if _gives_units(lower, texts[depth + 1]):
                for column, unit in zip(columns, lower, strict=True):
                    bare = unit.strip("()[]")
                    self._rows[rows[depth]][column] = f"({bare})" if bare.strip("-–") else ""
                return depth + 1
            if not grouping or "number" in map(kind_of, lower):
                break
            for place in range(2, len(columns)):  # Saved as CSV, a merged label keeps only its first cell.
                if lower[place] and not upper[place] and has_gaps:
                    self._rows[rows[depth - 1]][columns[place]] = self._rows[rows[depth - 1]][columns[place - 1]]
            depth += 1
        return depth

    def _make_plain(self, tables: Sequence[_Table]) -> None:
        """How a value is meant follows from the rest of its column or, failing that, of the sheet."""
        typed: list[tuple[list[int], int, set[str]]] = []
        for table in tables:
            for column in table.columns:
                texts = {text for row in table.body if type(text := self._rows[row][column]) is not Exact}
                if texts := {
                    text for text in texts if len(text) < 40 and text and not (text.isascii() and text.isalnum())
                }:
                    typed.append((table.body, column, texts))
        steps = (
            (values.date_orders, values.plain_date, None, "the day or the month may come first; write 2024-01-31"),
            (
                values.decimal_marks,
                values.plain_number,
                self._sheet.decimal_mark,
                "its mark may part thousands or decimals; write numbers without a thousands mark",
            ),
        )
        for prove, rewrite, assumed, advice in steps:
            proved = [prove(texts) for _, _, texts in typed]
            everywhere: Collection[str | None] = {reading for own in proved for reading in own} or [assumed]
            doubts = [
                self._rewrite(rows, column, texts, rewrite, own or everywhere)
                for (rows, column, texts), own in zip(typed, proved, strict=True)
            ]
            if doubt := min(filter(None, doubts), default=None):
                row, column = doubt
                where = f"line {self._number(row)}" if self._sheet.lines else f"{self._sheet.name}!{address(*doubt)}"
                self._warnings.append(f'"{self._rows[row][column]}" ({where}) can be read two ways, as {advice}')

    def _rewrite(
        self,
        rows: Sequence[int],
        column: int,
        texts: set[str],
        rewrite: Callable[[str, str | None], str | None],
        readings: Collection[str | None],
    ) -> tuple[int, int] | None:
        """Returns the first cell that stays in doubt."""
        usual = next(iter(readings)) if len(readings) == 1 else None
        changes = {text: plain for text in texts if (plain := rewrite(text, usual)) != text}
        texts -= changes.keys()
        doubt = None
        for row in rows if changes else ():
            text = self._rows[row][column]
            if text in changes and type(text) is not Exact:
                if plain := changes[text]:
                    self._rows[row][column] = Exact(plain)
                else:
                    doubt = doubt or (row, column)
        return doubt

    def _number(self, row: int) -> int:
        return self._sheet.lines[row] if self._sheet.lines else row + 1

    def _write(self, out: Markdown, table: _Table) -> None:
        rows = table.header + table.body
        for place, row in enumerate(table.titles):
            filled = [column for column in table.columns if self._rows[row][column]]
            words = escape(" ".join(self._rows[row][column] for column in filled).removeprefix("# "))
            cell = address(row, filled[0])
            if rows and not place and len(words) <= 120 and words[0].isalnum() and not re.search(r"\.$|: ", words):
                out.heading(2, words, self._number(row), cell)
            else:
                out.paragraph(words, self._number(row), cell)
        if not rows:
            return
        columns = [column for column in table.columns if any(self._rows[row][column] for row in rows)]
        # With the empty columns between kept, the nth cell of a row is the nth of its range.
        columns = list(range(columns[0], columns[-1] + 1))
        first, last = _letters(columns[0]), _letters(columns[-1])

        def written(row: int, texts: Sequence[str]) -> Row:
            return Row(escape_all(texts), self._number(row), f"{first}{row + 1}:{last}{row + 1}")

        names = [self._texts(row, columns) for row in table.header]
        body = [written(row, texts) for row in table.body if (texts := self._texts(row, columns)) not in names]
        header = written(table.header[-1] if table.header else rows[0], values.joined_header(names, len(columns)))
        if body:
            out.table(header, body)
        else:
            out.paragraph(" – ".join(filter(None, header.texts)), header.number, header.cells)
