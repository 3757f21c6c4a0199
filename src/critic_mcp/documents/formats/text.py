"""Plain text and Markdown, which the document model reads as they are."""

import codecs
import re

from critic_mcp.documents.formats.document import Document, Part
from critic_mcp.errors import UnreadableError

_ODDS: dict[str | None, float] = {"Windows-1252": 1.35}
"""A few accents score about alike in every Latin code page, and most such files are in Windows-1252."""


def read(data: bytes, with_links: bool) -> Document:
    text, encoding = decode(data)
    return Document([Part(text)], encoding=encoding)


def decode(data: bytes) -> tuple[str, str]:
    """The text and its codec."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    plain = data.replace(b"\x1b[", b"").removesuffix(b"\x1a")  # Colour codes and DOS's end mark look binary.
    guesses = chardet.detect_all(plain, ignore_threshold=True, encoding_era=era, prefer_superset=True, max_bytes=2**31)
    name = max(guesses, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"], 1))["encoding"]
    if name is None:
        raise UnreadableError("it is not text; save it as UTF-8")
    # A correction may add an accent to a file that has none, and that should be saved as UTF-8.
    encoding = "utf-8" if name == "Windows-1252" and data.isascii() else codecs.lookup(name).name
    return data.decode(encoding, errors="replace"), encoding


def decode_data(data: bytes) -> str:
    """Without the code fence of data pasted from a chat, or the end mark that DOS programs write."""
    text = decode(data)[0].rstrip("\x1a")
    return re.sub(r"\A```\w*|```\s*\Z", "", text) if text.startswith("```") else text
