"""Extract: have a language model split sentences into claims that stand alone."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.subjects import subject_of
from critic_mcp.errors import CriticError, ProviderError, StoppedError
from critic_mcp.evidence.queries import as_query
from critic_mcp.gather import privacy, transitions
from critic_mcp.gather.cases import has_news_for
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask, Task, Unsplit
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, fingerprint, proper_names
from critic_mcp.ports import Extracted
from critic_mcp.quantities.compare import missing, stated_figures

_SENTENCES_A_CALL = 12
_BACKLOG = 48
"""Extraction pauses while this many claims await their first judging, so that the dollars go to verdicts too."""


@dataclass(frozen=True)
class Split:
    sentences: list[ClaimTask]
    claims: list[list[Extracted] | None]
    error: CriticError | None = None


async def start_splitting(run: Run, tasks: Sequence[Task]) -> None:
    """Send waiting sentences to the model. Without one, each stays as the rules read it."""
    waiting = [t for t in tasks if isinstance(t, ClaimTask) and isinstance(t.state, Unsplit) and not t.state.sent]
    if not waiting or run.budget.closed:
        return
    if not run.writer or run.caller_judges:
        replace(run, Split(waiting, [None] * len(waiting)))
        return
    chosen = sorted(await _next_sentences(run, waiting, _room(run, tasks)), key=lambda task: task.span or (0, 0))
    calls = math.ceil(len(chosen) / _SENTENCES_A_CALL)
    for number in range(calls):
        batch = chosen[number * len(chosen) // calls : (number + 1) * len(chosen) // calls]
        for task in batch:
            transitions.send(task)
        run.start("extract", _split_by_model(run, batch))


def _room(run: Run, tasks: Sequence[Task]) -> int:
    """How many sentences may be sent to the model now."""
    backlog = sum(task.is_open and not task.finding and not isinstance(task.state, Unsplit) for task in tasks)
    return (run.reasoner.parallel - run.jobs["extract"]) * _SENTENCES_A_CALL if backlog < _BACKLOG else 0


async def _next_sentences(run: Run, waiting: Sequence[ClaimTask], room: int) -> list[ClaimTask]:
    """The sentences to split next. Those that no evidence could be found for are held, as splitting costs money."""
    out_of_searches = not run.has_documents and run.budget.searches_left() <= 0 < run.budget.spent.searches
    chosen: list[ClaimTask] = []
    for task in sorted(waiting, key=lambda task: -task.priority):
        if len(chosen) >= room:
            break
        if out_of_searches and not (task.unread_links or task.group in run.state.shared or has_news_for(run, task)):
            run.hold(task, StoppedError("max_searches"))
        else:
            chosen.append(task)
        await run.give_way()
    return chosen


async def _split_by_model(run: Run, batch: list[ClaimTask]) -> Split:
    assert run.writer
    try:
        sentences = [task.state.sentence for task in batch if isinstance(task.state, Unsplit)]
        return Split(batch, await run.writer.extract(sentences, run.call))
    except ProviderError as error:
        run.call.warn(say(run.state.language, "by_rule", cause=error))
        return Split(batch, [None] * len(batch))
    except CriticError as error:
        return Split(batch, [], error)


def replace(run: Run, split: Split) -> None:
    """Put each sentence's claims in its place."""
    private = privacy.saw_documents(run, split.sentences)
    pairs = zip(split.sentences, split.claims, strict=True)
    parts = {id(task): _claims_of(run, task, claims, private) for task, claims in pairs}
    if any(len(claims) > 1 for claims in parts.values()):
        run.state.claims[:] = [new for old in run.state.claims for new in parts.get(id(old), (old,))]


def _claims_of(run: Run, task: ClaimTask, claims: list[Extracted] | None, private: bool) -> list[ClaimTask]:
    """The model's claims if they are faithful to the sentence; otherwise the sentence as the rules read it.

    The sentence's own task becomes one of them.
    """
    assert isinstance(task.state, Unsplit)
    sentence, skipped = task.state.sentence.text, task.state.skipped
    if not (claims and _are_faithful(run, task, sentence, claims)):
        skipped = skipped or ("opinion" if claims == [] and task.priority < 3 else None)
        transitions.skip(task, skipped) if skipped else transitions.ready(task)
        return [task]
    transitions.ready(task)
    task.private = private
    distinct = list({fingerprint(claim.text): claim for claim in claims[:12]}.values())
    parts = [task, *(task.model_copy(deep=True) for _ in distinct[1:])]
    for part, claim in zip(parts, distinct, strict=True):
        _narrow(run, part, claim, sentence, is_part=len(claims) > 1)
    return sorted(parts, key=lambda part: part.span or (0, 0))


def _narrow(run: Run, task: ClaimTask, claim: Extracted, sentence: str, is_part: bool) -> None:
    """Make a sentence's task that of one of its claims. `is_part` means that it has several."""
    assert task.span
    named = subject_of(claim.text, task.language)
    if is_part:
        place = run.text.find(claim.words, *task.span) if claim.words.strip() else -1
        task.span = (place, place + len(claim.words)) if place >= 0 else task.span
        task.text, task.subject, task.query, task.checked = " ".join(claim.text.split()), "", "", False
    elif coverage(named, sentence, task.language) < 1 and not task.subject.endswith(":"):
        task.subject = named  # The author's words stand. The model's rewording only tells what they are about.
    if not task.topic or coverage(task.topic, claim.text, task.language) < 0.5:
        task.topic, task.query = named, ""  # Any search made ahead was about something else.
    task.query = task.query or ("" if task.private else as_query(claim.query))


def _are_faithful(run: Run, task: ClaimTask, sentence: str, claims: list[Extracted]) -> bool:
    """Whether the claims keep the sentence's figures and names, and add nothing that the text around it lacks."""
    assert task.span
    (start, end), language, said = task.span, task.language, " ".join(claim.text for claim in claims)
    around = f"{run.call.context} {task.full_text} {run.text[max(0, start - 3000) : end + 300]}"
    dropped = missing(stated_figures(sentence, language), [(said, language)])
    added = missing(stated_figures(said, language), [(sentence, language)])
    added = added and missing(added, [(read_inline(around)[0], language)])
    return (
        not (dropped or added or re.search(r"://|www\.", said))
        and all(0 < len(c.text.strip()) < 1000 and coverage(c.text, around, language) >= 0.5 for c in claims)
        and all(coverage(name, said, language) > 0 for name in proper_names(sentence, language))
    )
