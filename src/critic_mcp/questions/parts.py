"""Split a question as people ask it: "A, B, and C?", one question about several subjects, or a comparison."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.questions.comparisons import Comparison, comparison
from critic_mcp.questions.grammar import (
    LONGEST,
    as_question,
    bare,
    capitalised,
    compiled,
    entry,
    is_function_word,
    pattern,
    rewritten,
    trimmed,
)
from critic_mcp.questions.kinds import is_question, wanted
from critic_mcp.questions.subjects import Listing, listing, name_places, options

_BETWEEN_SENTENCES = re.compile(r"(?<=\?)\s+(?=[¿\w])(?![a-z])|\s*\n\s*")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")


@dataclass(frozen=True)
class Part:
    question: str
    subject: str = ""
    """Its row in a comparison."""
    aspect: str = ""
    """Its column."""
    leans: bool = False
    """It is about the answer to the part before."""
    query: str = ""
    """A search that it shares with other parts."""


@dataclass(frozen=True)
class Reading:
    parts: tuple[Part, ...]
    compared: Comparison | None = None
    table: bool = False
    maybe_one_name: str = ""
    """A list that only the evidence can tell from a name, as in "Who wrote Pride and Prejudice?"."""

    @property
    def subjects(self) -> list[str]:
        """Empty unless every part is about one."""
        named = [part.subject for part in self.parts]
        return list(dict.fromkeys(named)) if all(named) else []


@lru_cache(maxsize=64)
def read(question: str, language: str) -> Reading:
    table = bool(cue("compare", language).search(question) or pattern("asks_for_table", language).search(question))
    if len(question) <= LONGEST and (compared := comparison(topic(question, language), language)):
        parts = (
            Part(as_question(ask.replace("{subject}", subject), language), subject, capitalised(label))
            for subject in compared.subjects
            for label, ask in compared.asks
        )
        return Reading(_sharing_searches(list(parts)), compared, table=True)
    clauses = _clauses(question, language)
    if len(clauses) == 1:
        return _by_subject(question, language, table)
    parts = (part for clause in clauses for part in _spread(clause, language))
    return Reading(tuple(dict.fromkeys(parts)))


def topic(question: str, language: str) -> str:
    """The question without its requests about the answer's form."""
    return " ".join(pattern("about_the_form", language).sub("", question).split()).strip(" ,") or question


def about(question: str, referent: str, language: str) -> str:
    """A part that leans on another, with `referent` in the place of its pronoun."""
    if not referent or referent.lower() in question.lower():
        return question
    named = rewritten("names_the_pronoun", bare(question), language, referent=referent)
    return as_question(named or f"{bare(question)} ({referent})", language)


def subject_in(question: str, language: str) -> str:
    """The question's last name, with its noun if it has an article: "the Velmora footbridge"."""
    # "PDFs" and "SSO" are seldom what a question is about.
    for start, end in sorted(
        name_places(question, language), key=lambda at: (question[at[0] : at[0] + 2].isupper(), -at[0])
    ):
        article = pattern("before_a_subject", language).search(question, 0, start)
        words = bare(question[end:]).split()
        # In "When did the Velmora footbridge open?" the last word is the verb.
        words = words[:-1] if pattern("ends_with_its_verb", language).fullmatch(bare(question)) else words
        follows = article and words and question[end] == " " and entry("noun_follows_a_name", language)
        noun = words[0] if follows and not is_function_word(words[0], language) else ""
        return f"{question[article.start() if article else start : end]} {noun}".strip()
    return ""


def _spread(clause: Part, language: str) -> tuple[Part, ...]:
    spread = _by_subject(clause.question, language, table=False)
    return (clause,) if clause.leans or spread.maybe_one_name else spread.parts


def _clauses(question: str, language: str) -> list[Part]:
    sentences = [_BULLET.sub("", text) for text in _BETWEEN_SENTENCES.split(question.strip())]
    if len(sentences) > 1 and sentences[0].endswith(":"):
        sentences = sentences[1:]
    if not all(is_question(sentence, language) for sentence in sentences) or max(map(len, sentences)) > 4 * LONGEST:
        return [Part(question)]
    parts: list[Part] = []
    for text in (piece for sentence in sentences for piece in _pieces(sentence, language)):
        parts.append(_after(parts[-1], text, language) if parts else Part(as_question(text, language)))
    return parts


