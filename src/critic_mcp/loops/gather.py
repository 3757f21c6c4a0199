"""The reason-act-observe graph that all three tools share.

The graph's state only routes. Findings are written to the run as each branch finishes, so a
deadline or a cancellation loses none.
"""

import asyncio
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from critic_mcp.errors import StoppedError
from critic_mcp.loops import acting, claims, independence, observing, parts, planning
from critic_mcp.loops.planning import Errand
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target

_SENTENCES_A_ROUND = 4 * claims.SENTENCES_A_CALL


class Round(TypedDict, total=False):
    about: Literal["claims", "parts"]
    errands: list[Errand]


class Branch(TypedDict):
    errand: Errand


class Nothing(TypedDict):
    pass


async def reason(state: Round, runtime: Runtime[Run]) -> Round:
    run = runtime.context
    while not run.call.budget.closed:
        independence.forget_copies(run)
        if state.get("about") == "parts":
            parts.release_waiting(run)
            targets = run.state.parts
        else:
            await _extract_more(run)
            targets = run.state.targets
        errands = planning.plan(run, targets)
        left = sum(map(planning.is_open, targets))
        if errands or not left:
            checkable = sum(not target.skipped for target in targets)
            run.call.progress(f"{max(0, checkable - left)} of {checkable} settled")
            return {"errands": errands}
        await asyncio.sleep(0)  # What is left waits on extraction or on another part. The deadline must get its turn.
    return {"errands": []}


async def _extract_more(run: Run) -> None:
    """A long text is extracted a few calls at a time, so that the dollars go to verdicts too."""
    raw: list[Target] = [target for target in run.state.targets if target.sentence and not target.ended]
    if not (raw and run.writer):
        for target in raw:
            target.sentence = None
    elif run.web and not run.has_documents and run.call.budget.searches_left() <= 0 < run.call.budget.spent.searches:
        for target in raw:
            run.block(target, StoppedError("max_searches"))
            target.ended = target.blocked
    else:
        chosen = sorted(raw, key=lambda target: -target.priority)[:_SENTENCES_A_ROUND]
        await claims.refine(run, run.writer, run.text, chosen)


def fan_out(state: Round) -> list[Send] | str:
    return [Send("errand", {"errand": errand}) for errand in state["errands"]] or END


async def act(state: Branch, runtime: Runtime[Run]) -> None:
    await acting.act(runtime.context, state["errand"])


async def observe(state: Branch, runtime: Runtime[Run]) -> None:
    await observing.observe(runtime.context, state["errand"])


# Each branch observes as soon as it has acted, so judging overlaps the other branches' searches.
_branch = (
    StateGraph(Branch, context_schema=Run, output_schema=Nothing).add_sequence([act, observe]).add_edge(START, "act")
)

_builder = (
    StateGraph(Round, context_schema=Run)
    .add_node(reason)
    .add_node("errand", _branch.compile())
    .add_edge(START, "reason")
    .add_conditional_edges("reason", fan_out, ["errand", END])
    .add_edge("errand", "reason")
)
loop = _builder.compile(name="gather")
"""For use inside another graph."""
# A run saves itself, so a host's checkpointer, such as that of `langgraph dev`, is not inherited.
graph = _builder.compile(name="verify_claims", checkpointer=False)
