"""The life of a call: start or resume a run, supervise it, save it, and page its result."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from critic_mcp.errors import BusyError, CriticError, InputError
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather.run import Run, RunState
from critic_mcp.languages.detection import detect
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call
from critic_mcp.reasoners.assistant import AssistantReasoner
from critic_mcp.requests import Request, Ruling, parse
from critic_mcp.results import Asked, Result, VerifyResult
from critic_mcp.runtime import saving
from critic_mcp.runtime.ledger import StoreLedger, balance
from critic_mcp.runtime.listing import Listings
from critic_mcp.runtime.paging import RULINGS_PAGE_BYTES, paginate, size_of
from critic_mcp.runtime.supervisor import load_graph, supervise
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Allowance, Settings
from critic_mcp.spending.budget import Budget, Spend
from critic_mcp.store.leases import Lease
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack
from critic_mcp.tools.catalog import TOOLS

_SECONDS_A_CLAIM = 4e-5
"""About what it takes to report, page and save one claim at the end of a call."""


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
            return await self._page(request, caller)
        if not request.resume:
            return await self._first_call(request, caller)
        lease = Lease(self.wiring.store, self._key(caller, request.resume))
        try:
            if not await lease.try_acquire():
                raise BusyError("That run is in progress. Wait for its reply; if its server died, retry in 6 seconds.")
            state = await self._saved_state(request, caller)
            resumed = parse(type(request), state.arguments).resumed_with(request)
            return await self._run(state, resumed, caller, request.rulings or ())
        finally:
            with anyio.CancelScope(shield=True):
                await lease.release()

    async def first_page(self, result: Result, caller: Caller) -> Result:
        """The result if it is small enough. Otherwise its pages are stored, so that a cursor is free and repeatable."""
        pages = paginate(result)
        if len(pages) == 1:
            return result
        snapshot = secrets.token_hex(8)
        for number, page in enumerate(pages[:-1], 2):
            page["next_cursor"] = f"{snapshot}.{number}"
        try:
            for number, page in enumerate(pages[1:], 2):
                key = f"page:{caller.name}:{type(result).__name__}:{snapshot}.{number}"
                await self.wiring.store.put(key, pack(page | {"asked": [result.asked.language]}), KEPT_SECONDS)
        except CriticError as error:
            pages[0] |= {"next_cursor": None, "warnings": [*result.warnings, f"Later pages were not kept. {error}"]}
        return type(result).model_validate(pages[0] | {"asked": result.asked})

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
        settings, store = self.wiring.settings, self.wiring.store
        state = RunState(
            run_id=secrets.token_hex(8),
            tool=request.tool,
            arguments=request.model_dump(exclude_unset=True),
            language=request.language or detect(request.subject_text()),
            folders=await _resolved(caller.folders),
            checked_file=str(caller.checked_file.resolve()) if caller.checked_file else None,
        )
        key = saving.unfinished_key(
            caller.name, state, [settings.reasoner, settings.model, settings.search, settings.docs]
        )
        if unfinished := await saving.unfinished(store, key, caller.folders or settings.docs):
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
        call, budget = run.call, run.budget
        if call.rulings:
            call.rulings.accept(rulings)
        elif rulings:
            raise InputError("This server has its own judge and takes no `rulings`. Pass `resume` alone.")
        state.arguments = request.model_dump(exclude_unset=True)
        start_up_is_free = caller.is_command and not first_call
        if not state.begun:
            await self._listings.begin(run, tool, in_time=not start_up_is_free)
        budget.keep_back(_SECONDS_A_CLAIM * len(state.claims))
        try:
            if state.begun:
                run.spawn(saving.save_as_it_goes(store, unfinished_key or key, run, first_call))
                await supervise(run, tool, caller.interrupt, start_up_is_free)
            result = _with_request(tool.report(run, earlier + budget.spent), run)
        finally:
            caller.spent(budget.spent)
            state.first_spend = earlier + budget.spent if first_call else state.first_spend
            state.seconds += time.monotonic() - budget.started
            with anyio.CancelScope(shield=True):
                try:
                    await saving.save(store, key, state)
                except CriticError as error:
                    call.warn(say(state.language, "not_saved", cause=error), "saving")
        if first_call:
            await saving.forget_unfinished(store, unfinished_key)
        if run.fatal and not (_achieved_something(state) or result.pending):
            raise run.fatal
        if "saving" in call.warnings:
            result.warnings.append(call.warnings["saving"])
        return result

    async def _new_run(
        self, state: RunState, request: Request, caller: Caller, used: Spend, account: str | None
    ) -> Run:
        settings = self.wiring.settings
        caps, lowered = settings.caps_for(request, caller.default_seconds)
        ledger = StoreLedger(self.wiring.store, caller.name, caller.allowance or settings.allowance, account)
        call = Call(
            Budget(caps, ledger, caller.started, used),
            caller.name,
            state.language,
            request.context or "",
            caller.progress,
        )
        for warning in lowered:
            call.warn(warning)
        adapters = await self.wiring.parts(request, state, call)
        if settings.reasoner == "assistant" and not caller.is_command:
            adapters = replace(adapters, reasoner=AssistantReasoner())
            call.rulings = Rulings(state.exchange, state.language, call.warn)
        run = Run(state, request, call, adapters, settings.search_concurrency)
        if call.rulings:
            call.rulings.pool = run.pool
        return run

    async def _saved_state(self, request: Request, caller: Caller) -> RunState:
        state = await saving.load(self.wiring.store, self._key(caller, request.resume or ""))
        if state is None:
            raise InputError("No run has that id; runs are kept for 24 hours. Start a new run without `resume`.")
        if state.tool != request.tool:
            raise InputError(f"That run belongs to {state.tool}. Resume it with that tool.")
        if caller.folders and await _resolved(caller.folders) != state.folders:
            raise InputError("`docs` differs from the run being resumed. Pass `resume` alone, or start a new run.")
        return state

    async def _page(self, request: Request, caller: Caller) -> Result:
        kind = TOOLS[request.tool].result
        record = None
        if re.fullmatch(r"[0-9a-f]+\.\d+", request.cursor or ""):
            record = await self.wiring.store.get(f"page:{caller.name}:{kind.__name__}:{request.cursor}")
        if record is None:
            raise InputError(f"That cursor is unknown to {request.tool}, or over 24 hours old. Make the call again.")
        return kind.model_validate(unpack(record))

    @staticmethod
    def _key(caller: Caller, run_id: str) -> str:
        """Under the caller's name, which has no colon, so that nobody can reach another's run."""
        return f"run:{caller.name}:{run_id.strip()}"


async def _resolved(paths: Sequence[Path]) -> list[str]:
    return [str(await asyncio.to_thread(path.resolve)) for path in paths]


def _renew_caps(state: RunState, spent: Spend) -> None:
    """Each call has caps of its own, unless it goes on with an exchange of rulings."""
    state.spent_before_caps, state.critiques = spent, 0
    for task in (*state.claims, *state.questions):
        task.steps = 0


def _with_request(result: Result, run: Run) -> Result:
    """Add what was asked, and what is now asked of the calling assistant."""
    arguments, rulings = run.state.arguments, run.call.rulings
    result.asked = Asked(run.state.language, arguments.get("question"), arguments.get("text"))
    if rulings and rulings.pending:
        result.pending = rulings.pending
        if isinstance(result, VerifyResult):
            result.corrected_text = None  # It is not final, and its room is needed for the passages.
        result.passages = rulings.passages(RULINGS_PAGE_BYTES - size_of(result.model_dump(mode="json")))
    run.state.exchange.waiting = bool(result.pending)
    return result


def _achieved_something(state: RunState) -> bool:
    judged = any(criterion.met is not None for criterion in state.criteria or ())
    return bool(state.earlier) or judged or any(task.finding for task in (*state.claims, *state.questions))
