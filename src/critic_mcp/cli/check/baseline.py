"""Findings that a project has accepted for now, so that only new ones fail the check."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from critic_mcp.cli.check.findings import CheckRun, Diagnostic, FileReport
from critic_mcp.cli.check.paths import display_name
from critic_mcp.cli.writing import write_atomically
from critic_mcp.errors import InputError

_FORMAT = {"critic-mcp-baseline": 1}


class Baseline:
    """Each file's fingerprints. The claims' words are left out, or the baseline could be read as a source for them."""

    def __init__(self, path: Path, updating: bool) -> None:
        self._path, self._updating, self._folder = path, updating, Path(os.path.realpath(path)).parent
        self._files: dict[str, list[str]] = {}
        try:
            data = path.read_bytes()
        except OSError as error:
            if updating and isinstance(error, FileNotFoundError) and self._folder.is_dir():
                return
            fix = "Name a file in a folder that exists." if updating else "Write it with --update-baseline."
            raise InputError(f"Cannot read the baseline {display_name(path)}: {error.strerror}. {fix}") from None
        if data.strip():
            self._files = _parse(data, path)

    def apply(self, outcome: CheckRun) -> None:
        """Hide the accepted findings, after writing the file if asked to. A further copy of one is new."""
        if self._updating:
            self._update(outcome.reports)
        known = {report: Counter(self._files.get(self._name(report.path), ())) for report in outcome.reports}

        def is_known(report: FileReport, finding: Diagnostic) -> bool:
            known[report][finding.fingerprint] -= 1
            return known[report][finding.fingerprint] >= 0

        outcome.hide("baselined", is_known)

    def _update(self, reports: Sequence[FileReport]) -> None:
        """Files that this run did not check in full keep their entries."""
        files = {name: known for name, known in self._files.items() if os.path.lexists(self._folder / name)}
        for report in reports:
            found, name = Counter(finding.fingerprint for finding in report.findings), self._name(report.path)
            files[name] = sorted((found | Counter(files.get(name, ()) if report.errors else ())).elements())
        self._files = {name: files[name] for name in sorted(files) if files[name]}
        try:
            write_atomically(self._path, f"{json.dumps(_FORMAT | {'files': self._files}, indent=2)}\n".encode())
        except OSError as error:
            raise InputError(
                f"Cannot write {display_name(self._path)}: {error.strerror}. Choose another file."
            ) from None

    def _name(self, path: Path) -> str:
        """From the baseline's folder, so that it works in every clone and from any working folder."""
        whole = Path(os.path.realpath(path))
        return Path(os.path.relpath(whole, self._folder) if whole.drive == self._folder.drive else whole).as_posix()


def _parse(data: bytes, path: Path) -> dict[str, list[str]]:
    try:
        written = json.loads(data)
        files: dict[str, list[str]] = written.pop("files")
        if written == _FORMAT and all(isinstance(entry, str) for known in files.values() for entry in known):
            return files
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(
        f"{display_name(path)} is not a baseline. Name another file, or delete it and run --update-baseline."
    )
