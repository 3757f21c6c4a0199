"""One file under check: read it, and turn the engine's results for it into findings with their places."""

import hashlib
import re
from pathlib import Path

from critic_mcp.cli.check.cache import digest_of
from critic_mcp.cli.check.findings import FileReport, Finding, Fix, Lines, Quote, Region
from critic_mcp.cli.check.ignores import read_ignores
from critic_mcp.cli.check.paths import shown
from critic_mcp.cli.check.pieces import Piece
from critic_mcp.cli.drafts import read_draft
from critic_mcp.errors import UnreadableError
from critic_mcp.results import Claim, Edit, Evidence, Span, VerifyResult
from critic_mcp.view.markdown import where

_RULES = {"contradicted": "contradicted", "unverifiable": "unverified"}


class Draft:
    def __init__(self, report: FileReport, sources: list[Path], seconds: float | None) -> None:
        """Raises `UnreadableError`."""
        path = report.path
        self.report, self._sources = report, [source.resolve() for source in sources]
        if not path.is_file():
            raise UnreadableError("it is not a regular file; save its text to one")
        try:
            report.digest = digest_of(path)
            self._document = document = read_draft(path, seconds)
            # Converting HTML or reStructuredText drops its comments, which are then found by their lines.
            has_lines = document.encoding or document.place(0).line
            written = path.read_bytes().decode(errors="replace") if has_lines and not document.encoding else ""
        except OSError as error:
            raise UnreadableError((error.strerror or "it cannot be opened").lower()) from None
        report.encoding = document.encoding
        self._ignores = read_ignores(written or document.text, is_markdown=not written)
        self._lines = Lines(document.text)
        self.text = "" if self._ignores.whole_file else self._ignores.text if not written else document.text
        report.errors += document.notices(shown(path)) if not self._ignores.whole_file else ()
        report.warnings += (
            f"{shown(path)}:{line}: `{order}` means nothing here. Write ignore, ignore-file, off or on."
            for line, order in self._ignores.unknown
        )

    def add(self, piece: Piece, result: VerifyResult) -> None:
        report, shift = self.report, piece.start - len(piece.lead_in)
        report.warnings += result.warnings
        report.used_web |= any(step.action in ("search", "read") for step in result.steps)
        unchecked = []
        for claim in result.claims:
            if not claim.span or claim.span[1] <= len(piece.lead_in):
                continue
            span = max(piece.start, claim.span[0] + shift), claim.span[1] + shift
            if claim.verdict == "verified":
                report.verified += 1
            elif self._ignores.cover(self._region(span)):
                report.ignored += 1
            elif claim.verdict == "unchecked":
                unchecked.append(claim)
            else:
                edits = [edit for edit in result.edits if edit.claim == claim.id]
                report.findings.append(self._finding(claim, span, edits, shift))
        if unchecked or result.status == "partial":
            reason = result.stop_reason
            if reason.startswith("max_"):
                cause = f"A cap was reached: raise --{reason.replace('_', '-')}."
            else:
                cause = unchecked[0].explanation if unchecked else f"It stopped at {reason}."
            report.errors.append(f"{shown(report.path)} was checked only in part. {cause}")

    def _finding(self, claim: Claim, span: Span, edits: list[Edit], shift: int) -> Finding:
        text, rule = self._document.text, _RULES[claim.verdict]
        spans = [(edit.span[0] + shift, edit.span[1] + shift, edit.replacement) for edit in edits]
        place = self._document.place(span[0])
        parts = {"page": place.page, "slide": place.slide, "sheet": place.sheet, "cell": place.cell}
        # The author's own words, as a model words a claim anew each time. A cell or an item needs its labels.
        words = re.sub(r"[\r\n][ \t>]*", " ", self.text[slice(*span)]).split()
        lead_in = claim.subject if claim.subject and claim.subject.endswith(":") else ""
        whole = f"{lead_in} {claim.text}".lstrip()
        identity = " ".join(words) if len(words) > 3 else whole
        return Finding(
            rule=rule,
            claim=whole,
            explanation=claim.explanation,
            span=span,
            region=self._region(span),
            place=", ".join(f"{name} {value}" for name, value in parts.items() if value),
            fingerprint=f"{rule}:{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:20]}",
            quotes=tuple(self._quote(item) for item in claim.evidence if item.stance != "context"),
            fixes=tuple(Fix(start, end, text[start:end], new, self._region((start, end))) for start, end, new in spans),
        )

    def _region(self, span: Span) -> Region:
        if self._document.encoding:
            return self._lines.region(*span)
        first, last = (self._document.place(offset).line or 1 for offset in (span[0], span[1] - 1))
        return Region(first, 1, max(first, last), 1)

    def _quote(self, evidence: Evidence) -> Quote:
        """The engine names a file from the parent of the folder it was found in."""
        found = (root.parent / evidence.file for root in self._sources if evidence.file)
        file = next((path for path in found if any(map(path.is_relative_to, self._sources)) and path.exists()), None)
        return Quote(evidence.quote, where(evidence), str(file) if file else None, evidence.line, evidence.url)
