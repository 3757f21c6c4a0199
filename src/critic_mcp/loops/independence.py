"""Keep copies of the checked text from vouching for it."""

from critic_mcp.evidence.findings import Finding, Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.verdicts import settle
from critic_mcp.languages.phrases import say
from critic_mcp.loops.cases import shown, unread_hits
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import Case

_COINCIDENCE = 14
"""Two writers may well agree on a sentence of fewer words than this."""


def independent_finding(run: Run, target: Target, case: Case, judgement: Judgement) -> tuple[Finding, list[Move]]:
    """The finding without copies of the checked text, and any page that must be read to tell if it is one."""

    def without(passages: list[Passage]) -> Finding:
        kept = [
            passage
            for passage in shown(case, judgement)
            if passage not in passages and not run.pool.is_copy(passage.source)
        ]
        return settle(target.text, target.language, judgement, kept, target.about)

    original = run.pool.original
    snippets = [passage for passage in judgement.supports if passage.source.kind == "snippet"]
    echoes = {p: words for p in snippets if original and (words := original.echoed_words(p.source.text))}
    finding = without(list(echoes))
    if finding.verdict == "verified" or not echoes:
        return finding, []
    if run.pool.copies:  # The text is known to be published, so a page with its very words is one more reprint.
        run.pool.copies.update(passage.source.place for passage in echoes)
        return finding if finding.decided else only_copies(target), []
    unread = unread_hits(run, [passage.source.id for passage in echoes])
    if not unread:
        return without([]), []
    target.pending = without([])
    for_now = target.pending if min(echoes.values()) < _COINCIDENCE else finding
    return for_now, [Move(action="read", input=unread[0].url or "")]


def confirm_pending(run: Run, target: Target) -> bool:
    """After that read: whether the finding that waited on it now stands."""
    pending, target.pending = target.pending, None
    if pending is None or _rests_on_a_copy(run, pending):
        target.seen = [] if pending else target.seen
        return False
    target.finding = pending
    return pending.decided


def forget_copies(run: Run) -> None:
    """Reopen whatever rests on a page that has turned out to be a copy."""
    for target in run.state.targets if run.pool.copies else ():
        if target.finding and _rests_on_a_copy(run, target.finding):
            target.finding = only_copies(target)
            target.settled, target.looked, target.ended, target.seen = False, False, None, []


def only_copies(target: Target) -> Finding:
    reason = "no_independent_source"
    return Finding(verdict="unverifiable", reason=reason, explanation=say(target.language, reason))


def _rests_on_a_copy(run: Run, finding: Finding) -> bool:
    return any(run.pool.is_copy(run.state.sources[quote.source]) for quote in finding.quotes)
