"""A versioned SQLite file that several processes can share, used from a thread of its own."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from critic_mcp.errors import ProviderError, SetupError

T = TypeVar("T")
_BUSY_SECONDS = 10


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


class Database:
    def __init__(self, path: Path, version: int, schema: list[str]) -> None:
        self._path, self._version, self._schema = path, version, schema
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=path.stem)
        self._connection: sqlite3.Connection | None = None

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    async def aclose(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)
        self._thread.shutdown()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self._connection = self._connection or self._open()
            return work(self._connection)
        except (sqlite3.Error, OSError) as error:
            self._close()
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                raise ProviderError(f"Another process holds {self._path}. Try again in a moment.") from None
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise SetupError(
                    f"{self._path} is damaged ({error}). Delete it, and a new one is made; "
                    "or set CRITIC_HOME to another folder."
                ) from None
            raise SetupError(
                f"Cannot write to {self._path.parent} ({getattr(error, 'strerror', None) or error}). "
                "Set CRITIC_HOME to a folder you can write to."
            ) from None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():  # Touching an open database would drop this process's locks on it.
            self._path.touch(mode=0o600)
        connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            _use_write_ahead_log(connection)
            with transaction(connection):
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version > self._version:
                    raise SetupError(
                        f"{self._path} is from a newer critic-mcp. Upgrade, or set CRITIC_HOME to another folder."
                    )
                if version == 0:
                    for statement in (*self._schema, f"PRAGMA user_version = {self._version}"):
                        connection.execute(statement)
        except BaseException:
            connection.close()
            raise
        return connection

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for its lock when two processes make this switch at once, so we do."""
    give_up = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA synchronous = NORMAL")
