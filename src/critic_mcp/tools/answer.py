"""critic_answer: gather, draft, critique, and revise until a version is accepted."""

from typing import Literal

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from critic_mcp.gather.graph import Loop, loop
from critic_mcp.gather.run import Run
from critic_mcp.questions.kinds import is_question
from critic_mcp.tools import drafts, parts, replies
from critic_mcp.tools.review import judge_criteria
from critic_mcp.tools.versions import Critique, current


async def split(state: Loop, runtime: Runtime[Run]) -> Command[Literal["research", "look_up", "verify"]]:
    run = runtime.context
    if replies.awaits_comparison(run):
        return Command(update={"about": "questions"}, goto="look_up")
    if run.state.draft is not None:
        return Command(update={"about": "claims"}, goto="verify")
    question = parts.question_of(run)
    await parts.plan_parts(run, may_be_empty=drafts.is_creative(run) or not is_question(question, run.state.language))
    return Command(update={"about": "questions"}, goto="research")


async def compare(state: Loop, runtime: Runtime[Run]) -> Loop:
    replies.settle_comparison(runtime.context)
    return {"about": "claims"}


async def generate(state: Loop, runtime: Runtime[Run]) -> Command[Literal["compare", "__end__"]]:
    run = runtime.context
    run.call.progress("Writing")
    if run.state.draft is None:
        await drafts.write(run)
        changed = run.state.draft is not None
    else:
        changed = await drafts.revise(run, Critique(run, current(run)).feedback())
    return Command(goto="compare" if changed else "__end__")


async def review(state: Loop, runtime: Runtime[Run]) -> Command[Literal["research", "__end__"]]:
    run = runtime.context
    run.state.critiques += run.state.criteria is None
    await judge_criteria(run)
    if not Critique(run, current(run)).mendable:
        return Command(goto="__end__")
    if run.state.critiques >= run.budget.caps.max_iterations:
        run.ending = "max_iterations"
    if obstacle := drafts.why_not_revisable(run):
        run.call.warn(obstacle)
    return Command(update={"about": "questions"}, goto="__end__" if obstacle or run.ending else "research")


graph = (
    StateGraph(Loop, context_schema=Run)
    .add_node(split)
    .add_node("research", loop)
    .add_node("look_up", loop)
    .add_node(compare)
    .add_node(generate)
    .add_node("verify", loop)
    .add_node(review)
    .add_edge(START, "split")
    .add_edge("research", "generate")
    .add_edge("look_up", "compare")
    .add_edge("compare", "verify")
    .add_edge("verify", "review")
    .compile(name="critic_answer", checkpointer=False)
)
