"""The `arithmetic` group: what a text's own figures settle, in the form in which a judge's claims come."""

from critic_mcp.checks.model import Outcome
from critic_mcp.checks.registry import settled_in
from critic_mcp.cli.check.draft import CheckedFile
from critic_mcp.evidence.edits import safe_edits
from critic_mcp.languages.detection import detect
from critic_mcp.results import Claim, Edit, Evidence, Span


def settled_claims(draft: CheckedFile, language: str | None) -> tuple[list[Claim], list[Edit]]:
    language = language or detect(draft.text)
    settled = dict(enumerate(settled_in(draft.text, language, draft.report.warnings.append), 1))
    claims = [_as_reported(number, span, claim.text, outcome) for number, (span, claim, outcome) in settled.items()]
    mended = {number: outcome.mended for number, (_, _, outcome) in settled.items() if outcome.mended}
    return claims, safe_edits(draft.text, claims, mended, language) if mended else []


def _as_reported(number: int, span: Span, text: str, outcome: Outcome) -> Claim:
    quotes = [(outcome.working, "calculation")] * bool(outcome.working)
    quotes += [(cited.source.text[slice(*cited.span)], "document") for cited in outcome.cited if not cited.is_context]
    evidence = [
        Evidence(
            id=0, quote=quote, kind=kind, stance=outcome.stance, url=None, title="", published=None, retrieved_at=""
        )
        for quote, kind in quotes
    ]
    said = {name: getattr(outcome, name) for name in ("verdict", "reason", "explanation", "correction")}
    return Claim(id=number, text=text, span=span, evidence=evidence, **said)
