"""Rank the pages found for a question: those it names, those they name in turn, and those that read like an answer."""

import heapq
import re
from collections import defaultdict
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.questions.kinds import FIGURES, could_answer
from critic_mcp.reasoners.local.answers.cards import card, plan_of
from critic_mcp.reasoners.local.answers.excerpts import excerpt
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.question import Question, terms_of

_RANKED = 24
LONGEST_PAGE = 3000
"""Passages. The pool has already picked the best of a longer one."""


@dataclass(eq=False)
class Page:
    passages: list[Passage]
    """Best first."""
    relevance: float
    title: frozenset[str]
    named: bool = False
    parent: "Page | None" = None
    """A page nearer the question that names this one, in its passage `link`."""
    link: Passage | None = None
    rank: float = 0.0

    @property
    def source(self) -> Source:
        return self.passages[0].source


def overlap_of(question: Question, passage: Passage, case: Case) -> float:
    """How much of the question the passage covers, with its heading and the lines around it."""
    own, around = terms_of([passage]), terms_of(card(passage, case.page))
    if question.kind in FIGURES and could_answer(question.kind, passage.text, passage.language, question.text):
        return (question.share_of_answer(own) + 3 * question.share_of_answer(around)) / 4 + 0.1
    return (3 * question.share(own) + question.share(around)) / 4


def _candidates(question: Question, case: Case) -> dict[Passage, float]:
    """The case's passages, and the best few of the rest of each whole text."""
    ruled_out = of_other_plans(question, case)
    overlap = {passage: overlap_of(question, passage, case) for passage in case.passages if passage not in ruled_out}
    for source in {p.source.id: p.source for p in case.passages if p.source.kind != "snippet"}.values():
        rest = {
            p: overlap_of(question, p, case)
            for p in case.page(source)[:LONGEST_PAGE]
            if p not in overlap and p not in ruled_out
        }
        overlap |= {passage: rest[passage] for passage in heapq.nlargest(4, rest, key=rest.__getitem__)}
    return overlap or dict.fromkeys(case.passages, 0.0)


def of_other_plans(question: Question, case: Case) -> set[Passage]:
    """Where the question names one of a page's plans or rows, the lines of the rest. A model would mix them up."""
    others: set[Passage] = set()
    for source in {p.source.id: p.source for p in case.passages if p.source.kind != "snippet"}.values():
        plans = {passage: plan_of(passage, case.page) for passage in case.page(source)[:LONGEST_PAGE]}
        labels = {plan: set(terms(plan, question.language)) for plan in plans.values()}
        named = {plan for plan, own in labels.items() if own and own <= question.terms}
        if named:
            rest = labels.keys() - named
            others.update(passage for passage, plan in plans.items() if (plan or passage.text) in rest)
    return others


def ranked_pages(question: Question, case: Case, models: Models) -> list[Page]:
    overlap = _candidates(question, case)
    scores = {passage: -12 + share for passage, share in overlap.items()}
    for passage in sorted(overlap, key=lambda passage: -overlap[passage])[:_RANKED]:
        scores[passage] = models.relevance(question.text, excerpt(card(passage, case.page)).text)
    grouped: dict[str, list[Passage]] = defaultdict(list)
    for passage in sorted(scores, key=lambda passage: -scores[passage]):
        grouped[passage.source.place].append(passage)
    pages = [Page(found, scores[found[0]], _title_of(found[0])) for found in grouped.values()]
    fitting = [page for page in pages if page.title and page.title <= question.terms]
    for page in fitting:
        is_name = page.title & question.name_terms or len(page.title) > 2
        whole = set(terms(page.source.title)) & question.terms
        page.named = bool(is_name) and not any(
            whole < set(terms(other.source.title)) & question.terms for other in fitting
        )
    top = max(page.relevance for page in pages)
    for page in pages:
        page.rank = max(page.relevance - top + 3, -1) if page.named else page.relevance - top
    for _ in range(2):
        _follow_links(question, pages)
    return sorted(pages, key=lambda page: -page.rank)


def _follow_links(question: Question, pages: list[Page]) -> None:
    """Lift a page whose title one of the best pages names, and, by less, a page that shares a name with one."""
    vocabulary = {page: terms_of(page.passages) for page in pages}
    for parent in sorted(pages, key=lambda page: -page.rank)[:4]:
        leads = [
            (set(terms(name, passage.language)), passage)
            for passage in parent.passages[:6]
            for name, _ in question.new_names(passage)
        ]
        for page in pages:
            if page is parent or page is parent.parent or page.named:
                continue
            is_titled = page.title and not page.title <= parent.title | question.terms
            link = next((passage for passage in parent.passages if is_titled and page.title <= passage.terms), None)
            cost = 3 + 3 * (len(page.title) == 1)
            if link is None:
                shared = (
                    p
                    for name, p in leads
                    if len(name - parent.title) > 1 and any(name <= q.terms for q in page.passages)
                )
                link, cost = next(shared, None), 8
            lifted = min(parent.rank, 1) - cost + 6 * question.share(vocabulary[page] - parent.title)
            if link and min(lifted, parent.rank - 0.5) > page.rank:
                page.rank, page.parent, page.link = min(lifted, parent.rank - 0.5), parent, link


def _title_of(passage: Passage) -> frozenset[str]:
    """The terms of a title, without its site's name or a note in brackets."""
    return frozenset(terms(re.split(r" [(|–-]", passage.source.title)[0], passage.language))
