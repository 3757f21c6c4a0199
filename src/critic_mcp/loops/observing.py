"""Observe: judge each waiting target against the pool as it now stands."""

import asyncio

from critic_mcp.errors import CriticError
from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.selection import bearing_on
from critic_mcp.evidence.verdicts import settle
from critic_mcp.loops.cases import case_for, shown
from critic_mcp.loops.follow_ups import check_for_newer, follow_ups
from critic_mcp.loops.independence import confirm_pending, forget_copies, independent_finding, only_copies
from critic_mcp.loops.parts import observe_part
from critic_mcp.loops.planning import Errand, key_of
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.loops.sums import settle_sum

_LINK_STATUS = {"verified": "backs", "contradicted": "contradicts"}


async def observe(run: Run, errand: Errand) -> None:
    if not errand.done:
        return
    forget_copies(run)
    borrowed = [_observe(run, errand, target, own=False) for target in errand.borrowers]
    await asyncio.gather(*(_observe(run, errand, target, own=True) for target in errand.targets), *borrowed)


async def _observe(run: Run, errand: Errand, target: Target, own: bool) -> None:
    if settle_sum(run, target, errand):
        return
    move = errand.done[-1]
    target.hits = list(dict.fromkeys(target.hits + errand.hits))
    try:
        if move.action == "read" and move.input in target.unread_links:
            await _check_link(run, target, move.input, errand.hits)
            return
        conclusive = own and (target.private or move.action in ("search", "news", "lookup"))
        if target.is_part:
            await observe_part(run, target, errand.done, conclusive)
        else:
            await _judge(run, target, move, conclusive)
    except CriticError as error:
        run.block(target, error)
        run.reasoner_failed(error)
        target.ended = target.blocked
        return
    target.looked = True
    if not own:
        target.borrowed = True
    elif move.action != "look":
        target.tried += map(key_of, errand.done)
        target.searched = target.searched or any(done.action in ("search", "news") for done in errand.done)
        target.rounds += move.action != "lookup" or not run.web


async def _judge(run: Run, target: Target, move: Move, conclusive: bool) -> None:
    """An undecided claim becomes `unverifiable` only if the look was `conclusive`: one made for this claim."""
    if move.action == "read" and confirm_pending(run, target):
        _go_on(target, move, check_for_newer(run, target))
        return
    case = case_for(run, target)
    seen = [(passage.source.id, passage.start) for passage in bearing_on(target.text, target.language, case.best)]
    if target.finding and set(seen) <= set(target.seen) and (target.searched or move.action != "search"):
        # Nothing new. Another search would only find the same, but another page might not.
        target.moves = [later for later in target.moves if later.action != "search" or move.action != "search"]
        if move.action == "read" and target.in_table:
            target.moves = follow_ups(run, target, case, Judgement())
        elif move.action == "read" and not run.state.fetched[key_of(move)]:
            target.moves += [Move(action="read", input=hit.url or "") for hit in case.unread[:1]]
        return
    judgement = await run.claims_desk.submit(case) if case.passages else Judgement()
    finding, to_read = independent_finding(run, target, case, judgement)
    if finding.decided or conclusive or target.finding:
        if not finding.decided and any(run.pool.is_copy(run.state.sources[hit]) for hit in target.hits):
            finding = only_copies(target)
        target.finding, target.seen = finding, seen
    decisive = finding.decided and not judgement.tentative
    moves = to_read or (check_for_newer(run, target) if decisive else follow_ups(run, target, case, judgement))
    _go_on(target, move, moves)
    if judgement.tentative and run.may_search(target) and not (target.searched or conclusive):
        target.settled = False  # A doubtful verdict from another claim's results still gets a search of its own.


def _go_on(target: Target, last: Move, moves: list[Move]) -> None:
    target.moves = moves
    untried = any(key_of(move) not in target.tried and move != last for move in moves)
    target.settled = target.has_verdict and not untried


async def _check_link(run: Run, target: Target, url: str, hits: list[int]) -> None:
    """Judge the claim against its cited page alone."""
    if not hits:
        target.links[url] = "unread"
        return
    case = case_for(run, target, page=hits[0])
    judgement = await run.claims_desk.submit(case) if case.passages else Judgement()
    finding = settle(target.text, target.language, judgement, shown(case), target.about)
    target.links[url] = _LINK_STATUS.get(finding.verdict, "silent")
    if finding.decided and target.has_verdict and target.finding and target.finding.verdict != finding.verdict:
        target.settled, target.looked, target.seen = False, False, []  # The pages disagree: judge them together.
    elif finding.decided and not target.has_verdict:
        target.finding = finding
        target.moves = check_for_newer(run, target)
        target.settled = not target.moves
