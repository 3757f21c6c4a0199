"""The tables of the evidence: each typed once, and under the name that a SELECT knows it by."""

import re
import weakref
from collections.abc import Iterable, Sequence
from itertools import product, starmap
from typing import NamedTuple

from critic_mcp.checks.model import Cited
from critic_mcp.documents.secrets import masked
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import gives_orders
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.reading import sql_name, tables_in, unused
from critic_mcp.tables.sql import TOTALS

_RESERVED = re.compile(r"^(?=sqlite_|pragma_|(?:table|order|group|index|values|transaction|check|references)$)", re.I)
"""Matches the start of a likely name that SQLite keeps for itself."""
MOST_QUOTED = 12
_typed: dict[tuple[int, str], list[Table]] = {}
"""Kept as long as their source is. The library keeps its own from call to call."""


class Sourced(NamedTuple):
    source: Source
    table: Table

    def cite(self, rows: Sequence[int], columns: Sequence[Column]) -> list[Cited]:
        """The note on units, the header and these rows; of many rows, only three."""
        source, table = self
        places = [*map(table.columns.index, (*table.labels[:1], *columns))] or [0]
        spans = starmap(table.span_of, product(rows if len(rows) <= MOST_QUOTED else rows[:3], places))
        context = [Cited(source, span, is_context=True) for span in (table.note_span, table.span_of(-1, 0)) if span]
        cited = context + [Cited(source, span) for span in dict.fromkeys(spans)]
        return [found for found in cited if source.text[slice(*found.span)].strip("| ")]


def tables_of(sources: Iterable[Source], language: str) -> list[Sourced]:
    return [Sourced(source, table) for source in sources for table in _read_once(source, language)]


def _read_once(source: Source, language: str) -> list[Table]:
    if (key := (id(source), language)) not in _typed:
        title = ". ".join(filter(None, (_bare_title(source), source.sheet, source.heading)))
        _typed[key] = tables_in(source.text if source.file or source.from_web else masked(source.text), title, language)
        weakref.finalize(source, _typed.pop, key, None)
    return _typed[key]


def name_in_sql(found: Sourced, names: dict[str, str]) -> str:
    """The name of a table's file or document, with that of its sheet or heading if another table has taken that.

    `names` has each name given so far, with words that find its table again. A new one is added.
    """
    source, table = found
    words = [table.title, *(c.header for c in table.columns), *(c.cells[0] for c in table.columns[:5])]
    key = " ".join((source.file or source.url or "", *(word[:200] for word in words), str(table.size)))
    if key not in names.values():
        names[_new_name(found, {name.lower() + end for name, end in product(names, ("", TOTALS))})] = key
    return list(names)[list(names.values()).index(key)]


def _new_name(found: Sourced, taken: set[str]) -> str:
    nearest = sql_name(found.table.title.rpartition(". ")[2])
    name = _RESERVED.sub("my_", sql_name(_bare_title(found.source)) or nearest or "data")
    is_longer = name.lower() in taken and nearest not in ("", name)
    return unused(f"{name}_{nearest.strip('_')}" if is_longer else name, taken)


def remarks(table: Table, name: str) -> list[str]:
    """What a reader of a sum or a rank over the table should know."""

    def listed(rows: set[int]) -> str:
        labels = dict.fromkeys(table.label_of(row) or "no label" for row in sorted(rows)[:50])
        return as_data("; ".join(list(labels)[:5]))

    applies = {
        f"Its total rows ({listed(table.totals)}) are kept apart in {name}{TOTALS}": table.totals,
        f"It has rows that may sum up others ({listed(table.doubtful)})": table.doubtful,
        "Its rows do not add up to its totals": not table.adds_up,
        "It may be only a part of a longer table": table.continues,
    }
    return list(filter(applies.get, applies))


def as_data(text: str) -> str:
    """The text, unless it addresses an assistant."""
    return "(left out)" if gives_orders(text) else text


def _bare_title(source: Source) -> str:
    """Without a file's folder and suffix."""
    return re.sub(r"^(?:.*/)?(.+)\.[a-z]{2,8}$", r"\1", source.title[:500])
