"""Search queries made by rule."""

import re

from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words, name_spans, names
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN

_LONGEST = 300


def as_query(text: str) -> str:
    """`text` with nothing that a search engine would take for an operator."""
    plain = re.sub(r"[\x00-\x1f\x7f\"“”`*|]|(?<!\S)[-+~]+(?=\D)|(?<=\w):(?=[^\s\d])", " ", text)
    words = " ".join(word.lower() if word in ("OR", "AND") else word for word in plain.split()).rstrip(".")
    return words if len(words) <= _LONGEST else words[:_LONGEST].rsplit(" ", 1)[0]


def reworded(claim: str, language: str) -> str:
    """The claim's names and key words without its figures, which finds the pages that give other figures."""
    for figure in reversed(stated_figures(claim, language)):
        if figure.kind not in ("identifier", "version") and not _labels_a_name(claim, figure, language):
            claim = f"{claim[: figure.start]} {claim[figure.end :]}"
    named = [name + "".join(re.findall(rf"{re.escape(name)}( \d\w*)", claim)[:1]) for name in names(claim)[:4]]
    taken = set(tokens(" ".join(named)))
    others = [word for word in dict.fromkeys(content_words(claim, language)) if word not in taken]
    telling = sorted(sorted(others, key=len, reverse=True)[:5], key=others.index)
    return as_query(" ".join(named + telling))


def _labels_a_name(claim: str, figure: Figure, language: str) -> bool:
    """As in "Apollo 11 landed" and "3M was founded", where the subject is lost without it."""
    is_bare = figure.kind == "amount" and figure.unit == PLAIN
    follows_a_name = any(end + 1 == figure.start for _, end in name_spans(claim, language))
    return is_bare and (follows_a_name or (figure.start == 0 and bool(re.fullmatch(r"\d+[A-Z]", figure.text))))
