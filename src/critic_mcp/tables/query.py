"""The one kind of query that the exact checks make: a figure over the rows that meet some conditions."""

import weakref
from collections.abc import Sequence
from decimal import Decimal
from sqlite3 import Connection
from typing import NamedTuple

from critic_mcp.tables import sandbox
from critic_mcp.tables.model import Column, Table

_databases: weakref.WeakKeyDictionary[Table, Connection] = weakref.WeakKeyDictionary()


class Condition(NamedTuple):
    column: Column
    test: str
    """SQL that follows the column's name, such as "> 400"."""

    @classmethod
    def among(cls, column: Column, values: Sequence[object]) -> "Condition":
        return cls(column, "IN ('" + "', '".join(str(value).replace("'", "''") for value in values) + "')")


class Group(NamedTuple):
    label: str
    value: Decimal | None
    rows: list[int]


class Query(NamedTuple):
    table: Table
    how: str
    """sum, avg, median, min, max or count."""
    column: Column | None
    where: tuple[Condition, ...] = ()
    by: Column | None = None
    of_totals: bool = False
    """Whether it is over the total rows, and not the data."""

    def run(self) -> list[Group]:
        """One group for each value of `by`, or one in all. Empty if no row meets the conditions."""
        db, name = _database(self.table), "totals" if self.of_totals else "data"
        for column, _ in self.where[:1]:
            db.execute(f"CREATE INDEX IF NOT EXISTS `{name} {column.name}` ON {name} (`{column.name}`)")
        key, measured = (f"`{column.name}`" if column else "''" for column in (self.by, self.column))
        where = " AND ".join(f"`{column.name}` {test}" for column, test in self.where) or "1"
        sql = f"SELECT {key}, {self.how}({measured}), group_concat(_rowid_) FROM {name} WHERE {where} GROUP BY 1"
        return [
            Group(str(label), None if value is None else Decimal(f"{value:.15g}"), sorted(map(int, rows.split(","))))
            for label, value, rows in db.execute(sql)
        ]


def _database(table: Table) -> Connection:
    if table not in _databases:
        db, kinds = sandbox.new_database(), {column.name: column.kind for column in table.columns}
        values = [column.values for column in table.columns]
        for name, rows in (("data", table.body), ("totals", sorted(table.totals))):
            sandbox.add_table(db, name, kinds, ((row, *(own[row] for own in values)) for row in rows))
        _databases[table] = db
        weakref.finalize(table, db.close)
    return _databases[table]
