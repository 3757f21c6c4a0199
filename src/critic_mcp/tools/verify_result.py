"""How verify_claims lists its work, and its result."""

from collections import Counter

from critic_mcp.documents.secrets import MASK
from critic_mcp.evidence.edits import corrected
from critic_mcp.gather import references
from critic_mcp.gather.run import Run
from critic_mcp.languages.phrases import label, label_of, say
from critic_mcp.requests import VerifyRequest
from critic_mcp.results import Claim, Reference, Skipped, VerifyResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import claims, report


def begin(run: Run) -> None:
    request, state, context = run.request, run.state, run.call.context
    assert isinstance(request, VerifyRequest)
    if request.text:
        state.claims = claims.from_text(request.text, state.language, bool(run.writer) and run.has_sources, context)
    else:
        state.claims = claims.from_list(request.supplied_claims(), state.language, bool(request.language), context)
    references.list_references(run)


def report_verify(run: Run, total: Spend) -> VerifyResult:
    tasks, text = run.state.claims, run.text
    found = report.claims_of(run, text, tasks, report.Quotes(run, as_passages=True))
    edits = report.edits_for(run, found)
    cited = references.results(run)
    reason = report.stop_reason(run, tasks, also=references.why_unfinished(run))
    # A copy of a file with its passwords blacked out must not be taken for the file, and saved over it.
    is_whole = text and not (run.state.places and MASK in text)
    return VerifyResult(
        **report.common_fields(run, reason, _summary(run, found, cited), total),
        references=cited,
        counts=report.counts_of(found),
        claims=found,
        skipped=_skipped(run),
        edits=[edit.model_copy(update={"original": text[slice(*edit.span)]}) for edit in edits],
        corrected_text=corrected(text, edits) if is_whole else None,
    )


def _skipped(run: Run) -> list[Skipped]:
    return [
        Skipped(span=task.span, reason=task.skipped, id=task.judging.item or None)
        for task in run.state.claims
        if task.span and task.skipped not in (None, "reference")
    ]


def _summary(run: Run, found: list[Claim], cited: list[Reference]) -> str:
    language = run.state.language
    if not run.state.begun:
        return say(language, "not_listed")
    of_claims = report.claims_summary(found, language, with_names=not run.caller_judges)
    if not cited:
        return of_claims
    statuses = Counter(label_of(language, "lookup", reference.status) for reference in cited)
    tally = ", ".join(f"{status} {count}" for status, count in statuses.items())
    of_references = label(language, "labelled", label=label(language, "references"), text=tally)
    return f"{of_claims} {of_references}." if found else f"{of_references}."
