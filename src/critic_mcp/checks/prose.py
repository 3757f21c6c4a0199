"""The sentences of the evidence that hold a figure, found by their words."""

from collections import defaultdict
from collections.abc import Iterable

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import terms

_MOST_READ = 200


class Prose:
    def __init__(self, passages: Iterable[Passage] = ()) -> None:
        self._postings: dict[str, list[Passage]] = defaultdict(list)
        self.add(passages)

    def add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            if any(term[0].isdigit() for term in passage.terms):
                for term in passage.terms:
                    self._postings[term].append(passage)

    def about(self, text: str, language: str) -> list[Passage]:
        """The passages that have one of the text's two rarest words."""
        postings = (self._postings.get(term) for term in set(terms(text, language)) if not term[0].isdigit())
        rarest = sorted(filter(None, postings), key=lambda found: (len(found), found[0].start))[:2]
        return list(dict.fromkeys(passage for found in rarest for passage in found[:_MOST_READ]))
