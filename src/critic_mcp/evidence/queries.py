"""Search queries made by rule."""

import re

from critic_mcp.documents.model import overwritten
from critic_mcp.documents.subjects import whole_names
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words
from critic_mcp.quantities.compare import stated_figures

_LONGEST = 300


def as_query(text: str) -> str:
    """`text` with nothing that a search engine would take for an operator."""
    plain = re.sub(r"[\x00-\x1f\x7f\"“”`*|]|(?<!\S)[-+~]+(?=\D)|(?<=\w):(?=[^\s\d])", " ", text)
    words = " ".join(word.lower() if word in ("OR", "AND") else word for word in plain.split()).rstrip(".")
    return words if len(words) <= _LONGEST else words[:_LONGEST].rsplit(" ", 1)[0]


def reworded(claim: str, language: str) -> str:
    """The claim's names and key words without its figures, which finds the pages that give other figures."""
    doubted = [(f.start, f.end) for f in stated_figures(claim, language) if f.kind not in ("identifier", "version")]
    named = list(dict.fromkeys(_names_outside_dates(claim, language)))[:4]
    taken = tokens(" ".join(named))
    others = [word for word in dict.fromkeys(content_words(overwritten(claim, doubted), language)) if word not in taken]
    return as_query(" ".join(named + sorted(sorted(others, key=len, reverse=True)[:5], key=others.index)))


def _names_outside_dates(claim: str, language: str) -> list[str]:
    dates = [figure for figure in stated_figures(claim, language) if figure.kind == "date"]
    return [claim[a:b] for a, b in whole_names(claim, language) if not any(d.start <= a < d.end for d in dates)]
