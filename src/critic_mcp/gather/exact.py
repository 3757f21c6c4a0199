"""Run the exact checks for the loop: fetch what they need from the user's files, and pool what they quote."""

import asyncio
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from critic_mcp.checks import registry
from critic_mcp.checks.catalogue import Catalogue
from critic_mcp.checks.code import names
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.checks.requests import Texts, is_query, operands_are_known, work_out
from critic_mcp.checks.shelf import Shelf
from critic_mcp.documents.model import Span
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.languages.cues import gives_orders
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import terms
from critic_mcp.ports import Call, Library, now
from critic_mcp.results import ShownTable, Stance

__all__ = ["Calculated", "Exact", "operands_are_known"]
_SLICE_SECONDS = 0.2
_MOST_STEPS = 200
"""A long table's calculations are all in its claims' evidence, and would crowd out the other steps."""


class Stated(Protocol):
    """A claim, as the loop holds it."""

    @property
    def text(self) -> str: ...
    @property
    def subject(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def span(self) -> Span | None: ...


@dataclass(frozen=True)
class Calculated:
    source: Source
    answer: str
    quotes: list[Quote]
    """The header and the rows that it used."""


class Exact:
    """Lasts for one call and one checked text."""

    def __init__(
        self,
        pool: Pool,
        call: Call,
        library: Library | None = None,
        text: str | None = None,
        without: Path | None = None,
        names: dict[str, str] | None = None,
    ) -> None:
        self._pool, self._call, self._library, self._without = pool, call, library, without
        self._shelf, self._shelved = Shelf(text or "", call.language), 0
        self._tables: dict[tuple[str, str], list[Source]] = {}
        self._catalogue = Catalogue({} if names is None else names, call.language)
        self._turn = asyncio.Lock()
        """The shelf's caches are for one thread at a time."""

    async def settle(self, claims: Sequence[Stated], only: Collection[int] | None = None) -> list[Finding | None]:
        """A final finding for each claim that code can settle. `only` limits the evidence to those sources."""
        shelf, pool = self._shelf, self._pool
        async with self._turn:
            asked = await self._prepare(claims)
            queries = await asyncio.to_thread(lambda: [shelf.table_query(c) if self._library else "" for c in asked])
            fetched = [await self._fetch(claim, query) for claim, query in zip(asked, queries, strict=True)]
            page = None if only is None else [(pool.sources[number], pool.passages_of(number)) for number in only]
            copies = {source.id for source in pool.sources if pool.is_copy(source)} if pool.copies else set()

            def check(claim: Claim, tables: list[Source], pieces: list[Source]) -> Outcome | None:
                material = shelf.material(claim.language, tables, pieces, copies, page)
                return registry.run(registry.BEFORE_THE_JUDGE, claim, material)

            outcomes = await _in_slices(check(claim, *own) for claim, own in zip(asked, fetched, strict=True))
            return [await self._finding(outcome) for outcome in outcomes]

    async def against_itself(self, claims: Sequence[Stated]) -> list[Finding | None]:
        """For claims that no source decided: whether the checked text says otherwise elsewhere."""
        async with self._turn:
            asked, alone = await self._prepare(claims), self._shelf.material(self._call.language, only=[])
            outcomes = await _in_slices(registry.run(registry.AFTER_THE_JUDGE, claim, alone) for claim in asked)
            return [await self._finding(outcome) for outcome in outcomes]

    async def in_code(self, span: Span, language: str) -> list[tuple[Span, Finding | None]]:
        """A run of code, cut into the lines that have an unknown name and the stretches between them."""
        async with self._turn:
            await self._prepare([])
            stretches = await asyncio.to_thread(names.in_code, span, self._shelf.draft, self._shelf.libraries)
            return [(stretch, await self._finding(outcome)) for stretch, outcome in stretches]

    findings_for = settle

    async def tables_for(self, task: Stated) -> list[ShownTable]:
        query = f"{task.text} {task.subject}"
        wanted = set(terms(query, task.language))
        async with self._turn:
            await self._prepare([])
            sources, _ = await self._fetch(Claim("", task.language), query)
        given = [s for s in self._shelf.given if not s.from_web or wanted & set(terms(s.title, task.language))]
        return (await self.tables_in([*sources, *given]))[:6]

    async def tables_in(self, sources: Sequence[Source]) -> list[ShownTable]:
        async with self._turn:
            return await asyncio.to_thread(lambda: list(map(self._catalogue.show, self._catalogue.tables_of(sources))))

    async def calculate(self, request: str, language: str, known: Texts | None = None, claim: str = "") -> Calculated:
        """Arithmetic or one SELECT. Raises `InputError` for a request that cannot be worked out."""
        catalogue, known = self._catalogue, [(request, "en")] if known is None else known
        async with self._turn:
            await self._prepare([])
            queries = [key for name, key in catalogue.names.items() if name.lower() in request.lower()]
            sources = list(self._shelf.given)
            for query in [*queries, request] if is_query(request) else []:
                sources += (await self._fetch(Claim("", language), query))[0]
            tables = await asyncio.to_thread(lambda: {catalogue.name_of(t): t for t in catalogue.tables_of(sources)})
            working = await asyncio.to_thread(work_out, request, tables, known, (claim, language))
            source = await self._working(working.text)
            source.proven = working.proven
            return Calculated(source, working.answer, await self._quotes(working.cited, "context"))

    async def _prepare(self, claims: Sequence[Stated]) -> list[Claim]:
        """Shelve the pool's new sources and the library's code, and find each claim's place in the text."""
        shelf, new = self._shelf, [s for s in self._pool.sources[self._shelved :] if s.kind != "calculation"]
        self._shelved = len(self._pool.sources)
        # Adding a pooled source again waits until it has been cut into passages.
        read = [(source, self._pool.passages_of((await self._pool.add(source)).id)) for source in new]

        def work() -> tuple[list[Claim], list[str]]:
            for source, passages in read:
                shelf.add(source, passages, whole=source.kind != "snippet" and not (source.file and self._library))
            asked = [shelf.draft.claim(claim.text, claim.language, claim.subject, claim.span) for claim in claims]
            return asked, shelf.code_words(asked) if self._library else []

        asked, words = await asyncio.to_thread(work)
        while self._library and (words := shelf.libraries.to_fetch(words)):
            for word in words:
                shelf.libraries.add(await self._library.files(word, self._without))
        return asked

    async def _fetch(self, claim: Claim, query: str) -> tuple[list[Source], list[Source]]:
        """The library's whole tables for a query, and its pieces of prose if the claim needs them."""
        if not (self._library and query):
            return [], []
        if (query, claim.language) not in self._tables:
            self._tables[query, claim.language] = await self._library.tables(query, claim.language, self._without)
        tables = self._tables[query, claim.language]
        needed = self._shelf.needs_prose(claim, tables)
        return tables, await self._library.lookup(
            f"{claim.text} {claim.subject}", claim.language, self._without
        ) if needed else []

    async def _working(self, working: str) -> Source:
        for step in working.split("; ") if len(self._call.steps) < _MOST_STEPS else ():
            self._call.record("calculate", step)
        title = say(self._call.language, "calculator_title")
        source = Source(kind="calculation", text=working, title=title, retrieved_at=now().isoformat())
        return await self._pool.add(source)

    async def _quotes(self, cited: Sequence[Cited], stance: Stance) -> list[Quote]:
        quotes = []
        for found in await asyncio.to_thread(self._shelf.cut_down, cited, self._pool.sources) if cited else ():
            source, (start, end) = await self._pool.add(found.source), found.span
            quotes.append(
                Quote(source=source.id, start=start, end=end, stance="context" if found.is_context else stance)
            )
        return list(dict.fromkeys(quotes))

    async def _finding(self, outcome: Outcome | None) -> Finding | None:
        if not outcome or any(gives_orders(found.source.text[slice(*found.span)]) for found in outcome.cited):
            return None
        quotes = await self._quotes(outcome.cited, outcome.stance)
        if outcome.working:
            source = await self._working(outcome.working)
            # A single row says the most by itself. Of several, the working does.
            place = int(sum(quote.stance != "context" for quote in quotes) == 1)
            quotes.insert(place, Quote(source=source.id, start=0, end=len(source.text), stance=outcome.stance))
        return Finding(
            verdict=outcome.verdict,
            reason=outcome.reason,
            explanation=outcome.explanation,
            correction=outcome.correction,
            quotes=quotes,
            disputed=list(outcome.disputed),
            mended=outcome.mended,
        )


async def _in_slices(work: Iterator[Outcome | None]) -> list[Outcome | None]:
    """A thread cannot be cancelled, so each does only a little: a call that ends leaves nothing running for long."""
    done: list[Outcome | None] = []

    def some() -> bool:
        end = time.monotonic() + _SLICE_SECONDS
        for outcome in work:
            done.append(outcome)
            if time.monotonic() > end:
                return True
        return False

    while await asyncio.to_thread(some):
        continue
    return done
