"""Judge one claim from its readings, and pick the next move by rule."""

from dataclasses import replace

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import reworded
from critic_mcp.ports import Case
from critic_mcp.reasoners.local import calibration
from critic_mcp.reasoners.local.calibration import Bars, Calibration, chances, doubt_features
from critic_mcp.reasoners.local.conflicts import conflict, dissent, plainly_denied
from critic_mcp.reasoners.local.doubts import disowned, unsupported_words
from critic_mcp.reasoners.local.gathering import Match, gather
from critic_mcp.reasoners.local.mending import Change, Swap, best_swap, has_no_rival
from critic_mcp.reasoners.local.models import panel_for
from critic_mcp.reasoners.local.readings import Reading, features, read_claim, second_features
from critic_mcp.reasoners.local.scorer import Scorer

PLAINLY_VERIFIED = 0.85
"""With this chance after the first reading of a document, there is no second look."""
_HOPELESS = 0.3
"""With this chance of `unverifiable` after the first reading, a second look seldom changes the verdict."""
_MAY_CONFLICT = 0.2
_SURE = 0.85
_DENIED = 0.95
_NO_DENIAL = 0.1
_RELATED = 0.4
_WORTH_A_READ = 0.3


def judge(case: Case, scorer: Scorer) -> Judgement:
    """The judgement on a claim. It has a correction only if the mended claim, judged afresh, is verified."""
    judgement, change = _as_written(case, scorer)
    if change:
        mended, _ = _as_written(replace(case, text=change.claim), scorer)
        if mended.supports and not mended.refutes:
            judgement.correction, judgement.refutes, judgement.related = change.claim, [change.passage], mended.supports
    return judgement


def _as_written(case: Case, scorer: Scorer) -> tuple[Judgement, Change | None]:
    """The judgement, and for a refuted claim the change that may mend it."""
    gathered = gather(case, scorer)
    reading = read_claim(case, gathered, scorer) if gathered else None
    scale = calibration.shipped(panel_for(case.language).name)
    judgement, change = judge_reading(reading, scale) if reading else (Judgement(score=0.0), None)
    if gathered:
        judgement.related = [match.passage for match in gathered.core if match.similarity > _RELATED]
    decided = bool(judgement.supports or judgement.refutes)
    judgement.moves = _moves(case, gathered.matches if gathered else [], decided)
    return judgement, change


def judge_reading(reading: Reading, scale: Calibration) -> tuple[Judgement, Change | None]:
    values = features(reading) | doubt_features(reading, scale.word)
    odds = chances(scale.first, values)
    if looked := needs_second_look(reading, odds):
        odds = chances(scale.web if reading.from_web else scale.second, values | second_features(reading))
    found, passages, swap = verdict(reading, looked, odds, scale.web_bars if reading.from_web else scale.document_bars)
    if found == "verified" and (doubt := disowned(reading)):
        there, passages = doubt
        found = "contradicted" if there.contradiction > _DENIED and passages[0].lead else "unverifiable"
        odds = [there.entailment, there.contradiction, there.neutral]
    judgement = Judgement(score=round(odds[0], 3))
    if found == "verified":
        judgement.supports, judgement.refutes = passages, dissent(reading)
        # The rest of a sentence that a snippet breaks off may reverse it.
        judgement.tentative = any(passage.quote.endswith(("...", "…")) for passage in passages)
        return judgement, None
    judgement.unsupported = unsupported_words(reading, scale.doubts(reading))
    if found == "contradicted":
        judgement.refutes, judgement.mendable = passages, False
        judgement.tentative = odds[1] < _SURE and passages[0].source.kind == "snippet"
    return judgement, swap.change if swap and has_no_rival(swap.change, reading) else None


def needs_second_look(reading: Reading, odds: list[float]) -> bool:
    """Whether to ask the referee, which is three times as slow as the judge."""
    may_change = odds[2] < _HOPELESS or odds[1] > _MAY_CONFLICT or bool(reading.unknown_names)
    unsure = odds[0] < PLAINLY_VERIFIED and may_change
    return unsure or reading.from_web or reading.figure_differs or plainly_denied(reading)


def verdict(reading: Reading, looked: bool, odds: list[float], bars: Bars) -> tuple[str, list[Passage], Swap | None]:
    """The verdict and its passages. Only a second look can contradict a claim, and then a swap may mend it."""
    believed = odds[0] > bars.verified
    if looked and (refutes := conflict(reading, swap := best_swap(reading), likely=odds[1] > bars.contradicted)):
        disputed = believed and max(reading.referee.contradiction, reading.narrow.contradiction) < _NO_DENIAL
        return ("unverifiable", [], None) if disputed else ("contradicted", refutes, swap)
    denied = looked and min(reading.wide.contradiction, reading.referee.contradiction) > _SURE
    if believed and not denied and not reading.unheld_figures:
        return "verified", reading.telling, None
    return "unverifiable", [], None


def _moves(case: Case, matches: list[Match], decided: bool) -> list[Move]:
    """What to try next: the most promising page, and one more if that does not settle it; then another search."""
    unread = {source.place: source.url or "" for source in case.unread}
    read_already = {passage.source.place for passage in case.best if passage.source.kind == "page"}
    places = (match.passage.source.place for match in matches[:3] if match.similarity > _WORTH_A_READ)
    pages = [place for place in places if place in unread]
    reads = [Move(action="read", input=unread[place]) for place in pages[: len(read_already) < 2]]
    query = reworded(f"{case.subject} {case.text}", case.language)
    return reads if decided else [*reads, Move(action="search", input=query)]
