"""Pick the next reads and searches by rule.

A question names some pages. Those pages name others, and the answer often lies one or two such
names away. So follow-up queries are names found in the evidence, with the terms not yet covered.
"""

from itertools import zip_longest

from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.queries import reworded
from critic_mcp.languages.words import content_words, stem, terms
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.answers.pages import Page
from critic_mcp.reasoners.local.answers.question import Question, roots, terms_of

_NAMES_A_QUERY = 2


def next_moves(question: Question, pages: list[Page], case: Case) -> list[Move]:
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
