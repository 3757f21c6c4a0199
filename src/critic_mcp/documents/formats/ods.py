"""OpenDocument spreadsheets. Each cell states its own type, which Calamine drops, along with merged cells."""

from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element, iterparse

from critic_mcp.documents.formats.archives import MOST_SHEET_TEXT, open_archive
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.sheets import Merge, Sheet, check_size, read_sheets
from critic_mcp.documents.formats.values import Exact, shown
from critic_mcp.errors import UnreadableError

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)


def read(data: bytes, with_links: bool) -> Document:
    sheets: list[Sheet] = []
    sheet, empty_rows = Sheet(None, []), 0
    unseen: set[str | None] = set()
    with open_archive(data, MOST_SHEET_TEXT) as archive, archive.open("content.xml") as xml:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise UnreadableError("it is protected by a password; save a copy without one")
        for _, element in iterparse(xml):
            if element.tag == f"{_STYLE}style" and any(map(_hides, element)):
                unseen.add(element.get(f"{_STYLE}name", ""))
            elif element.tag == f"{_TABLE}table-row":
                row = _row(element, len(sheet.rows) + empty_rows, sheet.merges, unseen)
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if row:
                    check_size(len(sheet.rows) + empty_rows + repeats, len(row))
                    sheet.rows += [[]] * empty_rows + [row] * repeats
                empty_rows = 0 if row else empty_rows + repeats
                element.clear()
            elif element.tag == f"{_TABLE}table":
                sheet.name, sheet.hidden = element.get(f"{_TABLE}name"), element.get(f"{_TABLE}style-name") in unseen
                sheets.append(sheet)
                sheet, empty_rows = Sheet(None, []), 0
    return read_sheets(sheets)


def _hides(properties: Element) -> bool:
    struck = properties.get(f"{_STYLE}text-line-through-style", "none") != "none"
    return struck or properties.get(f"{_TABLE}display") == "false"


def _row(element: Element, number: int, merges: list[Merge], unseen: set[str | None]) -> list[str]:
    """Without its empty last cells, of which a row declares thousands."""
    row: list[str] = []
    column = 0
    for cell in element:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if cell.tag == f"{_TABLE}table-cell" and (text := _shown(cell, unseen)):
            check_size(number + 1, column + repeats)
            row += [""] * (column - len(row)) + [text] * repeats
            down, across = (int(cell.get(f"{_TABLE}number-{name}-spanned", 1)) for name in ("rows", "columns"))
            if down * across > 1:
                merges.append(Merge(number, column, number + down - 1, column + across - 1))
        column += repeats
    return row


def _shown(cell: Element, unseen: set[str | None]) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    if cell.get(f"{_TABLE}style-name") in unseen:
        return ""
    if kind in ("float", "percentage", "currency"):
        number = shown(float(cell.get(f"{_OFFICE}value", "")), "0%" if kind == "percentage" else "")
        return Exact(f"{number} {cell.get(f'{_OFFICE}currency', '')}".strip())
    if kind == "date":
        return shown(datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", "")))
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "")
    return " ".join("".join(_words(paragraph, unseen)) for paragraph in cell.iterfind(f"{_TEXT}p"))


def _words(element: Element, unseen: set[str | None]) -> Iterator[str]:
    yield element.text or ("" if len(element) else " ")  # Spaces, tabs and line breaks are empty elements.
    for child in element:
        if child.get(f"{_TEXT}style-name") not in unseen:
            yield from _words(child, unseen)
        yield child.tail or ""
