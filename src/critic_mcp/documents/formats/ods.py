"""OpenDocument spreadsheets, in which each cell states its own type."""

import math
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from critic_mcp.documents.formats.archives import MOST_SHEET_TEXT, open_archive, without_namespaces
from critic_mcp.documents.formats.document import PROTECTED, Document
from critic_mcp.documents.formats.sheets import Sheet, check_size, read_sheets, sums_up
from critic_mcp.documents.formats.stored import as_formatted
from critic_mcp.documents.formats.typography import Run, joined_runs
from critic_mcp.documents.formats.values import Exact
from critic_mcp.errors import UnreadableError

_WIDEST = 16_384


def read(data: bytes, with_links: bool) -> Document:
    archive, reader = open_archive(data, MOST_SHEET_TEXT), _Reader()
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError(PROTECTED)
    for name in sorted({"styles.xml", "content.xml"} & set(archive.namelist()), reverse=True):
        with archive.open(name) as xml:
            for _, element in iterparse(xml):
                reader.take(element)
    return read_sheets(reader.sheets)


def _strikes_out(style: dict[str, str]) -> bool:
    return style.get("text-line-through-style", "none") != "none"


class _Reader:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self._styles: dict[str | None, dict[str, str]] = defaultdict(dict)
        """The attributes of each style and of its parts, and under "text" the text that it shows."""
        self._sheet, self._empty_rows, self._column_styles = Sheet(None), 0, list[str | None]()

    def take(self, element: Element) -> None:
        """Takes in each element as it ends, since a sheet may be too large to hold as a tree."""
        name = element.tag.rpartition("}")[2]
        if name in ("style", "number-style", "currency-style"):
            style = {key: value for part in without_namespaces(element).iter() for key, value in part.items()}
            self._styles[element.get("name", "")] = style | {"text": "".join(element.itertext()).strip()}
        elif name == "table-column":
            self._add_columns(without_namespaces(element))
        elif name == "table-row":
            self._add_rows(without_namespaces(element))
            element.clear()
        elif name == "table":
            self._sheet.name = without_namespaces(element).get("name")
            self._sheet.hidden = self._styles[element.get("style-name")].get("display") == "false"
            self.sheets.append(self._sheet)
            self._sheet, self._empty_rows, self._column_styles = Sheet(None), 0, []

    def _add_columns(self, element: Element) -> None:
        columns = range(_WIDEST)[len(self._column_styles) :][: int(element.get("number-columns-repeated", 1))]
        self._column_styles += [element.get("default-cell-style-name")] * len(columns)
        self._sheet.hidden_columns.update(columns if element.get("visibility", "visible") != "visible" else ())

    def _add_rows(self, element: Element) -> None:
        number, repeats = len(self._sheet.rows) + self._empty_rows, int(element.get("number-rows-repeated", 1))
        if texts := self._row(element, number):
            check_size(number + repeats, len(texts))
            self._sheet.rows += [[]] * self._empty_rows + [texts.copy() for _ in range(repeats)]
            if element.get("visibility", "visible") != "visible":
                self._sheet.hidden_rows.update(range(number, number + repeats))
        self._empty_rows = 0 if texts else self._empty_rows + repeats

    def _row(self, element: Element, number: int) -> list[str]:
        """A row's texts without its empty last cells, of which it declares thousands."""
        texts, column = list[str](), 0
        for cell in element:
            repeats = int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "error":
                self._sheet.valueless.append((number, column))
            elif cell.tag == "table-cell" and (text := self._text(cell, column)):
                check_size(number + 1, column + repeats)
                texts += [""] * (column - len(texts)) + [text] * repeats
                down, across = int(cell.get("number-rows-spanned", 1)), int(cell.get("number-columns-spanned", 1))
                if down * across > 1:
                    self._sheet.merges.append((range(number, number + down), range(column, column + across)))
                if "formula" in cell.attrib and sums_up(cell.attrib["formula"], column):
                    self._sheet.totals.add((number, column))
            column += repeats
        return texts

    def _text(self, cell: Element, column: int) -> str:
        kind = cell.get("value-type")
        style = self._styles[cell.get("style-name", *self._column_styles[column : column + 1])]
        if _strikes_out(style):
            return ""
        if kind in ("float", "percentage", "currency"):
            number_format = "0%" if kind == "percentage" else self._number_format(style, cell.get("currency", ""))
            return as_formatted(float(cell.get("value", "")), number_format)
        if stored := cell.get("date-value") or cell.get("boolean-value"):
            return Exact(stored[:19].replace("T", " ").removesuffix(" 00:00:00"))
        return " ".join(joined_runs(self._runs(paragraph)) for paragraph in cell.iterfind("p")).strip()

    def _number_format(self, style: dict[str, str], currency: str) -> str:
        """The style's scale and literal text, written as one of Excel's number formats."""
        whole = self._styles[style.get("data-style-name")]
        positive = self._styles[whole.get("apply-style-name")] or whole
        commas = round(math.log(float(positive.get("display-factor", 1)), 1000))
        return f'0{"," * commas}"{positive.get("text") or currency}"'

    def _runs(self, element: Element) -> Iterator[Run]:
        if not _strikes_out(style := self._styles[element.get("style-name")]):
            height = style.get("text-position") or "0"
            position = "" if height[0] == "0" else "subscript" if height.startswith(("sub", "-")) else "superscript"
            yield position, element.text or ("" if len(element) else " ")  # Spaces and tabs are empty elements.
            for child in element:
                yield from self._runs(child)
                yield position, child.tail or ""
