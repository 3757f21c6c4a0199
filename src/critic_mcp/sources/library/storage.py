"""The index's tables, and the statements that write and search them."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from critic_mcp.sources.library.entries import Entry
from critic_mcp.store.database import transaction

FORMAT = 1
_TERMS = "USING fts5 (terms, tokenize = \"ascii tokenchars '.,'\")"
SCHEMA = [
    "CREATE TABLE files (id INTEGER PRIMARY KEY, root BLOB, path BLOB, stamp TEXT, problem TEXT, UNIQUE (root, path))",
    "CREATE TABLE pieces (id INTEGER PRIMARY KEY, file INTEGER, source TEXT)",
    "CREATE INDEX pieces_by_file ON pieces (file)",
    f"CREATE VIRTUAL TABLE piece_terms {_TERMS}",
]
_ADDED = [
    "CREATE TABLE IF NOT EXISTS readings (file INTEGER PRIMARY KEY, small INTEGER, warnings TEXT)",
    # An id is never used twice, so that it can key a cache.
    "CREATE TABLE IF NOT EXISTS wholes (id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, kind TEXT, source TEXT)",
    "CREATE INDEX IF NOT EXISTS wholes_by_file ON wholes (file)",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS table_terms {_TERMS}",
    # A trigger also serves an older critic-mcp that shares the index and knows nothing of these tables.
    """CREATE TRIGGER IF NOT EXISTS forget_file AFTER DELETE ON files BEGIN
        DELETE FROM readings WHERE file = old.id;
        DELETE FROM wholes WHERE file = old.id;
    END""",
]
"""Added to an index of format 1 in place, since nothing that it has changes."""
_PIECES_FOUND = 8
_TABLES_FOUND = 6
_FILES_COMPARED = 50


class Scope(NamedTuple):
    """The files that a search may use."""

    roots: Sequence[bytes]
    without: list[bytes]

    @property
    def condition(self) -> str:
        return f"path NOT IN ({','.join('?' * len(self.without))}) AND root IN ({','.join('?' * len(self.roots))})"

    @property
    def values(self) -> tuple[bytes, ...]:
        return *self.without, *self.roots


class File(NamedTuple):
    id: int
    root: bytes
    path: bytes


class Known(NamedTuple):
    stamp: str
    problem: str | None
    warnings: list[str]


def known_files(db: sqlite3.Connection, root: bytes) -> dict[bytes, Known]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'forget_file'").fetchone():
        with transaction(db):
            for statement in _ADDED:
                db.execute(statement)
    statement = "SELECT path, stamp, problem, warnings FROM files LEFT JOIN readings ON file = id WHERE root = ?"
    return {row[0]: Known(row[1], row[2], json.loads(row[3] or "[]")) for row in db.execute(statement, (root,))}


def store_entries(
    db: sqlite3.Connection, root: bytes, changed: Sequence[tuple[bytes, str, Entry]], check: Callable[[], None]
) -> None:
    """Store each path with its stamp and its entry. `check` may raise, to undo a long write."""
    with transaction(db):
        for path, stamp, entry in changed:
            _delete(db, "root = ? AND path = ?", root, path)
            file = db.execute(
                "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (root, path, stamp, entry.problem)
            ).lastrowid
            db.execute("INSERT INTO readings VALUES (?, ?, ?)", (file, entry.small, json.dumps(entry.warnings)))
            for source, terms in entry.pieces:
                check()
                piece = db.execute("INSERT INTO pieces VALUES (NULL, ?, ?)", (file, source)).lastrowid
                db.execute("INSERT INTO piece_terms (rowid, terms) VALUES (?, ?)", (piece, terms))
            for source, terms in entry.tables:
                table = db.execute("INSERT INTO wholes VALUES (NULL, ?, 'table', ?)", (file, source)).lastrowid
                db.execute("INSERT INTO table_terms (rowid, terms) VALUES (?, ?)", (table, terms))
            if entry.whole:
                db.execute("INSERT INTO wholes VALUES (NULL, ?, 'file', ?)", (file, entry.whole))


def forget_missing(db: sqlite3.Connection, root: bytes, paths: Collection[bytes]) -> bool:
    """Delete these paths of `root`, and every folder that no longer exists. Returns whether there were any."""
    roots = [other for (other,) in db.execute("SELECT DISTINCT root FROM files") if not os.path.lexists(other)]
    if not (paths or roots):
        return False
    with transaction(db):
        for other in roots:
            _delete(db, "root = ?", other)
        for path in paths:  # A file that was deleted also goes from any other folder that took it in.
            _delete(db, "path = ? AND (root = ? OR ?)", path, root, not os.path.lexists(path))
    return True


def _delete(db: sqlite3.Connection, condition: str, *values: object) -> None:
    for (file,) in db.execute(f"SELECT id FROM files WHERE {condition}", values).fetchall():
        db.execute("DELETE FROM piece_terms WHERE rowid IN (SELECT id FROM pieces WHERE file = ?)", (file,))
        db.execute("DELETE FROM table_terms WHERE rowid IN (SELECT id FROM wholes WHERE file = ?)", (file,))
        db.execute("DELETE FROM pieces WHERE file = ?", (file,))
        db.execute("DELETE FROM files WHERE id = ?", (file,))


def wipe_deleted(db: sqlite3.Connection) -> None:
    """Deleted text lingers in the search tables' old segments, in free pages and in the log. Clear all three."""
    for table in ("piece_terms", "table_terms"):
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def all_files(db: sqlite3.Connection, scope: Scope) -> list[File]:
    statement = f"SELECT id, root, path FROM files WHERE problem IS NULL AND {scope.condition} ORDER BY path"
    return [File(*row) for row in db.execute(statement, scope.values)]


