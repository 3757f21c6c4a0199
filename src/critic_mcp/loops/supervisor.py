"""Promise 3: run a graph until it ends, its deadline falls or it is cancelled, and leave nothing running."""

import asyncio
import importlib
import logging
import math
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

import anyio

from critic_mcp.errors import CriticError, ProviderError
from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.passages import Source
from critic_mcp.loops.independence import forget_copies
from critic_mcp.loops.planning import needs_source
from critic_mcp.loops.run import Run
from critic_mcp.loops.tools import Tool
from critic_mcp.ports import now

logger = logging.getLogger(__name__)
_RECURSION_BACKSTOP = 100_000
_CHECKPOINT_SECONDS = 2.0
_graphs: dict[str, Any] = {}


@cache
def load_graph(module: str) -> None:
    _graphs[module] = importlib.import_module(module).graph


async def supervise(
    run: Run, tool: Tool, interrupt: asyncio.Event, checkpoint: Callable[[], Awaitable[None]] | None
) -> None:
    budget = run.call.budget
    work = run.spawn(_work(run, tool))
    interrupted = run.spawn(interrupt.wait())
    if checkpoint:
        run.spawn(_checkpoints(run, checkpoint))
    try:
        left = budget.seconds_left()
        timeout = None if math.isinf(left) else max(left, 0)
        await asyncio.wait([work, interrupted], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            budget.close("interrupted" if interrupt.is_set() else "model_loading" if run.loading else "max_seconds")
    finally:
        budget.close("interrupted")
        with anyio.CancelScope(shield=True):
            await run.stop()
        forget_copies(run)


async def _work(run: Run, tool: Tool) -> None:
    try:
        await _prepare(run, tool)
        from langsmith import tracing_context

        # An inherited LANGSMITH_TRACING would upload the user's text.
        with tracing_context(enabled=False):
            await _graphs[tool.graph].ainvoke({}, {"recursion_limit": _RECURSION_BACKSTOP}, context=run)
        run.finished = True
    except CriticError as error:
        run.call.budget.close(run.note(error))
    except Exception as error:
        logger.exception("A run failed")
        failure = ProviderError(f"The run failed unexpectedly ({type(error).__name__}). Please report this.")
        run.call.budget.close(run.note(failure))


async def _prepare(run: Run, tool: Tool) -> None:
    work = run.state.targets + run.state.parts
    targets = [target for target in work if needs_source(target) or target.sentence or target.unread_links]
    if targets or run.writer:
        run.loading = not run.writer
        await run.reasoner.prepare(run.call, {target.language for target in targets})
        run.loading = False
    if tool.graph not in _graphs:
        await asyncio.to_thread(load_graph, tool.graph)
    if run.web and (checked := run.request.checked_text()):
        run.pool.original = await asyncio.to_thread(Original, checked, run.state.language)
    await run.pool.restore()
    for number, document in enumerate(run.inline, 1):
        title = document.title or f"Document {number}"
        await run.pool.add(Source(kind="document", text=document.text, title=title, retrieved_at=now().isoformat()))
    if run.library:
        await run.library.refresh(run.call, only_source=bool(targets) and not (run.web or run.inline))


async def _checkpoints(run: Run, save: Callable[[], Awaitable[None]]) -> None:
    """Save now and then, so that a killed process loses only seconds of work."""
    saved = run.call.budget.spent
    while True:
        await asyncio.sleep(_CHECKPOINT_SECONDS)
        if saved != (saved := run.call.budget.spent):
            await save()
