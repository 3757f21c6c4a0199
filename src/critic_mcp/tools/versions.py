"""The critic's side of critic_answer: what is wrong with a version, which is best, and how it is marked up."""

import json
from bisect import bisect_left, bisect_right
from itertools import accumulate

from critic_mcp.checks.criteria import measure
from critic_mcp.documents.escaping import escaped
from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import privacy
from critic_mcp.gather.run import Run, Version
from critic_mcp.languages.phrases import say
from critic_mcp.ports import PlannedPart
from critic_mcp.questions.fiction import wants_facts
from critic_mcp.questions.kinds import is_question
from critic_mcp.results import COMPLETE_REASONS, AnswerResult, Claim, Criterion, Iteration
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import drafts, outcomes, parts, replies, report
from critic_mcp.tools.outcomes import ordered_evidence

_MOST_GAPS = 2
_HISTORY_BYTES = 30_000
_ANSWERS = ""
"""The criterion that every reply to a question has: that it answers it. A caller's is never empty."""


def current(run: Run) -> Version:
    replies.settle_denials(run)
    state = run.state
    asks = is_question(parts.question_of(run), state.language) and not drafts.is_creative(run)
    unjudged = [
        Criterion(criterion=text, met=None, feedback="") for text in drafts.criteria_of(run) + [_ANSWERS] * asks
    ]
    return Version(text=state.draft or "", claims=state.claims, criteria=state.criteria or unjudged)


def count(version: Version, *verdicts: str) -> int:
    found = (task.finding.verdict if task.finding else "unchecked" for task in version.claims if not task.skipped)
    return sum(verdict in verdicts for verdict in found)


def is_confirmed(run: Run, version: Version) -> bool:
    """Fiction needs no backing, and nor does a text that has no claim where none was asked for."""
    verified, unverifiable = count(version, "verified"), count(version, "unverifiable")
    needs_none = not unverifiable and not wants_facts(parts.question_of(run), run.state.language)
    return verified > unverifiable or needs_none or drafts.is_creative(run)


def is_accepted(run: Run, version: Version) -> bool:
    sound = not count(version, "contradicted", "unchecked") and is_confirmed(run, version)
    return bool(version.text.strip()) and sound and all(criterion.met for criterion in version.criteria)


def _shortfalls(run: Run, version: Version) -> list[str]:
    """What keeps a version from being accepted, beside its faulty claims and the caller's criteria."""
    points = [c.feedback for c in version.criteria if c.criterion == _ANSWERS and c.met is False]
    if not (is_confirmed(run, version) or count(version, "contradicted", "unchecked")):
        counts = {verdict: count(version, verdict) for verdict in ("verified", "unverifiable")}
        points.append(say(run.state.language, "too_little_confirmed", **counts))
    return points


def feedback_on(run: Run, version: Version) -> list[str]:
    language = run.state.language
    points = [f"“{c.criterion}”: {c.feedback}" for c in _callers(version) if not c.met and c.feedback]
    for verdict in ("contradicted", "unverifiable"):
        for task in version.claims:
            if not task.skipped and task.finding and task.finding.verdict == verdict:
                label = say(language, f"list_{verdict}", claims=f"“{task.text}”")
                points.append(f"{label} {task.finding.correction or ''}".strip())
    return points + _shortfalls(run, version)


def _callers(version: Version) -> list[Criterion]:
    return [criterion for criterion in version.criteria if criterion.criterion != _ANSWERS]


async def review(run: Run) -> None:
    """Judge the criteria: by counting where that will do, otherwise by a call that sees no word of the generator's."""
    state, language, version = run.state, run.state.language, current(run)
    asked = []
    for criterion in _callers(version):
        measured = None if criterion.met is not None else measure(criterion.criterion, version.text, language)
        if measured and (measured.whole or not measured.met):
            criterion.met, criterion.feedback = measured.met, measured.feedback
        elif criterion.met is None and run.writer:
            asked.append(criterion)
        elif criterion.met is None:
            criterion.feedback = say(language, "needs_model")
    own = next((c for c in version.criteria if c.criterion == _ANSWERS and c.met is None), None)
    if own:
        own.met, own.feedback = await _answers(run, version), say(language, "not_an_answer")
        asked += [own] * (own.met is None)
    state.criteria = version.criteria
    if own and own.met is False and run.writer and run.has_sources and not state.questions:
        parts.begin(run)  # The next version needs the answer, which nobody has looked for yet.
        state.planned = True
    if not (asked and run.writer):
        return
    evidence = drafts.evidence_for(run)
    marked = _marked(version.text, report.claims_of(run, version.text, version.claims, report.Quotes(run)), language)
    wording = [criterion.criterion or say(language, "answers_the_question") for criterion in asked]
    reply = await run.writer.review(parts.question_of(run), marked, wording, evidence, run.call)
    for criterion, judged in zip(asked, reply.criteria, strict=True):
        if criterion is own:
            criterion.met = not judged or judged[0]
        elif judged:
            criterion.met, criterion.feedback = judged[0], own_words(judged[1], marked, evidence)
    if run.has_sources and not all(criterion.met for criterion in asked):
        gaps = (own_words(gap, marked, evidence) for gap in reply.gaps[:_MOST_GAPS])
        known = {"", *(part.text for part in state.questions)}
        state.questions += [
            privacy.guard(run, parts.part_from(run, PlannedPart(gap))) for gap in gaps if gap not in known
        ]


