"""JSON, YAML and TOML as one tree that knows its lines, and that tree as JSON with a value on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from critic_mcp.documents.formats.document import Part

_SETTING = re.compile(r"""[\w."'-]+\s*(?:=|:(?:\s+\S+)?\s*$)|- |\[""")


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


def comment_on(node: Node, comments: dict[int, str], alone: set[int]) -> list[Node]:
    """The comments above and beside a key, as a value under "# key": they often hold its unit or its meaning.

    They are taken out of `comments`. A setting that was commented out is no longer true, and is dropped.
    """
    first = node.line
    while first - 1 in alone and first - 1 in comments:
        first -= 1
    found = [(line, comments.pop(line).strip("# \t")) for line in range(first, node.line + 1) if line in comments]
    kept = [(line, words) for line, words in found if re.search(r"\w", words) and not _SETTING.match(words)]
    return [Node(kept[0][0], quoted(" ".join(words for _, words in kept)), f'"# {node.key[1:]}')] if kept else []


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
