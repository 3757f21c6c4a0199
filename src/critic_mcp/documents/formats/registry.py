"""Every format that is read. To add one, write a module with `read(data, with_links)` and list it in `FORMATS`."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import cast

from critic_mcp.documents.formats.document import PROTECTED, Document
from critic_mcp.errors import UnreadableError

MAX_BYTES = 50_000_000
_QUICK_BYTES = 100_000
_CAUSES: dict[type, str] = {
    RecursionError: "it is nested too deeply; flatten it",
    MemoryError: "it needs more memory than there is; split it",
}
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Format:
    module: str
    """Imported at first use, and its parser with it."""
    name: str
    suffixes: str
    prose: bool = False
    """Whether its files are drafts to check, and not only evidence."""
    quick: bool = False
    """Whether a small file is sure to be read at once: nothing in it is packed, and no native code parses it."""
    opening: bytes = b""
    entry: str = ""
    """The entry that marks a ZIP archive as being of this format."""

    def marks(self, data: bytes, entries: str) -> bool:
        """Whether a file's first bytes, or the names in its archive, show it to be of this format."""
        return data.startswith(self.opening) if self.opening else bool(self.entry) and self.entry in entries

    def read(self, data: bytes, with_links: bool) -> Document:
        reader = import_module(f"{__package__}.{self.module}")
        try:
            return cast(Document, reader.read(data, with_links))
        except UnreadableError:
            raise
        except Exception as error:  # Parsers raise many kinds of error for a damaged file.
            raise UnreadableError(_CAUSES.get(type(error), f"it is damaged or not {self.name}")) from error


_TEXT = Format("text", "text", ".txt .text .md .markdown .mdx .adoc .org .tex", prose=True, quick=True)
_HTML = Format("html", "HTML", ".html .htm .xhtml", prose=True, quick=True)
_CSV = Format("csv", "CSV", ".csv .tsv .tab", quick=True)
_XLS = Format("xls", "an XLS workbook", ".xls", opening=_OLE)
FORMATS = (
    _TEXT,
    _HTML,
    _CSV,
    _XLS,
    Format("rst", "reStructuredText", ".rst", prose=True, quick=True),
    Format("rtf", "RTF", ".rtf", prose=True, quick=True, opening=b"{\\rtf"),
    Format("pdf", "a PDF", ".pdf", prose=True, opening=b"%PDF-"),
    Format("docx", "a DOCX", ".docx .docm .dotx", prose=True, entry="word/document"),
    Format("pptx", "a PPTX", ".pptx .pptm", prose=True, entry="ppt/presentation.xml"),
    Format("xlsx", "an XLSX workbook", ".xlsx .xlsm .xltx", entry="xl/workbook.xml"),
    Format("ods", "an ODS spreadsheet", ".ods", entry="application/vnd.oasis.opendocument.spreadsheet"),
    Format("json", "JSON", ".json .jsonc .jsonl .ndjson", quick=True),
    Format("yaml", "YAML", ".yaml .yml"),
    Format("toml", "TOML", ".toml", quick=True),
    Format(
        "code",
        "source code",
        ".py .pyi .js .jsx .mjs .cjs .ts .tsx .go .rs .java .kt .scala .swift .c .h .cc .cpp .hpp .cs .rb .php .lua"
        " .dart .r .jl .ex .exs .hs .pl .sh .bash .zsh .ps1 .sql .proto .graphql .tf .ini .cfg .conf .properties .xml",
        quick=True,
    ),
)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes.split()}
_NOT_READ = {
    suffix: (name, instead)
    for name, suffixes, instead in (
        ("Word 97-2003", ".doc", "DOCX"),
        ("PowerPoint 97-2003", ".ppt .pps", "PPTX"),
        ("a binary Excel workbook", ".xlsb", "XLSX"),
        ("OpenDocument", ".odt .odp", "DOCX, PPTX or PDF"),
        ("Apple iWork", ".pages .numbers", "DOCX, XLSX or PDF"),
        ("an e-book", ".epub .mobi .djvu", "PDF or HTML"),
        ("mail", ".eml .msg .mbox", "PDF or text"),
        ("a Jupyter notebook", ".ipynb", "Markdown"),
        ("a data file", ".parquet .feather .sav .dta .mdb .accdb", "CSV"),
    )
    for suffix in suffixes.split()
}
_OTHER_OPENINGS = (
    (re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", re.S), "an image", "text, by OCR"),
    (re.compile(rb"PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!\x1a"), "an archive", "separate files"),
)
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.I)


