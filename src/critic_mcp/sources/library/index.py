"""The user's files as evidence: an FTS5 index that is brought up to date at each call."""

import asyncio
import json
import os
import re
import sqlite3
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

from critic_mcp.documents.formats.files import Sheet, read_file
from critic_mcp.documents.reading import blocks
from critic_mcp.errors import SetupError, UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.detection import detect
from critic_mcp.languages.words import terms
from critic_mcp.ports import Call, now
from critic_mcp.quantities.dates import dateline
from critic_mcp.sources.library.folders import walk
from critic_mcp.store.database import Database, transaction

FORMAT = 1
_SCHEMA = [
    "CREATE TABLE files (id INTEGER PRIMARY KEY, root BLOB, path BLOB, stamp TEXT, problem TEXT, UNIQUE (root, path))",
    "CREATE TABLE pieces (id INTEGER PRIMARY KEY, file INTEGER, source TEXT)",
    "CREATE INDEX pieces_by_file ON pieces (file)",
    "CREATE VIRTUAL TABLE piece_terms USING fts5 (terms, tokenize = \"ascii tokenchars '.,'\")",
]
_PIECE_SIZE = 1200
_PIECES_FOUND = 8
_FILES_A_COMMIT = 100
_MOST_NAMED = 10


class Documents:
    def __init__(self, roots: Sequence[Path], home: Path) -> None:
        self._roots = list(dict.fromkeys(root.resolve() for root in roots))
        self._database = Database(home / "index.sqlite3", FORMAT, _SCHEMA)
        self._refreshing: asyncio.Task[tuple[int, list[str]]] | None = None
        self._closing = threading.Event()

    def check(self) -> None:
        for root in self._roots:
            if not os.path.exists(root):  # noqa: PTH110  `Path.exists` raises for a folder that we may not enter.
                raise SetupError(f"The documents path {_shown(root)} does not exist. Correct --docs or CRITIC_DOCS.")

    async def refresh(self, call: Call, *, only_source: bool) -> None:
        """Calls share one pass, which outlives any of them: a large first index is ready for the next call."""
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._database.run(self._refresh))
        call.progress("Indexing documents")
        readable, problems = await asyncio.shield(self._refreshing)
        if not readable:
            empty = f"No readable document was found in {', '.join(map(_shown, self._roots))}."
            if only_source:
                raise SetupError(" ".join([empty, *problems[:3], "Correct --docs or CRITIC_DOCS."]))
            call.warn(empty)
        for problem in problems[:_MOST_NAMED]:
            call.warn(problem)
        if len(problems) > _MOST_NAMED:
            call.warn(f"{len(problems) - _MOST_NAMED} more files could not be read.")

    async def lookup(self, query: str, language: str, without: Path | None) -> list[Source]:
        match = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(query, language)))[:40])
        if not match:
            return []

        def work(db: sqlite3.Connection) -> list[str]:
            statement = f"""
                SELECT source FROM piece_terms JOIN pieces ON pieces.id = piece_terms.rowid
                JOIN files ON files.id = pieces.file
                WHERE piece_terms MATCH ? AND path != ? AND root IN ({",".join("?" * len(self._roots))})
                ORDER BY rank LIMIT {_PIECES_FOUND}"""
            left_out = os.fsencode(without.resolve()) if without else b""
            return [row[0] for row in db.execute(statement, (match, left_out, *map(os.fsencode, self._roots)))]

        rows = await self._database.run(work)
        return [Source(**json.loads(row), kind="document", retrieved_at=now().isoformat()) for row in rows]

    async def aclose(self) -> None:
        self._closing.set()
        if self._refreshing:
            await asyncio.gather(self._refreshing, return_exceptions=True)
        await self._database.aclose()

    def _refresh(self, db: sqlite3.Connection) -> tuple[int, list[str]]:
        problems: list[str] = []
        return sum(self._refresh_root(db, root, problems) for root in self._roots), problems

    def _refresh_root(self, db: sqlite3.Connection, root: Path, problems: list[str]) -> int:
        def unreadable(path: Path, cause: str) -> None:
            problems.append(f"Could not read {_shown(path.relative_to(root.parent))}: {cause}.")

        key = os.fsencode(root)
        known = {row[0]: row[1:] for row in db.execute("SELECT path, stamp, problem FROM files WHERE root = ?", (key,))}
        changed: list[tuple[bytes, str, str | None, list[tuple[str, str]]]] = []
        readable = 0
        for path, status in walk(root, unreadable):
            if self._closing.is_set():
                return readable
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            indexed, problem = known.pop(os.fsencode(path), (None, None))
            if indexed != stamp:
                try:
                    problem, pieces = None, list(_pieces(path, _shown(path.relative_to(root.parent))))
                except UnreadableError as error:
                    problem, pieces = str(error), []
                changed.append((os.fsencode(path), stamp, problem, pieces))
            if problem and (path.suffix or path == root):
                unreadable(path, problem)
            readable += not problem
            if len(changed) >= _FILES_A_COMMIT:
                _write(db, key, changed, [])
                changed = []
        if changed or known:
            _write(db, key, changed, list(known))
        return readable


