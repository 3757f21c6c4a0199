"""One file under check: its text without what is exempt, and the place in it of each finding."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from critic_mcp.cli.check.findings import Diagnostic, FileReport, Fix, Region, SourceQuote
from critic_mcp.cli.check.ignores import read_ignores, without
from critic_mcp.cli.check.paths import cause_of, display_name
from critic_mcp.documents.formats.document import Document, Part
from critic_mcp.documents.formats.registry import read_bytes
from critic_mcp.documents.reading import blocks
from critic_mcp.errors import UnreadableError
from critic_mcp.results import Claim, Edit, Evidence, Span
from critic_mcp.sources.library.worker import read_within
from critic_mcp.view.wording import where, with_lead_in

_RULES = {"contradicted": "contradicted", "unverifiable": "unverified"}
READING_SECONDS = 300


class CheckedFile:
    def __init__(self, report: FileReport, document: Document, source: str) -> None:
        """`source` is the file as its author wrote it, since converting it drops its comments."""
        self.report, self.document, self._lines = report, document, Part(document.text)
        self._is_source = source == document.text
        self.ignores = read_ignores(source, is_markdown=self._is_source and report.path.suffix.lower() != ".rst")
        report.warnings += (f"{display_name(report.path)}:{line}: {advice}" for line, advice in self.ignores.mistakes)
        self.text = document.text
        """All that may be judged or sent. Its offsets are the document's."""

    def leave_out_exempted(self) -> None:
        """Blank the exempted sentences in `text`, and count them. What could not be read of the file is an error."""
        every = blocks(self.text) if self.ignores.lines else []
        exempt = [block for block in every if self.is_exempt((block.start, block.end))]
        spans = [(block.start, block.end) for block in exempt] + (self.ignores.spans if self._is_source else [])
        self.text = "" if self.ignores.whole_file else without(self.text, spans)
        self.report.counts["exempted"] = sum(block.kind not in ("heading", "code") for block in exempt)
        self.report.errors += () if self.ignores.whole_file else self.document.notices(display_name(self.report.path))

    def is_exempt(self, span: Span) -> bool:
        region = Region.of(span, self._lines) if self._is_source else self.region(span)
        return not self.ignores.lines.isdisjoint(range(region.line, region.end_line + 1))

    def region(self, span: Span) -> Region:
        if self.document.encoding:
            return Region.of(span, self._lines)
        first, last = (self.document.place(offset).line or 1 for offset in (span[0], span[1] - 1))
        return Region(first, 1, max(first, last), 1)

    def add(
        self,
        rule: str,
        span: Span,
        claim: str,
        explanation: str,
        quotes: Iterable[SourceQuote] = (),
        edits: Iterable[Edit] = (),
    ) -> None:
        """Put a finding in the report."""
        text, place = self.document.text, vars(self.document.place(span[0]))
        # The author's own words, as a model words a claim anew each time. A cell or an item needs its labels.
        words = re.sub(r"[\r\n][ \t>]*", " ", self.text[slice(*span)]).split()
        line = text[max(0, span[0] - 200) : span[1]].rpartition("\n")[2]
        known_by, written = (" ".join(words), text[slice(*span)]) if len(words) > 3 else (claim, line)
        finding = Diagnostic(
            path=self.report.path,
            rule=rule,
            claim=claim,
            explanation=explanation,
            span=span,
            region=self.region(span),
            fingerprint=f"{rule}:{hashlib.sha256(known_by.encode(errors='replace')).hexdigest()[:20]}",
            quotes=tuple(quotes),
            fixes=tuple(Fix(one.span, text[slice(*one.span)], one.replacement, self.region(one.span)) for one in edits),
            place=", ".join(f"{name} {place[name]}" for name in ("page", "slide", "sheet", "cell") if place[name]),
            encoding=self.document.encoding,
            written=written,
        )
        self.report.findings.append(finding)

    def add_claims(self, claims: Iterable[Claim], edits: Iterable[Edit], sources: Sequence[Path]) -> None:
        """Count the claims, and report those at fault."""
        by_claim = defaultdict(list)
        for edit in edits:
            by_claim[edit.claim].append(edit)
        for claim in claims:
            if claim.span and (rule := _RULES.get(claim.verdict)):
                quotes = (_located_quote(item, sources) for item in claim.evidence if item.stance != "context")
                self.add(rule, claim.span, with_lead_in(claim), claim.explanation, quotes, by_claim[claim.id])
            else:
                self.report.counts[claim.verdict] += 1


def _located_quote(evidence: Evidence, sources: Sequence[Path]) -> SourceQuote:
    """The quote with its file's whole path. The engine names a file from the parent of the folder it was found in."""
    found = (root.parent / evidence.file for root in sources if evidence.file)
    file = next((path for path in found if any(map(path.is_relative_to, sources)) and path.exists()), None)
    return SourceQuote(evidence.quote, where(evidence), str(file) if file else None, evidence.line, evidence.url)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_page(report: FileReport) -> CheckedFile | None:
    """The file as its author wrote it, not converted. None if it cannot be read, which is then one of its errors."""
    try:
        document = read_bytes(report.path.read_bytes(), ".txt")
    except (UnreadableError, OSError) as error:
        report.errors.append(f"Cannot read {display_name(report.path)}: {cause_of(error)}.")
        return None
    return CheckedFile(report, document, document.text)


def read_draft(report: FileReport, seconds: float = READING_SECONDS) -> CheckedFile | None:
    """The file's prose. None if it has nothing to check, or cannot be read, which is then one of its errors."""
    path = report.path
    try:
        report.digest = report.digest or digest_of(path)
        document = read_within(path, min(max(seconds, 1), READING_SECONDS), with_links=True)
        has_source = not document.encoding and document.place(0).line
        source = path.read_bytes().decode(errors="replace") if has_source else document.text
    except (UnreadableError, OSError) as error:
        report.errors.append(f"Cannot read {display_name(path)}: {cause_of(error)}.")
        return None
    draft = CheckedFile(report, document, source)
    draft.leave_out_exempted()
    return draft if draft.text.strip() else None