def is_known(path: Path) -> bool:
    """Whether a folder's file is one to read. A file without a suffix may be a README."""
    return not path.suffix or path.suffix.lower() in _BY_SUFFIX


def is_prose(path: Path) -> bool:
    known = _BY_SUFFIX.get(path.suffix.lower())
    return bool(known and known.prose)


def why_not_read(suffix: str) -> str | None:
    """Why files with this suffix are not read, if they are documents that a user may expect to be; else None."""
    return _refusal(*_NOT_READ[suffix.lower()]) if suffix.lower() in _NOT_READ else None


def is_quick(path: Path) -> bool:
    with suppress(UnreadableError):
        data = _bytes_of(path, _QUICK_BYTES + 1)
        packed = data.startswith((_ZIP, _OLE))
        return len(data) <= _QUICK_BYTES and not packed and _format_of(data, path.suffix.lower()).quick
    return True


def read_file(path: Path, with_links: bool = False) -> Document:
    """The file's text. Raises `UnreadableError`. `with_links` keeps the addresses that a converted file links to."""
    return read_bytes(_bytes_of(path, MAX_BYTES + 1), path.suffix.lower(), with_links)


def read_bytes(data: bytes, suffix: str, with_links: bool = False) -> Document:
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"it is over {MAX_BYTES // 1_000_000} MB; split it")
    document = _format_of(data, suffix).read(data, with_links) if data else Document([])
    if document.warnings and not document.text.strip():
        raise UnreadableError(document.warnings[0])
    return document


def _bytes_of(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise UnreadableError((error.strerror or "it cannot be opened").lower()) from None


def _format_of(data: bytes, suffix: str) -> Format:
    """A file's format. The content decides where it can, since a file may be misnamed or come through a pipe."""
    named = _BY_SUFFIX.get(suffix)
    if data.startswith(_OLE):
        return _old_office_format(data, suffix)
    entries = _archive_names(data)
    if marked := next((each for each in FORMATS if each.marks(data, entries)), None):
        return marked
    if refusal := why_not_read(".odt" if "application/vnd.oasis" in entries else suffix):
        raise UnreadableError(refusal)
    return named if named and named.entry and not entries else _text_format(data, named)


def _text_format(data: bytes, named: Format | None) -> Format:
    """The format of a file that is no office document, and so must be text."""
    for opening, name, instead in _OTHER_OPENINGS:
        if opening.match(data):
            raise UnreadableError(_refusal(name, instead))
    if named is _XLS:  # Many programs export a web page or tab-separated text under this name.
        return _HTML if re.search(rb"<table\b", data[:100_000], re.I) else _CSV
    return _HTML if named in (None, _TEXT) and _WEB_PAGE.match(data) else named or _TEXT


def _archive_names(data: bytes) -> str:
    """The names in a ZIP archive, and the type that an OpenDocument one declares."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data if data.startswith(_ZIP) else b"")) as archive:
        names = archive.namelist()
        declared = archive.open("mimetype").read(100).decode("latin-1") if "mimetype" in names else ""
        return "\n".join([*names, declared])
    return ""


def _old_office_format(data: bytes, suffix: str) -> Format:
    """XLS, or a refusal: its container also holds Office's other old formats, and any file with a password."""

    def has(stream: str) -> bool:
        return stream.encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise UnreadableError(PROTECTED)
    if suffix not in _NOT_READ and suffix != ".xls":
        suffix = ".doc" if has("WordDocument") else ".ppt" if has("PowerPoint Document") else suffix
    if suffix in _NOT_READ:
        raise UnreadableError(_refusal(*_NOT_READ[suffix]))
    return _XLS


def _refusal(name: str, instead: str) -> str:
    return f"this format is not supported ({name}); save it as {instead}"
