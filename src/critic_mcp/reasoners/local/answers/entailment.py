"""What the entailment model settles: yes or no, which of some options, and a premise that is false."""

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, mentions, terms
from critic_mcp.ports import Case
from critic_mcp.questions import statements
from critic_mcp.questions.grammar import bare
from critic_mcp.questions.hops import hops
from critic_mcp.questions.subjects import options
from critic_mcp.reasoners.local.answers.cards import card
from critic_mcp.reasoners.local.answers.excerpts import excerpt, in_reading_order
from critic_mcp.reasoners.local.answers.found import Found
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.answers.pages import Page
from critic_mcp.reasoners.local.answers.question import Question, terms_of

_SURE = 0.9


def against_premise(question: Question, pages: list[Page], models: Models) -> list[Passage]:
    """Passages that deny what the question assumes. Only a denial counts: another event is no refutation."""
    assumed, language = statements.assumption(question.text, question.language), question.language
    if not assumed or hops(question.text, language):
        return []
    best = [page.passages[0] for page in sorted(pages, key=lambda page: -page.relevance)[:2] if page.relevance > 2]
    close = [p for p in best if coverage(assumed, p.surroundings, language) >= 0.75 and _names(question, [p])]
    views = {passage: models.infer(excerpt([passage]).text, assumed) for passage in close}
    if any(view.entailment > 0.5 for view in views.values()):
        return []
    return [passage for passage, view in views.items() if view.contradiction > _SURE]


def decide(question: Question, pages: list[Page], case: Case, models: Models) -> Found | None:
    """None for a question of another sort."""
    if offered := options(bare(question.text), question.language):
        return _choose(question, offered[1], pages, case, models)
    return _yes_or_no(question, pages, case, models) if question.kind == "yes_no" else None


def _names(question: Question, passages: list[Passage]) -> bool:
    said = " ".join(f"{passage.surroundings} {passage.source.site or ''}" for passage in passages)
    return all(coverage(name, said, question.language) > 0.5 for name in question.names)


def _yes_or_no(question: Question, pages: list[Page], case: Case, models: Models) -> Found:
    claim = statements.affirmed(question.text, question.language) or question.text
    readings = [card(passage, case.page) for page in pages[:3] for passage in page.passages[:2]]
    readings += [[page.passages[0] for page in pages[:2]]]
    views = [
        (models.infer(excerpt(quotes).text, claim), quotes)
        for quotes in readings
        if _names(question, quotes) and question.share(terms_of(quotes)) >= 0.6
    ][:4]
    yes = next((quotes for view, quotes in views if view.entailment > 0.7), None)
    # Models take "the source is silent" for "no", so a no must be about all that was asked.
    no = next((q for view, q in views if view.contradiction > _SURE and question.share(terms_of(q)) >= 0.7), None)
    if not (quotes := yes or no):
        return Found("", [], sure=False)
    answer = say(question.language, "answer_yes" if yes else "answer_no")
    return Found(answer, quotes, sure=True, final=bool(yes) or quotes[0].source.kind != "snippet")


def _choose(question: Question, offered: list[str], pages: list[Page], case: Case, models: Models) -> Found:
    """The option of which the sources best bear out what is asked."""
    language = question.language
    weighed = []
    for option in offered:
        own = set(terms(option, language))
        about = sorted(
            (page for page in pages if any(mentions(passage.surroundings, option) for passage in page.passages[:3])),
            key=lambda page: not (page.title and page.title <= own),
        )
        claim = statements.answered(question.text, option, language)
        for page in about[:1]:
            naming = [passage for passage in page.passages if mentions(passage.surroundings, option)]
            quotes = in_reading_order(naming[:2])
            view = models.infer(excerpt(quotes).text, claim)
            weighed.append((view.entailment - view.contradiction / 4, option, quotes))
    weighed.sort(key=lambda entry: -entry[0])
    if not weighed:
        return Found("", [], sure=False)
    score, option, quotes = weighed[0]
    sure = score > 0.5 and (len(weighed) == 1 or score - weighed[1][0] > 0.2)
    others = [passage for _, _, passages in weighed[1:] for passage in passages[:1]]
    return Found(option, quotes + others, sure, final=sure and len(weighed) == len(offered))
