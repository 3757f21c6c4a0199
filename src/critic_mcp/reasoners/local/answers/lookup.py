"""Put one question to the pages at hand."""

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage, terms
from critic_mcp.ports import Case
from critic_mcp.questions import statements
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
_GUESSES = 3
_PLAIN_MARGIN = 4
_NEEDED = ((8, 0.5), (0, 0.75), (-8, 0.95))
"""For an answer with at least this margin, the probability with which its quotes must entail it."""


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
        found: list[Found] = []
        has_own_page = any(question.is_about(page.title) for page in pages)
        for page in (page for page in pages[:3] if page.rank > pages[0].rank - 6):
            shown, own = self._stretch(page, _WORDS_A_PAGE), question.is_about(page.title)
            for cut in self._cuts(question, shown, a_name=a_name)[: 1 if a_name else _GUESSES]:
                quotes = self._chain(question, card(cut.passage, self._case.page), shown, 1)
                near = set(terms(cut.passage.surroundings, question.language))
                about = question.names_in(terms_of(quotes), 0.5) and (not question.found or question.found_in(near))
                # The model was taught to doubt, and does so even of a sentence that has every word of the question.
                has_the_words = question.share_of_answer(near | (question.name_terms if own else set())) > 0.95
                margin = cut.margin + (page.rank - pages[0].rank) / 2 + 3 * has_the_words
                margin += 3 if own else -4 * has_own_page
                sure = about or (own and len(question.names) < 2)
                if a_name or cut.by_rule:
                    sure = sure and margin >= 0
                else:
                    sure = sure and self._holds(question, cut.answer, quotes, margin)
                final = sure and margin > _PLAIN_MARGIN + 3 * own and _is_whole(cut.passage)
                found.append(Found(cut.answer, quotes, sure, final, margin))
                if final:
                    return found[-1]
                if sure:
                    break
        return max(found, key=lambda one: (one.sure, one.margin), default=None)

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
        first = None
        for cut in self._cuts(question, shown)[:_GUESSES]:
            own = card(cut.passage, self._case.page)
            direct = question.share_of_answer(terms_of(own))
            links = [page.link for page in near if page.link and cut.passage in page.passages]
            quotes = own if direct >= 0.9 else self._chain(question, own + links, shown, 3)
            share = question.share_of_answer(terms_of(quotes))
            said = terms_of(quotes).union(*(terms(passage.surroundings, question.language) for passage in quotes))
            # The entailment model reads only prose well, and is not needed where one sentence has all the words.
            is_listed = is_fragment(cut.passage) or cut.passage.cell
            plain = (
                cut.by_rule or (direct >= 0.85 and cut.margin > 3) or (is_listed and share >= 0.6 and cut.margin > -2)
            )
            sure = question.names_in(said, 0.5) and (share >= 0.5 or cut.margin > 8)
            if sure and ((plain and not nested) or self._holds(question, cut.answer, quotes, cut.margin - 4 * nested)):
                at_home = cut.passage.source.kind == "page" and question.is_at_home(cut.passage.source)
                whole = direct >= 0.9 and _is_whole(cut.passage) and self._relevance(question, cut.passage) > 3
                return Found(cut.answer, quotes, sure=True, final=at_home or whole)
            first = first or Found(cut.answer, quotes, sure=False)
        return first

    def _holds(self, question: Question, answer: str, quotes: list[Passage], margin: float) -> bool:
        """Whether the quotes entail the answer as a statement. The less sure the reader, the surer this must be."""
        needed = next((entailment for least, entailment in _NEEDED if margin >= least), None)
        if needed is None:
            return False
        claim = statements.answered(question.text, answer, question.language)
        return self._models.infer(excerpt(in_reading_order(quotes)).text, claim).entailment >= needed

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

    def _cuts(self, question: Question, shown: list[Passage], *, a_name: bool = False) -> list[Cut]:
        """Rules stand in for the model. They also catch a figure that it doubts, in a sentence with the right words."""
        reader = self._models.reader
        asks = is_question(question.text, question.language)
        cuts = cutting.by_model(question, excerpt(shown), reader, a_name=a_name) if reader else []
        if reader and ((cuts and cuts[0].margin > 3) or (asks and (a_name or question.kind not in FIGURES))):
            return cuts
        for passage in sorted(shown, key=lambda passage: -overlap_of(question, passage, self._case)):
            said = terms_of(card(passage, self._case.page))
            has_the_words = question.share_of_answer(said) >= 0.85 and question.names_in(said, 0.6)
            if has_the_words and (by_rule := cutting.by_rule(question, passage, a_name=a_name)):
                return [cut for cut in cuts[:1] if cut.margin >= 0] + [by_rule]
        return cuts

    def _life_date(self, question: Question, pages: list[Page]) -> Found | None:
        if question.kind != "date" or len(question.terms - question.name_terms) > 2 or not question.names:
            return None
        for page in pages[:2]:
            for passage in sorted(page.passages, key=lambda passage: passage.place)[:_OPENING]:
                named = coverage(" ".join(question.names), passage.text.partition("(")[0][-60:]) > 0.6
                if (named or (question.is_about(page.title) and not passage.place)) and (
                    cut := cutting.life_date(question, passage)
                ):
                    return Found(cut.answer, [passage], sure=True, final=True)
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
