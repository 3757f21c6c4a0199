"""TOML as JSON. `tomllib` tells no lines, so each statement is also parsed alone, to see which keys it sets."""

import re
import tomllib
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any

from critic_mcp.documents.formats.document import LINE_END, Document, Part
from critic_mcp.documents.formats.records import Comments, Node, as_part, quoted
from critic_mcp.documents.formats.text import decode_data
from critic_mcp.errors import UnreadableError

_TOKEN = re.compile(
    r'"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\]|\\.)*"|\'[^\']*\'|#[^\n]*|[\[\]{}\n]',
    re.S,
)


def read(data: bytes, with_links: bool) -> Document:
    source = Part(LINE_END.sub("\n", decode_data(data)) + "\n")
    try:
        tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"it is not valid TOML: {error}; mend it") from None
    tokens = list(_TOKEN.finditer(source.text))
    comments = {source.line_at(token.start()) + 1: token[0] for token in tokens if token[0][0] == "#"}
    tree = _Tree(Comments(source.text, comments))
    for start, end in pairwise(_statement_ends(tokens)):
        tree.add(source.text[start:end], source.line_at(start) + 1)
    return Document([as_part(tree.root)])


def _statement_ends(tokens: list[re.Match[str]]) -> list[int]:
    """The start of the text, and the end of each line outside brackets."""
    depths = accumulate((token[0] in ("[", "{")) - (token[0] in ("]", "}")) for token in tokens)
    return [0, *(token.end() for token, depth in zip(tokens, depths, strict=True) if token[0] == "\n" and not depth)]


class _Tree:
    def __init__(self, comments: Comments) -> None:
        self.root = self._table = Node(1, "{")
        self._comments, self._known = comments, dict[tuple[int, str], Node]()

    def add(self, statement: str, line: int) -> None:
        is_header = statement.lstrip().startswith("[")
        parent = self.root if is_header else self._table
        for key, value in tomllib.loads(statement, parse_float=Decimal).items():
            while isinstance(value, dict) and len(value) == 1:  # The steps of a dotted key.
                parent = self._table_at(parent, key, line)
                [(key, value)] = value.items()
            if not is_header:
                node = _node(value, quoted(key), line, statement.split("\n"))
                parent.children += (node, *self._comments.take(node.key, line))
            elif isinstance(value, list):
                self._table = Node(line, "{")
                self._table_at(parent, key, line, "[").children.append(self._table)
            else:
                self._table = self._table_at(parent, key, line)

    def _table_at(self, parent: Node, key: str, line: int, opening: str = "{") -> Node:
        """The table under a key, made if it is new. Of an array of tables it is the latest, unless `opening` is "["."""
        if (id(parent), key) not in self._known:
            self._known[id(parent), key] = Node(line, opening, quoted(key))
            parent.children.append(self._known[id(parent), key])
        found = self._known[id(parent), key]
        return found.children[-1] if found.value != opening else found


def _node(value: Any, key: str, line: int, lines: list[str]) -> Node:
    if isinstance(value, dict):
        return Node(line, "{", key, [_node(inner, quoted(name), line, []) for name, inner in value.items()])
    if isinstance(value, list):
        offsets = _item_offsets(lines, len(value))
        return Node(line, "[", key, [_node(item, "", line + at, []) for item, at in zip(value, offsets, strict=True)])
    is_bare = isinstance(value, int) or (isinstance(value, Decimal) and value.is_finite())
    return Node(line, str(value).lower() if is_bare else quoted(str(value)), key)


def _item_offsets(lines: list[str], count: int) -> list[int]:
    """How many lines into its statement each item of an array is, which is known where each has a line of its own."""
    filled = [offset for offset, text in enumerate(lines) if offset and text.strip()[:1] not in ("", "#", "]")]
    return filled if len(filled) == count else [0] * count
