"""Plain text and Markdown, which the document model reads as they are."""

import codecs
import re

from critic_mcp.documents.formats.document import Document, Part
from critic_mcp.errors import UnreadableError


def read(data: bytes, with_links: bool) -> Document:
    text, encoding = decode(data)
    return Document([Part(text)], encoding=encoding)


def decode(data: bytes) -> tuple[str, str]:
    """The text and its codec."""
    from chardet import EncodingEra, detect

    plain = data.replace(b"\x1b[", b"").removesuffix(b"\x1a")  # Colour codes and DOS's end mark are not binary data.
    name = detect(plain, encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=2**31)["encoding"]
    if name is None:
        raise UnreadableError("it is not text; save it as UTF-8")
    return data.decode(name, errors="replace"), codecs.lookup(name).name


def decode_data(data: bytes) -> str:
    """The text, without the code fence of data pasted from a chat or the end mark that DOS programs write."""
    text = decode(data)[0].rstrip("\x1a")
    return re.sub(r"\A```\w*|```\s*\Z", "", text) if text.startswith("```") else text
