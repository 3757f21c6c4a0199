"""The life of a call: start or resume a run, supervise it, save it, and page its result."""

import asyncio
import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import anyio

from critic_mcp.errors import BusyError, CriticError, InputError
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather import exchange
from critic_mcp.gather.run import Run, RunState
from critic_mcp.languages.detection import detect
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call
from critic_mcp.reasoners.assistant import AssistantReasoner
from critic_mcp.requests import Arguments, ReadRequest, Request, Ruling, VerifyRequest, parse
from critic_mcp.results import Asked, Result, SourcesResult, VerifyResult
from critic_mcp.runtime import asking, files, saving
from critic_mcp.runtime.ledger import StoreLedger, balance
from critic_mcp.runtime.listing import Listings
from critic_mcp.runtime.paging import paginate
from critic_mcp.runtime.supervisor import load_graph, pool_sources, supervise
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Allowance, Settings
from critic_mcp.spending.budget import Budget, Spend
from critic_mcp.store.leases import lease
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack
from critic_mcp.tools.catalog import TOOLS
from critic_mcp.tools.reading import read_sources

_SECONDS_A_CLAIM = 4e-5
"""About what it takes to report, page and save one claim at the end of a call."""
_READERS_WAIT = 20
"""An assistant may ask to read several things at once, so these calls wait this many seconds for their turn."""


