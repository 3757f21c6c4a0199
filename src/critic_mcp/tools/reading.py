"""read_sources: list a run's sources with their sections and tables, read one, or find a phrase."""

import json
import re
from bisect import bisect_right
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from itertools import chain

from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import overwritten
from critic_mcp.errors import InputError
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather.run import Run
from critic_mcp.languages.words import fingerprint
from critic_mcp.requests import ReadRequest
from critic_mcp.results import Section, ShownSource, SourcesResult

_ROOM = 24_000
"""The characters of text on a page. With its ids and titles, the page then fits every client."""
_FILES_A_PAGE = 30
_MOST_SECTIONS = 300
_MOST_MATCHES = 40
_NEAR_MATCHES = 8
_MOST_SEARCHED = 200
"""Pieces of files, each of about a paragraph or two."""
_HEADING = re.compile(r"(?m)^ {0,3}(#{1,6})[ \t]+(.+?)[ \t#]*$")
_Path = tuple[str, ...]
"""A section's heading, after those that it stands under."""


@dataclass(frozen=True)
class _Entry:
    """One of the user's files, or a document or a page that the run holds."""

    id: str
    title: str
    held: Source | None = None


async def read_sources(
    run: Run, rulings: Rulings, request: ReadRequest, start: int
) -> tuple[SourcesResult, int | None]:
    """The page that begins at `start`, and where the next one begins if there is more."""
    entries = await _entries(run)
    entry = _entry_asked_for(entries, request)
    if request.find:
        return await _found(run, rulings, request.find, entry), None
    if entry:
        return await _text_of(run, rulings, entry, request.section, start)
    return await _listing(run, entries, start)


async def _entries(run: Run) -> list[_Entry]:
    """In an order that later calls only add to, so that an id keeps its meaning."""
    given, pages = (_held(run, kind) for kind in ("document", "page"))
    files = [(name, None) for name in await run.library.names()] if run.library else []
    return [_Entry(f"s{number}", *entry) for number, entry in enumerate([*given, *files, *pages], 1)]


def _held(run: Run, kind: str) -> list[tuple[str, Source]]:
    return [(source.title or source.site or "", source) for source in _own_sources(run) if source.kind == kind]


def _own_sources(run: Run) -> list[Source]:
    """Those that the run holds whole, which the pieces of a file are not."""
    return [source for source in run.state.sources if not (source.file or run.pool.is_copy(source))]


def _entry_asked_for(entries: Sequence[_Entry], request: ReadRequest) -> _Entry | None:
    if request.source:
        return _entry_named(entries, request.source)
    if not request.section:
        return None
    return entries[0] if len(entries) == 1 else _entry_named(entries, request.section.partition(".")[0])


def _entry_named(entries: Sequence[_Entry], name: str) -> _Entry:
    wanted = name.strip().casefold()
    found = [entry for entry in entries if wanted in (entry.id, entry.title.casefold())]
    found = found or [entry for entry in entries if f"/{entry.title}".casefold().endswith(f"/{wanted}")]
    if len(found) != 1:
        raise InputError(f"{name[:100]!r} does not name one source. Leave out `source` and `section` to see their ids.")
    return found[0]


async def _pieces(run: Run, entry: _Entry) -> list[Source]:
    if entry.held:
        return [entry.held]
    return await run.library.pieces(entry.title) if run.library else []


def _sections_in(piece: Source) -> dict[int, _Path]:
    """The sections of a piece, by where they start. With no heading, a page, slide or sheet is one."""
    places = {"page": piece.page, "slide": piece.slide, "sheet": piece.sheet}
    found = {0: tuple(f"{name} {place}" for name, place in places.items() if place)}
    prose = overwritten(piece.text, ((fence.start, fence.end) for fence in fences(piece.text)))
    above: list[re.Match[str]] = []
    for heading in _HEADING.finditer(prose):
        above = [*(outer for outer in above if len(outer[1]) < len(heading[1])), heading]
        found[heading.start()] = tuple(line[2][:120] for line in above)
    return found


def _outline(entry: _Entry, pieces: Sequence[Source]) -> dict[str, _Path]:
    paths = dict.fromkeys(path for piece in pieces for path in _sections_in(piece).values() if path)
    return {f"{entry.id}.{number}": path for number, path in enumerate(paths, 1)}


def _shown(entry: _Entry, outline: dict[str, _Path]) -> ShownSource:
    sections = [Section(id=name, heading=path[-1]) for name, path in outline.items()]
    return ShownSource(id=entry.id, title=entry.title, sections=sections[:_MOST_SECTIONS])


async def _add_tables(run: Run, entry: _Entry, result: SourcesResult) -> None:
    whole = await run.library.tables_in(entry.title) if run.library and not entry.held else await _pieces(run, entry)
    result.tables += await run.exact.tables_in(whole)


