"""Plan: choose each ready task's next step. A task looks in the pool before it pays for anything."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from critic_mcp.errors import SetupError, StoppedError
from critic_mcp.evidence.findings import Move
from critic_mcp.gather import copies, exchange, follow_ups, privacy, questions, transitions
from critic_mcp.gather.cases import has_news_for
from critic_mcp.gather.fetch import Request
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Fetching, QuestionTask, Ready, State, Task, Unsplit, Waiting, key_of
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
    for task in _in_state(tasks, Waiting):
        questions.release(run, task)
    turns = _Turns(run, tasks)
    for task in sorted(_in_state(tasks, Ready), key=lambda task: (task.progress.searched, -task.priority)):
        if run.jobs["fetch"] + len(turns.requests) >= _MOST_REQUESTS:
            break
        if moves := _moves_for(run, task):
            turns.take(task, moves)
        await run.give_way()
    for task in sorted(() if run.has_documents else _in_state(tasks, Unsplit), key=lambda task: -task.priority):
        if len(run.requests) + len(turns.requests) >= min(run.budget.caps.max_searches, _MOST_REQUESTS):
            break
        turns.search_ahead(task)
    return list(turns.requests.values())


def _in_state(tasks: Sequence[Task], state: type[State]) -> list[Task]:
    return [task for task in tasks if isinstance(task.state, state)]


async def revisit(run: Run, tasks: Sequence[Task]) -> None:
    """Reopen each undecided task for which the pool has gained evidence, even if a cap has been reached."""
    copies.forget(run)
    if run.jobs["fetch"] or run.budget.closed:
        return
    for task in filter(partial(_may_look_again, run), tasks):
        if has_news_for(run, task):
            transitions.reopen(task)
        await run.give_way()


def _may_look_again(run: Run, task: Task) -> bool:
    stopped = task.is_undecided and not (task.is_open or task.skipped or "any" in task.progress.refused)
    is_stale = stopped and task.progress.looked != len(run.state.fetched)
    return is_stale and not (questions.is_blocked(run, task) or exchange.is_put_off(run, task))


def _moves_for(run: Run, task: Task) -> tuple[Move, ...]:
    """What to fetch for the task. If there is nothing, the task goes to the judge or ends."""
    if _is_shown_first(run, task):
        exchange.rehear(run, task, say(task.language, "doubtful_claim"))
        return ()
    if first := _first_moves(run, task):
        return first
    if not (run.has_sources or task.exact):
        run.fatal = run.fatal or SetupError(NO_SOURCE)
        run.hold(task, StoppedError("no_source", NO_SOURCE))
        return ()
    wanted = task.progress.untried(_wanted(run, task))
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
    if isinstance(task, ClaimTask) and (links := _links_to_read(run, task)):
        return links
    # An assistant may ask again for what it has had: it is told the result, or the error, once more.
    asked = task.progress.moves[:1] if run.caller_judges else task.progress.untried(task.progress.moves[:1])
    if asked and asked[0].action == "calculate" and _may_calculate(run, task):
        return tuple(asked)
    lookup = Move(action="lookup", input=task.full_text)
    return tuple(task.progress.untried([lookup])) if run.has_documents and task.is_undecided else ()


def _may_calculate(run: Run, task: Task) -> bool:
    """Whether the task has a calculation left. An assistant gets several a step, and a warning after the last."""
    most = run.budget.caps.max_steps * (_CALCULATIONS_A_STEP if run.caller_judges else 1)
    if run.caller_judges and task.judging.calculations >= most:
        run.call.warn(say(run.state.language, "calculations_used", item=task.judging.item, count=most))
        task.progress.moves = task.progress.moves[1:]
    return (task.judging.calculations if run.caller_judges else task.progress.steps) < most


def _has_steps_left(run: Run, task: Task) -> bool:
    """Whether the task may take another step. Its first search is always allowed."""
    progress = task.progress
    return progress.steps < run.budget.caps.max_steps or bool(not progress.searched and privacy.first_query(run, task))


def _taken_together(run: Run, task: Task, possible: list[Move]) -> tuple[Move, ...]:
    several = isinstance(task, QuestionTask) or run.caller_judges
    moves = [move for move in possible if move.action != "calculate"] or possible[:1]
    return tuple(dict.fromkeys(moves[: _LEADS_AT_ONCE if several else 1 + (moves[0].action == "news")]))


def _stop(run: Run, task: Task, wanted: list[Move], possible: list[Move]) -> None:
    """Hold the task if something that it needed was refused; otherwise it has ended."""
    if task.progress.refused and (task.unread_links or not task.finding or (wanted and not possible)):
        causes = (task.progress.refused[move.action] for move in wanted if move.action in task.progress.refused)
        run.hold(task, next(causes, next(iter(task.progress.refused.values()))))
    else:
        transitions.finish(task, "max_steps" if possible else "no_progress" if task.is_undecided else "settled")


def _links_to_read(run: Run, claim: ClaimTask) -> tuple[Move, ...]:
    for url in claim.unread_links:
        if not privacy.may_follow(run, url):
            claim.links[url] = "unread"
    moves = (Move(action="read", input=url) for url in claim.unread_links)
    return tuple(move for move in moves if "read" not in claim.progress.refused or key_of(move) in run.state.fetched)


def _should_look(run: Run, task: Task, has_moves: bool) -> bool:
    """Whether to judge from the pool now. The assistant, whose every turn is a round trip, gets all the moves first."""
    if not task.is_undecided or (run.caller_judges and has_moves and task.judging.turns):
        return False
    only_the_pool = task.progress.looked is None and not (task.progress.refused or privacy.first_query(run, task))
    return only_the_pool or has_news_for(run, task)


def _wanted(run: Run, task: Task) -> list[Move]:
    """The moves to try, in order: its topic's search, the topic's page, its own search, and its judge's proposals."""
    own = privacy.first_query(run, task)
    if task.progress.searched or not (own and task.is_undecided):
        return task.progress.moves
    shared = _search_moves(run, task, run.state.shared.get(task.group, own))
    if key_of(shared[-1]) not in task.progress.tried and not (run.caller_judges and task.judging.turns):
        return shared
    proposed = [move for move in task.progress.moves[:1] if move.action == "read" and task.progress.hits]
    page = follow_ups.topic_page(run, task) or proposed
    return page + _search_moves(run, task, own) + (task.progress.moves if run.caller_judges else [])


