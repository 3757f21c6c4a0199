"""critic_answer's result: the best version, with a citation or a warning after each claim."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate

from critic_mcp.documents.escaping import escaped
from critic_mcp.evidence.edits import corrected
from critic_mcp.gather.run import Run
from critic_mcp.languages.phrases import headed, say
from critic_mcp.results import COMPLETE_REASONS, AnswerResult, Claim, Edit, Iteration
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import outcomes, quoted, report
from critic_mcp.tools.versions import Critique, current

_HISTORY_BYTES = 30_000


def report_answer(run: Run, total: Spend) -> AnswerResult:
    state, numbered = run.state, report.Quotes(run)
    critiques = [Critique(run, version) for version in (*state.earlier, current(run))]
    best = min(reversed(critiques), key=Critique.rank)
    claims = report.claims_of(run, best.version.text, best.version.claims, numbered)
    if state.draft is None:
        evidence = list(map(numbered.evidence, outcomes.ordered_evidence(state.questions)))
        answer, history = quoted.answer(run, numbered), []
    else:
        evidence = list({item.id: item for claim in claims for item in claim.evidence}.values())
        answer = marked(best.version.text, claims, state.language)
        history = [_iteration(number, critique, len(critiques)) for number, critique in enumerate(critiques, 1)]
    return AnswerResult(
        **report.common_fields(run, _stop_reason(run, best), _answer_summary(run, best, claims), total),
        answer=answer,
        accepted=best.accepted,
        iterations=len(history),
        history=history,
        counts=report.counts_of(claims),
        claims=claims,
        criteria=best.criteria,
        evidence=evidence,
    )


def _stop_reason(run: Run, best: Critique) -> str:
    tasks = run.state.questions + run.state.claims
    if (reason := report.stop_reason(run, tasks, None if run.finished else run.budget.closed)) not in COMPLETE_REASONS:
        return reason
    return "done" if best.accepted else run.ending or "no_progress"


def _iteration(number: int, critique: Critique, versions: int) -> Iteration:
    text, room = critique.version.text, _HISTORY_BYTES // min(versions, 3)
    while (size := len(json.dumps(text))) > room:  # An entry cannot run on over pages, as the answer can.
        text = text[: len(text) * room // size - 2] + "…"
    feedback = report.shortened(" ".join([critique.headline(), *critique.feedback()]), 1500)
    return Iteration(iteration=number, accepted=critique.accepted, feedback=feedback, text=text)


def _answer_summary(run: Run, best: Critique, claims: list[Claim]) -> str:
    language, sentences = run.state.language, [best.headline()]
    if run.state.draft is not None:
        unmet, unjudged = (
            _naming_criteria(best, False, "not_met", language),
            _naming_criteria(best, None, "not_judged", language),
        )
        sentences += [*best.shortfalls(), *unmet, *unjudged, report.claims_summary(claims, language)]
    if not all(part.has_verdict for part in run.state.questions):
        sentences.append(outcomes.summary(run))
    return " ".join(sentences)


def _naming_criteria(best: Critique, met: bool | None, name: str, language: str) -> list[str]:
    listed = [f"“{report.shortened(c.criterion)}”" for c in best.criteria if c.met is met]
    return [headed(language, name, "; ".join(listed[:5]) + ".")] if listed else []


def marked(text: str, claims: list[Claim], language: str) -> str:
    """`text` with a citation or a warning after each claim. The claims' spans are moved to match."""
    spans = [claim.span or (0, 0) for claim in claims]
    marks: dict[int, dict[str, None]] = defaultdict(dict)
    for claim, (_, end) in zip(claims, spans, strict=True):
        marks[end] |= dict.fromkeys(filter(None, _marks_for(claim, language)))
    places = sorted(marks)
    inserts = [Edit(claim=0, span=(place, place), replacement=" " + " ".join(marks[place])) for place in places]
    shifts = [0, *accumulate(len(insert.replacement) for insert in inserts)]
    for claim, span in zip(claims, spans, strict=True):
        claim.span, *claim.disputed = (
            (start + shifts[bisect_right(places, start)], end + shifts[bisect_left(places, end)])
            for start, end in (span, *claim.disputed)
        )
    return corrected(text, inserts)


def _marks_for(claim: Claim, language: str) -> tuple[str, str]:
    correction = escaped(claim.correction or "")
    note = "" if claim.verdict == "verified" else say(language, f"mark_{claim.verdict}", correction=correction)
    return note, "".join(f"[{item.id}]" for item in claim.evidence if item.stance != "context")
