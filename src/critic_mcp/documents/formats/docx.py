"""Word documents, with tracked changes accepted. They have no fixed lines, so paragraphs and rows count as lines.

The walk enters every element that is not known to be unseen, so it finds insertions, fields, controls and text boxes.
"""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from critic_mcp.documents.formats.archives import MOST_TEXT, Entry, is_on, main_entry, number_at, text_at, value_at
from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.document import SUMS_UP, Document, left_drawn
from critic_mcp.documents.formats.numbering import Numbering
from critic_mcp.documents.formats.typography import BOXES, Run, as_drawn, joined_runs, superscript
from critic_mcp.documents.formats.writing import Markdown, escape

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_SPACES = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"chart": "chart", "relIds": "diagram", "OLEObject": "embedded object", "altChunk": "embedded document"}
_UNREAD |= {"oMath": "equation"}
_HIDING = ("vanish", "strike", "dstrike")
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_IN_A_RUN = ("t", "sym", "checkBox", "ddList", "txbxContent", *_NOTES, *_SPACES, *_UNREAD)


def read(data: bytes, with_links: bool) -> Document:
    return _Reader(main_entry(data, MOST_TEXT), with_links).read()


def _find_seen(element: Element, *names: str) -> Iterator[Element]:
    """The outermost seen elements with these names, whatever wraps them."""
    for child in element:
        if child.tag in names:
            yield child
        elif child.tag not in _UNSEEN and (child.tag != "sdt" or child.find("sdtPr/showingPlcHdr") is None):
            yield from _find_seen(child, *names)


def _has_field(element: Element, pattern: str) -> bool:
    fields = (*element.iter("fldSimple"), *element.iter("instrText"))
    return any(re.search(pattern, field.get("instr") or field.text or "") for field in fields)


def _characters(element: Element, font: str | None) -> str:
    """What a piece of a run shows: its text, a symbol, or the state of a form's field."""
    if element.tag == "checkBox":
        return f"{BOXES[is_on(value_at(element, 'default' if element.find('checked') is None else 'checked'))]} "
    if element.tag == "ddList":
        chosen = number_at(element, "result", default=number_at(element, "default"))
        return text_at(element, f"listEntry[{chosen + 1}]")
    if element.tag == "sym":
        symbol = as_drawn(chr(int(element.get("char", "20"), 16)), element.get("font"))
        return re.sub("[\uf000-\uf0ff]", "\ufffd", symbol)
    return _SPACES.get(element.tag) or as_drawn(element.text or "", font)


