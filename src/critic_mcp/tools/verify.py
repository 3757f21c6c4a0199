"""verify_claims: the loop over the claims of a list or a text, while the text's references are looked up."""

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from critic_mcp.gather import references
from critic_mcp.gather.graph import Loop, loop
from critic_mcp.gather.run import Run


async def look_up_references(state: Loop, runtime: Runtime[Run]) -> None:
    """Starts a job, which the loop waits for as it does for its own."""
    if runtime.context.state.references:
        runtime.context.start("references", references.look_up_works(runtime.context))


# A run saves itself, so a host's checkpointer, such as that of `langgraph dev`, is not inherited.
graph = (
    StateGraph(Loop, context_schema=Run)
    .add_node(look_up_references)
    .add_node("gather", loop)
    .add_edge(START, "look_up_references")
    .add_edge("look_up_references", "gather")
    .compile(name="verify_claims", checkpointer=False)
)
