"""The one way that rows of cells become Markdown: as tables with one header row, each under its titles."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import Any, Literal, NamedTuple, TypeVar

from critic_mcp.documents.formats.document import letters
from critic_mcp.documents.formats.values import Kind, is_data, kind_of
from critic_mcp.documents.formats.writing import Markdown

_Item = TypeVar("_Item")
_BOXES = frozenset("☐☑☒")
_SAMPLE = 8
_DEEPEST_HEADER = 3
_ROW_LABEL = re.compile(r"[^\W\d_¹²³⁴-⁹][\w'’&-]*(?: [\w'’&-]+){0,2}")
_HEADING = re.compile(r"[^\W_¹²³⁴-⁹](?:(?!: ).){0,119}(?<!\.)")


class Row(NamedTuple):
    texts: list[str]
    """Escaped, and as many as in every other row."""
    number: int
    """Its line, page or slide."""
    top: int = 0
    """On a sheet, its row counted from 1; else 0."""
    left: int = 0
    """On a sheet, the column of its first cell."""
    spans: bool = False
    """Whether one of its labels is merged over several columns."""
    role: Literal["", "header", "labelled"] = ""
    """Whether the file marks all of its cells as headers, or only the first."""

    @classmethod
    def of(cls, cells: Sequence[Hashable], texts: Mapping[Any, str], number: int) -> "Row":
        """The row of these cells. A merged one stands in each of its columns, but a banner's words come once."""
        own = [texts.get(cell, "") for cell in cells]
        spans = any(texts.get(cell) for cell, following in pairwise(cells) if cell == following)
        return cls(own[:1] + [""] * len(own[1:]) if len(set(cells)) == 1 else own, number, spans=spans)

    @property
    def filled(self) -> int:
        return len(self.texts) - self.texts.count("")

    @property
    def kinds(self) -> list[Kind]:
        return list(map(kind_of, self.texts))

    @property
    def has_a_number(self) -> bool:
        return "number" in map(kind_of, self.texts)

    @property
    def words(self) -> str:
        return " ".join(filter(None, self.texts)).removeprefix("# ")  # That is how a comment opens.

    def cell(self, column: int) -> str:
        """The name of one of its cells, such as "A7"; empty if the row is not on a sheet."""
        return f"{letters(self.left + column)}{self.top}" if self.top else ""

    def cells(self, first: int, last: int) -> str:
        """Likewise for a range of its cells, such as "A7:D7"."""
        return f"{letters(self.left + first)}{self.top}:{letters(self.left + last)}{self.top}" if self.top else ""


@dataclass
class Grid:
    """The rows of one table. One with only titles holds the notes after the last table."""

    titles: list[Row]
    header: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)


def runs_of(items: Iterable[_Item], belong_together: Callable[[_Item, _Item], bool]) -> list[list[_Item]]:
    """The items, parted between any two that do not belong together."""
    runs: list[list[_Item]] = []
    for item in items:
        if not runs or not belong_together(runs[-1][-1], item):
            runs.append([])
        runs[-1].append(item)
    return runs


def find_grids(rows: Sequence[Row]) -> list[Grid]:
    """The tables among these rows. A row with one label is a title, a note, or a section inside a table."""
    grids: list[Grid] = []
    labels: list[Row] = []
    after_gap = False
    for kind, group in groupby(rows, _row_kind):
        if kind == "empty":
            after_gap = True
        elif kind == "label":
            labels += group
        else:
            for run in _parted_at_headers(list(group), grids):
                _add_run(grids, labels, run, after_gap)
                labels, after_gap = [], False
    return grids + _notes(grids, labels, after_gap)


def _notes(grids: list[Grid], labels: list[Row], after_gap: bool) -> list[Grid]:
    """The labels under the last table, less those that are its last rows, which are added to it."""
    if grids and grids[-1].body and not after_gap:
        last_rows = list(takewhile(_lacks_only_values, labels))
        grids[-1].body += last_rows
        del labels[: len(last_rows)]
    return [Grid(labels)] if labels else []


def _lacks_only_values(label: Row) -> bool:
    """Whether a label under a table is a name, and so its last row, rather than a note."""
    return not label.spans and bool(_ROW_LABEL.fullmatch(label.texts[0]))


def used_columns(rows: Sequence[Row]) -> list[int]:
    return [column for column in range(len(rows[0].texts) if rows else 0) if any(row.texts[column] for row in rows)]


def write_rows(out: Markdown, rows: Iterable[Row]) -> None:
    """Writes the rows of a table that was drawn as one, and in which an empty row is therefore no gap."""
    for grid in find_grids([row for row in rows if row.filled]):
        write_grid(out, grid)


