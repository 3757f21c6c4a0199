"""PowerPoint decks: each slide's title, text, tables, the figures behind its charts, and its notes."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from critic_mcp.documents.formats.archives import MOST_TEXT, Entry, is_on, main_entry, number_at, text_at, value_at
from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.charts import write_chart
from critic_mcp.documents.formats.document import Document, enumerated, left_drawn, left_hidden
from critic_mcp.documents.formats.slides import Shape, reading_order, shape_text
from critic_mcp.documents.formats.typography import Run, as_drawn, joined_runs, list_number
from critic_mcp.documents.formats.writing import Markdown

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt")
_DEEPEST = 8


def read(data: bytes, with_links: bool) -> Document:
    deck, document = main_entry(data, MOST_TEXT), Document([])
    hidden, pictured = [], []
    for number, each in enumerate(deck.xml.iterfind("sldIdLst/sldId"), 1):
        slide = _Slide(deck.linked(each.get("r:id")), number, with_links)
        if not is_on(slide.entry.xml.get("show", "1")):
            hidden.append(number)
        elif not slide.write():
            pictured.append(number)
        if slide.out:
            document.parts.append(slide.out.part("slide"))
    if hidden:
        document.warnings.append(left_hidden(enumerated("slide", hidden)))
    if pictured:
        document.warnings.append(left_drawn(f"a picture, diagram or object on {enumerated('slide', pictured)}"))
    return document


def _placeholder(shape: Element) -> str:
    """The kind of placeholder that a shape is; empty if it is none."""
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _has_content(shape: Element) -> bool:
    hidden = is_on(value_at(shape, "*/cNvPr[@hidden]", "hidden")) or _placeholder(shape) in _TITLES + _FURNITURE
    return not hidden and bool(shape_text(shape) or list(shape.iter("graphicFrame")))


class _Slide:
    def __init__(self, entry: Entry, number: int, with_links: bool) -> None:
        self.entry, self.out = entry, Markdown()
        self._number, self._with_links, self._complete = number, with_links, True

    def write(self) -> bool:
        """Returns whether all that matters was read. A picture beside text is taken to illustrate it."""
        slide = self.entry.xml
        for shape in slide.iter("sp"):
            if _placeholder(shape) in _TITLES:
                self.out.heading(1, self._all_words(shape), self._number)
        before = len(self.out)
        self._write_group(slide.findall("cSld/spTree/*"), set())
        only_pictures = len(self.out) == before and slide.find(".//pic") is not None
        for shape in self.entry.find_in("notesSlide", ".//sp"):
            if _placeholder(shape) == "body":
                self._write_text(shape, set(), bulleted=False)
        return self._complete and not only_pictures and slide.find(".//spTree/AlternateContent") is None

    def _write_group(self, shapes: Sequence[Element], outer_headings: set[Element]) -> None:
        for stack, headings in reading_order([self._placed(shape) for shape in shapes if _has_content(shape)]):
            for shape in stack:
                self._write_shape(shape.xml, headings or outer_headings)

    def _placed(self, shape: Element) -> Shape:
        """A shape with its own frame, or else the one that it inherits."""
        frames = (frame for each in (shape, *self._patterns(shape)) for frame in each.iter("xfrm"))
        frame = next(filter(len, frames), shape)
        edges = (("off", "y"), ("off", "x"), ("ext", "cy"), ("ext", "cx"))
        return Shape(shape, *(number_at(frame, *edge) for edge in edges))

    def _patterns(self, shape: Element) -> Iterator[Element]:
        """The shapes of the layout and the master that a placeholder inherits from."""
        index, role = value_at(shape, "*/nvPr/ph", "idx"), _placeholder(shape)
        for layout in self.entry.related("slideLayout") if role else ():
            yield from (each for each in layout.xml.iter("sp") if value_at(each, "*/nvPr/ph", "idx") == index)
            yield from (each for each in layout.find_in("slideMaster", ".//sp") if _placeholder(each) == role)

    def _write_shape(self, shape: Element, headings: set[Element]) -> None:
        if shape.tag == "grpSp":
            self._write_group(list(shape), headings)
        elif shape.tag == "sp":
            self._write_text(shape, headings, bulleted=_placeholder(shape) in ("body", "obj"))
        elif rows := shape.findall("graphic//tbl/tr"):
            write_boxes(self.out, list(map(self._boxes, rows)), [self._number] * len(rows))
        elif chart := value_at(shape, "graphic//chart", "r:id"):
            self._complete &= write_chart(self.out, self.entry.linked(chart).xml, self._number)
        else:
            self._complete = False

    def _write_text(self, shape: Element, headings: set[Element], bulleted: bool) -> None:
        """In a column with `headings`, each is an item and the rest stand under them, apart from the next column."""
        counts: dict[int, int] = {}
        for paragraph in filter(shape_text, shape.iter("p")):
            level = number_at(paragraph, "pPr", "lvl")
            label = _next_label(paragraph, level, counts)
            depth = 0 if paragraph in headings else level + bool(headings)
            if any((bulleted, headings, level, label)):
                self.out.item(self._words(paragraph), self._number, depth, label)
            else:
                self.out.paragraph(self._words(paragraph), self._number)

    def _boxes(self, row: Element) -> list[Box]:
        cells = (cell for cell in row.iterfind("tc") if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))))
        return [
            Box.of(self._all_words(cell), self._number, int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
            for cell in cells
        ]

    def _all_words(self, shape: Element) -> str:
        return " ".join(map(self._words, shape.iter("p")))

    def _words(self, paragraph: Element) -> str:
        return joined_runs(self._run(run) for run in paragraph if run.tag in ("r", "fld", "br"))

    def _run(self, run: Element) -> Run:
        look = next(run.iter("rPr"), run)
        text = run.findtext("t", " ") if look.get("strike", "noStrike") == "noStrike" else ""
        text = re.sub("[\uf020-\uf0ff]", lambda symbol: as_drawn(symbol[0], value_at(look, "sym", "typeface")), text)
        height = float(look.get("baseline", "0").rstrip("%"))
        position = "superscript" if height > 0 else "subscript" * bool(height)
        address = self.entry.target(value_at(look, "hlinkClick", "r:id")) * self._with_links
        return Run(text, position, value_at(look, "latin", "typeface"), address)


def _next_label(paragraph: Element, level: int, counts: dict[int, int]) -> str:
    """A paragraph's automatic number, such as "2." or "(b)". `counts` has the last number at each level."""
    number = counts.get(level, number_at(paragraph, "pPr/buAutoNum", "startAt", default=1) - 1) + 1
    for deeper in range(level, _DEEPEST + 1):
        counts.pop(deeper, None)
    if not (style := text_at(paragraph, "pPr/buAutoNum", "type")):
        return ""
    counts[level] = number
    return "(" * ("Both" in style) + list_number(number, style) + (")" if "Paren" in style else ".")
