"""The critic's side of critic_answer: what is wrong with a version, which is best, and how it is marked up."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from critic_mcp.checks.criteria import measure
from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import privacy
from critic_mcp.gather.run import Run, Version
from critic_mcp.languages.phrases import say
from critic_mcp.ports import PlannedPart
from critic_mcp.render import escaped
from critic_mcp.results import COMPLETE_REASONS, AnswerResult, Claim, Criterion, Iteration
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import drafts, parts, report
from critic_mcp.tools.search_result import ordered_evidence, parts_summary

_MOST_GAPS = 2


def current(run: Run) -> Version:
    state = run.state
    unjudged = [Criterion(criterion=text, met=None, feedback="") for text in drafts.criteria_of(run)]
    return Version(text=state.draft or "", claims=state.claims, criteria=state.criteria or unjudged)


def count(version: Version, *verdicts: str) -> int:
    found = (task.finding.verdict if task.finding else "unchecked" for task in version.claims if not task.skipped)
    return sum(verdict in verdicts for verdict in found)


def is_accepted(version: Version) -> bool:
    faults = count(version, "contradicted", "unchecked")
    return bool(version.text.strip()) and not faults and all(criterion.met for criterion in version.criteria)


def feedback_on(version: Version, language: str) -> list[str]:
    points = [f"“{c.criterion}”: {c.feedback}" for c in version.criteria if not c.met and c.feedback]
    for verdict in ("contradicted", "unverifiable"):
        for task in version.claims:
            if not task.skipped and task.finding and task.finding.verdict == verdict:
                label = say(language, f"list_{verdict}", claims=f"“{task.text}”")
                points.append(f"{label} {task.finding.correction or ''}".strip())
    return points


async def review(run: Run) -> None:
    """Judge the criteria: by counting where that will do, otherwise by a call that sees no word of the generator's."""
    state, language, version = run.state, run.state.language, current(run)
    asked = []
    for criterion in version.criteria:
        measured = None if criterion.met is not None else measure(criterion.criterion, version.text, language)
        if measured and (measured.whole or not measured.met):
            criterion.met, criterion.feedback = measured.met, measured.feedback
        elif criterion.met is None and run.writer:
            asked.append(criterion)
        elif criterion.met is None:
            criterion.feedback = say(language, "needs_model")
    state.criteria = version.criteria
    if not (asked and run.writer):
        return
    evidence = drafts.evidence_for(run)
    marked = _marked(version.text, report.claims_of(run, version.text, version.claims, report.Quotes(run)), language)
    reply = await run.writer.review(parts.question_of(run), marked, [c.criterion for c in asked], evidence, run.call)
    for criterion, judged in zip(asked, reply.criteria, strict=True):
        if judged:
            criterion.met, criterion.feedback = judged[0], own_words(judged[1], marked, evidence)
    if run.has_sources and not all(criterion.met for criterion in asked):
        gaps = (own_words(gap, marked, evidence) for gap in reply.gaps[:_MOST_GAPS])
        known = {"", *(part.text for part in state.questions)}
        state.questions += [
            privacy.guard(run, parts.part_from(run, PlannedPart(gap))) for gap in gaps if gap not in known
        ]


def report_answer(run: Run, total: Spend) -> AnswerResult:
    state, language, numbered = run.state, run.state.language, report.Quotes(run)
    versions = [*state.earlier, *([current(run)] if state.draft is not None else [])]
    best = min(reversed(versions or [current(run)]), key=_shortcomings)
    claims = report.claims_of(run, best.text, best.claims, numbered)
    answer = _marked(best.text, claims, language)
    evidence = {item.id: item for claim in claims for item in claim.evidence}
    if not versions:
        answer = escaped(parts_summary(state.questions, language)) if state.questions else ""
        evidence = {item.id: item for item in map(numbered.evidence, ordered_evidence(state.questions))}
    accepted = is_accepted(best)
    reason = report.stop_reason(run, state.questions + state.claims, also=None if run.finished else run.budget.closed)
    if reason in COMPLETE_REASONS:
        reason = "done" if accepted else run.ending or "no_progress"
    summary = _summary(best, claims, language) if versions else f"{say(language, 'not_accepted')} {answer}"
    if versions and not all(part.has_verdict for part in state.questions):
        summary += f" {parts_summary(state.questions, language)}"
    return AnswerResult(
        **report.common_fields(run, reason, summary, total),
        answer=answer,
        accepted=accepted,
        iterations=len(versions),
        history=[_iteration(number, version, language) for number, version in enumerate(versions, 1)],
        counts=report.counts_of(claims),
        claims=claims,
        criteria=best.criteria,
        evidence=list(evidence.values()),
    )


def _shortcomings(version: Version) -> tuple[bool, int, int]:
    """A version whose check was cut short has not earned the benefit of its unchecked claims."""
    met = sum(bool(criterion.met) for criterion in version.criteria)
    return not is_accepted(version), count(version, "contradicted", "unchecked"), -met


def _iteration(number: int, version: Version, language: str) -> Iteration:
    accepted = is_accepted(version)
    feedback = " ".join([say(language, "accepted" if accepted else "not_accepted"), *feedback_on(version, language)])
    return Iteration(iteration=number, accepted=accepted, feedback=report.shortened(feedback, 1500))


def _summary(version: Version, claims: list[Claim], language: str) -> str:
    sentences = [say(language, "accepted" if is_accepted(version) else "not_accepted")]
    for met, phrase in ((False, "list_unmet"), (None, "list_unjudged")):
        if listed := [f"“{report.shortened(c.criterion)}”" for c in version.criteria if c.met is met]:
            sentences.append(say(language, phrase, criteria="; ".join(listed[:5])))
    return " ".join([*sentences, report.claims_summary(claims, language)])


def _marked(text: str, claims: list[Claim], language: str) -> str:
    """`text` with a citation or a warning after each claim. The claims' spans are moved to match."""
    marks: dict[int, list[str]] = {}
    for claim in claims:
        assert claim.span
        cited = "".join(f"[{item.id}]" for item in claim.evidence if item.stance != "context")
        correction = escaped(claim.correction or "")
        note = "" if claim.verdict == "verified" else say(language, f"mark_{claim.verdict}", correction=correction)
        marks.setdefault(claim.span[1], []).extend(filter(None, (note, cited)))
    places = sorted(marks)
    inserts = [" " + " ".join(dict.fromkeys(marks[place])) for place in places]
    shifts = [0, *accumulate(map(len, inserts))]
    for claim in claims:
        assert claim.span
        claim.span, *claim.disputed = (
            (start + shifts[bisect_right(places, start)], end + shifts[bisect_left(places, end)])
            for start, end in (claim.span, *claim.disputed)
        )
    pieces = (text[start:end] for start, end in zip([0, *places], [*places, len(text)], strict=True))
    return "".join(piece + insert for piece, insert in zip(pieces, [*inserts, ""], strict=True))
