"""Keep each file's judged claims for as long as the file, the sources, the settings and this package stay the same."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

import critic_mcp
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import digest_of
from critic_mcp.cli.check.findings import FileReport
from critic_mcp.settings import Settings
from critic_mcp.sources.library.folders import walk

_KEPT_SECONDS = 30 * 24 * 3600
_LARGEST_HASHED = 2_000_000
"""A smaller source is known by its bytes, which outlive a fresh checkout. A larger one, by its size and times."""
_ENTRY = TypeAdapter(tuple[str, FileReport])
"""The state of the sources, and the report that was made in it."""


class Cache:
    """A cache that cannot be read or written only makes the check slower."""

    def __init__(self, config: Config, settings: Settings) -> None:
        self._folder = settings.home / "checked"
        self._sources = config.docs
        package = sorted(path for path in Path(critic_mcp.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
        # The settings' repr leaves out the keys.
        self._setup = _hash_of_all([repr(settings), config.arguments, sorted(config.groups), *map(_stamp, package)])
        self._state = self._state_of_sources()

    def get(self, path: Path) -> FileReport | None:
        try:
            state, report = _ENTRY.validate_json(self._entry(path).read_bytes())
            is_current = state == self._state and path.is_file() and report.digest == digest_of(path)
        except (OSError, ValueError):
            return None
        return report if is_current else None

    def keep(self, reports: Iterable[FileReport]) -> None:
        """Store the whole reports that used no web page, since the web changes unseen. Drop the old entries."""
        lasting = [report for report in reports if report.digest and not (report.errors or report.used_web)]
        if not lasting or self._state_of_sources() != self._state:
            return
        with suppress(OSError, ValueError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for report in lasting:
                self._entry(report.path).write_bytes(_ENTRY.dump_json((self._state, report)))
            for file in self._folder.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def _entry(self, path: Path) -> Path:
        return self._folder / f"{_hash_of_all([os.path.realpath(path), str(path), self._setup])}.json"

    def _state_of_sources(self) -> str:
        """A hash of every source file, and of why any cannot be read."""
        roots, stamps = [Path(os.path.realpath(source)) for source in self._sources], list[str]()
        files = [path for root in roots for path, _ in walk(root, lambda path, cause: stamps.append(f"{path} {cause}"))]
        return _hash_of_all(sorted([*map(str, roots), *stamps, *map(_stamp, files)]))


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size <= _LARGEST_HASHED and path.is_file():
            return f"{path} {digest_of(path)}"
    except OSError as error:
        return f"{path} {error}"
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _hash_of_all(parts: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()
