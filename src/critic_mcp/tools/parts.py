"""Split a question into the parts that must be looked up."""

from critic_mcp.errors import ProviderError
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.exact import operands_are_known
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Ready, Waiting
from critic_mcp.languages.words import coverage
from critic_mcp.ports import PlannedPart
from critic_mcp.quantities.arithmetic import as_expression
from critic_mcp.questions import reading as questions
from critic_mcp.requests import SearchRequest

_MOST_PARTS = 8


def question_of(run: Run) -> str:
    assert isinstance(run.request, SearchRequest)
    return run.request.question or ""


def begin(run: Run) -> None:
    question = question_of(run)
    if expression := as_expression(question, run.state.language):
        planned, run.state.planned = [PlannedPart(question, expression=expression)], True
    elif listed := questions.compared(question):
        planned = [PlannedPart(about, subject=name) for name, about in listed]
    else:
        split = questions.split(question)
        planned = [PlannedPart(text, after=place - 1 if leans else None) for place, (text, leans) in enumerate(split)]
    run.state.questions = [part_from(run, part) for part in planned[:500]]


def part_from(run: Run, part: PlannedPart) -> QuestionTask:
    return QuestionTask(
        text=part.question,
        language=run.state.language,
        query=as_query(part.query or questions.topic(part.question)),
        expression=part.expression,
        state=Ready() if part.after is None else Waiting(part.after),
        subject=part.subject,
    )


async def plan(run: Run, may_be_empty: bool) -> None:
    """Let a language model split the question. If it fails, the rules' parts stand."""
    state, question = run.state, question_of(run)
    if run.writer and not state.planned:
        try:
            planned = await run.writer.split(question, run.call)
        except ProviderError as error:
            run.call.warn(f"The question was split by rule. {error}")
        else:
            usable = planned is not None and (planned or may_be_empty)
            if usable and all(_is_sound(run, question, part) for part in (planned or [])[:_MOST_PARTS]):
                state.questions = [part_from(run, part) for part in (planned or [])[:_MOST_PARTS]]
    state.planned = True


def _is_sound(run: Run, question: str, part: PlannedPart) -> bool:
    text = part.question
    if part.expression and not operands_are_known(part.expression, [(question, run.state.language)]):
        return False
    clean = 0 < len(text.strip()) < 500 and without_foreign_links(text, ()) == text
    return clean and (
        part.after is not None or coverage(text, f"{question} {run.call.context}", run.state.language) > 0
    )
