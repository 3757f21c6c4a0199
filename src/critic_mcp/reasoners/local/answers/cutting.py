"""Cut answers out of passages: with the extractive model where there is one, and by rule."""

import re
from collections.abc import Iterator

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import name_spans, proper_names, terms
from critic_mcp.quantities.notation import notation
from critic_mcp.questions.grammar import trimmed
from critic_mcp.questions.kinds import FIGURES, could_answer, figures_of, fitting_figures
from critic_mcp.reasoners.local.answers.models import Models, excerpt
from critic_mcp.reasoners.local.answers.question import Question

_NAMES = ("person", "place")
Cut = tuple[str, Passage, float]
"""An answer, its passage, and the logits by which the extractive model prefers it to no answer."""


def by_model(question: Question, shown: list[Passage], models: Models) -> Iterator[Cut]:
    """The model's guesses that are of the kind wanted and more than an echo of the question, likeliest first."""
    text, ends = excerpt(shown)
    for margin, start, end in models.guesses(question.text, text) if models.guesses else ():
        last, passage = next(pair for pair in ends if start < pair[0])
        words = _whole(question, _tidied(text[start:end]), passage)
        is_vague = question.kind in _NAMES and words.islower() and margin < 5
        if end <= last and not is_vague and _is_of_the_kind(question, words, passage.language):
            yield words, passage, margin


def by_rule(question: Question, passage: Passage) -> list[str]:
    """The passage's figures or names that are of the kind wanted. "" stands for the passage as a whole."""
    text, language = passage.text, passage.language
    if question.kind in ("thing", "reason"):
        return [""] if question.kind == "thing" or cue("gives_a_reason", language).search(text) else []
    if question.kind in FIGURES:
        found = [figure.text for figure in fitting_figures(question.text, text, language)]
    else:
        found = proper_names(text, language)
    return [_whole(question, words, passage) for words in found if _is_of_the_kind(question, words, language)]


def _is_of_the_kind(question: Question, words: str, language: str) -> bool:
    own = set(terms(words, language))
    if own <= question.given:
        return False
    if question.kind not in _NAMES:
        return could_answer(question.text, words, language)
    is_a_date = figures_of("date", words, language) or words.lower().rstrip(" 0123456789") in notation(language).months
    return not (words.isdigit() or is_a_date or any(len(name) > 1 and name <= own for name in question.names))


def _tidied(words: str) -> str:
    """The words without the marks that cling to them."""
    if words.count("(") != words.count(")") or words.startswith("("):
        words = max(re.split(r"[()]", words), key=len)
    return re.sub(r"^[\"“' ]+|(?:['’]s|(?<!\b[A-Z])(?<![JS]r)\.|[,;:\"”'…\- ])+$", "", words)


def _whole(question: Question, words: str, passage: Passage) -> str:
    """The words, with the rest of a figure or a name that they cut: "310" is no answer without its "metres"."""
    words = trimmed(words, passage.language) if question.kind in _NAMES else words
    if (start := passage.text.find(words)) < 0:
        return words
    end = start + len(words)
    for first, last in _uncuttable(question, passage):
        if first < end and start < last:
            start, end = min(start, first), max(end, last)
    return passage.text[start:end] + _noun_asked_for(question, passage.text[end:])


def _uncuttable(question: Question, passage: Passage) -> list[Span]:
    if question.kind in FIGURES:
        return [(figure.start, figure.end) for figure in figures_of(question.kind, passage.text, passage.language)]
    return name_spans(passage.text, passage.language) if question.kind == "person" else []


def _noun_asked_for(question: Question, rest: str) -> str:
    """The " steps" after "212", in reply to "how many steps"."""
    noun = re.match(r"(?: [A-Z]\w*)* \w+", rest) if question.kind == "amount" else None
    return noun[0] if noun and question.terms.intersection(terms(noun[0], question.language)) else ""
