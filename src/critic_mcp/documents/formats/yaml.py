"""YAML as JSON. Values stay as they were written, so 3.10 is not 3.1 and Norway's NO is not false."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml

from critic_mcp.documents.formats.document import LINE_END, Document
from critic_mcp.documents.formats.records import Comments, Node, as_part, quoted
from critic_mcp.documents.formats.text import decode_data
from critic_mcp.errors import UnreadableError

_AS_IN_JSON = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|(?i:true|false|null)", re.A)
_MOST_GROWTH = 20
"""Aliases let a few lines stand for billions of values."""


def read(data: bytes, with_links: bool) -> Document:
    text = LINE_END.sub("\n", decode_data(data))
    try:
        reader = _Reader(text)
        roots = [reader.node(root, "", root.start_mark.line + 1) for root in yaml.compose_all(text, yaml.CSafeLoader)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnreadableError(f"it is not valid YAML at line {line} ({error.problem}); mend it") from None
    roots = [root for root in roots if root.value != "null"]
    return Document([as_part(roots[0] if len(roots) == 1 else Node(1, "[", children=roots))] if roots else [])


class _Reader:
    def __init__(self, text: str) -> None:
        self._room = 10_000 + _MOST_GROWTH * len(text)
        self._comments = Comments(text, dict(_comment_lines(text)) if "#" in text else {})

    def node(self, source: Any, key: str, line: int) -> Node:
        self._room -= len(key) + (len(source.value) if isinstance(source, yaml.ScalarNode) else 0) + 4
        if self._room < 0:
            raise UnreadableError(f"its aliases make it over {_MOST_GROWTH} times as large; use fewer")
        if isinstance(source, yaml.ScalarNode):
            return Node(line, _scalar(source), key)
        if isinstance(source, yaml.SequenceNode):
            return Node(line, "[", key, [self.node(item, "", item.start_mark.line + 1) for item in source.value])
        return Node(line, "{", key, self._entries(source))

    def _entries(self, mapping: Any) -> list[Node]:
        """A mapping's own values and their comments, then those that it merges in with "<<"."""
        own, merged = list[Node](), dict[str, Node]()
        for name, value in mapping.value:
            key = quoted(name.value if isinstance(name, yaml.ScalarNode) else yaml.serialize(name).strip())
            comment = self._comments.take(key, name.start_mark.line + 1)
            child = self.node(value, key, name.start_mark.line + 1)
            if name.tag.endswith(":merge"):
                merged = _inherited(child) | merged
            else:
                own += (child, *comment)
        keys = {child.key for child in own}
        return own + [entry for entry in merged.values() if entry.key not in keys]


def _comment_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each comment and its line. The scanner passes over comments, so they are what lies between its tokens."""
    for token, following in pairwise(yaml.scan(text, yaml.CSafeLoader)):
        between = text[token.end_mark.index : following.start_mark.index].split("\n")
        yield from (line for line in enumerate(between, token.end_mark.line + 1) if "#" in line[1])


def _inherited(merge: Node) -> dict[str, Node]:
    """The values of a mapping, or of a list of them in which the earlier wins."""
    bases = merge.children if merge.value == "[" else [merge]
    return {entry.key: entry for base in reversed(bases) for entry in base.children}


def _scalar(source: Any) -> str:
    bare: str = "null" if source.value in ("", "~") else source.value
    return bare.lower() if not source.style and _AS_IN_JSON.fullmatch(bare) else quoted(source.value.strip())
