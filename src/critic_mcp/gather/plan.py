"""Plan: choose each ready task's next step. A task looks in the pool before it pays for anything."""

from collections import defaultdict
from collections.abc import Sequence

from critic_mcp.errors import SetupError, StoppedError
from critic_mcp.evidence.findings import Move
from critic_mcp.gather import copies, exchange, follow_ups, privacy, questions, transitions
from critic_mcp.gather.cases import has_news_for
from critic_mcp.gather.fetch import Request
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import (
    AwaitingRuling,
    ClaimTask,
    Fetching,
    QuestionTask,
    Ready,
    Task,
    Unsplit,
    Waiting,
    key_of,
)
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

NO_SOURCE = (
    "There is no source to check facts against. Pass `documents` or `docs` (--docs), or set CRITIC_DOCS; or set "
    "CRITIC_SEARCH=wikipedia or SCAVIO_API_KEY for web search; and leave `sources` as auto."
)
_MOST_REQUESTS = 64
_LEADS_AT_ONCE = 4
_CALCULATIONS_A_STEP = 3


async def plan(run: Run, tasks: Sequence[Task]) -> list[Request]:
    if run.budget.closed:
        return []
    for task in tasks:
        if isinstance(task.state, Waiting):
            awaited = _waits_for_a_ruling(run, task.state)
            transitions.await_ruling(task) if awaited else questions.release(run, task)
    turns = _Turns(run, tasks)
    for task in sorted(
        (t for t in tasks if isinstance(t.state, Ready)), key=lambda t: (t.progress.searched, -t.priority)
    ):
        if run.jobs["fetch"] + len(turns.requests) >= _MOST_REQUESTS:
            break
        if moves := _next_moves(run, task):
            turns.take(task, moves)
        await run.give_way()
    if not run.has_documents:
        for task in sorted((t for t in tasks if isinstance(t.state, Unsplit)), key=lambda task: -task.priority):
            if len(run.requests) + len(turns.requests) >= min(run.budget.caps.max_searches, _MOST_REQUESTS):
                break
            turns.search_ahead(task)
    return list(turns.requests.values())


async def revisit(run: Run, tasks: Sequence[Task]) -> None:
    """Once nothing is on its way, each undecided task looks in what came after it stopped, even if a cap has fallen."""
    copies.forget(run)
    if run.jobs["fetch"] or run.budget.closed:
        return
    for task in tasks:
        if _may_look_again(run, task):
            if has_news_for(run, task):
                transitions.reopen(task)
            await run.give_way()


def _may_look_again(run: Run, task: Task) -> bool:
    if isinstance(task.state, AwaitingRuling) and isinstance(task.state.then, Waiting):
        return False
    stopped = not (task.is_open or task.has_verdict or task.exact or task.skipped or "any" in task.progress.refused)
    return stopped and task.progress.looked != len(run.state.fetched) and not questions.is_blocked(run, task)


def _waits_for_a_ruling(run: Run, state: Waiting) -> bool:
    return isinstance(run.state.questions[state.place].state, AwaitingRuling)


def _next_moves(run: Run, task: Task) -> tuple[Move, ...]:
    """What to fetch for the task. If there is nothing, the task goes to the judge or ends."""
    if _is_shown_first(run, task):
        exchange.rehear(run, task, say(task.language, "doubtful_claim"))
        return ()
    if first := _first_moves(run, task):
        return first
    if not (run.has_sources or task.exact):
        run.fatal = run.fatal or SetupError(NO_SOURCE)
        transitions.hold(task, StoppedError(run.note(StoppedError("no_source", NO_SOURCE))))
        return ()
    wanted = [move for move in _wanted(run, task) if key_of(move) not in task.progress.tried]
    possible = [move for move in wanted if move.action not in task.progress.refused]
    if _should_look(run, task, has_moves=bool(possible)):
        transitions.to_judging(task)
    elif possible and _has_steps_left(run, task):
        return _taken_together(run, task, possible)
    else:
        _stop(run, task, wanted, possible)
    return ()


def _is_shown_first(run: Run, task: Task) -> bool:
    """Whether the assistant should say if this is a claim at all, before a search is spent on it."""
    is_doubtful = isinstance(task, ClaimTask) and task.doubtful and not (task.judging.turns or task.exact)
    return is_doubtful and run.caller_judges and bool(run.web) and not run.has_documents


def _first_moves(run: Run, task: Task) -> tuple[Move, ...]:
    """What needs no choosing: the claim's links, a calculation that the judge asked for, or the user's documents."""
    if isinstance(task, ClaimTask) and (links := _links(run, task)):
        return links
    # An assistant may ask again for what it has had: it is told the result, or the error, once more.
    asked = [
        m
        for m in task.progress.moves[:1]
        if m.action == "calculate" and (run.caller_judges or key_of(m) not in task.progress.tried)
    ]
    if asked and _may_calculate(run, task):
        return tuple(asked)
    lookup = Move(action="lookup", input=task.full_text)
    return (lookup,) if run.has_documents and _is_undecided(task) and key_of(lookup) not in task.progress.tried else ()


def _may_calculate(run: Run, task: Task) -> bool:
    """An assistant's calculations are free, so it gets several for each step. It is told when they are used up."""
    most = run.budget.caps.max_steps * (_CALCULATIONS_A_STEP if run.caller_judges else 1)
    if run.caller_judges and task.judging.calculations >= most:
        run.call.warn(say(run.state.language, "calculations_used", item=task.judging.item, count=most))
        task.progress.moves = task.progress.moves[1:]
    return (task.judging.calculations if run.caller_judges else task.progress.steps) < most


