"""Look for the answer in the pages at hand, one hop at a time where the question has another inside it."""

from dataclasses import replace

from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.questions.grammar import bare, is_function_word
from critic_mcp.questions.hops import hops
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.lookup import Lookup
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.pages import Page
from critic_mcp.reasoners.local.answers.question import Question

_MOST_HOPS = 3


class Search:
    def __init__(self, question: Question, pages: list[Page], case: Case, models: Models) -> None:
        self._question, self._pages, self._case = question, pages, case
        self._lookup = Lookup(pages, case, models)
        self.links: list[Passage] = []
        """The passages that named what the question only describes, the last hop's first."""
        self.pages: list[Page] = []
        """The best for the last hop."""
        self.moves: list[Move] = []
        """What would help with the hop at which the search stopped."""

    def answer(self) -> Found | None:
        question, name = self._question, ""
        titles = [page.source.title for page in self._pages[:12]]
        stuck = False
        for _ in range(_MOST_HOPS):
            readings = hops(question.text, question.language, [name, *titles])
            tried = [
                (hop, self._lookup.single(inner := question.reworded(hop.question), a_name=True), inner)
                for hop in readings
            ]
            named = [(hop, found) for hop, found, _ in tried if found and found.sure and found.answer]
            if stuck := bool(readings) and not named:
                self._follow(tried[0][2], search=bool(name) or bool(tried[0][2].names))
            if not named:
                break
            hop, found = max(named, key=lambda pair: pair[1].margin)
            name, self.links = found.answer, found.quotes[:1] + self.links
            question = question.reworded(hop.outer.replace("§", name), found=name)
        if name and not stuck:
            last = self._lookup.single(question)
            if not (last and last.final):
                self._follow(question, search=True)
            self.pages = self._lookup.pages_for(question)[:2]
            if not (last and last.sure):
                return last
            return replace(last, final=not self.moves, quotes=list(dict.fromkeys(last.quotes + self.links)))
        # After a hop, the whole question would get one of the names on the way for an answer.
        return None if name else self._lookup.across(self._question, nested=stuck)

    def _follow(self, question: Question, *, search: bool) -> None:
        """Read the likeliest pages for a hop's question, and search for it unless its subject's own page is at hand."""
        unread = {source.place: source.url or "" for source in self._case.unread}
        about = sorted(self._lookup.pages_for(question)[:3], key=lambda page: not question.is_about(page.title))
        self.pages = about[:2]
        own = set(terms(question.text, question.language))
        keywords = " ".join(
            word for word in bare(question.text).split() if not is_function_word(word, question.language)
        )
        places = [page.source.place for page in about[:2]]
        has_own_page = bool(about) and question.is_about(about[0].title)
        reads = [
            Move(action="read", input=unread[place]) for place in places[: 1 if has_own_page else 2] if place in unread
        ]
        searched = any(own <= set(terms(query, question.language)) for query in self._case.tried[1:])
        if search and not searched and not (reads and has_own_page):
            self.moves.append(Move(action="search", input=keywords))
        self.moves += reads or [Move(action="read", input=unread[place]) for place in places if place in unread]
