"""The critic's side of critic_answer: judge the present version by its criteria."""

from collections.abc import Iterable
from functools import partial

from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import privacy
from critic_mcp.gather.run import Run, Version
from critic_mcp.languages.phrases import say
from critic_mcp.ports import PlannedPart, Writer
from critic_mcp.results import Criterion
from critic_mcp.tools import answer_result, drafts, outcomes, parts, replies, report
from critic_mcp.tools.criteria import measure
from critic_mcp.tools.versions import ANSWERS, Critique, current

_MOST_GAPS = 2


async def judge_criteria(run: Run) -> None:
    """By counting where that will do, otherwise by a call to a model that sees no word of the generator's."""
    version = current(run)
    for criterion in _unjudged(version):
        if criterion.criterion == ANSWERS:
            await _judge_as_answer(run, version, criterion)
        else:
            _measure(run, version, criterion)
    run.state.criteria = version.criteria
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
        return outcomes.is_settled(run)
    if (by_rule := replies.answers_by_rule(run, version.text)) is not None:
        return by_rule
    if Critique(run, version).faults:
        return True  # A version that fails anyway is not worth a model's reading.
    return None if run.writer else await replies.answers_when_read(run, version.text)


async def _ask_critic(run: Run, critic: Writer, version: Version, asked: list[Criterion]) -> None:
    language, evidence = run.state.language, drafts.evidence_for(run)
    claims = report.claims_of(run, version.text, version.claims, report.Quotes(run))
    marked = answer_result.marked(version.text, claims, language)
    wording = [criterion.criterion or say(language, "answers_the_question") for criterion in asked]
    reply = await critic.review(parts.question_of(run), marked, wording, evidence, run.call)
    cleaned = partial(own_words, claim=marked, shown=evidence)
    for criterion, judged in zip(asked, reply.criteria, strict=True):
        if criterion.criterion == ANSWERS:
            criterion.met = not judged or judged[0]
        elif judged:
            criterion.met, criterion.feedback = judged[0], cleaned(judged[1])
    _add_parts(run, asked, map(cleaned, reply.gaps[:_MOST_GAPS]))


def _add_parts(run: Run, asked: list[Criterion], gaps: Iterable[str]) -> None:
    """Have the facts looked up that the critic misses, unless it is satisfied without them."""
    if run.has_sources and not all(criterion.met for criterion in asked):
        known = {"", *(part.text for part in run.state.questions)}
        new = (parts.part_from(run, PlannedPart(gap)) for gap in gaps if gap not in known)
        run.state.questions += map(partial(privacy.guard, run), new)
