"""The user's files as one call's evidence: some folders of the index, less the text that is being checked."""

import asyncio
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from critic_mcp.documents.formats.registry import is_prose
from critic_mcp.errors import SetupError
from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.words import terms
from critic_mcp.ports import Call
from critic_mcp.sources.library import storage
from critic_mcp.sources.library.index import Index, as_source, name_of, readable_path

_MOST_NAMED = 10
_SENTENCES_TRIED = 40


class Documents:
    def __init__(self, index: Index, roots: Sequence[Path], checked: Path | None = None) -> None:
        """Raises `SetupError` for a missing path now, and not after a model has been downloaded."""
        self._index, self._roots = index, list(dict.fromkeys(root.resolve() for root in roots))
        self._scope = storage.Scope(list(map(os.fsencode, self._roots)), [os.fsencode(checked)] if checked else [])
        for root in self._roots:
            if not os.path.exists(root):  # noqa: PTH110  `Path.exists` raises for a folder that we may not enter.
                raise SetupError(
                    f"The documents path {readable_path(root)} does not exist. Correct --docs or CRITIC_DOCS."
                )

    async def refresh(self, call: Call, *, only_source: bool) -> None:
        call.progress("Indexing documents")
        surveys = await asyncio.shield(asyncio.gather(*map(self._index.refresh, self._roots)))
        problems = [problem for survey in surveys for problem in survey.problems]
        if not any(survey.readable for survey in surveys):
            problems += (problem for survey in surveys for problem in survey.empty)
            empty = f"No readable document was found in {', '.join(map(readable_path, self._roots))}."
            if only_source:
                raise SetupError(" ".join([empty, *problems[:3], "Correct --docs or CRITIC_DOCS."]))
            call.warn(empty)
        for problem in problems[:_MOST_NAMED]:
            call.warn(problem)
        if len(problems) > _MOST_NAMED:
            call.warn(f"{len(problems) - _MOST_NAMED} more files could not be read, or only in part.")

    async def leave_out_versions(self, original: Original) -> list[str]:
        tried = original.blocks[:: 1 + len(original.blocks) // _SENTENCES_TRIED]
        openings = (terms(original.text[block.start : block.end], original.language)[:3] for block in tried)
        match = _any_of([" ".join(opening) for opening in openings if opening])

        def versions(db: sqlite3.Connection) -> list[storage.File]:
            found = []
            for file in storage.files_like(db, match, len(original.text), self._scope):
                path = Path(os.fsdecode(file.path))
                if is_prose(path) or not path.suffix:  # A table that was copied from a data file is checked against it.
                    text = "\n\n".join(as_source(piece).text for piece in storage.pieces_of(db, file.id))
                    found += [file] * original.has_version(text, path.stem, picked=file.path == file.root)
            return found

        found = await self._index.read(versions) if match else []
        self._scope.without.extend(file.path for file in found)
        return list(map(_name, found))

    async def lookup(self, query: str, language: str) -> list[Source]:
        match = _any_of(terms(query, language))
        found = await self._index.read(lambda db: storage.best_pieces(db, match, self._scope)) if match else []
        return list(map(as_source, found))

    async def tables(self, query: str, language: str) -> list[Source]:
        match = _any_of(terms(query, language))
        return await self._index.wholes(lambda db: storage.best_tables(db, match, self._scope)) if match else []

    async def files(self, word: str) -> list[Source]:
        return await self._index.wholes(lambda db: storage.files_with(db, word, self._scope))

    async def find(self, phrase: str, language: str) -> list[Source]:
        match = _any_of([" ".join(terms(phrase, language))])
        found = await self._index.read(lambda db: storage.all_pieces(db, match, phrase, self._scope))
        return list(map(as_source, found))

    async def names(self) -> list[str]:
        return list(await self._by_name())

    async def pieces(self, name: str) -> list[Source]:
        file = (await self._by_name())[name]
        return list(map(as_source, await self._index.read(lambda db: storage.pieces_of(db, file))))

    async def tables_in(self, name: str) -> list[Source]:
        file = (await self._by_name())[name]
        return await self._index.wholes(lambda db: storage.table_ids(db, file))

    async def _by_name(self) -> dict[str, int]:
        return {_name(file): file.id for file in await self._index.read(lambda db: storage.all_files(db, self._scope))}


def _name(file: storage.File) -> str:
    return name_of(Path(os.fsdecode(file.path)), Path(os.fsdecode(file.root)))


def _any_of(phrases: Sequence[str]) -> str:
    return " OR ".join(f'"{phrase}"' for phrase in list(dict.fromkeys(phrases))[:40])
