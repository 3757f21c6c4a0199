"""Keep text from a page or a user as plain text when it is written into Markdown or a terminal."""

import re
from functools import partial

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_HAZARD = re.compile(r"(\\.)|<(?=[A-Za-z/!?])(?!https?://)|(?<=!)\[", re.S)


def printable(text: str) -> str:
    """Without the characters that move a terminal's cursor or reverse the text around them."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: "\\" + match[0], one_line(text))


def inert(markdown: str) -> str:
    """Markdown that keeps its tables and links, but has no HTML, and no image for a viewer to fetch."""
    from critic_mcp.documents.markdown import outside_code  # Its parser is slow to import.

    return outside_code(printable(markdown), partial(_HAZARD.sub, lambda match: match[1] or "\\" + match[0]))
