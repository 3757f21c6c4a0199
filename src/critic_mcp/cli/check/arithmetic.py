"""The `arithmetic` group on its own: what a text's own figures settle. The `claims` group includes it."""

from functools import lru_cache

from critic_mcp.checks.model import Outcome
from critic_mcp.checks.registry import settled_in
from critic_mcp.cli.check.draft import CheckedFile
from critic_mcp.evidence.edits import safe_edits
from critic_mcp.languages.detection import detect
from critic_mcp.results import Claim, Evidence, Span


def check_arithmetic(draft: CheckedFile, language: str | None) -> None:
    language = language or detect(draft.text)
    settled = dict(enumerate(settled_in(draft.text, language, draft.report.warnings.append), 1))
    claims = [_as_reported(number, span, claim.text, outcome) for number, (span, claim, outcome) in settled.items()]
    mended = {number: outcome.mended for number, (_, _, outcome) in settled.items() if outcome.mended}
    draft.add_claims(claims, safe_edits(draft.text, claims, mended, language) if mended else [], sources=())


@lru_cache(maxsize=1)
def wrong_in(text: str) -> set[str]:
    """The claims that the text's own figures contradict."""
    settled = settled_in(text, detect(text), warn=lambda message: None)
    return {claim.text for _, claim, outcome in settled if outcome.verdict == "contradicted"}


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
