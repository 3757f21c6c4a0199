"""What sort of reply a request wants, and whether some words could be one."""

import re
from collections.abc import Set
from functools import lru_cache
from typing import Literal

from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.tokens import singular, tokens
from critic_mcp.languages.words import terms
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.questions.grammar import LONGEST, bare, entry, pattern, rewritten
from critic_mcp.questions.subjects import name_places

Kind = Literal["yes_no", "date", "price", "amount", "person", "place", "reason", "thing"]
FIGURES: tuple[Kind, ...] = ("date", "price", "amount")
_CUED: tuple[Kind, ...] = (*FIGURES, "place", "person", "reason")
_WORDED = {"date": "worded_date", "price": "costs_nothing|price_on_request", "amount": "worded_amount"}


def wanted(question: str, language: str) -> Kind:
    """The kind of answer wanted. The first cue decides: in "Who was king when it opened?" the second opens a clause."""
    text = bare(question)
    asks = cue("question_word", language).match(text) or pattern("asks_late", language).search(text)
    if not asks and pattern("yes_or_no", language).match(question.strip()):
        return "yes_no"
    starts = {kind: match.start() for kind in _CUED if (match := cue(f"wants_{kind}", language).search(text))}
    return min(starts, key=starts.__getitem__, default="thing")


def is_question(request: str, language: str) -> bool:
    """Whether the request asks something. "Could you write a note?" does not, for all its question mark."""
    asks = "?" in request or pattern("opens", language).match(request)
    return bool(asks) and not cue("polite_request", language).match(request.lstrip("¿ "))


def wants_facts(request: str, language: str) -> bool:
    return bool(cue("asks_for_facts|stick_to_facts", language).search(request)) or is_question(request, language)


def is_fiction(request: str, language: str) -> bool:
    """Whether the request plainly asks for invention. When in doubt it is for facts, which get checked."""
    request = request[:LONGEST]
    asked = pattern("asks_for_writing", language).match(request)
    if not asked or cue("factual_writing", language).search(asked[0]):
        return False
    # A "story" may be a report. About something with a name, or "the" something, it probably is.
    about = request[asked.end() :]
    real = name_places(about, language) or pattern("about_a_real_thing", language).match(about)
    invented = asked["invented"] or cue("invention", language).search(request) or not real
    return bool(invented) and not cue("stick_to_facts", language).search(request)


def figures_of(kind: Kind, text: str, language: str) -> list[Figure]:
    """The dates, the prices or the amounts in `text`."""
    sorts = ("date", "year") if kind == "date" else ("amount", "ordinal", "version")
    found = (figure for figure in figures(text, language) if figure.kind in sorts)
    return [figure for figure in found if kind != "price" or figure.unit.is_money]


def fitting_figures(question: str, text: str, language: str) -> list[Figure]:
    """The figures of `text` that could answer: of the right kind, in a fitting unit, and not given by the question."""
    given = set(tokens(question))
    # A rule gives sample answers, such as "2 m, 2 hours" for "how long", and their units say what is measured.
    samples = figures(rewritten("sample_answers", bare(question), language), language)
    dimensions = {sample.unit.dimension for sample in samples}
    found = figures_of(wanted(question, language), text, language)
    new = (figure for figure in found if not given.issuperset(tokens(figure.digits or figure.text)))
    return [figure for figure in new if not dimensions or figure.unit.dimension in dimensions]


def could_answer(question: str, text: str, language: str) -> bool:
    """False if a figure is wanted and `text` has none that fits, nor a word for one such as "free" or "unlimited"."""
    if (kind := wanted(question, language)) not in FIGURES:
        return True
    has_a_word = cue(_WORDED[kind], language).search(text) and text not in question
    return bool(has_a_word or fitting_figures(question, text, language))


def share_said(question: str, said: Set[str], language: str) -> float:
    """The share of the question's key terms that are among those `said`, themselves or through a synonym."""
    needed = _key_terms(question, language)
    return 1 - sum(map(said.isdisjoint, needed)) / (len(needed) or 1)


@lru_cache(maxsize=256)
def _key_terms(question: str, language: str) -> list[set[str]]:
    """Each term with its synonyms, but for those that an answer need not repeat, such as "year" and "cost"."""
    groups = [terms(group, language) for group in entry("same_meaning", language)]
    needed = set(terms(question, language)).difference(terms(entry("need_not_repeat", language), language))
    return [{term, singular(term)}.union(*(group for group in groups if term in group)) for term in needed]


def yes_or_no(text: str, language: str) -> bool | None:
    """True or False if the text opens with a plain yes or no; otherwise None."""
    plain = text.lstrip("*_¡ ")
    for name, value in (("reply_yes", True), ("reply_no", False)):
        if (match := cue(name, language).match(plain)) and re.match(r"[*_]*(?:$|\s?[.,;:!—–-])", plain[match.end() :]):
            return value
    return None


def worded(yes: bool, language: str) -> str:
    return say(language, "answer_yes" if yes else "answer_no")