async def _answers(run: Run, version: Version) -> bool | None:
    """None if it is for a language model to say."""
    found = run.state.questions
    if (
        found and not drafts.request_of(run).draft and (not run.writer or all(part.expression for part in found))
    ):  # Code wrote it from these.
        return all(part.has_verdict for part in outcomes.shown_parts(run)) and not outcomes.is_undecided(run)
    by_rule = replies.answers_by_rule(run, version.text)
    if by_rule is not None or (run.writer and not count(version, "contradicted", "unchecked")):
        return by_rule
    # A version that fails anyway is not worth a model's reading.
    return bool(count(version, "contradicted", "unchecked")) or await replies.answers_when_read(run, version.text)


def report_answer(run: Run, total: Spend) -> AnswerResult:
    state, language, numbered = run.state, run.state.language, report.Quotes(run)
    versions = [*state.earlier, *([current(run)] if state.draft is not None else [])]
    best = min(reversed(versions or [current(run)]), key=lambda version: _shortcomings(run, version))
    claims = report.claims_of(run, best.text, best.claims, numbered)
    answer = _marked(best.text, claims, language)
    evidence = {item.id: item for claim in claims for item in claim.evidence}
    if not versions:
        answer = escaped(outcomes.summary(run)) if state.questions else ""
        evidence = {item.id: item for item in map(numbered.evidence, ordered_evidence(state.questions))}
    accepted = is_accepted(run, best)
    reason = report.stop_reason(run, state.questions + state.claims, also=None if run.finished else run.budget.closed)
    if reason in COMPLETE_REASONS:
        reason = "done" if accepted else run.ending or "no_progress"
    summary = _summary(run, best, claims) if versions else f"{say(language, 'not_accepted')} {answer}"
    if versions and not all(part.has_verdict for part in state.questions):
        summary += f" {outcomes.summary(run)}"
    return AnswerResult(
        **report.common_fields(run, reason, summary, total),
        answer=answer,
        accepted=accepted,
        iterations=len(versions),
        history=[_iteration(run, number, version, len(versions)) for number, version in enumerate(versions, 1)],
        counts=report.counts_of(claims),
        claims=claims,
        criteria=_callers(best),
        evidence=list(evidence.values()),
    )


def _shortcomings(run: Run, version: Version) -> tuple[bool, int, int]:
    """A version whose check was cut short has not earned the benefit of its unchecked claims."""
    met = sum(bool(criterion.met) for criterion in version.criteria)
    return not is_accepted(run, version), count(version, "contradicted", "unchecked"), -met


def _iteration(run: Run, number: int, version: Version, versions: int) -> Iteration:
    accepted, text = is_accepted(run, version), version.text
    feedback = " ".join(
        [say(run.state.language, "accepted" if accepted else "not_accepted"), *feedback_on(run, version)]
    )
    room = _HISTORY_BYTES // min(versions, 3)
    while (size := len(json.dumps(text))) > room:  # An entry cannot run on over pages, as the answer can.
        text = text[: len(text) * room // size - 2] + "…"
    return Iteration(iteration=number, accepted=accepted, feedback=report.shortened(feedback, 1500), text=text)


def _summary(run: Run, version: Version, claims: list[Claim]) -> str:
    language = run.state.language
    sentences = [say(language, "accepted" if is_accepted(run, version) else "not_accepted"), *_shortfalls(run, version)]
    for met, phrase in ((False, "list_unmet"), (None, "list_unjudged")):
        if listed := [f"“{report.shortened(c.criterion)}”" for c in _callers(version) if c.met is met]:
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
