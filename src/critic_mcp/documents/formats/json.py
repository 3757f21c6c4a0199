"""JSON and JSON Lines. The comments and trailing commas that settings files have are passed over."""

import json
import re

from critic_mcp.documents.formats.document import LINE_END, Document, Part, split_lines
from critic_mcp.documents.formats.records import Node, as_part
from critic_mcp.documents.formats.text import decode_data
from critic_mcp.documents.records import json_values
from critic_mcp.errors import UnreadableError

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_EXTRAS = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])", re.S)
_SPACE = re.compile(r"\s*")


def read(data: bytes, with_links: bool) -> Document:
    original = decode_data(data)
    text = LINE_END.sub("\n", original)
    strict = _EXTRAS.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    decoder, position, count = json.JSONDecoder(parse_int=str, strict=False), 0, 0
    try:
        while (position := _SPACE.match(strict, position).end()) < len(strict):  # type: ignore[union-attr]
            position, count = decoder.raw_decode(strict, position)[1], count + 1
    except json.JSONDecodeError as error:
        raise UnreadableError(f"it is not valid JSON at line {error.lineno} ({error.msg}); mend it") from None
    if count == 1 and strict == text:
        return Document([Part(original, syntax="json")])
    return Document([as_part(tree(Part(strict)))] if count else [])


def tree(part: Part) -> Node:
    """Valid JSON as a tree, and several values as an array. `json` checks a text, but cannot tell where a value is."""
    top = Node(part.number(0), "[")
    open_nodes = [top]
    for depth, key, token in json_values(part.text):
        node = Node(part.number(part.line_at(token.start())), "\\n".join(split_lines(token[0])), key[0] if key else "")
        open_nodes[depth].children.append(node)
        open_nodes[depth + 1 :] = [node]
    return top.children[0] if len(top.children) == 1 else top
