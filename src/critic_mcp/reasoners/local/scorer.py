"""The questions the local reasoner can put to its models. Each blocks, and each remembers its answers."""

import math
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder


class Inference(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Scorer:
    def __init__(self, referee: "CrossEncoder", judge: "CrossEncoder", ranker: "CrossEncoder") -> None:
        self.infer = lru_cache(maxsize=512)(partial(_infer, judge))
        self.second_opinion = lru_cache(maxsize=512)(partial(_infer, referee))
        self.relevance = lru_cache(maxsize=2048)(partial(_relevance, ranker))


def _infer(model: "CrossEncoder", premise: str, claim: str) -> Inference:
    odds = [math.exp(logit) for logit in model.logits(premise, claim)]
    return Inference(*(value / sum(odds) for value in odds))


def _relevance(model: "CrossEncoder", query: str, text: str) -> float:
    """About -11 for an unrelated text, up to 11 for one that answers the query."""
    return model.logits(query, text)[0]
