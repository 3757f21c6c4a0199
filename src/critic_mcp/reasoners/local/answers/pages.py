"""Rank the pages found for a question: those it names, those they name in turn, and those that read like an answer."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import name_spans, proper_names, terms
from critic_mcp.ports import Case
from critic_mcp.quantities.notation import notation
from critic_mcp.questions import reading as questions
from critic_mcp.reasoners.local.premises import titled
from critic_mcp.reasoners.local.scorer import Scorer

_RANKED = 30
_ROOT = 5
"""Words that share this many letters count as one, such as "director" and "directed"."""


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


def roots(found: Iterable[str]) -> set[str]:
    return {term[:_ROOT] for term in found}


def terms_of(passages: Iterable[Passage]) -> set[str]:
    return {term for passage in passages for term in (*passage.terms, *terms(passage.setting, passage.language))}


class Question:
    def __init__(self, case: Case) -> None:
        self.text, self.language = questions.topic(case.text), case.language
        self.terms = frozenset(terms(self.text, case.language))
        self.names = proper_names(self.text)
        self.name_terms = frozenset(terms(" ".join(self.names), case.language))
        self._weights = {term[:_ROOT]: case.rarity(term) for term in sorted(self.terms)}

    def share(self, found: Collection[str]) -> float:
        """How much of the question these terms cover, with rare terms counting for more."""
        covered = roots(found)
        return sum(weight for root, weight in self._weights.items() if root in covered) / (
            sum(self._weights.values()) or 1
        )

    def new_names(self, passage: Passage) -> list[tuple[str, int]]:
        """The names that the passage adds to the question's, and where each starts."""
        found = []
        for start, end in name_spans(passage.text):
            name = passage.text[start:end]
            own = set(terms(name, passage.language))
            # One word that opens a sentence, or that describes a noun as "Italian" does, is seldom a name.
            weak = " " not in name and (
                start == 0 or (re.search(r"(?:an|ish|ese|ch)$", name) and passage.text[end : end + 1] == " ")
            )
            if own - self.terms and not weak and name.lower() not in notation(passage.language).months:
                found.append((name, start))
        return found


def ranked_pages(question: Question, case: Case, scorer: Scorer) -> list[Page]:
    overlap = {passage: question.share(terms_of([passage])) for passage in case.passages}
    scores = {passage: -12 + share for passage, share in overlap.items()}
    for passage in sorted(overlap, key=lambda passage: -overlap[passage])[:_RANKED]:
        scores[passage] = scorer.relevance(question.text, titled([passage]))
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
