"""Excel 97-2003 workbooks. xlrd gives their formats and saved values, but not their formulas."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from critic_mcp.documents.formats.document import PROTECTED, Document
from critic_mcp.documents.formats.sheets import Sheet, check_size, read_sheets
from critic_mcp.documents.formats.stored import as_formatted
from critic_mcp.documents.formats.typography import Run, joined_runs
from critic_mcp.errors import UnreadableError

_POSITIONS = {1: "superscript", 2: "subscript"}


def read(data: bytes, with_links: bool) -> Document:
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(PROTECTED) from None
        raise
    return read_sheets([Sheet(own.name, hidden=True) if own.visibility else _sheet(own) for own in book.sheets()])


def _sheet(own: Any) -> Sheet:
    check_size(own.nrows, own.ncols)
    sheet = Sheet(own.name, hidden_rows=_hidden(own.rowinfo_map), hidden_columns=_hidden(own.colinfo_map))
    sheet.merges = [(range(*edges[:2]), range(*edges[2:])) for edges in own.merged_cells]
    for row, kinds in enumerate(map(own.row_types, range(own.nrows))):
        sheet.rows.append([_shown_in(own, row, column) for column in range(len(kinds))])
        sheet.valueless += ((row, column) for column, kind in enumerate(kinds) if kind == xlrd.XL_CELL_ERROR)
    return sheet


def _hidden(lines: dict[int, Any]) -> set[int]:
    return {place for place, about in lines.items() if about.hidden}


def _shown_in(own: Any, row: int, column: int) -> str:
    book, cell = own.book, own.cell(row, column)
    style = book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_TEXT:
        fonts = [(0, style.font_index), *own.rich_text_runlist_map.get((row, column), ())]
        return joined_runs(_font_runs(cell.value, fonts, book)).strip()
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).lower()
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) or book.font_list[style.font_index].struck_out:
        return ""
    number_format = getattr(book.format_map.get(style.format_key), "format_str", None)
    return as_formatted(cell.value, number_format or "y-m-d" * (cell.ctype == xlrd.XL_CELL_DATE), bool(book.datemode))


def _font_runs(text: str, fonts: list[tuple[int, int]], book: Any) -> Iterator[Run]:
    """`fonts` has the offset at which each font starts, and its number."""
    for (start, number), (end, _) in pairwise([*fonts, (len(text), 0)]):
        if not (font := book.font_list[number]).struck_out:
            yield Run(text[start:end], _POSITIONS.get(font.escapement, ""), font.name)
