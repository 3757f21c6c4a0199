"""Split a question into the parts that must be looked up."""

from dataclasses import replace

from critic_mcp.errors import ProviderError
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.exact import operands_are_known
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Ready, Waiting
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage
from critic_mcp.ports import PlannedPart
from critic_mcp.quantities.arithmetic import as_expression
from critic_mcp.questions.parts import Reading, read, topic
from critic_mcp.requests import SearchRequest

_MOST_PARTS = 8
"""Of a model's. The rules' parts are the user's own, and all are listed."""


def question_of(run: Run) -> str:
    assert isinstance(run.request, SearchRequest)
    return run.request.question or ""


def reading_of(run: Run) -> Reading:
    return read(question_of(run), run.state.language)


def begin(run: Run) -> None:
    question, reading = question_of(run), reading_of(run)
    planned = [
        PlannedPart(part.question, part.query, after=place - 1 if part.leans else None, subject=part.subject)
        for place, part in enumerate(reading.parts[:500])
    ]
    if expression := as_expression(question, run.state.language):
        planned = [PlannedPart(question, expression=expression)]
    # Code works these out, so it must be the one to say which facts it needs.
    run.state.planned = bool(expression or reading.compared)
    run.state.questions = [part_from(run, part) for part in planned]


def part_from(run: Run, part: PlannedPart) -> QuestionTask:
    return QuestionTask(
        text=part.question,
        language=run.state.language,
        query=as_query(part.query or topic(part.question, run.state.language)),
        expression=part.expression,
        state=Ready() if part.after is None else Waiting(part.after),
        subject=part.subject,
    )


async def plan(run: Run, may_be_empty: bool) -> None:
    """Let a language model split the question. If it fails, or drops a subject, the rules' parts stand."""
    state, question = run.state, question_of(run)
    if run.writer and not state.planned:
        try:
            offered = await run.writer.split(question, run.call)
        except ProviderError as error:
            run.call.warn(f"{say(state.language, 'split_by_rule')} {error}")
        else:
            reading = reading_of(run)
            planned = [_with_subject(run, part, reading) for part in (offered or [])[:_MOST_PARTS]]
            whole = reading.maybe_one_name or set(reading.subjects) <= {part.subject for part in planned}
            usable = offered is not None and (planned or may_be_empty) and whole
            if usable and all(_is_sound(run, question, part) for part in planned):
                state.questions = [part_from(run, part) for part in planned]
    state.planned = True


def _with_subject(run: Run, part: PlannedPart, reading: Reading) -> PlannedPart:
    named = [subject for subject in reading.subjects if coverage(subject, part.question, run.state.language) == 1]
    return replace(part, subject=named[0] if len(named) == 1 else "")


def _is_sound(run: Run, question: str, part: PlannedPart) -> bool:
    text = part.question
    if part.expression and not operands_are_known(part.expression, [(question, run.state.language)]):
        return False
    clean = 0 < len(text.strip()) < 500 and without_foreign_links(text, ()) == text
    return clean and (
        part.after is not None or coverage(text, f"{question} {run.call.context}", run.state.language) > 0
    )
