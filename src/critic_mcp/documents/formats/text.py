"""Plain text and Markdown, which the document model reads as they are."""

import codecs

from critic_mcp.documents.formats.document import Document, Part
from critic_mcp.errors import UnreadableError

_WESTERN_ODDS = 1.35
"""A few accents score about alike in every Latin code page, and most such files are in Windows-1252."""


def read(data: bytes, with_links: bool) -> Document:
    text, encoding = decode(data)
    try:
        lossless = text.encode(encoding) == data
    except UnicodeError:
        lossless = False
    return Document([Part(text)], encoding=encoding if lossless else None)


def decode(data: bytes) -> tuple[str, str]:
    """The text and its codec."""
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) + 1
    )
    name = max(guesses, key=lambda guess: guess["confidence"] * (_WESTERN_ODDS if guess["encoding"] == "Windows-1252" else 1))["encoding"]
    if name is None:
        raise UnreadableError("it is not text; save it as UTF-8")
    encoding = codecs.lookup(name).name
    return data.decode(encoding, errors="replace"), encoding
