"""Fit the local judge's three linear models and its bars to examples. `calibrate.py` runs it."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.metrics import LABELS
from benchmarks.text_examples import Example
from critic_mcp.reasoners.local import judge
from critic_mcp.reasoners.local.calibration import Bars, Calibration, Weights, chances, doubt_features, word_rows
from critic_mcp.reasoners.local.doubts import SecondLook, look_again
from critic_mcp.reasoners.local.readings import features

FALSE_ALARMS = 0.135
ACCUSED = 0.011
FALSE_PASSES = 0.02
"""The bars are set for these rates, which are under the targets because a fit flatters itself."""
_STATE_PENALTY = 3_000.0
_PENALTY = 3.0
_PLAINLY = {"documents": 0.85, "web": 0.95}


class Fitter:
    """Holds what every fit shares, so that leaving out another part costs little."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._read = [example for example in examples if example.reading]
        self._features = {example: features(example.reading) for example in self._read}
        self._sums: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for part in {example.part for example in self._read if example.wrong_words}:
            marked = [example for example in self._read if example.part == part and example.wrong_words]
            content = np.concatenate([example.reading.gathered.weights > 0 for example in marked])
            rows = np.vstack([word_rows(example.reading) for example in marked])[content]
            wrong = np.concatenate([example.wrong_words for example in marked])[content].astype(np.float32)
            self._sums[part] = rows.T @ rows, rows.T @ wrong
        self._word = cache(self._fit_words)
        self._look = cache(self._look_again)

    def fit(self, without: str | None) -> Calibration:
        read = [example for example in self._read if example.part != without]
        # A word model is surer of the texts it was fitted on, so each text's doubts come from one that left it out.
        values = {
            example: self._features[example]
            | doubt_features(example.reading, self._word(frozenset({without, example.part})))
            for example in read
        }
        first = _softmax(read, values)
        judged = {example: chances(first, values[example]) for example in read}
        unsure = [
            example
            for example, (verified, _, neither) in judged.items()
            if judge.needs_second_look(example.reading, verified < _PLAINLY[_kind(example)], neither)
        ]
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(self._look, unsure))
        looked = {example: values[example] | self._look(example).features for example in unsure}
        second = _softmax(unsure, looked)
        judged |= {example: chances(second, looked[example]) for example in unsure}
        outcomes = {example: (judged[example], self._look(example) if example in looked else None) for example in read}
        unread = [example for example in self._examples if not example.reading and example.part != without]
        bars = {kind: _bars(kind, outcomes, unread) for kind in _PLAINLY}
        return Calibration(self._word(frozenset({without})).round(6).tolist(), first, second, **bars)

    def _fit_words(self, without: frozenset[str | None]) -> np.ndarray:
        """Ridge regression. The model's many inner states are held back far more than the few plain features."""
        products, targets = map(
            sum, zip(*(sums for part, sums in self._sums.items() if part not in without), strict=True)
        )
        penalty = np.ones(len(targets))
        penalty[: self._read[0].reading.states.vectors.shape[1]] = _STATE_PENALTY
        return np.linalg.solve(products + np.diag(penalty), targets)

    @staticmethod
    def _look_again(example: Example) -> SecondLook:
        return look_again(example.reading, example.scorer)


def _kind(example: Example) -> str:
    return "documents" if example.text else "web"


def _softmax(examples: Sequence[Example], values: dict[Example, dict[str, float]]) -> Weights:
    """Multinomial logistic regression by Newton's method, on standardised features."""
    names = list(values[examples[0]])
    raw = np.array([[values[example][name] for name in names] for example in examples])
    constant = np.array([name == "bias" for name in names])
    mean, spread = raw.mean(axis=0) * ~constant, np.where(constant, 1, np.maximum(raw.std(axis=0), 0.2))
    x, y = (raw - mean) / spread, np.eye(3)[[LABELS.index(example.label) for example in examples]]
    weights, penalty = np.zeros((len(names), 3)), np.repeat(np.where(constant, 1e-3, _PENALTY), 3)
    for _ in range(12):
        odds = np.exp(x @ weights)
        p = odds / odds.sum(axis=1, keepdims=True)
        curvature = np.einsum("ni,nj,nab->iajb", x, x, p[:, :, None] * (np.eye(3) - p[:, None, :]), optimize=True)
        slope = (x.T @ (y - p)).ravel() - penalty * weights.ravel()
        weights += np.linalg.solve(curvature.reshape(len(slope), -1) + np.diag(penalty), slope).reshape(-1, 3)
    weights /= spread[:, None]
    weights[constant] -= mean @ weights
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def _bars(kind: str, outcomes: dict[Example, tuple[list[float], SecondLook | None]], unread: list[Example]) -> Bars:
    """The strictest bars for documents, and the most lenient for the web, that keep to the rates above."""
    own = {example: outcome for example, outcome in outcomes.items() if _kind(example) == kind}
    sizes = Counter(example.label for example in (*own, *unread) if _kind(example) == kind)

    def tally(bars: Bars) -> Counter[tuple[str, str]]:
        return Counter(
            (example.label, judge.verdict(example.reading, look, p, bars)[0]) for example, (p, look) in own.items()
        )

    bars = Bars(_PLAINLY[kind], 0.5, 0.4)
    if kind == "web":
        while tally(bars)["contradicted", "verified"] > FALSE_PASSES * sizes["contradicted"] and bars.verified < 0.9:
            bars = replace(bars, verified=round(bars.verified + 0.02, 2))
        return bars
    while tally(bars)["verified", "contradicted"] > ACCUSED * sizes["verified"] and bars.contradicted < 0.9:
        bars = replace(bars, contradicted=round(bars.contradicted + 0.03, 2))
    bars = replace(bars, verified=bars.plainly_verified)
    while tally(bars)["verified", "verified"] < (1 - FALSE_ALARMS) * sizes["verified"] and bars.verified > 0.4:
        bars = replace(bars, verified=round(bars.verified - 0.01, 2))
    return bars
