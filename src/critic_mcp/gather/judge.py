"""Judge: send the tasks that have new evidence to the reasoner in batches. One bad case fails no other."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.errors import BadReplyError, CriticError, ProviderError, unexpected
from critic_mcp.evidence.findings import Finding, Judgement
from critic_mcp.evidence.selection import bearing_on, evidence_bytes
from critic_mcp.gather import check, copies, exchange, privacy, transitions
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
    awaited: bool = False
    """Whether the ruling is to come with a later call."""


async def start_judging(run: Run, tasks: Sequence[Task]) -> None:
    waiting: list[Task] = []
    for task in (task for task in tasks if isinstance(task.state, Judging) and not task.state.sent):
        if exchange.is_put_off(run, task):
            transitions.await_ruling(task)
        else:
            waiting.append(task)
    while waiting and not run.budget.closed and run.jobs["judge"] < run.reasoner.parallel:
        if batch := await _next_batch(run, waiting):
            run.start("judge", _hear(run, batch))


async def _next_batch(run: Run, waiting: list[Task]) -> list[Hearing]:
    """Take tasks from the front of `waiting`. The outcome of one that needs no judge is queued at once."""
    candidates = waiting[: min(run.reasoner.batch_size, _AT_A_TIME)]
    await check.run_exact_checks(run, [task for task in candidates if not (task.exact or pages_cited(run, task))])
    batch: list[Hearing] = []
    for task in candidates:
        if isinstance(task.state, Judging):
            hearing = await _hearing_for(run, task)
            if not _needs_judge(run, hearing):
                run.jobs["skip"] += 1
                run.outcomes.put_nowait(("skip", [hearing]))
            elif batch and not run.caller_judges and _request_bytes([*batch, hearing]) > BATCH_BYTES:
                break
            else:
                batch.append(hearing)
            task.progress.looked = len(run.state.fetched)
            transitions.send(task)
        waiting.pop(0)
        await run.give_way()
    return batch


async def _hearing_for(run: Run, task: Task) -> Hearing:
    cited = pages_cited(run, task)
    link = next(iter(cited), None)
    # A caller sees all of a claim's links at once, since each judging costs a round trip.
    hearing = Hearing(task, case_for(run, task, list(cited.values())[: None if run.caller_judges else 1]), link)
    if run.writer:
        hearing.case.tables = await run.exact.tables_for(task)
    elif link and isinstance(task, ClaimTask):
        [hearing.outcome] = await run.exact.findings_for([task], only={cited[link]})
    return hearing


def _needs_judge(run: Run, hearing: Hearing) -> bool:
    """False if the outcome is known, or if there is nothing to read or nothing new."""
    task, case = hearing.task, hearing.case
    if hearing.outcome or (not hearing.link and (copies.confirm(run, task) or _has_seen_it_all(task, case))):
        return False
    # The assistant can do without passages: it can read the sources itself, or say that this is no claim.
    if case.passages or case.tables or (run.caller_judges and (case.note or task.judging.turns or not run.web)):
        return True
    hearing.outcome = Judgement()
    return False


def _has_seen_it_all(task: Task, case: Case) -> bool:
    # The page for a question's second hop may share no word with it.
    bearing = case.best if isinstance(task, QuestionTask) else bearing_on(task.text, task.language, case.best)
    return bool(task.finding and task.progress.seen) and task.progress.seen >= {
        (passage.source.id, passage.start) for passage in bearing
    }


async def _hear(run: Run, batch: list[Hearing]) -> list[Hearing]:
    """The hearings that have an outcome. Those of a batch that failed may be tried again in halves."""
    judgements, error = await _judgements(run, batch)
    saw_documents = privacy.saw_documents(run, [hearing.task for hearing in batch], [hearing.case for hearing in batch])
    for hearing, judgement in zip(batch, judgements, strict=True):
        hearing.outcome, hearing.awaited = judgement or error, not (judgement or error)
        if judgement:
            judgement.saw_documents, judgement.by_reader = saw_documents, bool(run.writer)
            hearing.task.judging.turns += 1
    left = [hearing for hearing in batch if error and hearing.outcome is error]
    if not _is_worth_splitting(run, error, len(left), len(batch)):
        return batch
    for half in filter(None, (left[: len(left) // 2], left[len(left) // 2 :])):
        run.start("judge", _hear(run, half))
    return [hearing for hearing in batch if hearing.outcome is not error]


async def _judgements(run: Run, batch: list[Hearing]) -> tuple[list[Judgement | None], CriticError | None]:
    """The reasoner's replies, and the error for each missing one. There is no error while a ruling is awaited."""
    reasoner = run.reasoner
    try:
        if run.loading:
            await asyncio.shield(run.loading)
        ask = reasoner.answer if isinstance(batch[0].task, QuestionTask) else reasoner.judge
        judgements = await ask([hearing.case for hearing in batch], run.call)
    except CriticError as error:
        return [None] * len(batch), error
    except Exception as error:
        return [None] * len(batch), unexpected(f"The reasoner {reasoner.name}", error)
    silence = BadReplyError(f"The model {reasoner.name} gave no verdict. Try another CRITIC_MODEL.")
    return judgements, None if run.caller_judges else silence


def _is_worth_splitting(run: Run, error: CriticError | None, failed: int, asked: int) -> bool:
    too_dear = bool(error and error.reason == "max_cost")
    run.failures_in_a_row = run.failures_in_a_row + (not too_dear) if failed == asked else 0
    may_pass = too_dear or (isinstance(error, ProviderError) and (error.retry_in or 0) < 1)
    return failed > 0 and asked > 1 and may_pass and run.failures_in_a_row < _HOPELESS


def _request_bytes(batch: list[Hearing]) -> int:
    cases = [hearing.case for hearing in batch]
    passages = {passage for case in cases for passage in case.passages}
    sources = {passage.source.id for passage in passages} | {source.id for case in cases for source in case.unread}
    own = sum(len((case.text + case.note + "".join(case.tried)).encode()) + 25 for case in cases)
    return evidence_bytes(passages) + own + 170 * len(sources)
