"""Find what a question is about: its names, a list such as "Kestrel, Plover and Marlow", or the options it offers."""

import re
from typing import NamedTuple

from critic_mcp.documents.model import Span, merged
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.detection import capitalises_nouns
from critic_mcp.languages.tokens import words_in
from critic_mcp.languages.words import content_words, name_spans
from critic_mcp.quantities.notation import notation
from critic_mcp.questions.grammar import ANYTHING, bare, entry, pattern

_REST_OF_A_NAME = re.compile(r"(?:[+#]+|[./]\w+| \d\w*(?:\.\d+)*| \([^()]{1,40}\))*")
_START_OF_A_TITLE = re.compile(r"(?<= )[A-Z][a-z]?[a-z]?(?: the)?(?= [A-Z])")
_NOUNS = r"(?:['’]s)?(?: (?!(?:<question_preposition>|<opening_verb>)\b)[^\W\d_]+){0,2}?"
_LIST = rf"§{_NOUNS}(?:, (?:<article>\s?)?§{_NOUNS})*(?:,? (?:<and_word>|<list_versus>) |(?<=, §), )(?:<article>\s?)?§"


class Listing(NamedTuple):
    subjects: tuple[str, ...]
    around: str
    """The question, with `§` in the list's place."""
    written: str
    """The list as the question has it."""


def name_places(question: str, language: str) -> list[Span]:
    """Where the question's names are, with their numbers and notes in brackets: "Pixel 9", "Heat (1995 film)"."""
    opening = pattern("opening_word", language).match(question)
    text = question[opening.end() if opening else 0 :].rjust(len(question))
    spans = [match.span() for match in _START_OF_A_TITLE.finditer(text)]
    for start, end in name_spans(text, language):
        rest, name = _REST_OF_A_NAME.match(text, end), text[start:end]
        is_role = capitalises_nouns(language) and cue("role", language).fullmatch(name)
        if rest and not is_role and name.lower() not in notation(language).months:
            spans.append((start, rest.end()))
    return merged(spans, gap=1)


def hide_names(text: str, spans: list[Span]) -> tuple[str, list[str]]:
    """The text with `§` for each span, so that no pattern takes a name's words for the question's; and those words."""
    names = [text[start:end] for start, end in spans]
    text = text.replace("§", " ")
    for start, end in reversed(spans):
        text = f"{text[:start]}§{text[end:]}"
    return text, names


def show_names(text: str, names: list[str], first: int = 0) -> str:
    """The text with each `§` replaced by a name, from `names[first]` on."""
    rest = iter(names[first:])
    return re.sub("§", lambda _: next(rest), text)


def listing(question: str, language: str, *, any_case: bool = False) -> Listing | None:
    """The longest run of names joined by commas and an "and". With `any_case`, plain words will do if no names do."""
    found = _listing_of(question, name_places(question, language), language)
    if found or not any_case:
        return found
    words = (word for word in words_in(question) if content_words(word.text, language))
    spans = [(word.start, word.end) for word in words if not cue("compare", language).fullmatch(word.text)]
    return _listing_of(question, spans, language)


def _listing_of(question: str, spans: list[Span], language: str) -> Listing | None:
    text, names = hide_names(question, spans)
    run = max(compiled(_LIST, language).finditer(text), key=lambda run: run[0].count("§"), default=None)
    if not run:
        return None
    nouns = _nouns_of(run, language)
    first, end = text.count("§", 0, run.start()), run.end() + len(nouns[-1])
    subjects = dict.fromkeys(map(str.__add__, names[first:], nouns))
    around = f"{show_names(text[: run.start()], names)}§{show_names(text[end:], names, first + len(nouns))}"
    return Listing(tuple(subjects), around, show_names(text[run.start() : end], names, first))


def _nouns_of(run: re.Match[str], language: str) -> list[str]:
    """The words after each name of "the Velmora bridge and the Karsk bridge". The last has as many as the first."""
    nouns = compiled(rf"§({_NOUNS})(?=,| (?:<and_word>|<list_versus>) )", language).findall(run[0])
    last = re.match(rf"(?:(?:['’]s)?(?: [^\W\d_]+){{{nouns[0].count(' ')}}}(?<!['’]s))?", run.string[run.end() :])
    return [noun if " " in noun else "" for noun in (*nouns, last[0] if last else "")]


def options(question: str, language: str) -> tuple[str, list[str]] | None:
    """For "Which is older, A or B?": the question without its options, and the options."""
    matches = (compiled(source, language).fullmatch(bare(question)) for source in entry("offers_options", language))
    if not (match := next(filter(None, matches), None)):
        return None
    stem = f"{match['stem']} {match.groupdict('').get('rest', '').strip()}".strip()
    if listed := match.groupdict().get("listed"):
        found = listing(f"_ {listed}", language, any_case=True)
        return (stem, list(found.subjects)) if found else None
    # "No, No, Nanette" and "Henry, Duke of Kent" are one name each.
    between = compiled(rf", (?!{entry('ends_a_name', language)})", language)
    pieces = between.split(first := match["first"].rstrip(","))
    return stem, [*(pieces if all(map(content_words, pieces)) else [first]), match["last"]]


def subject_in(question: str, language: str) -> str:
    """The question's last name, with its noun if it has an article: "the Velmora footbridge"."""
    # "PDFs" and "SSO" are seldom what a question is about.
    names = sorted(name_places(question, language), key=lambda at: (question[at[0] : at[0] + 2].isupper(), -at[0]))
    if not names:
        return ""
    start, end = names[0]
    if not (article := pattern("before_a_subject", language).search(question, 0, start)):
        return question[start:end]
    # In "When did the Velmora footbridge open?" the last word is the verb.
    text = bare(question)
    stop = question.rfind(" ") if pattern("ends_with_its_verb", language, ANYTHING).fullmatch(text) else len(question)
    noun = re.match(r" [^\W\d_]+", question[end:stop]) if entry("noun_follows_a_name", language) else None
    return question[article.start() : end] + (noun[0] if noun and content_words(noun[0], language) else "")
