"""Put further questions about the readings that would decide a claim."""

import math

from critic_mcp.evidence.passages import Passage
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.readings import Reading
from critic_mcp.reasoners.local.scorer import Scorer

SURE = 0.85
LEANING = 0.5
_DOUBTING = 0.2
_EVERY_CLAUSE = 0.25
"""A clause of a compound claim whose words the evidence all but lacks has not been shown."""
_HOPELESS = -2.0
_PLAIN = 0.9
_BLANK = 0.99
_NEVER = 0.002


def consult(case: Case, scorer: Scorer, readings: list[Reading]) -> None:
    """The referee takes three times as long as the judge, so it sees one reading."""
    if all(r.inference.neutral > _PLAIN and r.relevance < _HOPELESS for r in readings):
        return
    chosen = _deciding(readings)
    page_to_come = any(p.source in case.unread and is_cut_short(p) for p in chosen.passages)
    lacks_the_point = not (chosen.can_support or chosen.figure_differs or chosen.denies)
    if (page_to_come and chosen.inference.neutral > _PLAIN) or (lacks_the_point and chosen.inference.neutral > _BLANK):
        return
    chosen.second_opinion = scorer.second_opinion(chosen.premise, case.text)
    against = strongest_against(readings)
    if backs(chosen) or (against and disputes(against)):
        # A real contradiction holds in both directions. One that comes of a passage beside the point seldom does.
        chosen.converse = scorer.infer(case.text, (against or chosen).premise)


def _deciding(readings: list[Reading]) -> Reading:
    """The best support; else a relevant doubt; else the premise that has the most of the claim."""
    leaning = [reading for reading in readings if reading.can_support and reading.inference.entailment > LEANING]
    if leaning:
        return max(leaning, key=lambda r: min(r.inference.entailment, _PLAIN) + r.relevance / 100)
    doubting = (reading for reading in readings if reading.can_refute and reading.inference.contradiction > LEANING)
    fullest = readings[-1] if readings[-1].joined else readings[0]
    return next((reading for reading in doubting if reading.relevance > readings[0].relevance - 2), fullest)


def is_cut_short(passage: Passage) -> bool:
    return passage.source.kind == "snippet" and passage.source.text.endswith(("...", "…"))


def refereed(readings: list[Reading]) -> Reading | None:
    """The reading that the referee saw, if a verdict is possible at all."""
    return next((reading for reading in readings if reading.converse), None)


def backs(reading: Reading) -> bool:
    """Whatever the weights say, `verified` needs a passage that one model backs and the other does not oppose."""
    judge, referee = reading.inference, reading.second_opinion or reading.inference
    unopposed = referee.entailment > SURE and judge.contradiction < _DOUBTING / 2
    weaker, stronger = sorted((judge.entailment, referee.entailment))
    agreed = unopposed or (stronger > LEANING and weaker > LEANING / 2)
    return agreed and reading.can_support and reading.weakest_clause >= _EVERY_CLAUSE


def disputes(reading: Reading) -> bool:
    """And `contradicted` needs one that a model, or a plain denial, puts on that side."""
    return (reading.denies and reading.coverage > LEANING) or contradiction(reading) > _DOUBTING


def strongest_against(readings: list[Reading]) -> Reading | None:
    def strength(reading: Reading) -> float:
        return log_odds(contradiction(reading)) + reading.relevance / 5 + reading.only_figure_differs

    return max((reading for reading in readings if reading.can_refute), key=strength, default=None)


def contradiction(reading: Reading) -> float:
    return max(reading.inference.contradiction, reading.second_opinion.contradiction if reading.second_opinion else 0)


def log_odds(chance: float) -> float:
    """Scaled to run from about -2 to 2."""
    chance = min(max(chance, _NEVER), 1 - _NEVER)
    return math.log(chance / (1 - chance)) / 3
