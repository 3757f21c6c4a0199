"""Office files are ZIP archives of XML. Their size once unpacked is known before any of it is parsed."""

import io
import zipfile

from critic_mcp.errors import UnreadableError

MOST_TEXT = 20_000_000
MOST_SHEET_TEXT = 400_000_000
_MOST_IN_ALL = 500_000_000


def open_archive(data: bytes, most_xml: int) -> zipfile.ZipFile:
    """`zipfile` never unpacks more than an entry declares, so the declared sizes can be trusted."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries = archive.infolist()
    xml = sum(entry.file_size for entry in entries if entry.filename.lower().endswith((".xml", ".rels")))
    for size, limit in ((xml, most_xml), (sum(entry.file_size for entry in entries), _MOST_IN_ALL)):
        if size > limit:
            raise UnreadableError(f"it is too large once unpacked (over {limit // 1_000_000} MB); split it")
    return archive
