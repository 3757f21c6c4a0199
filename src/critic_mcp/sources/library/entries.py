"""What the index keeps of one file. Made in the worker for a large file, so it holds only plain values."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from critic_mcp.documents.formats.document import Part
from critic_mcp.documents.formats.registry import read_file
from critic_mcp.documents.secrets import is_key, masked
from critic_mcp.errors import UnreadableError
from critic_mcp.languages.detection import detect
from critic_mcp.languages.words import terms
from critic_mcp.quantities.dates import dateline
from critic_mcp.sources.library.folders import SECRET
from critic_mcp.sources.library.pieces import SMALL, pieces_and_tables

EMPTY = "it is empty"
_IN_FULL = 1000
"""Past this many pieces, or about 20,000 rows, a table is indexed only by its labels. SQL still reads every cell."""


@dataclass
class Entry:
    problem: str | None = None
    warnings: list[str] = field(default_factory=list)
    small: bool = False
    pieces: list[tuple[str, str]] = field(default_factory=list)
    """Each a `Source` as JSON, with the terms that find it."""
    tables: list[tuple[str, str]] = field(default_factory=list)
    whole: str | None = None
    """For text and source code, all of it as one `Source`."""


@cache
def reader_version() -> str:
    """Changes with the code that reads and cuts files, so that nobody has to remember to raise it."""
    digest = sha256(version("critic-mcp").encode())
    for package in ("documents", "documents.formats", "sources.library", "languages", "quantities"):
        for module in sorted(files(f"critic_mcp.{package}").iterdir(), key=lambda module: module.name):
            digest.update(module.read_bytes() if module.name.endswith((".py", ".toml")) else b"")
    return digest.hexdigest()[:12]


def entry_of(path: Path, name: str) -> Entry:
    try:
        document = read_file(path)
        if any(is_key(part.text) for part in document.parts):
            return Entry(SECRET)
        parts = [replace(part, text=masked(part.text)) for part in document.parts]
        blacked_out = any(new.text != old.text for new, old in zip(parts, document.parts, strict=True))
        return _of_parts(parts, document.warnings + ["passwords or tokens were left out"] * blacked_out, name)
    except UnreadableError as error:
        return Entry(str(error))
    except RecursionError:
        return Entry("it is nested too deeply; flatten it")


def _of_parts(parts: list[Part], warnings: list[str], name: str) -> Entry:
    entry = Entry(warnings=warnings, small=sum(len(part.text) for part in parts) <= SMALL)
    title, published = name.rpartition("/")[2], None

    def stored(part: Part) -> str:
        source: dict[str, object] = {"text": part.text, "title": title, "file": name, "published": published}
        if part.unit == "line":
            source["lines"] = part.numbers or list(range(1, len(part.starts) + 1))
        elif part.unit != "row":
            source[part.unit] = part.number(0)
        return json.dumps(source | {"sheet": part.sheet, "cells": part.cells}, ensure_ascii=False)

    for part in parts or [Part("")]:
        if part.unit == "line" and not part.cells and part.syntax != "json":
            entry.whole = stored(part)
        if not part.text.strip():
            continue
        language = detect(part.text)
        published = published or (dateline(part.text, language) if part.syntax == "markdown" else None)
        pieces, tables = pieces_and_tables(part, language)
        about = f"{title} {part.sheet or ''}"
        for place, piece in enumerate(pieces):
            entry.pieces.append((stored(piece), _piece_terms(about, piece.text, language, place >= _IN_FULL)))
        entry.tables += ((stored(table), _table_terms(about, table.text, language)) for table in tables)
    entry.problem = None if entry.pieces else EMPTY
    return entry


def _piece_terms(about: str, text: str, language: str, is_far: bool) -> str:
    return " ".join(terms(f"{about} {_labels(text) if is_far and text.endswith('|') else text}", language))


def _table_terms(about: str, text: str, language: str) -> str:
    """Its titles and header, and the labels of its first rows."""
    return " ".join(terms(f"{about} {text[:500].partition('---')[0]} {_labels(text[:1_000_000])}", language))


def _labels(rows: str) -> str:
    """Each word, year and code of some rows, once. Amounts do not say what a row is about."""
    words = dict.fromkeys(rows.replace("|", " ").split())
    return " ".join([word for word in words if not word[0].isdigit() or (len(word) > 3 and word.isdigit())])
