"""Run one SELECT over tables in memory, read-only.

A model's query is run by this file as a program, because SQLite's memory limit holds for a whole process. It imports
only the standard library, so that it starts at once.
"""

import marshal
import math
import sqlite3
import statistics
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MOST_ROWS = 50
SECONDS = 5
_BYTES = 256 * 2**20
_LONGEST_VALUE = 1_000_000
_REFUSED = ("char", "load_extension", "random", "randomblob", "zeroblob", "fts3_tokenizer")


class _Median(list[float]):
    def step(self, value: Any) -> None:
        if isinstance(value, int | float):
            self.append(value)

    def finalize(self) -> Any:
        return statistics.median(self) if self else None


def new_database() -> sqlite3.Connection:
    """An empty database in memory, with the functions that not every SQLite has."""
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("PRAGMA temp_store = MEMORY")
    db.create_aggregate("median", 1, _Median)
    db.create_function("power", 2, lambda base, power: None if None in (base, power) else math.pow(base, power))
    db.create_function("sqrt", 1, lambda value: None if value is None else math.sqrt(value))
    return db


def add_table(db: sqlite3.Connection, name: str, kinds: Mapping[str, str], columns: Sequence[Iterable[Any]]) -> None:
    """Add a table. The first of `columns` has each row's place in its file, which becomes its rowid."""
    types = (f"`{column}` {'NUMERIC' if kind in ('number', 'year') else 'TEXT'}" for column, kind in kinds.items())
    db.execute(f"CREATE TABLE `{name}` ({', '.join(f'{typed} COLLATE NOCASE' for typed in types)})")
    insert = f"INSERT INTO `{name}` (_rowid_, `{'`, `'.join(kinds)}`) VALUES (?{', ?' * len(kinds)})"
    db.executemany(insert, zip(*columns, strict=True))


def read_only(db: sqlite3.Connection, sql: str, filters: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The result, the columns read, and the rows of a table that each of `filters` selects (None for all)."""
    read: set[tuple[str, str]] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and first and not first.startswith(("sqlite_", "pragma_")):
            read.add((first, second or ""))
            return sqlite3.SQLITE_OK
        allowed = action == sqlite3.SQLITE_SELECT or (action == sqlite3.SQLITE_FUNCTION and second not in _REFUSED)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    end = time.process_time() + SECONDS
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    db.set_authorizer(authorize)
    db.set_progress_handler(lambda: time.process_time() > end, 10_000)
    try:
        cursor = db.execute(sql)
        fetched = cursor.fetchmany(MOST_ROWS + 1)
    except (sqlite3.Error, MemoryError) as error:
        causes = {"interrupted": f"it took over {SECONDS} seconds of processor time", "": "it needs too much memory"}
        return {"error": causes.get(str(error), str(error))}
    rows = [[str(value)[:200] if isinstance(value, str | bytes) else value for value in row] for row in fetched]
    result = {"header": [column[0] for column in cursor.description or ()], "rows": rows, "read": sorted(read)}
    return result | {"used": [(table, _rowids(db, query)) for table, query in filters]}


def _rowids(db: sqlite3.Connection, query: str) -> list[int] | None:
    try:
        return [row[0] for row in db.execute(query)] if query else None
    except (sqlite3.Error, MemoryError):
        return None


if __name__ == "__main__":
    asked, database = marshal.loads(sys.stdin.buffer.read()), new_database()
    for table, packed in asked.pop("tables").items():
        add_table(database, table, *packed)
    database.execute(f"PRAGMA hard_heap_limit = {_BYTES}")
    marshal.dump(read_only(database, asked["sql"], asked["filters"]), sys.stdout.buffer)
