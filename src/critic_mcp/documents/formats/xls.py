"""Excel 97-2003 workbooks. Unlike Calamine, xlrd gives their number formats."""

import io
from typing import Any

import xlrd

from critic_mcp.documents.formats.document import Document, listed
from critic_mcp.documents.formats.sheets import Merge, Sheet, address, check_size, read_sheets
from critic_mcp.documents.formats.values import shown
from critic_mcp.errors import UnreadableError


def read(data: bytes, with_links: bool) -> Document:
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError("it is protected by a password; save a copy without one") from None
        raise
    sheets, errors = [], []
    for sheet in book.sheets():
        check_size(sheet.nrows, sheet.ncols)
        cells = [] if sheet.visibility else list(sheet.get_rows())
        merges = [Merge(top, left, below - 1, after - 1) for top, below, left, after in sheet.merged_cells]
        rows = [[_shown(book, cell) for cell in row] for row in cells]
        sheets.append(Sheet(sheet.name, rows, merges, hidden=bool(sheet.visibility)))
        errors += [
            f"{sheet.name}!{address(number, column)}"
            for number, row in enumerate(cells)
            for column, cell in enumerate(row)
            if cell.ctype == xlrd.XL_CELL_ERROR
        ]
    return read_sheets(sheets, [f"no value is saved for {listed('cell', errors)}; mend the errors"] if errors else [])


def _shown(book: Any, cell: Any) -> str:
    style = book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_ERROR or book.font_list[style.font_index].struck_out:
        return ""
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return shown(moment if cell.value >= 1 else moment.time())
    number_format = book.format_map.get(style.format_key)
    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
    return shown(value, (number_format and number_format.format_str) or "")
