"""Save a run as it goes, so that a killed process loses nothing that was finished."""

import asyncio
import hashlib
import json
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.gather.run import Run, RunState
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Store
from critic_mcp.runtime.migration import upgraded
from critic_mcp.settings import Settings
from critic_mcp.sources.library.folders import walk
from critic_mcp.store.records import FORMAT, KEPT_SECONDS, pack, unpack

_UNFINISHED_SECONDS = 3600.0
_REST = 20
"""Saving pauses this many times as long as it took, so that a large run spends its time on the work."""


async def load_run(store: Store, key: str) -> RunState | None:
    if not (record := await store.get(key)):
        return None
    if record[0] < FORMAT:
        return RunState.model_validate(upgraded(unpack(record), record[0]))
    state: RunState = unpack(record, RunState.model_validate_json)
    return state


async def save(store: Store, key: str, state: RunState) -> None:
    await store.put(key, pack(state, FORMAT), KEPT_SECONDS)


async def save_as_it_goes(store: Store, key: str, run: Run, first_call: bool) -> None:
    while await run.changed.wait():
        run.changed.clear()
        started = time.monotonic()
        record = pack(_with_spend(run, first_call), FORMAT)
        took = time.monotonic() - started
        with suppress(CriticError):  # The save at the end of the call reports it.
            await store.put(key, record, _UNFINISHED_SECONDS if first_call else KEPT_SECONDS)
        await asyncio.sleep(_REST * took)


async def save_at_the_end(store: Store, key: str, run: Run, first_call: bool) -> list[str]:
    """Saves even a call that was cancelled. Returns a warning if it could not."""
    run.state.seconds += time.monotonic() - run.budget.started
    try:
        with anyio.CancelScope(shield=True):
            await save(store, key, _with_spend(run, first_call))
    except CriticError as error:
        return [say(run.state.language, "not_saved", cause=error)]
    return []


def _with_spend(run: Run, first_call: bool) -> RunState:
    return run.state.model_copy(update={"first_spend": run.state.first_spend + run.budget.spent} if first_call else {})


def unfinished_key(caller: str, state: RunState, settings: Settings) -> str:
    """Where a first call is saved until it replies. Its caller has no run id yet, and can only make it again."""
    inputs = {name: value for name, value in state.arguments.items() if not name.startswith("max_")}
    setup = [settings.reasoner, settings.model, settings.search, settings.search_is_named, settings.docs]
    call = json.dumps([state.tool, inputs, state.folders, state.checked_file, setup], sort_keys=True, default=str)
    return f"unfinished:{caller}:{hashlib.sha256(call.encode()).hexdigest()}"


async def unfinished(store: Store, key: str, roots: Sequence[Path]) -> RunState | None:
    """The run that a killed first call left, unless a file under `roots` has changed since it began."""
    try:
        state = await load_run(store, key)
    except SetupError:
        await store.get("")  # A store that cannot be used is reported before anything is spent; a bad record is not.
        return None
    return state if state and await asyncio.to_thread(_last_change, roots) < state.started_at else None


def _last_change(roots: Sequence[Path]) -> float:
    try:
        found = [stat for root in roots for _, stat in [(root, root.stat()), *walk(root, lambda path, cause: None)]]
    except OSError:
        return math.inf
    return max((max(stat.st_mtime, stat.st_ctime) for stat in found), default=0)


async def forget_unfinished(store: Store, key: str) -> None:
    with suppress(CriticError):
        await store.put(key, b"", 1)
