"""What a check finds, in the one shape that every group of rules gives and every format prints."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from critic_mcp.checks.code.problems import CODE_RULES
from critic_mcp.documents.formats.document import Part
from critic_mcp.results import Span
from critic_mcp.spending.budget import Spend

RULES = {
    "contradicted": "A source, or the text's own arithmetic, contradicts the claim.",
    "unverified": "No source backs the claim.",
    "reference-mismatch": "The reference differs from the catalogue's record of the work.",
    "reference-retracted": "The cited work was retracted.",
    "reference-not-found": "No catalogue lists the cited work.",
    "reference-unlisted": "The citation points to no entry of the bibliography.",
    **CODE_RULES,
}
State = Literal["failing", "open", "older", "baselined", "fixed"]
"""A finding fails the check, unless it is a claim left `open`, is `older` than --since, is accepted or was mended."""


class Region(NamedTuple):
    """Lines and columns count from 1, columns in code points. The end column is the first one after the region."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, span: Span, text: Part) -> "Region":
        first, last = map(text.line_at, span)
        return cls(first + 1, span[0] - text.starts[first] + 1, last + 1, span[1] - text.starts[last] + 1)


class Fix(NamedTuple):
    span: Span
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


@dataclass
class Diagnostic:
    path: Path
    rule: str
    claim: str
    explanation: str
    span: Span
    region: Region
    fingerprint: str
    """Stays the same when the claim moves or is wrapped anew."""
    quotes: tuple[SourceQuote, ...]
    fixes: tuple[Fix, ...]
    place: str
    """The page, slide or cell, in a file that has no lines."""
    encoding: str | None
    """None for a file that was converted, which has no columns and cannot be edited."""
    written: str
    """The author's words that the finding rests on."""
    state: State = "failing"

    @property
    def level(self) -> str:
        """`warning` if something was only not found, and `error` if it is known to be wrong."""
        return "warning" if self.rule in ("unverified", "reference-not-found") else "error"

    @property
    def fixable(self) -> bool:
        return bool(self.fixes and self.encoding)


@dataclass
class FileReport:
    path: Path
    digest: str = ""
    """Of the bytes that were checked."""
    findings: list[Diagnostic] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """How many claims are `verified`, `unchecked` or `exempted`, and how many `references` there are."""
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Why the file was not checked in full, or not fixed."""
    used_web: bool = False

    @property
    def failing(self) -> list[Diagnostic]:
        return [finding for finding in self.findings if finding.state == "failing"]


@dataclass
class CheckRun:
    """A whole run, as it is printed."""

    reports: list[FileReport] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    spent: Spend = field(default_factory=Spend)

    def findings(self, state: State = "failing") -> list[Diagnostic]:
        return [finding for report in self.reports for finding in report.findings if finding.state == state]

    def counts(self) -> Counter[str]:
        """The sums of the files' counts, and how many findings each rule and each state has."""
        found = Counter(name for report in self.reports for one in report.findings for name in (one.rule, one.state))
        return sum((report.counts for report in self.reports), found)

    def gather_notes(self) -> None:
        """Add the files' errors and warnings to the run's. One that many files met is named once."""
        self.errors = list(dict.fromkeys(self.errors + [line for one in self.reports for line in one.errors]))
        self.warnings = list(dict.fromkeys(self.warnings + [line for one in self.reports for line in one.warnings]))
