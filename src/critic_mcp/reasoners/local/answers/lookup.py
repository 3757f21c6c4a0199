"""Put one question to the pages at hand, and say how sure the answer is."""

import math
from collections.abc import Iterator
from itertools import accumulate, islice

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import mentions, names
from critic_mcp.questions import statements
from critic_mcp.questions.kinds import is_question, worded
from critic_mcp.questions.subjects import options
from critic_mcp.reasoners.local.answers.cutting import by_model, by_rule
from critic_mcp.reasoners.local.answers.pages import Page, Shelf
from critic_mcp.reasoners.local.answers.question import Found, Question, Quotes, terms_of
from critic_mcp.reasoners.local.answers.rows import is_fragment

_WORDS_A_PAGE = 100
_ENOUGH = 0.9
_HOPELESS, _PLAIN = -5, 5
"""Margins of the extractive model. A cut by rule is given `_PLAIN`, above which a cut can stand on its own."""


def look_up(question: Question, pages: list[Page], shelf: Shelf) -> Found:
    """The surest answer that the pages give. The search stops at the first that leaves little doubt."""
    if offered := options(question.text, question.language):
        return _choose(question, offered[1], pages, shelf)
    best = Found()
    for found in (_yes_or_no if question.kind == "yes_no" else _answers)(question, pages, shelf):
        if (best := max(best, found, key=lambda one: one.confidence)).confidence > _ENOUGH:
            break
    return best


def against_premise(question: Question, pages: list[Page], shelf: Shelf) -> list[Passage]:
    """The best passage, if it denies what the question assumes. Another event is no denial."""
    assumed, best = statements.assumption(question.text, question.language), pages[0].passages[:1]
    close = assumed and question.share(terms_of(best)) == 1 and cue("negation", best[0].language).search(best[0].text)
    return best if close and shelf.infer(best, assumed).contradiction > _ENOUGH else []


def _answers(question: Question, pages: list[Page], shelf: Shelf) -> Iterator[Found]:
    """Answers from price lists, from rows, and from prose."""
    if question.kind == "price":
        yield from shelf.layout.prices(question)
    yield from (shelf.layout.answer(question, page.passages) for page in pages[:3])
    reads = shelf.models.guesses and is_question(question.text, question.language)
    yield from (_cut_by_model if reads else _cut_by_rule)(question, pages, shelf)


def _cut_by_model(question: Question, pages: list[Page], shelf: Shelf) -> Iterator[Found]:
    """The extractive model's answer from each of the best pages, and then from those pages together."""
    views = [_stretch(page, _WORDS_A_PAGE, shelf) for page in pages[:3] if page.rank > pages[0].rank - 6]
    views.append([passage for page in pages[:3] for passage in _stretch(page, 60, shelf)])
    strictness = question.intricacy / (2 if question.kind == "date" else 1)  # A text has few dates to mistake.
    for shown in views:
        for answer, passage, margin in islice(by_model(question, shown, shelf.models), 1):
            found = _weighed(question, answer, _chain(question, shelf.card(passage), shown), shelf, margin)
            yield found._replace(confidence=found.confidence**strictness)


def _cut_by_rule(question: Question, pages: list[Page], shelf: Shelf) -> Iterator[Found]:
    for passage in pages[0].passages[:2]:
        # In Spanish a sentence may leave its subject to the one before, with no pronoun to show it.
        leans = not question.is_named_in(passage.terms | passage.setting_terms)
        quotes = (*shelf.card(passage), passage.before) if leans and passage.before else shelf.card(passage)
        if question.share(terms_of(quotes)) >= 0.5:
            yield from (_weighed(question, answer, quotes, shelf) for answer in by_rule(question, passage)[:3])


def _weighed(question: Question, answer: str, quotes: Quotes, shelf: Shelf, margin: float = _PLAIN) -> Found:
    """The answer, as sure as its quotes entail it, less the extractive model's doubt."""
    if margin < _HOPELESS or not question.is_named_in(terms_of(quotes)) or shelf.layout.rows.keys() & quotes:
        return Found(0, answer, quotes)
    has_every_word = question.share(terms_of(quotes[:1])) == 1
    if not answer or (has_every_word and margin > _PLAIN):
        entailed = float(has_every_word)
    else:
        entailed = shelf.infer(quotes, statements.answered(question.text, answer, question.language)).entailment
    return Found(entailed / (1 + math.exp(-(margin + 4) / 3)), answer, quotes)


def _stretch(page: Page, words: int, shelf: Shelf) -> list[Passage]:
    """The page's best passages and its opening, up to about so many words."""
    opening = [passage for passage in page.passages if not passage.place and not is_fragment(passage)]
    ranked = list(dict.fromkeys([page.passages[0], *opening[:1], *page.passages[1:30]]))
    count = sum(size <= words for size in accumulate(len(passage.text.split()) for passage in ranked))
    return [line for passage in ranked[: max(count, 1)] for line in shelf.card(passage)]


def _chain(question: Question, quotes: Quotes, shown: list[Passage]) -> Quotes:
    """The answer's passages, and up to two more that are linked to them and have other words of the question."""
    for _ in range(2):
        linked = (passage for passage in shown if any(_are_linked(passage, quote) for quote in quotes))
        best = max(linked, key=lambda passage: question.share(terms_of([*quotes, passage])), default=quotes[0])
        if question.share(terms_of([*quotes, best])) > question.share(terms_of(quotes)):
            quotes = (*quotes, best)
    return quotes


def _are_linked(one: Passage, other: Passage) -> bool:
    """Whether they share a page or a name. Given two about unrelated things, a model takes them to be about one."""
    shared = set(names(one.surroundings, one.language)) & set(names(other.surroundings, other.language))
    return one.source.place == other.source.place or bool(shared)


def _yes_or_no(question: Question, pages: list[Page], shelf: Shelf) -> Iterator[Found]:
    claim = statements.affirmed(question.text, question.language) or question.text
    for quotes in (shelf.card(passage) for page in pages[:2] for passage in page.passages[:2]):
        said = terms_of(quotes)
        if question.is_named_in(said) and question.share(said) >= 0.6:
            view = shelf.infer(quotes, claim)
            yield Found(view.entailment, worded(True, question.language), quotes)
            # Models take "the source is silent" for "no", so a no must be about all that was asked.
            yield Found(view.contradiction * question.share(said) ** 2, worded(False, question.language), quotes)


def _choose(question: Question, offered: list[str], pages: list[Page], shelf: Shelf) -> Found:
    """The option that the sources bear out. It is sure only as far as they do not bear out another."""
    weighed = [Found(), Found()]
    for option in offered:
        naming = ([p for p in page.passages[:10] if mentions(p.surroundings, option)][:2] for page in pages)
        if quotes := next(filter(None, naming), None):
            claim = statements.answered(question.text, option, question.language)
            weighed.append(Found(shelf.infer(quotes, claim).entailment, option, tuple(quotes)))
    first, second, *_ = sorted(weighed, key=lambda found: -found.confidence)
    return Found(first.confidence - second.confidence, first.answer, first.quotes + second.quotes[:1])
