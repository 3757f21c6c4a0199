"""Excel 97-2003 workbooks. xlrd gives their formats and saved values, but not their formulas."""

import io
from itertools import pairwise
from typing import Any

import xlrd

from critic_mcp.documents.formats.document import PROTECTED, Document
from critic_mcp.documents.formats.sheets import Sheet, check_size, read_sheets
from critic_mcp.documents.formats.stored import as_formatted
from critic_mcp.documents.formats.typography import as_drawn, joined_runs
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
    sheet = Sheet(own.name)
    sheet.merges = [(range(*edges[:2]), range(*edges[2:])) for edges in own.merged_cells]
    sheet.hidden_rows = {row for row, about in own.rowinfo_map.items() if about.hidden}
    sheet.hidden_columns = {column for column, about in own.colinfo_map.items() if about.hidden}
    for row, kinds in enumerate(map(own.row_types, range(own.nrows))):
        sheet.rows.append([_cell_text(own, row, column) for column in range(len(kinds))])
        sheet.valueless += ((row, column) for column, kind in enumerate(kinds) if kind == xlrd.XL_CELL_ERROR)
    return sheet


def _cell_text(own: Any, row: int, column: int) -> str:
    book, cell = own.book, own.cell(row, column)
    style = book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_TEXT:
        changes = [(0, style.font_index), *own.rich_text_runlist_map.get((row, column), ()), (None, 0)]
        runs = ((book.font_list[font], cell.value[start:end]) for (start, font), (end, _) in pairwise(changes))
        seen = ((font.escapement, as_drawn(text, font.name)) for font, text in runs if not font.struck_out)
        return joined_runs((_POSITIONS.get(position, ""), text) for position, text in seen).strip()
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).lower()
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) or book.font_list[style.font_index].struck_out:
        return ""
    number_format = getattr(book.format_map.get(style.format_key), "format_str", None)
    return as_formatted(cell.value, number_format or "y-m-d" * (cell.ctype == xlrd.XL_CELL_DATE), bool(book.datemode))
