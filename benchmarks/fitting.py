"""Fit the local judge's linear models and its bars to examples. `calibrate.py` runs it."""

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
from critic_mcp.reasoners.local.readings import features, second_features

FALSE_ALARMS = 0.11
ACCUSED = 0.008
"""The bars for documents are set for these rates, which are under the targets because a fit flatters itself."""
_LEAST_CONTRADICTED = 0.4
WEB_BARS = Bars(verified=0.7, contradicted=0.35)
_STATE_PENALTY = 2_000.0
_PENALTY = 3.0
_WEB_PENALTY = 30.0
_FIRST = "bias wide_entails wide_contradicts most_doubt mean_doubt strange_name figure_lacking figure_differs from_web"
"""Few features carry over best to another kind of text. How many words a source shares, above all, differs by kind."""
_SECOND = f"{_FIRST} referee_entails referee_contradicts"
_WEB = """bias wide_entails wide_contradicts narrow_entails narrow_contradicts referee_entails referee_contradicts
    converse_contradicts similarity first_covers core_covers names_lacking about_another figure_lacking figure_differs
    most_doubt"""
"""There are few examples from the web, so it gets a higher penalty."""


class Fitter:
    """Holds what every fit shares, so that leaving out another part costs little."""

    def __init__(self, examples: Sequence[Example], more_wrong: Sequence[Example]) -> None:
        """Marked words are rare, so `more_wrong` teaches the word model. It would skew the others' sense of odds."""
        self._examples = examples
        self._read = [example for example in examples if example.reading]
        self._features = {example: features(example.reading) for example in self._read}
        self._sums: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for part in {example.part for example in self._read if example.wrong_words}:
            marked = [example for example in (*self._read, *more_wrong) if example.part == part and example.wrong_words]
            content = np.concatenate([example.reading.gathered.weights > 0 for example in marked])
            rows = np.vstack([word_rows(example.reading) for example in marked])[content]
            wrong = np.concatenate([example.wrong_words for example in marked])[content].astype(np.float32)
            self._sums[part] = rows.T @ rows, rows.T @ wrong
        self._word = cache(self._fit_words)

    def fit(self, without: str | None) -> Calibration:
        values = self._values(without)
        read, first = list(values), _softmax(values, _FIRST, _PENALTY)
        judged = {example: chances(first, values[example]) for example in read}
        unsure = [item for item in read if judge.needs_second_look(item.reading, judged[item])]
        with ThreadPoolExecutor(2) as threads:
            further = threads.map(second_features, (example.reading for example in unsure))
        looked = {example: values[example] | own for example, own in zip(unsure, further, strict=True)}
        second = _softmax(looked, _SECOND, _PENALTY)
        judged |= {example: chances(second, looked[example]) for example in unsure}
        outcomes = {example: (judged[example], example in looked) for example in read if example.text}
        right = sum(bool(item.text) and item.label == "verified" and item.part != without for item in self._examples)
        single = {example: looked[example] for example in unsure if not example.text}
        web = _softmax(single, _WEB, _WEB_PENALTY) if single else {}
        return Calibration(self.words(without), first, second, web, _bars(outcomes, right), WEB_BARS)

    def _values(self, without: str | None) -> dict[Example, dict[str, float]]:
        """A word model is surer of the texts it was fitted on, so each text's doubts come from one that left it out."""
        return {
            example: self._features[example]
            | doubt_features(example.reading, self._word(frozenset({without, example.part})))
            for example in self._read
            if example.part != without
        }

    def words(self, without: str | None) -> list[float]:
        return self._word(frozenset({without})).round(6).tolist()

    def _fit_words(self, without: frozenset[str | None]) -> np.ndarray:
        """Ridge regression. The model's many inner states are held back far more than the few plain features."""
        products, targets = map(
            sum, zip(*(sums for part, sums in self._sums.items() if part not in without), strict=True)
        )
        penalty = np.ones(len(targets))
        penalty[: self._read[0].reading.states.vectors.shape[1]] = _STATE_PENALTY
        return np.linalg.solve(products + np.diag(penalty), targets)


def _softmax(values: dict[Example, dict[str, float]], chosen: str, strength: float) -> Weights:
    """Multinomial logistic regression by Newton's method, on the chosen features, standardised."""
    examples, names = list(values), chosen.split()
    raw = np.array([[values[example][name] for name in names] for example in examples])
    constant = np.array([name == "bias" for name in names])
    mean, spread = raw.mean(axis=0) * ~constant, np.where(constant, 1, np.maximum(raw.std(axis=0), 0.2))
    x, y = (raw - mean) / spread, np.eye(3)[[LABELS.index(example.label) for example in examples]]
    weights, penalty = np.zeros((len(names), 3)), np.repeat(np.where(constant, 1e-3, strength), 3)
    for _ in range(12):
        odds = np.exp(x @ weights)
        p = odds / odds.sum(axis=1, keepdims=True)
        curvature = np.einsum("ni,nj,nab->iajb", x, x, p[:, :, None] * (np.eye(3) - p[:, None, :]), optimize=True)
        slope = (x.T @ (y - p)).ravel() - penalty * weights.ravel()
        weights += np.linalg.solve(curvature.reshape(len(slope), -1) + np.diag(penalty), slope).reshape(-1, 3)
    weights /= spread[:, None]
    weights[constant] -= mean @ weights
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def _bars(outcomes: dict[Example, tuple[list[float], bool]], right: int) -> Bars:
    """The strictest bars that keep to the rates above."""

    def right_ones(bars: Bars) -> Counter[str]:
        own = ((example.reading, *outcomes[example]) for example in outcomes if example.label == "verified")
        return Counter(judge.verdict(reading, looked, odds, bars)[0] for reading, odds, looked in own)

    bars = Bars(judge.PLAINLY_VERIFIED, _LEAST_CONTRADICTED)
    while right_ones(bars)["contradicted"] > ACCUSED * right and bars.contradicted < 0.9:
        bars = replace(bars, contradicted=round(bars.contradicted + 0.03, 2))
    while right_ones(bars)["verified"] < (1 - FALSE_ALARMS) * right and bars.verified > 0.4:
        bars = replace(bars, verified=round(bars.verified - 0.01, 2))
    return bars
