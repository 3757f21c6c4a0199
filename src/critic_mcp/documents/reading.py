"""Any text as blocks. Files of other formats are first converted to Markdown or JSON, in `formats/`."""

from critic_mcp.documents.markdown import read_markdown
from critic_mcp.documents.model import Block
from critic_mcp.documents.records import is_json, read_json


def blocks(text: str, language: str = "en") -> list[Block]:
    return (read_json if is_json(text) else read_markdown)(text, language)
