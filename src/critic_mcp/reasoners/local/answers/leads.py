"""Pick the next reads and searches by rule.

A question names some pages. Those pages name others, and the answer often lies one or two such
names away. So follow-up queries are names found in the evidence, with the terms not yet covered.
"""

from itertools import zip_longest

from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.queries import reworded
from critic_mcp.languages.words import content_words, stem, terms
from critic_mcp.ports import Case
from critic_mcp.questions.grammar import trimmed
from critic_mcp.questions.meaning import roots
from critic_mcp.questions.parts import subject_in
from critic_mcp.reasoners.local.answers.pages import Page
from critic_mcp.reasoners.local.answers.question import Question, terms_of

_NAMES_A_QUERY = 2


def next_moves(question: Question, pages: list[Page], case: Case) -> list[Move]:
    """Read the pages nearest the question, then search for the names they give."""
    anchors = [page for page in pages[:4] if page.named][:2] or pages[:1]
    near = list(dict.fromkeys(anchors + [page for page in pages[:3] if page is pages[0] or page.link]))
    unread = {source.place: source.url or "" for source in case.unread}
    at_home = [page for page in pages if question.is_at_home(page.source)]
    to_read = [page for page in at_home[:2] or near if page.source.place in unread][:2]
    # A product's own site has the answer or nobody has, and its other names are those of features, not leads.
    queries = [] if at_home else _queries(question, pages, [page for page in near if page not in to_read], case)
    if not to_read:
        promising = (page for page in at_home + pages[:3] if question.names_in(terms_of(page.passages), 0.5))
        to_read = [page for page in promising if page.source.place in unread][:1]
    if not (to_read or queries) and len(case.tried) < 2:
        queries = [reworded(question.text, case.language)]
    reads = [Move(action="read", input=unread[page.source.place]) for page in to_read]
    return reads + [Move(action="search", input=query) for query in queries]


def _queries(question: Question, pages: list[Page], near: list[Page], case: Case) -> list[str]:
    """Each has a lead, the question's subject, and a little of what is still missing."""
    language = case.language
    asked = [set(terms(query, language)) for query in case.tried[1:]]

    def unexplored(name: str) -> bool:
        own = set(terms(name, language))
        return not any(own <= known for known in asked) and not any(own == page.title for page in pages)

    mentioned = terms_of(passage for page in pages[:5] for passage in page.passages)
    leads = [name for name in question.names if unexplored(name) and not set(terms(name, language)) <= mentioned]
    bridges = [list(filter(unexplored, _bridges(question, page))) for page in near]
    groups = [
        [" ".join(names[i : i + _NAMES_A_QUERY]) for i in range(0, len(names), _NAMES_A_QUERY)] for names in bridges
    ]
    leads += [lead for row in zip_longest(*groups) for lead in row if lead]
    best = [page.passages[0] for page in pages[:4] if page.named][:2] or pages[0].passages[:1]
    covered = roots(terms_of(best) | question.name_terms)
    rest = [
        word for word in dict.fromkeys(content_words(question.text, language)) if not roots([stem(word)]) <= covered
    ]
    subject = trimmed(subject_in(question.text, language), language)
    return [" ".join(filter(None, [lead, "" if lead in subject else subject, *rest[:2]])) for lead in leads[:2]]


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
