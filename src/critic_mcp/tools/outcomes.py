"""What the parts of a question come to: which are answered, the result of a comparison, and the summary."""

import re
from collections.abc import Iterable
from itertools import chain, zip_longest

from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.passages import Passage
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task
from critic_mcp.languages.phrases import headed, say
from critic_mcp.languages.words import fingerprint
from critic_mcp.questions.comparisons import outcome
from critic_mcp.questions.kinds import fitting_figures
from critic_mcp.results import Part
from critic_mcp.tools import report
from critic_mcp.tools.parts import question_of, split_of

_MOST_EVIDENCE = 12


def quotes_of(tasks: Iterable[Task], *stances: str) -> list[Quote]:
    return [quote for task in tasks if task.finding for quote in task.finding.quotes if quote.stance in stances]


def passages_of(run: Run, tasks: Iterable[Task], *stances: str) -> list[Passage]:
    return list(map(run.pool.passage_at, quotes_of(tasks, *stances)))


def is_answered(part: QuestionTask) -> bool:
    return bool(quotes_of([part], "supports"))


def ordered_evidence(parts: list[QuestionTask], with_related: bool = True) -> list[Quote]:
    """All the quotes that answer a part, then some related ones."""
    chosen: dict[tuple[int, int], Quote] = {}
    for quote in _in_turn(parts, "refutes", "supports") + _in_turn(parts, "context"):
        if quote.stance != "context" or (with_related and len(chosen) < _MOST_EVIDENCE):
            chosen.setdefault((quote.source, quote.start), quote)
    return list(chosen.values())


def _in_turn(parts: list[QuestionTask], *stances: str) -> list[Quote]:
    """Each part's first quote, then each one's second, and so on."""
    return list(filter(None, chain(*zip_longest(*(quotes_of([part], *stances) for part in parts)))))


def shown_parts(run: Run) -> list[QuestionTask]:
    """The parts; as one again if "Pride and Prejudice" proved to be one name, or nothing showed it to be two."""
    parts, name = run.state.questions, split_of(run).maybe_one_name
    answered = list(filter(is_answered, parts))
    if name and all(part.subject for part in parts) and _have_one_answer_for(run, name, answered):
        return [(answered + parts)[0].model_copy(update={"text": question_of(run), "subject": ""})]
    return parts


def _have_one_answer_for(run: Run, name: str, answered: list[QuestionTask]) -> bool:
    settings = (passages_of(run, [part], "supports")[0].surroundings for part in answered)
    return all(fingerprint(name) in fingerprint(text) for text in settings) and len({p.answer for p in answered}) < 2


def compared(run: Run) -> str:
    """The answer to "which is older?" and the like, worked out from each subject's figure; "" if there is none."""
    if not (comparison := split_of(run).compared):
        return ""
    found: dict[str, list[str]] = {name: [] for name in comparison.subjects}
    for part in filter(is_answered, run.state.questions):
        found.get(part.subject, []).append(part.answer or _only_figure(run, part))
    return outcome(comparison, ["; ".join(found[name]) for name in comparison.subjects], run.state.language)


def short_answer(run: Run) -> str:
    return compared(run) or "; ".join(filter(None, (part.answer for part in shown_parts(run))))


def _only_figure(run: Run, part: QuestionTask) -> str:
    """The one fitting figure in the part's quotes, for a reasoner that cites a passage and gives no answer."""
    passages = passages_of(run, [part], "supports")
    found = {f.text for passage in passages for f in fitting_figures(part.text, passage.text, passage.language)}
    return found.pop() if len(found) == 1 else ""


def is_undecided(run: Run) -> bool:
    """Whether every subject has its fact, but the facts cannot be set against each other."""
    return bool(split_of(run).compared) and all(map(is_answered, run.state.questions)) and not compared(run)


def is_settled(run: Run) -> bool:
    return all(part.has_verdict for part in shown_parts(run)) and not is_undecided(run)


def listed(run: Run) -> list[Part]:
    parts = [Part(question=_readable(part), answered=is_answered(part)) for part in shown_parts(run)]
    return parts + [Part(question=question_of(run), answered=False)] * is_undecided(run)


def summary(run: Run) -> str:
    parts, language, counted = shown_parts(run), run.state.language, listed(run)
    problems = [shortfall(part) for part in parts if not part.has_verdict][:4]
    if quotes_of(parts, "refutes"):
        problems.insert(0, say(language, "false_premise").rstrip(": \u00a0\u202f") + ".")
    problems += [say(language, "not_compared")] * is_undecided(run)
    answered = sum(part.answered for part in counted)
    return " ".join([*problems, say(language, "parts_answered", answered=answered, total=len(counted))])


def shortfall(part: QuestionTask) -> str:
    """The sentence that says the part has no answer."""
    question = report.shortened(_readable(part), 200)
    if not part.finding:
        return headed(part.language, "lookup_unchecked", question)
    problem = part.finding.explanation if part.expression else ""
    return f"{say(part.language, 'unanswered', question=question)} {problem}".strip()


def _readable(part: QuestionTask) -> str:
    return re.sub(r"\{\d\}", "…", part.text)
