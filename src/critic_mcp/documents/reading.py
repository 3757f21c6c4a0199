"""Any text as blocks. Files of other formats are first converted to Markdown, in `formats/`."""

from critic_mcp.documents.markdown import read_markdown
from critic_mcp.documents.model import Block


def blocks(text: str, language: str = "en") -> list[Block]:
    return read_markdown(text, language)
