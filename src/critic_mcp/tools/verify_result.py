"""How verify_claims lists its work, and its result."""

from collections import Counter

from critic_mcp.documents.secrets import MASK
from critic_mcp.evidence.edits import corrected, safe_edits
from critic_mcp.gather import references
from critic_mcp.gather.run import Run
from critic_mcp.languages.phrases import label, label_of, say
from critic_mcp.requests import VerifyRequest
from critic_mcp.results import Claim, Edit, Reference, Skipped, VerifyResult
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
    references.begin(run)


def report_verify(run: Run, total: Spend) -> VerifyResult:
    tasks, text = run.state.claims, run.text
    found = report.claims_of(run, text, tasks, report.Quotes(run, as_passages=True))
    edits = _edits(run, found)
    cited = references.results(run)
    reason = report.stop_reason(run, tasks, also=references.why_unfinished(run))
    # A copy of a file with its passwords blacked out must not be taken for the file, and saved over it.
    is_whole = text and not (run.state.places and MASK in text)
    return VerifyResult(
        **report.common_fields(run, reason, _summary(run, found, cited), total),
        references=cited,
        counts=report.counts_of(found),
        claims=found,
        skipped=[
            Skipped(span=task.span, reason=task.skipped, id=task.judging.item or None)
            for task in tasks
            if task.span and task.skipped and task.skipped != "reference"
        ],
        edits=edits,
        corrected_text=corrected(text, edits) if is_whole else None,
    )


def _summary(run: Run, found: list[Claim], cited: list[Reference]) -> str:
    language = run.state.language
    if not run.state.begun:
        return say(language, "not_listed")
    of_claims = report.claims_summary(found, language, with_names=not run.caller_judges) if found or not cited else ""
    statuses = Counter(label_of(language, "reference", reference.status) for reference in cited)
    tally = ", ".join(f"{status} {count}" for status, count in statuses.items())
    of_references = label(language, "labelled", label=label(language, "references"), text=tally) + "." if cited else ""
    return f"{of_claims} {of_references}".strip()


def _edits(run: Run, found: list[Claim]) -> list[Edit]:
    findings = (task.finding for task in run.state.claims if not task.skipped)
    pairs = zip(found, findings, strict=True)
    mended = {claim.id: finding.mended for claim, finding in pairs if finding and finding.mended}
    edits = safe_edits(run.text, found, mended, run.state.language) if run.text and mended else []
    return [edit.model_copy(update={"original": run.text[slice(*edit.span)]}) for edit in edits]
