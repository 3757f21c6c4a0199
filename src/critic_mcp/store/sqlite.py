"""The default store: one SQLite file in CRITIC_HOME."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from critic_mcp.store.database import Database, transaction

FORMAT = 1
_SCHEMA = [
    "CREATE TABLE records (key TEXT PRIMARY KEY, expires REAL NOT NULL, value BLOB NOT NULL)",
    "CREATE INDEX records_by_expiry ON records (expires)",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, expires REAL NOT NULL, value INTEGER NOT NULL)",
    "CREATE TABLE queues (ticket INTEGER PRIMARY KEY, name TEXT, holder TEXT, expires REAL, UNIQUE (name, holder))",
]
_SWEEP_SECONDS = 60


class SqliteStore:
    def __init__(self, home: Path) -> None:
        self._database = Database(home / "store.sqlite3", FORMAT, _SCHEMA)
        self._swept = 0.0

    async def get(self, key: str) -> bytes | None:
        query = "SELECT value FROM records WHERE key = ? AND expires > ?"
        row = await self._database.run(lambda db: db.execute(query, (key, time.time())).fetchone())
        return bytes(row[0]) if row else None

    async def put(self, key: str, value: bytes, seconds: float) -> None:
        def work(db: sqlite3.Connection) -> None:
            now = time.time()
            db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (key, now + seconds, value))
            if now - self._swept > _SWEEP_SECONDS:
                self._swept = now
                db.execute("DELETE FROM records WHERE expires <= ?", (now,))
                db.execute("DELETE FROM counters WHERE expires <= ?", (now,))

        await self._database.run(work)

    async def queue(self, name: str, holder: str, seconds: float) -> int:
        def work(db: sqlite3.Connection) -> int:
            with transaction(db):
                now = time.time()
                db.execute("DELETE FROM queues WHERE expires <= ?", (now,))
                [(ticket,)] = db.execute(
                    "INSERT INTO queues (name, holder, expires) VALUES (?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET expires = excluded.expires RETURNING ticket",
                    (name, holder, now + seconds),
                )
                [(ahead,)] = db.execute("SELECT count(*) FROM queues WHERE name = ? AND ticket < ?", (name, ticket))
                return int(ahead)

        return await self._database.run(work)

    async def leave(self, name: str, holder: str) -> None:
        query = "DELETE FROM queues WHERE name = ? AND holder = ?"
        await self._database.run(lambda db: db.execute(query, (name, holder)).close())

    async def add(self, amounts: Mapping[str, int], limits: Mapping[str, int], seconds: float) -> str | None:
        def work(db: sqlite3.Connection) -> str | None:
            with transaction(db):
                totals = {name: _counter(db, name) + amount for name, amount in amounts.items()}
                for name, limit in limits.items():
                    if amounts.get(name, 0) > 0 and totals[name] > limit:
                        return name
                rows = [(name, time.time() + seconds, total) for name, total in totals.items()]
                db.executemany("INSERT OR REPLACE INTO counters VALUES (?, ?, ?)", rows)
                return None

        return await self._database.run(work)

    async def counters(self, names: Sequence[str]) -> list[int]:
        return await self._database.run(lambda db: [_counter(db, name) for name in names])

    async def aclose(self) -> None:
        await self._database.aclose()


def _counter(db: sqlite3.Connection, name: str) -> int:
    row = db.execute("SELECT value FROM counters WHERE name = ? AND expires > ?", (name, time.time())).fetchone()
    return int(row[0]) if row else 0
