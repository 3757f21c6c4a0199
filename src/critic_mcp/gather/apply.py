"""Apply: record what a finished fetch, judging or extraction brought, and move its tasks on."""

import asyncio

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.evidence.findings import Finding, Judgement, Move
from critic_mcp.evidence.verdicts import finding_from
from critic_mcp.gather import check, copies, exchange, extract, fetch, follow_ups, privacy, questions, transitions
from critic_mcp.gather.cases import pages_cited, shown
from critic_mcp.gather.judge import Hearing
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Judging, QuestionTask, Task, key_of
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import fingerprint
from critic_mcp.ports import Case
from critic_mcp.references.quotations import with_exact_quotations

_BATCHING_SECONDS = 0.03
_LINK_STATUS = {"verified": "backs", "contradicted": "contradicts"}


async def apply_next(run: Run, wait: bool) -> None:
    """Apply all the jobs that have ended; with `wait`, at least one."""
    if wait and run.jobs.total():
        kind, outcome = await run.outcomes.get()
        _take_in(run, kind, outcome)
        if kind == "fetch" and run.jobs["fetch"] and run.reasoner.batch_size > 1:
            await asyncio.sleep(_BATCHING_SECONDS)  # Replies that come together then share a model call.
    apply_finished(run)


def apply_finished(run: Run) -> None:
    while not run.outcomes.empty():
        _take_in(run, *run.outcomes.get_nowait())


def _take_in(run: Run, kind: str, outcome: object) -> None:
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
        elif request.moves[0].action == "calculate":
            _calculated(run, task, request)
        else:
            _note_fetched(run, task, request, done)
    if pages := follow_ups.read_ahead(run, request.tasks, done):
        tasks, moves = pages
        fetch.start_fetching(run, [fetch.Request(moves, tasks[0], tasks)])
        for task in tasks:
            transitions.to_fetching(task, *moves)


def _calculated(run: Run, task: Task, request: fetch.Request) -> None:
    """Send the task back to its judge with the calculation's result or error. Only a paid judge is charged a step."""
    [move] = request.moves
    task.progress.moves = [other for other in task.progress.moves if other != move]
    task.progress.record([move], run.state.fetched)
    task.judging.calculations += 1
    task.progress.steps += not run.caller_judges
    exchange.rehear(run, task, str(request.errors.get(move, "")))


def _note_fetched(run: Run, task: Task, request: fetch.Request, done: list[Move]) -> None:
    """Note what the task has now tried and found, and send it to the judge if there is anything to read."""
    borrowed = _borrowed(run, task, request.moves)
    # A search that failed for another claim may still work in this claim's words.
    task.progress.refused |= {move.action: error for move, error in request.errors.items() if move not in borrowed}
    task.progress.record([*done, *borrowed], run.state.fetched)
    own = [move for move in done if move not in borrowed and move.input not in task.unread_links]
    _count_step(run, task, {move.action for move in own})
    if isinstance(task, ClaimTask):
        dead = (move.input for move in done if not run.state.fetched[key_of(move)])
        task.links |= dict.fromkeys(set(task.unread_links).intersection(dead), "unread")
    if own or borrowed.intersection(done) or pages_cited(run, task):
        transitions.to_judging(task, *done)
    else:
        transitions.ready(task)


def _borrowed(run: Run, task: Task, moves: tuple[Move, ...]) -> set[Move]:
    """The searches that were made for the task's topic in another claim's words."""
    own = fingerprint(privacy.first_query(run, task))
    return {move for move in moves if move.input == run.state.shared.get(task.group) and fingerprint(move.input) != own}


def _count_step(run: Run, task: Task, actions: set[str]) -> None:
    first_look = actions == {"lookup"} and (run.web or (run.caller_judges and not task.judging.turns))
    task.progress.steps += bool(actions) and not first_look
    if not task.progress.searched and actions & {"search", "news"}:
        task.progress.searched, task.progress.seen = True, set()


def _failed(run: Run, task: Task, error: CriticError) -> None:
    task.progress.refused["any"] = error
    run.hold(task, error)
    if isinstance(error, SetupError):
        run.budget.close("provider_error")  # Nobody could judge what further searches found.


def _judged(run: Run, hearing: Hearing) -> None:
    task, outcome = hearing.task, hearing.outcome
    assert isinstance(task.state, Judging)
    if hearing.awaited:
        return transitions.await_ruling(task)
    if isinstance(outcome, CriticError):
        return _failed(run, task, outcome)
    moves = task.state.moves
    transitions.ready(task)
    if hearing.link and isinstance(task, ClaimTask) and outcome:
        _link_judged(run, task, hearing, outcome)
    elif isinstance(outcome, Judgement):
        _ruled(run, task, hearing.case, outcome)
    else:
        task.progress.moves = follow_ups.after_nothing_new(run, task, hearing.case, moves)
    return None


def _ruled(run: Run, task: Task, case: Case, judgement: Judgement) -> None:
    task.judging.note = ""
    task.progress.seen |= {(passage.source.id, passage.start) for passage in case.best}
    if isinstance(task, QuestionTask):
        finding, to_read = questions.finding(run, task, case, judgement), list[Move]()
    else:
        assert isinstance(task, ClaimTask)
        finding, to_read = copies.independent_finding(run, task, case, judgement)
        finding = _vetted(run, task, finding)
    _keep(run, task, finding)
    task.progress.moves = to_read or follow_ups.after_judgement(run, task, case, judgement)
    refused = finding.overruled and not (finding.decided or judgement.moves or task.judging.overruled)
    # On the web, a language model is better paid to read what the next search brings.
    if refused and (run.caller_judges or not run.web):
        task.judging.overruled = True
        exchange.rehear(run, task, f"{finding.overruled} {say(task.language, 'rule_again')}")


def _vetted(run: Run, claim: ClaimTask, finding: Finding) -> Finding:
    """The finding, unless it is a guess about a table or passes a misquotation."""
    exact = with_exact_quotations(finding, run.as_written(claim), claim.language, run.state.sources)
    if run.writer and exact.verdict != finding.verdict:
        exact.overruled = exact.explanation
    return check.without_guesses(run, claim, exact)


def _keep(run: Run, task: Task, finding: Finding) -> None:
    """Keep the finding. Promise 4: an undecided one counts only after a search or look-up made for this task."""
    conclusive = task.progress.searched or run.has_documents or not privacy.first_query(run, task)
    if finding.decided or conclusive or task.finding:
        rows = (row for quote in finding.quotes for row in run.state.rows_used.get(quote.source, ()))
        task.finding = finding.model_copy(update={"quotes": list(dict.fromkeys([*finding.quotes, *rows]))})


def _link_judged(run: Run, claim: ClaimTask, hearing: Hearing, outcome: Judgement | Finding) -> None:
    assert hearing.link
    page = pages_cited(run, claim)[hearing.link]
    if isinstance(outcome, Judgement):
        own = [one for one in shown(hearing.case, outcome) if one.source.id == page or one.source.kind == "calculation"]
        outcome = _vetted(run, claim, finding_from(claim.text, claim.language, outcome, own, claim.subject))
    claim.links[hearing.link] = _LINK_STATUS.get(outcome.verdict, "silent")
    if claim.exact or not outcome.decided:
        return
    if not claim.has_verdict:
        claim.finding = outcome
        claim.progress.moves = follow_ups.check_for_newer(run, claim)
    elif claim.finding and claim.finding.verdict != outcome.verdict:
        # The pages disagree, so they are judged together.
        claim.finding, claim.progress.seen, claim.progress.looked = None, set(), None
        if not claim.unread_links:
            transitions.to_judging(claim)
