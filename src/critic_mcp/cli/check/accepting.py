"""Findings that do not fail the check: claims left open, those older than `--since`, and those in the baseline."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from critic_mcp.checks.code.history import Earlier
from critic_mcp.checks.code.problems import CODE_RULES
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import Diagnostic, FileReport, State
from critic_mcp.cli.check.groups import check_offline
from critic_mcp.cli.check.paths import display_name
from critic_mcp.cli.writing import write_atomically
from critic_mcp.errors import InputError

_FORMAT = {"critic-mcp-baseline": 1}


def set_aside(report: FileReport, config: Config, earlier: Earlier | None) -> None:
    """Put the findings in reading order, and mark those that are open or that the file had at the earlier commit."""
    report.findings.sort(key=lambda finding: finding.region)
    for finding in report.findings:
        if finding.rule == "unverified" and config.fail_on != "unverified":
            finding.state = "open"
        elif earlier and _is_unchanged(finding, earlier):
            finding.state = "older"
    if earlier and report.failing:
        then = FileReport(earlier.path_of(report.path))
        check_offline(then, config, earlier.project, with_arithmetic=True)
        _mark(report, (finding.fingerprint for finding in then.findings), "older")


def _is_unchanged(finding: Diagnostic, earlier: Earlier) -> bool:
    """Whether a claim or a reference, and all that is quoted against it, stood so at the earlier commit."""
    if finding.rule in CODE_RULES:
        return False
    if finding.rule == "contradicted" and not any(quote.file or quote.url for quote in finding.quotes):
        return not earlier.changed(finding.path)  # A total goes wrong when another line changes.
    quoted = all(earlier.had(Path(quote.file), quote.text) for quote in finding.quotes if quote.file)
    return quoted and earlier.had(finding.path, finding.written)


def _mark(report: FileReport, fingerprints: Iterable[str], state: State) -> None:
    """Give the state to one finding for each fingerprint. A further copy of a finding is new."""
    known = Counter(fingerprints)
    for finding in report.failing:
        known[finding.fingerprint] -= 1
        if known[finding.fingerprint] >= 0:
            finding.state = state


class Baseline:
    """Each file's fingerprints. The claims' words are left out, or the baseline could be read as a source for them."""

    def __init__(self, path: Path, updating: bool) -> None:
        self._path, self._updating, self._folder = path, updating, Path(os.path.realpath(path)).parent
        try:
            is_new = updating and self._folder.is_dir() and not path.exists()
            self._files = {} if is_new else _accepted_in(path)
        except OSError as error:
            fix = "Name a file in a folder that exists." if updating else "Write it with --update-baseline."
            raise InputError(f"Cannot read the baseline {display_name(path)}: {error.strerror}. {fix}") from None

    def apply(self, reports: Sequence[FileReport]) -> None:
        """Mark the accepted findings, after writing the file if asked to."""
        if self._updating:
            self._update(reports)
        for report in reports:
            _mark(report, self._files.get(self._name(report.path), ()), "baselined")

    def _update(self, reports: Sequence[FileReport]) -> None:
        """Write the reports' findings. Files that this run did not check in full keep their entries."""
        files = {name: known for name, known in self._files.items() if os.path.lexists(self._folder / name)}
        for report in reports:
            found, name = Counter(finding.fingerprint for finding in report.failing), self._name(report.path)
            files[name] = sorted((found | Counter(files.get(name, ()) if report.errors else ())).elements())
        self._files = {name: files[name] for name in sorted(files) if files[name]}
        try:
            write_atomically(self._path, f"{json.dumps(_FORMAT | {'files': self._files}, indent=2)}\n".encode())
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}. Choose another file.") from None

    def _name(self, path: Path) -> str:
        """The path from the baseline's folder, so that it works in every clone and from any working folder."""
        whole = Path(os.path.realpath(path))
        return Path(os.path.relpath(whole, self._folder) if whole.drive == self._folder.drive else whole).as_posix()


def _accepted_in(path: Path) -> dict[str, list[str]]:
    """The fingerprints in a baseline, by file. An empty file has none."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        written = json.loads(path.read_bytes().strip() or json.dumps(_FORMAT | {"files": {}}))
        files: dict[str, list[str]] = written.pop("files")
        if written == _FORMAT and all(isinstance(entry, str) for known in files.values() for entry in known):
            return files
    raise InputError(f"{path} is not a baseline. Name another file, or delete it and run --update-baseline.")
