"""The one kind of SELECT that the exact checks make: a figure over the rows that meet some conditions."""

import weakref
from collections.abc import Sequence
from decimal import Decimal
from sqlite3 import Connection
from typing import NamedTuple

from critic_mcp.tables import sandbox
from critic_mcp.tables.model import Column, Table

PERIOD_PARTS = ("its year", "its quarter", "its month", "its day")
"""Columns that every table has here. No column of its own has a space in its name."""
_databases: weakref.WeakKeyDictionary[Table, Connection] = weakref.WeakKeyDictionary()


class Condition(NamedTuple):
    name: str
    values: Sequence[object]
    sign: str = "IN"


def aggregate(table: Table, how: str, column: Column, where: Sequence[Condition]) -> tuple[Decimal | None, list[int]]:
    """The column's sum, avg, median, min, max or count, and its rows: those of the data, or else total rows."""
    db, names = _database_of(table), ", ".join([*(f"`{condition.name}`" for condition in where), "`is total`"])
    db.execute(f"CREATE INDEX IF NOT EXISTS [{names}] ON data ({names})")
    tests = "".join(f" AND `{name}` {sign} ({', '.join('?' * len(values))})" for name, values, sign in where)
    selected = f"SELECT {how}(`{column.name}`), group_concat(_rowid_) FROM data WHERE 1{tests}"
    sql = f"{selected} GROUP BY `is total` ORDER BY `is total`"
    for result, rows in db.execute(sql, [value for condition in where for value in condition.values]).fetchall():
        return None if result is None else Decimal(f"{result:.15g}"), sorted(map(int, rows.split(",")))
    return None, []


def _database_of(table: Table) -> Connection:
    if table not in _databases:
        db = _databases[table] = sandbox.new_database()
        weakref.finalize(table, db.close)
        kinds = {own.name: own.kind for own in table.columns} | dict.fromkeys(("is total", *PERIOD_PARTS), "number")
        added = map(table.totals.__contains__, range(table.size)), *zip(*table.periods, strict=True)
        sandbox.add_table(db, "data", kinds, [range(table.size), *(column.values for column in table.columns), *added])
    return _databases[table]
