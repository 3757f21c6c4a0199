"""reStructuredText. Directives and roles that only Sphinx knows are read for their text, and nothing is included."""

import re
import textwrap
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree

from critic_mcp.documents.formats import writing
from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.document import LINE_END, Document, enumerated
from critic_mcp.documents.formats.text import decode
from critic_mcp.documents.formats.typography import list_number, subscript, superscript
from critic_mcp.documents.formats.writing import Markdown, escape

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 10**8,
}
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:+-]+?) ?::[ ]*(.*)\n?((?:[ ]+:[\w -]+:.*\n?)*)((?s:.*))")
_ROLE = re.compile(r":([\w:+-]+):`[~!.]*(.*?)(?:\s*<[^<>]*>)?`", re.S)
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "ipython"}
_SIGNATURES = {"class", "function", "method", "attribute", "data", "exception", "module", "option", "property"}
_INCLUDES = {"include", "literalinclude", "csv-table", "raw"}
_NO_TEXT = {"toctree", "index", "highlight", "currentmodule", "image", "testsetup", "tabularcolumns"}
_PROSE_ROLES = {"ref", "doc", "term", "abbr", "guilabel", "dfn", "menuselection"}
_POSITIONS = {"superscript": superscript, "footnote_reference": superscript, "subscript": subscript}
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.target, nodes.raw, nodes.image, nodes.label)


def read(data: bytes, with_links: bool) -> Document:
    out, unread = Markdown(), list[int]()
    _Reader(LINE_END.sub("\n", decode(data)[0]), 0, with_links, unread).write(out)
    warning = f"what is included at {enumerated('line', unread)} went unread; add it to the documents" if unread else ""
    return Document([out.part()], [warning] if warning else [])


def _label(paragraph: Any) -> str:
    """The number of the list item or footnote that a paragraph opens; empty if it opens none."""
    item, among = paragraph.parent, paragraph.parent.parent
    if isinstance(item, nodes.footnote) and item.children[1:2] == [paragraph]:
        return superscript(escape(item[0].astext()))
    if isinstance(among, nodes.enumerated_list) and item[0] is paragraph:
        number = list_number(among.get("start", 1) + among.index(item), among["enumtype"])
        return f"{among['prefix']}{number}{among['suffix']}"
    return ""


def _unresolved(source: str) -> str:
    """The words of one of Sphinx's roles, or of a reference to a target in another file."""
    if role := _ROLE.fullmatch(source):
        return escape(role[2]) if role[1] in _PROSE_ROLES else writing.code_span(role[2])
    return escape(source.strip("`_"))


class _Reader:
    def __init__(self, text: str, lines_before: int, with_links: bool, unread: list[int]) -> None:
        self._text, self._before, self._with_links, self._unread = text, lines_before, with_links, unread
        self._lines = text.split("\n")
        self._reached = 0

    def write(self, out: Markdown) -> None:
        self._blocks(publish_doctree(self._text, settings_overrides=_SETTINGS), out, 0, None)

    def _line(self, node: Any) -> int:
        """A node's first line, which is looked for, since docutils gives some nodes no line and others their last."""
        wanted = (node.rawsource or node.astext()).strip().partition("\n")[0].strip()
        stop = min(max(node.line or 0, self._reached) + 50, len(self._lines))
        self._reached = next((at for at in range(self._reached, stop) if wanted in self._lines[at]), self._reached)
        line = self._before + self._reached + 1
        if not any(isinstance(above, nodes.entry | nodes.field_name) for above in (node, node.parent)):
            self._reached += (node.rawsource or "").count("\n")
        return line

    def _blocks(self, parent: Any, out: Markdown, level: int, depth: int | None) -> None:
        for node in parent.children:
            if isinstance(node, _UNSEEN) or "system-messages" in node.get("classes", ()):
                continue
            if isinstance(node, nodes.system_message):
                self._unknown(node, out)
            elif isinstance(node, nodes.tgroup):
                self._table(node, out)
            elif isinstance(node, nodes.TextElement | nodes.field | nodes.option_list_item):
                self._leaf(node, out, level, depth)
            elif isinstance(node, nodes.list_item | nodes.definition_list_item | nodes.definition):
                self._blocks(node, out, level, 0 if depth is None else depth + 1)
            else:
                self._blocks(node, out, level + isinstance(node, nodes.section), depth)

    def _leaf(self, node: Any, out: Markdown, level: int, depth: int | None) -> None:
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            out.heading(level, self._words(node), self._line(node))
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
            language = next((name for name in node["classes"] if name != "code"), "")
            out.code(node.astext(), self._line(node), "pycon" if isinstance(node, nodes.doctest_block) else language)
        elif isinstance(node, nodes.TextElement):
            out.wrapped(self._words(node), self._line(node), depth, _label(node))
        else:
            line, body = self._line(node[0]), self._inside(node[1])
            name = escape(node[0].astext()) if isinstance(node, nodes.field) else f"`{node[0].astext()}`"
            out.item(f"{name}: {body.words}", line)

    def _inside(self, node: Any) -> Markdown:
        out = Markdown()
        self._blocks(node, out, 1, None)
        return out

    def _words(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return escape(node.astext())
        if isinstance(node, nodes.problematic):
            return _unresolved(node.astext())
        if isinstance(node, nodes.literal | nodes.math):
            return writing.code_span(node.astext())
        words = "".join(map(self._words, node.children))
        if self._with_links and node.get("refuri", node.astext()) != node.astext():
            return writing.link(words, node["refuri"])
        return _POSITIONS[node.tagname](words) if node.tagname in _POSITIONS else words

    def _unknown(self, message: Any, out: Markdown) -> None:
        """Writes what docutils could not parse, which it hands back in a message."""
        for source in message.findall(nodes.literal_block):
            line = self._line(source)
            if directive := _DIRECTIVE.fullmatch(source.astext()):
                self._directive(directive, line, out)
            elif message["level"] >= 3:  # Below that, it has also read the text.
                out.wrapped(escape(source.astext()), line)

    def _directive(self, directive: re.Match[str], line: int, out: Markdown) -> None:
        name, argument = directive[1].rpartition(":")[2], directive[2]
        body, first = textwrap.dedent(directive[4]), line + directive.string.count("\n", 0, directive.start(4))
        if name in _CODE:
            out.code(body, first, argument)
        elif name in _INCLUDES:
            self._unread.append(line)
        elif name not in _NO_TEXT:
            if name.removeprefix("auto") in _SIGNATURES:
                out.heading(6, writing.code_span(argument), line)
            elif argument:
                out.paragraph(escape(f"{name}: {argument}"), line)
            _Reader(body, first - 1, self._with_links, self._unread).write(out)

    def _table(self, group: Any, out: Markdown) -> None:
        drawn, lines = [], []
        for row in (row for section in group.children for row in section.children):
            first = next(row.findall(nodes.TextElement), None)
            lines.append(self._line(first) if first else self._before + self._reached + 1)
            drawn.append(list(map(self._box, row)))
        write_boxes(out, drawn, lines)

    def _box(self, cell: Any) -> Box:
        is_header = isinstance(cell.parent.parent, nodes.thead)
        return Box(self._inside(cell), cell.get("morecols", 0) + 1, cell.get("morerows", 0) + 1, is_header)