@dataclass(frozen=True)
class Caller:
    """Who is calling, and what the front end adds to the tool's arguments."""

    name: str = ""
    default_seconds: float | None = None
    progress: Callable[[str], None] = lambda message: None
    interrupt: asyncio.Event = field(default_factory=asyncio.Event)
    """Once set, the call returns what it has."""
    allowance: Allowance | None = None
    """The caller's own daily limits, if not the settings'."""
    spent: Callable[[Spend], None] = lambda spend: None
    """Told what the call cost, however it ends."""
    roots: Sequence[Path] | None = None
    """The folders that `file` and `docs` must lie in. None for the command line and Python, which may name any."""
    folders: Sequence[Path] = ()
    checked_file: Path | None = None
    started: float = field(default_factory=time.monotonic)
    is_command: bool = True
    """A command starts a new process for each call, and has no assistant to ask for rulings."""


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.wiring = Wiring(settings)
        self._listings = Listings()

    async def call(self, request: Request, caller: Caller) -> Result:
        if request.cursor:
            kind = TOOLS[request.tool].result
            return kind.model_validate(await self._stored_page(kind.__name__, request, caller))
        if not request.resume:
            return await self._first_call(request, caller)
        async with self._resumed(request, caller) as state:
            if state.tool != request.tool:
                raise InputError(f"That run belongs to {state.tool}. Resume it with that tool.")
            resumed = parse(type(request), state.arguments).resumed_with(request)
            return await self._run(state, resumed, caller, request.rulings or ())

    async def read(self, request: ReadRequest, caller: Caller) -> SourcesResult:
        """read_sources. Its cursor stands for the same request and a place to go on from."""
        start, store = 0, self.wiring.store
        if request.cursor:
            arguments, start = await self._stored_page(request.tool, request, caller)
            request = parse(ReadRequest, arguments)
        if request.resume:
            async with self._resumed(request, caller) as state:
                result, end = await self._read(
                    state, parse(TOOLS[state.tool].request, state.arguments), request, caller, start
                )
                await saving.save(store, self._key(caller, state.run_id), state)
        else:
            state = RunState(run_id="", tool=request.tool, arguments={}, language=detect(request.find or ""))
            state.folders = await _folders(request, caller)
            result, end = await self._read(
                state, VerifyRequest.model_construct(sources="documents"), request, caller, start
            )
            for passage in result.passages:
                passage.id = -passage.id  # With no run they cannot be cited, and must not pass for a later run's.
        if end is not None:
            result.next_cursor = f"{secrets.token_hex(8)}.1"
            page = pack([request.model_dump(exclude_unset=True), end])
            await store.put(f"page:{caller.name}:{request.tool}:{result.next_cursor}", page, KEPT_SECONDS)
        return result

    async def first_page(self, result: Result, caller: Caller, keep_first: bool) -> tuple[Result, str | None]:
        """What fits in one reply, and with `keep_first` a cursor for that same page.

        The other pages are stored, so that a cursor is free and repeatable.
        """
        pages, snapshot = paginate(result, problems_first=result.reasoner == "assistant"), secrets.token_hex(8)
        for number, page in enumerate(pages[:-1], 2):
            page["next_cursor"] = f"{snapshot}.{number}"
        try:
            for number, page in list(enumerate(pages, 1))[not keep_first :]:
                key = f"page:{caller.name}:{type(result).__name__}:{snapshot}.{number}"
                await self.wiring.store.put(key, pack(page | {"asked": [result.asked.language]}), KEPT_SECONDS)
        except CriticError as error:
            lost = [f"Later pages were not kept. {error}"] * (len(pages) > 1)
            pages[0] |= {"next_cursor": None, "warnings": [*result.warnings, *lost]}
            keep_first = False
        first = result if len(pages) == 1 else type(result).model_validate(pages[0] | {"asked": result.asked})
        return first, f"{snapshot}.1" if keep_first else None

    async def warm_up(self) -> None:
        """Do the slow imports ahead of the first call. Nothing is downloaded."""
        for tool in TOOLS.values():
            await asyncio.to_thread(load_graph, tool.graph)
        if self.wiring.settings.reasoner == "claude":
            await self.wiring.claude.prepare()

    async def aclose(self) -> None:
        await self.wiring.aclose()

    async def _first_call(self, request: Request, caller: Caller) -> Result:
        """Start a run, or go on with one whose first call was killed or cancelled before it could give its id."""
        settings = self.wiring.settings
        state = RunState(run_id=secrets.token_hex(8), tool=request.tool, arguments={}, language="")
        state.folders = await _folders(request, caller)
        if caller.checked_file:
            state.checked_file = str(caller.checked_file.resolve())
        else:
            files.refuse_paths_given_as_text(request)
        if isinstance(request, VerifyRequest) and request.file:
            request = await asyncio.to_thread(files.with_text_of_file, request, state, caller.roots)
        state.arguments = request.model_dump(exclude_unset=True)
        state.language = request.language or detect(request.subject_text())
        setup = [settings.reasoner, settings.model, settings.search, settings.search_is_named, settings.docs]
        key = saving.unfinished_key(caller.name, state, setup)
        if unfinished := await saving.unfinished(self.wiring.store, key, [*map(Path, state.folders)] or settings.docs):
            state = unfinished.model_copy(update={"run_id": state.run_id})
        return await self._run(state, request, caller, unfinished_key=key)

    async def _run(
        self,
        state: RunState,
        request: Request,
        caller: Caller,
        rulings: Sequence[Ruling] = (),
        unfinished_key: str = "",
    ) -> Result:
        tool, store, key = TOOLS[request.tool], self.wiring.store, self._key(caller, state.run_id)
        first_call = bool(unfinished_key)
        earlier = state.first_spend if first_call else state.first_spend + await balance(store, key)
        if not (rulings or state.exchange.waiting):
            _renew_caps(state, earlier)
        run = await self._new_run(
            state, request, caller, earlier - state.spent_before_caps, None if first_call else key
        )
        _accept(run, rulings)
        state.arguments = request.model_dump(exclude_unset=True)
        start_up_is_free = caller.is_command and not first_call
        if not state.begun:
            await self._listings.begin(run, tool, in_time=not start_up_is_free)
        run.budget.keep_back(_SECONDS_A_CLAIM * len(state.claims))
        try:
            if state.begun:
                run.spawn(saving.save_as_it_goes(store, unfinished_key or key, run, first_call))
                await supervise(run, tool, caller.interrupt, start_up_is_free)
            result = _result(run, earlier + run.budget.spent)
        finally:
            caller.spent(run.budget.spent)
            state.first_spend = earlier + run.budget.spent if first_call else state.first_spend
            not_saved = await self._save(run, key)
        if first_call:
            await saving.forget_unfinished(store, unfinished_key)
        if run.fatal and not _achieved_something(run):
            raise run.fatal
        result.warnings += not_saved
        return result

    async def _save(self, run: Run, key: str) -> list[str]:
        """Returns a warning if the run could not be saved."""
        run.state.seconds += time.monotonic() - run.budget.started
        with anyio.CancelScope(shield=True):
            try:
                await saving.save(self.wiring.store, key, run.state)
            except CriticError as error:
                return [say(run.state.language, "not_saved", cause=error)]
        return []

    async def _new_run(
        self, state: RunState, request: Request, caller: Caller, used: Spend, account: str | None
    ) -> Run:
        settings = self.wiring.settings
        caps, lowered = settings.caps_for(request, caller.default_seconds)
        ledger = StoreLedger(self.wiring.store, caller.name, caller.allowance or settings.allowance, account)
        budget = Budget(caps, ledger, caller.started, used)
        call = Call(budget, caller.name, state.language, request.context or "", caller.progress)
        for warning in (*lowered, *state.notices):
            call.warn(warning)
        adapters = await self.wiring.parts(request, state, call)
        caller_judges = settings.reasoner == "assistant" and not caller.is_command
        adapters = replace(adapters, reasoner=AssistantReasoner()) if caller_judges else adapters
        run = Run(state, request, call, adapters, settings.search_concurrency)
        call.rulings = Rulings(state.exchange, run.pool, state.language, call.warn) if caller_judges else None
        return run

    async def _read(
        self, state: RunState, began_with: Request, request: ReadRequest, caller: Caller, start: int
    ) -> tuple[SourcesResult, int | None]:
        run = await self._new_run(state, began_with, caller, Spend(), None)
        if not (run.has_documents or request.resume):
            raise InputError(
                "There are no sources to read. Give `docs`, or a run's id as `resume`, or set CRITIC_DOCS."
            )
        try:
            await asyncio.wait_for(pool_sources(run, needed=not request.resume), caller.default_seconds)
        except TimeoutError:
            raise BusyError("The documents are still being indexed. Make the same call again.") from None
        rulings = run.call.rulings or Rulings(state.exchange, run.pool, state.language, run.call.warn)
        result, end = await read_sources(run, rulings, request, start)
        result.warnings = list(run.call.warnings.values())[:20]
        return result, end

    @asynccontextmanager
    async def _resumed(self, request: Arguments, caller: Caller) -> AsyncIterator[RunState]:
        """The saved run, which no other call can have meanwhile."""
        key = self._key(caller, request.resume or "")
        async with lease(self.wiring.store, key, seconds=_READERS_WAIT * isinstance(request, ReadRequest)) as is_ours:
            if not is_ours:
                raise BusyError("That run is in progress. Wait for its reply; if its server died, retry in 6 seconds.")
            state = await saving.load_run(self.wiring.store, key)
            if state is None:
                raise InputError("No run has that id; runs are kept for 24 hours. Start a new run without `resume`.")
            if (folders := await _folders(request, caller)) and folders != state.folders:
                raise InputError("`docs` differs from the run being resumed. Pass `resume` alone, or start a new run.")
            yield state

    async def _stored_page(self, kind: str, request: Arguments, caller: Caller) -> Any:
        record = None
        if re.fullmatch(r"[0-9a-f]+\.\d+", request.cursor or ""):
            record = await self.wiring.store.get(f"page:{caller.name}:{kind}:{request.cursor}")
        if record is None:
            raise InputError(f"That cursor is unknown to {request.tool}, or over 24 hours old. Make the call again.")
        return unpack(record)

    @staticmethod
    def _key(caller: Caller, run_id: str) -> str:
        """Under the caller's name, which has no colon, so that nobody can reach another's run."""
        return f"run:{caller.name}:{run_id.strip()}"


