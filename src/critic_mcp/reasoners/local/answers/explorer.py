"""Answer a question with a few words and the quotes they come from, or say what to try next."""

from dataclasses import replace

from critic_mcp.evidence.findings import Judgement
from critic_mcp.evidence.passages import Passage
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.answers import entailment
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.leads import next_moves
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.pages import Page, ranked_pages
from critic_mcp.reasoners.local.answers.prices import from_price_list
from critic_mcp.reasoners.local.answers.question import Question
from critic_mcp.reasoners.local.answers.search import Search


def explore(case: Case, models: Models) -> Judgement:
    question = Question(case.text, case.language, case.rarity)
    pages = ranked_pages(question, case, models)
    if refutes := entailment.against_premise(question, pages, models):
        return Judgement(refutes=refutes, related=_related(pages, refutes, []))
    search = Search(question, pages, case, models)
    found = from_price_list(question, case) or entailment.decide(question, pages, case, models) or search.answer()
    if found and _is_second_hand(question, found, pages, case):
        found, search.moves = replace(found, final=False), []
    moves = [] if found and found.final else search.moves or next_moves(question, pages, case)
    quoted = found.quotes if found and found.sure else []
    leads = (found.quotes if found else []) + search.links + [page.passages[0] for page in search.pages]
    related = _related(pages, quoted, leads)
    return Judgement(
        quoted, related=related, answer=found.answer if found and quoted else "", moves=moves, tentative=bool(moves)
    )


def _is_second_hand(question: Question, found: Found, pages: list[Page], case: Case) -> bool:
    """A price from another site, while a page of the seller's own is still unread."""
    unread = {source.place for source in case.unread}
    own = any(question.is_at_home(page.source) and page.source.place in unread for page in pages)
    elsewhere = all(quote.source.from_web and not question.is_at_home(quote.source) for quote in found.quotes)
    return question.kind == "price" and own and elsewhere


def _related(pages: list[Page], quoted: list[Passage], leads: list[Passage]) -> list[Passage]:
    """Each page's best passage, and a second for the best pages; none from a paragraph already quoted."""
    taken = {opening for passage in quoted for opening in _paragraph(passage)}
    related = []
    for choices in [*([lead] for lead in leads), *(page.passages for page in [*pages[:5], *pages[:2], *pages[5:20]])]:
        for passage in choices:
            if not _paragraph(passage) & taken:
                taken |= _paragraph(passage)
                related.append(passage)
                break
    return related


def _paragraph(passage: Passage) -> set[str]:
    """The openings of the sentences around a passage, by which a snippet is matched to its place in a page."""
    while passage.before:
        passage = passage.before
    openings = {passage.text[:40]}
    while passage.after and len(openings) < 50:
        passage = passage.after
        openings.add(passage.text[:40])
    return openings
