"""TOML as JSON. `tomllib` tells no lines, so each statement is also parsed alone, to see which keys it sets."""

import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from critic_mcp.documents.formats.document import LINE_END, Document
from critic_mcp.documents.formats.records import Node, as_part, comment_on, quoted
from critic_mcp.documents.formats.text import decode_data
from critic_mcp.errors import UnreadableError

_TOKEN = re.compile(
    r'"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\]|\\.)*"|\'[^\']*\'|#[^\n]*|[\[\]{}\n]',
    re.S,
)


def read(data: bytes, with_links: bool) -> Document:
    text = LINE_END.sub("\n", decode_data(data)) + "\n"
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"it is not valid TOML: {error}; mend it") from None
    comments: dict[int, str] = {}
    alone: set[int] = set()
    root = table = Node(1, "{")
    known: dict[tuple[int, str], Node] = {}
    for line, statement in _statements(text, comments, alone):
        is_header = statement.lstrip().startswith("[")
        parent = root if is_header else table
        [(key, value)] = tomllib.loads(statement, parse_float=Decimal).items()
        while isinstance(value, dict) and len(value) == 1:  # The steps of a dotted key.
            parent = _table_at(parent, key, line, known)
            [(key, value)] = value.items()
        if is_header and isinstance(value, list):
            array = _table_at(parent, key, line, known, "[")
            table = Node(line, "{")
            array.children.append(table)
        elif is_header:
            table = _table_at(parent, key, line, known)
        else:
            node = _node(value, quoted(key), line, statement.split("\n"))
            parent.children += (node, *comment_on(node, comments, alone))
    return Document([as_part(root)])


def _statements(text: str, comments: dict[int, str], alone: set[int]) -> Iterator[tuple[int, str]]:
    start, depth, line, first = 0, 0, 1, 1
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0][0] == "#":
            comments[line] = token[0]
        line += token[0].count("\n")
        if token[0] == "\n" and not depth:
            statement = text[start : token.end()]
            if statement.strip()[:1] in ("", "#"):
                alone.add(first)
            else:
                yield first, statement
            start, first = token.end(), line


def _table_at(parent: Node, key: str, line: int, known: dict[tuple[int, str], Node], opening: str = "{") -> Node:
    """The table under a key, made if it is new. For an array of tables it is the latest, unless `opening` is "["."""
    if (id(parent), key) not in known:
        known[id(parent), key] = Node(line, opening, quoted(key))
        parent.children.append(known[id(parent), key])
    found = known[id(parent), key]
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
