"""What differs between the tools: how each starts, which graph it runs, and how it reports."""

from collections.abc import Callable
from dataclasses import dataclass

from critic_mcp.loops import answers, claims, drafts, parts, report, versions
from critic_mcp.loops.run import Run
from critic_mcp.requests import AnswerRequest, Request, SearchRequest, VerifyRequest
from critic_mcp.results import AnswerResult, Result, SearchResult, VerifyResult
from critic_mcp.spending.budget import Spend


@dataclass(frozen=True)
class Tool:
    request: type[Request]
    result: type[Result]
    graph: str
    """The module that holds it. LangGraph is slow to import, so graphs are loaded at first use."""
    begin: Callable[[Run], None]
    """List the work by rule alone, so that even a call that gets no further accounts for all of it."""
    report: Callable[[Run, Spend], Result]


def _begin_verify(run: Run) -> None:
    request, language = run.request, run.state.language
    assert isinstance(request, VerifyRequest)
    if request.text:
        run.state.targets = claims.from_text(request.text, language, bool(run.writer), run.call.context)
    else:
        run.state.targets = claims.from_list(
            request.supplied_claims(), language, bool(request.language), run.call.context
        )


def _report_verify(run: Run, total: Spend) -> VerifyResult:
    targets = run.state.targets
    found = report.claims_of(run, run.text, targets, report.Exhibits(run))
    summary = report.claims_summary(found, run.state.language)
    return VerifyResult(
        **report.common_fields(run, report.stop_reason(run, targets), summary, total),
        counts=report.counts_of(found),
        claims=found,
        skipped=report.skipped_of(targets),
    )


TOOLS = {
    VerifyRequest.tool: Tool(VerifyRequest, VerifyResult, "critic_mcp.loops.gather", _begin_verify, _report_verify),
    SearchRequest.tool: Tool(
        SearchRequest, SearchResult, "critic_mcp.loops.search", parts.begin, answers.report_search
    ),
    AnswerRequest.tool: Tool(
        AnswerRequest, AnswerResult, "critic_mcp.loops.critique", drafts.begin, versions.report_answer
    ),
}
