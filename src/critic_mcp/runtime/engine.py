"""The life of a call: start or resume a run, supervise it, save it, and page its result."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from critic_mcp.errors import BusyError, InputError
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather import exchange
from critic_mcp.gather.run import Run, RunState
from critic_mcp.gather.tasks import AwaitingRuling
from critic_mcp.languages.detection import detect
from critic_mcp.ports import Call
from critic_mcp.requests import Arguments, Caps, ReadRequest, Request, VerifyRequest, parse
from critic_mcp.results import Asked, Result, SourcesResult
from critic_mcp.runtime import asking, files, saving
from critic_mcp.runtime.ledger import StoreLedger, balance
from critic_mcp.runtime.listing import Listings
from critic_mcp.runtime.paging import Pages
from critic_mcp.runtime.sources import pool_sources, warn_of_echoes
from critic_mcp.runtime.supervisor import load_graph, supervise
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Allowance, Settings
from critic_mcp.spending.budget import NOTHING, Budget, Spend
from critic_mcp.store.leases import lease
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
        self.wiring, self._listings = Wiring(settings), Listings()

    @property
    def pages(self) -> Pages:
        return Pages(self.wiring.store)

    async def call(self, request: Request, caller: Caller) -> Result:
        if request.cursor:
            kind = TOOLS[request.tool].result
            return kind.model_validate(await self.pages.at_cursor(request, caller.name, kind.__name__))
        if not request.resume:
            return await self._first_call(request, caller)
        async with self._resumed(request, caller) as state:
            if state.tool != request.tool:
                raise InputError(f"That run belongs to {state.tool}. Resume it with that tool.")
            return await self._run(state, parse(type(request), state.arguments).resumed_with(request), caller)

    async def read(self, request: ReadRequest, caller: Caller, start: int = 0) -> SourcesResult:
        """read_sources. Its cursor stands for the same request and a place to `start` from."""
        if request.cursor:
            arguments, start = await self.pages.at_cursor(request, caller.name, request.tool)
            return await self.read(parse(ReadRequest, arguments), caller, start)
        if request.resume:
            async with self._resumed(request, caller) as state:
                run = self._new_run(state, parse(TOOLS[state.tool].request, state.arguments), caller)
                result = await self._read(run, request, caller, start)
                await saving.save(self.wiring.store, _run_key(caller, state.run_id), state)
                return result
        state = RunState(tool=request.tool, folders=await _folders(request, caller))
        state.language = detect(request.find or "")
        run = self._new_run(state, VerifyRequest.model_construct(sources="documents"), caller)
        if not run.has_documents:
            raise InputError("There are no sources to read. Give `docs` or a run's id as `resume`, or set CRITIC_DOCS.")
        result = await self._read(run, request, caller, start)
        for passage in result.passages:
            passage.id = -passage.id  # With no run they cannot be cited, and must not pass for a later run's.
        return result

    async def warm_up(self) -> None:
        """Do the slow imports ahead of the first call. Nothing is downloaded."""
        for tool in TOOLS.values():
            await load_graph(tool)
        if self.wiring.settings.reasoner == "claude":
            await self.wiring.reasoner.prepare(Call(Budget(Caps())), languages=())

    async def aclose(self) -> None:
        await self.wiring.aclose()

    async def _first_call(self, request: Request, caller: Caller) -> Result:
        """Start a run, or go on with one whose first call was killed or cancelled before it could give its id."""
        settings, state = self.wiring.settings, RunState(tool=request.tool, folders=await _folders(request, caller))
        if caller.checked_file:
            state.checked_file = str(caller.checked_file.resolve())
        else:
            files.refuse_paths_given_as_text(request)
        if isinstance(request, VerifyRequest) and request.file:
            request = await asyncio.to_thread(files.with_text_of_file, request, state, caller.roots)
        state.arguments = request.model_dump(exclude_unset=True)
        state.language = request.language or detect(request.subject_text())
        key = saving.unfinished_key(caller.name, state, settings)
        state = await saving.unfinished(self.wiring.store, key, [*map(Path, state.folders)] or settings.docs) or state
        state.run_id = secrets.token_hex(8)
        return await self._run(state, request, caller, unfinished_key=key)

    async def _run(self, state: RunState, request: Request, caller: Caller, unfinished_key: str = "") -> Result:
        """Work on the run, save it and report. `unfinished_key` is where a first call is saved until it replies."""
        tool, store, key = TOOLS[request.tool], self.wiring.store, _run_key(caller, state.run_id)
        first_call = bool(unfinished_key)
        earlier = state.first_spend if first_call else state.first_spend + await balance(store, key)
        if not (request.rulings or state.exchange.waiting):
            _renew_caps(state, earlier)
        run = self._new_run(state, request, caller, earlier - state.spent_before_caps, None if first_call else key)
        exchange.accept_rulings(run, request.rulings or ())
        state.arguments = request.model_dump(exclude_unset=True, exclude={"rulings"})
        start_up_is_free = caller.is_command and not first_call
        if not state.begun:
            await self._listings.begin(run, tool, in_time=not start_up_is_free)
        run.budget.keep_back(_SECONDS_A_CLAIM * len(state.claims))
        try:
            if state.begun:
                run.spawn(saving.save_as_it_goes(store, unfinished_key or key, run, first_call))
                await supervise(run, tool, caller.interrupt, start_up_is_free)
            result = _result_of(run, earlier + run.budget.spent)
        finally:
            caller.spent(run.budget.spent)
            not_saved = await saving.save_at_the_end(store, key, run, first_call)
        if first_call:
            await saving.forget_unfinished(store, unfinished_key)
        if run.fatal and not _achieved_something(run):
            raise run.fatal
        result.warnings += not_saved
        return result

    def _new_run(
        self, state: RunState, request: Request, caller: Caller, used: Spend = NOTHING, account: str | None = None
    ) -> Run:
        settings = self.wiring.settings
        caps, lowered = settings.caps_for(request, caller.default_seconds)
        ledger = StoreLedger(self.wiring.store, caller.name, caller.allowance or settings.allowance, account)
        budget = Budget(caps, ledger, caller.started, used)
        call = Call(budget, caller.name, state.language, request.context or "", caller.progress)
        for warning in (*lowered, *state.notices):
            call.warn(warning)
        return self.wiring.run(state, request, call, settings.reasoner == "assistant" and not caller.is_command)

    async def _read(self, run: Run, request: ReadRequest, caller: Caller, start: int) -> SourcesResult:
        try:
            await asyncio.wait_for(pool_sources(run, needed=not request.resume), caller.default_seconds)
        except TimeoutError:
            raise BusyError("The documents are still being indexed. Make the same call again.") from None
        rulings = run.call.rulings or Rulings(run.state.exchange, run.pool, run.state.language, run.call.warn)
        result, end = await read_sources(run, rulings, request, start)
        result.warnings = list(run.call.warnings.values())[:20]
        if end is not None:
            rest = [request.model_dump(exclude_unset=True), end]
            result.next_cursor = await self.pages.keep(rest, caller.name, request.tool)
        return result

    @asynccontextmanager
    async def _resumed(self, request: Arguments, caller: Caller) -> AsyncIterator[RunState]:
        """The saved run, which no other call can have meanwhile."""
        key = _run_key(caller, request.resume or "")
        async with lease(self.wiring.store, key, seconds=_READERS_WAIT * isinstance(request, ReadRequest)) as is_ours:
            if not is_ours:
                raise BusyError("That run is in progress. Wait for its reply; if its server died, retry in 6 seconds.")
            if not (state := await saving.load_run(self.wiring.store, key)):
                raise InputError("No run has that id; runs are kept for 24 hours. Start a new run without `resume`.")
            if (folders := await _folders(request, caller)) and folders != state.folders:
                raise InputError("`docs` differs from the run being resumed. Pass `resume` alone, or start a new run.")
            yield state


def _run_key(caller: Caller, run_id: str) -> str:
    """A run's key in the store. It holds the caller's name, which has no colon, so nobody can reach another's run."""
    return f"run:{caller.name}:{run_id.strip()}"


