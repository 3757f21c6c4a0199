"""Split a question into the parts that must be looked up."""

from dataclasses import replace

from critic_mcp.checks.requests import operands_are_known
from critic_mcp.errors import ProviderError
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Ready, Waiting
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage
from critic_mcp.ports import PlannedPart
from critic_mcp.quantities.arithmetic import as_expression
from critic_mcp.questions.parts import Split, split_question, without_form
from critic_mcp.requests import SearchRequest

_MOST_PARTS = 8
"""The most parts taken from a model's split. The parts that the user wrote are all listed."""


def question_of(run: Run) -> str:
    assert isinstance(run.request, SearchRequest)
    return run.request.question or ""


def split_of(run: Run) -> Split:
    return split_question(question_of(run), run.state.language)


def begin(run: Run) -> None:
    question, split = question_of(run), split_of(run)
    planned = [
        PlannedPart(part.question, part.query, after=place - 1 if part.leans else None, subject=part.subject)
        for place, part in enumerate(split.parts[:500])
    ]
    if expression := as_expression(question, run.state.language):
        planned = [PlannedPart(question, expression=expression)]
    # Code works these out, so it must be the one to say which facts it needs.
    run.state.planned = bool(expression or split.compared)
    run.state.questions = [part_from(run, part) for part in planned]


def part_from(run: Run, part: PlannedPart) -> QuestionTask:
    return QuestionTask(
        text=part.question,
        language=run.state.language,
        query=as_query(part.query or without_form(part.question, run.state.language)),
        expression=part.expression,
        state=Ready() if part.after is None else Waiting(part.after),
        subject=part.subject,
    )


async def plan_parts(run: Run, may_be_empty: bool) -> None:
    """Let a language model split the question. If it fails, or drops a subject, the rules' parts stand."""
    offered = None if run.state.planned else await _models_split(run)
    if offered is not None and (offered or may_be_empty):
        _adopt(run, [_with_subject(run, part) for part in offered[:_MOST_PARTS]])
    run.state.planned = True


async def _models_split(run: Run) -> list[PlannedPart] | None:
    try:
        return await run.writer.split(question_of(run), run.call) if run.writer else None
    except ProviderError as error:
        run.call.warn(say(run.state.language, "by_rule", cause=error))
        return None


def _adopt(run: Run, planned: list[PlannedPart]) -> None:
    split = split_of(run)
    whole = split.maybe_one_name or set(split.subjects) <= {part.subject for part in planned}
    if whole and all(_is_sound(run, question_of(run), part) for part in planned):
        run.state.questions = [part_from(run, part) for part in planned]


def _with_subject(run: Run, part: PlannedPart) -> PlannedPart:
    named = [name for name in split_of(run).subjects if coverage(name, part.question, run.state.language) == 1]
    return replace(part, subject=named[0] if len(named) == 1 else "")


def _is_sound(run: Run, question: str, part: PlannedPart) -> bool:
    """Whether a model's part is about the question, and brings no figure or link of its own."""
    text = part.question
    if part.expression and not operands_are_known(part.expression, [(question, run.state.language)]):
        return False
    clean = 0 < len(text.strip()) < 500 and without_foreign_links(text, ()) == text
    on_topic = coverage(text, f"{question} {run.call.context}", run.state.language) > 0
    return clean and (on_topic or part.after is not None)
