"""Judge one claim from its readings, and pick the next move by rule."""

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.ports import Case
from critic_mcp.reasoners.local import calibration
from critic_mcp.reasoners.local.calibration import Calibration
from critic_mcp.reasoners.local.readings import Reading, is_cut_short, read
from critic_mcp.reasoners.local.scorer import Scorer
from critic_mcp.text.queries import reworded

_RELATED = 0.0
_WORTH_A_READ = -6.0
_SURE = 0.85
_LEANING = 0.5
_NOT_AGAINST = 0.25
_DOUBTING = 0.2
_EVERY_CLAUSE = 0.25
"""A clause of a compound claim whose words the evidence all but lacks has not been shown."""


def judge(case: Case, scorer: Scorer) -> Judgement:
    readings, ranked = read(case, scorer)
    judgement = decide(readings, calibration.shipped())
    judgement.related = [passage for relevance, passage in ranked if relevance > _RELATED]
    judgement.moves = _moves(case, ranked, decided=bool(judgement.supports or judgement.refutes))
    return judgement


def decide(readings: list[Reading], scale: Calibration) -> Judgement:
    """Whatever the weights say, a verdict needs a passage that a model, or a plain denial, puts on that side."""
    chosen, against = calibration.refereed(readings), calibration.strongest_against(readings)
    if not (chosen and chosen.second_opinion):
        return Judgement()
    entailments = chosen.inference.entailment, chosen.second_opinion.entailment
    agreed = max(entailments) > _LEANING and min(entailments) > _NOT_AGAINST
    supports = agreed and chosen.can_support and chosen.weakest_clause >= _EVERY_CLAUSE
    if supports and min(entailments) > _LEANING and (dissent := _dissent(readings, chosen)):
        return Judgement(supports=chosen.passages, refutes=dissent.passages[:1])
    verified, contradicted, neither = scale.chances(calibration.features(readings, chosen))
    if supports and verified > scale.verified_above:
        return Judgement(
            supports=chosen.passages, tentative=verified < _SURE and any(map(is_cut_short, chosen.passages))
        )
    if supports and entailments[1] > _SURE:
        return Judgement()
    denied = against and against.denies and against.coverage > _LEANING
    if (
        against
        and (denied or calibration.contradiction(against) > _DOUBTING)
        and contradicted > max(neither, 0.7 * verified)
    ):
        refutes = against.passages[: 1 if against.figure_differs else 2]
        return Judgement(refutes=refutes, tentative=contradicted < _SURE and any(map(is_cut_short, refutes)))
    return Judgement()


def _dissent(readings: list[Reading], support: Reading) -> Reading | None:
    """Another source that makes the very same statement with another figure, or denies it."""
    for other in readings:
        denial = other.inference.contradiction > _SURE and other.negates != support.negates and other.coverage > _SURE
        figure = other.only_figure_differs > _SURE and other.inference.contradiction > _LEANING
        if (
            other.can_refute
            and (denial or figure)
            and other.passages[0].source.place != support.passages[0].source.place
        ):
            return other
    return None


def _moves(case: Case, ranked: list[tuple[float, Passage]], decided: bool) -> list[Move]:
    """Read the most promising page, and one more if the first does not settle it; then search in other words."""
    unread = {source.place: source.url or "" for source in case.unread}
    read_already = {passage.source.place for passage in case.passages if passage.source.kind == "page"}
    pages = [p.source.place for relevance, p in ranked[:3] if relevance > _WORTH_A_READ and p.source.place in unread]
    reads = [Move(action="read", input=unread[place]) for place in pages[: len(read_already) < 2]]
    return reads if decided else [*reads, Move(action="search", input=reworded(case.text, case.language))]