def _write(
    db: sqlite3.Connection,
    root: bytes,
    changed: list[tuple[bytes, str, str | None, list[tuple[str, str]]]],
    removed: list[bytes],
) -> None:
    with transaction(db):
        for path in (*removed, *(entry[0] for entry in changed)):
            for (file,) in db.execute(
                "DELETE FROM files WHERE root = ? AND path = ? RETURNING id", (root, path)
            ).fetchall():
                db.execute("DELETE FROM piece_terms WHERE rowid IN (SELECT id FROM pieces WHERE file = ?)", (file,))
                db.execute("DELETE FROM pieces WHERE file = ?", (file,))
        for path, stamp, problem, pieces in changed:
            file = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (root, path, stamp, problem)).lastrowid
            for source, indexed in pieces:
                piece = db.execute("INSERT INTO pieces VALUES (NULL, ?, ?)", (file, source)).lastrowid
                db.execute("INSERT INTO piece_terms (rowid, terms) VALUES (?, ?)", (piece, indexed))


def _pieces(path: Path, name: str) -> Iterator[tuple[str, str]]:
    """Each piece of a file as stored JSON, with the terms that find it."""
    published = None
    for sheet in read_file(path):
        language = detect(sheet.text)
        published = published or dateline(sheet.text, language)
        line_starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", sheet.text))]
        for start, end, heading in _cuts(sheet, language):
            first, last = bisect_right(line_starts, start), bisect_right(line_starts, end)
            lines = sheet.lines[first - 1 : last] if sheet.lines else list(range(first, last + 1))
            text = sheet.text[start:end]
            source = {"text": text, "title": name.rpartition("/")[2], "file": name, "page": sheet.page}
            stored = source | {"lines": [] if sheet.page else lines, "heading": heading, "published": published}
            yield json.dumps(stored), " ".join(terms(f"{source['title']} {heading} {text}", language))


def _cuts(sheet: Sheet, language: str) -> Iterator[tuple[int, int, str]]:
    """Cut between paragraphs where possible, and never inside a table, whose cells need its header."""
    start, heading, title, group = 0, "", "", -1
    for block in blocks(sheet.text, language) if len(sheet.text) > _PIECE_SIZE else ():
        title = title or (block.text[:100] if block.kind == "heading" else "")
        size = block.start - start
        if block.kind != "cell" and size > _PIECE_SIZE * (1 if block.group != group else 3):
            line_start = sheet.text.rfind("\n", start, block.start) + 1
            cut = line_start if block.group != group and line_start else block.start
            yield start, cut, heading
            start, heading = cut, " — ".join(dict.fromkeys(filter(None, (title, block.nearest("heading")[:100]))))
        group = block.group
    yield start, len(sheet.text), heading


def _shown(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
