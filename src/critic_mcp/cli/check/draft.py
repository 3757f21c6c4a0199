"""One file under check: its text without what is exempt, and the place in it of each finding."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from critic_mcp.cli.check.findings import Diagnostic, FileReport, Fix, Lines, Region, SourceQuote
from critic_mcp.cli.check.ignores import Ignores, read_ignores, without
from critic_mcp.cli.check.paths import cause_of, display_name
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.registry import read_bytes
from critic_mcp.documents.reading import blocks
from critic_mcp.errors import UnreadableError
from critic_mcp.results import Claim, Edit, Evidence, Span
from critic_mcp.sources.library.worker import read_within
from critic_mcp.view.markdown import where, with_lead_in

_RULES = {"contradicted": "contradicted", "unverifiable": "unverified"}
READING_SECONDS = 300


class CheckedFile:
    def __init__(self, report: FileReport, document: Document, converted_from: str) -> None:
        """`converted_from` is the source of a converted file that has lines, as converting drops its comments."""
        self.report, self.document, self._lines = report, document, Lines(document.text)
        ignores = ignores_of(report, converted_from or document.text, is_markdown=not converted_from)
        place = self.region if converted_from else lambda span: self._lines.region(*span)
        every = blocks(document.text) if ignores.lines else []
        exempt = [block for block in every if ignores.cover(place((block.start, block.end)))]
        spans = [(block.start, block.end) for block in exempt] + ([] if converted_from else ignores.spans)
        self.text = "" if ignores.whole_file else without(document.text, spans) if spans else document.text
        """All that may be judged or sent. Its offsets are the document's."""
        report.encoding = document.encoding
        report.exempted = sum(block.kind not in ("heading", "code") for block in exempt)
        report.errors += () if ignores.whole_file else document.notices(display_name(report.path))

    def region(self, span: Span) -> Region:
        if self.document.encoding:
            return self._lines.region(*span)
        first, last = (self.document.place(offset).line or 1 for offset in (span[0], span[1] - 1))
        return Region(first, 1, max(first, last), 1)

    def add(
        self,
        rule: str,
        span: Span,
        claim: str,
        explanation: str,
        quotes: Iterable[SourceQuote] = (),
        edits: Iterable[tuple[Span, str]] = (),
    ) -> None:
        """Put a finding in the report."""
        text, place = self.document.text, self.document.place(span[0])
        parts = {"page": place.page, "slide": place.slide, "sheet": place.sheet, "cell": place.cell}
        # The author's own words, as a model words a claim anew each time. A cell or an item needs its labels.
        words = re.sub(r"[\r\n][ \t>]*", " ", self.text[slice(*span)]).split()
        line = text[max(0, span[0] - 200) : span[1]].rpartition("\n")[2]
        finding = Diagnostic(
            rule=rule,
            claim=claim,
            explanation=explanation,
            span=span,
            region=self.region(span),
            place=", ".join(f"{name} {value}" for name, value in parts.items() if value),
            fingerprint=fingerprint_of(rule, " ".join(words) if len(words) > 3 else claim),
            quotes=tuple(quotes),
            fixes=tuple(Fix(*at, text[slice(*at)], new, self.region(at)) for at, new in edits),
            written=text[slice(*span)] if len(words) > 3 else line,
        )
        self.report.findings.append(finding)

    def add_claims(
        self, claims: Iterable[Claim], edits: Sequence[Edit], sources: Sequence[Path], shift: int = 0, start: int = 0
    ) -> None:
        """Count the claims, and report those at fault. Their spans are moved by `shift`, but not before `start`."""
        by_claim = defaultdict(list)
        for edit in edits:
            by_claim[edit.claim].append(((edit.span[0] + shift, edit.span[1] + shift), edit.replacement))
        for claim in claims:
            self.report.verified += claim.verdict == "verified"
            self.report.unchecked += claim.verdict == "unchecked"
            if claim.span and (rule := _RULES.get(claim.verdict)):
                span = max(start, claim.span[0] + shift), claim.span[1] + shift
                quotes = (_located_quote(item, sources) for item in claim.evidence if item.stance != "context")
                self.add(rule, span, with_lead_in(claim), claim.explanation, quotes, by_claim[claim.id])


def _located_quote(evidence: Evidence, sources: Sequence[Path]) -> SourceQuote:
    """The engine names a file from the parent of the folder it was found in."""
    found = (root.parent / evidence.file for root in sources if evidence.file)
    file = next((path for path in found if any(map(path.is_relative_to, sources)) and path.exists()), None)
    return SourceQuote(evidence.quote, where(evidence), str(file) if file else None, evidence.line, evidence.url)


def fingerprint_of(rule: str, words: str) -> str:
    return f"{rule}:{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:20]}"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def ignores_of(report: FileReport, source: str, is_markdown: bool) -> Ignores:
    """What the file's comments exempt. Their mistakes become the report's warnings."""
    ignores = read_ignores(source, is_markdown)
    report.warnings += (f"{display_name(report.path)}:{line}: {advice}" for line, advice in ignores.mistakes)
    return ignores


def read_source(report: FileReport) -> str:
    """The file as its author wrote it, not converted. Empty if it cannot be read, which is then an error."""
    with _noting_errors(report):
        return read_bytes(report.path.read_bytes(), ".txt").text
    return ""


def read_draft(report: FileReport, seconds: float = READING_SECONDS) -> CheckedFile | None:
    """The report's file, or None if it holds nothing to check or cannot be read, which is then one of its errors."""
    path = report.path
    with _noting_errors(report):
        report.digest = report.digest or digest_of(path)
        document = read_within(path, min(max(seconds, 1), READING_SECONDS), with_links=True)
        has_source = not document.encoding and document.place(0).line
        draft = CheckedFile(report, document, path.read_bytes().decode(errors="replace") if has_source else "")
        return draft if draft.text.strip() else None
    return None


@contextmanager
def _noting_errors(report: FileReport) -> Iterator[None]:
    try:
        yield
    except (UnreadableError, OSError) as error:
        report.errors.append(f"Cannot read {display_name(report.path)}: {cause_of(error)}.")
