"""Write a run's state as a result. Promises 3 and 4: every claim is listed, and a failure is never a finding."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from critic_mcp.evidence.disputed import located
from critic_mcp.evidence.findings import Quote
from critic_mcp.languages.phrases import say
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import now
from critic_mcp.results import COMPLETE_REASONS, Citation, Claim, Counts, Evidence, Limits, Skipped, Usage
from critic_mcp.spending.budget import Spend

_MOST_WARNINGS = 25
_CLAIMS_NAMED = 5


class Exhibits:
    """Cuts quotes from the pooled sources, and numbers them in the order they are first used."""

    def __init__(self, run: Run) -> None:
        self._sources = run.state.sources
        self._ids: dict[tuple[int, int, int], int] = {}

    def evidence(self, quote: Quote) -> Evidence:
        source = self._sources[quote.source]
        below = len(re.findall(r"\r\n|\r|\n", source.text[: quote.start])) if source.lines or source.cells else 0
        return Evidence(
            id=self._ids.setdefault((quote.source, quote.start, quote.end), len(self._ids) + 1),
            quote=source.text[quote.start : quote.end],
            url=source.url,
            title=source.title or source.site or "",
            kind=source.kind,
            stance=quote.stance,
            published=source.published,
            retrieved_at=source.retrieved_at,
            site=source.site,
            file=source.file,
            line=source.lines[min(below, len(source.lines) - 1)] if source.lines else None,
            page=source.page,
            sheet=source.sheet,
            cell=(source.cells[min(below, len(source.cells) - 1)] or None) if source.cells else None,
            slide=source.slide,
        )


def held_back_by(run: Run, target: Target) -> str | None:
    """What kept this target from being finished, if anything did."""
    # A verdict stands even if a move that would only have double-checked it was refused.
    concluded = target.settled or (target.ended and target.finding and (target.has_verdict or not target.blocked))
    if target.skipped or (concluded and not target.unread_links):
        return None
    return target.blocked or run.call.budget.closed or "provider_error"


def stop_reason(run: Run, targets: Iterable[Target], also: str | None = None) -> str:
    """The first partial cause, if any; otherwise why the loop had no more to do."""
    targets = [target for target in targets if not target.skipped]
    causes = {held_back_by(run, target) for target in targets} | {also}
    for cause in (*run.causes, *causes):
        if cause and cause in causes:
            return cause
    endings = {target.ended for target in targets if not target.has_verdict}
    return next((ending for ending in ("max_steps", "no_progress") if ending in endings), "done")


def claims_of(run: Run, text: str, targets: Sequence[Target], exhibits: Exhibits) -> list[Claim]:
    claims: list[Claim] = []
    for target in targets:
        if target.skipped:
            continue
        finding = target.finding
        cause = held_back_by(run, target) or "provider_error"
        unchecked = f"{say(target.language, 'unchecked', cause=say(target.language, cause))} {target.cause}".strip()
        claim = Claim(
            id=len(claims) + 1,
            text=target.text,
            span=target.span,
            verdict=finding.verdict if finding else "unchecked",
            reason=finding.reason if finding else cause,
            explanation=finding.explanation if finding else unchecked,
            correction=finding.correction if finding else None,
            evidence=[exhibits.evidence(quote) for quote in finding.quotes] if finding else [],
            subject=target.about or None,
            score=finding.score if finding else None,
            disputed=located(finding.disputed, text, target.span, target.text) if finding else [],
            citations=[Citation(url=url, status=status or "unread") for url, status in target.links.items()],
        )
        claims.append(claim)
    return claims


def skipped_of(targets: Sequence[Target]) -> list[Skipped]:
    return [Skipped(span=target.span, reason=target.skipped) for target in targets if target.skipped and target.span]


def counts_of(claims: Sequence[Claim]) -> Counts:
    return Counts.model_validate(Counter(claim.verdict for claim in claims))


def claims_summary(claims: Sequence[Claim], language: str) -> str:
    if not claims:
        return say(language, "nothing_to_check")
    sentences = [say(language, "counts", **counts_of(claims).model_dump())]
    for verdict in ("contradicted", "unverifiable"):
        named = [f"#{claim.id} “{shortened(claim.text)}”" for claim in claims if claim.verdict == verdict]
        if len(named) > _CLAIMS_NAMED:
            named[_CLAIMS_NAMED:] = [say(language, "and_more", count=len(named) - _CLAIMS_NAMED)]
        if named:
            sentences.append(say(language, f"list_{verdict}", claims="; ".join(named)))
    return " ".join(sentences)


def common_fields(run: Run, reason: str, summary: str, total: Spend) -> dict[str, Any]:
    state, budget = run.state, run.call.budget
    complete = reason in COMPLETE_REASONS
    if not complete:
        notice = say(state.language, "partial", cause=say(state.language, reason), tool=state.tool, run_id=state.run_id)
        summary = f"{notice} {summary}"
    warnings = list(run.call.warnings.values())
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS} more warnings are left out."]
    return {
        "run_id": state.run_id,
        "status": "complete" if complete else "partial",
        "stop_reason": reason,
        "summary": summary,
        "warnings": [shortened(warning, 400) for warning in warnings],
        "reasoner": run.reasoner.name,
        "checked_at": now().isoformat(),
        "usage": _usage(budget.spent, time.monotonic() - budget.started),
        "total_usage": _usage(total, state.seconds + time.monotonic() - budget.started),
        "caps": Limits.model_validate(budget.caps, from_attributes=True),
        "steps": list(run.call.steps),
    }


def _usage(spend: Spend, seconds: float) -> Usage:
    counts = {"searches": spend.searches, "reads": spend.reads, "model_calls": spend.model_calls}
    return Usage(**counts, cost_usd=float(spend.usd), seconds=round(seconds, 3))


def shortened(text: str, longest: int = 90) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"
