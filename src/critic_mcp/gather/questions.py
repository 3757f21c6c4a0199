"""What is special to a question in the loop: it may wait for another's answer, and it has an answer of its own."""

import re

from critic_mcp.errors import StoppedError
from critic_mcp.evidence.findings import Finding, Judgement
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.verdicts import settle_question
from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import transitions
from critic_mcp.gather.cases import shown
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import Held, QuestionTask, Task, Waiting
from critic_mcp.languages.words import coverage, proper_names
from critic_mcp.ports import Case

_BLANK = re.compile(r"\{(\d)\}")


def release(run: Run, question: Task) -> None:
    """If the question that this one waits for has ended, put its answer in."""
    assert isinstance(question.state, Waiting)
    questions = run.state.questions
    earlier = questions[question.state.place]
    if isinstance(earlier.state, Held):
        transitions.hold(question, StoppedError(earlier.state.reason))
    if earlier.is_open or not question.is_open:
        return
    context = "" if earlier.private else " ".join(proper_names(earlier.text))

    def filled(text: str, answers: list[str], own: str) -> str:
        if not _BLANK.search(text):
            return f"{text} ({' '.join(dict.fromkeys(filter(None, (own, context))))})".removesuffix(" ()")
        return _BLANK.sub(lambda blank: answers[min(int(blank[1]), len(answers)) - 1] or context, text)

    public = [other.public_answer for other in questions]
    text = filled(question.text, [other.answer for other in questions], earlier.answer)
    question.private = question.private or text != filled(question.text, public, earlier.public_answer)
    if question.query:
        question.query = as_query(re.sub(r"[()?]", " ", filled(question.query, public, earlier.public_answer)))
    question.text = text
    transitions.ready(question)


def finding(run: Run, question: QuestionTask, case: Case, judgement: Judgement) -> Finding:
    """What the judgement comes to. A short answer is kept if its words are the evidence's."""
    found = settle_question(question.text, judgement, shown(case, judgement))
    if not found.decided:
        return question.finding if question.finding and question.has_verdict and run.writer else found
    quoted = " ".join(run.pool.passage_at(quote).surroundings for quote in found.quotes if quote.stance != "context")
    answer = own_words(judgement.answer, question.text, ())[:100]
    question.answer = answer if coverage(answer, quoted, question.language) >= 0.5 else ""
    question.public_answer = "" if judgement.saw_documents else question.answer
    return found
