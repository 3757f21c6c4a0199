"""The value that a clause states, and its other words: "`retries` of `Client` defaults to 3"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.code.codebase import spaced_out
from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.figures import figures

_LITERAL = re.compile(
    r"`?(?<!\w)[\"“']([^\"“”'`]{0,80})[\"”']`?(?!\w)|`?\b(?i:(true|false|none))\b`?|`(-?\d[\d_]*(?:\.\d+)?)`"
)
_NOT_A_FIGURE = re.compile(rf"{_LITERAL.pattern}|`[^`]+`")
_LAST_SPAN = re.compile(r"`([a-z\d][\w./:-]*)`\W*$")
_WORD = re.compile(r"`[^`]+`|-*[^\W\d][\w-]*|[?<>]")
_OTHER_UNIT = re.compile(r"(?<![a-z])(?:ms|millis\w*|minutes?|hours?|days?|[kmg]i?b)(?![a-z])", re.I)
_BASE_UNIT = "seconds or bytes"


class Stated(NamedTuple):
    value: object
    """`...` for one that is not exact, such as "about 5"."""
    span: Span
    whole: Span
    """The span with its quotation marks or its unit."""
    unit: str = ""

    def fits(self, name: str) -> bool:
        """Whether an option counts in this unit: seconds and bytes, unless its name says otherwise."""
        if self.unit == _BASE_UNIT:
            return not _OTHER_UNIT.search(name)
        return self.unit.lower().rstrip("s") in name.lower()

    def other_words(self, clause: str, language: str) -> list[str]:
        """The clause's code spans, and its words that are more than "the default is"."""
        rest = f"{clause[: self.whole[0]]} {clause[self.whole[1] :]}"
        for name in ("exact_default", "exact_code_noun", "code_filler"):
            rest = re.sub(rf"(`[^`]+`)|(?<!-){cue(name, language).pattern}(?!-)", r"\1", rest, flags=re.I)
        return _WORD.findall(rest)


def stated_in(clause: str, language: str) -> Stated | None:
    """The clause's value, if it has just one. A last code span is taken for a string if there is nothing else."""
    found = [*_stated_literals(clause), *_stated_figures(clause, language)]
    found = found or [Stated(last[1], last.span(1), last.span()) for last in _LAST_SPAN.finditer(clause)]
    return found[0] if len(found) == 1 and found[0].value is not ... else None


def _stated_literals(clause: str) -> Iterator[Stated]:
    for match in _LITERAL.finditer(clause):
        word = {"true": True, "false": False, "none": None}.get(str(match[2]).lower()) if match[2] else match[1]
        value = Decimal(match[3].replace("_", "")) if match[3] else word
        yield Stated(value, match.span(match.lastindex or 0), match.span())


def _stated_figures(clause: str, language: str) -> Iterator[Stated]:
    for figure in figures(spaced_out(_NOT_A_FIGURE, clause), language):
        start = clause.find(figure.digits, figure.start)
        is_plain = figure.kind in ("amount", "year") and figure.bound == "exact" and start >= 0
        is_base = figure.unit.dimension in ("duration", "digital") and figure.unit.factor == 1
        unit = _BASE_UNIT if is_base else figure.unit.dimension and figure.text.split()[-1]
        span = start, start + len(figure.digits)
        yield Stated(figure.value if is_plain else ..., span, (figure.start, figure.end), unit)
