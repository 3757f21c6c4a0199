"""Write a run's state as a result. Promises 3 and 4: every claim is listed, and a failure is never a finding."""

import re
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeVar

from critic_mcp.evidence.edits import located, safe_edits
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import AwaitingRuling, ClaimTask, Done, Held, Task
from critic_mcp.languages.phrases import headed, say
from critic_mcp.ports import now
from critic_mcp.references.citations import citation_warnings, cited_works
from critic_mcp.results import COMPLETE_REASONS, Citation, Claim, Counts, Edit, Evidence, Limits, Usage
from critic_mcp.spending.budget import Spend

_MOST_WARNINGS = 25
_CLAIMS_NAMED = 5
_TOLD_OF_A_SOURCE = {"kind", "published", "retrieved_at", "site", "file", "page", "sheet", "slide"}
T = TypeVar("T")


class Quotes:
    """Cuts quotes from the pooled sources, and numbers them in the order they are first used."""

    def __init__(self, run: Run, as_passages: bool = False) -> None:
        """With `as_passages`, a calling assistant finds each quote under the id that it cited."""
        self._sources, self._rulings = run.state.sources, run.call.rulings if as_passages else None
        self._ids: dict[tuple[int, int, int], int] = {}

    def evidence(self, quote: Quote) -> Evidence:
        source = self._sources[quote.source]
        return Evidence(
            id=self._id_of(quote),
            quote=source.text[quote.start : quote.end],
            url=source.link,
            title=source.title or source.site or "",
            stance=quote.stance,
            line=_for_line_of(source.lines, source.text, quote.start),
            cell=_for_line_of(source.cells, source.text, quote.start) or None,
            **source.model_dump(include=_TOLD_OF_A_SOURCE),
        )

    def _id_of(self, quote: Quote) -> int:
        if self._rulings:
            return self._rulings.id_of((quote.source, quote.start))
        return self._ids.setdefault((quote.source, quote.start, quote.end), len(self._ids) + 1)


def _for_line_of(by_line: list[T], text: str, offset: int) -> T | None:
    """The entry for the line of `text` that `offset` is on."""
    return by_line[min(len(re.findall(r"\r\n|\r|\n", text[:offset])), len(by_line) - 1)] if by_line else None


def unskipped(tasks: Iterable[ClaimTask]) -> list[ClaimTask]:
    return [task for task in tasks if not task.skipped]


def held_back_by(run: Run, task: Task) -> str | None:
    """What kept this task from being finished, if anything did."""
    if task.skipped or isinstance(task.state, Done):
        return None
    if isinstance(task.state, AwaitingRuling):
        return "needs_rulings"
    return task.state.reason if isinstance(task.state, Held) else run.budget.closed or "provider_error"


def stop_reason(run: Run, tasks: Sequence[Task], also: str | None = None) -> str:
    """The first partial cause, if any; otherwise why the loop had no more to do."""
    if run.needs_rulings:
        return "needs_rulings"
    held = [*map(partial(held_back_by, run), tasks), also, None if run.state.begun else run.budget.closed]
    earliest = (cause for cause in run.causes if cause in held)
    return next(filter(None, chain(earliest, held)), None) or _ending(tasks)


def _ending(tasks: Sequence[Task]) -> str:
    undecided = [task.state for task in tasks if not task.has_verdict]
    return next((done.ending for done in (Done("max_steps"), Done("no_progress")) if done in undecided), "done")


def claims_of(run: Run, text: str, tasks: Sequence[ClaimTask], numbered: Quotes) -> list[Claim]:
    return [_claim(run, text, task, number, numbered) for number, task in enumerate(unskipped(tasks), 1)]


def edits_for(run: Run, found: Sequence[Claim]) -> list[Edit]:
    """The safe edits to the run's text, whose claims are `found`. A bare reply is mended by `replies.edits_to`."""
    pairs = zip(found, unskipped(run.state.claims), strict=True)
    mended = {claim.id: task.finding.mended for claim, task in pairs if task.finding and not task.shown}
    return safe_edits(run.text, found, mended, run.state.language)


def _claim(run: Run, text: str, task: ClaimTask, number: int, numbered: Quotes) -> Claim:
    finding = _finding_of(run, task)
    return Claim(
        id=task.judging.item or number,
        text=task.shown or task.text,
        span=task.span,
        verdict=finding.verdict,
        reason=finding.reason,
        explanation=finding.explanation,
        correction=finding.correction,
        evidence=[numbered.evidence(quote) for quote in finding.quotes],
        subject=task.subject or None,
        score=finding.score,
        disputed=located(finding.disputed, text, task.span, task.text),
        citations=_citations(run, text, task, finding),
        overruled=task.finding.overruled if task.finding else None,
        **_place_in_file(run, task),
    )


