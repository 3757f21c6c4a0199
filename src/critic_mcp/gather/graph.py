"""The loop that all three tools share.

Its steps start requests and never wait for them, except `apply`, which waits for whichever ends
first. So searching, extraction and judging overlap. The tasks live in the run and not in the
graph's state, so a deadline loses none.
"""

import heapq
from collections.abc import Sequence
from itertools import chain
from typing import Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from critic_mcp.evidence.rulings import Pause
from critic_mcp.gather import apply, check, extract, fetch, judge, plan
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import Judging, Task
from critic_mcp.languages.phrases import say

_IN_HAND = 500
"""A text with more open claims than this is worked through in turn, those with names and figures first."""


class Loop(TypedDict, total=False):
    about: Literal["claims", "questions"]
    in_hand: list[Task]
    requests: list[fetch.Request]


def _all(state: Loop, run: Run) -> Sequence[Task]:
    return run.state.questions if state.get("about") == "questions" else run.state.claims


async def _check(state: Loop, runtime: Runtime[Run]) -> Loop:
    run = runtime.context
    in_hand = list(filter(_needs_work, state.get("in_hand", ())))
    # Going through all the tasks at every round would make a long text slow. A model's claims replace their sentences.
    if run.writer or len(in_hand) < _IN_HAND / 2:
        tasks = _all(state, run)
        left = list(filter(_needs_work, tasks))
        run.call.progress(say(run.state.language, "progress", done=len(tasks) - len(left), total=len(tasks)))
        in_hand = left if len(left) <= _IN_HAND else heapq.nlargest(_IN_HAND, left, key=lambda task: task.priority)
    await check.first_look(run, in_hand)
    return {"in_hand": in_hand}


def _needs_work(task: Task) -> bool:
    return task.is_open or not task.checked


async def _extract(state: Loop, runtime: Runtime[Run]) -> None:
    await extract.start(runtime.context, state["in_hand"])


async def _plan(state: Loop, runtime: Runtime[Run]) -> Loop:
    return {"requests": await plan.plan(runtime.context, state["in_hand"])}


async def _fetch(state: Loop, runtime: Runtime[Run]) -> None:
    fetch.start(runtime.context, state["requests"])


async def _judge(state: Loop, runtime: Runtime[Run]) -> None:
    await judge.start(runtime.context, state["in_hand"])


async def _apply(state: Loop, runtime: Runtime[Run]) -> None:
    # A task that has just ended may free another, so the loop goes round before it waits.
    await apply.apply_next(runtime.context, wait=all(task.is_open for task in state["in_hand"]))
    if not any(isinstance(task.state, Judging) and not task.state.sent for task in state["in_hand"]):
        await plan.revisit(runtime.context, _all(state, runtime.context))


async def _conclude(state: Loop, runtime: Runtime[Run]) -> None:
    run = runtime.context
    await check.last_look(run, _all(state, run))
    if run.needs_rulings:
        raise Pause


async def _after_apply(state: Loop, runtime: Runtime[Run]) -> Literal["check", "conclude"]:
    run = runtime.context
    in_hand = [] if run.writer else state["in_hand"]  # They are only a shortcut, and may have been replaced.
    more = not run.budget.closed and any(map(_needs_work, chain(in_hand, _all(state, run))))
    return "check" if more or run.jobs.total() else "conclude"


builder = (
    StateGraph(Loop, context_schema=Run)
    .add_sequence([(step.__name__.lstrip("_"), step) for step in (_check, _extract, _plan, _fetch, _judge, _apply)])
    .add_node("conclude", _conclude)
    .add_edge(START, "check")
    .add_conditional_edges("apply", _after_apply)
)
loop = builder.compile(name="gather")
"""For use as a node of a tool's graph."""