def _is_undecided(task: Task) -> bool:
    return not (task.has_verdict or task.exact)


def _has_steps_left(run: Run, task: Task) -> bool:
    """A task's first search is owed to it, however many steps went on other things."""
    return task.progress.steps < run.budget.caps.max_steps or bool(
        not task.progress.searched and privacy.first_query(run, task)
    )


def _taken_together(run: Run, task: Task, possible: list[Move]) -> tuple[Move, ...]:
    several = isinstance(task, QuestionTask) or run.caller_judges
    moves = [move for move in possible if move.action != "calculate"] or possible[:1]
    return tuple(dict.fromkeys(moves[: _LEADS_AT_ONCE if several else 1 + (moves[0].action == "news")]))


def _stop(run: Run, task: Task, wanted: list[Move], possible: list[Move]) -> None:
    """Hold the task if something that it needed was refused; otherwise it has ended."""
    if task.progress.refused and (task.unread_links or not task.finding or (wanted and not possible)):
        causes = (task.progress.refused[move.action] for move in wanted if move.action in task.progress.refused)
        error = next(causes, next(iter(task.progress.refused.values())))
        run.note(error)
        transitions.hold(task, error)
    else:
        transitions.finish(task, "max_steps" if possible else "no_progress" if _is_undecided(task) else "settled")


def _links(run: Run, claim: ClaimTask) -> tuple[Move, ...]:
    for url in claim.unread_links:
        if not privacy.may_follow(run, url):
            claim.links[url] = "unread"
    moves = (Move(action="read", input=url) for url in claim.unread_links)
    return tuple(move for move in moves if "read" not in claim.progress.refused or key_of(move) in run.state.fetched)


def _should_look(run: Run, task: Task, has_moves: bool) -> bool:
    """Whether to judge from the pool now. The assistant, whose every turn is a round trip, gets all the moves first."""
    if not _is_undecided(task) or (run.caller_judges and has_moves and task.judging.turns):
        return False
    only_the_pool = task.progress.looked is None and not (task.progress.refused or privacy.first_query(run, task))
    return only_the_pool or has_news_for(run, task)


def _wanted(run: Run, task: Task) -> list[Move]:
    """In order: its topic's search, the topic's page, its own search, and what its judge proposed."""
    own = privacy.first_query(run, task)
    if task.progress.searched or not (own and _is_undecided(task)):
        return task.progress.moves
    shared = _searches(run, task, run.state.shared.get(task.group, own))
    if key_of(shared[-1]) not in task.progress.tried and not (run.caller_judges and task.judging.turns):
        return shared
    page = follow_ups.topic_page(run, task) or [
        move for move in task.progress.moves[:1] if move.action == "read" and task.progress.hits
    ]
    return page + _searches(run, task, own) + (task.progress.moves if run.caller_judges else [])


def _searches(run: Run, task: Task, query: str) -> list[Move]:
    recent = run.request.recency in ("day", "week") or cue("news", task.language).search(task.text)
    news = [Move(action="news", input=query)] if recent and run.web and run.web.has_news else []
    return [*news, Move(action="search", input=query)]


class _Turns:
    """Decides which of the wanted searches start now."""

    def __init__(self, run: Run, tasks: Sequence[Task]) -> None:
        self._run = run
        self.requests: dict[tuple[str, ...], Request] = {}
        self._under_way: dict[str, set[Move]] = defaultdict(set)
        self._owed = 0
        """The searches to keep for tasks that have had none, and for those that have been sent."""
        for task in tasks:
            if isinstance(task.state, Fetching):
                self._under_way[task.group].update(move for move in task.state.moves if move.action != "news")
                self._owed += task.progress.searched
            first_to_come = task.is_open and not (
                task.progress.searched or task.has_verdict or task.private or task.skipped
            )
            self._owed += first_to_come and not isinstance(task.state, Waiting)
        self._firsts_to_come = self._owed > sum(t.progress.searched and isinstance(t.state, Fetching) for t in tasks)

    def take(self, task: Task, moves: tuple[Move, ...]) -> None:
        run, key = self._run, tuple(map(key_of, moves))
        search = next((move for move in moves if move.action == "search"), None)
        is_new = search and key not in self.requests and not run.has_asked(search)
        if is_new and self._must_wait(task):
            return
        self._owed += bool(is_new) and task.progress.searched
        if search and task.topic and not (task.progress.searched or task.has_verdict or task.private):
            run.state.shared.setdefault(task.group, search.input)
        self._under_way[task.group].update(move for move in moves if move.action != "news")
        self.requests.setdefault(key, Request(moves, task)).tasks.append(task)
        transitions.to_fetching(task, *moves)

    def _must_wait(self, task: Task) -> bool:
        """What is on its way for the topic may settle this claim too; and each gets a search before any gets two."""
        others = self._under_way[task.group] if task.topic else set()
        if len(others) >= self._run.slots or any(move.action == "read" for move in others):
            return True
        return task.progress.searched and self._firsts_to_come and self._run.budget.searches_left() <= self._owed

    def search_ahead(self, task: Task) -> None:
        """Start a topic's search while a model is still splitting its sentences, which can take half of a call."""
        run = self._run
        worth_it = task.priority and task.topic and not (task.skipped or task.unread_links)
        if worth_it and task.group not in run.state.shared and (query := privacy.first_query(run, task)):
            if has_news_for(run, task):
                return
            run.state.shared[task.group] = task.query = query
            moves = tuple(_searches(run, task, query))
            self.requests.setdefault(tuple(map(key_of, moves)), Request(moves, task))
