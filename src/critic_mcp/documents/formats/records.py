"""JSON, YAML and TOML as one tree that knows its lines, and that tree as JSON with a value on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, takewhile

from critic_mcp.documents.formats.document import Part

_REMARK = re.compile(r"""(?![\w."'-]+\s*(?:=|:(?:\s+\S+)?\s*$)|- |\[).*\w""")
"""Matches words that are no setting."""


@dataclass(slots=True)
class Node:
    line: int
    value: str
    """A scalar as JSON writes it, "{" or "["."""
    key: str = ""
    """As JSON writes it. Empty for an item of an array."""
    children: list["Node"] = field(default_factory=list)

    @property
    def is_scalar(self) -> bool:
        return self.value not in ("{", "[")


def quoted(text: str) -> str:
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


class Comments:
    """The comments of a YAML or TOML file, which often hold a key's unit or its meaning."""

    def __init__(self, text: str, found: dict[int, str]) -> None:
        """`found` has each comment by its line."""
        self._found = found
        self._alone = {number for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith("#")}

    def take(self, key: str, line: int) -> list[Node]:
        """Those above and beside a key, as a value under "# key". A setting that was commented out is dropped."""
        above = takewhile(lambda at: at in self._alone and at in self._found, count(line - 1, -1))
        taken = {at: self._found.pop(at, "").strip("# \t") for at in sorted((*above, line))}
        kept = {at: words for at, words in taken.items() if _REMARK.match(words)}
        return [Node(min(kept), quoted(" ".join(kept.values())), f'"# {key[1:]}')] if kept else []


def as_part(root: Node) -> Part:
    lines, numbers = zip(*_json_lines(root), strict=True)
    return Part("\n".join(lines), numbers=list(numbers), syntax="json")


def _json_lines(node: Node, depth: int = 0, comma: str = "") -> Iterator[tuple[str, int]]:
    """Each line, with the file's line that it came from."""
    opening = "  " * depth + (f"{node.key}: " if node.key else "") + node.value
    if node.is_scalar:
        yield opening + comma, node.line
        return
    yield opening, node.line
    for child in node.children:
        yield from _json_lines(child, depth + 1, "," * (child is not node.children[-1]))
    yield "  " * depth + {"{": "}", "[": "]"}[node.value] + comma, node.line
