"""Rank the pages at hand for a question, and the passages of each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.answers.models import Models, excerpt
from critic_mcp.reasoners.local.answers.question import Question, terms_of
from critic_mcp.reasoners.local.answers.rows import Layout

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.scorer import Inference

_RANKED = 20
_LONGEST_PAGE = 3000
"""Passages. The pool has already picked the best of a longer one."""


class Page(NamedTuple):
    rank: float
    source: Source
    passages: list[Passage]
    """Best first."""
    is_own: bool
    """Its title is one of the question's names."""


class Shelf:
    """A case's passages, with the rest of each whole text that they come from."""

    def __init__(self, case: Case, models: Models) -> None:
        self.models, self._page = models, case.page
        read = {passage.source.id: passage.source for passage in case.passages if passage.source.kind != "snippet"}
        texts = [case.page(source)[:_LONGEST_PAGE] for source in read.values()]
        places = {source.place for source in read.values()}
        kept = (p for p in case.passages if p.source.id in read or p.source.place not in places)
        self.passages = list(dict.fromkeys(chain(kept, *texts)))
        self.layout = Layout(texts, self.passages)

    def card(self, passage: Passage) -> tuple[Passage, ...]:
        """The passage, after the name of its plan or the question that it replies to, if it has either."""
        above = self._page(passage.source)[max(0, passage.place - 1) : passage.place]
        lead = self.layout.labels.get(passage) or next((line for line in above if line.text.endswith("?")), passage)
        return tuple(dict.fromkeys((lead, passage)))

    def infer(self, quotes: Sequence[Passage], claim: str) -> "Inference":
        """What the quotes say of the claim, read with the sentences that their pronouns point to."""
        return self.models.infer(excerpt([*quotes, *(p.antecedent or p for p in quotes)])[0], claim)

    def ranked(self, question: Question) -> list[Page]:
        """The pages, best first. A model ranks the passages that have most of the question's words."""
        fit = {
            passage: question.share(terms_of(self.card(passage)))
            + question.share(passage.terms) / 2
            + _title_fit(question, passage.source)
            for passage in self.layout.without_other_rows(question, self.passages)
        }
        best = sorted(fit, key=fit.__getitem__, reverse=True)
        scores = {passage: fit[passage] - 14 for passage in best}
        scores |= {p: self.models.relevance(question.text, excerpt(self.card(p))[0]) for p in best[:_RANKED]}
        grouped: dict[str, list[Passage]] = defaultdict(list)
        for passage in sorted(scores, key=scores.__getitem__, reverse=True):
            grouped[passage.source.place].append(passage)
        pages = [_page_of(question, found, scores[found[0]]) for found in grouped.values()]
        return sorted(pages, key=lambda page: -page.rank)


def _page_of(question: Question, passages: list[Passage], best_score: float) -> Page:
    likeness = _title_fit(question, passages[0].source)
    return Page(best_score + 8 * likeness, passages[0].source, passages, likeness > 0)


def _title_fit(question: Question, source: Source) -> float:
    """0 unless the source's title is one of the question's names; then the more of it is asked, the nearer to 1."""
    title = set(terms(re.split(r" [(|–-]", source.title)[0], question.language))
    whole = set(terms(source.title, question.language))
    is_own = any(name <= title or (title <= name and 2 * len(title) >= len(name)) for name in question.names if name)
    return len(whole & question.terms) / len(whole) if is_own else 0
