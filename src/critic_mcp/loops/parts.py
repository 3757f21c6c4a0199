"""The parts of a question: making them, letting one wait for another, and judging whether each is answered."""

import re

from critic_mcp.errors import ProviderError, StoppedError
from critic_mcp.evidence.findings import Finding, Judgement, Move
from critic_mcp.evidence.queries import as_query
from critic_mcp.evidence.verdicts import settle_question
from critic_mcp.evidence.wording import own_words, without_foreign_links
from critic_mcp.languages.words import coverage, proper_names
from critic_mcp.loops.cases import case_for, shown
from critic_mcp.loops.follow_ups import follow_ups, operands_are_known
from critic_mcp.loops.planning import is_open, key_of
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import PlannedPart
from critic_mcp.quantities.arithmetic import as_expression
from critic_mcp.questions import reading as questions
from critic_mcp.requests import SearchRequest

_MOST_PARTS = 8
_BLANK = re.compile(r"\{(\d)\}")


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
    run.state.parts = [part_from(run, part) for part in planned[:500]]


def part_from(run: Run, part: PlannedPart, private: bool = False) -> Target:
    return Target(
        text=part.question,
        language=run.state.language,
        is_part=True,
        query=as_query(part.query or questions.topic(part.question)),
        expression=part.expression,
        after=part.after,
        subject=part.subject,
        private=private,
    )


async def plan(run: Run, may_be_empty: bool) -> None:
    """Let a language model split the question. If it fails, the rules' parts stand."""
    state, question = run.state, question_of(run)
    if run.writer and not state.planned:
        try:
            planned = (await run.writer.split(question, run.call))[:_MOST_PARTS]
        except ProviderError as error:
            run.call.warn(f"The question was split by rule. {error}")
        else:
            if all(_is_sound(run, question, part) for part in planned) and (planned or may_be_empty):
                state.parts = [part_from(run, part) for part in planned]
    state.planned = True


def _is_sound(run: Run, question: str, part: PlannedPart) -> bool:
    text = part.question
    if part.expression and not operands_are_known(part.expression, [(question, run.state.language)]):
        return False
    clean = 0 < len(text.strip()) < 500 and without_foreign_links(text, ()) == text
    return clean and (
        part.after is not None or coverage(text, f"{question} {run.call.context}", run.state.language) > 0
    )


def release_waiting(run: Run) -> None:
    """Put finished parts' answers into the parts that were waiting for them."""
    parts = run.state.parts
    for part in parts:
        earlier = parts[part.after] if part.after is not None else None
        if earlier is None or is_open(earlier) or part.ended:
            continue
        if earlier.blocked and not earlier.has_verdict:
            run.block(part, StoppedError(earlier.blocked))
            part.ended = part.blocked
            continue
        _fill_in(run, part, earlier)


def _fill_in(run: Run, part: Target, earlier: Target) -> None:
    parts = run.state.parts
    context = " ".join(proper_names(earlier.text))

    def filled(text: str, for_web: bool) -> str:
        def answer(source: Target) -> str:
            known = source.answer and not (for_web and source.answer_is_private)
            return source.answer if known else context

        if not _BLANK.search(text):
            return f"{text} ({' '.join(dict.fromkeys(filter(None, (answer(earlier), context))))})".removesuffix(" ()")
        return _BLANK.sub(lambda blank: answer(parts[min(int(blank[1]), len(parts)) - 1]), text)

    part.query = as_query(re.sub(r"[()?]", " ", filled(part.query, for_web=True)))
    part.text, part.after = filled(part.text, for_web=False), None
    # Its text may now hold words from a document. The query above does not, but later ones would.
    part.first_search_only = any(other.answer_is_private for other in parts)


async def observe_part(run: Run, part: Target, done: list[Move], conclusive: bool) -> None:
    case = case_for(run, part)
    seen = [(passage.source.id, passage.start) for passage in case.passages]
    case.tried += [
        key_of(move).partition(" ")[2] for move in done if move.action == ("search" if run.web else "lookup")
    ]
    if part.finding and part.searched and set(seen) <= set(part.seen):
        return
    judgement = await run.parts_desk.submit(case) if case.passages else Judgement()
    finding = settle_question(part.text, judgement, shown(case, judgement))
    if finding.decided or (conclusive or part.finding):
        keep_earlier = part.has_verdict and not finding.decided and run.writer
        part.finding, part.seen = part.finding if keep_earlier else finding, seen
    if finding.decided:
        part.answer = _grounded(run, part, judgement, finding)
        part.answer_is_private = judgement.saw_documents
    part.searched = part.searched or any(move.action == "search" for move in done)
    part.moves = follow_ups(run, part, case, judgement) if judgement.tentative or not finding.decided else []
    unsearched = judgement.tentative and run.may_search(part) and not (part.searched or conclusive)
    part.settled = finding.decided and not (part.moves or unsearched)


def _grounded(run: Run, part: Target, judgement: Judgement, finding: Finding) -> str:
    """The short answer, if its words are the evidence's. It goes into later queries."""
    quoted = " ".join(run.pool.passage_at(quote).surroundings for quote in finding.quotes if quote.stance != "context")
    answer = own_words(judgement.answer, part.text, ())[:100]
    return answer if coverage(answer, quoted, part.language) >= 0.5 else ""
