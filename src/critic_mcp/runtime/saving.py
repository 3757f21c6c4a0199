"""Save a run as it goes, so that a killed process loses nothing that was finished."""

import asyncio
import hashlib
import json
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.gather.run import Run, RunState
from critic_mcp.ports import Store
from critic_mcp.runtime.migration import upgraded
from critic_mcp.sources.library.folders import walk
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack

RUN_FORMAT = 3
_UNFINISHED_SECONDS = 3600.0
_REST = 20
"""Saving pauses this many times as long as it took, so that a large run spends its time on the work."""


async def load_run(store: Store, key: str) -> RunState | None:
    record = await store.get(key)
    if not record:
        return None
    if record[0] < RUN_FORMAT:
        return RunState.model_validate(upgraded(unpack(record), record[0]))
    state: RunState = unpack(record, RunState.model_validate_json)
    return state


async def save(store: Store, key: str, state: RunState) -> None:
    await store.put(key, pack(state, RUN_FORMAT), KEPT_SECONDS)


async def save_as_it_goes(store: Store, key: str, run: Run, first_call: bool) -> None:
    while await run.changed.wait():
        run.changed.clear()
        started = time.process_time()
        state = run.state.model_copy(
            update={"first_spend": run.state.first_spend + run.budget.spent} if first_call else {}
        )
        record = pack(state, RUN_FORMAT)
        took = time.process_time() - started
        with suppress(CriticError):  # The save at the end of the call reports it.
            await store.put(key, record, _UNFINISHED_SECONDS if first_call else KEPT_SECONDS)
        await asyncio.sleep(_REST * took)


def unfinished_key(caller: str, state: RunState, setup: object) -> str:
    """Where a first call is saved until it replies. Its caller has no run id yet, and can only make it again."""
    inputs = {name: value for name, value in state.arguments.items() if not name.startswith("max_")}
    call = json.dumps([state.tool, inputs, state.folders, state.checked_file, setup], sort_keys=True, default=str)
    return f"unfinished:{caller}:{hashlib.sha256(call.encode()).hexdigest()}"


async def unfinished(store: Store, key: str, roots: Sequence[Path]) -> RunState | None:
    """That run, unless a file under `roots` has changed since it began."""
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
