"""Judge one claim from its readings, and pick the next move by rule."""

from critic_mcp.evidence import matching
from critic_mcp.evidence.corrections import with_figure
from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import reworded
from critic_mcp.languages.cues import cue
from critic_mcp.ports import Case
from critic_mcp.quantities.compare import rivals, stated_figures
from critic_mcp.reasoners.local import calibration
from critic_mcp.reasoners.local.calibration import Calibration, chances
from critic_mcp.reasoners.local.doubts import SecondLook, look_again, unsupported_words
from critic_mcp.reasoners.local.gathering import Match, gather
from critic_mcp.reasoners.local.models import panel_for
from critic_mcp.reasoners.local.readings import Reading, read
from critic_mcp.reasoners.local.scorer import Scorer

HOPELESS = 0.85
"""With this chance of `unverifiable` after the first reading, a second look would change nothing."""
_SURE = 0.85
_LEANING = 0.5
_RELATED = 0.4
_WORTH_A_READ = 0.3
_SAME_STATEMENT = 0.6


def judge(case: Case, scorer: Scorer) -> Judgement:
    gathered = gather(case, scorer)
    reading = read(case, gathered, scorer) if gathered else None
    scale = calibration.shipped(panel_for(case.language).name)
    judgement = decide(reading, scale, scorer) if reading else Judgement(score=0.0)
    if gathered:
        judgement.related = [match.passage for match in gathered.core if match.similarity > _RELATED]
    decided = bool(judgement.supports or judgement.refutes)
    judgement.moves = _moves(case, gathered.matches if gathered else [], decided)
    return judgement


def decide(reading: Reading, scale: Calibration, scorer: Scorer) -> Judgement:
    bars, values = scale.web if reading.from_web else scale.documents, scale.values(reading)
    verified, contradicted, neither = chances(scale.first, values)
    look = None
    if needs_second_look(reading, verified < bars.plainly_verified and neither < HOPELESS):
        look = look_again(reading, scorer)
        verified, contradicted, neither = chances(scale.second, values | look.features)
    judgement = Judgement(score=round(verified, 3))
    if look and (refutes := conflict(reading, look, contradicted > bars.contradicted)):
        judgement.refutes, judgement.mendable = refutes, False
        judgement.correction = look.swap.claim if look.swap and look.swap.mends else ""
        judgement.tentative = contradicted < _SURE and refutes[0].source.kind == "snippet"
    elif verified > bars.verified and may_verify(reading, look):
        judgement.supports, judgement.refutes = reading.telling, _dissent(reading, scorer)
        # The rest of a sentence that a snippet breaks off may reverse it.
        judgement.tentative = any(passage.quote.endswith(("...", "…")) for passage in judgement.supports)
    if not judgement.supports:
        judgement.unsupported = unsupported_words(reading, scale.doubts(reading))
    return judgement


def needs_second_look(reading: Reading, unsure: bool) -> bool:
    return unsure or reading.figure_differs


def may_verify(reading: Reading, look: SecondLook | None) -> bool:
    """Whatever the weights say, `verified` needs the claim's figures, and no model that reads the opposite."""
    opposed = bool(look) and min(reading.wide.contradiction, look.referee.contradiction if look else 0) > _SURE
    return not opposed and not matching.unheld_figures(reading.case.text, reading.case.language, reading.telling)


def conflict(reading: Reading, look: SecondLook, likely: bool) -> list[Passage]:
    """The passages that say something else of the same thing. Lack of support alone is no conflict."""
    claim, language, swap = reading.gathered.hypothesis, reading.case.language, look.swap
    against = max(reading.wide.contradiction, reading.narrow.contradiction, look.referee.contradiction)
    if swap and swap.mends and against > _LEANING and (likely or (swap.is_figure and swap.entailment > _SURE)):
        passages = [swap.passage]
    elif likely and against > _LEANING:
        differing = list(matching.mismatches(claim, language, reading.closest))
        if differing and not any(pair.may_be_same_thing for pair in differing):
            return []
        if _only_has_more_figures(reading):
            return []
        passages = [reading.closest] if reading.narrow.contradiction > _LEANING else reading.telling
    else:
        return []
    return [] if matching.about_a_sibling(claim, language, passages[0]) else passages


def _only_has_more_figures(reading: Reading) -> bool:
    """A model takes a second price in a sentence for a denial of the first."""
    claim, language, passage = reading.gathered.hypothesis, reading.case.language, reading.closest
    stated, found = stated_figures(claim, language), stated_figures(passage.text, passage.language)
    agrees = bool(stated) and not matching.missing_figures(claim, language, [passage])
    doubted = any(rivals(other, figure) for figure in stated for other in found)
    return agrees and doubted and reading.gathered.core[0].spelled @ reading.gathered.weights < _SURE and not reading.negation_differs


def _dissent(reading: Reading, scorer: Scorer) -> list[Passage]:
    """Another source that makes the very same statement with another figure, or denies it."""
    claim, language = reading.gathered.hypothesis, reading.case.language
    places = {passage.source.place for passage in reading.gathered.wide}
    for match in reading.gathered.matches[:8]:
        passage = match.passage
        alike = match.on_subject and match.spelled @ reading.gathered.weights > _SAME_STATEMENT
        if not alike or passage.source.place in places or matching.about_another_subject(claim, language, passage):
            continue
        pair, premise = matching.mismatch(claim, language, passage), reading.premise([passage])
        negated = bool(cue("negation", language).search(claim)) != bool(cue("negation", passage.language).search(passage.text))
        if pair and pair.same_thing and scorer.infer(premise, with_figure(claim, pair)).entailment > _SURE:
            if scorer.infer(premise, claim).contradiction > _LEANING:
                return [passage]
        elif negated and match.spelled @ reading.gathered.weights > _SURE and scorer.infer(premise, claim).contradiction > _SURE:
            return [passage]
    return []


def _moves(case: Case, matches: list[Match], decided: bool) -> list[Move]:
    """Read the most promising page, and one more if the first does not settle it; then search in other words."""
    unread = {source.place: source.url or "" for source in case.unread}
    read_already = {passage.source.place for passage in case.best if passage.source.kind == "page"}
    places = (match.passage.source.place for match in matches[:3] if match.similarity > _WORTH_A_READ)
    pages = [place for place in places if place in unread]
    reads = [Move(action="read", input=unread[place]) for place in pages[: len(read_already) < 2]]
    query = reworded(f"{case.subject} {case.text}", case.language)
    return reads if decided else [*reads, Move(action="search", input=query)]