async def _folders(request: Arguments, caller: Caller) -> list[str]:
    """The files and folders that the call names as its documents."""
    named = [(str(path), None) for path in caller.folders] + [(name, caller.roots) for name in request.docs or ()]
    return await asyncio.to_thread(lambda: [str(files.allowed_path(*each)) for each in named]) if named else []


def _renew_caps(state: RunState, spent: Spend) -> None:
    """Start the caps afresh, as each call does unless it goes on with an exchange of rulings."""
    state.spent_before_caps, state.critiques = spent, 0
    for task in state.tasks:
        task.progress.steps = 0


def _result_of(run: Run, total: Spend) -> Result:
    """The tool's report, with what was asked, and what is now asked of the calling assistant."""
    exchange.number_tasks(run)
    warn_of_echoes(run)
    result = TOOLS[run.state.tool].report(run, total)
    result.asked = Asked(run.state.language, *map(run.state.arguments.get, ("question", "text")))
    if run.call.rulings:
        awaited = sum(isinstance(claim.state, AwaitingRuling) for claim in run.state.claims)
        asking.ask(result, run.call.rulings, awaited)
    run.state.exchange.waiting = bool(result.pending)
    return result


def _achieved_something(run: Run) -> bool:
    state = run.state
    judged = any(criterion.met is not None for criterion in state.criteria or ())
    found = any(task.finding for task in state.tasks) or any(lookup.finished for lookup in state.references)
    return bool(state.earlier) or judged or found or run.needs_rulings
