"""bounded_search: split the question, gather, answer."""

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from critic_mcp.loops import answers, gather, parts
from critic_mcp.loops.gather import Round
from critic_mcp.loops.run import Run


async def split(state: Round, runtime: Runtime[Run]) -> Round:
    await parts.plan(runtime.context, may_be_empty=False)
    return {"about": "parts"}


async def compose(state: Round, runtime: Runtime[Run]) -> None:
    await answers.compose(runtime.context)


graph = (
    StateGraph(Round, context_schema=Run)
    .add_node(split)
    .add_node("gather", gather.loop)
    .add_node(compose)
    .add_edge(START, "split")
    .add_edge("split", "gather")
    .add_edge("gather", "compose")
    .compile(name="bounded_search", checkpointer=False)
)
