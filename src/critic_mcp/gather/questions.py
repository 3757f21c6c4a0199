"""What is special to a question in the loop: it may wait for another's answer, and it has an answer of its own."""

import re
from functools import reduce

from critic_mcp.errors import StoppedError
from critic_mcp.evidence.findings import Finding, Judgement
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.verdicts import finding_for_question
from critic_mcp.evidence.wording import own_words
from critic_mcp.gather import transitions
from critic_mcp.gather.cases import shown
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import AwaitingRuling, Held, QuestionTask, Task, Waiting
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, proper_names
from critic_mcp.ports import Case
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.questions.kinds import could_answer, wanted, yes_or_no
from critic_mcp.questions.parts import with_referent

_LONGEST_ANSWER = 200
_BLANK = re.compile(r"\{(\d)\}")


def release(run: Run, question: Task) -> None:
    """If the question that this one waits for has ended, put its answer in."""
    assert isinstance(question.state, Waiting)
    questions = run.state.questions
    earlier = questions[question.state.place]
    if isinstance(earlier.state, Held):
        transitions.hold(question, StoppedError(earlier.state.reason))
    elif isinstance(earlier.state, AwaitingRuling):
        transitions.await_ruling(question)
    if earlier.is_open or not question.is_open:
        return
    context = "" if earlier.private else " ".join(proper_names(earlier.text))

    def filled(text: str, answers: list[str], own: str) -> str:
        if not _BLANK.search(text):
            return with_referent(text, own or context, question.language)
        return _BLANK.sub(lambda blank: answers[min(int(blank[1]), len(answers)) - 1] or context, text)

    public = [other.public_answer for other in questions]
    text = filled(question.text, [other.answer for other in questions], earlier.answer)
    question.private = question.private or text != filled(question.text, public, earlier.public_answer)
    if question.query:
        question.query = as_query(re.sub(r"[()?]", " ", filled(question.query, public, earlier.public_answer)))
    question.text = text
    transitions.ready(question)


def is_blocked(run: Run, task: Task) -> bool:
    """Whether the task waits for a question that is put off. Reopened, it would be put off again, round and round."""
    then = task.state.then if isinstance(task.state, Held | AwaitingRuling) else None
    return isinstance(then, Waiting) and isinstance(run.state.questions[then.place].state, Held | AwaitingRuling)


def finding(run: Run, question: QuestionTask, case: Case, judgement: Judgement) -> Finding:
    """The finding that the judgement supports. The question keeps its short answer if the quotes have its words."""
    found = finding_for_question(question.text, judgement, shown(case, judgement))
    if not found.decided and question.finding and question.has_verdict and run.writer:
        return question.finding
    passages = [run.pool.passage_at(quote) for quote in found.quotes if quote.stance != "context"]
    question.answer = _grounded(question, own_words(judgement.answer, question.text, ()).strip("*. "), passages)
    question.public_answer = "" if judgement.saw_documents else question.answer
    if found.verdict == "verified" and not (question.answer or _could_hold_it(question, passages)):
        quotes = [quote.model_copy(update={"stance": "context"}) for quote in found.quotes]
        return Finding(verdict="unverifiable", quotes=quotes)
    return found


def _could_hold_it(question: QuestionTask, passages: list[Passage]) -> bool:
    """False if, say, a price was asked for and the passages have none. A calculation's result need have no unit."""
    return any(p.source.proven or could_answer(question.text, p.surroundings, question.language) for p in passages)


def _grounded(question: QuestionTask, answer: str, passages: list[Passage]) -> str:
    """The short answer if its figures and most of its words are in the passages; otherwise ""."""
    language = question.language
    if not passages:
        return ""
    if wanted(question.text, language) == "yes_no" and (said := yes_or_no(answer, language)) is not None:
        return say(language, "answer_yes" if said else "answer_no")
    proven = " ".join(map(established, passages))
    stated = stated_figures(answer, language)
    invented = missing(stated, [(proven, language)]) and answer not in proven
    quoted = " ".join(passage.surroundings for passage in passages)
    words = reduce(lambda text, figure: text.replace(figure.text, " "), stated, answer)  # A figure may be rounded.
    return "" if invented or len(answer) > _LONGEST_ANSWER or coverage(words, quoted, language) <= 0.5 else answer


def established(passage: Passage) -> str:
    """The text whose figures an answer may use: of a calculation, what it proves and not what its query repeats."""
    return passage.surroundings if passage.source.proven is None else passage.source.proven
