"""Keep each file's report for as long as the file, the sources, the settings and this package stay the same."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import critic_mcp
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import FileReport, Finding, Fix, Quote, Region
from critic_mcp.settings import Settings
from critic_mcp.sources.library.folders import walk

_KEPT_SECONDS = 30 * 24 * 3600
_LARGEST_HASHED = 2_000_000
"""A smaller source is known by its bytes, which outlive a fresh checkout. A larger one, by its size and times."""


class Cache:
    """One that cannot be read or written only makes the check slower."""

    def __init__(self, config: Config, settings: Settings) -> None:
        self._folder = settings.home / "checked"
        self._sources = config.docs or list(settings.docs)
        package = (path for path in Path(critic_mcp.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
        # The settings' repr leaves out the keys.
        self._setup = _digest([repr(settings), repr(config.arguments), *map(_stamp, sorted(package))])
        self._state = self._state_of_sources()

    def get(self, path: Path) -> FileReport | None:
        try:
            entry = json.loads(self._entry(path).read_bytes())
            if entry.pop("key") != self._state or not path.is_file() or entry["digest"] != digest_of(path):
                return None
            return FileReport(path, **entry | {"findings": [_finding(**found) for found in entry["findings"]]})
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def keep(self, reports: Iterable[FileReport]) -> None:
        """The web changes unseen, and a check that was cut short is worth trying again."""
        lasting = [report for report in reports if report.digest and not (report.errors or report.used_web)]
        if not lasting or self._state_of_sources() != self._state:
            return
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for report in lasting:
                entry = {name: value for name, value in asdict(report).items() if name != "path"}
                self._entry(report.path).write_text(json.dumps({"key": self._state, **entry}), encoding="utf-8")
            for file in self._folder.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def _entry(self, path: Path) -> Path:
        return self._folder / f"{_digest([os.path.realpath(path), path.suffix, self._setup])}.json"

    def _state_of_sources(self) -> str:
        return _digest(stamp for root in self._sources for stamp in _stamps(Path(os.path.realpath(root))))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamps(root: Path) -> Iterator[str]:
    problems = [str(root)]
    try:
        yield from sorted(
            _stamp(path) for path, _ in walk(root, lambda path, cause: problems.append(f"{path} {cause}"))
        )
    except OSError as error:
        problems.append(str(error))
    yield from sorted(problems)


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size <= _LARGEST_HASHED and path.is_file():
            return f"{path} {digest_of(path)}"
    except OSError as error:
        return f"{path} {error}"
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()


def _finding(span: list[int], region: list[int], quotes: list[Any], fixes: list[Any], **rest: str) -> Finding:
    return Finding(
        span=(span[0], span[1]),
        region=Region(*region),
        quotes=tuple(Quote(*quote) for quote in quotes),
        fixes=tuple(Fix(start, end, old, new, Region(*at)) for start, end, old, new, at in fixes),
        **rest,
    )
