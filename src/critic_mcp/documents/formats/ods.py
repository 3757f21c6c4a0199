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


def _is_hidden(line: Element) -> bool:
    return line.get("visibility", "visible") != "visible"


def _text_position(style: dict[str, str]) -> str:
    height = style.get("text-position") or "0"
    return "" if height[0] == "0" else "subscript" if height.startswith(("sub", "-")) else "superscript"


def _strikes_out(style: dict[str, str]) -> bool:
    return style.get("text-line-through-style", "none") != "none"


class _Reader:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self._styles: dict[str | None, dict[str, str]] = defaultdict(dict)
        """The attributes of each style and of its parts, and under "text" the text that it shows."""
        self._sheet, self._rows, self._column_styles = Sheet(None), 0, list[str | None]()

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
            self._sheet, self._rows, self._column_styles = Sheet(None), 0, []

    def _add_columns(self, element: Element) -> None:
        columns = range(_WIDEST)[len(self._column_styles) :][: int(element.get("number-columns-repeated", 1))]
        self._column_styles += [element.get("default-cell-style-name")] * len(columns)
        self._sheet.hidden_columns.update(columns if _is_hidden(element) else ())

    def _add_rows(self, element: Element) -> None:
        rows = range(self._rows, self._rows + int(element.get("number-rows-repeated", 1)))
        self._rows = rows.stop
        if cells := dict(self._cells(element, rows.start)):
            check_size(rows.stop, max(cells) + 1)
            for number in rows:
                self._sheet.add_row(number, cells)
            self._sheet.hidden_rows.update(rows if _is_hidden(element) else ())

    def _cells(self, row: Element, number: int) -> Iterator[tuple[int, str]]:
        """The column and text of each filled cell. Merges, totals and errors are noted in the sheet."""
        column = 0
        for cell in row:
            repeats = int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "error":
                self._sheet.valueless.append((number, column))
            elif cell.tag == "table-cell" and (text := self._text(cell, column)):
                yield from dict.fromkeys(range(_WIDEST)[column : column + repeats], text).items()
                down, across = int(cell.get("number-rows-spanned", 1)), int(cell.get("number-columns-spanned", 1))
                if down * across > 1:
                    self._sheet.merges.append((range(number, number + down), range(column, column + across)))
                if "formula" in cell.attrib and sums_up(cell.attrib["formula"], column):
                    self._sheet.totals.add((number, column))
            column += repeats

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
            position = _text_position(style)
            yield Run(element.text or ("" if len(element) else " "), position)  # Spaces and tabs are empty elements.
            for child in element:
                yield from self._runs(child)
                yield Run(child.tail or "", position)
