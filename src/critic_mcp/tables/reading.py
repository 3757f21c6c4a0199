"""Make typed tables from a text: its Markdown tables, its JSON records, or the text itself if it is CSV."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from critic_mcp.documents.markdown import pipe_tables, row_cells
from critic_mcp.documents.model import Ancestor, Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import is_json
from critic_mcp.languages.detection import detect
from critic_mcp.quantities.cells import Measure, decimal_marks, read_header
from critic_mcp.quantities.notation import PLAIN, notation
from critic_mcp.tables.model import NO_MEASURE, SAMPLE, Column, Table
from critic_mcp.tables.totals import mark_totals

_HEADING = re.compile(r"^ {0,3}(#{1,6}) +(.{1,300})", re.M)
_CAPTIONS = re.compile(r"^(?![#|])(\S.{0,160})(?:\s*\n(?![#|])(\S.{0,160}))?\s*\Z", re.M)
_LINE = re.compile(r"[^\r\n\ufeff]+")
_SPARSEST = 20
"""Objects that share so few keys are not the rows of one table."""
_WIDEST = 1000


class _Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    span_of: Callable[[int, int], Span]
    above: list[tuple[Span | None, str]]
    """The headings, captions or keys that it stands under, outermost first."""


def tables_in(text: str, title: str, language: str) -> list[Table]:
    """Every table in a text, in order. `title` names the text."""
    if is_json(text):
        grids, mark = list(_records(text, language)), "."
    else:
        grids = list(_pipe_grids(text)) or list(_csv_grids(text))
        mark = notation(detect(text[:5000], language)).decimal_mark if grids else "."
    tables = [_typed(grid, title, language, mark) for grid in grids if grid.rows and len(grid.header) <= _WIDEST]
    mark_continued(tables)
    return tables


def mark_continued(tables: Sequence[Table]) -> None:
    """Flag the tables that have the same header and title as another, as the parts of one over several pages do."""
    keys = [(table.title, *table.headers) for table in tables]
    counts = Counter(keys)
    for table, key in zip(tables, keys, strict=True):
        table.continues |= counts[key] > 1


def sql_name(words: str) -> str:
    """The words as a name that SQL takes: "Unit price ($)" gives Unit_price, and "2024" gives _2024."""
    name = "_".join(re.findall(r"[^\W_]+", words))[:60]
    return f"_{name}" if name[:1].isdigit() else name


def unused(name: str, taken: Callable[[str], bool]) -> str:
    """The name, with a number after it if it is taken."""
    return next(each for n in range(1, 10**6) if not taken(each := name if n == 1 else f"{name}_{n}"))


def _typed(grid: _Grid, title: str, language: str, mark: str) -> Table:
    width = len(grid.header)
    cells = list(zip(*(row if len(row) == width else (row + [""] * width)[:width] for row in grid.rows), strict=True))
    marks = decimal_marks(cell for column in cells for cell in column[:SAMPLE] if len(cell) < 20)
    mark = marks.pop() if len(marks) == 1 else mark
    note_span, note = _note(grid, language)
    labels = cells[0] if len(grid.rows) <= SAMPLE else ()
    columns: dict[str, Column] = {}
    for place, (header, own) in enumerate(zip(grid.header, cells, strict=True)):
        # The scale is left out of the name, since SQL sees each number at its full size.
        plain = sql_name(read_header(header, language).name if re.search(r"[(\[$€£]", header) else header)
        name = unused(plain or sql_name(header) or f"column{place + 1}", lambda each: each.lower() in columns)
        columns[name.lower()] = Column(header, name, own, language, mark, *((note, labels) if place else ()))
    titles = dict.fromkeys(filter(None, (title, *(text for _, text in grid.above))))
    table = Table(". ".join(titles), list(columns.values()), grid.span_of, note_span)
    mark_totals(table)
    return table


def _note(grid: _Grid, language: str) -> tuple[Span | None, Measure]:
    """The unit and scale of the whole table, from its corner cell or the nearest line above it that gives one."""
    is_labelled = any(char.isalpha() for char in grid.rows[0][0])
    for span, text in [(None, grid.header[0])] * is_labelled + grid.above[::-1]:
        measure = read_header(text, language)
        if measure.scale > 1 or (measure.unit != PLAIN and ("(" in text or not measure.name)):
            return span, measure
    return None, NO_MEASURE


def _by_line(spans: list[Span]) -> Callable[[int, int], Span]:
    return lambda row, _: spans[row + 1]


def _pipe_grids(text: str) -> Iterator[_Grid]:
    headings: dict[int, tuple[Span | None, str]] = {}
    place = 0
    for found in pipe_tables(text):
        start = found.header[0]
        for heading in _HEADING.finditer(text, place, start):
            headings = {level: line for level, line in headings.items() if level < len(heading[1])}
            headings[len(heading[1])] = heading.span(2), heading[2].strip()
        near = _CAPTIONS.search(text, max(place, start - 400), start)
        captions = [(near.span(line), near[line].strip("*_ \r")) for line in (1, 2) if near[line]] if near else []
        spans = [found.header, *found.rows]
        header, *rows = (row_cells(text[first:last]) for first, last in spans)
        yield _Grid(header, rows, _by_line(spans), [*headings.values(), *captions])
        place = spans[-1][1]


def _csv_grids(text: str) -> Iterator[_Grid]:
    """A CSV file pasted into a call, perhaps under a caption: lines that all have the same number of values."""
    caption = re.match(r"\s*(\S.{0,300})\n\s*\n|\s*([^\s,;][^\n,;\t]{0,300})\n", text)
    top = caption.end() if caption else 0
    first = text[top : top + 5000].lstrip().partition("\n")[0]
    delimiter = max("\t;,", key=first.count)
    if delimiter not in first or first.rstrip().endswith((".", "!", "?")):
        return
    lines = [line for line in _LINE.finditer(text, top) if not line[0].isspace()]
    header, *rows = _csv_rows([line[0] for line in lines], delimiter)
    if len(rows) == len(lines) - 1 > 1 and set(map(len, rows)) == {len(header)} and max(map(len, header)) < 120:
        above = [(caption.span(caption.lastindex or 0), caption[0].strip("#\r\n "))] if caption else []
        yield _Grid(header, rows, _by_line([line.span() for line in lines]), [*above])


def _csv_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    except csv.Error:  # A quotation mark that is never closed.
        return [[]]


def _records(text: str, language: str) -> Iterator[_Grid]:
    """The objects under one path are the rows of a table, and their keys are its header."""
    paths: dict[tuple[str, ...], dict[int, dict[str, Ancestor]]] = defaultdict(dict)
    for block in blocks(text, language):
        keys = [line for line in block.ancestry if line.kind == "key"]
        if keys and keys[-1].start == block.start:  # Otherwise it is an item of a list.
            record = paths[tuple(key.text for key in keys[:-1])].setdefault(block.group, _owner_label(block))
            written = text[keys[-1].end : block.end].lstrip(": \t\r\n")
            value = json.loads(written, strict=False) if written.startswith('"') else written
            record[keys[-1].text] = Ancestor("key", block.start, block.end, value)
    for path, objects in paths.items():
        yield from _record_grid(path, list(objects.values()))


def _owner_label(block: Block) -> dict[str, Ancestor]:
    """The name of the record that a field's own record is part of, which is a label of its row."""
    names = [line for line in block.ancestry if line.kind == "heading" and line.start < block.group]
    return {"owner": names[-1]} if names else {}


def _record_grid(path: tuple[str, ...], records: list[dict[str, Ancestor]]) -> Iterator[_Grid]:
    header = list(dict.fromkeys(key for record in records for key in record))

    def span_of(row: int, column: int) -> Span:
        field = records[row].get(header[column]) if row >= 0 else None
        return (field.start, field.end) if field else (0, 0)

    if len(header) * len(records) <= _SPARSEST * sum(map(len, records)):
        rows = [[record[key].text if key in record else "" for key in header] for record in records]
        yield _Grid(header, rows, span_of, [(None, key) for key in path])