def _search_moves(run: Run, task: Task, query: str) -> list[Move]:
    recent = run.request.recency in ("day", "week") or cue("news", task.language).search(task.text)
    news = [Move(action="news", input=query)] if recent and run.web and run.web.has_news else []
    return [*news, Move(action="search", input=query)]


def _awaits_first_search(task: Task) -> bool:
    needs_none = task.progress.searched or task.has_verdict or task.private or task.skipped
    return task.is_open and not (needs_none or isinstance(task.state, Waiting))


class _Turns:
    """Decides which of the wanted searches start now."""

    def __init__(self, run: Run, tasks: Sequence[Task]) -> None:
        self._run = run
        self.requests: dict[tuple[str, ...], Request] = {}
        self._under_way: dict[str, set[Move]] = defaultdict(set)
        fetching = [task for task in tasks if isinstance(task.state, Fetching)]
        for task in fetching:
            self._note_under_way(task)
        self._firsts_to_come = sum(map(_awaits_first_search, tasks))
        self._owed = self._firsts_to_come + sum(task.progress.searched for task in fetching)
        """The searches to keep for tasks that have had none, and for those that have been sent."""

    def take(self, task: Task, moves: tuple[Move, ...]) -> None:
        run, key = self._run, tuple(map(key_of, moves))
        search = next((move for move in moves if move.action == "search"), None)
        is_new = search and key not in self.requests and not run.has_asked(search)
        if is_new and self._must_wait(task):
            return
        self._owed += bool(is_new) and task.progress.searched
        if search and task.topic and not (task.progress.searched or task.has_verdict or task.private):
            run.state.shared.setdefault(task.group, search.input)
        self.requests.setdefault(key, Request(moves, task)).tasks.append(task)
        transitions.to_fetching(task, *moves)
        self._note_under_way(task)

    def _note_under_way(self, task: Task) -> None:
        assert isinstance(task.state, Fetching)
        self._under_way[task.group].update(move for move in task.state.moves if move.action != "news")

    def _must_wait(self, task: Task) -> bool:
        """Whether a search should wait: for a reply on the same topic, or until every task has had its first."""
        others = self._under_way[task.group] if task.topic else set()
        if len(others) >= self._run.slots or any(move.action == "read" for move in others):
            return True
        return task.progress.searched and self._firsts_to_come > 0 and self._run.budget.searches_left() <= self._owed

    def search_ahead(self, task: Task) -> None:
        """Start a topic's search while a model is still splitting its sentences, which can take half of a call."""
        run = self._run
        worth_it = task.priority and task.topic and not (task.skipped or task.unread_links)
        query = privacy.first_query(run, task) if worth_it and task.group not in run.state.shared else ""
        if query and not has_news_for(run, task):
            run.state.shared[task.group] = task.query = query
            moves = tuple(_search_moves(run, task, query))
            self.requests.setdefault(tuple(map(key_of, moves)), Request(moves, task))
