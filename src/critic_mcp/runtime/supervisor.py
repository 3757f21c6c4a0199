"""Promise 3: run a graph until it ends, its deadline falls or it is cancelled, and leave nothing running."""

import asyncio
import importlib
import logging
from functools import cache
from typing import Any

import anyio

from critic_mcp.errors import CriticError, ProviderError, SetupError
from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.rulings import Pause
from critic_mcp.gather import apply, copies, transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task
from critic_mcp.languages.phrases import say
from critic_mcp.ports import now
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.tools.catalog import Tool

logger = logging.getLogger(__name__)
_RECURSION_BACKSTOP = 10_000_000
_QUICK_FAILURE_SECONDS = 0.5
_graphs: dict[str, Any] = {}


@cache
def load_graph(module: str) -> None:
    _graphs[module] = importlib.import_module(module).graph


async def supervise(run: Run, tool: Tool, interrupt: asyncio.Event, start_up_is_free: bool) -> None:
    """With `start_up_is_free`, the deadline counts from when the models have loaded."""
    budget, started_up = run.budget, asyncio.Event()
    work = run.spawn(_work(run, tool, started_up, start_up_is_free))
    ends = [work, run.spawn(interrupt.wait())]
    try:
        if start_up_is_free:
            await asyncio.wait([*ends, run.spawn(started_up.wait())], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([*ends, run.spawn(budget.run_out())], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            loading = run.loading and not run.loading.done() and not run.writer
            budget.close("interrupted" if interrupt.is_set() else "model_loading" if loading else "max_seconds")
    finally:
        budget.close("interrupted")
        # A cancel scope around the graph would leave its background tasks running.
        with anyio.CancelScope(shield=True):
            await run.stop()
        apply.apply_finished(run)
        copies.forget(run)


async def _work(run: Run, tool: Tool, started_up: asyncio.Event, start_up_is_free: bool) -> None:
    try:
        await _prepare(run, tool, wait_for_models=start_up_is_free)
        if start_up_is_free:
            run.budget.restart_clock()
        started_up.set()
        from langsmith import tracing_context

        # An inherited LANGSMITH_TRACING would upload the user's text.
        with tracing_context(enabled=False):
            await _graphs[tool.graph].ainvoke({}, {"recursion_limit": _RECURSION_BACKSTOP}, context=run)
        run.finished = True
    except Pause:
        run.budget.close("needs_rulings")
    except CriticError as error:
        run.budget.close(run.note(error))
    except Exception as error:
        logger.exception("A run failed")
        failure = ProviderError(f"The run failed unexpectedly ({type(error).__name__}). Please report this.")
        run.budget.close(run.note(failure))


async def _prepare(run: Run, tool: Tool, wait_for_models: bool) -> None:
    state = run.state
    languages: set[str] = set()
    for task in (*state.claims, *state.questions):
        transitions.reopen(task)
        if task.is_open and task.language not in languages and not _is_arithmetic(task):
            languages.add(task.language)
    if run.writer or (languages and run.has_sources):
        run.loading = run.spawn(run.reasoner.prepare(run.call, languages))
    if tool.graph not in _graphs:
        await asyncio.to_thread(load_graph, tool.graph)
    await pool_sources(run, needed=bool(languages))
    if run.loading:
        # Searching need not wait for the local models, but nothing is spent if they cannot run at all.
        await asyncio.wait([run.loading], timeout=None if run.writer or wait_for_models else _QUICK_FAILURE_SECONDS)
        if run.loading.done():
            run.loading.result()


def _is_arithmetic(task: Task) -> bool:
    """No model is loaded for that."""
    return bool(task.expression if isinstance(task, QuestionTask) else as_equation(task.text, task.language))


async def pool_sources(run: Run, needed: bool) -> None:
    """Make what the run has stored, and its documents, ready to be read. With `needed`, having none is an error."""
    if run.has_sources and (checked := run.request.checked_text()):
        run.pool.original = await asyncio.to_thread(Original, checked, run.state.language)
    await run.pool.restore()
    original, readable = run.pool.original, False
    versions: list[str] = []
    for number, document in enumerate(run.inline, 1):
        title = document.title or say(run.state.language, "document_title", number=number)
        source = Source(kind="document", text=document.text, title=title, retrieved_at=now().isoformat())
        is_version = (
            await asyncio.to_thread(original.has_version, document.text, title, picked=True) if original else False
        )
        if is_version:
            versions.append(title)
        else:
            readable |= bool(run.pool.passages_of((await run.pool.add(source)).id))
        await run.give_way()
    if not (readable or versions):
        _note_blank_documents(run)
    if run.library:
        await run.library.refresh(run.call, only_source=needed and not (run.web or run.inline))
        versions += await run.library.leave_out_versions(original) if original else []
    for name in versions:
        run.call.warn(say(run.state.language, "copy_left_out", name=name))


def _note_blank_documents(run: Run) -> None:
    if run.request.documents and run.request.sources not in ("web", "none"):
        run.inline = []
        run.call.warn(say(run.state.language, "blank_documents"))
        if not run.has_sources:
            run.fatal = SetupError("`documents` has no text, so there is no source to check against. Pass the content.")
