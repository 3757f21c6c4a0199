"""The questions that the local reasoner can put to its models. Each blocks, and each remembers its answers."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from critic_mcp.documents.model import Span
from critic_mcp.reasoners.local.weights import Tensor

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder


class Inference(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Words(NamedTuple):
    """A text's words as a model saw them."""

    spans: list[Span]
    vectors: Tensor
    """A row for each word."""
    whole: Tensor
    """One vector for all of the text."""


class Scorer:
    def __init__(self, referee: "CrossEncoder", judge: "CrossEncoder", matcher: "CrossEncoder") -> None:
        self.read = lru_cache(maxsize=64)(partial(_read_words, judge))
        self.infer = lru_cache(maxsize=512)(partial(_infer, judge))
        self.second_opinion = lru_cache(maxsize=512)(partial(_infer, referee))
        self.meaning = lru_cache(maxsize=1024)(partial(_meaning, matcher))


def _read_words(model: "CrossEncoder", premise: str, claim: str) -> tuple[Inference, Words]:
    """What the model infers, and its inner state at each word of the claim, which shows the words it doubts."""
    pair, (logits, states) = model.read(premise, claim)
    return _inference(model, logits[0]), Words(pair.words, _by_word(states, pair.tokens), states[0])


def _infer(model: "CrossEncoder", premise: str, claim: str) -> Inference:
    return _inference(model, np.array(model.logits(premise, claim)))


def _inference(model: "CrossEncoder", logits: Tensor) -> Inference:
    odds = np.exp(logits - logits.max())
    return Inference(*(float(odds[model.labels[name]] / odds.sum()) for name in Inference._fields))


def _meaning(model: "CrossEncoder", text: str) -> Words:
    """Vectors of length 1, whose product is near 1 for words or texts that mean the same."""
    pair, [states] = model.read("", text)
    words, whole = _by_word(states, pair.tokens), states.mean(axis=0)
    words /= np.linalg.norm(words, axis=1, keepdims=True)
    return Words(pair.words, words.astype(np.float16), whole / np.linalg.norm(whole))


def _by_word(states: Tensor, tokens: list[Span]) -> Tensor:
    return np.array([states[first:last].mean(axis=0) for first, last in tokens], np.float32).reshape(
        -1, states.shape[1]
    )
