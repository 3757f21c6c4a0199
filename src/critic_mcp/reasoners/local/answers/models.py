"""What the local reasoner can ask its models about a question. Each call blocks, and each remembers its answers."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import product
from typing import TYPE_CHECKING

from critic_mcp.evidence.passages import Passage

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder
    from critic_mcp.reasoners.local.scorer import Inference

_EDGES = 8
_MOST_WORDS = 24


class Models:
    def __init__(
        self, infer: "Callable[[str, str], Inference]", ranker: "CrossEncoder", reader: "CrossEncoder | None"
    ) -> None:
        self.infer = infer
        self.relevance = lru_cache(maxsize=2048)(lambda query, text: ranker.logits(query, text)[0])
        """About -11 for an unrelated text, up to 11 for one that answers the query."""
        self.guesses = lru_cache(maxsize=256)(partial(_guesses, reader)) if reader else None


def _guesses(reader: "CrossEncoder", question: str, text: str) -> list[tuple[float, int, int]]:
    """Possible answers in `text`, best first: the logits by which each beats "no answer", its start and its end."""
    pair, [logits] = reader.read(question, text)
    starts, ends = ([float(logits[first:last, side].max()) for first, last in pair.tokens] for side in (0, 1))
    edges = product(*(sorted(range(len(side)), key=side.__getitem__)[-_EDGES:] for side in (starts, ends)))
    nothing, words = float(logits[0].sum()), pair.words
    found = ((starts[a] + ends[b] - nothing, words[a][0], words[b][1]) for a, b in edges if 0 <= b - a < _MOST_WORDS)
    return sorted(found, reverse=True)


def excerpt(passages: Iterable[Passage]) -> tuple[str, list[tuple[int, Passage]]]:
    """The passages in reading order, each under its title and headings, and where in that text each one ends."""
    text, ends, setting = "", [], ""
    for passage in sorted(set(passages), key=lambda passage: (passage.source.id, passage.place)):
        # The title of a file or of a document given inline is often a mere name, which tells a model nothing.
        own = (passage.heading if passage.source.file else passage.setting)[:200]
        label = f"{own.rstrip(':')}: " if own not in ("", setting) and not passage.text.startswith(own) else ""
        text, setting = f"{text} {label}{passage.text}".lstrip(), own
        ends.append((len(text), passage))
    return text, ends
