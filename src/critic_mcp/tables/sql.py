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
from critic_mcp.tables.statement import Statement

LONGEST = 2000
TOTALS = "_totals"
"""After a table's name, this names the table of its total rows."""
_PATIENCE = 30
"""Seconds by the clock. The query's own limit is on processor time."""


@dataclass(frozen=True)
class Use:
    """What a query read of one table."""

    name: str
    table: Table
    rows: list[int]
    columns: list[Column]


@dataclass(frozen=True)
class Result:
    header: list[str]
    rows: list[list[Value]]
    is_cut: bool
    """Whether there were more rows."""
    uses: list[Use]
    computed: list[Value]
    """The values in `rows` that come from the tables, and not from the query itself."""


def select(sql: str, tables: Mapping[str, Table], known: Collection[float] = ()) -> Result:
    """The result of one SELECT, which may calculate with the `known` figures. A bad one raises `InputError`."""
    if len(sql) > LONGEST:
        raise InputError(f"The query is over {LONGEST:,} characters long. Split it into smaller steps.")
    parts = {name.lower() + end: (name + end, table) for name, table in tables.items() for end in (TOTALS, "")}
    statement = Statement.read(sql, {*parts, *(c.name.lower() for table in tables.values() for c in table.columns)})
    words = statement.words
    named = {key: part for key, part in parts.items() if key in words}
    rows = {key: table.body if name in tables else sorted(table.totals) for key, (name, table) in named.items()}
    data = [_packed(key, table, rows[key]) for key, (_, table) in named.items()]
    reply = _run({"tables": data, "sql": statement.sql, "filters": list(statement.filters(named))})
    if "error" in reply:
        raise InputError(f"The query failed: {reply['error'].rstrip('.')}. {_help(dict(named.values()) or tables)}")
    read = {key for key, _ in reply["read"]}
    uses = [_use(key, *named[key], rows[key], reply) for key in named if key in read]
    shown = reply["rows"][: sandbox.MOST_ROWS]
    own = statement.own_figures(known) if uses else None
    computed = [] if own is None else [value for row in shown for value in row if not _is_among(value, own)]
    header = [re.sub(r"`|\* 1\.0 (?=/)| (?=[(),.])|(?<=[(.]) ", "", name) for name in reply["header"]]
    return Result(header, shown, len(shown) < len(reply["rows"]), uses, computed)


def _packed(name: str, table: Table, rows: Sequence[int]) -> dict[str, Any]:
    columns = [[column.values[row] for row in rows] for column in table.columns]
    return {"name": name, "kinds": {column.name: column.kind for column in table.columns}, "columns": [rows, *columns]}


def _run(request: dict[str, Any]) -> dict[str, Any]:
    command, sent = [sys.executable, "-I", "-S", sandbox.__file__], json.dumps(request).encode()
    try:
        done = subprocess.run(command, input=sent, capture_output=True, timeout=_PATIENCE, check=True)
    except subprocess.SubprocessError:
        return {"error": "it needs too much time or memory"}
    return dict(json.loads(done.stdout))


def _use(key: str, name: str, table: Table, every_row: list[int], reply: dict[str, Any]) -> Use:
    picked = [every_row if rows is None else rows for own, rows in reply["used"] if own == key] or [every_row]
    columns = [column for column in table.columns if [key, column.name] in reply["read"]]
    return Use(name, table, sorted({row for rows in picked for row in rows}), columns)


def _is_among(value: Value, figures: set[float]) -> bool:
    """Whether a value is one of the figures, or is a text with digits that may have been made of them."""
    if isinstance(value, str):
        return any(f"{figure:.15g}" in value.replace(",", "") for figure in figures)
    return value is not None and abs(value) in figures


def _help(tables: Mapping[str, Table]) -> str:
    def described(column: Column) -> str:
        return " ".join(filter(None, (f'"{column.name}"', column.kind, unit_name(column.unit))))

    listed = [f"{name} ({', '.join(map(described, table.columns[:40]))})" for name, table in list(tables.items())[:8]]
    return f"Write one SQLite SELECT over: {'; '.join(listed)}." if listed else "The evidence has no table to query."
