"""Look for the answer in the pages at hand, one hop at a time where the question has another inside it."""

from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import content_words, coverage, terms
from critic_mcp.ports import Case
from critic_mcp.questions.hops import hops
from critic_mcp.questions.kinds import FIGURES
from critic_mcp.reasoners.local.answers import cutting
from critic_mcp.reasoners.local.answers.cutting import Cut
from critic_mcp.reasoners.local.answers.excerpts import card, excerpt, in_reading_order
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.pages import Page, overlap_of
from critic_mcp.reasoners.local.answers.question import Question, terms_of
from critic_mcp.reasoners.local.answers.reader import Reader
from critic_mcp.reasoners.local.scorer import Scorer

_MOST_HOPS = 3
_WORDS_A_PAGE = 90
_WORDS = 180
_OPENING = 60
"""How many of a page's first passages are searched anew for each hop."""


class Search:
    def __init__(self, question: Question, pages: list[Page], case: Case, scorer: Scorer, reader: Reader | None) -> None:
        self._asked, self._pages, self._case, self._scorer, self._reader = question, pages, case, scorer, reader
        self._question = question
        """What is left to ask, with the names found so far in the place of their descriptions."""
        self._name = ""
        self.links: list[Passage] = []
        """The passages that gave those names."""
        self._open = False

    def answer(self) -> Found | None:
        for _ in range(_MOST_HOPS):
            if not self._hop():
                break
        if self._name and (found := self._about_the_name()) and found.sure:
            return found
        if self._case.unread and self.moves():
            return None  # The page about the name is still to come, and any other would give a namesake's answer.
        return self._across_pages()

    def moves(self) -> list[Move]:
        """Read about the last name found, or else search for it."""
        if not self._name:
            return []
        language = self._question.language
        unread = {source.place: source.url or "" for source in self._case.unread}
        about = self._pages_about(self._name, self._question)
        reads = [Move(action="read", input=unread[page.source.place]) for page in about[:1] if page.source.place in unread]
        if any(set(terms(self._name, language)) <= set(terms(query, language)) for query in self._case.tried):
            return reads
        if reads and self._is_titled(about[0], self._name):
            return reads
        rest = [word for word in content_words(self._question.text, language) if word not in self._name.lower()]
        return [Move(action="search", input=" ".join([self._name, *rest[:6]])), *reads]

    def _hop(self) -> bool:
        titles = [page.source.title for page in self._pages[:10]]
        found = hops(self._question.text, self._question.language, [self._name, *titles])
        self._open = bool(found)
        for hop in found[:2]:
            inner = self._question.reworded(hop.question)
            cut = self._cut(inner, self._pages_about(hop.name, inner)[:2], a_name=True)
            if cut and cut.margin >= 0 and cut.answer:
                self._name = cut.answer
                self._question = self._question.reworded(hop.outer.replace("§", cut.answer))
                self.links.insert(0, cut.passage)
                self._open = False
                return True
        return False

    def _is_titled(self, page: Page, name: str) -> bool:
        own = set(terms(name, self._question.language))
        return bool(page.title) and (own <= page.title or (page.title <= own and 2 * len(page.title) >= len(own)))

    def _pages_about(self, name: str, question: Question) -> list[Page]:
        """The pages that speak of `name`: its own first, then those that say most of what is asked."""
        own = set(terms(name, question.language))

        def fit(page: Page) -> float:
            title = set(terms(page.source.title, question.language))
            titled = self._is_titled(page, name) * (0.3 + len(own & title) / len(own | title))
            return titled + max(overlap_of(question, passage, self._case) for passage in page.passages)

        about = [
            page
            for page in self._pages
            if self._is_titled(page, name) or any(len(own & p.terms) > len(own) * 0.66 for p in page.passages)
        ]
        return sorted(about, key=lambda page: -fit(page))

    def _stretch(self, question: Question, page: Page, words: int) -> list[Passage]:
        """The page's best passages for the question, in reading order. A whole text makes its snippets needless."""
        whole = [passage for passage in page.passages if passage.source.kind != "snippet"]
        ranked = whole or page.passages
        if question is not self._asked:
            ranked = list(dict.fromkeys(ranked + self._case.page(ranked[0].source)[:_OPENING]))
            ranked = sorted(ranked, key=lambda passage: -overlap_of(question, passage, self._case))[:10]
            if sum(len(passage.text.split()) for passage in ranked) > words:
                ranked.sort(key=lambda passage: -self._scorer.relevance(question.text, excerpt([passage]).text))
        opening = self._case.page(ranked[0].source)[:1]
        chosen: dict[Passage, None] = {}
        for passage in [*ranked[:1], *(p for p in opening if p.after or p in ranked), *ranked[1:]]:
            added = [line for line in card(passage, self._case.page) if line not in chosen]
            if any(other.text[:40] == passage.text[:40] and other.source is not passage.source for other in chosen):
                continue
            words -= sum(len(line.text.split()) for line in added)
            if chosen and words < -15:
                break
            chosen |= dict.fromkeys(added)
        return in_reading_order(chosen)

    def _cut(self, question: Question, pages: list[Page], *, a_name: bool = False) -> Cut | None:
        """From the first of the pages that answers."""
        cuts = []
        for page in pages:
            passages = self._stretch(question, page, _WORDS_A_PAGE)
            if self._reader:
                cut = cutting.by_model(question, excerpt(passages), self._reader, a_name=a_name)
            else:
                cut = self._by_rule(question, passages, a_name=a_name)
            if cut and cut.margin > 3:
                return cut
            cuts += [cut] if cut else []
        return max(cuts, key=lambda cut: cut.margin, default=None)

    def _by_rule(self, question: Question, passages: list[Passage], *, a_name: bool = False) -> Cut | None:
        for passage in sorted(passages, key=lambda passage: -overlap_of(question, passage, self._case)):
            cut = cutting.by_rule(question, passage, a_name=a_name)
            if cut and self._share(question, self._with_card(cut.passage)) >= 0.75:
                return cut
        return None

    def _life_date(self, question: Question) -> Cut | None:
        if question.kind != "date" or len(question.terms - question.name_terms) > 3 or self._open or not question.names:
            return None
        name = self._name or " ".join(question.names)
        for page in self._pages_about(name, question)[:2]:
            for passage in sorted(page.passages, key=lambda passage: passage.place)[:3]:
                before = passage.text.partition("(")[0]
                about = coverage(name, before) > 0.6 or (self._is_titled(page, name) and not passage.place)
                if about and (cut := cutting.life_date(question, passage)):
                    return cut
        return None

    def _about_the_name(self) -> Found | None:
        question = self._question
        if cut := self._life_date(question):
            return Found(cut.answer, [cut.passage, *self.links], sure=True, final=True, debug={"way": "life"})
        cut = self._cut(question, self._pages_about(self._name, question)[:2])
        if not cut:
            return None
        quotes = list(dict.fromkeys([*self._with_card(cut.passage), *self.links]))
        share = self._share(question, quotes)
        sure = cut.margin > 0 and self._has_names(question, quotes) and not self._open
        debug = {"way": "hop", "margin": cut.margin, "share": share, "q": question.text, "open": self._open}
        return Found(cut.answer, quotes, sure, final=sure and cut.margin > 4 and self._is_whole(cut.passage), debug=debug)

    def _across_pages(self) -> Found | None:
        """Put the whole question to the best few pages at once."""
        question = self._asked
        if not self._name and (dated := self._life_date(question)):
            return Found(dated.answer, [dated.passage], sure=True, final=True, debug={"way": "life"})
        near = [page for page in self._pages[:4] if page is self._pages[0] or page.named or page.link or page.rank > -3][:3]
        passages = [
            passage
            for page in near
            for passage in (*([page.link] if page.link else []), *self._stretch(question, page, _WORDS // len(near)))
        ]
        passages = in_reading_order(passages)
        if self._reader:
            cut = cutting.by_model(question, excerpt(passages), self._reader)
        else:
            cut = self._by_rule(question, passages)
        if not cut:
            return None
        own = self._with_card(cut.passage)
        direct = self._share(question, own)
        quotes = own if direct >= 0.9 else self._chain(own, passages, near)
        share = self._share(question, quotes)
        relevance = self._scorer.relevance(question.text, excerpt(own).text)
        sure = self._has_names(question, quotes) and share >= 0.6 and cut.margin > -2
        final = sure and direct >= 0.9 and relevance > 3 and self._is_whole(cut.passage)
        debug = {"way": "across", "margin": cut.margin, "share": share, "direct": direct, "rel": relevance, "names": self._has_names(question, quotes), "open": self._open, "hopped": bool(self._name), "n": len(question.terms), "top": max(p.relevance for p in self._pages), "left": self._question.text}
        return Found(cut.answer, quotes, sure, final, debug)

    def _chain(self, own: list[Passage], shown: list[Passage], near: list[Page]) -> list[Passage]:
        """The answer's passage, with the few others that cover the rest of the question."""
        chain = own + [page.link for page in near if page.link and own[0] in page.passages]
        for _ in range(3):
            covered = terms_of(chain)
            best = max(shown, key=lambda passage: self._asked.share(terms_of([passage]) | covered))
            if self._asked.share(terms_of([best]) | covered) <= self._asked.share(covered):
                break
            chain.append(best)
        return list(dict.fromkeys(chain))

    def _with_card(self, passage: Passage) -> list[Passage]:
        return card(passage, self._case.page)

    def _share(self, question: Question, quotes: list[Passage]) -> float:
        found = terms_of(quotes)
        return question.share_with_a_figure(found) if question.kind in FIGURES else question.share(found)

    def _has_names(self, question: Question, quotes: list[Passage]) -> bool:
        said = " ".join(f"{passage.surroundings} {passage.source.site or ''}" for passage in quotes)
        return all(coverage(name, said, question.language) >= 0.5 for name in question.names)

    def _is_whole(self, passage: Passage) -> bool:
        return not passage.text.endswith(("...", "…"))
