"""Criteria that code can judge: lengths, and words that must or must not appear. Models miscount."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from critic_mcp.documents.reading import blocks
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import content_words, tokens
from critic_mcp.quantities.compare import holds
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures

_UNITS = {
    "word|palabra": lambda text, language: len(re.findall(r"\S*\w\S*", text)),
    "sentence|frase|oraci[oó]n": lambda text, language: sum(s.kind == "sentence" for s in blocks(text, language)),
    "paragraph|párrafo": lambda text, language: len(re.findall(r"(?:\A|\n\s*\n)\s*[^\s#]", text)),
    "character|car[aá]cter": lambda text, language: len(text),
    "line|línea": lambda text, language: sum(bool(line.strip()) for line in text.splitlines()),
    "bullet(?: point)?|viñeta": lambda text, language: len(re.findall(r"^[ \t]*(?:[-*+•]|\d+\.) ", text, re.M)),
}
_ABOUT_LENGTH = re.compile(
    r"answer|text|response|reply|draft|long|length|total|exactly|keep|use[sd]?|contains?|write|written|stays?|max\w*|min\w*"
    r"|respuesta|texto|debe|tener|exactamente"
)
_MENTION = re.compile(
    r"(?P<before>[\w' ]{0,25}?)\b(?:mention|include|contain|name|use|menciona|incluye)s? (?:the (?:word|phrase|name) )?"
    r"(?:[\"“'](?P<quoted>[^\"”']{1,80})[\"”']|(?P<name>(?-i:[A-Z0-9]\w*(?: [A-Z0-9]\w*)*)))\.?",
    re.I,
)


@dataclass(frozen=True)
class Measurement:
    met: bool
    feedback: str
    whole: bool
    """Whether the criterion asks for nothing more than was measured."""


def measure(criterion: str, text: str, language: str) -> Measurement | None:
    if mention := _MENTION.fullmatch(criterion.strip()):
        words = mention["quoted"] or mention["name"]
        present = f" {' '.join(tokens(words))} " in f" {' '.join(tokens(text))} "
        wanted = not cues.NEGATION.search(mention["before"])
        return Measurement(
            present == wanted, say(language, "has_words" if present else "lacks_words", words=words), True
        )
    if re.search(r"\b(?:each|every|per|first|last|cada|por)\b", criterion, re.I):
        return None
    for figure in figures(criterion, language):
        for unit, count in _UNITS.items():
            named = re.compile(
                rf"[ -](?P<unit>(?:{unit})(?:e?s)?)\b(?: or (?P<less>less|fewer)| or (?P<more>more))?", re.I
            )
            if match := named.match(criterion, figure.end):
                before, after = criterion[: figure.start], criterion[match.end() :]
                if cues.NEGATION.search(before):
                    return None
                counted = Decimal(count(text, language))  # type: ignore[no-untyped-call]
                stated = _as_count(figure, f"{before} {after}", match)
                met = holds(Figure("amount", 0, 0, "", "", counted, counted), stated)
                whole = all(map(_ABOUT_LENGTH.fullmatch, content_words(f"{before} {after}", language)))
                return Measurement(met, say(language, "measured", count=counted, unit=match["unit"]), whole)
    return None


def _as_count(figure: Figure, rest: str, match: re.Match[str]) -> Figure:
    stated = replace(figure, kind="amount")
    if match["less"] or re.search(r"\b(?:max|within|limit)", rest, re.I):
        return replace(stated, bound="at_most")
    return replace(stated, bound="at_least") if match["more"] or re.search(r"\bmin", rest, re.I) else stated
