"""Answer a model's SELECT over named tables."""

import marshal
import re
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from critic_mcp.errors import InputError
from critic_mcp.quantities.notation import unit_name
from critic_mcp.tables import sandbox
from critic_mcp.tables.model import Column, Table, Value
from critic_mcp.tables.statement import Select

LONGEST = 2000
TOTALS = "_totals"
"""After a table's name, this names the table of its total rows."""
_PATIENCE = 30
"""Seconds by the clock. The query's own limit is on processor time."""


class Use(NamedTuple):
    """Some rows and columns of a table, under the name that a query knows them by."""

    name: str
    table: Table
    rows: list[int]
    columns: list[Column]


class Selected(NamedTuple):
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
    data = [Use(name, table, table.body, table.columns) for name, table in tables.items()]
    parts = data + [Use(name + TOTALS, table, sorted(table.totals), columns) for name, table, _, columns in data]
    names = [part.name for part in parts] + [column.name for part in data for column in part.columns]
    statement = Select(sql, set(map(str.lower, names)))
    named = {part.name.lower(): part for part in parts if part.name.lower() in statement.words}
    reply = _in_sandbox(statement, named)
    if "error" in reply:
        raise InputError(f"The query failed: {reply['error'].rstrip('.')}. {_help(list(named.values()) or data)}")
    return _selected(reply, named, statement.own_figures(known))


def _in_sandbox(statement: Select, named: Mapping[str, Use]) -> dict[str, Any]:
    tables = {name: _packed(part, statement) for name, part in named.items()}
    sent = marshal.dumps({"tables": tables, "sql": statement.sql, "filters": list(statement.filters(named))})
    command = [sys.executable, "-I", "-S", sandbox.__file__]
    try:
        done = subprocess.run(command, input=sent, capture_output=True, timeout=_PATIENCE, check=True)
    except subprocess.SubprocessError:
        return {"error": "it needs too much time or memory"}
    return dict(marshal.loads(done.stdout))


def _packed(part: Use, statement: Select) -> tuple[dict[str, str], list[Sequence[Value]]]:
    """The kinds and the values of the columns that a statement may read, of which SQL needs at least one."""
    read = [c for c in part.columns if statement.reads_all or c.name.lower() in statement.words] or part.columns[-1:]
    return {c.name: c.kind for c in read}, [part.rows, *(list(map(c.values.__getitem__, part.rows)) for c in read)]


def _selected(reply: dict[str, Any], named: Mapping[str, Use], own: set[float] | None) -> Selected:
    rows = reply["rows"][: sandbox.MOST_ROWS]
    uses = [_narrowed(part, reply) for name, part in named.items() if name in dict(reply["read"])]
    computed = [value for value in chain(*rows) if uses and own is not None and not _is_among(value, own)]
    header = [re.sub(r"`|\* 1\.0 (?=/)| (?=[(),.])|(?<=[(.]) ", "", name) for name in reply["header"]]
    return Selected(header, rows, len(rows) < len(reply["rows"]), uses, computed)


def _narrowed(part: Use, reply: dict[str, Any]) -> Use:
    """With only the rows that the query picked, and the columns that it read."""
    name = part.name.lower()
    picked = [part.rows if rows is None else rows for own, rows in reply["used"] if own == name] or [part.rows]
    columns = [column for column in part.columns if (name, column.name) in reply["read"]]
    return Use(part.name, part.table, sorted(set(chain(*picked))), columns)


def _is_among(value: Value, figures: set[float]) -> bool:
    """Whether a value is one of the figures, or is a text with digits that may have been made of them."""
    if isinstance(value, str):
        return any(f"{figure:.15g}" in value.replace(",", "") for figure in figures)
    return value is not None and abs(value) in figures


def _help(parts: Sequence[Use]) -> str:
    listed = []
    for name, _, _, columns in parts[:8]:
        typed = (f'"{own.name}" {own.kind} {unit_name(own.unit)}'.strip() for own in columns[:40])
        listed.append(f"{name} ({', '.join(typed)})")
    return f"Write one SQLite SELECT over: {'; '.join(listed)}." if listed else "The evidence has no table to query."
