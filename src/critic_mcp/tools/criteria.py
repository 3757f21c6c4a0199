"""Criteria that code can judge: lengths, words that must or must not appear, layout and language. Models miscount.

A criterion need not be in its text's language, so each is read with the wording of every language.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product

from critic_mcp.documents.inline import URL
from critic_mcp.documents.markdown import fences, pipe_tables
from critic_mcp.documents.reading import blocks
from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.languages.cues import compiled, cue, wording
from critic_mcp.languages.detection import capitalises_nouns, detect
from critic_mcp.languages.phrases import label, say
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words
from critic_mcp.quantities.compare import allows
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import locale_of

_BULLET = re.compile(r"^[ \t]*(?:[-*+•]|\d+[.)]) ", re.M)
_COUNTS: dict[str, Callable[[str, str], int]] = {
    "words": lambda text, language: len(re.findall(r"\S*\w\S*", text)),
    "sentences": lambda text, language: sum(block.kind == "sentence" for block in blocks(text, language)),
    "paragraphs": lambda text, language: len(re.findall(r"(?:\A|\n\s*\n)\s*[^\s#]", text)),
    "characters": lambda text, language: len(text),
    "lines": lambda text, language: sum(bool(line.strip()) for line in text.splitlines()),
    "bullets": lambda text, language: len(_BULLET.findall(text)),
}
_FORMS: dict[str, Callable[[str], object]] = {
    "table": lambda text: next(pipe_tables(text), None),
    "list": _BULLET.search,
    "heading": re.compile(r"^ {0,3}#{1,6} |^={3,}$", re.M).search,
    "link": URL.search,
    "code": fences,
}
_EMPHASIS = re.compile(r"(\*\*|__|[*`])\S[^\n]{0,200}?\1")
_MENTION = (
    r"(?P<before>[\w'’ ]{0,25}?)\b(?:(?P<mentions><criterion_mentions>)|(?P<includes><criterion_includes>)"
    r"|<criterion_uses>) (?P<between>(?:<negation> )?)(?P<the_word><criterion_the_word> )?"
    r"(?:[\"“„«'] ?(?P<quoted>[^\"”“»']{1,80}?) ?[\"”“»']"
    r"|(?P<name>(?-i:[A-Z0-9]\w*(?: [A-Z0-9]\w*)*))|(?(the_word)(?P<word>\w+)|(?!)))"
    r"(?P<after>(?: <negation>)?)\.?"
)


@dataclass(frozen=True)
class Measurement:
    met: bool
    feedback: str
    whole: bool = True
    """Whether the criterion asks for nothing more than was measured."""


def measure(criterion: str, text: str, language: str) -> Measurement | None:
    """None where only a reader could tell."""
    criterion = criterion.strip()
    if _is_only(criterion, cue("form_markdown", None), language):
        marked_up = _EMPHASIS.search(text) is not None or any(form(text) for form in _FORMS.values())
        # Plain text is Markdown too, so whether it is enough is a matter of taste.
        return _presence(criterion, "Markdown", marked_up, language) if marked_up or _is_denied(criterion) else None
    for name, form in _FORMS.items():
        names = cue(f"form_{name}", None)
        if (named := names.search(criterion)) and _is_only(criterion, names, language):
            return _presence(criterion, named[0], bool(form(text)), language)
    for code in LANGUAGES:
        if _is_only(criterion, _language_name(code), language):
            return _language(criterion, code, text, language)
    return _mention(criterion, text, language) or _length(criterion, text, language)


def _is_denied(words: str) -> bool:
    return bool(cue("negation", None).search(words) or cue("criterion_avoids", None).search(words))


def _language_name(code: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(locale_of(own).languages[code] for own in LANGUAGES)})\b", re.I)


def _is_only(criterion: str, wanted: re.Pattern[str], language: str) -> bool:
    """Whether the criterion asks for what is `wanted` and nothing else."""
    rest, found = wanted.subn(" ", criterion)
    for filler in ("negation", "criterion_avoids", "criterion_filler"):
        rest = cue(filler, None).sub(" ", rest)
    return bool(found) and not any(mark in rest for mark in '"“„«') and not _content(rest, criterion, language)


def _content(words: str, criterion: str, language: str) -> list[str]:
    kept = [set(content_words(words, code)) for code in (language, detect(criterion, language), "en")]
    return list(set.intersection(*kept))


def _presence(criterion: str, form: str, present: bool, language: str) -> Measurement:
    feedback = say(language, "in_text" if present else "not_in_text", what=form)
    return Measurement(present != _is_denied(criterion), feedback)


def _language(criterion: str, code: str, text: str, language: str) -> Measurement | None:
    found = {detect(text, default) for default in LANGUAGES}
    if len(found) > 1:
        return None  # Too short to tell.
    [written] = found
    return Measurement((written == code) != _is_denied(criterion), say(language, "criterion_language", code=written))


def _mention(criterion: str, text: str, language: str) -> Measurement | None:
    for code in LANGUAGES:
        if match := compiled(_MENTION, code).fullmatch(criterion):
            words = match["quoted"] or match["name"] or match["word"]
            present = f" {' '.join(tokens(words))} " in f" {' '.join(tokens(text))} "
            wanted = not _is_denied(" ".join(match.group("before", "between", "after")))
            feedback = say(
                language, "in_text" if present else "not_in_text", what=label(language, "quoted", text=words)
            )
            is_name = present or not capitalises_nouns(code)
            return Measurement(present == wanted, feedback) if _asks_for_words(match, words, is_name) else None
    return None


def _asks_for_words(match: re.Match[str], words: str, is_name: bool) -> bool:
    """ "Use APA" and "Include Examples" ask for a manner, and not for a word."""
    named = match["mentions"] or (match["includes"] and not (words.isupper() or words.endswith("s")))
    return bool(match["quoted"] or match["the_word"] or words.isdigit() or (named and is_name))


def _length(criterion: str, text: str, language: str) -> Measurement | None:
    if cue("count_of_a_part", None).search(criterion):
        return None
    for code in dict.fromkeys((detect(criterion, language), language, *LANGUAGES)):
        for figure, (unit, count) in product(figures(criterion, code), _COUNTS.items()):
            if named := re.compile(rf"[ -]({wording(f'count_{unit}', code)})\b", re.I).match(criterion, figure.end):
                before, counted = criterion[: figure.start], count(text, language)
                rest = f"{before} {criterion[named.end() :]}"
                whole = all(map(cue("about_length", code).fullmatch, content_words(rest, code)))
                met = allows(_as_count(figure, rest, code), Decimal(counted))
                feedback = say(language, "in_text", what=f"{counted} {named[1]}")
                return None if cue("negation", code).search(before) else Measurement(met, feedback, whole)
    return None


def _as_count(figure: Figure, rest: str, language: str) -> Figure:
    stated = replace(figure, kind="amount")
    if cue("count_at_most", language).search(rest):
        return replace(stated, bound="at_most")
    return replace(stated, bound="at_least") if cue("count_at_least", language).search(rest) else stated
