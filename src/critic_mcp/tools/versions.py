"""The critic's side of critic_answer: what is wrong with a version, which is best, and how it is marked up."""

import json
from bisect import bisect_left, bisect_right
from itertools import accumulate

from critic_mcp.documents.escaping import escaped
from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import privacy
from critic_mcp.gather.run import Run, Version
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.ports import PlannedPart, Writer
from critic_mcp.questions.kinds import is_question
from critic_mcp.results import COMPLETE_REASONS, AnswerResult, Claim, Criterion, Iteration
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import drafts, outcomes, parts, quoted, replies, report
from critic_mcp.tools.criteria import measure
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
    """Whether most of its claims are verified. Fiction needs none, nor does a text where no facts were asked for."""
    verified, unverifiable = count(version, "verified"), count(version, "unverifiable")
    needs_none = not unverifiable and not _wants_facts(parts.question_of(run), run.state.language)
    return verified > unverifiable or needs_none or drafts.is_creative(run)


def _wants_facts(request: str, language: str) -> bool:
    cued = any(cue(name, language).search(request) for name in ("asks_for_facts", "stick_to_facts"))
    return cued or is_question(request, language)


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
    state, version = run.state, current(run)
    for criterion in _unjudged(version):
        if criterion.criterion == _ANSWERS:
            await _judge_as_answer(run, version, criterion)
        else:
            _measure(run, version, criterion)
    state.criteria = version.criteria
    if run.writer and (asked := _unjudged(version)):
        await _ask_critic(run, run.writer, version, asked)


def _unjudged(version: Version) -> list[Criterion]:
    return [criterion for criterion in version.criteria if criterion.met is None]


def _measure(run: Run, version: Version, criterion: Criterion) -> None:
    measured = measure(criterion.criterion, version.text, run.state.language)
    if measured and (measured.whole or not measured.met):
        criterion.met, criterion.feedback = measured.met, measured.feedback
    elif not run.writer:
        criterion.feedback = say(run.state.language, "needs_model")


async def _judge_as_answer(run: Run, version: Version, criterion: Criterion) -> None:
    criterion.met, criterion.feedback = await _is_an_answer(run, version), say(run.state.language, "not_an_answer")
    if criterion.met is False and run.writer and run.has_sources and not run.state.questions:
        parts.begin(run)  # The next version needs the answer, which nobody has looked for yet.
        run.state.planned = True


async def _is_an_answer(run: Run, version: Version) -> bool | None:
    """Whether the version answers the question; None if that is for a language model to say."""
    if not drafts.request_of(run).draft and (not run.writer or drafts.is_arithmetic(run)):  # Code wrote it.
        return all(part.has_verdict for part in outcomes.shown_parts(run)) and not outcomes.is_undecided(run)
    if (by_rule := replies.answers_by_rule(run, version.text)) is not None:
        return by_rule
    if count(version, "contradicted", "unchecked"):
        return True  # A version that fails anyway is not worth a model's reading.
    return None if run.writer else await replies.answers_when_read(run, version.text)


async def _ask_critic(run: Run, critic: Writer, version: Version, asked: list[Criterion]) -> None:
    language, evidence = run.state.language, drafts.evidence_for(run)
    marked = _marked(version.text, report.claims_of(run, version.text, version.claims, report.Quotes(run)), language)
    wording = [criterion.criterion or say(language, "answers_the_question") for criterion in asked]
    reply = await critic.review(parts.question_of(run), marked, wording, evidence, run.call)
    for criterion, judged in zip(asked, reply.criteria, strict=True):
        if criterion.criterion == _ANSWERS:
            criterion.met = not judged or judged[0]
        elif judged:
            criterion.met, criterion.feedback = judged[0], own_words(judged[1], marked, evidence)
    if run.has_sources and not all(criterion.met for criterion in asked):
        _add_parts(run, [own_words(gap, marked, evidence) for gap in reply.gaps[:_MOST_GAPS]])


def _add_parts(run: Run, gaps: list[str]) -> None:
    known = {"", *(part.text for part in run.state.questions)}
    run.state.questions += [privacy.guard(run, parts.part_from(run, PlannedPart(q))) for q in gaps if q not in known]


def report_answer(run: Run, total: Spend) -> AnswerResult:
    state, numbered, last = run.state, report.Quotes(run), current(run)
    versions = state.earlier + [last] * (state.draft is not None)
    best = min([last, *reversed(state.earlier)], key=lambda version: _shortcomings(run, version))
    claims = report.claims_of(run, best.text, best.claims, numbered)
    evidence = [item for claim in claims for item in claim.evidence]
    if not versions:
        evidence = list(map(numbered.evidence, ordered_evidence(state.questions)))
    return AnswerResult(
        **report.common_fields(run, _stop_reason(run, best), _summary(run, best, claims), total),
        answer=_marked(best.text, claims, state.language) if versions else quoted.answer(run, numbered),
        accepted=is_accepted(run, best),
        iterations=len(versions),
        history=[_iteration(run, number, version, len(versions)) for number, version in enumerate(versions, 1)],
        counts=report.counts_of(claims),
        claims=claims,
        criteria=_callers(best),
        evidence=list({item.id: item for item in evidence}.values()),
    )


def _stop_reason(run: Run, best: Version) -> str:
    tasks = run.state.questions + run.state.claims
    reason = report.stop_reason(run, tasks, also=None if run.finished else run.budget.closed)
    return (
        reason if reason not in COMPLETE_REASONS else "done" if is_accepted(run, best) else run.ending or "no_progress"
    )


def _shortcomings(run: Run, version: Version) -> tuple[bool, int, int]:
    """A key that sorts the best version first. An unchecked claim counts as a wrong one."""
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
    sentences = [say(language, "accepted" if is_accepted(run, version) else "not_accepted")]
    if run.state.draft is not None:
        sentences += _shortfalls(run, version)
        sentences += _listed(version, False, "list_unmet", language) + _listed(version, None, "list_unjudged", language)
        sentences.append(report.claims_summary(claims, language))
    if not all(part.has_verdict for part in run.state.questions):
        sentences.append(outcomes.summary(run))
    return " ".join(sentences)


def _listed(version: Version, met: bool | None, phrase: str, language: str) -> list[str]:
    listed = [f"“{report.shortened(c.criterion)}”" for c in _callers(version) if c.met is met]
    return [say(language, phrase, criteria="; ".join(listed[:5]))] if listed else []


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