def write_grid(out: Markdown, grid: Grid) -> None:
    _write_titles(out, grid)
    if not all(map(_is_ticked_off, grid.body)):
        _write_table(out, grid)
        return
    for row in grid.header + grid.body:  # A checklist, with each box put first, or a header alone.
        texts = sorted(filter(None, row.texts), key=lambda text: text not in _BOXES)
        out.paragraph((" " if texts[0] in _BOXES else " – ").join(texts), row.number, row.cells(0, len(row.texts) - 1))


def _is_ticked_off(row: Row) -> bool:
    """Whether a row is a statement and its check box."""
    return row.filled == 2 and len(_BOXES.intersection(row.texts)) == 1


def _write_table(out: Markdown, grid: Grid) -> None:
    """Empty columns between the others are kept, so that the nth cell of a row is the nth of its range."""
    used = used_columns(grid.header + grid.body)
    first, last = used[0], used[-1]
    rows = [(grid.header or grid.body[:1])[-1]._replace(texts=_column_names(grid)), *grid.body]
    texts = (row.texts[first : last + 1] for row in rows)
    out.table(texts, [row.number for row in rows], [row.cells(first, last) for row in rows])


def _write_titles(out: Markdown, grid: Grid) -> None:
    """On a sheet, which has no headings of its own, the first title that is no sentence or note becomes one."""
    titles = (row for row in grid.titles if _HEADING.fullmatch(row.words))
    heading = next(titles, None) if grid.body and grid.body[0].top else None
    for row in grid.titles:
        cell = row.cell(used_columns([row])[0])
        if row is heading:
            out.heading(2, row.words, row.number, cell)
        else:
            out.paragraph(row.words, row.number, cell)


def _row_kind(row: Row) -> Literal["empty", "label", "values"]:
    if len(row.texts) > 1 and row.texts[0][:1].isalnum() and row.texts[1]:  # As most rows of a large table are.
        return "values"
    if not row.words.strip("-–= "):  # Or only a rule, typed in dashes.
        return "empty"
    return "values" if row.filled > 1 or kind_of(row.words) == "number" else "label"


def _parted_at_headers(rows: list[Row], grids: list[Grid]) -> Iterator[list[Row]]:
    """The rows, parted before each that may be a header: one that opens like the header of the table so far."""
    start, header = 0, rows[0] if not grids or not grids[-1].header else grids[-1].header[0]
    for place, row in enumerate(rows[2:], 2):
        if row.texts[0] in (header.texts[0], rows[0].texts[0]) and _is_header_again(row, rows[place - 1], header):
            yield rows[start:place]
            start = place
    yield rows[start:]


def _is_header_again(row: Row, above: Row, header: Row) -> bool:
    return row.texts == header.texts or (not row.has_a_number and above.has_a_number)


def _add_run(grids: list[Grid], labels: list[Row], run: list[Row], after_gap: bool) -> None:
    """Adds a run of rows, with the labels above it, to the last table or else as a new one."""
    grid = grids[-1] if grids else Grid([])
    if _repeats(grid.header, run) and _words(labels) <= _words(grid.titles):
        grid.body += run[len(grid.header) :]  # As at the top of each printed page.
    elif not grids or _starts_anew(grid, labels, run, after_gap):
        grids.append(_new_grid(labels, run))
    elif not grid.body:
        grids[-1] = _new_grid(grid.titles, grid.header + labels + run)
    elif labels and _is_another_title(labels[-1], grid):
        grids.append(Grid(labels, grid.header, run))
    else:
        grid.body += labels + run


def _words(rows: Sequence[Row]) -> set[str]:
    return {row.words for row in rows}


def _repeats(header: Sequence[Row], run: Sequence[Row]) -> bool:
    return bool(header) and [row.texts for row in header] == [row.texts for row in run[: len(header)]]


def _is_another_title(label: Row, grid: Grid) -> bool:
    """Whether a label is the table's title with other figures, or else opens a section of a list without a header."""
    own, *titles = (re.sub(r"\d+", "0", row.words) for row in (label, *grid.titles[-_SAMPLE:]))
    return own in titles or (label.spans and not grid.header)


def _starts_anew(grid: Grid, labels: Sequence[Row], run: Sequence[Row], after_gap: bool) -> bool:
    """Whether the first of these rows is the header of another table."""
    first = run[0]
    if not grid.body:
        return after_gap and first.filled > grid.header[-1].filled + 1
    if _repeats(grid.header, run) or first.role == "header" or _renames_columns(grid, run):
        return True
    return after_gap and _differs_after_a_gap(grid, run, titled=bool(labels))


def _renames_columns(grid: Grid, run: Sequence[Row]) -> bool:
    """Whether the first row has words or years over every column of figures, and figures follow it again."""
    first = run[0].texts
    over_figures = _kinds_over_figures(run[0], [*run[1:2], *grid.body[-_SAMPLE:]])
    if len(run) < 2 or not over_figures or "number" in over_figures:
        return False
    # One word may only stand for a missing value, and one year may be a cost of 2000.
    is_titled = bool(grid.titles) and over_figures != ["year"]
    names_several = len(over_figures) > 1 and len(set(first)) == len(first)
    return any((is_titled, names_several, *(row.texts[0] == first[0] for row in grid.header)))


