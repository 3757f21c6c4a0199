"""Answer a model's SELECT over named tables."""

import json
import re
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from critic_mcp.errors import InputError
from critic_mcp.tables import sandbox
from critic_mcp.tables.model import Column, Table, Value, unit_name
from critic_mcp.tables.statement import Select

LONGEST = 2000
TOTALS = "_totals"
"""After a table's name, this names the table of its total rows."""
_PATIENCE = 30
"""Seconds by the clock. The query's own limit is on processor time."""


@dataclass(frozen=True)
class Use:
    """Some rows and columns of a table, under the name that a query knows them by."""

    name: str
    table: Table
    rows: list[int]
    columns: list[Column]


@dataclass(frozen=True)
class Selected:
    header: list[str]
    rows: list[list[Value]]
    is_cut: bool
    """Whether there were more rows."""
    uses: list[Use]
    computed: list[Value]
    """The values in `rows` that come from the tables, and not from the query itself."""


def run_select(sql: str, tables: Mapping[str, Table], known: Collection[float] = ()) -> Selected:
    """The result of one SELECT, which may calculate with the `known` figures. A bad one raises `InputError`."""
    if len(sql) > LONGEST:
        raise InputError(f"The query is over {LONGEST:,} characters long. Split it into smaller steps.")
    parts = [
        Use(name + end, table, rows, table.columns)
        for name, table in tables.items()
        for end, rows in _data_and_totals(table)
    ]
    names = {part.name.lower() for part in parts} | {c.name.lower() for part in parts for c in part.columns}
    statement = Select.read(sql, names)
    named = {part.name.lower(): part for part in parts if part.name.lower() in statement.words}
    reply = _in_sandbox(
        {"tables": list(map(_packed, named.values())), "sql": statement.sql, "filters": [*statement.filters(named)]}
    )
    if "error" in reply:
        raise InputError(f"The query failed: {reply['error'].rstrip('.')}. {_help(list(named.values()) or parts[::2])}")
    return _selected(reply, named, statement.own_figures(known))


def _data_and_totals(table: Table) -> list[tuple[str, list[int]]]:
    return [("", table.body), (TOTALS, sorted(table.totals))]


def _selected(reply: dict[str, Any], named: Mapping[str, Use], own: set[float] | None) -> Selected:
    rows, read = reply["rows"][: sandbox.MOST_ROWS], dict(reply["read"])
    uses = [_narrowed(part, reply) for name, part in named.items() if name in read]
    computed = [value for row in rows for value in row if not _is_among(value, own)] if uses and own is not None else []
    header = [re.sub(r"`|\* 1\.0 (?=/)| (?=[(),.])|(?<=[(.]) ", "", name) for name in reply["header"]]
    return Selected(header, rows, len(rows) < len(reply["rows"]), uses, computed)


def _packed(part: Use) -> dict[str, Any]:
    kinds, values = {c.name: c.kind for c in part.columns}, [[c.values[row] for row in part.rows] for c in part.columns]
    return {"name": part.name.lower(), "kinds": kinds, "columns": [part.rows, *values]}


def _in_sandbox(request: dict[str, Any]) -> dict[str, Any]:
    command, sent = [sys.executable, "-I", "-S", sandbox.__file__], json.dumps(request).encode()
    try:
        done = subprocess.run(command, input=sent, capture_output=True, timeout=_PATIENCE, check=True)
    except subprocess.SubprocessError:
        return {"error": "it needs too much time or memory"}
    return dict(json.loads(done.stdout))


def _narrowed(part: Use, reply: dict[str, Any]) -> Use:
    """With only the rows that the query picked, and the columns that it read."""
    name = part.name.lower()
    picked = [part.rows if rows is None else rows for own, rows in reply["used"] if own == name] or [part.rows]
    columns = [column for column in part.columns if [name, column.name] in reply["read"]]
    return Use(part.name, part.table, sorted(set().union(*picked)), columns)


def _is_among(value: Value, figures: set[float]) -> bool:
    """Whether a value is one of the figures, or is a text with digits that may have been made of them."""
    if isinstance(value, str):
        return any(f"{figure:.15g}" in value.replace(",", "") for figure in figures)
    return value is not None and abs(value) in figures


def _help(parts: Sequence[Use]) -> str:
    def described(column: Column) -> str:
        return " ".join(filter(None, (f'"{column.name}"', column.kind, unit_name(column.unit))))

    listed = [f"{part.name} ({', '.join(map(described, part.columns[:40]))})" for part in parts[:8]]
    return f"Write one SQLite SELECT over: {'; '.join(listed)}." if listed else "The evidence has no table to query."
