"""Cut the answer out of an excerpt: with the extractive model where there is one, otherwise by rule."""

import math
import re
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import name_spans, terms
from critic_mcp.quantities.figures import figures
from critic_mcp.questions.grammar import trimmed
from critic_mcp.questions.kinds import FIGURES, could_answer, fitting_figures, is_question
from critic_mcp.questions.meaning import roots
from critic_mcp.reasoners.local.answers.excerpts import Excerpt
from critic_mcp.reasoners.local.answers.question import Question
from critic_mcp.reasoners.local.answers.reader import Guess, Reader

_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_DASH = re.compile(r"[–—]| - |(?<=\d{4})-")


@dataclass(frozen=True)
class Cut:
    answer: str
    passage: Passage
    margin: float = 0.0
    by_rule: bool = False


def by_model(question: Question, shown: Excerpt, reader: Reader, *, a_name: bool = False) -> list[Cut]:
    """The model's guesses that are of the kind wanted and more than an echo of the question, none overlapping."""
    named = a_name or question.kind in ("person", "place")
    guesses = reader.guesses(question.text, shown.text)
    cuts: dict[tuple[int, int], Cut] = {}
    for start, end, margin in guesses:
        passage = shown.passage_at(start, end)
        if not passage or any(start < last and first < end for first, last in cuts):
            continue
        words, language = _tidied(shown.text[start:end]), passage.language
        words = trimmed(words, language) if named else words
        own = set(terms(words, language))
        if own <= question.given or (len(question.found) > 1 and question.found <= own):
            continue
        if named and ((words == words.lower() and margin < 5) or _is_a_date(words, language)):
            continue
        if a_name and cue("list_and", language).search(words) and margin - 3 < _first_alone(guesses, start, end):
            continue
        if a_name and any(" " not in name and words.startswith(f"{name} ") for name in question.names):
            continue  # A character's full name is not who played him.
        if named:
            cuts[start, end] = Cut(_whole_name(words, passage), passage, margin)
        elif could_answer(question.kind, words, language, question.text):
            cuts[start, end] = Cut(_whole_figure(question, words, passage), passage, margin)
    return list(cuts.values())


def _first_alone(guesses: list[Guess], start: int, end: int) -> float:
    """The margin of the first of two names, without the second."""
    return max((guess.margin for guess in guesses if guess.start == start and guess.end < end), default=-math.inf)


def _is_a_date(words: str, language: str) -> bool:
    return 2 * sum(len(figure.text) for figure in fitting_figures("date", words, language)) > len(words)


def _tidied(words: str) -> str:
    """The model picks whole words, with whatever marks cling to them."""
    words = re.sub(r"['’]s$", "", words.strip(" ,;:\"“”'"))
    words = words if re.search(r"\b(?:\w\.){2}$|\b[JS]r\.$", words) else words.rstrip('.,;:"”… ')
    if words.count("(") != words.count(")"):
        words = max(re.split(r"[()]", words), key=len).strip(" ,;:.")
    return words[1:-1] if _BRACKETS.fullmatch(words) else words


def _whole_name(words: str, passage: Passage) -> str:
    start = passage.text.find(words)
    ends = [last for first, last in name_spans(passage.text, passage.language) if 0 <= start == first]
    return passage.text[start : ends[0]] if ends and " " not in words and ends[0] > start + len(words) else words


def _whole_figure(question: Question, words: str, passage: Passage) -> str:
    """ "310" is no answer without its "metres"."""
    start = passage.text.find(words)
    if question.kind not in FIGURES or start < 0:
        return words
    end = start + len(words)
    for figure in figures(passage.text, passage.language):
        if figure.start < end and start < figure.end:
            start, end = min(start, figure.start), max(end, figure.end)
    counted = re.match(r"(?: [A-Z]\w*)* \w+", passage.text[end:])
    asked = counted and question.kind == "amount" and not question.terms.isdisjoint(terms(counted[0], passage.language))
    return passage.text[start : end + len(counted[0]) if counted and asked else end]


def life_date(question: Question, passage: Passage) -> Cut | None:
    """A birth or death from the brackets after a name: "Ada Lovelace (1815 – 1852)"."""
    born, died = (cue(name, question.language).search(question.text) for name in ("asks_birth", "asks_death"))
    brackets = [found for found in _BRACKETS.finditer(passage.text, 0, 400) if re.search(r"\d{3}", found[0])]
    if question.kind != "date" or bool(born) == bool(died) or not brackets:
        return None
    sides = _DASH.split(
        brackets[0][0].rpartition(";")[2] if _DASH.search(brackets[0][0].rpartition(";")[2]) else brackets[0][0]
    )
    dates = [found[0].text for side in sides if (found := fitting_figures("date", side, passage.language))]
    if len(dates) == 2:
        return Cut(dates[bool(died)], passage)
    said = cue("asks_birth" if born else "asks_death", passage.language).search(brackets[0][0])
    after = fitting_figures("date", brackets[0][0][said.end() :], passage.language) if said else []
    return Cut(after[0].text, passage) if after else None


def by_rule(question: Question, passage: Passage, *, a_name: bool = False) -> Cut | None:
    """The figure or new name that stands nearest after the question's own words."""
    text, language = passage.text, passage.language
    if question.kind in FIGURES and not a_name:
        spans = [(figure.start, figure.end) for figure in fitting_figures(question.kind, text, language, question.text)]
        spans = spans or [word.span() for word in cue(f"worded_{question.kind}", language).finditer(text)]
    elif question.kind in ("person", "place") or a_name:
        spans = [(start, start + len(name)) for name, start in question.new_names(passage)]
    else:
        explains = question.kind != "reason" or cue("gives_a_reason", language).search(text)
        return Cut("", passage, by_rule=True) if explains or not is_question(question.text, language) else None
    wanted = question.sought or question.roots
    cued = [word.span() for word in re.finditer(r"\w+", text) if roots(terms(word[0], language)) & wanted]

    def distance(span: tuple[int, int]) -> float:
        return min((span[0] - end if end <= span[0] else 2 * max(0, start - span[1]) for start, end in cued), default=0)

    if not spans:
        return None
    return Cut(_whole_figure(question, text[slice(*min(spans, key=distance))], passage), passage, by_rule=True)
