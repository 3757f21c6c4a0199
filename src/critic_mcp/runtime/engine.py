"""The life of a call: start or resume a run, supervise it, save it, and page its result."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from critic_mcp.errors import BusyError, CriticError, InputError, SetupError
from critic_mcp.languages.detection import detect
from critic_mcp.leases import Lease
from critic_mcp.loops.ledger import StoreLedger, balance
from critic_mcp.loops.planning import NO_SOURCE, needs_source
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import RunState
from critic_mcp.loops.supervisor import load_graph, supervise
from critic_mcp.loops.tools import TOOLS
from critic_mcp.ports import Call
from critic_mcp.records import KEPT_SECONDS, pack, unpack
from critic_mcp.requests import Request, VerifyRequest, parse
from critic_mcp.results import Result
from critic_mcp.runtime.paging import paginate
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Allowance, Settings
from critic_mcp.spending.budget import Budget, Spend

_SMALL_TEXT = 2_000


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


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.wiring = Wiring(settings)

    async def call(self, request: Request, caller: Caller) -> Result:
        if request.cursor:
            return await self._page(request, caller)
        if not request.resume:
            await self.wiring.store.get("")  # A store that cannot be used is reported before anything is spent.
            return await self._run(await self._new_state(request, caller), request, caller, resumed=False)
        lease = Lease(self.wiring.store, self._key(caller, request.resume))
        try:
            if not await lease.try_acquire():
                raise BusyError("That run is in progress. Wait for its reply; if its server died, retry in 6 seconds.")
            state = await self._saved_state(request, caller)
            request = parse(type(request), state.arguments).resumed_with(request)
            return await self._run(state, request, caller, resumed=True)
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
                await self.wiring.store.put(key, pack(page), KEPT_SECONDS)
        except CriticError as error:
            pages[0] |= {"next_cursor": None, "warnings": [*result.warnings, f"Later pages were not kept. {error}"]}
        return type(result).model_validate(pages[0])

    async def checked_text(self, request: Request, caller: Caller) -> str | None:
        """The text that a result's spans point into, which a resumed call does not bring along."""
        if request.resume:
            with suppress(CriticError):
                return (await self._saved_state(request, caller)).arguments.get("text")
        return request.checked_text()

    async def warm_up(self) -> None:
        """Do the slow imports ahead of the first call. Nothing is downloaded."""
        for tool in TOOLS.values():
            await asyncio.to_thread(load_graph, tool.graph)
        if self.wiring.settings.reasoner == "claude":
            await self.wiring.claude.prepare()

    async def aclose(self) -> None:
        await self.wiring.aclose()

    async def _run(self, state: RunState, request: Request, caller: Caller, resumed: bool) -> Result:
        tool, store, key = TOOLS[request.tool], self.wiring.store, self._key(caller, state.run_id)
        caps, lowered = self.wiring.settings.caps_for(request, caller.default_seconds)
        allowance = caller.allowance or self.wiring.settings.allowance
        earlier = state.first_spend + await balance(store, key) if resumed else Spend()
        budget = Budget(caps, StoreLedger(store, caller.name, allowance, key if resumed else None), caller.started)
        call = Call(budget, caller.name, state.language, request.context or "", caller.progress)
        for warning in lowered:
            call.warn(warning)
        parts = await self.wiring.parts(request, [Path(path) for path in state.folders], call)
        run = Run(state, request, call, parts)
        state.arguments = request.model_dump(exclude_unset=True)
        if not resumed:
            small = len(request.subject_text()) < _SMALL_TEXT
            tool.begin(run) if small else await asyncio.to_thread(tool.begin, run)
        claims = [target for target in state.targets + state.parts if not target.skipped]
        may_need_none = run.writer and not isinstance(request, VerifyRequest)  # A model may find it has no facts.
        if claims and not may_need_none and all(map(needs_source, claims)) and not (run.web or run.has_documents):
            raise SetupError(NO_SOURCE)

        async def save() -> None:
            try:
                await store.put(key, pack(state), KEPT_SECONDS)
            except CriticError as error:
                call.warn(f"This run could not be saved, so it cannot be resumed. {error}", "saving")

        try:
            await supervise(run, tool, caller.interrupt, save if resumed else None)
            result = tool.report(run, earlier + budget.spent)
        finally:
            caller.spent(budget.spent)
            state.first_spend = state.first_spend if resumed else budget.spent
            state.seconds += time.monotonic() - budget.started
            with anyio.CancelScope(shield=True):
                await save()
        if run.fatal and not run.achieved_something():
            raise run.fatal
        if "saving" in call.warnings:
            result.warnings.append(call.warnings["saving"])
        return result

    async def _new_state(self, request: Request, caller: Caller) -> RunState:
        return RunState(
            run_id=secrets.token_hex(8),
            tool=request.tool,
            arguments={},
            language=request.language or detect(request.subject_text()),
            folders=await _resolved(caller.folders),
            checked_file=str(caller.checked_file.resolve()) if caller.checked_file else None,
        )

    async def _saved_state(self, request: Request, caller: Caller) -> RunState:
        record = await self.wiring.store.get(self._key(caller, request.resume or ""))
        if record is None:
            raise InputError("No run has that id; runs are kept for 24 hours. Start a new run without `resume`.")
        state = RunState.model_validate(unpack(record))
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
