"""Look up the references of a text. What is finished is kept in the run, so that `resume` repeats nothing."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from critic_mcp.documents.secrets import secret_words, without_words
from critic_mcp.errors import CriticError, ProviderError, StoppedError
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Catalogue
from critic_mcp.references import find
from critic_mcp.references.comparison import Comparison, compare_with_record
from critic_mcp.references.identifiers import ways_to_ask, written
from critic_mcp.references.model import Ask, Entry, Lookup, Work
from critic_mcp.references.reporting import Outcome, outcome_of
from critic_mcp.results import Reference

if TYPE_CHECKING:  # The command line looks references up without loading the loop.
    from critic_mcp.gather.run import Run

_AT_ONCE = 50
_LONGEST_QUERY = 1000


def list_references(run: "Run") -> None:
    run.state.references = _lookups_in(_citing_text(run), run.state.language)


async def look_up_works(run: "Run") -> None:
    """Work on the unfinished references. It raises nothing, and may be cancelled at any point."""
    search = _Search(_citing_text(run), run.state.language, run.catalogues, run.call, run.changed.set)
    await search.all(run.state.references)


def results(run: "Run") -> list[Reference]:
    """The references for the result. Those from a list of claims have no span."""
    return [one.reference.model_copy(update={} if run.text else {"span": None}) for one in run.state.references]


def why_unfinished(run: "Run") -> str | None:
    """The stop reason, if some reference that was to be looked up is unfinished."""
    states = {lookup.stage for lookup in run.state.references if run.catalogues}
    return "provider_error" if "failed" in states else run.budget.closed if "waiting" in states else None


async def looked_up(text: str, language: str, catalogues: Sequence[Catalogue], call: Call) -> list[Reference]:
    """A text's references, looked up outside any run."""
    lookups = _lookups_in(text, language)
    await _Search(text, language, catalogues, call, changed=lambda: None).all(lookups)
    return [lookup.reference for lookup in lookups]


def _citing_text(run: "Run") -> str:
    return run.text or "\n\n".join(claim.text for claim in run.state.claims)


def _lookups_in(text: str, language: str) -> list[Lookup]:
    waiting = [say(language, "reference_waiting")]
    return [
        Lookup(
            entry=entry,
            reference=Reference(text=text[slice(*entry.span)], span=entry.span, status="unchecked", problems=waiting),
        )
        for entry in find(text)
    ]


def _same_works(entry: Entry, hits: list[Work]) -> list[Comparison]:
    """The hits that are the cited work, without a search's near misses."""
    return [record for work in hits if (record := compare_with_record(entry, work, identified=False)).same]


class _Search:
    def __init__(
        self, text: str, language: str, catalogues: Sequence[Catalogue], call: Call, changed: Callable[[], None]
    ) -> None:
        self._text, self._language, self._catalogues, self._call = text, language, catalogues, call
        self._changed, self._turns = changed, asyncio.Semaphore(_AT_ONCE)
        self._secrets: frozenset[str] = frozenset()

    async def all(self, lookups: list[Lookup]) -> None:
        waiting = [lookup for lookup in lookups if not lookup.finished]
        for lookup in waiting:
            why = "reference_waiting" if self._catalogues else "reference_not_asked"
            lookup.stage, lookup.reference.problems = "waiting", [say(self._language, why)]
        if waiting and self._catalogues:
            self._secrets = await asyncio.to_thread(secret_words, self._text)
            await asyncio.gather(*map(self._one, sorted(waiting, key=lambda lookup: not lookup.entry.identifiers)))

    async def _one(self, lookup: Lookup) -> None:
        try:
            async with self._turns:
                outcome = await self._by_identifiers(lookup) or await self._by_words(lookup, [])
            lookup.reference = lookup.reference.model_copy(update=outcome._asdict())
            lookup.stage, lookup.answers = "finished", {}
        except StoppedError:
            return
        except CriticError as error:
            lookup.stage, lookup.reference.problems = "failed", [str(error)]
            self._call.warn(str(error))
        self._changed()

    async def _by_identifiers(self, lookup: Lookup) -> Outcome | None:
        """The worst of what the reference's identifiers show; None if none of them has a record."""
        found = []
        for identifier in lookup.entry.identifiers:
            if self._sendable(identifier) != identifier:
                return Outcome("unchecked", [say(self._language, "reference_secret")])
            if not (records := await self._records(lookup, identifier)):
                return Outcome("mismatch", [say(self._language, "reference_no_such", identifier=written(identifier))])
            best = min(records, key=lambda record: (not record.work.title, record.doubt))
            found += [(best, written(identifier))] * bool(best.work.title)
        if not found:
            return None
        worst, name = max(found, key=lambda one: one[0].gravity)
        if worst.same and not worst.work.notice and all(record.unconfirmed for record, _ in found):
            return await self._by_words(lookup, [worst])
        return outcome_of(worst, name, self._language)

    async def _records(self, lookup: Lookup, identifier: Ask) -> list[Comparison]:
        """The records that an identifier has, up to the first with the reference's title."""
        found: list[Comparison] = []
        for ask in ways_to_ask(identifier):
            for catalogue, _ in self._askable([ask]):
                works = await self._answer(lookup, catalogue, ask)
                found += (compare_with_record(lookup.entry, work, identified=True) for work in works)
                if any(work.title for work in works):
                    if "title" not in found[-1].wrong:
                        return found
                    break
        return found

    async def _by_words(self, lookup: Lookup, found: list[Comparison]) -> Outcome:
        """Search each catalogue in turn, until one has a record that agrees in everything."""
        entry = lookup.entry
        asks = [Ask("citation", entry.words[-_LONGEST_QUERY:]), Ask("title", entry.title)] if entry.words else []
        failures: list[ProviderError] = []
        for catalogue, ask in self._askable(asks):
            try:
                found += _same_works(entry, await self._answer(lookup, catalogue, self._sendable(ask)))
            except ProviderError as error:
                failures.append(error)
            if any(record.agrees for record in found):
                break
        best = min(found, key=lambda record: record.doubt, default=None)
        if failures and (not best or best.unconfirmed):  # The catalogue that failed may have had the answer.
            raise failures[0]
        return outcome_of(best, "", self._language) if best else self._not_found(lookup, asks)

    def _askable(self, asks: list[Ask]) -> list[tuple[Catalogue, Ask]]:
        return [(catalogue, ask) for catalogue in self._catalogues for ask in asks if ask.kind in catalogue.kinds]

    def _not_found(self, lookup: Lookup, asks: list[Ask]) -> Outcome:
        if identifiers := lookup.entry.identifiers:
            problem = say(self._language, "reference_no_record", identifier=written(identifiers[0]))
            return Outcome("unchecked" if lookup.entry.words else "found", [problem])
        if any(self._sendable(ask) != ask for ask in asks):
            return Outcome("unchecked", [say(self._language, "reference_secret")])
        searched = ", ".join(catalogue.name for catalogue, _ in self._askable(asks))
        return Outcome("not_found", [say(self._language, "reference_not_found", catalogues=searched)])

    async def _answer(self, lookup: Lookup, catalogue: Catalogue, ask: Ask) -> list[Work]:
        key = f"{catalogue.name} {ask.kind} {ask.value}"
        if key not in lookup.answers:
            lookup.answers[key] = await catalogue.look_up(ask, self._call) if ask.value else []
            self._changed()
        return lookup.answers[key]

    def _sendable(self, ask: Ask) -> Ask:
        return Ask(ask.kind, without_words(ask.value, self._secrets)) if self._secrets else ask
