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
from critic_mcp.gather import apply, check, exchange, extract, fetch, judge, plan
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import Judging, Task
from critic_mcp.languages.phrases import say

_IN_HAND = 500
"""A text with more open claims than this is worked through in turn, those with names and figures first."""
_NEARLY_DONE = 32
"""With no more open tasks than this, those that ended undecided look at what has come since."""


class Loop(TypedDict, total=False):
    about: Literal["claims", "questions"]
    in_hand: list[Task]
    requests: list[fetch.Request]


def _tasks_of(state: Loop, run: Run) -> Sequence[Task]:
    return run.state.questions if state.get("about") == "questions" else run.state.claims


def _needs_work(task: Task) -> bool:
    return task.is_open or not task.checked


async def check_step(state: Loop, runtime: Runtime[Run]) -> Loop:
    run, in_hand = runtime.context, list(filter(_needs_work, state.get("in_hand", ())))
    # Going through all the tasks at every round would make a long text slow.
    if takes_more := len(in_hand) < _IN_HAND / 2:
        tasks = _tasks_of(state, run)
        left = list(filter(_needs_work, tasks))
        run.call.progress(say(run.state.language, "progress", done=len(tasks) - len(left), total=len(tasks)))
        in_hand = left if len(left) <= _IN_HAND else heapq.nlargest(_IN_HAND, left, key=lambda task: task.priority)
    await check.first_look(run, in_hand)
    if takes_more:
        exchange.number_tasks(run)
    return {"in_hand": in_hand}


async def extract_step(state: Loop, runtime: Runtime[Run]) -> None:
    await extract.start_splitting(runtime.context, state["in_hand"])


async def plan_step(state: Loop, runtime: Runtime[Run]) -> Loop:
    return {"requests": await plan.plan(runtime.context, state["in_hand"])}


async def fetch_step(state: Loop, runtime: Runtime[Run]) -> None:
    fetch.start_fetching(runtime.context, state["requests"])


async def judge_step(state: Loop, runtime: Runtime[Run]) -> None:
    await judge.start_judging(runtime.context, state["in_hand"])


async def apply_step(state: Loop, runtime: Runtime[Run]) -> None:
    run, in_hand = runtime.context, state["in_hand"]
    # A task that has just ended may free another, so the loop goes round before it waits.
    await apply.apply_next(run, wait=all(task.is_open for task in in_hand))
    left = [task for task in in_hand if task.is_open]
    if len(left) <= _NEARLY_DONE and not any(isinstance(task.state, Judging) and not task.state.sent for task in left):
        await plan.revisit(run, _tasks_of(state, run))


async def conclude_step(state: Loop, runtime: Runtime[Run]) -> None:
    await check.last_look(runtime.context, _tasks_of(state, runtime.context))
    if runtime.context.needs_rulings:
        raise Pause


async def _after_apply(state: Loop, runtime: Runtime[Run]) -> Literal["check", "conclude"]:
    run = runtime.context
    more = not run.budget.closed and any(map(_needs_work, chain(state["in_hand"], _tasks_of(state, run))))
    return "check" if more or run.jobs.total() else "conclude"


_ROUND = (check_step, extract_step, plan_step, fetch_step, judge_step, apply_step)
loop = (
    StateGraph(Loop, context_schema=Run)
    .add_sequence([(step.__name__.removesuffix("_step"), step) for step in _ROUND])
    .add_node("conclude", conclude_step)
    .add_edge(START, "check")
    .add_conditional_edges("apply", _after_apply)
    .compile(name="gather")
)
"""For use as a node of a tool's graph."""
