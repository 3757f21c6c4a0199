"""A draft read with its question: "1958." and "Yes." are claims about what was asked."""

from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.edits import safe_edits
from critic_mcp.evidence.findings import Finding, Judgement, Quote
from critic_mcp.evidence.passages import Source, cut
from critic_mcp.gather import transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import ClaimTask
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, mentions, terms
from critic_mcp.ports import Case, now
from critic_mcp.questions.grammar import bare, capitalised, pattern
from critic_mcp.questions.kinds import could_answer, is_question, share_said, wanted, worded, yes_or_no
from critic_mcp.questions.statements import affirmed, answered, is_bare_reply
from critic_mcp.questions.subjects import options, subject_in
from critic_mcp.results import Claim, Edit, Verdict
from critic_mcp.tools import outcomes
from critic_mcp.tools.parts import question_of, split_of

_MOST_SENTENCES = 300
_PLAUSIBLE = 0.2
"""A draft need only be an answer, rightly or not, so it needs less of the local reasoner's confidence."""


def with_bare_reply(run: Run, text: str, tasks: list[ClaimTask]) -> list[ClaimTask]:
    """`tasks`, with the draft's opening as a claim if it means nothing without the question."""
    if not (_is_one_question(run) and tasks) or tasks[0].skipped in ("opinion", "refusal", "greeting"):
        return tasks
    first = next(iter(blocks(text[:2000], run.state.language)), None)
    return _read_as_reply(run, text, first, tasks) if first and first.kind == "sentence" else tasks


def _is_one_question(run: Run) -> bool:
    split = split_of(run)
    return is_question(question_of(run), run.state.language) and (len(split.parts) == 1 or bool(split.compared))


def _bare_replies(run: Run) -> list[ClaimTask]:
    """The claim that `with_bare_reply` made, if it made one."""
    return [task for task in run.state.claims[:1] if task.shown]


def _read_as_reply(run: Run, text: str, first: Block, tasks: list[ClaimTask]) -> list[ClaimTask]:
    question, language = question_of(run), run.state.language
    words, claim = _reply_in(first.text, question, language)
    if not claim:
        return tasks
    whole = words == first.text
    span = (first.start, first.end) if whole else (start := text.index(words, first.start), start + len(words))
    denies = yes_or_no(words, language) is False and not split_of(run).compared
    judged = affirmed(question, language) if denies else claim
    task = ClaimTask(text=judged, shown=words, language=language, span=span, origin=(claim, span[0]), priority=2)
    task.topic, task.links = subject_in(question, language), tasks[0].links if whole else {}
    return [task, *tasks[whole:]]


def _reply_in(sentence: str, question: str, language: str) -> tuple[str, str]:
    """The words of the sentence that need the question, and the claim that they make, which is "" if there are none."""
    if wanted(question, language) != "yes_no" or options(question, language):
        return sentence, answered(question, sentence, language) * is_bare_reply(question, sentence, language)
    if (said := yes_or_no(sentence, language)) is None:
        return sentence, ""
    whole = " " not in bare(sentence) or pattern("short_reply", language).fullmatch(bare(sentence))
    return sentence if whole else bare(sentence.split()[0]), affirmed(question, language, yes=said)


def settle_denials(run: Run) -> None:
    """Turn round the verdict on a "No". It was judged as a "Yes", since no source says what did not happen."""
    for task in _bare_replies(run):
        match task.origin, task.finding, yes_or_no(task.shown, task.language):
            case (meant, _), Finding(verdict="verified" | "contradicted") as judged, False if meant != task.text:
                task.text = meant
                _conclude(run, task, judged.verdict == "contradicted", judged.quotes)


def awaits_comparison(run: Run) -> list[ClaimTask]:
    """The bare reply to "which is older?", which no passage states and code must work out."""
    return _bare_replies(run) if split_of(run).compared else []


def settle_comparison(run: Run) -> None:
    language, result = run.state.language, outcomes.compared(run)
    quotes = [quote for part in run.state.questions for quote in outcomes.quotes_of([part], "supports")[:2]]
    for task in awaits_comparison(run):
        if result:
            _conclude(run, task, _agrees_with_result(run, task.shown, result), quotes)
        elif all(part.finding for part in run.state.questions):
            why = say(language, "not_compared")
            transitions.record_exact(task, Finding(verdict="unverifiable", reason="insufficient", explanation=why))


