"""The three graphs for `langgraph dev`.

A graph needs a budget, a store and clients, which cannot arrive as JSON. So each is served inside
a node that builds them, and takes `{"arguments": {...}}` as its tool would.
"""

import asyncio
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from critic_mcp import Critic
from critic_mcp.tools import answer, search, verify


class Call(TypedDict, total=False):
    arguments: dict[str, Any]
    result: dict[str, Any]


def _served(tool: str, inner: Any) -> Any:
    async def run(state: Call) -> Call:
        async with await asyncio.to_thread(Critic) as critic:
            result = await getattr(critic, tool)(**state.get("arguments", {}))
        return {"result": result.model_dump(mode="json")}

    graph = StateGraph(Call).add_node(tool, run).add_edge(START, tool).compile(name=tool)
    graph.nodes[tool].subgraphs = [inner]  # Lets Studio draw the loop inside the node.
    return graph


verify_claims = _served("verify_claims", verify.graph)
bounded_search = _served("bounded_search", search.graph)
critic_answer = _served("critic_answer", answer.graph)
