"""PDF as paragraphs and tables. pdfplumber gives words and rules; a PDF itself has no paragraphs to give."""

import io
import logging
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.utils import decode_text
from pypdfium2 import PdfDocument

from critic_mcp.documents.formats.document import PROTECTED, Document, enumerated
from critic_mcp.documents.formats.pdf_lines import Line, Word, lines_of
from critic_mcp.documents.formats.pdf_prose import write_pages
from critic_mcp.documents.formats.pdf_tables import Table, aligned_tables, ruled_table
from critic_mcp.documents.formats.pdf_words import form_fields, seen_words
from critic_mcp.documents.formats.writing import Markdown, escape
from critic_mcp.errors import UnreadableError

MOST_PAGES = 2000
_MOST_RULES = 2000
"""More than this is a drawing, and finding their crossings takes quadratic time."""


def read(data: bytes, with_links: bool) -> Document:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    pages: list[list[Line | Table]] = []
    scanned, garbled = list[int](), list[int]()
    out, fields = Markdown(), Markdown()
    with _opened(data) as pdf, PdfDocument(data) as viewer:
        if len(pdf.pages) > MOST_PAGES:
            raise UnreadableError(f"it has over {MOST_PAGES:,} pages; split it")
        for number, page in enumerate(pdf.pages, 1):
            words = seen_words(page, viewer)
            scanned += [number] * _is_a_picture(page, words)
            garbled += [number] * (sum("\ufffd" in word.text for word in words) * 20 > len(words))
            pages.append(list(_lay_out(page, number, words)))
            _write_fields(fields, page, number)
            page.close()
    if not any(pages):
        raise UnreadableError("it has no text, so it may be a scan; run OCR on it")
    write_pages(out, pages)
    out.extend(fields)
    faults = {"{} went unread, being scanned or drawn": scanned, "some letters on {} could not be read": garbled}
    warnings = [f"{fault.format(enumerated('page', at))}; run OCR on the file" for fault, at in faults.items() if at]
    return Document([out.part("page")], warnings)


def _opened(data: bytes) -> Any:
    try:
        return pdfplumber.open(io.BytesIO(data))
    except Exception as error:
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise UnreadableError(PROTECTED) from None
        raise


def _is_a_picture(page: Any, words: list[Word]) -> bool:
    """Whether a page's content is scanned or drawn. A scan may carry a stamp or a page number as text."""
    if not words:
        return bool(page.images or page.curves)
    covered = sum(image["width"] * image["height"] for image in page.images)
    return len(words) < 15 and bool(covered > page.width * page.height / 2)


def _lay_out(page: Any, number: int, words: list[Word]) -> Iterator[Line | Table]:
    owners: dict[Word, Table] = {}
    for found in page.find_tables() if words and 4 < len(page.edges) < _MOST_RULES else ():
        owners |= ruled_table(found.cells, words, number)
    given: set[Table] = set()
    for table, run in groupby(words, owners.get):
        if table is None:
            yield from aligned_tables(lines_of(list(run), number))
        elif table not in given:
            given.add(table)
            yield table


def _write_fields(out: Markdown, page: Any, number: int) -> None:
    for _, field in form_fields(page):
        name, value = field["TU"] or field["T"], field["V"]
        if isinstance(name, bytes) and isinstance(value, bytes) and value:
            out.paragraph(escape(f"{decode_text(name)}: {decode_text(value)}"), number)
