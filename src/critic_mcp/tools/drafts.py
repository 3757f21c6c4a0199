"""The generator's side of critic_answer: the first version, and each revision."""

from collections import defaultdict
from copy import deepcopy
from itertools import accumulate

from critic_mcp.documents.escaping import escaped
from critic_mcp.documents.inline import URL
from critic_mcp.documents.markdown import outside_code
from critic_mcp.errors import SetupError
from critic_mcp.evidence.edits import corrected
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather import privacy, transitions
from critic_mcp.gather.run import Run, Version
from critic_mcp.gather.tasks import ClaimTask
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Writer
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.questions.kinds import is_fiction
from critic_mcp.requests import AnswerRequest
from critic_mcp.tools import claims, outcomes, parts, quoted, replies, report
from critic_mcp.tools.outcomes import ordered_evidence, quotes_of
from critic_mcp.tools.search_result import MARKER

_LONGEST_REVISABLE = 24_000
_EVIDENCE_BYTES = 9_000
_ROUND_BRACKETS = str.maketrans("[]", "()")


def request_of(run: Run) -> AnswerRequest:
    assert isinstance(run.request, AnswerRequest)
    return run.request


def criteria_of(run: Run) -> list[str]:
    """A creative request with no criteria is its own criterion."""
    request = request_of(run)
    return request.criteria or ([parts.question_of(run)] if is_creative(run) else [])


def is_creative(run: Run) -> bool:
    return is_fiction(parts.question_of(run), run.state.language)


def begin(run: Run) -> None:
    if draft := request_of(run).draft:
        run.state.planned = True
        # The author's own [1] would pass for one of our markers.
        unmarked = outside_code(draft, lambda text: MARKER.sub(lambda m: m[0].translate(_ROUND_BRACKETS), text))
        _put_up(run, unmarked, generated=False)
        if replies.awaits_comparison(run):
            parts.begin(run)
    elif not is_creative(run):
        parts.begin(run)
    elif not run.writer:
        raise SetupError(
            "Free writing needs a language model, and the local reasoner is not one. Write it yourself and pass it "
            "as `draft`, or set ANTHROPIC_API_KEY."
        )
    else:
        run.state.planned = not run.has_sources


def evidence_for(run: Run) -> list[Passage]:
    """The passages for a writer: those that correct the draft, then those that answer the question, then the rest."""
    listed = run.state.claims
    quotes = quotes_of(listed, "refutes") + ordered_evidence(run.state.questions) + quotes_of(listed, "supports")
    unique = {(quote.source, quote.start): quote for quote in quotes[:200]}
    passages = list(map(run.pool.passage_at, unique.values()))
    sizes = accumulate(len(passage.text.encode()) for passage in passages)
    return passages[: max(1, sum(size <= _EVIDENCE_BYTES for size in sizes))]


async def write(run: Run) -> None:
    """Put up the first draft, unless the question needs facts and none was found."""
    if _found_nothing(run) and not is_creative(run):
        return
    if is_arithmetic(run):
        steps = "; ".join(passage.text for passage in outcomes.passages_of(run, run.state.questions, "supports"))
        _put_up(run, steps.replace("; ", ".\n\n") + ".")
    elif run.writer:
        _put_up(run, await _generate(run, run.writer, "", []))
    else:
        _quote(run)


def _found_nothing(run: Run) -> bool:
    return {part.has_verdict for part in run.state.questions} == {False}


def is_arithmetic(run: Run) -> bool:
    return bool(run.state.questions) and all(part.expression for part in run.state.questions)


def why_not_revisable(run: Run) -> str:
    if not run.writer:
        return say(run.state.language, "cannot_rewrite") if _edited(run) == run.state.draft else ""
    too_long = len(run.text) > _LONGEST_REVISABLE
    return say(run.state.language, "too_long_to_revise", limit=_LONGEST_REVISABLE) if too_long else ""


async def revise(run: Run, feedback: list[str]) -> bool:
    """Put up the next version, and return whether it differs from the last."""
    state, last = run.state, run.state.draft or ""
    text = await _generate(run, run.writer, last, feedback) if run.writer else _edited(run)
    if text.split() == last.split() and text.count("\n") == last.count("\n"):
        return False
    state.earlier.append(Version(text=last, claims=state.claims, criteria=state.criteria or []))
    _put_up(run, text)
    return True


def _edited(run: Run) -> str:
    """The draft with the safe edits made, which is how the local reasoner revises."""
    found = report.claims_of(run, run.text, run.state.claims, report.Quotes(run))
    return corrected(run.text, replies.edits_to(run, found) + report.edits_for(run, found))


async def _generate(run: Run, writer: Writer, previous: str, feedback: list[str]) -> str:
    """A model's version, without its markers, the links that it invented, and lines that give orders."""
    question = parts.question_of(run)
    text = await writer.write(question, criteria_of(run), evidence_for(run), run.call, previous, feedback)
    users = f"{question} {request_of(run).draft}"
    known = {source.url for source in run.state.sources} | set(URL.findall(users))
    text = without_foreign_links(outside_code(text, lambda prose: MARKER.sub("", prose)), known)
    return "\n".join(line for line in text.split("\n") if line in users or not cues.gives_orders(line))


def _quote(run: Run) -> None:
    """The local reasoner's draft: the short answer, then its quotes, each checked against the pool."""
    state, text = run.state, quoted.lead(outcomes.short_answer(run))
    state.claims = []
    for quote in ordered_evidence(state.questions, with_related=False):
        words, start = run.pool.passage_at(quote).text, len(text)
        text += f"“{escaped(words)}”"
        task = ClaimTask(text=words, language=state.language, span=(start, len(text)), private=True)
        task.progress.hits.append(quote.source)
        state.claims.append(task)
        text += "\n\n"
    state.draft = text.rstrip()


def _put_up(run: Run, text: str, generated: bool = True) -> None:
    """Make `text` the version under critique. A sentence that any earlier version had keeps its claims and verdicts."""
    state, known, tasks = run.state, _claims_by_sentence(run), []
    listed = claims.from_text(text, state.language, bool(run.writer), f"{run.call.context}\n{parts.question_of(run)}")
    for fresh in _without_fiction(run, listed) if is_creative(run) else replies.with_bare_reply(run, text, listed):
        if generated:
            privacy.guard(run, fresh)
        tasks += _carried_over(known, fresh) or [fresh]
    state.draft, state.claims, state.criteria = text, tasks, None


def _without_fiction(run: Run, tasks: list[ClaimTask]) -> list[ClaimTask]:
    """The tasks of a piece of fiction, all skipped but for sums and, given sources, tables."""
    for task in tasks:
        if not (as_equation(task.text, task.language) or (task.in_table and run.has_sources)):
            transitions.skip(task, "fiction")
    return tasks


def _claims_by_sentence(run: Run) -> dict[str, list[ClaimTask]]:
    """The claims that each sentence of an earlier version had where it last stood."""
    by_place = defaultdict(list)
    for number, version in enumerate(run.state.earlier):
        for task in version.claims:
            by_place[number, task.origin].append(task)
    return {origin[0]: found for (_, origin), found in by_place.items() if origin}


def _carried_over(known: dict[str, list[ClaimTask]], fresh: ClaimTask) -> list[ClaimTask]:
    """Copies of the claims that a sentence had before, moved to where it now stands."""
    sentence, start = fresh.origin or ("", 0)
    tasks = deepcopy(known.get(sentence, []))
    for task in tasks:
        assert task.origin and task.span
        shift = start - task.origin[1]
        task.origin, task.span = fresh.origin, (task.span[0] + shift, task.span[1] + shift)
    return tasks
