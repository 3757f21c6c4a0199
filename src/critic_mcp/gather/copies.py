"""Keep copies of the checked text from vouching for it."""

from critic_mcp.evidence.findings import Finding, Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.verdicts import finding_from
from critic_mcp.gather import transitions
from critic_mcp.gather.cases import shown, unread_hits
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import AwaitingRuling, ClaimTask, Done, Held, Judging, Ready, Task
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Case

_COINCIDENCE = 14
"""Two writers may well agree on a sentence of fewer words than this."""


def independent_finding(run: Run, claim: ClaimTask, case: Case, judgement: Judgement) -> tuple[Finding, list[Move]]:
    """The finding without copies of the checked text, and any page that must be read to tell if it is one."""

    def without(passages: list[Passage]) -> Finding:
        kept = [p for p in shown(case, judgement) if p not in passages and not run.pool.is_copy(p.source)]
        finding = finding_from(claim.text, claim.language, judgement, kept, claim.subject)
        copied = any(run.pool.is_copy(run.state.sources[hit]) for hit in claim.progress.hits)
        return _only_copies(claim) if copied and not finding.decided else finding

    original = run.pool.original
    snippets = [passage for passage in judgement.supports if passage.source.kind == "snippet"]
    echoes = {p: words for p in snippets if original and (words := original.echoed_words(p.source.text))}
    finding = without(list(echoes))
    if finding.verdict == "verified" or not echoes:
        return finding, []
    if run.pool.copies:  # The text is known to be published, so a page with its very words is one more reprint.
        run.pool.copies.update(passage.source.place for passage in echoes)
        return finding if finding.decided else _only_copies(claim), []
    unread = unread_hits(run, [passage.source.id for passage in echoes])
    if not unread:
        return without([]), []
    claim.unless_copied = without([])
    for_now = claim.unless_copied if min(echoes.values()) < _COINCIDENCE else finding
    return for_now, [Move(action="read", input=unread[0].url or "")]


def confirm(run: Run, task: Task) -> bool:
    """True if the page just read proved to be no copy, so the finding that waited for it stands without a judge."""
    read = isinstance(task.state, Judging) and any(move.action == "read" for move in task.state.moves)
    if not (read and isinstance(task, ClaimTask) and task.unless_copied):
        return False
    finding, task.unless_copied = task.unless_copied, None
    if _rests_on_a_copy(run, finding):
        task.progress.seen = set()
        return False
    task.finding, task.progress.moves = finding, []
    return finding.decided


def forget(run: Run) -> None:
    """Withdraw whatever rests on a page that has turned out to be a copy."""
    for claim in run.state.claims if run.pool.copies else ():
        if claim.finding and _rests_on_a_copy(run, claim.finding):
            claim.finding, claim.progress.seen, claim.exact = _only_copies(claim), set(), False
            if isinstance(claim.state, Ready | Done | Held | AwaitingRuling):
                transitions.to_judging(claim)


def _only_copies(claim: ClaimTask) -> Finding:
    reason = "no_independent_source"
    return Finding(verdict="unverifiable", reason=reason, explanation=say(claim.language, reason))


def _rests_on_a_copy(run: Run, finding: Finding) -> bool:
    return any(run.pool.is_copy(run.state.sources[quote.source]) for quote in finding.quotes)
