"""Weigh a claim's readings. Raw entailment scores are overconfident, above all when a passage is beside the point.

A small logistic model gives the chance of each verdict. `benchmarks/calibrate.py` fits it and
writes `calibration.json`.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from critic_mcp.reasoners.local.opinions import log_odds, strongest_against
from critic_mcp.reasoners.local.readings import Reading


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, list[float]]
    """For each feature, its weight towards verified, contradicted and unverifiable."""
    verified_above: float
    """Set high, because a false pass is the worst mistake."""

    def chances(self, values: dict[str, float]) -> list[float]:
        odds = [math.exp(sum(self.weights[name][label] * values[name] for name in self.weights)) for label in range(3)]
        return [value / sum(odds) for value in odds]


@cache
def shipped() -> Calibration:
    return Calibration(**json.loads((files(__package__) / "calibration.json").read_text(encoding="utf-8")))


def features(readings: list[Reading], chosen: Reading) -> dict[str, float]:
    opinion, against = chosen.second_opinion or chosen.inference, strongest_against(readings)
    converse = chosen.converse or chosen.inference
    return {
        "bias": 1.0,
        "coverage": max(reading.coverage for reading in readings),
        "names": max(reading.names for reading in readings),
        "negates": float(readings[0].negates),
        "judge_entails": log_odds(chosen.inference.entailment if chosen.can_support else 0),
        "referee_entails": log_odds(opinion.entailment if chosen.can_support else 0),
        "referee_contradicts": log_odds(opinion.contradiction),
        "judge_contradicts": log_odds(against.inference.contradiction if against else 0),
        "contradiction_relevance": min(against.relevance, 8) / 5 if against else 0.0,
        "converse_entails": log_odds(converse.entailment),
        "converse_contradicts": log_odds(converse.contradiction),
        "mean_contradiction": sum(log_odds(reading.inference.contradiction) for reading in readings) / len(readings),
    }
