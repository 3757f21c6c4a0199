"""Rich Text, as paragraphs and tables. Like Word's, they count as lines."""

import re
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.grids import box_of, write_table
from critic_mcp.documents.formats.writing import Markdown, escape, superscript

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\.|[{}]", re.S)
_HIDING = ("deleted", "v", "strike", "striked")
_CELL, _UP, _DOWN, _HIDE, _SHOW = "\ue000\ue001\ue002\ue003\ue004"


def read(data: bytes, with_links: bool) -> Document:
    text = rtf_to_text(_marked(data.decode("latin-1")), errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = escape(re.sub(f"{_HIDE}[^{_SHOW}]*{_SHOW}?", "", text))
    text = re.sub(f"{_UP}([^{_DOWN}]*){_DOWN}?", lambda match: superscript(match[1]), text)
    text = re.sub(f"[{_DOWN}{_SHOW}]", "", text)
    out = Markdown()
    for in_table, found in groupby(enumerate(text.split("\n"), 1), lambda line: _CELL in line[1]):
        lines = dict(found)
        if in_table:
            rows = [[box_of(cell, number) for cell in line.split(_CELL)[:-1]] for number, line in lines.items()]
            write_table(out, rows, list(lines))
        else:
            for number, line in lines.items():
                out.paragraph(line, number)
    return Document([out.part()])


def _marked(rtf: str) -> str:
    """striprtf ignores formatting, so cells and raised, struck or deleted text are marked in the text it reads."""
    groups: list[frozenset[str]] = [frozenset()]

    def mark(token: re.Match[str]) -> str:
        word, before = token[1], groups[-1]
        if word == "cell":
            return f"{{\\uc0\\u{ord(_CELL)} }}"
        if token[0] == "{":
            groups.append(before)
        elif token[0] == "}" and len(groups) > 1:
            groups.pop()
        elif word in (*_HIDING, "super"):
            groups[-1] = before - {word} if token[2] == "0" else before | {word}
        elif word in ("plain", "nosupersub"):
            groups[-1] = frozenset() if word == "plain" else before - {"super"}
        marks = ""
        for words, on, off in ((_HIDING, _HIDE, _SHOW), (("super",), _UP, _DOWN)):
            if before.isdisjoint(words) != groups[-1].isdisjoint(words):
                marks += f"{{\\uc0\\u{ord(on if before.isdisjoint(words) else off)} }}"
        return marks + token[0] if token[0] == "}" else token[0] + marks

    return _TOKEN.sub(mark, rtf)
