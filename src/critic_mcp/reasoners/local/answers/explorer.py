"""Answer a question with quotes, and pick the next hop by rule.

A question names some pages. Those pages name others, and the answer often lies one or two such
names away. So follow-up queries are names found in the evidence, with the terms not yet covered.
"""

from itertools import zip_longest

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.matching import about_another_subject
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import reworded
from critic_mcp.languages.words import content_words, coverage, stem, terms
from critic_mcp.ports import Case
from critic_mcp.quantities.figures import figures
from critic_mcp.questions import reading as questions
from critic_mcp.reasoners.local.answers.pages import Page, Question, ranked_pages, roots, terms_of
from critic_mcp.reasoners.local.premises import premise, window
from critic_mcp.reasoners.local.scorer import Scorer

_DIRECT = 0.9
"""How much of the question one passage must cover for the search to stop there."""
_CHAINED = 0.75
_SURE = 0.9
_NAMES_A_QUERY = 2
_ANSWERED_BY_A_FIGURE = terms("long old tall far high year date price cost")


def explore(case: Case, scorer: Scorer) -> Judgement:
    question = Question(case)
    pages = ranked_pages(question, case, scorer)
    direct = max(pages, key=lambda page: page.relevance)
    if refutes := _against_premise(question, pages, case, scorer):
        return Judgement(refutes=refutes, related=_related(pages, refutes))
    quoted, moves = window(case, direct.passages[0]), []
    if direct.relevance < 3 or not _answers(question, quoted, _DIRECT) or quoted[-1].text.endswith(("...", "…")):
        chain, moves = _chain(question, pages), _moves(question, pages, case)
        quoted = chain if direct.relevance > -2 and _answers(question, chain, _CHAINED) else []
    answer = next((name for passage in quoted for name, _ in question.new_names(passage)), "")
    return Judgement(quoted, related=_related(pages, quoted), answer=answer, moves=moves, tentative=bool(moves))


def _related(pages: list[Page], quoted: list[Passage]) -> list[Passage]:
    """Each page's best passage, and a second for the best pages; none from a paragraph already quoted."""
    taken = {opening for passage in quoted for opening in _paragraph(passage)}
    related = []
    for page in [*pages[:5], *pages[:2], *pages[5:20]]:
        for passage in page.passages:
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


def _answers(question: Question, passages: list[Passage], needed: float) -> bool:
    said = " ".join(passage.surroundings for passage in passages)
    if not all(coverage(name, said) >= 0.5 for name in question.names):
        return False
    covered = terms_of(passages)
    if questions.wants_figure(question.text):
        if not any(figure.text not in question.text for p in passages for figure in figures(p.text, p.language)):
            return False
        covered.update(_ANSWERED_BY_A_FIGURE)
    return question.share(covered) >= needed


def _chain(question: Question, pages: list[Page]) -> list[Passage]:
    """A few passages of the best pages that together cover the most of the question."""
    near = [page for page in pages[:4] if page is pages[0] or page.named or page.link]
    chain = [page.passages[0] for page in near if page is pages[0] or page.named]
    for _ in range(3):
        covered = terms_of(chain)
        options = [(page, passage) for page in near for passage in page.passages]
        page, passage = max(options, key=lambda option: question.share(terms_of([option[1]]) | covered))
        if question.share(terms_of([passage]) | covered) <= question.share(covered):
            break
        chain += [page.link, passage] if page.link else [passage]
    return list(dict.fromkeys(chain))[:5]


def _against_premise(question: Question, pages: list[Page], case: Case, scorer: Scorer) -> list[Passage]:
    assumed, language = questions.assumption(question.text), question.language
    best = [page.passages[0] for page in sorted(pages, key=lambda page: -page.relevance)[:2] if page.relevance > 2]
    close = [p for p in best if assumed and coverage(assumed, p.surroundings, language) >= 0.75]
    close = [passage for passage in close if not about_another_subject(assumed, language, passage)]
    views = {
        passage: scorer.infer(premise(Case(assumed, language, [], case.rarity), [passage]), assumed)
        for passage in close
    }
    if any(view.entailment > 0.5 for view in views.values()):
        return []
    return [passage for passage, view in views.items() if view.contradiction > _SURE]


def _moves(question: Question, pages: list[Page], case: Case) -> list[Move]:
    """Read the pages nearest the question, then search for the names they give."""
    anchors = [page for page in pages[:4] if page.named][:2] or pages[:1]
    near = list(dict.fromkeys(anchors + [page for page in pages[:3] if page is pages[0] or page.link]))
    unread = {source.place: source.url or "" for source in case.unread}
    to_read = [page for page in near if page.source.place in unread][:2]
    asked = [set(terms(query, case.language)) for query in case.tried[1:]]

    def unexplored(name: str) -> bool:
        own = set(terms(name, case.language))
        return not any(own <= known for known in asked) and not any(own == page.title for page in pages)

    mentioned = terms_of(passage for page in pages[:5] for passage in page.passages)
    queries = [name for name in question.names if unexplored(name) and not set(terms(name)) <= mentioned]
    leads = [list(filter(unexplored, _bridges(question, page))) for page in near if page not in to_read]
    groups = [
        [" ".join(names[i : i + _NAMES_A_QUERY]) for i in range(0, len(names), _NAMES_A_QUERY)] for names in leads
    ]
    queries += [query for row in zip_longest(*groups) for query in row if query]
    covered = roots(terms_of(page.passages[0] for page in anchors) | question.name_terms)
    rest = [
        word
        for word in dict.fromkeys(content_words(question.text, case.language))
        if not roots([stem(word)]) <= covered
    ]
    queries = [" ".join([query, *rest[:2]]) for query in queries[:2]]
    if not (to_read or queries) and len(case.tried) < 2:
        queries = [reworded(question.text, case.language)]
    reads = [Move(action="read", input=unread[page.source.place]) for page in to_read]
    return reads + [Move(action="search", input=query) for query in queries]


def _bridges(question: Question, page: Page) -> list[str]:
    """The page's new names, likeliest first: those just after a word of the question, full ones and early ones."""
    scores: dict[str, float] = {}
    wanted = roots(question.terms - page.title)
    for order, passage in enumerate(page.passages[:6]):
        for name, start in question.new_names(passage):
            own = set(terms(name, passage.language))
            if len(own - page.title) > len(own & page.title) - (len(own) > 3):
                cued = bool(roots(terms(passage.text[:start], passage.language)[-4:]) & wanted)
                score = 3 * cued + min(len(own), 2) - 0.3 * order - start / 400
                scores[name] = max(score, scores.get(name, score))
    return sorted(scores, key=lambda name: -scores[name])
