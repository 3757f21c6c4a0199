"""PowerPoint decks: each slide's title, text, tables, the figures behind its charts, and its notes."""

import io
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from pptx import Presentation

from critic_mcp.documents.formats import writing
from critic_mcp.documents.formats.archives import MOST_TEXT, open_archive
from critic_mcp.documents.formats.document import Document, listed
from critic_mcp.documents.formats.grids import box_of, write_table
from critic_mcp.documents.formats.values import shown
from critic_mcp.documents.formats.writing import Markdown, Row, escape

_FURNITURE = ("SLIDE_NUMBER", "DATE")
_BULLETED = ("BODY", "OBJECT")


def read(data: bytes, with_links: bool) -> Document:
    open_archive(data, MOST_TEXT).close()
    document = Document([])
    hidden, pictured = [], []
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        reader = _Slide(number, with_links)
        if not reader.read(slide):
            pictured.append(number)
        if reader.out:
            document.parts.append(reader.out.part("slide"))
    if hidden:
        document.warnings.append(f"the hidden {listed('slide', hidden)} went unread; unhide what should count")
    if pictured:
        advice = "give what matters as text or a table"
        document.warnings.append(f"a picture, diagram or object on {listed('slide', pictured)} went unread; {advice}")
    return document


def _in_reading_order(shapes: Any) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.element.find("*/{*}cNvPr").get("hidden") not in ("1", "true"):
            yield from _in_reading_order(shape.shapes) if hasattr(shape, "shapes") else (shape,)


class _Slide:
    def __init__(self, number: int, with_links: bool) -> None:
        self.out = Markdown()
        self._number, self._with_links = number, with_links

    def read(self, slide: Any) -> bool:
        """Whether all that matters was read. A picture beside text is taken to illustrate it."""
        title, complete = slide.shapes.title, True
        if title is not None and title.has_text_frame:
            self.out.heading(1, self._all_words(title.text_frame), self._number)
        before = len(self.out)
        for shape in _in_reading_order(slide.shapes):
            role = shape.placeholder_format.type.name if shape.is_placeholder else ""
            if shape.has_text_frame:
                if shape != title and role not in _FURNITURE:
                    self._text(shape.text_frame, bulleted=role in _BULLETED)
            elif getattr(shape, "has_table", False):
                self._table(shape.table)
            elif getattr(shape, "has_chart", False):
                complete &= self._chart(shape.chart)
            elif shape.element.tag.endswith("graphicFrame"):
                complete = False
        only_pictures = len(self.out) == before and slide.element.find(".//{*}pic") is not None
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            self._text(slide.notes_slide.notes_text_frame, bulleted=False)
        return complete and not only_pictures and slide.element.find(".//{*}spTree/{*}AlternateContent") is None

    def _text(self, frame: Any, bulleted: bool) -> None:
        for paragraph in frame.paragraphs:
            if bulleted or paragraph.level:
                self.out.item(self._words(paragraph), self._number, paragraph.level)
            else:
                self.out.paragraph(self._words(paragraph), self._number)

    def _all_words(self, frame: Any) -> str:
        return " ".join(map(self._words, frame.paragraphs))

    def _words(self, paragraph: Any) -> str:
        found = []
        for run in paragraph._p.content_children:  # `runs` would leave out fields and line breaks.
            words, look = escape(run.text.replace("\v", " ")), run.find("{*}rPr")
            if look is not None:
                if look.get("strike", "noStrike") != "noStrike":
                    continue
                if baseline := float(look.get("baseline", "0").rstrip("%")):
                    words = writing.superscript(words) if baseline > 0 else writing.subscript(words)
                if self._with_links and (click := look.find("{*}hlinkClick")) is not None and click.rId:
                    words = writing.link(words, paragraph.part.target_ref(click.rId))
            found.append(words)
        return "".join(found)

    def _table(self, table: Any) -> None:
        drawn = [
            [
                box_of(self._all_words(cell.text_frame), self._number, cell.span_width, cell.span_height)
                for cell in row.cells
                if not cell.is_spanned
            ]
            for row in table.rows
        ]
        write_table(self.out, drawn, [self._number] * len(drawn))

    def _chart(self, chart: Any) -> bool:
        """Whether the chart has categories, and so could be written as a table."""
        try:
            plots = [(plot, plot.categories.flattened_labels) for plot in chart.plots]
        except (ValueError, NotImplementedError):  # python-pptx knows only the common kinds.
            return False
        for title in chart._chartSpace.iterfind(".//{*}title"):  # The axes' titles too, since they give the units.
            self.out.paragraph(escape("".join(text.text or "" for text in title.iter("{*}t"))), self._number)
        for plot, labels in plots:
            names = [" ".join(label) for label in labels]
            if "y" in (plot._element.findtext(".//{*}cat//{*}formatCode") or "").lower():
                names = [shown(date(1899, 12, 30) + timedelta(float(name))) for name in names]
            columns = [["", *names]]
            for series in plot.series:
                number_format = series._element.findtext("{*}val//{*}formatCode") or ""
                values = [shown(value, number_format) for value in series.values]
                columns.append([series.name, *values, *[""] * len(names)])
            if names:
                header, *body = (Row(list(map(escape, row)), self._number) for row in zip(*columns, strict=False))
                self.out.table(header, body)
        return all(labels for _, labels in plots)
