"""The generator's side of critic_answer: the first version, and each revision."""

import re
from collections import defaultdict
from collections.abc import Callable

from critic_mcp.documents.inline import URL
from critic_mcp.errors import SetupError
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.languages import cues
from critic_mcp.loops import claims, parts
from critic_mcp.loops.answers import MARKER, ordered_evidence, quotes_of
from critic_mcp.loops.cases import within_size
from critic_mcp.loops.planning import sum_of
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target, Version
from critic_mcp.questions import reading as questions
from critic_mcp.render import escaped
from critic_mcp.requests import AnswerRequest

LONGEST_REVISABLE = 24_000
_EVIDENCE_BYTES = 9_000
_CODE = re.compile(r"(?ms)(^```.*?^```|`[^`\n]*`)")


def request_of(run: Run) -> AnswerRequest:
    assert isinstance(run.request, AnswerRequest)
    return run.request


def criteria_of(run: Run) -> list[str]:
    """A creative request with no criteria is its own criterion."""
    request = request_of(run)
    return request.criteria or ([parts.question_of(run)] if _is_creative(run) else [])


def _is_creative(run: Run) -> bool:
    return questions.is_creative(parts.question_of(run))


def begin(run: Run) -> None:
    if draft := request_of(run).draft:
        run.state.planned = True
        # The author's own [1] would pass for one of our markers.
        _put_up(
            run,
            _outside_code(draft, lambda text: MARKER.sub(lambda m: m[0].replace("[", "(").replace("]", ")"), text)),
            False,
        )
    elif not _is_creative(run):
        parts.begin(run)
    elif not run.writer:
        raise SetupError(
            "Free writing needs a language model, and the local reasoner is not one. Write it yourself and pass it "
            "as `draft`, or set ANTHROPIC_API_KEY."
        )
    else:
        run.state.planned = not (run.web or run.has_documents)


def evidence_for(run: Run) -> list[Passage]:
    """What corrects the draft comes first, then what answers the question, then what backs the rest."""
    targets = run.state.targets
    quotes = [quote for target in targets for quote in quotes_of(target, "refutes")] + ordered_evidence(run.state.parts)
    quotes += [quote for target in targets for quote in quotes_of(target, "supports")]
    unique = {(quote.source, quote.start): quote for quote in quotes[:200]}
    return within_size([run.pool.passage_at(quote) for quote in unique.values()], _EVIDENCE_BYTES)


async def write(run: Run) -> None:
    """Leaves no draft if the question needs facts and none was found."""
    found = run.state.parts
    if found and not _is_creative(run) and not any(part.has_verdict for part in found):
        return
    if found and all(part.expression for part in found):
        steps = [run.pool.passage_at(quote).text for part in found for quote in quotes_of(part, "supports")]
        _put_up(run, "\n\n".join(f"{step}." for step in "; ".join(steps).split("; ")), False)
    elif run.writer:
        _put_up(run, *await _generate(run, "", []))
    else:
        _quote(run)


async def revise(run: Run, feedback: list[str]) -> bool:
    """Whether the generator changed anything."""
    state = run.state
    assert state.draft is not None
    text, private = await _generate(run, state.draft, feedback)
    if text.split() == state.draft.split() and text.count("\n") == state.draft.count("\n"):
        return False
    state.earlier.append(Version(text=state.draft, targets=state.targets, criteria=state.criteria or []))
    _put_up(run, text, private)
    return True


async def _generate(run: Run, previous: str, feedback: list[str]) -> tuple[str, bool]:
    """The generator's text, and whether it may carry words of the user's documents."""
    assert run.writer
    evidence, request = evidence_for(run), request_of(run)
    text = await run.writer.write(parts.question_of(run), criteria_of(run), evidence, run.call, previous, feedback)
    users = f"{request.question} {request.draft}"
    known = {source.url or "" for source in run.state.sources} | set(URL.findall(users))
    text = without_foreign_links(_outside_code(text, lambda prose: MARKER.sub("", prose)), known)
    lines = [line for line in text.split("\n") if line in users or not cues.gives_orders(line)]
    return "\n".join(lines), any(source.kind == "document" for source in run.state.sources)


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(piece if place % 2 else change(piece) for place, piece in enumerate(_CODE.split(text)))


def _quote(run: Run) -> None:
    """The local reasoner's draft: the answering sentences, each checked against the rest of the pool."""
    state = run.state
    text, targets = "", []
    quotes = [quote for quote in ordered_evidence(state.parts) if quote.stance != "context"]
    for passage in map(run.pool.passage_at, quotes):
        text += "\n\n" * bool(text)
        span = len(text), len(text := f"{text}“{escaped(passage.text)}”")
        targets.append(
            Target(text=passage.text, language=state.language, span=span, private=True, hits=[passage.source.id])
        )
    state.draft, state.targets = text, targets


def _put_up(run: Run, text: str, private: bool) -> None:
    """Make `text` the version under critique. A sentence that any earlier version had keeps its claims and verdicts."""
    state = run.state
    known: dict[str, list[Target]] = {}
    for version in state.earlier:
        by_origin: dict[tuple[str, int], list[Target]] = defaultdict(list)
        for target in version.targets:
            if target.origin:
                by_origin[target.origin].append(target)
        known |= {sentence: found for (sentence, _), found in by_origin.items()}
    targets = []
    for fresh in claims.from_text(
        text, state.language, bool(run.writer), f"{run.call.context}\n{parts.question_of(run)}"
    ):
        assert fresh.origin
        fresh.private = private
        if _is_creative(run) and not sum_of(fresh) and not (fresh.priority == 3 and (run.web or run.has_documents)):
            fresh.skipped, fresh.sentence = "fiction", None
        targets += [_moved(old, fresh.origin) for old in known.get(fresh.origin[0], ())] or [fresh]
    state.draft, state.targets, state.criteria = text, targets, None


def _moved(target: Target, origin: tuple[str, int]) -> Target:
    assert target.origin and target.span
    shift = origin[1] - target.origin[1]
    return target.model_copy(
        update={"origin": origin, "span": (target.span[0] + shift, target.span[1] + shift)}, deep=True
    )
