"""What sort of answer a question wants, and whether some words could be one."""

import re
from typing import Literal

from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import tokens
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.questions.grammar import bare, pattern

Kind = Literal["yes_no", "date", "price", "amount", "person", "place", "reason", "thing"]
FIGURES: tuple[Kind, ...] = ("date", "price", "amount")
_CUED: tuple[Kind, ...] = ("date", "price", "amount", "place", "person", "reason")


def wanted(question: str, language: str) -> Kind:
    """The first cue decides, since a later one belongs to a clause: "Who was king when it opened?"."""
    text = bare(question)
    asks = cue("question_word", language).match(text) or pattern("asks_late", language).search(text)
    if not asks and pattern("yes_or_no", language).match(question.strip()):
        return "yes_no"
    found = [
        (match.start(), place)
        for place, kind in enumerate(_CUED)
        if (match := cue(f"wants_{kind}", language).search(text))
    ]
    return _CUED[min(found)[1]] if found else "thing"


def is_question(request: str, language: str) -> bool:
    """ "Could you write a note?" is a request, for all its question mark."""
    asks = "?" in request or pattern("opens", language).match(request)
    return bool(asks) and not cue("polite_request", language).match(request.lstrip("¿ "))


def is_price(figure: Figure) -> bool:
    return figure.unit.dimension.isupper()


def fitting_figures(kind: Kind, text: str, language: str, question: str = "") -> list[Figure]:
    """The figures of `text` that could answer. One that the question itself gives is no answer."""
    given = set(tokens(question))
    found = [figure for figure in figures(text, language) if not given.issuperset(tokens(figure.digits or figure.text))]
    if kind == "date":
        return [figure for figure in found if figure.kind in ("date", "year") or _is_early_year(figure, text)]
    if kind == "price":
        return list(filter(is_price, found))
    return [figure for figure in found if figure.kind in ("amount", "ordinal", "version")]


def _is_early_year(figure: Figure, text: str) -> bool:
    """As in "died in 775." or "(727 – 779)", but not "640 seats"."""
    return bool(re.fullmatch(r"\d{3}", figure.text)) and not re.match(r" [a-z]{4}", text[figure.end :])


def could_answer(kind: Kind, text: str, language: str, question: str = "") -> bool:
    """Whether `text` has a figure of the kind, or a word that stands for one, such as "free" or "unlimited"."""
    if kind not in FIGURES:
        return True
    worded = cue(f"worded_{kind}", language)
    return bool(fitting_figures(kind, text, language, question) or (worded.search(text) and text not in question))


def yes_or_no(text: str, language: str) -> bool | None:
    """What a reply that opens with a plain yes or no says."""
    for name, value in (("yes", True), ("no", False)):
        if (match := cue(f"reply_{name}", language).match(plain := text.lstrip("*_¡ "))) and re.match(
            r"[*_]*(?:$|\s?[.,;:!—–-])", plain[match.end() :]
        ):
            return value
    return None
