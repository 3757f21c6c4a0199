"""Make grids from a text's tables and records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from critic_mcp.checks.tables.grid import Grid
from critic_mcp.documents.model import Ancestor, Block, Span, Table
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.passages import Source

_RULE = re.compile(r"^ *\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)? *\r?$", re.M)
_BORDER = re.compile(r"(?<!\\)\|")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_OWNER = "(owner)"
_SPARSEST = 20
"""Objects that share so few keys are not the rows of one table."""


def grids_in(source: Source, language: str) -> list[Grid]:
    """Every table and every kind of record in a text."""
    if not (_RULE.search(source.text) or source.text.lstrip("\ufeff \t\r\n").startswith(("{", "["))):
        return []
    found = blocks(source.text, language)
    firsts = {block.cell.table: block for block in reversed(found) if block.cell}
    tables = [grid_of(source, table, block, language) for table, block in reversed(firsts.items())]
    return tables + list(_records(source, [block for block in found if block.kind == "field"], language))


def grid_of(source: Source, table: Table, block: Block, language: str) -> Grid:
    """`block` is any of the table's cells."""
    above = [((line.start, line.end), line.text) for line in block.ancestry if line.kind != "header"]
    return Grid(source, table.rows[0], table.rows[1:], lambda row, _: table.row_spans[row + 1], above, language)


def whole_table(source: Source, language: str) -> list[Grid]:
    """A table from the library, which has one row a line. It may be far too long for the Markdown parser."""
    rule = _RULE.search(source.text)
    if not rule or source.text.lstrip().startswith(("{", "[")):
        return grids_in(source, language)
    top = place = source.text.rfind("\n", 0, rule.start() - 1) + 1
    rows: list[list[str]] = []
    spans: list[Span] = []
    for line in source.text[top:].split("\n"):
        if "|" not in line:
            break
        if place != rule.start():
            rows.append(_cells(line))
            spans.append((place, place + len(line.rstrip())))
        place += len(line) + 1
    if len(rows) < 2:
        return []
    width = len(rows[0])
    body = [row if len(row) == width else (row + [""] * width)[:width] for row in rows[1:]]
    above = [((block.start, block.end), block.text) for block in blocks(source.text[:top], language)]
    return [Grid(source, rows[0], body, lambda row, _: spans[row + 1], above, language)]


def _cells(line: str) -> list[str]:
    line = line.strip().removeprefix("|")
    if "\\" in line or "*" in line:
        return [
            _ESCAPE.sub(r"\1", cell.strip().removeprefix("**").removesuffix("**")) for cell in _BORDER.split(line)[:-1]
        ]
    return [cell.strip() for cell in line.removesuffix("|").split("|")]


def _records(source: Source, fields: Sequence[Block], language: str) -> Iterator[Grid]:
    """The objects under one path are the rows of a table, and their keys are its header."""
    kinds: dict[tuple[str, ...], dict[int, dict[str, Ancestor]]] = defaultdict(dict)
    for block in fields:
        keys = [line for line in block.ancestry if line.kind == "key"]
        if not keys or keys[-1].start != block.start:
            continue  # An item of a list.
        record = kinds[tuple(key.text for key in keys[:-1])].setdefault(block.group, {})
        # The name of the record that this one is part of is a label of the row.
        for owner in (line for line in block.ancestry if line.kind == "heading" and line.start < block.group):
            record[_OWNER] = owner
        record[keys[-1].text] = Ancestor("key", block.start, block.end, _value(source.text[keys[-1].end : block.end]))
    for path, objects in kinds.items():
        records = list(objects.values())
        header = list(dict.fromkeys(key for record in records for key in record))
        if len(header) * len(records) <= _SPARSEST * sum(map(len, records)):
            yield _record_grid(source, path, header, records, language)


def _record_grid(
    source: Source, path: tuple[str, ...], header: list[str], records: list[dict[str, Ancestor]], language: str
) -> Grid:
    def span_of(row: int, column: int) -> Span:
        field = records[row].get(header[column]) if row >= 0 else None
        return (field.start, field.end) if field else (0, 0)

    rows = [[record[key].text if key in record else "" for key in header] for record in records]
    return Grid(source, header, rows, span_of, [(None, key) for key in path], language, is_record=True)


def _value(written: str) -> str:
    """What follows a key, as text. A number keeps its digits."""
    written = written.lstrip(": \t\r\n")
    return json.loads(written, strict=False) if written.startswith('"') else written


def mark_continued(grids: Sequence[Grid]) -> None:
    """A table may go on in another with the same header and the same title, as over the pages of a report."""
    alike: dict[object, list[Grid]] = defaultdict(list)
    for grid in grids:
        alike[grid.source.place, grid.setting, tuple(label.text for label in grid.header)].append(grid)
    for found in alike.values():
        for grid in found:
            grid.continues = grid.continues or len(found) > 1
