"""Which option a sentence, a list item or a table's row is about, when it says only "Default: 3"."""

import re
from typing import NamedTuple

from critic_mcp.checks.code.context import SPAN
from critic_mcp.documents.model import Block

_NAME = r"(?:-\w(?: \S+)?`?[,/] ?`?)?((?:--)?[A-Za-z_][\w-]*)"
"""A name or a long flag, which may follow its short form."""
_WRITTEN_AS_CODE = re.compile(rf"\s*(?:[-*+] |\|)?[ *_]*`{_NAME}[^`]*`[*_]*\s*(?:[|:(–—-]|$)", re.M)
_WRITTEN_PLAINLY = re.compile(rf"\s*(?:[-*+] \*\*|\|? *\**(?=[\w -]+\** *\|)){_NAME}\** *[|:(–—-]")
_ASIDE = re.compile(r"(?:\([^()]*|, which )default", re.I)
_DESCRIBED = re.compile(r"`(?: \w+)? (?:\(|to |sets |controls |specifies |determines |limits |is (?:the|how) )")
_UNLESS = re.compile(r"\bunless (?:`[^`]*`|[^`,.])+")
_VALUES_AND_TYPES = {"True", "False", "None", "true", "false", "int", "float", "str", "bool"}
_PARAGRAPH = re.compile(r"(?s).*(?:\n\s*\n|\n *(?:[-*+]|\d+\.) )")


class Item(NamedTuple):
    name: str
    start: int = -1
    """Where an item or row starts with the name as code. Else -1."""


def item_of(block: Block, text: str, start: int, end: int) -> Item:
    """The name that its line starts with, or else its paragraph's only code span so far, or else the line above it."""
    earliest = max(0, start - 500)
    line = text.rfind("\n", earliest, start) + 1
    if found := _WRITTEN_AS_CODE.match(text, line, end):
        return Item(found[1], found.start(1))
    if found := _WRITTEN_PLAINLY.match(text, line, end):
        return Item(found[1])
    before = _PARAGRAPH.match(text, earliest, start)
    paragraph = text[line if block.cell else before.end() if before else earliest : end]
    names = _names_in(paragraph)
    return Item(_only_name(names, paragraph, text[start:end]) if names else _name_above(block, paragraph))


def _names_in(text: str) -> set[str]:
    return {found[1] for span in SPAN.finditer(text) if (found := re.match(_NAME, span[2]))} - _VALUES_AND_TYPES


def _only_name(names: set[str], paragraph: str, sentence: str) -> str:
    """The paragraph's one name, unless it stands only in a condition or the default is another thing's."""
    # In "`retries` is capped by the queue (default: 9)", the aside is about the queue.
    is_anothers = _ASIDE.search(sentence) and not _DESCRIBED.search(sentence)
    return names.pop() if len(names) == 1 and not is_anothers and _names_in(_UNLESS.sub("", paragraph)) else ""


def _name_above(block: Block, paragraph: str) -> str:
    """The term that the paragraph defines, or the heading over a bare "Default: 3"."""
    if term := re.fullmatch(r"`(\S+)`", block.nearest("lead")):
        return term[1]
    return block.nearest("heading").strip("`") if re.match(r"\W*Default", paragraph) else ""
