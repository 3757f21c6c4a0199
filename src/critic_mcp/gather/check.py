"""Check: let code settle what it can, before anything is paid for and again before a judge is asked."""

from collections.abc import Sequence

from critic_mcp.checks import registry
from critic_mcp.errors import InputError
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.gather import transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Done, Held, QuestionTask, Skipped, Task
from critic_mcp.languages.phrases import say

_AT_A_TIME = 100


async def first_look(run: Run, tasks: Sequence[Task]) -> None:
    new = [task for task in tasks if not task.checked]
    for start in range(0, len(new), _AT_A_TIME):
        batch = new[start : start + _AT_A_TIME]
        await run_exact_checks(run, [task for task in batch if task.is_open and not task.skipped])
        for task in batch:
            if isinstance(task, QuestionTask) and task.expression:
                await _answer_by_arithmetic(run, task)
            elif isinstance(task, ClaimTask) and task.state == Skipped("code"):
                await _read_code(run, task)
            task.checked = True


async def run_exact_checks(run: Run, tasks: Sequence[Task]) -> None:
    """Settle the claims that code can. A judge that can read a check's working is shown it instead, and decides."""
    claims, is_judged = [task for task in tasks if isinstance(task, ClaimTask)], run.writer and run.has_sources
    await _settle_exactly(run, claims, registry.FINAL if is_judged else registry.ALL)
    claims = [claim for claim in claims if is_judged and not claim.exact]
    for claim, finding in zip(claims, await run.exact.findings_for(claims, registry.READING), strict=True):
        if finding:
            _offer_working(run, claim, finding.quotes)


def _offer_working(run: Run, claim: ClaimTask, quotes: Sequence[Quote]) -> None:
    """Make a check's working one of the claim's passages, which brings its rows along if the judge cites it."""
    for working in (quote.source for quote in quotes if run.state.sources[quote.source].kind == "calculation"):
        if working not in claim.progress.hits:
            claim.progress.hits.append(working)
        rows = (quote.model_copy(update={"stance": "context"}) for quote in quotes if quote.source != working)
        run.state.rows_used[working] = list(rows)


def without_guesses(run: Run, task: Task, finding: Finding) -> Finding:
    """The local model's finding, unless it rests on a few rows of a table and the claim needs more than those."""
    if run.writer or not (finding.decided and run.exact.is_guess(task, finding)):
        return finding
    quotes = [quote.model_copy(update={"stance": "context"}) for quote in finding.quotes[:2]]
    explanation = say(task.language, "table_not_settled")
    return Finding(verdict="unverifiable", reason="insufficient", explanation=explanation, quotes=quotes)


async def last_look(run: Run, tasks: Sequence[Task]) -> None:
    """Where no source decides a claim, the checked text may still contradict it."""

    def undecided(task: Task) -> bool:
        ended = isinstance(task.state, Done) or (isinstance(task.state, Held) and task.state.reason == "no_source")
        return ended and not (task.has_verdict or task.exact or task.skipped)

    claims = [task for task in tasks if isinstance(task, ClaimTask) and undecided(task)]
    await _settle_exactly(run, claims, registry.AFTER_THE_JUDGE)


async def _settle_exactly(run: Run, claims: Sequence[ClaimTask], checks: Sequence[registry.Check]) -> None:
    for claim, finding in zip(claims, await run.exact.findings_for(claims, checks), strict=True):
        if finding:
            transitions.record_exact(claim, finding)


async def _answer_by_arithmetic(run: Run, question: QuestionTask) -> None:
    try:
        result = await run.exact.calculate(question.expression, question.language, None)
    except InputError as error:
        finding = Finding(verdict="unverifiable", reason="insufficient", explanation=str(error))
    else:
        question.answer = result.answer
        question.public_answer = "" if result.quotes or question.private else question.answer
        working = Quote(source=result.source.id, start=0, end=len(result.source.text), stance="supports")
        explanation = say(question.language, "calculated", value=question.answer)
        finding = Finding(verdict="verified", explanation=explanation, quotes=[working, *result.quotes])
    transitions.record_exact(question, finding)


async def _read_code(run: Run, code: ClaimTask) -> None:
    """Each line that uses an unknown name becomes a claim. The rest stays skipped."""
    assert code.span
    stretches = await run.exact.in_code(code.span)
    if any(finding for _, finding in stretches):
        pieces = []
        for span, finding in stretches:
            pieces.append(
                code.model_copy(update={"text": run.text[slice(*span)], "span": span, "checked": True}, deep=True)
            )
            if finding:
                transitions.record_exact(pieces[-1], finding)
        run.state.claims[:] = [new for old in run.state.claims for new in (pieces if old is code else [old])]
