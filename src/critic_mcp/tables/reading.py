"""Make typed tables from a text: its Markdown tables, its JSON records, or the text itself if it is CSV."""

import csv
import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice
from operator import attrgetter, itemgetter
from sys import intern
from typing import NamedTuple

from critic_mcp.documents.markdown import pipe_tables, row_cells
from critic_mcp.documents.model import Ancestor, Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import is_json
from critic_mcp.languages.detection import detect
from critic_mcp.quantities.cells import decimal_marks, read_header
from critic_mcp.quantities.notation import PLAIN, notation
from critic_mcp.tables.model import SAMPLE, Column, Table
from critic_mcp.tables.totals import mark_totals

_HEADING = re.compile(r"^ {0,3}(#{1,6}) +(.{1,300})", re.M)
_CAPTIONS = re.compile(r"^(?![#|])(\S.{0,160})(?:\s*\n(?![#|])(\S.{0,160}))?\s*\Z", re.M)
_CSV_CAPTION = re.compile(r"\s*(\S.{0,1000}(?=\n\s*\n)|[^\s,;][^\n,;\t]{0,300}(?=\n)|)")
_CSV_RECORD = re.compile(r'(?![\s\ufeff]*?(?:[\r\n]|\Z))(?!\ufeff)(?:(?<![^,;\t\n])"(?:[^"]|""){0,2000}+"|[^\r\n])++')
_SPARSEST = 20
"""Objects that share so few keys are not the rows of one table."""
_WIDEST = 1000


class _Grid(NamedTuple):
    header: list[str]
    rows: Iterable[list[str]]
    span_of: Callable[[int, int], Span]
    above: list[tuple[Span | None, str]]
    """The headings, captions or keys that it stands under, outermost first."""


def tables_in(text: str, title: str, language: str) -> list[Table]:
    """Every table in a text, in order. `title` names the text."""
    if is_json(text):
        grids, mark = list(_record_grids(text, language)), "."
    else:
        grids = list(_pipe_grids(text)) or list(_csv_grids(text))
        mark = notation(detect(text[:5000], language)).decimal_mark if grids else "."
    tables = [_typed(grid, title, language, mark) for grid in grids if len(grid.header) <= _WIDEST]
    counts = Counter(table.heading for table in tables)
    for table in tables:  # The parts of a table that runs over pages have the same header and title.
        table.continues = counts[table.heading] > 1
    return tables


def sql_name(words: str) -> str:
    """The words as a name that SQL takes: "Unit price ($)" gives Unit_price, and "2024" gives _2024."""
    return re.sub(r"^(?=\d)", "_", "_".join(re.findall(r"[^\W_]+", words))[:60])


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is among those `taken`, which are in lower case."""
    return next(each for each in chain([name], map(f"{name}_{{}}".format, count(2))) if each.lower() not in taken)


def _typed(grid: _Grid, title: str, language: str, mark: str) -> Table:
    width = len(grid.header)
    rows = (row if len(row) == width else (row + [""] * width)[:width] for row in grid.rows)
    flat = list(map(intern, chain.from_iterable(rows)))  # A list for each row, or a copy of each cell, would be large.
    cells = [flat[place::width] for place in range(width)]
    marks = decimal_marks(cell for cell in islice(flat, SAMPLE * width) if len(cell) < 20)
    mark, labels = marks.pop() if len(marks) == 1 else mark, cells[0] * (len(cells[0]) <= SAMPLE)
    (note_span, note), columns = _table_note(grid, flat[0], language), dict[str, Column]()
    for header, own in zip(grid.header, cells, strict=True):
        name = unused(_column_name(header, language) or f"column{len(columns) + 1}", columns)
        columns[name.lower()] = Column(header, name, own, language, mark, *((note, labels) if columns else ()))
    titles = dict.fromkeys(filter(None, (title, *map(itemgetter(1), grid.above))))
    table = Table(". ".join(titles), list(columns.values()), grid.span_of, note_span)
    mark_totals(table)
    return table


def _column_name(header: str, language: str) -> str:
    """Without a scale, since SQL sees each number at its full size."""
    return sql_name(read_header(header, language).name if re.search(r"[(\[$€£]", header) else "") or sql_name(header)


def _table_note(grid: _Grid, first_cell: str, language: str) -> tuple[Span | None, str]:
    """The corner cell, or else the nearest line above the table, that gives a unit or a scale."""
    for span, text in [(None, grid.header[0])] * any(map(str.isalpha, first_cell)) + grid.above[::-1]:
        measure = read_header(text, language)
        if measure.scale > 1 or (measure.unit != PLAIN and ("(" in text or not measure.name)):
            return span, text
    return None, ""


def _by_line(spans: Iterable[Span]) -> Callable[[int, int], Span]:
    edges = array("q", chain.from_iterable(spans))
    return lambda row, _: (edges[2 * row + 2], edges[2 * row + 3])


def _pipe_grids(text: str) -> Iterator[_Grid]:
    headings: dict[int, tuple[Span | None, str]] = {}
    place = 0
    for header, _, spans in filter(attrgetter("rows"), pipe_tables(text)):
        for heading in _HEADING.finditer(text, place, header[0]):
            headings = {level: line for level, line in headings.items() if level < len(heading[1])}
            headings[len(heading[1])] = heading.span(2), heading[2].strip()
        near = _CAPTIONS.search(text, max(place, header[0] - 400), header[0])
        captions = [(near.span(line), near[line].strip("*_ \r")) for line in (1, 2) if near and near[line]]
        rows = (row_cells(text[start:end]) for start, end in chain([header], spans))
        yield _Grid(next(rows), rows, _by_line([header, *spans]), [*headings.values(), *captions])
        place = spans[-1][1]


def _csv_grids(text: str) -> Iterator[_Grid]:
    """A CSV file pasted into a call, perhaps under a caption: lines that all have the same number of values."""
    caption = next(_CSV_CAPTION.finditer(text))
    first = text[caption.end() : caption.end() + 5000].lstrip().partition("\n")[0].rstrip()
    delimiter = max("\t;,", key=first.count)
    if delimiter not in first or re.search(r"\w [^\W\d]{2,}[.!?]$", first):
        return
    lines = list(_CSV_RECORD.finditer(text, caption.end()))
    with suppress(csv.Error):  # A quotation mark that is never closed.
        records = csv.reader(map(itemgetter(0), lines), delimiter=delimiter, skipinitialspace=True)
        header, *rows = (list(map(str.strip, row)) for row in records)
        is_regular = len(rows) == len(lines) - 1 and set(map(len, rows)) == {len(header)}
        if is_regular and (len(rows) > 1 or len(header) > 3) and max(map(len, header)) < 120:
            above = caption.span(1), caption[1].strip("#\r ")
            yield _Grid(header, rows, _by_line(map(re.Match.span, lines)), [above])


def _record_grids(text: str, language: str) -> Iterator[_Grid]:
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
    header, absent = list(dict.fromkeys(chain(*records))), Ancestor("key", 0, 0, "")

    def span_of(row: int, column: int) -> Span:
        field = records[row].get(header[column], absent) if row >= 0 else absent
        return field.start, field.end

    if len(header) * len(records) <= _SPARSEST * sum(map(len, records)):
        rows = ([record.get(key, absent).text for key in header] for record in records)
        yield _Grid(header, rows, span_of, [(None, key) for key in path])
