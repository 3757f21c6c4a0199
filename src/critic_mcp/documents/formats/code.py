"""Source code and configuration, kept exactly as written."""

from critic_mcp.documents.formats.document import Document, Part
from critic_mcp.documents.formats.text import decode


def read(data: bytes, with_links: bool) -> Document:
    return Document([Part(decode(data)[0], syntax="code")])
