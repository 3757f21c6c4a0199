"""Answer a question with a few words and the quotes they come from, or say what to try next."""

import math
import re
from collections.abc import Iterator
from itertools import chain

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.tokens import words_in
from critic_mcp.languages.words import content_words, proper_names, terms
from critic_mcp.ports import Case
from critic_mcp.quantities.notation import notation
from critic_mcp.questions.hops import first_hop
from critic_mcp.reasoners.local.answers.lookup import against_premise, look_up
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.pages import Page, Shelf
from critic_mcp.reasoners.local.answers.question import Found, Question, terms_of

SURE = 0.7
"""The least confidence at which a part counts as answered. It is fitted by `benchmarks/multihop.py`."""
_WORTH_FOLLOWING = 0.2
_MOST_HOPS = 3


def explore(case: Case, models: Models) -> Judgement:
    asked, shelf = Question(case.text, case.language), Shelf(case, models)
    first_pages = shelf.ranked(asked)
    if refutes := against_premise(asked, first_pages, shelf):
        return Judgement(refutes=refutes)
    question, steps = _hops(asked, first_pages, shelf)
    pages = shelf.ranked(question)
    quotes = list(dict.fromkeys(quote for step in reversed(steps) for quote in step.quotes))
    confidence = math.prod(step.confidence for step in steps)
    sure = confidence >= SURE
    moves = _next_moves(question, pages, case, quotes[0] if sure else None)
    best = [page.passages[0] for page in pages[:2] + first_pages[:3] + _linked(first_pages) + first_pages[:12]]
    supports, answer = (quotes, steps[-1].answer) if sure else ([], "")
    return Judgement(
        supports, related=quotes + best, answer=answer, score=confidence, moves=moves, tentative=bool(moves)
    )


def _linked(pages: list[Page]) -> list[Page]:
    """The pages whose titles the best two mention. The next hop is often on one of them."""
    said = terms_of(passage for page in pages[:2] for passage in page.passages[:6])
    return [page for page in pages if said.issuperset(terms(page.source.title.partition(" (")[0]))][:6]


def _hops(question: Question, pages: list[Page], shelf: Shelf) -> tuple[Question, list[Found]]:
    """The last question put, and what each hop found. Each hop puts a name in the place of a description."""
    titles, steps = [re.split(r" [(|–]", page.source.title)[0] for page in pages[:12]], list[Found]()
    while len(steps) < _MOST_HOPS and (hop := first_hop(question.text, question.language, titles)):
        inner = question.reworded(hop.question)
        if (found := look_up(inner, shelf.ranked(inner), shelf)).confidence < _WORTH_FOLLOWING:
            if not steps and inner.terms <= terms_of(pages[0].passages[:1]):
                break  # A passage uses the description itself, so the name is not needed.
            return inner, [*steps, found]
        steps.append(found)
        question = question.reworded(hop.outer.replace("§", found.answer))
        titles.append(found.answer)
    return question, [*steps, look_up(question, shelf.ranked(question), shelf)]


def _next_moves(question: Question, pages: list[Page], case: Case, answering: Passage | None) -> list[Move]:
    """Reads of the subject's own site or else of the best pages, and a search. An answer needs only that site read."""
    at_home = [page for page in pages if question.is_at_home(page.source)]
    if answering and not answering.text.endswith(("...", "…")):
        # A snippet of a price list shows one plan at most.
        return [] if question.is_at_home(answering.source) and question.kind != "price" else _reads(at_home[:1], case)
    # A product's own site has the answer or nobody has, and its other names are those of features, not leads.
    return _reads(at_home[:2], case) if at_home else _reads(pages[:2], case) + _searches(question, pages, case)


def _reads(pages: list[Page], case: Case) -> list[Move]:
    unread = {source.place for source in case.unread}
    return [Move(action="read", input=page.source.url or "") for page in pages if page.source.place in unread]


def _searches(question: Question, pages: list[Page], case: Case) -> list[Move]:
    tried = [set(terms(query, question.language)) for query in case.tried]
    new = [query for query in _queries(question, pages) if set(terms(query, question.language)) not in tried]
    return [Move(action="search", input=query) for query in new[: 1 if pages[0].is_own or case.tried[1:] else 2]]


def _queries(question: Question, pages: list[Page]) -> Iterator[str]:
    """The question's key words, then each name that the best passages add."""
    language = question.language
    words = [word.text for word in words_in(question.text) if content_words(word.text, language)]
    yield " ".join(words)
    lacking = [word for word in words if pages[0].passages[0].terms.isdisjoint(terms(word, language))]
    for name in chain(*(proper_names(page.passages[0].text, language) for page in pages[:2])):
        if name.lower() not in notation(language).months and question.given.isdisjoint(terms(name, language)):
            yield " ".join([name, *lacking[:2]])
