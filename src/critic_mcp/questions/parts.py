"""Split a question as people ask it: "A, B, and C?", one question about several subjects, or a comparison."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import content_words
from critic_mcp.questions.comparisons import Comparison, comparison
from critic_mcp.questions.grammar import LONGEST, as_question, bare, capitalised, pattern, rewritten, trimmed
from critic_mcp.questions.kinds import Kind, is_question, wanted
from critic_mcp.questions.subjects import Listing, listing, name_places, options, subject_in

_BETWEEN_SENTENCES = re.compile(
    r"(?<=\?)\s+(?=[¿\w])(?![a-z])|(?:^.*:)?\n\s*(?:(?:[-*•]|\d{1,2}[.)])\s+)?|^(?:[-*•]|1[.)])\s+"
)


class Subquestion(NamedTuple):
    question: str
    subject: str = ""
    """Its row in a comparison."""
    aspect: str = ""
    """Its column."""
    leans: bool = False
    """It is about the answer to the part before."""
    query: str = ""
    """A search that it shares with other parts."""


class Split(NamedTuple):
    parts: list[Subquestion]
    compared: Comparison | None = None
    table: bool = False
    maybe_one_name: str = ""
    """A list that only the evidence can tell from a name, as in "Who wrote Pride and Prejudice?"."""

    @property
    def subjects(self) -> list[str]:
        """The parts' subjects; none unless every part has one."""
        named = [part.subject for part in self.parts]
        return list(dict.fromkeys(named)) if all(named) else []


@lru_cache(maxsize=64)
def split_question(question: str, language: str) -> Split:
    if len(question) <= LONGEST and (compared := comparison(without_form(question, language), language)):
        return Split(_cells(compared.subjects, compared.asks, language), compared, table=True)
    clauses = _clauses(question, language)
    if len(clauses) > 1:
        return Split(list(dict.fromkeys(part for clause in clauses for part in _spread(clause, language))))
    table = bool(cue("compare", language).search(question) or pattern("asks_for_table", language).search(question))
    return _by_subject(question, language, table) or Split([Subquestion(question)], table=table)


def without_form(question: str, language: str) -> str:
    """The question without its requests about the answer's form, such as "with links"."""
    return " ".join(pattern("about_the_form", language).sub("", question).split()).strip(" ,") or question


def with_referent(question: str, referent: str, language: str) -> str:
    """The question with `referent` in the place of its pronoun."""
    if referent.lower() in question.lower():
        return question
    named = rewritten("names_the_pronoun", bare(question), language, referent=referent)
    return as_question(named or f"{bare(question)} ({referent})", language)


def _spread(clause: Subquestion, language: str) -> list[Subquestion]:
    """The clause once for each subject that it lists."""
    spread = None if clause.leans else _by_subject(clause.question, language, table=False)
    return spread.parts if spread and not spread.maybe_one_name else [clause]


def _clauses(question: str, language: str) -> list[Subquestion]:
    sentences = list(filter(bare, _BETWEEN_SENTENCES.split(question.strip())))
    if not all(is_question(text, language) and len(text) <= 4 * LONGEST for text in sentences):
        return []
    parts: list[Subquestion] = []
    for text in (piece for sentence in sentences for piece in _joined_questions(sentence, language)):
        parts.append(_after(parts[-1], text, language) if parts else Subquestion(as_question(text, language)))
    return parts