async def _listing(run: Run, entries: Sequence[_Entry], start: int) -> tuple[SourcesResult, int | None]:
    result = SourcesResult(summary=f"Sources: {len(entries)}. To read, give `source` or `section`; to search, `find`.")
    for place, entry in enumerate(entries[start:], start):
        if len(result.model_dump_json()) > _ROOM / 2 or len(result.sources) == _FILES_A_PAGE:
            return result, place
        result.sources.append(_shown(entry, _outline(entry, await _pieces(run, entry))))
        await _add_tables(run, entry, result)
    return result, None


async def _text_of(
    run: Run, rulings: Rulings, entry: _Entry, section: str | None, start: int
) -> tuple[SourcesResult, int | None]:
    pieces = await _pieces(run, entry)
    outline = _outline(entry, pieces)
    wanted = _section_named(outline, section) if section else ()
    result = SourcesResult(summary=" — ".join((entry.title, *wanted)))
    if not start:
        result.sources = [_shown(entry, {} if section else outline)]
        await _add_tables(run, entry, result)
    room = _ROOM - len(result.model_dump_json())
    async for offset, passage in _passages_from(run, pieces, wanted, start):
        if room < 0 and result.passages:
            return result, offset
        room -= _send(rulings, passage, result)
    return result, None


async def _passages_from(
    run: Run, pieces: list[Source], wanted: _Path, start: int
) -> AsyncIterator[tuple[int, Passage]]:
    """Each passage with its offset, which counts in characters so that only the pieces of one page are pooled."""
    offset = 0
    for piece in pieces:
        for passage in await _passages_under(run, piece, wanted) if offset + len(piece.text) > start else ():
            if offset + passage.start >= start:
                yield offset + passage.start, passage
        offset += len(piece.text)


def _section_named(outline: dict[str, _Path], name: str) -> _Path:
    by_heading = (path for path in outline.values() if fingerprint(name) in fingerprint(path[-1]))
    if not (path := outline.get(name.strip()) or next(by_heading, None)):
        raise InputError(f"That source has no section {name[:100]!r}. Leave out `section` to see the ones that it has.")
    return path


async def _passages_under(run: Run, piece: Source, wanted: _Path) -> list[Passage]:
    """The piece's passages in a section or its subsections, without the headings, which the titles repeat."""
    starts, paths = zip(*_sections_in(piece).items(), strict=True)
    if not any(path[: len(wanted)] == wanted for path in paths):
        return []
    passages = run.pool.passages_of((await run.pool.add(piece)).id)
    headings = {line.start for passage in passages for line in passage.ancestry if line.kind == "heading"}
    within = (p for p in passages if paths[bisect_right(starts, p.start) - 1][: len(wanted)] == wanted)
    return [passage for passage in within if passage.start not in headings]


def _send(rulings: Rulings, passage: Passage, result: SourcesResult) -> int:
    """Add the passage to the result, unless its row is there already. Returns the room that this took."""
    shown = rulings.send(rulings.excerpt_of(passage))
    if shown in result.passages[-3:]:
        return 0
    result.passages.append(shown)
    return len(json.dumps([shown.text, shown.title])) + 30


async def _found(run: Run, rulings: Rulings, phrase: str, entry: _Entry | None) -> SourcesResult:
    """The passages that have the phrase; or, if none has, those that come nearest."""
    pooled = await _pool_candidates(run, phrase, entry)
    matches = [passage for passage in chain(*map(run.pool.passages_of, pooled)) if _has(passage.quote, phrase)]
    result = SourcesResult(summary="These passages have the phrase.")
    if not matches:
        matches = run.pool.find(phrase, _NEAR_MATCHES, lambda source: source.id in pooled)
        result.summary = "No passage has the phrase." + " These come nearest." * bool(matches)
    room = _ROOM
    for passage in matches:
        if room < 0 or len(result.passages) >= _MOST_MATCHES:
            result.summary += " There are more: give `source`, or a longer phrase."
            break
        room -= sum(_send(rulings, near, result) for near in filter(None, (passage.antecedent, passage)))
    return result


async def _pool_candidates(run: Run, phrase: str, entry: _Entry | None) -> dict[int, None]:
    """The ids of the sources to look in: those that have the phrase, if any has."""
    candidates = await _pieces(run, entry) if entry else _own_sources(run) + await _pieces_near(run, phrase)
    holding = [piece for piece in candidates if _has(piece.text, phrase)]
    return {(await run.pool.add(piece)).id: None for piece in (holding or candidates)[:_MOST_SEARCHED]}


async def _pieces_near(run: Run, phrase: str) -> list[Source]:
    if not run.library:
        return []
    return await run.library.find(phrase, run.state.language) or await run.library.lookup(phrase, run.state.language)


def _has(text: str, phrase: str) -> bool:
    return f" {fingerprint(phrase)}" in f" {fingerprint(text)}"