def _agrees_with_result(run: Run, reply: str, result: str) -> bool:
    language = run.state.language
    if (said := yes_or_no(result, language)) is not None:
        return said == yes_or_no(reply, language)
    named = max(split_of(run).subjects, key=lambda subject: coverage(subject, reply, language))
    return named == result and coverage(reply, question_of(run), language) == 1


def _conclude(run: Run, task: ClaimTask, right: bool, quotes: list[Quote]) -> None:
    verdict: Verdict = "verified" if right else "contradicted"
    stance = "supports" if right else "refutes"
    quotes = [quote if quote.stance == "context" else quote.model_copy(update={"stance": stance}) for quote in quotes]
    finding = Finding(verdict=verdict, explanation=say(task.language, verdict), quotes=quotes)
    if not right:
        source_says = say(task.language, "source_says", quote=run.pool.passage_at(quotes[0]).text)
        finding.correction = capitalised(outcomes.compared(run)) or source_says
    transitions.record_exact(task, finding)


def edits_to(run: Run, found: list[Claim]) -> list[Edit]:
    """The edit to a contradicted bare reply, which is the first of the claims `found`."""
    for task, claim in zip(_bare_replies(run), found, strict=False):
        if claim.verdict == "contradicted" and task.span and (reply := _right_reply(run, task, claim)):
            return [Edit(claim=claim.id, span=task.span, replacement=reply)]
    return []


def _right_reply(run: Run, task: ClaimTask, claim: Claim) -> str:
    """The reply that the claim's own quotes verify; "" if there is none."""
    reply, said = run.as_written(task), yes_or_no(task.shown, task.language)
    if said is not None or split_of(run).compared:
        right = outcomes.compared(run) or worded(not said, task.language)
        return f"{capitalised(right)}." * (reply != bare(reply))  # In "Yes, it opened..." the rest may agree.
    stated = claim.model_copy(update={"text": task.text, "span": (0, len(task.text))})
    match safe_edits(task.text, [stated], {claim.id: task.finding.mended if task.finding else None}, task.language):
        case [edit] if reply.count(old := task.text[slice(*edit.span)]) == 1:
            return reply.replace(old, edit.replacement)
    return ""


def answers_by_rule(run: Run, text: str) -> bool | None:
    """Whether the draft answers every part of the question; None where its words alone do not show it."""
    if _bare_replies(run):
        return True
    sentences = [block.text for block in blocks(text, run.state.language)[:_MOST_SENTENCES]]
    found = [_has_an_answer(question, sentences, run.state.language) for question in _asked(run)]
    return False if False in found else None if None in found else True


def _has_an_answer(question: str, sentences: list[str], language: str) -> bool | None:
    fitting = [set(terms(text, language)) for text in sentences if could_answer(question, text, language)]
    if not fitting:  # "It never opened" and "during the war" answer "when" with no date.
        return None if cue("answers_with_no_figure", language).search(" ".join(sentences)) else False
    adding = (said for said in fitting if said.difference(terms(question, language)))
    return any(share_said(question, said, language) == 1 for said in adding) or None


async def answers_when_read(run: Run, text: str) -> bool:
    """Whether the reasoner finds an answer to every part with the draft as its only source."""
    language, question = run.state.language, question_of(run)
    own = subject_of(text[:300], language)  # A draft about something else must not borrow the question's subject.
    title = "" if own and not mentions(question, own) else subject_in(question, language)
    source = Source(kind="document", text=text, title=title, retrieved_at=now().isoformat())
    passages = cut(source, language)[0][:_MOST_SENTENCES]
    cases = [Case(asked, language, passages, lambda term: 1.0, page=lambda _: passages) for asked in _asked(run)[:8]]
    judgements = await run.reasoner.answer(cases, run.call) if passages else [None]
    return all(map(_is_plausible, judgements))


def _is_plausible(found: Judgement | None) -> bool:
    return bool(found and (found.supports or found.refutes or (found.score or 0) > _PLAUSIBLE))


def _asked(run: Run) -> list[str]:
    split = split_of(run)
    return [question_of(run)] if split.maybe_one_name or split.compared else [part.question for part in split.parts]
