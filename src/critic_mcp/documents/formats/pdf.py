"""PDF as paragraphs and tables. pdfplumber gives words and rules; a PDF itself has no paragraphs to give."""

import io
import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from critic_mcp.documents.formats.document import Document, listed
from critic_mcp.documents.formats.pdf_lines import Line, Word, lines_of
from critic_mcp.documents.formats.pdf_prose import write_pages
from critic_mcp.documents.formats.pdf_tables import Table, aligned_tables, ruled_table
from critic_mcp.documents.formats.writing import Markdown, escape
from critic_mcp.errors import UnreadableError

MOST_PAGES = 2000
_MOST_RULES = 2000
"""More than this is a drawing, and finding their crossings takes quadratic time."""
_NO_CHARACTER = re.compile(r"\(cid:\d+\)")


def read(data: bytes, with_links: bool) -> Document:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    pages: list[list[Line | Table]] = []
    scanned, garbled = [], []
    fields: list[tuple[str, int]] = []
    with _opened(data) as pdf:
        if len(pdf.pages) > MOST_PAGES:
            raise UnreadableError(f"it has over {MOST_PAGES:,} pages; split it")
        for number, page in enumerate(pdf.pages, 1):
            words = _words(page)
            if _is_a_picture(page, words):
                scanned.append(number)
            if sum("\ufffd" in word.text for word in words) * 20 > len(words):
                garbled.append(number)
            pages.append(_lay_out(page, number, words))
            fields += ((field, number) for field in _filled_fields(page))
            page.close()
    if not any(pages):
        raise UnreadableError("it has no text, so it may be a scan; run OCR on it")
    out = Markdown()
    write_pages(out, pages)
    for field, number in fields:
        out.paragraph(field, number)
    document = Document([out.part("page")])
    if scanned:
        document.warnings.append(f"{listed('page', scanned)} went unread, being scanned or drawn; run OCR on the file")
    if garbled:
        document.warnings.append(f"some letters on {listed('page', garbled)} could not be read; run OCR on the file")
    return document


def _opened(data: bytes) -> Any:
    try:
        return pdfplumber.open(io.BytesIO(data))
    except Exception as error:
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise UnreadableError("it is protected by a password; save a copy without one") from None
        raise


def _words(page: Any) -> list[Word]:
    """In the order in which they were drawn, which keeps columns of text apart."""
    found = page.extract_words(use_text_flow=True, extra_attrs=["size"], x_tolerance_ratio=0.15)
    strokes = sorted(
        (stroke["top"], stroke["x0"], stroke["x1"]) for stroke in (*page.lines, *page.rects) if stroke["height"] < 2
    )
    words: list[Word] = []
    for raw in found:
        text = escape(_NO_CHARACTER.sub("\ufffd", raw["text"]).replace("\xad", "-"))
        size = raw["height"] if raw["upright"] else raw["width"]
        word = Word(text, raw["x0"], raw["x1"], raw["top"], raw["bottom"], max(size, 1))
        if not raw["upright"]:  # Read in the frame of a sheet that has been turned.
            word = Word(text, -word.bottom, -word.top, word.left, word.right, word.size)
        if text and not (raw["upright"] and _is_struck(word, strokes)):
            words.append(word)
    return words


def _is_struck(word: Word, strokes: list[tuple[float, float, float]]) -> bool:
    first = bisect_left(strokes, (word.top + 0.35 * word.size,))
    last = bisect_right(strokes, (word.top + 0.65 * word.size,))
    return any(
        min(right, word.right) - max(left, word.left) > 0.6 * (word.right - word.left)
        for _, left, right in strokes[first:last]
    )


def _is_a_picture(page: Any, words: list[Word]) -> bool:
    """A scan may carry a stamp or a page number as text."""
    if not words:
        return bool(page.images or page.curves)
    covered = sum(image["width"] * image["height"] for image in page.images)
    return len(words) < 15 and bool(covered > page.width * page.height / 2)


def _lay_out(page: Any, number: int, words: list[Word]) -> list[Line | Table]:
    drawn = page.find_tables() if words and 4 < len(page.edges) < _MOST_RULES else ()
    owners: dict[int, Table] = {}
    for found in drawn:
        if ruled := ruled_table(found.cells, words, number):
            owners |= dict.fromkeys(map(id, ruled[1]), ruled[0])
    items: list[Line | Table] = []
    loose: list[Word] = []
    for word in words:
        table = owners.get(id(word))
        if table is None:
            loose.append(word)
        elif table not in items:
            items += (*aligned_tables(lines_of(loose, number)), table)
            loose = []
    return items + aligned_tables(lines_of(loose, number))


def _filled_fields(page: Any) -> Iterator[str]:
    for reference in resolve1(page.page_obj.annots) or ():
        field = resolve1(reference) or {}
        name, value = resolve1(field.get("TU") or field.get("T")), resolve1(field.get("V"))
        if isinstance(name, bytes) and isinstance(value, bytes) and value:
            yield escape(f"{decode_text(name)}: {decode_text(value)}")