async def _folders(request: Arguments, caller: Caller) -> list[str]:
    """The files and folders that the call names as its documents."""
    named = [(str(path), None) for path in caller.folders] + [(name, caller.roots) for name in request.docs or ()]
    return await asyncio.to_thread(lambda: [str(files.allowed_path(*each)) for each in named]) if named else []


def _accept(run: Run, rulings: Sequence[Ruling]) -> None:
    if run.call.rulings:
        exchange.accept_rulings(run, run.call.rulings, rulings)
    elif rulings:
        raise InputError("This server has its own judge and takes no `rulings`. Pass `resume` alone.")


def _renew_caps(state: RunState, spent: Spend) -> None:
    """Each call has caps of its own, unless it goes on with an exchange of rulings."""
    state.spent_before_caps, state.critiques = spent, 0
    for task in (*state.claims, *state.questions):
        task.progress.steps = 0


def _result(run: Run, total: Spend) -> Result:
    """The tool's report, with what was asked, and what is now asked of the calling assistant."""
    arguments, rulings = run.state.arguments, run.call.rulings
    exchange.number_tasks(run)
    result = TOOLS[run.state.tool].report(run, total)
    result.asked = Asked(run.state.language, arguments.get("question"), arguments.get("text"))
    if rulings and isinstance(result, VerifyResult):
        asking.show_skipped(result, rulings)
    if rulings and rulings.referrals:
        asking.ask(result, rulings)
    run.state.exchange.waiting = bool(result.pending)
    return result


def _achieved_something(run: Run) -> bool:
    state = run.state
    judged = any(criterion.met is not None for criterion in state.criteria or ())
    found = any(task.finding for task in (*state.claims, *state.questions)) or any(r.finished for r in state.references)
    return bool(state.earlier) or judged or found or run.needs_rulings
