"""CSV and TSV, with whichever delimiter the file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from critic_mcp.documents.formats.document import Document, enumerated
from critic_mcp.documents.formats.sheets import Sheet, read_sheets
from critic_mcp.documents.formats.text import decode_data
from critic_mcp.documents.formats.writing import MAY_NEED_ESCAPING, escape
from critic_mcp.errors import UnreadableError

_DELIMITERS = "\t;,|"
"""On a tie the earlier wins: commas turn up inside values far more often than tabs and semicolons do."""
_ONE_COLUMN = re.compile(r"[^,;\t|\r\n]+(?:[\r\n]++-?[\d.]*+,?\d*+)+")
"""A header with no comma, above figures with decimal commas."""
_LINE_ENDS = "\r\n"
_SAMPLE = 200
_END = "\ue000"


def read(data: bytes, with_links: bool) -> Document:
    text, delimiter = _with_delimiter(decode_data(data))
    sheet = Sheet(None, decimal_mark="." if delimiter == "," else "")
    tidy = _tidied_cell if '="' in text or MAY_NEED_ESCAPING.search(text) else str.strip
    shared: dict[str, str] = {}
    # The mark comes back as a row of its own, unless a quotation mark was left open.
    for line, row in _numbered_rows(f"{text.rstrip(_LINE_ENDS)}\n{_END}", delimiter):
        cells = list(map(tidy, row))
        sheet.rows.append(list(map(shared.setdefault, cells, cells)))  # Equal values then take memory once.
        sheet.lines.append(line)
    last_line = sheet.lines.pop()
    if sheet.rows.pop() != [_END]:
        raise UnreadableError(f"line {last_line} opens a quotation mark that is never closed; close or double it")
    overfull = list(_fit_rows(sheet, delimiter, _usual_width(text, delimiter)[1]))
    advice = f"went unread, having more values than columns; put values that contain {delimiter!r} in quotation marks"
    return read_sheets([sheet], [f"{enumerated('line', overfull)} {advice}"] if overfull else [])


def _with_delimiter(text: str) -> tuple[str, str]:
    """The text without Excel's "sep=;", and its delimiter."""
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.I):
        return text[declared.end() :], declared[1]
    if _ONE_COLUMN.fullmatch(text[:5000]):
        return text, ";"
    return text, max(_DELIMITERS, key=lambda mark: _usual_width(text, mark)[0])


def _tidied_cell(cell: str) -> str:
    return escape(cell[2:-1] if cell[:2] == '="' else cell).strip()  # ="007" keeps its zeros.


def _fit_rows(sheet: Sheet, delimiter: str, width: int) -> Iterator[int]:
    """Makes each comment one cell again. Gives the lines that have too many values, and blanks those values."""
    in_table = False
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        if width == 1 or (not in_table and "".join(row[:1]).startswith("# ")):
            row[:] = [delimiter.join(row)]
        elif in_table and any(row[width:]):
            yield line
            row[1:] = ["?"] * (width - 1)  # Its values would stand under the wrong headers.
        in_table = len(row) == width or (in_table and bool(row))


def _numbered_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise UnreadableError(
            f"line {line} starts a value of over {csv.field_size_limit():,} characters; look for an open quotation mark"
        ) from None


def _usual_width(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the usual number of cells, and that number."""
    rows = [row for _, row in islice(_numbered_rows(text[:100_000], delimiter), _SAMPLE) if len(row) > 1]
    if not rows:
        return 0, 1
    width, count = Counter(map(len, rows)).most_common(1)[0]
    # Rows may leave out their empty last cells, so a wider header counts.
    header = next(row for row in rows if len(row) >= width)
    return count, len(header) if all(header[width:]) else width
