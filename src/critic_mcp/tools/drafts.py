"""The generator's side of critic_answer: the first version, and each revision."""

from collections import defaultdict
from itertools import accumulate

from critic_mcp.documents.escaping import escaped
from critic_mcp.documents.inline import URL
from critic_mcp.documents.markdown import outside_code
from critic_mcp.errors import SetupError
from critic_mcp.evidence.edits import corrected, safe_edits
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather import privacy, transitions
from critic_mcp.gather.run import Run, Version
from critic_mcp.gather.tasks import ClaimTask, Progress
from critic_mcp.languages import cues
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.questions.grammar import capitalised
from critic_mcp.questions.kinds import is_fiction
from critic_mcp.requests import AnswerRequest
from critic_mcp.tools import claims, outcomes, parts, replies, report
from critic_mcp.tools.outcomes import all_quotes, ordered_evidence
from critic_mcp.tools.search_result import MARKER

LONGEST_REVISABLE = 24_000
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
    refuting, backing = (all_quotes(run.state.claims, stance) for stance in ("refutes", "supports"))
    quotes = refuting + ordered_evidence(run.state.questions) + backing
    unique = {(quote.source, quote.start): quote for quote in quotes[:200]}
    passages = [run.pool.passage_at(quote) for quote in unique.values()]
    sizes = accumulate(len(passage.text.encode()) for passage in passages)
    return passages[: max(1, sum(size <= _EVIDENCE_BYTES for size in sizes))]


async def write(run: Run) -> None:
    """Put up the first draft, unless the question needs facts and none was found."""
    found = run.state.questions
    if found and not is_creative(run) and not any(part.has_verdict for part in found):
        return
    if is_arithmetic(run):
        steps = "; ".join(run.pool.passage_at(quote).text for quote in all_quotes(found, "supports"))
        _put_up(run, steps.replace("; ", ".\n\n") + ".")
    elif run.writer:
        _put_up(run, await _generate(run, "", []))
    else:
        _quote(run)


def is_arithmetic(run: Run) -> bool:
    return bool(run.state.questions) and all(part.expression for part in run.state.questions)


async def revise(run: Run, feedback: list[str]) -> bool:
    """Put up the next version, and return whether it differs from the last."""
    state = run.state
    assert state.draft is not None
    text = await _generate(run, state.draft, feedback) if run.writer else edited(run)
    if text.split() == state.draft.split() and text.count("\n") == state.draft.count("\n"):
        return False
    state.earlier.append(Version(text=state.draft, claims=state.claims, criteria=state.criteria or []))
    _put_up(run, text)
    return True


def edited(run: Run) -> str:
    """The draft with the safe edits made, which is how the local reasoner revises."""
    text, language = run.state.draft or "", run.state.language
    found = report.claims_of(run, text, run.state.claims, report.Quotes(run))
    tasks = (task for task in run.state.claims if not task.skipped)
    mended, edits = {}, []
    for claim, task in zip(found, tasks, strict=True):
        if claim.verdict == "contradicted" and task.shown:
            edits += replies.edits_to(run, task, claim)
        elif task.finding and task.finding.mended and task.origin:
            mended[claim.id] = task.finding.mended
    return corrected(text, edits + safe_edits(text, found, mended, language))


async def _generate(run: Run, previous: str, feedback: list[str]) -> str:
    assert run.writer
    evidence, request = evidence_for(run), request_of(run)
    text = await run.writer.write(parts.question_of(run), criteria_of(run), evidence, run.call, previous, feedback)
    users = f"{request.question} {request.draft}"
    known = {source.url or "" for source in run.state.sources} | set(URL.findall(users))
    text = without_foreign_links(outside_code(text, lambda prose: MARKER.sub("", prose)), known)
    lines = [line for line in text.split("\n") if line in users or not cues.gives_orders(line)]
    return "\n".join(lines)


def _quote(run: Run) -> None:
    """The local reasoner's draft: the short answer, then its quotes, each checked against the pool."""
    state = run.state
    short = outcomes.compared(run) or "; ".join(part.answer for part in outcomes.shown_parts(run) if part.answer)
    text, tasks = f"**{escaped(capitalised(short))}**." if short else "", []
    quotes = [quote for quote in ordered_evidence(state.questions) if quote.stance != "context"]
    for passage in map(run.pool.passage_at, quotes):
        text += "\n\n" * bool(text)
        span = len(text), len(text := f"{text}“{escaped(passage.text)}”")
        tasks.append(
            ClaimTask(
                text=passage.text,
                language=state.language,
                span=span,
                private=True,
                progress=Progress(hits=[passage.source.id]),
            )
        )
    state.draft, state.claims = text, tasks


def _put_up(run: Run, text: str, generated: bool = True) -> None:
    """Make `text` the version under critique. A sentence that any earlier version had keeps its claims and verdicts."""
    state, known, tasks = run.state, _claims_by_sentence(run), []
    listed = claims.from_text(text, state.language, bool(run.writer), f"{run.call.context}\n{parts.question_of(run)}")
    for fresh in _without_fiction(run, listed) if is_creative(run) else replies.with_bare_reply(run, text, listed):
        assert fresh.origin
        if generated:
            privacy.guard(run, fresh)
        tasks += [_moved(old, fresh.origin) for old in known.get(fresh.origin[0], ())] or [fresh]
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


def _moved(task: ClaimTask, origin: tuple[str, int]) -> ClaimTask:
    assert task.origin and task.span
    shift = origin[1] - task.origin[1]
    return task.model_copy(update={"origin": origin, "span": (task.span[0] + shift, task.span[1] + shift)}, deep=True)
