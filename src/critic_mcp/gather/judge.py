"""Judge: send the tasks that have new evidence to the reasoner in batches. One bad case fails no other."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.errors import BadReplyError, CriticError, ProviderError, StoppedError
from critic_mcp.evidence.findings import Finding, Judgement
from critic_mcp.evidence.selection import bearing_on, size_of
from critic_mcp.gather import check, copies, privacy, transitions
from critic_mcp.gather.cases import case_for, pages_cited
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Judging, QuestionTask, Task
from critic_mcp.ports import Case

BATCH_BYTES = 22_000
"""Room for one claim's evidence at its largest, and for the other claims that read the same."""
_HOPELESS = 8
_AT_A_TIME = 64


@dataclass
class Hearing:
    """A task's turn before the judge."""

    task: Task
    case: Case
    link: str | None = None
    """The cited page that it is judged against, if not the pool."""
    outcome: Judgement | Finding | CriticError | None = None
    """None if there was nothing new to judge; a finding if an exact check settled the link."""


async def start(run: Run, tasks: Sequence[Task]) -> None:
    waiting = [task for task in tasks if isinstance(task.state, Judging) and not task.state.sent]
    while waiting and not run.budget.closed and run.jobs["judge"] < run.reasoner.parallel:
        candidates = waiting[: min(run.reasoner.batch_size, _AT_A_TIME)]
        await check.run_exact_checks(run, [task for task in candidates if not (task.exact or pages_cited(run, task))])
        batch: list[Hearing] = []
        for task in candidates:
            if isinstance(task.state, Judging) and not await _add(run, task, batch):
                break
            waiting.pop(0)
            await run.give_way()
        if batch:
            run.start("judge", _ask(run, batch))


async def _add(run: Run, task: Task, batch: list[Hearing]) -> bool:
    """Add the task to `batch`, or queue its outcome if it needs no judge. False if the batch is full."""
    cited = pages_cited(run, task)
    link = next(iter(cited), None)
    # A caller sees all of a claim's links at once, since each judging costs a round trip.
    hearing = Hearing(task, case_for(run, task, list(cited.values())[: None if run.caller_judges else 1]), link)
    case = hearing.case
    # The page for a question's second hop may share no word with it.
    bearing = case.best if isinstance(task, QuestionTask) else bearing_on(task.text, task.language, case.best)
    fresh = {(passage.source.id, passage.start) for passage in bearing} - task.seen
    if link and isinstance(task, ClaimTask):
        [hearing.outcome] = await run.exact.findings_for([task], only={cited[link]})
    needless = hearing.outcome or (
        not link and (copies.confirm(run, task) or (task.finding and task.seen and not fresh))
    )
    if not (needless or case.passages):
        hearing.outcome = Judgement()
    if needless or not case.passages:
        run.jobs["skip"] += 1
        run.outcomes.put_nowait(("skip", [hearing]))
    elif batch and not run.caller_judges and _size([case, *(other.case for other in batch)]) > BATCH_BYTES:
        return False
    else:
        batch.append(hearing)
    task.looked = len(run.state.fetched)
    transitions.send(task)
    return True


async def _ask(run: Run, batch: list[Hearing]) -> list[Hearing]:
    reasoner, cases = run.reasoner, [hearing.case for hearing in batch]
    error: CriticError = BadReplyError(f"The model {reasoner.name} gave no verdict. Try another CRITIC_MODEL.")
    if run.caller_judges:
        error = StoppedError(transitions.NEEDS_RULINGS)
    judgements: list[Judgement | None] = [None] * len(batch)
    try:
        if run.loading:
            await asyncio.shield(run.loading)
        ask = reasoner.answer if isinstance(batch[0].task, QuestionTask) else reasoner.judge
        judgements = await ask(cases, run.call)
    except CriticError as raised:
        error = raised
    except Exception as raised:
        error = ProviderError(f"The reasoner {reasoner.name} failed unexpectedly ({type(raised).__name__}).")
    saw_documents = privacy.saw_documents(run, [hearing.task for hearing in batch], cases)
    for hearing, judgement in zip(batch, judgements, strict=True):
        hearing.outcome = judgement or error
        if judgement:
            judgement.saw_documents = saw_documents
            hearing.task.judged += 1
    left = [hearing for hearing in batch if hearing.outcome is error]
    too_dear = isinstance(error, StoppedError) and error.reason == "max_cost"
    run.failures_in_a_row = run.failures_in_a_row + (not too_dear) if len(left) == len(batch) else 0
    worth_splitting = too_dear or (isinstance(error, ProviderError) and (error.retry_in or 0) < 1)
    if left and len(batch) > 1 and worth_splitting and run.failures_in_a_row < _HOPELESS:
        for half in filter(None, (left[: len(left) // 2], left[len(left) // 2 :])):
            run.start("judge", _ask(run, half))
        return [hearing for hearing in batch if hearing.outcome is not error]
    return batch


def _size(cases: Sequence[Case]) -> int:
    passages = {passage for case in cases for passage in case.passages}
    sources = {passage.source.id for passage in passages} | {source.id for case in cases for source in case.unread}
    own = sum(len((case.text + "".join(case.tried)).encode()) + 25 for case in cases)
    return size_of(passages) + own + 170 * len(sources)
