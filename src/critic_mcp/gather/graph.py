"""The loop that all three tools share.

Its steps start requests and never wait for them, except `apply`, which waits for whichever ends
first. So searching, extraction and judging overlap. The tasks live in the run and not in the
graph's state, so a deadline loses none.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from critic_mcp.errors import StoppedError
from critic_mcp.gather import apply, check, extract, fetch, judge, plan
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import Held, Task
from critic_mcp.gather.transitions import NEEDS_RULINGS
from critic_mcp.languages.phrases import say


class Loop(TypedDict, total=False):
    about: Literal["claims", "questions"]
    requests: list[fetch.Request]


def _tasks(state: Loop, run: Run) -> Sequence[Task]:
    return run.state.questions if state.get("about") == "questions" else run.state.claims


async def _check(state: Loop, runtime: Runtime[Run]) -> None:
    await check.first_look(runtime.context, _tasks(state, runtime.context))


async def _extract(state: Loop, runtime: Runtime[Run]) -> None:
    await extract.start(runtime.context, _tasks(state, runtime.context))


async def _plan(state: Loop, runtime: Runtime[Run]) -> Loop:
    return {"requests": await plan.plan(runtime.context, _tasks(state, runtime.context))}


async def _fetch(state: Loop, runtime: Runtime[Run]) -> None:
    fetch.start(runtime.context, state["requests"])


async def _judge(state: Loop, runtime: Runtime[Run]) -> None:
    await judge.start(runtime.context, _tasks(state, runtime.context))


async def _apply(state: Loop, runtime: Runtime[Run]) -> None:
    run = runtime.context
    tasks = [task for task in _tasks(state, run) if not task.skipped]
    run.call.progress(say(run.state.language, "progress", done=sum(not t.is_open for t in tasks), total=len(tasks)))
    await apply.apply_next(run)


async def _conclude(state: Loop, runtime: Runtime[Run]) -> None:
    run = runtime.context
    tasks = _tasks(state, run)
    await check.last_look(run, tasks)
    if any(isinstance(task.state, Held) and task.state.reason == NEEDS_RULINGS for task in tasks):
        raise StoppedError(NEEDS_RULINGS)  # Nothing that builds on these tasks can run before the rulings come.


async def _after_apply(state: Loop, runtime: Runtime[Run]) -> Literal["check", "conclude"]:
    run = runtime.context
    tasks = _tasks(state, run)
    await plan.reopen(run, tasks)
    more = not run.budget.closed and any(task.is_open for task in tasks)
    return "check" if more or run.jobs.total() else "conclude"


_STEPS = (_check, _extract, _plan, _fetch, _judge, _apply)
builder = (
    StateGraph(Loop, context_schema=Run)
    .add_sequence([(step.__name__.lstrip("_"), step) for step in _STEPS])
    .add_node("conclude", _conclude)
    .add_edge(START, "check")
    .add_conditional_edges("apply", _after_apply)
)
loop = builder.compile(name="gather")
"""For use as a node of a tool's graph."""
