"""Excel workbooks, with the number formats, formulas and hidden rows that decide what a reader sees."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, iterparse

from critic_mcp.documents.formats.archives import (
    MOST_SHEET_TEXT,
    Entry,
    is_on,
    main_entry,
    text_at,
    value_at,
    without_namespaces,
)
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.sheets import Sheet, read_sheets, sums_up
from critic_mcp.documents.formats.stored import as_formatted
from critic_mcp.documents.formats.typography import Run, as_drawn, joined_runs
from critic_mcp.documents.formats.writing import escape

_BUILT_IN = (
    dict.fromkeys(map(str, (*range(14, 18), 22, *range(27, 32), 36, *range(50, 59))), "y-m-d")
    | dict.fromkeys(map(str, (*range(18, 22), *range(32, 36), 45, 46, 47)), "h:mm")
    | {"9": "0%", "10": "0%"}
)
"""The number formats that a file names only by their id."""
_WIDEST = 16_384


def read(data: bytes, with_links: bool) -> Document:
    book = main_entry(data, MOST_SHEET_TEXT)
    reader = _Reader(book)
    sheets = [Sheet(each.get("name"), hidden=each.get("state", "visible") != "visible") for each in reader.listed]
    for sheet, each in zip(sheets, reader.listed, strict=True):
        if not sheet.hidden:
            reader.fill(sheet, book.linked(each.get("r:id")))
    return read_sheets(sheets)


class _Reader:
    def __init__(self, book: Entry) -> None:
        self.listed = book.xml.findall("sheets/sheet")
        self._from_1904 = is_on(value_at(book.xml, "workbookPr[@date1904]", "date1904"))
        self._strings = [_rich_text(text) for entry in book.related("sharedStrings") for text in _streamed(entry, "si")]
        codes = {code.get("numFmtId"): code.get("formatCode", "") for code in book.find_in("styles", "numFmts/numFmt")}
        fonts = dict(enumerate(book.find_in("styles", "fonts/font")))
        self._styles: dict[str, tuple[str, str | None, bool]] = {}
        """Each cell style's number format, its font, and whether it strikes out."""
        for number, style in enumerate(book.find_in("styles", "cellXfs/xf")):
            code, font = style.get("numFmtId", ""), fonts.get(int(style.get("fontId", 0)), style)
            number_format = codes.get(code, _BUILT_IN.get(code, ""))
            self._styles[str(number)] = number_format, value_at(font, "name"), is_on(value_at(font, "strike"))

    def fill(self, sheet: Sheet, entry: Entry) -> None:
        number = -1
        for element in _streamed(entry, "row", "col", "mergeCell"):
            hidden = is_on(element.get("hidden"))
            if element.tag.endswith("row"):
                number = int(element.get("r", number + 2)) - 1
                sheet.add_row(number, dict(self._cells(element, number, sheet)))
                sheet.hidden_rows.update([number] * hidden)
            elif element.tag.endswith("mergeCell"):
                sheet.merges.append(_cell_ranges(element.get("ref", "")))
            elif hidden:
                sheet.hidden_columns.update(range(_WIDEST)[int(element.get("min", 1)) - 1 : int(element.get("max", 0))])

    def _cells(self, row: Element, number: int, sheet: Sheet) -> Iterator[tuple[int, str]]:
        """The column and text of each filled cell. Totals and cells with no value are noted in the sheet."""
        prefix, column = row.tag.removesuffix("row"), -1
        for cell in row.findall(f"{prefix}c"):
            column = _column_number(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
            value, formula, kind = cell.findtext(f"{prefix}v", ""), cell.findtext(f"{prefix}f"), cell.get("t", "n")
            if formula and sums_up(formula, column):
                sheet.totals.add((number, column))
            if kind == "e" or (formula is not None and not value and kind != "str"):  # A formula may give empty text.
                sheet.valueless.append((number, column))
            elif text := self._text(cell, kind, value):
                yield column, text

    def _text(self, cell: Element, kind: str, value: str) -> str:
        number_format, font, is_struck = self._styles.get(cell.get("s", "0"), ("", None, False))
        if is_struck or not (value or kind == "inlineStr"):
            return ""
        if kind == "n":
            return as_formatted(float(value), number_format, self._from_1904)
        if kind == "b":
            return str(is_on(value)).lower()
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.iterfind("{*}is")))
        return as_drawn(self._strings[int(value)], font) if kind == "s" else escape(value.removesuffix("T00:00:00"))


def _streamed(entry: Entry, *names: str) -> Iterator[Element]:
    """The elements with these names. Each is cleared after use, since a sheet may be too large to hold as a tree."""
    endings = tuple(f"}}{name}" for name in names)
    with entry.open() as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith(endings):
                yield element
                element.clear()


def _rich_text(element: Element) -> str:
    """A string's words, with its raised runs raised and its struck runs left out."""
    plain = without_namespaces(element).findtext("t", "")
    if len(element) == 1 and plain and "_x" not in plain:  # As most strings are.
        return escape(plain).strip()
    return joined_runs(map(_styled, [element, *element.findall("r")])).strip()


def _styled(run: Element) -> Run:
    text = re.sub("_x00[01][0-9A-F]_", " ", run.findtext("t", ""))  # _x000D_ is a carriage return.
    seen = "" if is_on(value_at(run, "rPr/strike")) else text
    return Run(seen, text_at(run, "rPr/vertAlign"), value_at(run, "rPr/rFont"))


def _cell_ranges(cells: str) -> tuple[range, range]:
    """The rows and columns of a range such as "A1:D2"."""
    corners = re.findall(r"([A-Z]+)\$?(\d+)", cells)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return range(int(top) - 1, int(bottom)), range(_column_number(left), _column_number(right) + 1)


@cache
def _column_number(letters: str) -> int:
    return (_column_number(letters[-3:-1]) + 1) * 26 + ord(letters[-1].upper()) - ord("A") if letters else -1
