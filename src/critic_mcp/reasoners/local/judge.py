"""Judge one claim from its readings, and pick the next move by rule."""

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import reworded
from critic_mcp.ports import Case
from critic_mcp.reasoners.local import calibration, opinions
from critic_mcp.reasoners.local.calibration import Calibration
from critic_mcp.reasoners.local.opinions import LEANING, SURE
from critic_mcp.reasoners.local.readings import Reading, read
from critic_mcp.reasoners.local.scorer import Scorer

_RELATED = 0.0
_WORTH_A_READ = -6.0


def judge(case: Case, scorer: Scorer) -> Judgement:
    readings, ranked = read(case, scorer)
    opinions.consult(case, scorer, readings)
    judgement = decide(readings, calibration.shipped())
    judgement.related = [passage for relevance, passage in ranked if relevance > _RELATED]
    judgement.moves = _moves(case, ranked, decided=bool(judgement.supports or judgement.refutes))
    return judgement


def decide(readings: list[Reading], scale: Calibration) -> Judgement:
    chosen, against = opinions.refereed(readings), opinions.strongest_against(readings)
    if not (chosen and chosen.second_opinion):
        return Judgement()
    supports, referee_leans = opinions.backs(chosen), chosen.second_opinion.entailment > LEANING
    if supports and referee_leans and chosen.inference.entailment > LEANING and (dissent := _dissent(readings, chosen)):
        return Judgement(supports=chosen.passages, refutes=dissent.passages[:1])
    verified, contradicted, neither = scale.chances(calibration.features(readings, chosen))
    if supports and verified > scale.verified_above:
        # The rest of a sentence that a snippet breaks off may reverse it.
        broken_off = any(passage.quote.endswith(("...", "…")) for passage in chosen.passages)
        unsure = verified < SURE and any(map(opinions.is_cut_short, chosen.passages))
        return Judgement(supports=chosen.passages, tentative=broken_off or unsure)
    if against and opinions.disputes(against) and not referee_leans and contradicted > max(neither, verified):
        refutes = against.passages[: 1 if against.figure_differs else 2]
        return Judgement(refutes=refutes, tentative=contradicted < SURE and refutes[0].source.kind == "snippet")
    return Judgement()


def _dissent(readings: list[Reading], support: Reading) -> Reading | None:
    """Another source that makes the very same statement with another figure, or denies it."""
    for other in readings:
        denial = other.inference.contradiction > SURE and other.negates != support.negates and other.coverage > SURE
        figure = other.only_figure_differs > SURE and other.inference.contradiction > LEANING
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
