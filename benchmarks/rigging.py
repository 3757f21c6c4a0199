"""What the benchmarks share."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.harness import Rig
from tests.standins.models import Models
from tests.standins.scavio import Scavio


@contextmanager
def rigged(**settings: str) -> Iterator[Rig]:
    """Fresh stand-ins and an empty home."""
    with Scavio() as web, Models() as models, tempfile.TemporaryDirectory() as folder:
        rig = Rig(web, models, Path(folder) / "home")
        rig.env |= settings
        with (Path(folder) / "server.log").open("w") as rig.log:
            yield rig


def server_process() -> psutil.Process:
    return next(child for child in psutil.Process().children() if "critic_mcp" in child.cmdline())


def peak_megabytes(process: psutil.Process) -> float:
    """The most resident memory the process has had; where the system does not say, what it has now."""
    status = Path(f"/proc/{process.pid}/status")
    peak = re.search(r"VmHWM:\s+(\d+)", status.read_text()) if status.exists() else None
    return (int(peak[1]) * 1024 if peak else process.memory_info().rss) / 1e6
