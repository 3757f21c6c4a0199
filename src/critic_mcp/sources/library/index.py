"""The user's files as evidence: an FTS5 index that is brought up to date at each call."""

import asyncio
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from critic_mcp.documents.formats.document import notice
from critic_mcp.errors import SetupError, UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.words import terms
from critic_mcp.ports import Call, now
from critic_mcp.sources.library import storage
from critic_mcp.sources.library.entries import EMPTY, Entry, entry_of, reader_version
from critic_mcp.sources.library.folders import walk
from critic_mcp.sources.library.worker import Worker
from critic_mcp.store.database import Database

_SECONDS_A_FILE = 600
_PIECES_A_COMMIT = 200
_MOST_NAMED = 10
_MOST_CACHED = 100_000_000
"""In characters."""


@dataclass
class _Survey:
    readable: int = 0
    problems: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    """Worth naming only when there is nothing else."""


class Documents:
    def __init__(self, roots: Sequence[Path], home: Path) -> None:
        self._roots = list(dict.fromkeys(root.resolve() for root in roots))
        self._database = Database(home / "index.sqlite3", storage.FORMAT, storage.SCHEMA)
        self._refreshing: asyncio.Task[_Survey] | None = None
        self._worker = Worker()
        self._wholes: dict[int, Source] = {}
        """The exact checks parse a whole table or file once, and know it again by its identity."""

    def check(self) -> None:
        for root in self._roots:
            if not os.path.exists(root):  # noqa: PTH110  `Path.exists` raises for a folder that we may not enter.
                raise SetupError(f"The documents path {_shown(root)} does not exist. Correct --docs or CRITIC_DOCS.")

    async def refresh(self, call: Call, *, only_source: bool) -> None:
        """Calls share one pass, which outlives any of them: a large first index is ready for the next call."""
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._database.run(self._refresh))
        call.progress("Indexing documents")
        survey = await asyncio.shield(self._refreshing)
        problems = survey.problems if survey.readable else survey.problems + survey.empty
        if not survey.readable:
            empty = f"No readable document was found in {', '.join(map(_shown, self._roots))}."
            if only_source:
                raise SetupError(" ".join([empty, *problems[:3], "Correct --docs or CRITIC_DOCS."]))
            call.warn(empty)
        for problem in problems[:_MOST_NAMED]:
            call.warn(problem)
        if len(problems) > _MOST_NAMED:
            call.warn(f"{len(problems) - _MOST_NAMED} more files could not be read, or only in part.")

    async def lookup(self, query: str, language: str, without: Path | None) -> list[Source]:
        match = _any_term(query, language)
        found = (
            await self._database.run(lambda db: storage.best_pieces(db, match, self._scope(without))) if match else []
        )
        return list(map(_source, found))

    async def tables(self, query: str, language: str, without: Path | None) -> list[Source]:
        match = _any_term(query, language)
        return await self._whole(lambda db: storage.best_tables(db, match, self._scope(without))) if match else []

    async def files(self, word: str, without: Path | None) -> list[Source]:
        return await self._whole(lambda db: storage.files_with(db, word, self._scope(without)))

    async def aclose(self) -> None:
        self._worker.interrupt()
        if self._refreshing:
            await asyncio.gather(self._refreshing, return_exceptions=True)
        await self._database.aclose()

    def _scope(self, without: Path | None) -> storage.Scope:
        return storage.Scope(list(map(os.fsencode, self._roots)), os.fsencode(without.resolve()) if without else b"")

    async def _whole(self, find: Callable[[sqlite3.Connection], list[int]]) -> list[Source]:
        def work(db: sqlite3.Connection) -> list[Source]:
            numbers = find(db)
            if sum(len(source.text) for source in self._wholes.values()) > _MOST_CACHED:
                self._wholes = {number: self._wholes[number] for number in numbers if number in self._wholes}
            for number in numbers:
                if number not in self._wholes and (stored := storage.whole(db, number)):
                    self._wholes[number] = _source(stored)
            return [self._wholes[number] for number in numbers if number in self._wholes]

        return await self._database.run(work)

    def _refresh(self, db: sqlite3.Connection) -> _Survey:
        survey = _Survey()
        with closing(self._worker), suppress(InterruptedError):
            for root in self._roots:
                self._refresh_root(db, root, survey)
        return survey

    def _refresh_root(self, db: sqlite3.Connection, root: Path, survey: _Survey) -> None:
        def name_of(path: Path) -> str:
            return _shown(path.relative_to(root.parent))

        def unreadable(path: Path, cause: str) -> None:
            named = survey.empty if cause == EMPTY and path != root else survey.problems
            named.append(f"Could not read {name_of(path)}: {cause}.")

        key = os.fsencode(root)
        known = storage.known_files(db, key)
        changed: list[tuple[bytes, str, Entry]] = []
        for path, status in walk(root, unreadable):
            self._stop_if_closing()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {reader_version()}"
            state = known.pop(os.fsencode(path), None)
            if state is None or state.stamp != stamp:
                entry = self._read(path, name_of(path))
                changed.append((os.fsencode(path), stamp, entry))
                state = storage.Known(stamp, entry.problem, entry.warnings)
                # A slow file is saved at once, so that a call which runs out of time still makes progress.
                if self._worker.is_running or sum(1 + len(each.pieces) for *_, each in changed) >= _PIECES_A_COMMIT:
                    storage.write(db, key, changed, [], self._stop_if_closing)
                    changed = []
            if state.problem and (path.suffix or path == root):
                unreadable(path, state.problem)
            survey.problems += (notice(name_of(path), warning) for warning in state.warnings)
            survey.readable += not state.problem
        if changed or known:
            storage.write(db, key, changed, list(known), self._stop_if_closing)

    def _read(self, path: Path, name: str) -> Entry:
        try:
            return self._worker.run(partial(entry_of, name=name), path, _SECONDS_A_FILE)
        except UnreadableError as error:
            return Entry(str(error))

    def _stop_if_closing(self) -> None:
        if self._worker.interrupted:
            raise InterruptedError


def _any_term(query: str, language: str) -> str:
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(query, language)))[:40])


def _source(stored: str) -> Source:
    return Source(**json.loads(stored), kind="document", retrieved_at=now().isoformat())


def _shown(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
