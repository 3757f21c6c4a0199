"""Run the exact checks for the loop: fetch what they need from the user's files, and pool what they quote."""

import asyncio
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from critic_mcp.checks import registry
from critic_mcp.checks.catalogue import Sourced, name_in_sql, tables_of
from critic_mcp.checks.code.evidence import CodeEvidence
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.checks.requests import Texts, is_query, proven_by, work_out
from critic_mcp.checks.tables import guesses
from critic_mcp.documents.model import Span
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Passage, Source, cut
from critic_mcp.evidence.pool import Pool
from critic_mcp.evidence.shortening import cut_down
from critic_mcp.gather.tables import needs_prose, shown_table, table_query, tables_about
from critic_mcp.gather.tasks import ClaimTask, Task
from critic_mcp.languages.cues import gives_orders
from critic_mcp.languages.phrases import label
from critic_mcp.ports import Call, Library, now
from critic_mcp.results import ShownTable, Stance

_MOST_PASSAGES = 20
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
        self._pool, self._call, self._library, self._names = pool, call, library, names
        self._draft, self._code = Draft(text, call.language), CodeEvidence(text, call.language)
        self._given: list[Sourced] = []
        """The tables of the first `_seen` pooled sources."""
        self._seen = 0
        self._fetched: dict[tuple[str, str], list[Sourced]] = {}
        self._pieces: dict[tuple[str | None, str], list[Passage]] = {}
        self._turn = asyncio.Lock()
        """These caches are for one thread at a time."""

    async def findings_for(
        self, tasks: Sequence[ClaimTask], checks: Sequence[registry.Check] = registry.ALL, only: Collection[int] = ()
    ) -> list[Finding | None]:
        """A finding for each claim that one of the checks settles. With `only`, no other source is evidence."""
        found = []
        async with self._turn:
            for claim in await self._prepare(tasks) if tasks else ():
                material = await self._material(claim, only, with_figures=registry.READING[0] in checks)
                outcome = await asyncio.to_thread(registry.first_outcome, checks, claim, material, self._call.warn)
                found.append(await self._finding(outcome, claim))
        return found

    async def in_code(self, span: Span) -> list[tuple[Span, Finding | None]]:
        """A run of code, cut into the lines that have an unknown name and the stretches between them."""
        async with self._turn:
            await self._prepare([])
            stretches = await asyncio.to_thread(self._code.in_code, span)
            return [(stretch, await self._finding(outcome, Claim(""))) for stretch, outcome in stretches]

    def is_guess(self, task: Task, finding: Finding) -> bool:
        """Whether the local model's finding rests on rows of a table, and the claim needs more than those."""
        quotes = [(self._pool.sources[own.source], own) for own in finding.quotes if own.stance != "context"]
        quoted = [(source, source.text[quote.start : quote.end]) for source, quote in quotes]
        wholes = list(chain(*self._fetched.values()))
        return guesses.is_guess(Claim(task.text, task.language, task.subject), finding.verdict, quoted, wholes)

    async def tables_for(self, task: Task) -> list[ShownTable]:
        """The tables that bear on a claim or a question, for a judge that can write a SELECT."""
        claim = Claim(task.text, task.language, task.subject)
        hits = [self._pool.sources[hit] for hit in task.progress.hits]
        async with self._turn:
            await self._prepare([])
            found = await self._fetch(table_query(claim), task.language)
            found = found or await self._fetch(" ".join(hit.title for hit in hits if hit.file), task.language)
            best = await asyncio.to_thread(tables_about, claim, found + self._pooled_tables(), self._draft)
            return await asyncio.to_thread(self._shown, best)

    async def tables_in(self, sources: Sequence[Source]) -> list[ShownTable]:
        """Every table of some whole texts."""
        async with self._turn:
            return await asyncio.to_thread(lambda: self._shown(tables_of(sources, self._call.language)))

    async def calculate(self, request: str, language: str, known: Texts | None, claim: str = "") -> Calculated:
        """Arithmetic on the `known` figures (None allows any), or one SELECT. A bad request raises `InputError`."""
        proven = {source.text: source.proven for source in self._pool.sources if source.proven is not None}
        known = known and [(proven.get(text, text), own) for text, own in known]
        async with self._turn:
            tables = await self._tables_named_in(request, language) if is_query(request) else {}
            working = await asyncio.to_thread(work_out, request, tables, known, (claim, language))
            source = await self._working(working.text, working.proven)
            return Calculated(source, working.answer, await self._quotes(working.cited, "context"))

    async def _tables_named_in(self, sql: str, language: str) -> dict[str, Sourced]:
        """Those of the pool too. If it names none, some others, which the error then lists."""
        await self._prepare([])
        named = [key for name, key in self._names.items() if name.lower() in sql.lower()]
        queries = [*(named or list(self._names.values())[:8]), sql]
        fetched = [found for query in queries for found in await self._fetch(query, language)]
        return {name_in_sql(found, self._names): found for found in fetched + self._pooled_tables()}

    def _shown(self, tables: Sequence[Sourced]) -> list[ShownTable]:
        return [shown_table(found, self._names) for found in tables]

    def _pooled_tables(self) -> list[Sourced]:
        """Without those that only repeat the checked text."""
        return [found for found in self._given if not self._pool.is_copy(found.source)]

    async def _prepare(self, tasks: Sequence[ClaimTask]) -> list[Claim]:
        """Read the pool's new sources and the library's code, and find each claim's place in the text."""
        new, self._seen = self._pool.sources[self._seen :], len(self._pool.sources)
        for source in new:
            await self._pool.add(source)  # Adding it again waits until it has been cut into passages.
        # A snippet, or a piece of one of the library's files, may lack some of its table's rows.
        whole = [own for own in new if own.kind in ("page", "document") and not (own.file and self._library)]
        asked = await asyncio.to_thread(self._take_in, whole, tasks)
        while self._library and (words := await asyncio.to_thread(self._code.to_fetch, asked)):
            for word in words:
                self._code.add(await self._library.files(word))
        return asked

    def _take_in(self, sources: Sequence[Source], tasks: Sequence[ClaimTask]) -> list[Claim]:
        self._given += tables_of(sources, self._call.language)
        if documents := [source for source in sources if source.kind == "document"]:
            self._code.add(documents)
        return [
            Claim(own.text, own.language, own.subject, own.span and self._draft.block_at(own.span)) for own in tasks
        ]

    async def _material(self, claim: Claim, only: Collection[int], *, with_figures: bool) -> Material:
        """The evidence for a claim. Tables and sentences are looked for only `with_figures` to check."""
        if only:
            tables = tables_of(map(self._pool.sources.__getitem__, only), self._call.language)
            return Material(self._draft, tables, list(chain(*map(self._pool.passages_of, only))))
        if not with_figures:
            return Material(self._draft, code=self._code)
        tables = await self._fetch(table_query(claim), claim.language) + self._pooled_tables()
        passages = await self._passages_about(claim) if needs_prose(claim, bool(tables)) else []
        return Material(self._draft, tables, passages, self._code)

    async def _passages_about(self, claim: Claim) -> list[Passage]:
        """The pool's best, and those of the library's best pieces, which are not pooled."""
        query = f"{claim.text} {claim.subject}"
        found = self._pool.find(query, _MOST_PASSAGES, lambda source: source.kind != "calculation")
        for piece in await self._library.lookup(query, claim.language) if self._library else ():
            if (key := (piece.file, piece.text)) not in self._pieces:
                self._pieces[key], _ = await asyncio.to_thread(cut, piece, claim.language)
            found += self._pieces[key]
        return found

    async def _fetch(self, query: str, language: str) -> list[Sourced]:
        """The library's whole tables that best match a query."""
        if self._library and (query, language) not in self._fetched:
            sources = await self._library.tables(query, language)
            self._fetched[query, language] = await asyncio.to_thread(tables_of, sources, self._call.language)
        return self._fetched.get((query, language), [])

    async def _working(self, working: str, proven: str | None) -> Source:
        for step in working.split("; ")[:20] if len(self._call.steps) < _MOST_STEPS else ():
            self._call.record("calculate", step[:400])
        title = label(self._call.language, "step_calculate")
        source = Source(kind="calculation", text=working, title=title, proven=proven, retrieved_at=now().isoformat())
        return await self._pool.add(source)

    async def _quotes(self, cited: Sequence[Cited], stance: Stance) -> list[Quote]:
        """What is cited, as quotes from pooled sources. Of a source that is not pooled, only an excerpt is added."""
        quotes, pooled = [], self._pool.sources
        for whole in {id(found.source): found.source for found in cited}.values():
            stances = {own.span: "context" if own.is_context else stance for own in cited if own.source is whole}
            is_pooled = whole.id < len(pooled) and pooled[whole.id] is whole
            source, moved = (whole, {}) if is_pooled else cut_down(whole, list(stances))
            number = (await self._pool.add(source)).id
            for span in (span for span in stances if not gives_orders(whole.text[slice(*span)])):
                start, end = moved.get(span, span)
                quotes.append(Quote(source=number, start=start, end=end, stance=stances[span]))
        return quotes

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
