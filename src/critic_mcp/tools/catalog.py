"""What differs between the tools: how each starts, which graph it runs, and how it reports."""

from collections.abc import Callable
from dataclasses import dataclass

from critic_mcp.gather.run import Run
from critic_mcp.requests import AnswerRequest, Request, SearchRequest, VerifyRequest
from critic_mcp.results import AnswerResult, Result, SearchResult, VerifyResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import answer_result, drafts, parts, search_result, verify_result


@dataclass(frozen=True)
class Tool:
    request: type[Request]
    result: type[Result]
    graph: str
    """The module that holds it. LangGraph is slow to import, so graphs are loaded at first use."""
    begin: Callable[[Run], None]
    """List the work by rule alone, so that even a call that gets no further accounts for all of it."""
    report: Callable[[Run, Spend], Result]


TOOLS = {
    tool.request.tool: tool
    for tool in (
        Tool(VerifyRequest, VerifyResult, "critic_mcp.tools.verify", verify_result.begin, verify_result.report_verify),
        Tool(SearchRequest, SearchResult, "critic_mcp.tools.search", parts.begin, search_result.report_search),
        Tool(AnswerRequest, AnswerResult, "critic_mcp.tools.answer", drafts.begin, answer_result.report_answer),
    )
}
