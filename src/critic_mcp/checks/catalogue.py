"""The tables of the evidence, each under the name that a SELECT knows it by."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from critic_mcp.checks.model import Cited
from critic_mcp.documents.secrets import masked
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import gives_orders
from critic_mcp.results import ShownColumn, ShownTable
from critic_mcp.tables.model import Column, Table, Value, unit_name
from critic_mcp.tables.reading import sql_name, tables_in, unused
from critic_mcp.tables.sql import TOTALS

_RESERVED = re.compile(r"^(?=sqlite_|pragma_|(?:table|order|group|index|values|transaction|check|references)$)", re.I)
"""Matches the start of a likely name that SQLite keeps for itself."""
_MOST_QUOTED = 12
_MOST_COLUMNS = 60
_SAMPLE_ROWS = 3


class Sourced(NamedTuple):
    source: Source
    table: Table

    def cite(self, rows: Sequence[int], columns: Sequence[Column], first: Sequence[int] = ()) -> list[Cited]:
        """The note on units, the header and these rows. Of many rows, only those that come `first`, or three."""
        table = self.table
        rows = rows if len(rows) <= _MOST_QUOTED else first[:_MOST_QUOTED] or rows[:3]
        places = [table.columns.index(column) for column in (*table.labels[:1], *columns)] or [0]
        context = (table.note_span, table.span_of(-1, 0))
        spans = dict.fromkeys(table.span_of(row, place) for row in rows for place in places)
        cited = [Cited(self.source, span, is_context=True) for span in context if span]
        cited += [Cited(self.source, span) for span in spans]
        return [found for found in cited if self.source.text[slice(*found.span)].strip("| ")]


class Catalogue:
    def __init__(self, names: dict[str, str], language: str) -> None:
        self.names = names
        """For each name given so far, words that find its table again. The run saves these."""
        self._language = language
        self._read: dict[object, list[Sourced]] = {}

    def tables_of(self, sources: Iterable[Source]) -> list[Sourced]:
        """The tables in some texts, each of which is read only once."""
        found = []
        for source in sources:
            if (key := (source.place, source.sheet, source.page, source.text)) not in self._read:
                title = ". ".join(filter(None, (_stem(source), source.sheet, source.heading)))
                text = source.text if source.file or source.from_web else masked(source.text)
                self._read[key] = [Sourced(source, table) for table in tables_in(text, title, self._language)]
            found += self._read[key]
        return found

    def in_whole(self, piece: Sourced, row: int) -> tuple[Table, int]:
        """The longest table read so far that has this row of a piece of a file, and the row's place there."""
        cells = [column.cells[row] for column in piece.table.columns]
        alike = [
            found.table
            for tables in list(self._read.values())
            for found in tables
            if found.source.place == piece.source.place and found.table.headers == piece.table.headers
        ]
        for table in sorted(alike, key=lambda table: -table.size):
            for place, own in enumerate(zip(*(column.cells for column in table.columns), strict=True)):
                if list(own) == cells:
                    return table, place
        return piece.table, row

    def name_of(self, found: Sourced) -> str:
        """The name of its file or document, with that of its sheet or heading if another table has taken that."""
        source, table = found
        words = [table.title, *table.headers, *(c.cells[0] for c in table.columns[:5])]
        key = " ".join((source.file or source.url or "", *(word[:200] for word in words), str(table.size)))
        if known := next((name for name, other in self.names.items() if other == key), None):
            return known
        taken = {name.lower() + end for name in self.names for end in ("", TOTALS)}
        nearest = sql_name(table.title.rpartition(". ")[2])
        name = _RESERVED.sub("my_", sql_name(_stem(source)) or nearest or "data")
        longer = f"{name}_{nearest.strip('_')}" if name.lower() in taken and nearest not in ("", name) else name
        self.names[name := unused(longer, lambda each: each.lower() in taken)] = key
        return name

    def show(self, found: Sourced) -> ShownTable:
        table, name = found.table, self.name_of(found)
        columns = table.columns[:_MOST_COLUMNS]
        return ShownTable(
            name=name,
            title=". ".join(filter(None, (as_data(table.title[:200]), *remarks(table, name)))),
            rows=len(table.body),
            columns=[ShownColumn(name=c.name, type=c.kind, unit=unit_name(c.unit) or None) for c in columns],
            sample=[[_sampled(column.values[row]) for column in columns] for row in table.body[:_SAMPLE_ROWS]],
        )


def remarks(table: Table, name: str) -> list[str]:
    """What a reader of a sum or a rank over the table should know."""

    def listed(rows: set[int]) -> str:
        labels = dict.fromkeys(table.label_of(row) or "no label" for row in sorted(rows)[:50])
        return as_data("; ".join(list(labels)[:5]))

    found = [f"Its total rows ({listed(table.totals)}) are kept apart in {name}{TOTALS}"] if table.totals else []
    found += [f"It has rows that may sum up others ({listed(table.doubtful)})"] if table.doubtful else []
    found += ["Its rows do not add up to its totals"] * (not table.adds_up)
    return found + ["It may be only a part of a longer table"] * table.continues


def as_data(text: str) -> str:
    """The text, unless it addresses an assistant."""
    return "(left out)" if gives_orders(text) else text


def _sampled(value: Value) -> Value:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value and as_data(value)[:80]


def _stem(source: Source) -> str:
    return PurePosixPath(source.title).stem if re.search(r"\.[a-z]{2,8}$", source.title) else source.title
