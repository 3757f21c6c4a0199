"""Run the exact checks for the loop: fetch what they need from the user's files, and pool what they quote."""

import asyncio
from collections.abc import Collection, Sequence
from typing import NamedTuple

from critic_mcp.checks import registry
from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.checks.requests import Texts, is_query, operands_are_known, proven_by, work_out
from critic_mcp.checks.shelf import Shelf, cut_down, needs_prose, table_query
from critic_mcp.documents.model import Span
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.gather.tasks import ClaimTask, Task
from critic_mcp.languages.cues import gives_orders
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Library, now
from critic_mcp.results import ShownTable, Stance

__all__ = ["Calculated", "Exact", "operands_are_known"]
_MOST_STEPS = 200
"""A long table's calculations are all in its claims' evidence, and would crowd out the other steps."""


class Calculated(NamedTuple):
    source: Source
    answer: str
    quotes: list[Quote]
    """The header and the rows that it used."""


class Exact:
    """Lasts for one call and one checked text. `names` are the run's names for its tables."""

    def __init__(self, pool: Pool, call: Call, library: Library | None, text: str, names: dict[str, str]) -> None:
        self._pool, self._call, self._library = pool, call, library
        self.shelf, self._shelved = Shelf(text, call.language, names, pool.is_copy), 0
        self._tables: dict[tuple[str, str], list[Sourced]] = {}
        self._turn = asyncio.Lock()
        """The shelf's caches are for one thread at a time."""

    async def findings_for(
        self, tasks: Sequence[ClaimTask], checks: Sequence[registry.Check] = registry.ALL, only: Collection[int] = ()
    ) -> list[Finding | None]:
        """A finding for each claim that one of the checks settles. With `only`, no other source is evidence."""
        async with self._turn:
            return [await self._check(claim, checks, only) for claim in (await self._prepare(tasks) if tasks else ())]

    async def in_code(self, span: Span) -> list[tuple[Span, Finding | None]]:
        """A run of code, cut into the lines that have an unknown name and the stretches between them."""
        async with self._turn:
            await self._prepare([])
            stretches = await asyncio.to_thread(self.shelf.code.in_code, span)
            return [(stretch, await self._finding(outcome, Claim(""))) for stretch, outcome in stretches]

    async def tables_for(self, task: Task) -> list[ShownTable]:
        """The tables that bear on a claim or a question, for a judge that can write a SELECT."""
        claim, hits = (
            Claim(task.text, task.language, task.subject),
            (self._pool.sources[hit] for hit in task.progress.hits),
        )
        async with self._turn:
            await self._prepare([])
            found = await self._fetch(table_query(claim), task.language)
            found = found or await self._fetch(" ".join(hit.title for hit in hits if hit.file), task.language)
            return await asyncio.to_thread(self.shelf.tables_for, claim, found)

    async def tables_in(self, sources: Sequence[Source]) -> list[ShownTable]:
        """Every table of some whole texts."""
        catalogue = self.shelf.catalogue
        async with self._turn:
            return await asyncio.to_thread(lambda: list(map(catalogue.show, catalogue.tables_of(sources))))

    async def calculate(self, request: str, language: str, known: Texts | None, claim: str = "") -> Calculated:
        """Arithmetic on the `known` figures (None allows any), or one SELECT. A bad request raises `InputError`."""
        catalogue, proven = self.shelf.catalogue, {s.text: s.proven for s in self._pool.sources if s.proven is not None}
        known = known and [(proven.get(text, text), own) for text, own in known]
        async with self._turn:
            await self._prepare([])
            named = [key for name, key in catalogue.names.items() if name.lower() in request.lower()]
            queries = [*(named or list(catalogue.names.values())[:8]), request]  # An error lists the tables.
            fetched = [found for query in queries if is_query(request) for found in await self._fetch(query, language)]
            tables = {catalogue.name_of(found): found for found in self.shelf.tables(fetched)}
            working = await asyncio.to_thread(work_out, request, tables, known, (claim, language))
            source = await self._working(working.text, working.proven)
            return Calculated(source, working.answer, await self._quotes(working.cited, "context"))

    async def _prepare(self, tasks: Sequence[ClaimTask]) -> list[Claim]:
        """Shelve the pool's new sources and the library's code, and find each claim's place in the text."""
        shelf, new = self.shelf, [s for s in self._pool.sources[self._shelved :] if s.kind != "calculation"]
        self._shelved = len(self._pool.sources)
        # Adding a pooled source again waits until it has been cut into passages.
        read = [(source, self._pool.passages_of((await self._pool.add(source)).id)) for source in new]

        def work() -> list[Claim]:
            for source, passages in read:
                shelf.add(source, passages, whole=source.kind != "snippet" and not (source.file and self._library))
            return [shelf.draft.claim(task.text, task.language, task.subject, task.span) for task in tasks]

        asked = await asyncio.to_thread(work)
        while self._library and (words := await asyncio.to_thread(shelf.code.to_fetch, asked)):
            for word in words:
                shelf.code.add(await self._library.files(word))
        return asked

    async def _check(self, claim: Claim, checks: Sequence[registry.Check], only: Collection[int]) -> Finding | None:
        shelf, pool, needs_tables = self.shelf, self._pool, registry.OVER_TABLES in checks and not only
        tables = await self._fetch(table_query(claim), claim.language) if needs_tables else []
        if self._library and needs_tables and needs_prose(claim, bool(tables)):
            pieces = await self._library.lookup(f"{claim.text} {claim.subject}", claim.language)
            await asyncio.to_thread(shelf.add_pieces, pieces)
        pages = [(pool.sources[number], pool.passages_of(number)) for number in only]
        material = shelf.pages(pages) if only else shelf.material(tables)
        outcome = await asyncio.to_thread(registry.first_outcome, checks, claim, material, self._call.warn)
        return await self._finding(outcome, claim)

    async def _fetch(self, query: str, language: str) -> list[Sourced]:
        """The library's whole tables that best match a query."""
        if self._library and (query, language) not in self._tables:
            sources = await self._library.tables(query, language)
            self._tables[query, language] = await asyncio.to_thread(self.shelf.catalogue.tables_of, sources)
        return self._tables.get((query, language), [])

    async def _working(self, working: str, proven: str | None) -> Source:
        for step in working.split("; ")[:20] if len(self._call.steps) < _MOST_STEPS else ():
            self._call.record("calculate", step[:400])
        title = say(self._call.language, "calculator_title")
        source = Source(kind="calculation", text=working, title=title, proven=proven, retrieved_at=now().isoformat())
        return await self._pool.add(source)

    async def _quotes(self, cited: Sequence[Cited], stance: Stance) -> list[Quote]:
        quotes = []
        for found in await asyncio.to_thread(cut_down, cited, self._pool.sources) if cited else ():
            source, (start, end), own = await self._pool.add(found.source), found.span, found.is_context
            if not gives_orders(source.text[start:end]):
                quotes.append(Quote(source=source.id, start=start, end=end, stance="context" if own else stance))
        return list(dict.fromkeys(quotes))

    async def _finding(self, outcome: Outcome | None, claim: Claim) -> Finding | None:
        if not outcome or any(gives_orders(found.source.text[slice(*found.span)]) for found in outcome.cited):
            return None
        quotes = await self._quotes(outcome.cited, outcome.stance)
        if outcome.working:
            source = await self._working(outcome.working, proven_by(outcome, claim))
            rows = [quote for quote in quotes if quote.stance != "context"]
            # A single row says the most by itself. Of several, the working does.
            working = Quote(source=source.id, start=0, end=len(source.text), stance=outcome.stance)
            quotes = list(dict.fromkeys([*rows * (len(rows) == 1), working, *quotes]))
        words = {name: getattr(outcome, name) for name in ("verdict", "reason", "explanation", "correction", "mended")}
        return Finding(**words, quotes=quotes, disputed=list(outcome.disputed))
