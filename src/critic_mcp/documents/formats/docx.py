"""Word documents, with tracked changes accepted. They have no fixed lines, so paragraphs and rows count as lines.

python-docx opens the package, but its own view of the text skips insertions, fields, controls and text boxes.
The walk here enters every element that is not known to be unseen.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from docx.opc.package import OpcPackage
from docx.oxml.parser import parse_xml

from critic_mcp.documents.formats import writing
from critic_mcp.documents.formats.archives import MOST_TEXT, open_archive
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.grids import Box, write_table
from critic_mcp.documents.formats.writing import Markdown

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_SPACES = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"chart": "chart", "relIds": "diagram", "OLEObject": "embedded object", "altChunk": "embedded document"}
_UNREAD |= {"oMath": "equation"}
_SYMBOLS = {"F0B1": "±", "F0A3": "≤", "F0B3": "≥", "F0B0": "°", "F0B4": "×", "F02D": "−", "F06D": "µ", "F0FC": "✓"}
_SYMBOLS |= {"F0FB": "✗"}
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def read(data: bytes, with_links: bool) -> Document:
    open_archive(data, MOST_TEXT).close()
    return _Reader(OpcPackage.open(io.BytesIO(data)).main_document_part, with_links).read()


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Any, name: str) -> str | None:
    return None if element is None else element.get(element.tag.rpartition("}")[0] + "}" + name)


def _value(element: Any, *path: str) -> str | None:
    """A property's value: "" if it is only present, None if it is absent."""
    found = element.find("/".join(f"{{*}}{step}" for step in path))
    return None if found is None else _attribute(found, "val") or ""


