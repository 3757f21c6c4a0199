"""The index of the user's files: SQLite with FTS5, brought up to date at each call."""

import asyncio
import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from critic_mcp.documents.formats.document import notice
from critic_mcp.errors import UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.ports import now
from critic_mcp.sources.library import storage
from critic_mcp.sources.library.entries import EMPTY, Entry, entry_of, reader_version
from critic_mcp.sources.library.folders import SECRET, walk
from critic_mcp.sources.library.worker import Worker
from critic_mcp.store.database import Database

T = TypeVar("T")
_SECONDS_A_FILE = 600
_PIECES_A_COMMIT = 200
_MOST_CACHED = 100_000_000
"""In characters."""


@dataclass
class Survey:
    """What a pass over one folder found."""

    root: Path
    readable: int = 0
    problems: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    """Worth naming only when there is nothing else."""

    def unreadable(self, path: Path, cause: str) -> None:
        named = self.empty if cause == EMPTY and path != self.root else self.problems
        named.append(f"{'Left out' if cause == SECRET else 'Could not read'} {name_of(path, self.root)}: {cause}.")

    def count(self, path: Path, state: storage.Known) -> None:
        if state.problem and (path.suffix or path == self.root or state.problem == SECRET):
            self.unreadable(path, state.problem)
        self.problems += (notice(name_of(path, self.root), warning) for warning in state.warnings)
        self.readable += not state.problem


class Index:
    def __init__(self, home: Path) -> None:
        # Two connections, so that one call's look-ups do not wait for another's folder to be indexed.
        self._writer, self._reader = (
            Database(home / "index.sqlite3", storage.FORMAT, storage.SCHEMA) for _ in range(2)
        )
        self._refreshing: dict[Path, asyncio.Task[Survey]] = {}
        self._worker = Worker()
        self._wholes: dict[int, Source] = {}
        """The exact checks parse a whole table or file once, and know it again by its identity."""

    def refresh(self, root: Path) -> asyncio.Task[Survey]:
        """Calls share one pass, which outlives any of them: a large first index is ready for the next call."""
        self._refreshing = {path: task for path, task in self._refreshing.items() if not task.done()}
        if root not in self._refreshing:
            self._refreshing[root] = asyncio.create_task(self._writer.run(partial(self._survey, root)))
        return self._refreshing[root]

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await self._reader.run(work)

    async def wholes(self, find: Callable[[sqlite3.Connection], list[int]]) -> list[Source]:
        """The whole tables or files whose ids `find` gives."""

        def work(db: sqlite3.Connection) -> list[Source]:
            numbers = find(db)
            if sum(len(source.text) for source in self._wholes.values()) > _MOST_CACHED:
                self._wholes = {number: self._wholes[number] for number in numbers if number in self._wholes}
            for number in numbers:
                if number not in self._wholes and (stored := storage.whole(db, number)):
                    self._wholes[number] = as_source(stored)
            return [self._wholes[number] for number in numbers if number in self._wholes]

        return await self.read(work)

    async def aclose(self) -> None:
        self._worker.interrupt()
        await asyncio.gather(*self._refreshing.values(), return_exceptions=True)
        await self._reader.aclose()
        await self._writer.aclose()

    def _survey(self, root: Path, db: sqlite3.Connection) -> Survey:
        survey = Survey(root)
        with closing(self._worker), suppress(InterruptedError):
            before = storage.known_files(db, os.fsencode(root))
            after = self._update(db, survey, before)
            gone = storage.forget_missing(db, os.fsencode(root), before.keys() - after.keys())
            if gone or any(after[path].stamp != state.stamp for path, state in before.items()):
                storage.wipe_deleted(db)
        return survey

    def _update(
        self, db: sqlite3.Connection, survey: Survey, known: dict[bytes, storage.Known]
    ) -> dict[bytes, storage.Known]:
        """Read the files that are new or changed. Returns the state of every file that is there."""
        found: dict[bytes, storage.Known] = {}
        changed: list[tuple[bytes, str, Entry]] = []
        for path, status in walk(survey.root, survey.unreadable):
            self._stop_if_closing()
            key, stamp = (
                os.fsencode(path),
                f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {reader_version()}",
            )
            if key in known and known[key].stamp == stamp:
                found[key] = known[key]
            else:
                entry = self._read_file(path, name_of(path, survey.root))
                changed.append((key, stamp, entry))
                found[key] = storage.Known(stamp, entry.problem, entry.warnings)
                # A slow file is saved at once, so that a call which runs out of time still makes progress.
                if self._worker.is_running or sum(1 + len(each.pieces) for *_, each in changed) >= _PIECES_A_COMMIT:
                    storage.store_entries(db, os.fsencode(survey.root), changed, self._stop_if_closing)
                    changed = []
            survey.count(path, found[key])
        if changed:
            storage.store_entries(db, os.fsencode(survey.root), changed, self._stop_if_closing)
        return found

    def _read_file(self, path: Path, name: str) -> Entry:
        try:
            return self._worker.run(partial(entry_of, name=name), path, _SECONDS_A_FILE)
        except UnreadableError as error:
            return Entry(str(error))

    def _stop_if_closing(self) -> None:
        if self._worker.interrupted:
            raise InterruptedError


def as_source(stored: str) -> Source:
    return Source(**json.loads(stored), kind="document", retrieved_at=now().isoformat())


def name_of(path: Path, root: Path) -> str:
    """A file's name in results, which starts with that of the folder it was found in."""
    return readable_path(path.relative_to(root.parent))


def readable_path(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
