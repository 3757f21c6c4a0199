"""The format of a stored record: a version byte, then compressed JSON."""

import json
import zlib
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from critic_mcp.errors import SetupError

FORMAT = 3
"""The format of runs, which is the newest of any kind of record."""
KEPT_SECONDS = 24 * 3600.0


def pack(value: object, version: int = 1) -> bytes:
    return bytes([version]) + zlib.compress(to_json(value), 1)


def unpack(record: bytes, read: Callable[[bytes], Any] = json.loads) -> Any:
    if record[:1] > bytes([FORMAT]):
        raise SetupError("A stored record is damaged, or from a newer critic-mcp. Upgrade, or start a new run.")
    try:
        return read(zlib.decompress(record[1:]))
    except (zlib.error, ValueError):
        raise SetupError("A stored record is damaged. Start a new run; the record expires within a day.") from None
