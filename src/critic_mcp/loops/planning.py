"""Reason: decide what is still open, and which action would settle it."""

from dataclasses import dataclass, field

from critic_mcp.documents import urls
from critic_mcp.errors import SetupError
from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.matching import about_another_subject
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import as_query
from critic_mcp.languages import cues
from critic_mcp.languages.words import coverage, fingerprint
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.quantities.arithmetic import as_equation

NO_SOURCE = (
    "There is no source to check facts against. Pass `documents`, or set SCAVIO_API_KEY for web search "
    "or CRITIC_DOCS for your own files (on the command line, --docs), and leave `sources` as auto."
)
_ERRANDS_A_ROUND = 64
_MOVES_A_ROUND = 4
"""A question follows several leads at once; a claim tries one thing and looks again."""
_PROMISING = 0.6


@dataclass
class Errand:
    """One branch of a round: some moves, and the targets that wait on them."""

    moves: tuple[Move, ...]
    targets: list[Target] = field(default_factory=list)
    borrowers: list[Target] = field(default_factory=list)
    """Targets on the same subject, which try these results before they search for themselves."""
    share: int = 1
    done: list[Move] = field(default_factory=list)
    hits: list[int] = field(default_factory=list)


def key_of(move: Move) -> str:
    """Equal for requests that would give the same reply."""
    if move.action == "read":
        return f"read {urls.page_key(move.input)}"
    return f"{move.action} {move.input if move.action == 'calculate' else fingerprint(move.input)}"


def is_open(target: Target) -> bool:
    finished = target.settled and not target.unread_links
    return not (finished or target.ended or (target.skipped and not target.sentence))


def sum_of(target: Target) -> str:
    """The expression that settles a target which is pure arithmetic."""
    equation = None if target.is_part else as_equation(target.text, target.language)
    return equation.expression if equation else target.expression


def needs_source(target: Target) -> bool:
    return not (target.skipped or target.settled or sum_of(target))


def plan(run: Run, targets: list[Target]) -> list[Errand]:
    """The next round's errands. A target with nothing left to try is ended."""
    waiting = sorted(filter(is_open, targets), key=lambda target: (target.searched, -target.priority))
    # Every claim gets a first search before any gets a second.
    firsts_to_come = any(_awaits_first_search(run, target) for target in waiting)
    errands: dict[tuple[str, ...], Errand] = {}
    by_subject: dict[str, Errand] = {}
    for target in waiting:
        moves = () if target.sentence or target.after is not None else _next_moves(run, target)
        searching = bool(moves) and moves[0].action in ("search", "news")
        if not moves or (searching and target.searched and firsts_to_come):
            continue
        sharing = searching and not (target.searched or target.query or target.borrowed)
        subject = fingerprint(target.subject) if sharing else ""
        key = tuple(map(key_of, moves))
        subject = "" if target.is_part else subject
        if subject in by_subject and key not in errands:
            by_subject[subject].borrowers.append(target)
        elif key in errands or len(errands) < _ERRANDS_A_ROUND:
            errands.setdefault(key, Errand(moves)).targets.append(target)
            if subject:
                by_subject.setdefault(subject, errands[key])
        else:
            break
    for errand in errands.values():
        errand.share = max(1, run.call.budget.searches_left() // len(errands))
    return list(errands.values())


def _awaits_first_search(run: Run, target: Target) -> bool:
    waiting = target.searched or "search" in target.barred or target.after is not None
    return run.may_search(target) and not waiting and needs_source(target)


def _next_moves(run: Run, target: Target) -> tuple[Move, ...]:
    if expression := sum_of(target):
        target.links = dict.fromkeys(target.links, "unread")
        return (Move(action="calculate", input=expression),)
    for url in target.unread_links:
        host = urls.host_of(url)
        if not (run.web and run.web.can_read and host and urls.is_public(host) and run.permits(host)):
            target.links[url] = "unread"
        elif "read" not in target.barred:
            return (Move(action="read", input=url),)
    if not target.settled:
        if not (run.web or run.has_documents):
            run.block(target, SetupError(NO_SOURCE))
        elif moves := _opening_moves(run, target) or _later_moves(run, target):
            return moves
    target.ended = target.ended or "no_progress"
    return ()


def _opening_moves(run: Run, target: Target) -> tuple[Move, ...]:
    if not target.looked:
        if run.has_documents:
            return (Move(action="lookup", input=target.full_text),)
        if target.private or any(_promising(target, passage) for passage in run.pool.find(target.full_text, 2)):
            return (Move(action="look"),)
    if not _awaits_first_search(run, target):
        return ()
    search = Move(action="search", input=target.query or as_query(target.full_text) or target.text[:100])
    recent = run.request.recency in ("day", "week") or cues.NEWS.search(target.text)
    return (Move(action="news", input=search.input), search) if recent and run.web and run.web.has_news else (search,)


def _promising(target: Target, passage: Passage) -> bool:
    covered = coverage(target.full_text, passage.surroundings, target.language) >= _PROMISING
    return covered and not about_another_subject(target.full_text, target.language, passage)


def _later_moves(run: Run, target: Target) -> tuple[Move, ...]:
    if not target.finding:
        return ()  # Its first search failed, and no other move can stand in for that.
    barred = target.barred if run.may_search(target) else {*target.barred, "search"}
    possible = [move for move in target.moves if key_of(move) not in target.tried and move.action not in barred]
    if possible and target.rounds >= run.call.budget.caps.max_steps:
        target.ended = "max_steps"
        return ()
    return tuple(possible[: _MOVES_A_ROUND if target.is_part else 1])
