"""A draft read with its question: "1958." and "Yes." are claims about what was asked."""

from critic_mcp.documents.reading import blocks
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source, cut
from critic_mcp.gather import transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, mentions
from critic_mcp.ports import Case, now
from critic_mcp.questions import replies
from critic_mcp.questions.kinds import is_question, yes_or_no
from critic_mcp.questions.parts import subject_in
from critic_mcp.questions.statements import affirmed, answered, bare_reply
from critic_mcp.results import Verdict
from critic_mcp.tools import outcomes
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
    if not reply or tasks[0].skipped in ("opinion", "refusal", "greeting"):
        return tasks
    words, claim = reply
    whole = words == first.text
    start = first.start if whole else text.index(words, first.start)
    span = (start, first.end if whole else start + len(words))
    topic = subject_in(question, language)
    denies = yes_or_no(words, language) is False and not reading.compared
    judged = affirmed(question, language) if denies else claim
    task = ClaimTask(text=judged, shown=words, language=language, span=span, topic=topic, origin=(claim, start))
    task.priority, task.links = 2, tasks[0].links if whole else {}
    return [task, *tasks[whole:]]


def settle_denials(run: Run) -> None:
    """A "No" is judged as the "Yes" that it denies, since no source says that a thing did not open in 1958."""
    for task in run.state.claims:
        denies = task.origin and task.text != task.origin[0] and yes_or_no(task.shown, task.language) is False
        if denies and task.origin and task.finding and task.finding.verdict in ("verified", "contradicted"):
            task.text = task.origin[0]
            _settle(run, task, task.finding.verdict == "contradicted", task.finding.quotes)


def awaits_comparison(run: Run) -> list[ClaimTask]:
    """The bare reply to "which is older?", which no passage states and code must work out."""
    return [task for task in run.state.claims[:1] if task.shown and not task.finding and reading_of(run).compared]


def settle_comparison(run: Run) -> None:
    question, language, result = question_of(run), run.state.language, outcomes.compared(run)
    quotes = [quote for part in run.state.questions for quote in outcomes.quotes_of(part, "supports")[:2]]
    for task in awaits_comparison(run):
        if result and (said := yes_or_no(result, language)) is not None:
            _settle(run, task, said == yes_or_no(task.shown, language), quotes)
        elif result:
            named = max(reading_of(run).subjects, key=lambda subject: coverage(subject, task.shown, language))
            right = named == result and coverage(task.shown, f"{result} {question}", language) == 1
            _settle(run, task, right, quotes, None if right else answered(question, result, language))
        elif all(part.finding for part in run.state.questions):
            why = say(language, "not_compared")
            transitions.settle(task, Finding(verdict="unverifiable", reason="insufficient", explanation=why))


def _settle(run: Run, task: ClaimTask, right: bool, quotes: list[Quote], mended: str | None = None) -> None:
    verdict: Verdict = "verified" if right else "contradicted"
    stance = "supports" if right else "refutes"
    quotes = [quote if quote.stance == "context" else quote.model_copy(update={"stance": stance}) for quote in quotes]
    correction = mended or say(task.language, "source_says", quote=run.pool.passage_at(quotes[0]).text)
    finding = Finding(verdict=verdict, explanation=say(task.language, verdict), quotes=quotes, mended=mended)
    transitions.settle(task, finding.model_copy(update={"correction": None if right else correction}))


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
