"""The two questions the local reasoner can put to its models. Both block, and both remember their answers."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder


class Inference(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Scorer:
    def __init__(self, judge: "CrossEncoder", ranker: "CrossEncoder") -> None:
        self._judge, self._ranker = judge, ranker
        self.infer = lru_cache(maxsize=512)(self._infer)
        self.relevance = lru_cache(maxsize=2048)(self._relevance)

    def _infer(self, premise: str, claim: str) -> Inference:
        odds = [math.exp(logit) for logit in self._judge.logits(premise, claim)]
        return Inference(*(value / sum(odds) for value in odds))

    def _relevance(self, query: str, text: str) -> float:
        """About -11 for an unrelated text, up to 11 for one that answers the query."""
        return self._ranker.logits(query, text)[0]
