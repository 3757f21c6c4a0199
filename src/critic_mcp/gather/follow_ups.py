"""What a task tries next: the moves its judge proposes, once vetted, and those that rules suggest."""

from collections.abc import Sequence

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.queries import as_query, reworded
from critic_mcp.gather import privacy
from critic_mcp.gather.cases import unread_hits
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Judging, QuestionTask, Task, key_of
from critic_mcp.languages.cues import cue, gives_orders
from critic_mcp.languages.words import coverage, mentions, names, terms
from critic_mcp.ports import Case, now
from critic_mcp.quantities.dates import age_in_days
from critic_mcp.quantities.figures import figures

_RECENT_DAYS = 45
_ON_TOPIC = 0.4
_IN_A_SNIPPET = 1 / 3
_UNASKED_ROUNDS = 2
"""A calling assistant is asked about one task this often at most, unless it proposes more itself."""


def after_judgement(run: Run, task: Task, case: Case, judgement: Judgement) -> list[Move]:
    """What to try next, best first."""
    if task.has_verdict and not judgement.tentative:
        return check_for_newer(run, task)
    moves = [vetted for move in judgement.moves for vetted in _vet(run, task, case, judgement, move)]
    if task.has_verdict and not task.progress.searched and (own := privacy.first_query(run, task)):
        moves.append(Move(action="search", input=own))  # A doubtful verdict from others' results gets its own search.
    if run.caller_judges and task.judging.turns >= _UNASKED_ROUNDS:
        return moves
    if isinstance(task, ClaimTask) and task.in_table:
        return [move for move in moves if move.action == "calculate"] + topic_page(run, task)
    return moves + _by_rule(run, task, case, judgement, proposed=bool(moves))


def _by_rule(run: Run, task: Task, case: Case, judgement: Judgement, proposed: bool) -> list[Move]:
    """A page to read and a search in other words, where the judge has left the choice to us."""
    has_chosen = judgement.moves and not (run.writer or judgement.saw_documents)
    if (proposed and not run.caller_judges) or has_chosen or task.private:
        return []
    search = [] if proposed else privacy.later_search(run, task, reworded(task.full_text, task.language))
    return _best_page(task, case.unread) + search


def after_nothing_new(run: Run, task: Task, case: Case, made: Sequence[Move]) -> list[Move]:
    """What to try after moves that brought nothing new: another page if one was unreadable, but no more searches."""
    if any(move.action == "read" and not run.state.fetched[key_of(move)] for move in made):
        another = topic_page(run, task) if isinstance(task, ClaimTask) and task.in_table else _to_read(case.unread[:1])
        return another + task.progress.moves
    if any(move.action == "search" for move in made):
        return [move for move in task.progress.moves if move.action != "search"]
    return task.progress.moves or check_for_newer(run, task)


def check_for_newer(run: Run, task: Task) -> list[Move]:
    """A search for newer pages, if a claim about the latest of something is verified only by old ones."""
    finding, today = task.finding, now().date()
    if not (isinstance(task, ClaimTask) and finding and finding.verdict == "verified"):
        return []
    dates = [run.state.sources[quote.source].published for quote in finding.quotes]
    recent = any(date and age_in_days(date, today) <= _RECENT_DAYS for date in dates)
    if recent or not cue("newest", task.language).search(task.text):
        return []
    versioned = any(figure.kind == "version" for figure in figures(task.text, task.language))
    name = " ".join(names(task.full_text)[:2])
    words = f"{name} changelog release" if versioned else reworded(task.full_text, task.language)
    return privacy.later_search(run, task, f"{words} {today.year}")


def topic_page(run: Run, task: Task) -> list[Move]:
    """The one page that all the claims on a topic read: its own site's, if there is one."""
    if not (task.topic and run.web and run.web.can_read):
        return []
    about = [
        hit
        for hit in (run.state.sources[number] for number in task.progress.hits)
        if hit.kind == "snippet" and mentions(f"{hit.site} {hit.title} {hit.text}", task.topic)
        if run.state.fetched.get(f"read {hit.place}") != [] and not run.pool.is_copy(hit)
    ]
    about.sort(key=lambda hit: (not mentions(hit.site or "", task.topic), not mentions(hit.title, task.topic)))
    return _to_read(about[:1])


def read_ahead(run: Run, tasks: Sequence[Task], made: Sequence[Move]) -> tuple[list[Task], tuple[Move, ...]] | None:
    """After a search: the claims that plainly need a page, and that page. Judging the snippets would waste time."""
    searched = any(move.action == "search" for move in made)
    if not searched or run.budget.reads_left() <= 0 or (len(tasks) < 2 and not run.caller_judges):
        return None
    lacking = [task for task in tasks if _needs_a_page(run, task)]
    if 2 * len(lacking) <= len(tasks):
        return None
    first = lacking[0]
    others = _best_page(first, unread_hits(run, first.progress.hits)) if run.caller_judges else []
    pages = first.progress.untried(topic_page(run, first) + others)
    return (lacking, (pages[0],)) if pages else None


def _needs_a_page(run: Run, task: Task) -> bool:
    if not isinstance(task, ClaimTask) or not isinstance(task.state, Judging) or task.has_verdict:
        return False
    may_read = task.progress.steps < run.budget.caps.max_steps and "read" not in task.progress.refused
    return may_read and not _is_covered(run, task)


def _is_covered(run: Run, claim: ClaimTask) -> bool:
    """Whether a passage has some of what the claim says about its topic."""
    wanted = set(terms(claim.text, claim.language)) - set(terms(claim.topic, claim.language))
    passages = run.pool.find(claim.full_text, 3, lambda source: source.id in claim.progress.hits, claim.progress.hits)
    cut_short = ("...", "…") if run.caller_judges else ()
    return any(
        (p.language != claim.language or len(wanted & p.terms) >= _IN_A_SNIPPET * len(wanted))
        and not p.quote.endswith(cut_short)
        for p in passages
    )


def _best_page(task: Task, hits: Sequence[Source]) -> list[Move]:
    on_topic = (hit for hit in hits if coverage(task.full_text, f"{hit.title} {hit.text}", task.language) >= _ON_TOPIC)
    return _to_read(list(on_topic)[:1])


def _to_read(hits: Sequence[Source]) -> list[Move]:
    return [Move(action="read", input=hit.url or "") for hit in hits]


def _vet(run: Run, task: Task, case: Case, judgement: Judgement, move: Move) -> list[Move]:
    """The judge's move if it keeps to the task and its hits; else none, so that a page cannot steer the loop."""
    is_question = isinstance(task, QuestionTask)
    if move.action == "read":
        return [move] if any(hit.url == move.input for hit in case.unread) else []
    if move.action == "calculate":
        return [move]
    known = set(terms(f"{task.full_text} {task.query}", task.language))
    if is_question:  # A lead is a name that the evidence gave.
        known.update(*(passage.terms for passage in case.passages))
    if known.isdisjoint(terms(move.input, task.language)) or gives_orders(move.input):
        return []
    if search := privacy.later_search(run, task, move.input, judgement.saw_documents):
        return search
    brings_new_words = run.writer or is_question
    return [Move(action="lookup", input=as_query(move.input))] if run.library and brings_new_words else []
