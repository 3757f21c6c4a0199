"""A draft read with its question: "1958." and "Yes." are claims about what was asked."""

from critic_mcp.documents.reading import blocks
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.passages import Source, cut
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask
from critic_mcp.languages.words import mentions
from critic_mcp.ports import Case, now
from critic_mcp.questions import replies
from critic_mcp.questions.kinds import is_question
from critic_mcp.questions.parts import subject_in
from critic_mcp.questions.statements import bare_reply
from critic_mcp.tools.parts import question_of, reading_of

_MOST_SENTENCES = 300


def with_bare_reply(run: Run, text: str, tasks: list[ClaimTask]) -> list[ClaimTask]:
    """`tasks`, with the draft's opening as a claim if it means nothing without the question."""
    question, language, reading = question_of(run), run.state.language, reading_of(run)
    first = next(iter(blocks(text[:2000], language)), None)
    one_question = is_question(question, language) and (len(reading.parts) == 1 or reading.compared)
    if not (first and first.kind == "sentence" and one_question and tasks):
        return tasks
    reply = bare_reply(question, first.text, language)
    if not reply:
        return tasks
    words, claim = reply
    whole = words == first.text
    start = first.start if whole else text.index(words, first.start)
    span = (start, first.end if whole else start + len(words))
    topic = subject_in(question, language)
    task = ClaimTask(text=claim, shown=words, language=language, span=span, topic=topic, origin=(claim, start))
    task.priority, task.links = 2, tasks[0].links if whole else {}
    return [task, *tasks[whole:]]


def answers_by_rule(run: Run, text: str) -> bool | None:
    """Whether the draft answers every part of the question; None where that takes a reader."""
    reading, language = reading_of(run), run.state.language
    sentences = [block.text for block in blocks(text, language)[:_MOST_SENTENCES]]
    if reading.compared:
        return replies.decides(reading.compared, question_of(run), sentences, language)
    found = [replies.answers(question, sentences, language) for question in _asked(run)]
    return False if False in found else None if None in found else True


async def answers_when_read(run: Run, text: str) -> bool:
    """Put the question to the draft alone, as if it were the only source."""
    language = run.state.language
    title = subject_in(question_of(run), language)
    if (own := subject_of(text[:300], language)) and not mentions(question_of(run), own):
        title = ""  # The draft is about something else, and must not borrow the question's subject.
    source = Source(kind="document", text=text, title=title, retrieved_at=now().isoformat())
    passages = cut(source, language)[0][:_MOST_SENTENCES]
    cases = [Case(asked, language, passages, lambda term: 1.0, page=lambda _: passages) for asked in _asked(run)[:8]]
    judgements = await run.reasoner.answer(cases, run.call) if passages else [None]
    return all(judgement and (judgement.supports or judgement.refutes) for judgement in judgements)


def _asked(run: Run) -> list[str]:
    reading = reading_of(run)
    whole = reading.maybe_one_name or reading.compared
    return [question_of(run)] if whole else [part.question for part in reading.parts]
