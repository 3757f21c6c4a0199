"""bounded_search: split the question, gather, answer."""

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from critic_mcp.gather.graph import Loop, loop
from critic_mcp.gather.run import Run
from critic_mcp.tools import parts, search_result


async def split(state: Loop, runtime: Runtime[Run]) -> Loop:
    await parts.plan_parts(runtime.context, may_be_empty=False)
    return {"about": "questions"}


async def compose(state: Loop, runtime: Runtime[Run]) -> None:
    await search_result.write_answer(runtime.context)


graph = (
    StateGraph(Loop, context_schema=Run)
    .add_node(split)
    .add_node("gather", loop)
    .add_node(compose)
    .add_edge(START, "split")
    .add_edge("split", "gather")
    .add_edge("gather", "compose")
    .compile(name="bounded_search", checkpointer=False)
)
