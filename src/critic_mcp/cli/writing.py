"""Replace a file in one step, so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """A symbolic link is followed, and the file keeps its mode and owner. Raises `OSError`."""
    target = path.resolve()
    temporary = target.with_name(f".critic-mcp-{secrets.token_hex(6)}")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                status = target.stat()
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(temporary, status.st_uid, status.st_gid)
                shutil.copystat(target, temporary)  # Before the write: the text may be private, and its time is now.
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
