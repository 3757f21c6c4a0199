"""Put one question to the pages at hand."""

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage, terms
from critic_mcp.ports import Case
from critic_mcp.questions.kinds import FIGURES, is_question
from critic_mcp.reasoners.local.answers import cutting
from critic_mcp.reasoners.local.answers.cards import card, is_fragment
from critic_mcp.reasoners.local.answers.cutting import Cut
from critic_mcp.reasoners.local.answers.excerpts import excerpt, in_reading_order
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.pages import Page, overlap_of
from critic_mcp.reasoners.local.answers.question import Question, terms_of

_WORDS_A_PAGE = 90
_WORDS = 190
_OPENING = 60
"""How many of a page's first passages are searched anew for each hop."""
_PLAIN_MARGIN = 4


class Lookup:
    def __init__(self, pages: list[Page], case: Case, models: Models) -> None:
        self._pages, self._case, self._models = pages, case, models

    def pages_for(self, question: Question) -> list[Page]:
        """The pages that speak of the question's subject, ranked for it."""
        fitting = []
        for page in self._pages:
            whole = next((p.source for p in page.passages if p.source.kind != "snippet"), None)
            passages = list(dict.fromkeys(page.passages + (self._case.page(whole)[:_OPENING] if whole else [])))
            own, said = question.is_about(page.title), terms_of(passages)
            if own or (question.found_in(said) if question.found else question.names_in(said, 0.5)):
                passages.sort(key=lambda passage: -overlap_of(question, passage, self._case))
                fit = own * (0.2 + question.likeness(page.source.title) / 2) + question.share(terms_of(passages[:2]))
                fitting.append((fit, page, passages))
        ranked = []
        for fit, page, passages in sorted(fitting, key=lambda entry: -entry[0])[:4]:
            most = 10 if question.is_about(page.title) else 3
            scores = {passage: self._relevance(question, passage) for passage in passages[:most]}
            passages[:most] = sorted(scores, key=lambda passage: -scores[passage])
            relevance = scores[passages[0]]
            ranked.append(Page(passages, relevance, page.title, rank=relevance + 8 * fit))
        return sorted(ranked, key=lambda page: -page.rank)

    def single(self, question: Question, *, a_name: bool = False) -> Found | None:
        """The answer to a question of one hop, from the first page that gives one."""
        pages = self.pages_for(question)
        if not a_name and (dated := self._life_date(question, pages)):
            return dated
        best = None
        for page in (page for page in pages[:3] if page.rank > pages[0].rank - 6):
            shown = self._stretch(page, _WORDS_A_PAGE)
            if cut := self._cut(question, shown, a_name=a_name):
                quotes = self._chain(question, card(cut.passage, self._case.page), shown, 1)
                said = terms_of(quotes)
                own = question.is_about(page.title)
                near = set(terms(cut.passage.surroundings, question.language))
                about = question.names_in(said, 0.5) and (not question.found or question.found_in(near))
                # The model was taught to doubt, and does so even of a sentence that has every word of the question.
                has_the_words = question.share_of_answer(near | (question.name_terms if own else set())) > 0.95
                margin = cut.margin + (page.rank - pages[0].rank) / 2 + 3 * has_the_words + 3 * own
                margin -= 4 * (not own and any(question.is_about(other.title) for other in pages))
                sure = (about or (own and len(question.names) < 2)) and margin >= 0
                final = sure and margin > _PLAIN_MARGIN + 3 * own and _is_whole(cut.passage)
                found = Found(
                    cut.answer,
                    quotes,
                    sure,
                    final,
                    margin,
                    {"way": "single", "margin": margin, "rel": page.relevance, "share": question.share(said)},
                )
                best = max(best or found, found, key=lambda one: (one.sure, one.margin))
                if final:
                    break
        return best

    def across(self, question: Question, *, nested: bool) -> Found | None:
        """Put the whole question to the best few pages at once. If it is `nested`, its hops have led nowhere."""
        pages = self._pages
        if not nested and (dated := self._life_date(question, [page for page in pages[:4] if page.named] or pages[:1])):
            return dated
        near = [page for page in pages[:4] if page is pages[0] or page.named or page.link or page.rank > -2][:3]
        shown = in_reading_order(
            passage
            for page in near
            for passage in (*([page.link] if page.link else []), *self._stretch(page, _WORDS // len(near)))
        )
        cut = self._cut(question, shown)
        if not cut:
            return None
        own = card(cut.passage, self._case.page)
        direct = question.share_of_answer(terms_of(own))
        links = [page.link for page in near if page.link and cut.passage in page.passages]
        quotes = own if direct >= 0.9 else self._chain(question, own + links, shown, 3)
        share = question.share_of_answer(terms_of(quotes))
        relevance = self._relevance(question, cut.passage)
        names = question.names_in(terms_of(quotes) | set(terms(" ".join(p.surroundings for p in quotes))), 0.5)
        sure = names and share >= 0.6 and cut.margin > -2 and not nested
        first = cut.passage in near[0].passages
        named = any(page.named and cut.passage in page.passages for page in near)
        at_home = cut.passage.source.kind == "page" and question.is_at_home(cut.passage.source)
        final = sure and (at_home or (direct >= 0.9 and relevance > 3 and _is_whole(cut.passage)))
        debug = {
            "way": "across",
            "margin": cut.margin,
            "share": share,
            "direct": direct,
            "rel": relevance,
            "names": names,
            "nested": nested,
            "n": len(question.terms),
            "linked": bool(links),
            "first": first,
            "named": named,
            "ctx": excerpt(shown).text,
        }
        return Found(cut.answer, quotes, sure, final, cut.margin, debug)

    def _relevance(self, question: Question, passage: Passage) -> float:
        return self._models.relevance(question.text, excerpt(card(passage, self._case.page)).text)

    def _stretch(self, page: Page, words: int) -> list[Passage]:
        """The page's best passages and its opening, in reading order. A whole text makes its snippets needless."""
        ranked = [passage for passage in page.passages if passage.source.kind != "snippet"] or page.passages
        opening = [passage for passage in self._case.page(ranked[0].source)[:1] if passage.after or passage in ranked]
        chosen: dict[Passage, None] = {}
        for passage in [*ranked[:1], *opening, *ranked[1:]]:
            if any(other.text[:40] == passage.text[:40] and other.source is not passage.source for other in chosen):
                continue
            added = [line for line in card(passage, self._case.page) if line not in chosen]
            words -= sum(len(line.text.split()) for line in added)
            if chosen and words < -15:
                break
            chosen |= dict.fromkeys(added)
        return in_reading_order(chosen)

    def _cut(self, question: Question, shown: list[Passage], *, a_name: bool = False) -> Cut | None:
        """Rules stand in for the model. They also catch a figure that it doubts, in a sentence with the right words."""
        reader = self._models.reader
        asks = is_question(question.text, question.language)
        cut = cutting.by_model(question, excerpt(shown), reader, a_name=a_name) if reader else None
        if reader and ((cut and cut.margin >= 0) or (asks and (a_name or question.kind not in FIGURES))):
            return cut
        for passage in sorted(shown, key=lambda passage: -overlap_of(question, passage, self._case)):
            said = terms_of(card(passage, self._case.page))
            has_the_words = question.share_of_answer(said) >= 0.85 and question.names_in(said, 0.6)
            if has_the_words and (by_rule := cutting.by_rule(question, passage, a_name=a_name)):
                return by_rule
        return cut

    def _life_date(self, question: Question, pages: list[Page]) -> Found | None:
        if question.kind != "date" or len(question.terms - question.name_terms) > 2 or not question.names:
            return None
        for page in pages[:2]:
            for passage in sorted(page.passages, key=lambda passage: passage.place)[:_OPENING]:
                named = coverage(" ".join(question.names), passage.text.partition("(")[0][-60:]) > 0.6
                if (named or (question.is_about(page.title) and not passage.place)) and (
                    cut := cutting.life_date(question, passage)
                ):
                    return Found(cut.answer, [passage], sure=True, final=True, debug={"way": "life"})
        return None

    def _chain(self, question: Question, chain: list[Passage], shown: list[Passage], most: int) -> list[Passage]:
        """The answer's passages, with the few others that cover the rest of the question."""
        for _ in range(0 if is_fragment(chain[0]) else most):
            covered = terms_of(chain)
            best = max(shown, key=lambda passage: question.share(terms_of([passage]) | covered))
            if question.share(terms_of([best]) | covered) <= question.share(covered) + 0.05:
                break
            chain = [*chain, best]
        return list(dict.fromkeys(chain))


def _is_whole(passage: Passage) -> bool:
    return not passage.text.endswith(("...", "…"))
