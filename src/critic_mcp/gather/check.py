"""Check: let code settle what it can, before anything is paid for and again before a judge is asked."""

from collections.abc import Sequence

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
        await settle(run, [task for task in batch if task.is_open and not task.skipped])
        for task in batch:
            if isinstance(task, QuestionTask) and task.expression:
                await _calculate(run, task)
            elif isinstance(task, ClaimTask) and task.state == Skipped("code"):
                await _read_code(run, task)
            task.checked = True


async def settle(run: Run, tasks: Sequence[Task]) -> None:
    if claims := [task for task in tasks if isinstance(task, ClaimTask)]:
        for claim, finding in zip(claims, await run.exact.settle(claims), strict=True):
            if finding:
                transitions.settle(claim, finding)


run_exact_checks = settle


def without_guesses(run: Run, task: Task, finding: Finding) -> Finding:
    return finding


async def last_look(run: Run, tasks: Sequence[Task]) -> None:
    """Where no source decides a claim, the checked text may still contradict it."""

    def undecided(task: Task) -> bool:
        ended = isinstance(task.state, Done) or (isinstance(task.state, Held) and task.state.reason == "no_source")
        return ended and not (task.has_verdict or task.exact or task.skipped)

    if claims := [task for task in tasks if isinstance(task, ClaimTask) and undecided(task)]:
        for claim, finding in zip(claims, await run.exact.against_itself(claims), strict=True):
            if finding:
                transitions.settle(claim, finding)


async def _calculate(run: Run, question: QuestionTask) -> None:
    try:
        result = await run.exact.calculate(question.expression, question.language)
    except InputError as error:
        finding = Finding(verdict="unverifiable", reason="insufficient", explanation=str(error))
    else:
        question.answer = result.answer
        question.public_answer = "" if result.quotes or question.private else question.answer
        working = Quote(source=result.source.id, start=0, end=len(result.source.text), stance="supports")
        explanation = say(question.language, "calculated", value=question.answer)
        finding = Finding(verdict="verified", explanation=explanation, quotes=[working, *result.quotes])
    transitions.settle(question, finding)


async def _read_code(run: Run, code: ClaimTask) -> None:
    """Each line that uses an unknown name becomes a claim. The rest stays skipped."""
    assert code.span
    stretches = await run.exact.in_code(code.span, code.language)
    if any(finding for _, finding in stretches):
        pieces = []
        for span, finding in stretches:
            pieces.append(code.model_copy(update={"text": run.text[slice(*span)], "span": span, "checked": True}))
            if finding:
                transitions.settle(pieces[-1], finding)
        run.state.claims[:] = [new for old in run.state.claims for new in (pieces if old is code else [old])]
