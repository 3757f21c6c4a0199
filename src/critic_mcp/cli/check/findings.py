"""What a check finds, in the one shape that every group of rules gives and every format prints."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from critic_mcp.checks.code import problems
from critic_mcp.documents.formats.document import LINE_END

RULES = {
    "contradicted": "A source, or the text's own arithmetic, contradicts the claim.",
    "unverified": "No source backs the claim.",
    "reference-mismatch": "The reference differs from the catalogue's record of the work.",
    "reference-retracted": "The cited work was retracted.",
    "reference-not-found": "No catalogue lists the cited work.",
    "reference-unlisted": "The citation points to no entry of the bibliography.",
    **problems.RULES,
}


class Region(NamedTuple):
    """Lines and columns count from 1, columns in code points. The end column is the first one after the region."""

    line: int
    column: int
    end_line: int
    end_column: int

    def holds(self, other: "Region") -> bool:
        return self[:2] <= other[:2] < self[2:]


class Fix(NamedTuple):
    start: int
    end: int
    old: str
    new: str
    region: Region


class SourceQuote(NamedTuple):
    text: str
    source: str
    """The source's name and the place in it, for a person to read."""
    file: str | None = None
    line: int | None = None
    url: str | None = None


@dataclass(frozen=True)
class Diagnostic:
    rule: str
    claim: str
    explanation: str
    span: tuple[int, int]
    region: Region
    place: str
    """The page, slide or cell, in a file that has no lines."""
    fingerprint: str
    """Stays the same when the claim moves or is wrapped anew."""
    quotes: tuple[SourceQuote, ...] = ()
    fixes: tuple[Fix, ...] = ()
    written: str = ""
    """For a claim or a reference, the author's words that it rests on."""

    @property
    def level(self) -> str:
        """`warning` if something was only not found, and `error` if it is known to be wrong."""
        return "warning" if self.rule in ("unverified", "reference-not-found") else "error"


@dataclass(eq=False)
class FileReport:
    path: Path
    digest: str = ""
    """Of the bytes that were checked."""
    encoding: str | None = None
    """None for a file that was converted, and so cannot be edited."""
    findings: list[Diagnostic] = field(default_factory=list)
    fixed: list[Diagnostic] = field(default_factory=list)
    verified: int = 0
    unchecked: int = 0
    exempted: int = 0
    references: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Why the file was not checked in full, or not fixed."""
    used_web: bool = False


@dataclass
class CheckRun:
    """A whole run, as it is printed."""

    reports: list[FileReport] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    found: Counter[str] = field(default_factory=Counter)
    """How many findings each rule had, before any was hidden or fixed."""
    hidden: Counter[str] = field(default_factory=Counter)
    """How many findings are left out as `unverified`, `older` than `--since`, or `baselined`."""
    spent: Counter[str] = field(default_factory=Counter)
    """`searches`, `reads` and `microdollars`."""

    def findings(self) -> list[tuple[FileReport, Diagnostic]]:
        return [(report, finding) for report in self.reports for finding in report.findings]

    def hide(self, why: str, is_hidden: Callable[[FileReport, Diagnostic], bool]) -> None:
        for report in self.reports:
            kept = [finding for finding in report.findings if not is_hidden(report, finding)]
            self.hidden[why] += len(report.findings) - len(kept)
            report.findings = kept

    def counts(self) -> dict[str, int]:
        """The numbers of `verified`, `unchecked` and `exempted` claims, of `references`, and of `fixed` findings."""
        kinds = ("verified", "unchecked", "exempted", "references")
        totals = {kind: sum(getattr(report, kind) for report in self.reports) for kind in kinds}
        return totals | {"fixed": sum(len(report.fixed) for report in self.reports)}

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
