"""Read a user's file as text or Markdown, remembering where each line came from."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from critic_mcp.documents.formats import converters as formats
from critic_mcp.errors import UnreadableError

SUFFIXES = frozenset({".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".xhtml", ".pdf", ".docx"})
MAX_BYTES = 50_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class Sheet:
    """A whole file, or one page of it."""

    text: str
    page: int | None = None
    lines: list[int] | None = None
    """The file's line for each line of `text`, where a conversion made them differ."""


def read_file(path: Path, with_links: bool = False) -> list[Sheet]:
    """Raises `UnreadableError` with the cause. `with_links` keeps the targets of links in HTML and DOCX."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadableError((error.strerror or "it cannot be opened").lower()) from None
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"it is over {MAX_BYTES // 1_000_000} MB; split it")
    return read_bytes(data, path.suffix.lower(), with_links)


def read_bytes(data: bytes, suffix: str, with_links: bool) -> list[Sheet]:
    """The content decides the format where it can, since a file may be misnamed or come through a pipe."""
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        return [Sheet(text, number) for number, text in enumerate(formats.from_pdf(data), 1)]
    if suffix == ".docx" or data.startswith(b"PK\x03\x04"):
        converted = formats.from_docx(data, with_links)
    else:
        text = decode(data)
        if "htm" not in suffix and not re.match(r"\s*<(?:!doctype html|html)\b", text, re.I):
            return [Sheet(text)]
        converted = formats.from_html(text, with_links)
    return [Sheet("\n".join(converted.lines), lines=converted.places)]


def decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:4096]
    if head.count(0) > len(head) / 4:
        text = data.decode("utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be", errors="replace")
    else:
        text = _decode_unmarked(data)
    if len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", text[:4096])) > len(text[:4096]) / 50:
        raise UnreadableError("it is not text; save it as UTF-8")
    return text


def _decode_unmarked(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    mended = data.decode(errors="replace")
    if mended.count("\ufffd") * 2 < len(re.findall(r"[^\x00-\x7f]", mended)):
        return mended
    # Detectors often mistake short Western text. It is known by its accents coming singly, among plain letters.
    accents = re.findall(rb"[\x80-\xff]+", data)
    if sum(map(len, accents)) < 2 * len(accents) and not re.search(rb"[\x81\x8d\x8f\x90\x9d]", data):
        return data.decode("cp1252")
    from charset_normalizer import from_bytes

    guess = from_bytes(data).best()
    return str(guess) if guess else data.decode("cp1252", errors="replace")
