"""Promise 3: run a graph until it ends, its deadline falls or it is cancelled, and leave nothing running."""

import asyncio
import importlib
import logging
from typing import Any

import anyio

from critic_mcp.errors import CriticError, unexpected
from critic_mcp.evidence.rulings import Pause
from critic_mcp.gather import apply, copies, transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.runtime.sources import pool_sources
from critic_mcp.tools.catalog import Tool

logger = logging.getLogger(__name__)
_RECURSION_BACKSTOP = 10_000_000
_QUICK_FAILURE_SECONDS = 0.5


async def load_graph(tool: Tool) -> Any:
    return (await asyncio.to_thread(importlib.import_module, tool.graph)).graph


async def supervise(run: Run, tool: Tool, interrupt: asyncio.Event, start_up_is_free: bool) -> None:
    """With `start_up_is_free`, the deadline counts from when the models have loaded."""
    started_up = asyncio.Event()

    async def deadline() -> None:
        if start_up_is_free:
            await started_up.wait()
        await run.budget.run_out()

    work = run.spawn(_run_graph(run, tool, started_up, start_up_is_free))
    try:
        await asyncio.wait([work, *map(run.spawn, (interrupt.wait(), deadline()))], return_when=asyncio.FIRST_COMPLETED)
        if not (work.done() or interrupt.is_set()):
            loading = run.loading and not run.loading.done() and not run.writer
            run.budget.close("model_loading" if loading else "max_seconds")
    finally:
        run.budget.close("interrupted")
        # A cancel scope around the graph would leave its background tasks running.
        with anyio.CancelScope(shield=True):
            await run.stop()
        apply.apply_finished(run)
        copies.forget(run)


async def _run_graph(run: Run, tool: Tool, started_up: asyncio.Event, start_up_is_free: bool) -> None:
    try:
        graph = await _start_up(run, tool, wait_for_models=start_up_is_free)
        if start_up_is_free:
            run.budget.restart_clock()
        started_up.set()
        from langsmith import tracing_context

        # An inherited LANGSMITH_TRACING would upload the user's text.
        with tracing_context(enabled=False):
            await graph.ainvoke({}, {"recursion_limit": _RECURSION_BACKSTOP}, context=run)
        run.finished = True
    except Pause:
        run.budget.close("needs_rulings")
    except CriticError as error:
        run.budget.close(run.note(error))
    except Exception as error:
        logger.exception("A run failed")
        run.budget.close(run.note(unexpected("The run", error)))


async def _start_up(run: Run, tool: Tool, wait_for_models: bool) -> Any:
    """Reopen the tasks, and load what they need. Returns the tool's graph."""
    languages: set[str] = set()
    for task in run.state.tasks:
        transitions.reopen(task)
        if task.is_open and task.language not in languages and not _is_arithmetic(task):
            languages.add(task.language)
    if run.writer or (languages and run.has_sources):
        run.loading = run.spawn(run.reasoner.prepare(run.call, languages))
    graph = await load_graph(tool)
    await pool_sources(run, needed=bool(languages))
    if run.loading:
        # Searching need not wait for the local models, but nothing is spent if they cannot run at all.
        await asyncio.wait([run.loading], timeout=None if run.writer or wait_for_models else _QUICK_FAILURE_SECONDS)
        if run.loading.done():
            run.loading.result()
    return graph


def _is_arithmetic(task: Task) -> bool:
    """Whether the calculator alone settles the task, so that no model need be loaded for it."""
    return bool(task.expression if isinstance(task, QuestionTask) else as_equation(task.text, task.language))