def _citations(run: Run, text: str, task: ClaimTask, finding: Finding) -> list[Citation]:
    """The pages that the claim links to, and the works that it cites."""
    works = cited_works(finding, _sentence_of(task, run.as_written(task, text)), text, task.language, run.state.sources)
    for warning in citation_warnings(works, task.language):
        run.call.warn(warning)
    return [Citation(url=url, status=status or "unread") for url, status in task.links.items()] + works


def _sentence_of(task: ClaimTask, written: str) -> str:
    """The whole sentence as written, whose citation may lie outside a claim that a model took from it."""
    return task.origin[0].split("\n", 2)[-1] if task.origin and not (task.in_table or task.shown) else written


def _place_in_file(run: Run, task: ClaimTask) -> dict[str, Any]:
    if not (run.state.places and task.span):
        return {}
    place = run.state.places[bisect_right(run.state.places, task.span[0], key=lambda at: at.offset) - 1]
    return {"line": place.line, "page": place.page, "slide": place.slide}


def _finding_of(run: Run, task: Task) -> Finding:
    # While a ruling is awaited, an earlier "not settled" is not the last word.
    if task.finding and (task.has_verdict or not isinstance(task.state, AwaitingRuling)):
        return task.finding
    reason = held_back_by(run, task) or "provider_error"
    return _unchecked(reason, _cause_of(run, task, reason), task.language)


def _cause_of(run: Run, task: Task, reason: str) -> str:
    if isinstance(task.state, Held) and task.state.cause and reason != "no_source":
        return task.state.cause
    return str(run.fatal) if run.fatal and reason == "provider_error" else ""


@lru_cache(maxsize=64)
def _unchecked(reason: str, detail: str, language: str) -> Finding:
    explanation = headed(language, "not_checked", f"{say(language, reason)}.")
    return Finding(verdict="unchecked", reason=reason, explanation=f"{explanation} {detail}".strip())


def counts_of(claims: Sequence[Claim]) -> Counts:
    return Counts.model_validate(Counter(claim.verdict for claim in claims))


def claims_summary(claims: Sequence[Claim], language: str, with_names: bool = True) -> str:
    if not claims:
        return say(language, "nothing_to_check")
    counts = say(language, "counts", **counts_of(claims).model_dump())
    named = [_named(claims, verdict, language) for verdict in ("contradicted", "unverifiable") if with_names]
    return " ".join(filter(None, [counts, *named]))


def _named(claims: Sequence[Claim], verdict: str, language: str) -> str:
    named = [f"#{claim.id} “{shortened(claim.text)}”" for claim in claims if claim.verdict == verdict]
    listed = "; ".join(_at_most(_CLAIMS_NAMED, named, language))
    return listed and headed(language, verdict, f"{listed}.")


def _at_most(most: int, items: list[str], language: str) -> list[str]:
    """The first items, and a phrase that counts the rest."""
    return [*items[:most], say(language, "and_more", count=len(items) - most)] if items[most:] else items


def common_fields(run: Run, reason: str, summary: str, total: Spend) -> dict[str, Any]:
    state, budget = run.state, run.budget
    complete = reason in COMPLETE_REASONS
    if not complete:
        summary = f"{_what_next(run, reason)} {summary}".strip()
    elif _web_might_help(run):
        summary += " " + say(state.language, "web_is_off" if run.web_is_off else "web_not_tried")
    warnings = _at_most(_MOST_WARNINGS, list(run.call.warnings.values()), state.language)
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


def _web_might_help(run: Run) -> bool:
    """Whether anything stayed open, and the web was neither tried nor ruled out by the call."""
    tasks = (*unskipped(run.state.claims), *run.state.questions)
    return not run.web and run.request.sources == "auto" and not all(task.has_verdict for task in tasks)


def _what_next(run: Run, reason: str) -> str:
    state, language = run.state, run.state.language
    if reason == "no_source":
        return say(language, "partial_no_source")
    if not (run.call.rulings and run.needs_rulings):
        return say(language, "partial", cause=say(language, reason), tool=state.tool, run_id=state.run_id)
    kinds = dict.fromkeys(referral.pending.kind for referral in run.call.rulings.referrals.values())
    how = [say(language, f"rule_on_{kind}") for kind in kinds]
    return " ".join([say(language, "rule_now", tool=state.tool, run_id=state.run_id), *how])


def _usage(spend: Spend, seconds: float) -> Usage:
    counts = {"searches": spend.searches, "reads": spend.reads, "model_calls": spend.model_calls}
    return Usage(**counts, cost_usd=float(spend.usd), seconds=round(seconds, 3))


def shortened(text: str, longest: int = 90) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"
