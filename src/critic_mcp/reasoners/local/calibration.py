"""Weigh a claim's readings. Raw entailment scores are overconfident, and blind to which words lack support.

Small linear models do it, fitted by `benchmarks/calibrate.py`: one for each word, one for the first
reading of documents, one for the second look, and one for the web. Each panel has a file in `fitted/`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from critic_mcp.reasoners.local.readings import Reading, word_features
from critic_mcp.reasoners.local.weights import Tensor

Weights = Mapping[str, list[float]]
"""For each feature, its weight towards verified, contradicted and unverifiable."""


@dataclass(frozen=True)
class Bars:
    """The chances that a verdict needs."""

    verified: float
    contradicted: float


@dataclass(frozen=True)
class Calibration:
    word: list[float]
    first: Weights
    second: Weights
    web: Weights
    """Among strangers' pages, a passage that looks like support more often is not. So these are weighed apart."""
    document_bars: Bars
    web_bars: Bars

    def doubts(self, reading: Reading) -> Tensor:
        """For each word of the claim, about 0 if the passages bear it out, and towards 1 if they do not."""
        doubts: Tensor = word_rows(reading) @ np.array(self.word, np.float32)
        return doubts


def doubt_features(reading: Reading, word: Sequence[float] | Tensor) -> dict[str, float]:
    doubts = np.sort((word_rows(reading) @ np.asarray(word, np.float32))[reading.gathered.weights > 0])
    return {"most_doubt": float(doubts[-2:].mean()), "mean_doubt": float(doubts.mean())}


def word_rows(reading: Reading) -> Tensor:
    plain = word_features(reading)
    return np.hstack([reading.states.vectors, plain, np.ones((len(plain), 1), np.float32)])


def chances(weights: Weights, values: Mapping[str, float]) -> list[float]:
    """Of verified, contradicted and unverifiable."""
    scores = np.array([values[name] for name in weights]) @ np.array(list(weights.values()))
    odds = np.exp(scores - scores.max())
    return [float(value) for value in odds / odds.sum()]


@cache
def shipped(panel: str) -> Calibration:
    return calibration_from((files(__package__) / "fitted" / f"{panel}.json").read_text(encoding="utf-8"))


def calibration_from(text: str) -> Calibration:
    fitted = json.loads(text)
    return Calibration(**fitted | {name: Bars(**fitted[name]) for name in ("document_bars", "web_bars")})
