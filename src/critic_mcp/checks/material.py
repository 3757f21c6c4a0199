"""All that a check may look at."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.code.evidence import CodeEvidence
from critic_mcp.checks.draft import Draft
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import terms

_MOST_READ = 200


class Prose:
    """The sentences of the evidence that hold a figure, found by their words."""

    def __init__(self, passages: Iterable[Passage] = ()) -> None:
        self._postings: dict[str, list[Passage]] = defaultdict(list)
        self.add(passages)

    def add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            for term in passage.terms if any(term[0].isdigit() for term in passage.terms) else ():
                self._postings[term].append(passage)

    def about(self, text: str, language: str) -> list[Passage]:
        """The passages that have one of the text's two rarest words."""
        postings = (self._postings.get(term) for term in set(terms(text, language)) if not term[0].isdigit())
        rarest = sorted(filter(None, postings), key=lambda found: (len(found), found[0].start))[:2]
        return list(dict.fromkeys(passage for found in rarest for passage in found[:_MOST_READ]))


@dataclass(frozen=True)
class Material:
    draft: Draft
    tables: Sequence[Sourced] = ()
    prose: Prose = field(default_factory=Prose)
    code: CodeEvidence | None = None
    is_copy: Callable[[Source], bool] = lambda source: False
    """Whether a page only repeats the checked text."""

    def passages_about(self, text: str, language: str) -> list[Passage]:
        return [passage for passage in self.prose.about(text, language) if not self.is_copy(passage.source)]