def files_like(db: sqlite3.Connection, match: str, size: int, scope: Scope) -> list[File]:
    """The files that match and are not far longer than `size` characters, those with the best piece first."""
    ranked = db.execute(
        f"""SELECT files.id, root, path FROM piece_terms JOIN pieces ON pieces.id = piece_terms.rowid
        JOIN files ON files.id = pieces.file WHERE piece_terms MATCH ? AND {scope.condition} ORDER BY rank""",
        (match, *scope.values),
    )
    length = "SELECT sum(length(json_extract(source, '$.text'))) FROM pieces WHERE file = ?"
    best = list(dict.fromkeys(map(File._make, ranked)))[:_FILES_COMPARED]
    return [file for file in best if db.execute(length, (file.id,)).fetchone()[0] < 4 * size]


def all_pieces(db: sqlite3.Connection, match: str, phrase: str, scope: Scope) -> list[str]:
    """The first few hundred pieces that match, in reading order. A long table's amounts are only in its text."""
    statement = f"""SELECT source FROM pieces JOIN files ON files.id = file WHERE {scope.condition}
        AND (pieces.id IN (SELECT rowid FROM piece_terms WHERE piece_terms MATCH ?)
            OR instr(lower(json_extract(source, '$.text')), lower(?)))
        ORDER BY path, pieces.id LIMIT 300"""
    return [row[0] for row in db.execute(statement, (*scope.values, match, f"| {phrase} "))]


def pieces_of(db: sqlite3.Connection, file: int) -> list[str]:
    return [row[0] for row in db.execute("SELECT source FROM pieces WHERE file = ? ORDER BY id", (file,))]


def table_ids(db: sqlite3.Connection, file: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM wholes WHERE file = ? AND kind = 'table'", (file,))]


def best_pieces(db: sqlite3.Connection, match: str, scope: Scope) -> list[str]:
    """The best file's first, and each file's in reading order. A small file comes whole."""
    ranked = db.execute(
        f"""SELECT pieces.id, pieces.file, small FROM piece_terms JOIN pieces ON pieces.id = piece_terms.rowid
        JOIN files ON files.id = pieces.file LEFT JOIN readings ON readings.file = files.id
        WHERE piece_terms MATCH ? AND {scope.condition} ORDER BY rank""",
        (match, *scope.values),
    ).fetchmany(_PIECES_FOUND * 50)
    by_file: dict[tuple[int, bool], list[int]] = {}
    order = []
    for place, (piece, file, small) in enumerate(ranked):
        own = by_file.setdefault((file, small), [])
        # So that one long file cannot crowd out the others, its later pieces wait for their turn.
        order.append((len(own) >= (1 if small else _PIECES_FOUND - 3), place, piece))
        own.append(piece)
    chosen = {piece for _, _, piece in sorted(order)[:_PIECES_FOUND]}
    found: list[str] = []
    for (file, small), pieces in by_file.items():
        if wanted := chosen.intersection(pieces):
            which = f"file = {file}" if small else f"id IN ({','.join(map(str, wanted))})"
            found += (row[0] for row in db.execute(f"SELECT source FROM pieces WHERE {which} ORDER BY id"))
    return found


def best_tables(db: sqlite3.Connection, match: str, scope: Scope) -> list[int]:
    statement = f"""SELECT wholes.id FROM table_terms JOIN wholes ON wholes.id = table_terms.rowid
        JOIN files ON files.id = file WHERE table_terms MATCH ? AND {scope.condition}
        ORDER BY rank LIMIT {_TABLES_FOUND}"""
    return [row[0] for row in db.execute(statement, (match, *scope.values))]


def files_with(db: sqlite3.Connection, word: str, scope: Scope) -> list[int]:
    """A stored source holds its file's name as well as its text."""
    statement = f"""SELECT wholes.id FROM wholes JOIN files ON files.id = file
        WHERE kind = 'file' AND {scope.condition} AND instr(source, ?) ORDER BY path"""
    return [row[0] for row in db.execute(statement, (*scope.values, json.dumps(word, ensure_ascii=False)[1:-1]))]


def whole(db: sqlite3.Connection, number: int) -> str | None:
    row = db.execute("SELECT source FROM wholes WHERE id = ?", (number,)).fetchone()
    return row[0] if row else None
