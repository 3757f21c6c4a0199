"""Read a file that the user wants checked, without hanging on one that a parser cannot finish."""

import os
from pathlib import Path

from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.registry import read_file
from critic_mcp.sources.library.worker import read_within

_MOST_SECONDS = 300


def read_draft(path: Path, seconds: float | None) -> Document:
    """Raises `UnreadableError`."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113  These never raise.
        return read_file(path, with_links=True)  # A pipe, as from `<(command)`, can be read only once.
    return read_within(path, _MOST_SECONDS if seconds is None else max(seconds, 1), with_links=True)
