"""How verify_claims lists its work, and its result."""

from critic_mcp.evidence.edits import corrected, safe_edits
from critic_mcp.gather.run import Run
from critic_mcp.languages.phrases import say
from critic_mcp.requests import VerifyRequest
from critic_mcp.results import Skipped, VerifyResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import claims, report


def begin(run: Run) -> None:
    request, state = run.request, run.state
    assert isinstance(request, VerifyRequest)
    if request.text:
        state.claims = claims.from_text(
            request.text, state.language, bool(run.writer) and run.has_sources, run.call.context
        )
    else:
        state.claims = claims.from_list(
            request.supplied_claims(), state.language, bool(request.language), run.call.context
        )


def report_verify(run: Run, total: Spend) -> VerifyResult:
    tasks, text, language = run.state.claims, run.text, run.state.language
    found = report.claims_of(run, text, tasks, report.Quotes(run))
    findings = (task.finding for task in tasks if not task.skipped)
    mended = {number: finding.mended for number, finding in enumerate(findings, 1) if finding and finding.mended}
    edits = safe_edits(text, found, mended, language) if text and mended else []
    summary = report.claims_summary(found, language) if run.state.begun else say(language, "not_listed")
    return VerifyResult(
        **report.common_fields(run, report.stop_reason(run, tasks), summary, total),
        counts=report.counts_of(found),
        claims=found,
        skipped=[Skipped(span=task.span, reason=task.skipped) for task in tasks if task.skipped and task.span],
        edits=edits,
        corrected_text=corrected(text, edits) if text else None,
    )
