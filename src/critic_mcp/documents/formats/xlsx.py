"""Excel workbooks. Calamine reads the values, but not the formats that make 0.314 a percentage."""

import io
import posixpath
from collections import defaultdict
from functools import cache
from typing import IO
from xml.etree.ElementTree import fromstring
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from critic_mcp.documents.formats.archives import MOST_SHEET_TEXT, open_archive
from critic_mcp.documents.formats.document import Document, listed
from critic_mcp.documents.formats.sheets import Merge, Sheet, address, check_size, read_sheets
from critic_mcp.documents.formats.values import shown

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_STRUCK = "struck out"


def read(data: bytes, with_links: bool) -> Document:
    sheets: list[Sheet] = []
    valueless: list[str] = []
    with open_archive(data, MOST_SHEET_TEXT) as archive, CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        paths, formats = _sheet_paths(archive), _formats(archive)
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                sheets.append(Sheet(about.name, [], hidden=True))
            elif about.typ == SheetTypeEnum.WorkSheet:
                survey = _Survey(formats)
                with archive.open(paths[about.name]) as xml:
                    survey.read(xml)
                sheets.append(_sheet(book, about.name, survey))
                valueless += (f"{about.name}!{address(*cell)}" for cell in survey.valueless)
    advice = "mend any errors, then recalculate and save the workbook"
    return read_sheets(sheets, [f"no value is saved for {listed('cell', valueless)}; {advice}"] if valueless else [])


class _Survey:
    """One pass over a sheet's XML for what Calamine leaves out. It comes first, as Calamine fills every cell."""

    def __init__(self, formats: dict[str, str]) -> None:
        self.formats: dict[int, dict[int, str]] = defaultdict(dict)
        self.valueless: dict[tuple[int, int], None] = {}
        self._by_style = formats
        self._row = self._column = self._widest = -1
        self._type = ""

    def read(self, xml: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(xml)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag == "c":
            name = attributes.get("r")
            self._column = _column(name.rstrip("0123456789")) if name else self._column + 1
            self._type = attributes.get("t", "")
            if self._type == "e":
                self.valueless[self._row, self._column] = None
            if number_format := self._by_style.get(attributes.get("s", "")):
                self.formats[self._row][self._column] = number_format
        elif tag in ("v", "is"):
            if self._column > self._widest:
                self._widest = self._column
            check_size(self._row + 1, self._widest + 1)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f" and self._type != "str":  # A formula may rightly give empty text.
            self.valueless[self._row, self._column] = None


def _sheet(book: CalamineWorkbook, name: str, survey: _Survey) -> Sheet:
    sheet = book.get_sheet_by_name(name)
    stored = sheet.to_python(skip_empty_area=False)
    rows = []
    for number, row in enumerate(stored):
        formats = survey.formats.get(number, {})
        rows.append(
            ["" if (own := formats.get(at, "")) is _STRUCK else shown(value, own) for at, value in enumerate(row)]
        )
    for row_number, column in list(survey.valueless):
        if row_number < len(stored) and stored[row_number][column : column + 1] not in ([], [""]):
            del survey.valueless[row_number, column]
    return Sheet(name, rows, [Merge(*first, *last) for first, last in sheet.merged_cell_ranges or ()])


@cache
def _column(letters: str) -> int:
    return (_column(letters[:-1]) + 1) * 26 + ord(letters[-1].upper()) - ord("A") if letters else -1


def _sheet_paths(archive: ZipFile) -> dict[str, str]:
    targets = {
        link.get("Id"): link.get("Target", "") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return {
        sheet.get("name", ""): posixpath.normpath(posixpath.join("xl", targets[target])).lstrip("/")
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for key, target in sheet.items()
        if key.endswith("}id")
    }


def _formats(archive: ZipFile) -> dict[str, str]:
    """The number format of each cell style that has one."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN | {
        code.get("numFmtId", ""): code.get("formatCode", "") for code in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    struck = {
        str(number)
        for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        for strike in font.iterfind("{*}strike")
        if strike.get("val") not in ("0", "false")
    }
    return {
        str(number): _STRUCK if style.get("fontId") in struck else codes.get(style.get("numFmtId", ""), "")
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }
