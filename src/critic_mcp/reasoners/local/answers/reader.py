"""The extractive model: which words of a text answer a question."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder

_EDGES = 8
_MOST_WORDS = 24


class Guess(NamedTuple):
    start: int
    end: int
    margin: float
    """By how much the model prefers these words to "there is no answer", in logits."""


class Reader:
    def __init__(self, model: "CrossEncoder") -> None:
        self._model = model
        self.guesses = lru_cache(maxsize=256)(self._guesses)

    def _guesses(self, question: str, text: str) -> list[Guess]:
        """Whole words of `text`, likeliest first. It blocks."""
        pair, [logits] = self._model.read(question, text)
        starts, ends = ([float(logits[first:last, side].max()) for first, last in pair.tokens] for side in (0, 1))
        firsts, lasts = (sorted(range(len(side)), key=side.__getitem__)[-_EDGES:] for side in (starts, ends))
        nothing = float(logits[0].sum())
        found = (
            Guess(pair.words[first][0], pair.words[last][1], starts[first] + ends[last] - nothing)
            for first in firsts
            for last in lasts
            if 0 <= last - first < _MOST_WORDS
        )
        return sorted(found, key=lambda guess: -guess.margin)