def _find(element: Any, *names: str) -> Iterator[Any]:
    """The outermost seen elements with these names, whatever wraps them."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _UNSEEN and _value(child, "sdtPr", "showingPlcHdr") is None:
            yield from _find(child, *names)


class _Reader:
    def __init__(self, part: Any, with_links: bool) -> None:
        self._part, self._with_links = part, with_links
        self._styles = {_attribute(style, "styleId"): style for xml in self._related("styles") for style in xml}
        self._notes = {
            (_name(note), _attribute(note, "id")): note
            for kind in ("footnotes", "endnotes")
            for xml in self._related(kind)
            for note in xml
        }
        self._cited: list[tuple[Any, int]] = []
        self._unread: Counter[str] = Counter()
        self._line = 0

    def read(self) -> Document:
        out, body = Markdown(), parse_xml(self._part.blob)
        self._blocks(body, out)
        last = self._line
        for number, (note, line) in enumerate(list(self._cited), 1):
            self._line = line - 1
            out.paragraph(f"{writing.superscript(str(number))} {self._inside(note).words}", line)
        self._line = last
        margins = (xml for kind in ("header", "footer") for xml in self._related(kind))
        for words in dict.fromkeys(self._margin(xml) for xml in margins):
            out.paragraph(words, last + 1)
        if not out and body.find(".//{*}blip") is not None:
            self._unread["picture"] = len(body.findall(".//{*}blip"))
        unread = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in self._unread.items())
        return Document([out.part()], [f"{unread} went unread; give what matters as text or a table"] if unread else [])

    def _related(self, kind: str) -> Iterator[Any]:
        for link in self._part.rels.values():
            if link.reltype.endswith(f"/{kind}") and not link.is_external:
                yield parse_xml(link.target_part.blob)

    def _margin(self, xml: Any) -> str:
        """A header or footer, without the paragraph that numbers the pages."""
        for paragraph in list(_find(xml, "p")):
            fields = [
                _attribute(field, "instr") or field.text or ""
                for field in paragraph.iter("{*}fldSimple", "{*}instrText")
            ]
            if any(re.search(r"\bPAGE\b", field) for field in fields):
                paragraph.clear()
        return self._inside(xml).words

    def _inside(self, element: Any) -> Markdown:
        out = Markdown()
        self._blocks(element, out)
        return out

    def _blocks(self, parent: Any, out: Markdown) -> None:
        carried = ""
        for element in _find(parent, "p", "tbl", "altChunk"):
            if _name(element) == "tbl":
                out.paragraph(carried, self._line)
                carried = ""
                self._table(element, out)
            elif _name(element) == "altChunk":
                self._unread[_UNREAD["altChunk"]] += 1
            else:
                self._line += 1
                boxes: list[Any] = []
                carried += self._words(element, boxes)
                if _value(element, "pPr", "rPr", "del") is None:  # A deleted mark joins two paragraphs.
                    self._paragraph(element, carried, out)
                    carried = ""
                line = self._line
                for box in boxes:
                    self._line = line - 1
                    self._blocks(box, out)
                self._line = line
        out.paragraph(carried, self._line)

    def _paragraph(self, element: Any, words: str, out: Markdown) -> None:
        style = self._styles.get(_value(element, "pPr", "pStyle") or "")
        name = (_value(style, "name") or "").lower() if style is not None else ""
        outline = self._property(element, "pPr", "pStyle", "outlineLvl") or "9"
        listed = self._property(element, "pPr", "pStyle", "numPr", "numId") not in (None, "0")
        if heading := re.fullmatch(r"title|heading (\d)", name):
            out.heading(int(heading[1] or 0) + 1, words, self._line)
        elif outline in tuple("012345678") and len(words) < 120:
            out.heading(int(outline) + 2, words, self._line)
        elif listed or name.startswith(("list bullet", "list number")):
            depth = _value(element, "pPr", "numPr", "ilvl") or int(name[-1] if name[-1:].isdigit() else 1) - 1
            out.item(words, self._line, max(int(depth), 0))
        elif not name.startswith("toc "):  # A table of contents would give each heading a page number as a figure.
            for line in re.split(r"\n(?!\s*[a-z])", words):
                out.paragraph(line, self._line)

    def _property(self, element: Any, group: str, style_name: str, *path: str) -> str | None:
        """An element's own value, or else its style's, or that of a style which that one is based on."""
        style = _value(element, group, style_name)
        for _ in range(10):
            if (value := _value(element, group, *path)) is not None or not style or style not in self._styles:
                return value
            element = self._styles[style]
            style = _value(element, "basedOn")
        return None

    def _words(self, parent: Any, boxes: list[Any]) -> str:
        """Word splits text into runs anywhere, so neighbours of one kind are joined before they are escaped."""
        runs = [run for element in _find(parent, "r", "hyperlink", "oMath") for run in self._runs(element, boxes)]
        joined = ((kind, "".join(text for _, text in group)) for kind, group in groupby(runs, lambda run: run[0]))
        changes = {"superscript": writing.superscript, "subscript": writing.subscript}
        return "".join(
            text if kind == "written" else changes.get(kind, str)(writing.escape(text)) for kind, text in joined
        )

    def _runs(self, element: Any, boxes: list[Any]) -> Iterator[tuple[str, str]]:
        if _name(element) == "hyperlink":
            target = self._part.rels.get(element.get(_RELATIONSHIP)) if self._with_links else None
            yield "written", writing.link(self._words(element, boxes), target.target_ref if target else "")
            return
        if _name(element) == "oMath":
            self._unread["equation"] += 1
            yield "", " … "
            return
        position = ""
        if element.find("{*}rPr") is not None:
            marks = (self._property(element, "rPr", "rStyle", mark) for mark in ("vanish", "strike", "dstrike"))
            if any(mark not in (None, "0", "false", "off") for mark in marks):
                return
            position = self._property(element, "rPr", "rStyle", "vertAlign") or ""
        for child in _find(
            element, "t", "sym", "txbxContent", "footnoteReference", "endnoteReference", *_SPACES, *_UNREAD
        ):
            name = _name(child)
            if name == "txbxContent":
                boxes.append(child)
            elif name in _UNREAD:
                self._unread[_UNREAD[name]] += 1
            elif name == "sym":
                yield position, _SYMBOLS.get((_attribute(child, "char") or "").upper(), "\ufffd")
            elif name.endswith("Reference"):
                if (note := self._notes.get((name.removesuffix("Reference"), _attribute(child, "id")))) is not None:
                    self._cited.append((note, self._line))
                    yield "superscript", str(len(self._cited))
            else:
                yield position, _SPACES.get(name) or child.text or ""

    def _table(self, table: Any, out: Markdown) -> None:
        drawn: list[list[Box]] = []
        lines: list[int] = []
        above: dict[int, Box] = {}
        for row in _find(table, "tr"):
            if _value(row, "trPr", "del") is not None:
                continue
            start = end = self._line
            column = min(int(_value(row, "trPr", "gridBefore") or 0), 64)
            boxes = [Box(Markdown()) for _ in range(column)]
            is_header = _value(row, "trPr", "tblHeader") not in (None, "0", "false")
            for cell in _find(row, "tc"):
                across = int(_value(cell, "tcPr", "gridSpan") or 1)
                if _value(cell, "tcPr", "vMerge") in ("", "continue") and column in above:
                    above[column].down += 1
                else:
                    self._line = start
                    above[column] = Box(self._inside(cell), across, is_header=is_header)
                    boxes.append(above[column])
                    end = max(end, self._line if above[column].content.has_table else 0)
                column += across
            drawn.append(boxes)
            lines.append(start + 1)
            self._line = max(end, start + 1)
        write_table(out, drawn, lines)