def _kinds_over_figures(row: Row, others: Sequence[Row]) -> list[Kind]:
    """The kinds of a row's filled cells in the columns where the other rows have figures alone."""
    columns = zip(*(each.kinds for each in (row, *others)), strict=True)
    return [own for own, *rest in columns if own != "empty" and set(rest) - {"empty"} == {"number"}]


def _differs_after_a_gap(grid: Grid, run: Sequence[Row], titled: bool) -> bool:
    if not set(used_columns(run[:1])) <= set(used_columns(grid.header + grid.body[-_SAMPLE:])):
        return True
    pairs = zip(run[0].kinds, grid.body[-1].kinds, strict=True)
    under_values = {own for own, above in pairs if above not in ("empty", "text")} - {"empty"}
    # Down a list of labels and values, any kind of value may follow any other.
    if not under_values or (run[0].filled == 2 and not run[-1].has_a_number):
        return titled
    return len(run) > 1 and under_values == {"text"}


def _new_grid(labels: list[Row], run: list[Row]) -> Grid:
    count = next(
        place for place in range(len(run)) if not _is_a_label_and_value(run[place], run[place + 1 : place + 6])
    )
    titles, rows = labels + run[:count], run[count:]
    if titles and len(rows[0].texts) <= 2 and titles[-1].texts[-1] and rows[0].texts[-1] and titles[-1].filled == 1:
        rows.insert(0, titles.pop())  # The name of the only column of values.
    depth = _header_depth(rows[: _DEEPEST_HEADER + 1])
    return Grid(titles, rows[:depth], rows[depth:])


def _is_a_label_and_value(row: Row, below: Sequence[Row]) -> bool:
    """Whether a sheet's row is one such as "Exported: | 2025-01-31", above a wider header."""
    header = next((other for other in below if other.filled > 2), None)
    return bool(row.top and header and row.filled == 2 and all(row.texts[:2]) and not header.has_a_number)


def _header_depth(rows: Sequence[Row]) -> int:
    """How many of the first rows name the columns."""
    if rows[0].role != "header" and _holds_values(rows[0], rows[:2][-1]):
        return 0
    depth = 1
    for upper, lower, below in zip(rows, rows[1:], rows[2:], strict=False):
        if _gives_units(lower.texts, below.texts):
            return depth + 1
        if not _continues_header(upper, lower, below):
            break
        depth += 1
    return depth


def _holds_values(first: Row, below: Row) -> bool:
    """Whether a table's first row is no header, as in a checklist or a list of labels and values."""
    labelled = len(first.texts) == 2 and (first.role == "labelled" or first.texts[0].endswith(":"))
    return labelled or _is_ticked_off(first) or is_data(first.texts, below.texts)


def _continues_header(upper: Row, lower: Row, below: Row) -> bool:
    if lower.role == "header":
        return not is_data(lower.texts, below.texts)
    has_gaps = any(text and not above for above, text in zip(upper.texts[1:], lower.texts[1:], strict=True))
    over_figures = has_gaps and below.has_a_number
    return (upper.spans or over_figures) and not lower.has_a_number


def _gives_units(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row has no label and no value, but a "$" or a "kg" over a column of figures."""
    over_figures = [text for text, value in zip(row, below, strict=True) if kind_of(value) == "number"]
    unlabelled = not row[0].strip("-–") or row[0][0] in "([" or kind_of(below[0]) == "number"
    has_values = {"number", "year", "date"} & set(map(kind_of, row))
    return unlabelled and not has_values and any(0 < len(text.strip("-–?")) < 20 for text in over_figures)


def _column_names(grid: Grid) -> list[str]:
    """One name for each column: "2024" above "Q1" gives "2024 Q1", and "Mass" above "kg" gives "Mass (kg)"."""
    rows = [list(row.texts) for row in grid.header] or [[""] * len(grid.body[0].texts)]
    if len(rows) > 1 and not any(row.spans for row in grid.header):
        _complete(rows, grid.body[0].texts)
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=True)]


def _complete(header: list[list[str]], below: Sequence[str]) -> None:
    """Puts a row of units in brackets, and repeats each label that was merged before the sheet was saved as CSV."""
    if _gives_units(header[-1], below):
        header[-1] = [f"({unit.strip('()[]')})" if unit.strip("()[]-–") else "" for unit in header[-1]]
    for upper, lower in pairwise(header):
        for column in range(2, len(upper)):
            upper[column] = upper[column] or upper[column - 1] * bool(lower[column])
