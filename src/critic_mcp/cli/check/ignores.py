"""Comments by which an author exempts a line, a stretch or a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from critic_mcp.documents.markdown import code_spans
from critic_mcp.documents.model import Span, overwritten

_COMMENT = re.compile(
    r"(?:<!--|\{/\*|^\s{0,40}\.\. )\s{0,9}critic(?:-mcp)?:\s{0,9}(?P<order>[\w-]{1,40}).{0,500}?(?:-->|\*/\}|$)", re.I
)


@dataclass
class Ignores:
    spans: list[Span] = field(default_factory=list)
    """The comments, and the lines that they switch off."""
    lines: set[int] = field(default_factory=set)
    whole_file: bool = False
    mistakes: list[tuple[int, str]] = field(default_factory=list)
    """The line of each comment that cannot be what its author meant, and what to say about it."""


def read_ignores(text: str, is_markdown: bool) -> Ignores:
    """What the text's comments exempt. A comment that is shown as code, as in a manual, gives no order."""
    found = Ignores()
    if re.search(r"critic(?:-mcp)?:", text, re.I):
        _follow_orders(overwritten(text, code_spans(text), "x") if is_markdown else text, found)
    return found


def _follow_orders(text: str, found: Ignores) -> None:
    off_at, next_line = 0, False
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text), 1):
        order = _order_in(line, number, found)
        off_at = {"off": off_at or number, "on": 0}.get(order, off_at)
        next_line |= order == "ignore"
        if off_at or (next_line and _COMMENT.sub("", line[1]).strip(" \t>")):
            found.lines.add(number)
            next_line = False
        if off_at:
            found.spans.append(line.span(1))
        found.whole_file |= order == "ignore-file"
    if found.whole_file:
        found.lines = set(range(1, number + 1))
    elif off_at:
        found.mistakes.append((off_at, "No `on` follows this `off`, so the rest of the file is exempt. Add one."))


def _order_in(line: re.Match[str], number: int, found: Ignores) -> str:
    """The order that the line's comment gives, if it has one. The comment is noted in `found`."""
    if not (comment := _COMMENT.search(line[1])):
        return ""
    found.spans.append((line.start() + comment.start(), line.start() + comment.end()))
    if (order := comment["order"].lower().rstrip("-")) not in ("ignore", "ignore-file", "off", "on"):
        found.mistakes.append((number, f"`{order}` means nothing here. Write ignore, ignore-file, off or on."))
    return order


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with the spans blank. Words after one get no-break spaces, as an indent would make code of them."""

    def fill(gap: re.Match[str]) -> str:
        return (" " if gap[1] is not None else "\u00a0") * len(gap[0])

    return re.sub(r"\0[\0 \t]*+((?![^\r\n]))?", fill, overwritten(text, spans, "\0"))
