"""What a check finds. Plain dataclasses, so that a run from the cache need not load the engine's types."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from critic_mcp.documents.formats.document import LINE_END

RULES = {
    "contradicted": "A source contradicts the claim.",
    "unverified": "No source backs the claim.",
}


class Region(NamedTuple):
    """Lines and columns count from 1, columns in code points. The end column is the first one after the region."""

    line: int
    column: int
    end_line: int
    end_column: int


class Fix(NamedTuple):
    start: int
    end: int
    old: str
    new: str
    region: Region


class Quote(NamedTuple):
    text: str
    source: str
    """The source's name and the place in it, for a person to read."""
    file: str | None
    line: int | None
    url: str | None


@dataclass(frozen=True)
class Finding:
    rule: str
    claim: str
    explanation: str
    span: tuple[int, int]
    region: Region
    place: str
    """The page, slide or cell, in a file that has no lines."""
    fingerprint: str
    """Stays the same when the claim moves or is wrapped anew."""
    quotes: tuple[Quote, ...]
    fixes: tuple[Fix, ...]


@dataclass
class FileReport:
    path: Path
    digest: str = ""
    """Of the bytes that were checked."""
    encoding: str | None = None
    """None for a file that was converted, and so cannot be edited."""
    findings: list[Finding] = field(default_factory=list)
    verified: int = 0
    ignored: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Why the file was not checked in full, or not fixed."""
    used_web: bool = False


@dataclass
class Outcome:
    """A whole run, as it is printed."""

    reports: list[FileReport]
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    hidden: Counter[str] = field(default_factory=Counter)
    """How many findings are left out as `unverified`, `baselined` or `fixed`."""
    spent: Counter[str] = field(default_factory=Counter)
    """`searches`, `reads` and `microdollars`."""

    def findings(self) -> list[tuple[FileReport, Finding]]:
        return [(report, finding) for report in self.reports for finding in report.findings]

    def all_errors(self) -> list[str]:
        return list(dict.fromkeys([*self.errors, *(error for report in self.reports for error in report.errors)]))

    def all_warnings(self) -> list[str]:
        """A source that cannot be read is met once for each file, and named once."""
        return list(dict.fromkeys([*self.warnings, *(line for report in self.reports for line in report.warnings)]))


class Lines:
    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def region(self, start: int, end: int) -> Region:
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end)
        return Region(first, start - self._starts[first - 1] + 1, last, end - self._starts[last - 1] + 1)
