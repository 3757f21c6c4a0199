"""Rank the pages at hand for a question, and the passages of each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.answers.excerpts import excerpt
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.question import Question, terms_of
from critic_mcp.reasoners.local.answers.rows import plan_labels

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
        sources = {passage.source.id: passage.source for passage in case.passages if passage.source.kind != "snippet"}
        self.texts = [case.page(source)[:_LONGEST_PAGE] for source in sources.values()]
        self.labels = {line: label for text in self.texts for line, label in plan_labels(text).items()}
        self.rows = {p: p.cell.subject for p in chain(case.passages, *self.texts) if p.cell} | {
            p: label.text for p, label in self.labels.items()
        }
        """For each cell of a table and each line of a price list, the name of its row or plan."""
        read = {source.place for source in sources.values()}
        kept = (p for p in case.passages if p.source.id in sources or p.source.place not in read)
        self.passages = list(dict.fromkeys(chain(kept, *self.texts)))

    def card(self, passage: Passage) -> tuple[Passage, ...]:
        """The passage, after the name of its plan or the question that it replies to, if it has either."""
        above = self._page(passage.source)[max(0, passage.place - 1) : passage.place]
        lead = self.labels.get(passage) or next((line for line in above if line.text.endswith("?")), passage)
        return tuple(dict.fromkeys((lead, passage)))

    def infer(self, quotes: Sequence[Passage], claim: str) -> "Inference":
        """What the quotes say of the claim, read with the sentences that their pronouns point to."""
        return self.models.infer(excerpt([*quotes, *(p.antecedent or p for p in quotes)])[0], claim)

    def ranked(self, question: Question) -> list[Page]:
        """The pages, best first. A model ranks the passages that have most of the question's words."""
        fit = {
            passage: question.share(terms_of(self.card(passage)))
            + question.share(passage.terms) / 2
            + _likeness(question, passage.source)
            for passage in self._without_other_rows(question)
        }
        best = sorted(fit, key=fit.__getitem__, reverse=True)
        scores = {passage: fit[passage] - 14 for passage in best}
        scores |= {p: self.models.relevance(question.text, excerpt(self.card(p))[0]) for p in best[:_RANKED]}
        grouped: dict[str, list[Passage]] = defaultdict(list)
        for passage in sorted(scores, key=scores.__getitem__, reverse=True):
            grouped[passage.source.place].append(passage)
        pages = []
        for found in grouped.values():
            likeness = _likeness(question, found[0].source)
            pages.append(Page(scores[found[0]] + 8 * likeness, found[0].source, found, likeness > 0))
        return sorted(pages, key=lambda page: -page.rank)

    def _without_other_rows(self, question: Question) -> list[Passage]:
        """The passages; where the question names a plan or a table's row, without the others, which models mix up."""
        named = {row for row in set(self.rows.values()) if question.has(row)}
        return [p for p in self.passages if not named or p not in self.rows or self.rows[p] in named]


def _likeness(question: Question, source: Source) -> float:
    """0 unless the source's title is one of the question's names; then the more of it is asked, the nearer to 1."""
    title = set(terms(re.split(r" [(|–-]", source.title)[0], question.language))
    whole = set(terms(source.title, question.language))
    is_own = any(name <= title or (title <= name and 2 * len(title) >= len(name)) for name in question.names if name)
    return len(whole & question.terms) / len(whole) if is_own else 0