def _pieces(sentence: str, language: str) -> list[str]:
    if both := rewritten("two_in_one", bare(sentence), language):
        return both.split(" | ")
    if not pattern("opens", language).match(sentence):
        return [sentence]
    cuts = list(pattern("between_parts", language).finditer(sentence))
    # In "the man, who ...", the "who" asks nothing. A comma counts in a list of questions, or before a clear one.
    last = max((cut.start() for cut in cuts if cut["joined"]), default=-1)
    clear = pattern("clearly_asks", language)
    cuts = [cut for cut in cuts if cut.start() <= last or clear.match(sentence, cut.end())]
    edges = [0, *(edge for cut in cuts for edge in cut.span()), len(sentence)]
    return [sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _after(earlier: Part, text: str, language: str) -> Part:
    """A later part, made to stand alone if the earlier question says enough for that."""
    subject = subject_in(earlier.question, language)
    if subject and (other := pattern("and_what_about", language).fullmatch(bare(text))) and other["name"][0].isupper():
        return Part(earlier.question.replace(subject, other["name"]))
    text = rewritten("spelled_out", bare(text), language) or text
    question = as_question(text, language)
    pronoun = cue("leans_back", language).search(question)
    named = name_places(question, language) and not entry("nouns_have_capitals", language)
    if not pronoun and (named or not subject or _has_own_name(question, language)):
        return Part(question, leans=not (subject or named))
    kind = wanted(earlier.question, language)
    personal = cue("leans_on_a_person", language).fullmatch(pronoun[0]) if pronoun else _is_about_a_life(text, language)
    if earlier.leans or not subject or kind == "thing" or (kind == "person" and personal):
        return Part(question, leans=True)
    return Part(about(question, subject, language))


def _is_about_a_life(question: str, language: str) -> bool:
    return any(cue(name, language).search(question) for name in ("asks_birth", "asks_death"))


def _has_own_name(question: str, language: str) -> bool:
    """Where every noun has a capital, a name is one with no article."""
    article = pattern("before_a_subject", language)
    return any(not article.search(question, 0, start) for start, _ in name_places(question, language))


def _by_subject(question: str, language: str, table: bool) -> Reading:
    whole = Reading((Part(question),), table=table)
    text = bare(topic(question, language))
    if len(text) > 4 * LONGEST or options(text, language):
        return whole
    listed = listing(text, language, any_case=table)
    if not listed or len(listed.subjects) < 2:
        return whole
    around = f"{listed.before}§{listed.after}"
    if table and not (cue("question_word", language).match(text) and not cue("compare", language).search(text)):
        return Reading(_sharing_searches(_cells(listed, language)), table=True)
    if cue("relation", language).search(around) or pattern("inside_a_clause", language).search(listed.before):
        return whole
    sure = table or len(listed.subjects) > 2 or pattern("about_several", language).search(around)
    if not sure and (_has_own_name(around, language) or wanted(text, language) == "yes_no"):
        return whole
    one = compiled(r"\s?\b<each_of_them>\b", language).sub("", around)
    one = rewritten("singular", one, language) or one
    query = "" if sure else text
    parts = tuple(Part(as_question(one.replace("§", name), language), name, query=query) for name in listed.subjects)
    return replace(whole, parts=parts, maybe_one_name="" if sure else listed.written)


def _sharing_searches(parts: list[Part]) -> tuple[Part, ...]:
    """One search serves all of a subject's cells, since one page is likely to fill them."""
    aspects = list(dict.fromkeys(part.aspect.lower() for part in parts))
    if len(aspects) < 2:
        return tuple(parts)
    return tuple(replace(part, query=" ".join([part.subject, *aspects])) for part in parts)


def _cells(listed: Listing, language: str) -> list[Part]:
    """For "compare the price and storage of A and B": a question for each thing about each subject."""
    sides = (cue("compare", language).sub(",", side) for side in (listed.before, listed.after))
    pieces = compiled(r"[,:;?]|\b(?:<list_and>|<compared_on>)\b", language).split(",".join(sides))
    aspects = [
        aspect
        for piece in pieces
        if (aspect := trimmed(piece[:1].lower() + piece[1:] if piece is pieces[0] else piece, language))
    ]
    asks = [
        (capitalised(aspect), rewritten("asks_about_aspect", aspect, language, subject="§") or f"§: {aspect}")
        for aspect in dict.fromkeys(aspects)
    ] or [("", say(language, "ask_what_is", subject="§"))]
    return [
        Part(as_question(ask.replace("§", subject), language), subject, label)
        for subject in listed.subjects
        for label, ask in asks
    ]
