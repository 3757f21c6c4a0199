"""Apply: record what a finished fetch, judging or extraction brought, and move its tasks on."""

import asyncio

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.evidence.findings import Finding, Judgement, Move
from critic_mcp.evidence.verdicts import settle
from critic_mcp.gather import copies, extract, fetch, follow_ups, privacy, questions, transitions
from critic_mcp.gather.cases import pages_cited, shown
from critic_mcp.gather.judge import Hearing
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Judging, QuestionTask, Task, key_of

_BATCHING_SECONDS = 0.03
_LINK_STATUS = {"verified": "backs", "contradicted": "contradicts"}


async def apply_next(run: Run, wait: bool) -> None:
    """Apply all the jobs that have ended; with `wait`, at least one."""
    if wait and run.jobs.total():
        kind, outcome = await run.outcomes.get()
        _apply(run, kind, outcome)
        if kind == "fetch" and run.jobs["fetch"] and run.reasoner.batch_size > 1:
            await asyncio.sleep(_BATCHING_SECONDS)  # Replies that come together then share a model call.
    apply_finished(run)


def apply_finished(run: Run) -> None:
    while not run.outcomes.empty():
        _apply(run, *run.outcomes.get_nowait())


def _apply(run: Run, kind: str, outcome: object) -> None:
    run.jobs[kind] -= 1
    run.changed.set()
    match outcome:
        case BaseException():
            raise outcome
        case fetch.Request():
            _fetched(run, outcome)
        case extract.Split(error=CriticError() as error):
            for task in outcome.sentences:
                _failed(run, task, error)
        case extract.Split():
            extract.replace(run, outcome)
        case list():
            for hearing in outcome:
                _judged(run, hearing)


def _fetched(run: Run, request: fetch.Request) -> None:
    done = [move for move in request.moves if move not in request.errors]
    for task in request.tasks:
        if error := next((error for move, error in request.errors.items() if move.action == "lookup"), None):
            _failed(run, task, error)
            continue
        own = key_of(Move(action="search", input=privacy.first_query(run, task)))
        borrowed = {
            move
            for move in request.moves
            if move.input == run.state.shared.get(task.group) and own != key_of(Move(action="search", input=move.input))
        }
        # A search that failed for another claim may still work in this claim's words.
        task.refused |= {move.action: error for move, error in request.errors.items() if move not in borrowed}
        task.tried += [key for move in (*done, *borrowed) if (key := key_of(move)) not in task.tried]
        task.hits = list(dict.fromkeys(task.hits + [hit for move in done for hit in run.state.fetched[key_of(move)]]))
        made = [move for move in done if move not in borrowed and move.input not in task.unread_links]
        task.steps += any(move.action != "lookup" or not run.web for move in made)
        if not task.searched and any(move.action in ("search", "news") for move in made):
            task.searched, task.seen = True, set()
        for move in done:
            if isinstance(task, ClaimTask) and move.input in task.unread_links and not run.state.fetched[key_of(move)]:
                task.links[move.input] = "unread"
        only_links = not (made or borrowed.intersection(done))
        transitions.ready(task) if only_links and not pages_cited(run, task) else transitions.judge(task, *done)
    if pages := follow_ups.read_ahead(run, request.tasks, done):
        fetch.start(run, [fetch.Request(pages[1], pages[0][0], pages[0])])
        for task in pages[0]:
            transitions.fetch(task, *pages[1])


def _failed(run: Run, task: Task, error: CriticError) -> None:
    if run.note(error) != transitions.NEEDS_RULINGS:
        task.refused["any"] = error
    transitions.hold(task, error)
    if isinstance(error, SetupError):
        run.budget.close("provider_error")  # Nobody could judge what further searches found.


def _judged(run: Run, hearing: Hearing) -> None:
    task, outcome = hearing.task, hearing.outcome
    assert isinstance(task.state, Judging)
    if isinstance(outcome, CriticError):
        return _failed(run, task, outcome)
    moves = task.state.moves
    transitions.ready(task)
    if hearing.link and isinstance(task, ClaimTask) and outcome:
        return _link_judged(run, task, hearing, outcome)
    if not isinstance(outcome, Judgement):
        task.moves = follow_ups.after_nothing_new(run, task, hearing.case, moves)
        return None
    task.seen |= {(passage.source.id, passage.start) for passage in hearing.case.best}
    if isinstance(task, QuestionTask):
        finding, to_read = questions.finding(run, task, hearing.case, outcome), list[Move]()
    else:
        assert isinstance(task, ClaimTask)
        finding, to_read = copies.independent_finding(run, task, hearing.case, outcome)
    # Promise 4: a task is unverifiable only after a search or a look-up that was made for it.
    conclusive = task.searched or run.has_documents or not privacy.first_query(run, task)
    if finding.decided or conclusive or task.finding:
        rows = (row for quote in finding.quotes for row in run.state.rows_used.get(quote.source, ()))
        task.finding = finding.model_copy(update={"quotes": list(dict.fromkeys([*finding.quotes, *rows]))})
    task.moves = to_read or follow_ups.after_judgement(run, task, hearing.case, outcome)
    return None


def _link_judged(run: Run, claim: ClaimTask, hearing: Hearing, outcome: Judgement | Finding) -> None:
    assert hearing.link
    page = pages_cited(run, claim)[hearing.link]
    if isinstance(outcome, Judgement):
        passages = [passage for passage in shown(hearing.case, outcome) if passage.source.id == page]
        finding = settle(claim.text, claim.language, outcome, passages, claim.subject)
    else:
        finding = outcome
    claim.links[hearing.link] = _LINK_STATUS.get(finding.verdict, "silent")
    if claim.exact or not finding.decided:
        return
    if not claim.has_verdict:
        claim.finding = finding
        claim.moves = follow_ups.check_for_newer(run, claim)
    elif claim.finding and claim.finding.verdict != finding.verdict:
        claim.finding, claim.seen, claim.looked = None, set(), None  # The pages disagree, so they are judged together.
        if not claim.unread_links:
            transitions.judge(claim)