def _joined_questions(sentence: str, language: str) -> list[str]:
    """The questions that one sentence joins."""
    if both := rewritten("two_in_one", bare(sentence), language):
        return both.split(" | ")
    cuts = _cuts(sentence, language) if pattern("opens", language).match(sentence) else []
    edges = [0, *(edge for cut in cuts for edge in cut.span()), len(sentence)]
    return [sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _cuts(sentence: str, language: str) -> list[re.Match[str]]:
    """In "the man, who ...", the "who" asks nothing. A comma counts in a list of questions, or before a clear one."""
    cuts = list(pattern("between_parts", language).finditer(sentence))
    last = max((cut.start() for cut in cuts if cut["joined"]), default=-1)
    return [cut for cut in cuts if cut.start() <= last or pattern("clearly_asks", language).match(sentence, cut.end())]


def _after(earlier: Subquestion, text: str, language: str) -> Subquestion:
    """A later part, made to stand alone if the earlier question says enough for that."""
    subject = subject_in(earlier.question, language)
    if subject and (other := pattern("and_what_about", language).fullmatch(bare(text))) and other["name"][0].isupper():
        return Subquestion(earlier.question.replace(subject, other["name"]))
    question = as_question(rewritten("spelled_out", bare(text), language) or text, language)
    if _stands_alone(question, language):
        return Subquestion(question)
    if earlier.leans or not subject or _is_about_the_answer(question, wanted(earlier.question, language), language):
        return Subquestion(question, leans=True)
    return Subquestion(with_referent(question, subject, language))


def _stands_alone(question: str, language: str) -> bool:
    says_enough = _has_own_name(question, language) or len(content_words(question, language)) > 2
    return says_enough and not cue("leans_back", language).search(question)


def _is_about_the_answer(question: str, earlier: Kind, language: str) -> bool:
    return earlier == "thing" or (earlier == "person" and bool(cue("leans_on_a_person", language).search(question)))


def _has_own_name(question: str, language: str) -> bool:
    """Whether the question names something. Where every noun has a capital, a word after an article does not count."""
    return any(
        not pattern("before_a_noun", language).search(question, 0, at) for at, _ in name_places(question, language)
    )


def _by_subject(question: str, language: str, table: bool) -> Split | None:
    """A part for each subject that the question lists; None if it lists none, or asks how they are related."""
    text = bare(without_form(question, language))
    listed = None if len(text) > 4 * LONGEST or options(text, language) else listing(text, language, any_case=table)
    if not listed:
        return None
    if table and (cue("compare", language).search(text) or not cue("question_word", language).match(text)):
        return Split(_cells(listed.subjects, _aspects(listed, language), language), table=True)
    in_a_clause = pattern("inside_a_clause", language).search(listed.around.partition("§")[0])
    return None if in_a_clause or cue("relation", language).search(text) else _each(listed, text, language, table)


def _each(listed: Listing, text: str, language: str, table: bool) -> Split | None:
    one = compiled(r"\s?\b<each_of_them>\b", language).sub("", listed.around)
    parts = _cells(listed.subjects, {"": rewritten("singular", one, language) or one}, language)
    if table or listed.subjects[2:] or pattern("about_several", language).search(listed.around):
        return Split(parts, table=table)
    if _has_own_name(listed.around, language) or wanted(text, language) == "yes_no":
        return None
    return Split([part._replace(query=text) for part in parts], maybe_one_name=listed.written)


def _aspects(listed: Listing, language: str) -> dict[str, str]:
    """For "compare the price and storage of A and B": "price" and "storage", each with the question to put."""
    around = listed.around[:1].lower() + listed.around[1:]
    pieces = compiled(r"[§,:;?]|\b(?:<compare>|<and_word>|<compared_on>)\b", language).split(around)
    aspects = filter(None, (trimmed(piece, language) for piece in pieces))
    asks = {aspect: rewritten("asks_about_aspect", aspect, language, subject="§") or aspect for aspect in aspects}
    return asks or {"": say(language, "ask_what_is", subject="§")}


def _cells(subjects: Sequence[str], asks: dict[str, str], language: str) -> list[Subquestion]:
    """A part for each subject and aspect. A subject has one search, since one page is likely to fill its cells."""
    shared = " ".join(asks).lower() if len(asks) > 1 else ""
    return [
        Subquestion(
            as_question(ask.replace("§", name), language), name, capitalised(label), query=shared and f"{name} {shared}"
        )
        for name in subjects
        for label, ask in asks.items()
    ]