class _Reader:
    def __init__(self, document: Entry, with_links: bool) -> None:
        self._document, self._with_links = document, with_links
        self._entry = document
        """The entry being read, whose links its text uses."""
        self._styles = {style.get("styleId"): style for style in document.find_in("styles", "style")}
        self._numbering = Numbering(document)
        self._notes = {
            (reference, note.get("id")): (entry, note)
            for reference, kind in _NOTES.items()
            for entry in document.related(kind)
            for note in entry.xml
        }
        self._white = set(self._white_on_white(document.xml))
        self._cited: list[tuple[Entry, Element, int]] = []
        self._unread: Counter[str] = Counter()
        self._line = 0

    def read(self) -> Document:
        out = self._inside(self._document.xml)
        last = self._line
        for number, (entry, note, line) in enumerate(list(self._cited), 1):
            self._entry, self._line = entry, line - 1
            content = self._inside(note)
            out.paragraph(f"{superscript(str(number))} {content.words}", line)
            out.extend(content, only_tables=True)
        margins = self._document.related("header") + self._document.related("footer")
        for words in dict.fromkeys(map(self._margin, margins)):
            out.paragraph(words, last + 1)
        self._unread += Counter(picture=0 if out else len(self._document.xml.findall(".//blip")))
        unread = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in self._unread.items())
        return Document([out.part()], [left_drawn(unread)] if unread else [])

    def _white_on_white(self, root: Element) -> Iterator[Element]:
        """The runs of white text outside tables and boxes, where no shading or picture may lie behind them."""
        has_backdrop = any(each.tag in ("background", "anchor", "pict") for each in root.iter())
        for paragraph in () if has_backdrop else root.iterfind("body/p"):
            for run in paragraph.findall(".//r/rPr/color[@val='FFFFFF']/../.."):
                fills = self._property(paragraph, "pPr/shd", "fill"), self._property(run, "rPr/shd", "fill")
                if {*fills, value_at(run, "rPr/highlight")} <= {None, "auto", "FFFFFF"}:
                    yield run

    def _margin(self, entry: Entry) -> str:
        """The words of a header or footer, without the paragraph that numbers the pages."""
        self._entry = entry
        for paragraph in list(_find_seen(entry.xml, "p")):
            if _has_field(paragraph, r"\bPAGE\b"):
                paragraph.clear()
        return self._inside(entry.xml).words

    def _inside(self, parent: Element) -> Markdown:
        out, carried = Markdown(), ""
        for element in _find_seen(parent, "p", "tbl", "altChunk"):
            if element.tag == "p":
                carried = self._paragraph(element, carried, out)
            elif element.tag == "tbl":
                out.paragraph(carried, self._line)
                carried = ""
                self._table(element, out)
            else:
                self._unread[_UNREAD[element.tag]] += 1
        out.paragraph(carried, self._line)
        return out

    def _paragraph(self, element: Element, carried: str, out: Markdown) -> str:
        """Writes a paragraph and its text boxes. Returns its words instead if a deleted mark joins it to the next."""
        self._line = line = self._line + 1
        boxes: list[Element] = []
        words = carried + joined_runs(self._runs_in(element, boxes))
        if element.find("pPr/rPr/del") is None:
            self._write(element, words, out)
            words = ""
        for box in boxes:
            self._line = line - 1
            out.extend(self._inside(box))
        self._line = line
        return words

    def _write(self, paragraph: Element, words: str, out: Markdown) -> None:
        style = text_at(self._styles.get(text_at(paragraph, "pPr/pStyle"), paragraph), "name").lower()
        list_id, depth = self._property(paragraph, "pPr/numPr/numId"), self._depth(paragraph, style)
        label = escape(self._numbering.next_label(list_id, depth)) if is_on(list_id) else ""
        if level := self._heading_level(paragraph, style, words):
            out.heading(level, f"{label} {words}" * bool(words.strip()), self._line)
        elif is_on(list_id) or style.startswith(("list bullet", "list number")):
            out.item(words, self._line, depth, label)
        elif not style.startswith("toc "):  # A table of contents would give each heading a page number as a figure.
            for line in re.split(r"\n(?!\s*[a-z])", words):
                out.paragraph(line, self._line)

    def _depth(self, paragraph: Element, style: str) -> int:
        """A list item's depth. That of the styles "List Number 2" and "Heading 2" is 1, unless they say otherwise."""
        by_style = int(style[-1]) - 1 if style[-1:].isdigit() else 0
        return min(max(int(self._property(paragraph, "pPr/numPr/ilvl") or by_style), 0), 8)

    def _heading_level(self, paragraph: Element, style: str, words: str) -> int:
        """0 for a paragraph that is no heading. The title has level 1."""
        if heading := re.fullmatch(r"title|heading (\d)", style):
            return int(heading[1] or 0) + 1
        outline = int(self._property(paragraph, "pPr/outlineLvl") or 9)
        return outline + 2 if outline < 9 and len(words) < 120 else 0

    def _property(self, element: Element, path: str, attribute: str = "val") -> str | None:
        """A paragraph's or run's own value, or else its style's, or that of a style which that one is based on."""
        if element.find(path[:3]) is None:
            return None
        style = value_at(element, "pPr/pStyle" if element.tag == "p" else "rPr/rStyle")
        for _ in range(10):
            if (value := value_at(element, path, attribute)) is not None or not style or style not in self._styles:
                return value
            element = self._styles[style]
            style = value_at(element, "basedOn")
        return None

    def _runs_in(self, parent: Element, boxes: list[Element]) -> Iterator[Run]:
        """The seen runs of a paragraph or link. The text boxes in it are added to `boxes`."""
        for element in _find_seen(parent, "r", "hyperlink", "oMath"):
            if element.tag == "hyperlink":
                address = self._entry.target(element.get("r:id")) * self._with_links
                yield from (run._replace(address=address) for run in self._runs_in(element, boxes))
            elif element.tag == "oMath":
                self._unread[_UNREAD[element.tag]] += 1
                yield Run(" … ")
            elif self._is_seen(element):
                yield from self._pieces(element, boxes)

    def _is_seen(self, run: Element) -> bool:
        return run not in self._white and not any(is_on(self._property(run, f"rPr/{mark}")) for mark in _HIDING)

    def _position(self, run: Element) -> str:
        raised_by_hand = re.match("[1-9]", text_at(run, "rPr/position")) and len(run.findtext("t", "")) < 4
        return "superscript" if raised_by_hand else self._property(run, "rPr/vertAlign") or ""

    def _pieces(self, run: Element, boxes: list[Element]) -> Iterator[Run]:
        position, font = self._position(run), self._property(run, "rPr/rFonts", "ascii")
        for child in _find_seen(run, *_IN_A_RUN):
            if child.tag == "txbxContent":
                boxes.append(child)
            elif child.tag in _UNREAD:
                self._unread[_UNREAD[child.tag]] += 1
            elif note := self._notes.get((child.tag, child.get("id"))):
                self._cited.append((*note, self._line))
                yield Run(str(len(self._cited)), "superscript")
            else:
                yield Run(_characters(child, font), position)

    def _table(self, table: Element, out: Markdown) -> None:
        drawn, lines, above = list[list[Box]](), list[int](), dict[int, Box]()
        for row in _find_seen(table, "tr"):
            if row.find("trPr/del") is None:
                lines.append(self._line + 1)
                drawn.append(self._boxes(row, above))
        write_boxes(out, drawn, lines)

    def _boxes(self, row: Element, above: dict[int, Box]) -> list[Box]:
        """The boxes that start in a row. `above` has the last box of each column, which a merged cell lengthens."""
        start, end = self._line, self._line + 1
        column = min(number_at(row, "trPr/gridBefore"), 64)
        boxes = [Box(Markdown()) for _ in range(column)]
        for cell in _find_seen(row, "tc"):
            across = number_at(cell, "tcPr/gridSpan", default=1)
            if value_at(cell, "tcPr/vMerge") in ("", "continue") and column in above:
                above[column].down += 1
            else:
                self._line = start
                above[column] = Box(self._inside(cell), across, is_header=is_on(value_at(row, "trPr/tblHeader")))
                boxes.append(above[column])
                end = max(end, self._line * above[column].content.has_table)
            column += across
        if boxes and _has_field(row, r"(?i)=\s*(?:SUM|AVERAGE)\((?:ABOVE|BELOW)\)"):
            boxes[0].content.paragraph(SUMS_UP, start + 1)
        self._line = end
        return boxes
