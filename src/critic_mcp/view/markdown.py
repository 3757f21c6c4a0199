"""A result as short Markdown that stands alone. Whatever came from a page or a user stays text."""

import json
import textwrap
from collections.abc import Collection, Iterator, Sequence

from critic_mcp.documents.escaping import escaped, inert, one_line, printable
from critic_mcp.languages.phrases import label, label_of
from critic_mcp.results import (
    AnswerResult,
    Claim,
    Evidence,
    Pending,
    Reference,
    Result,
    SearchResult,
    ShownPassage,
    ShownTable,
    SourcesResult,
    Span,
    VerifyResult,
)

PROBLEMS_FIRST = ("contradicted", "unverifiable", "unchecked", "verified")
CRITERION_STATES = {True: "met", False: "not_met", None: "not_judged"}
_LONGEST = 48_000
_SHORT_TEXT = 1_500
_BRIEF_CLAIM = 48


def where(evidence: Evidence, language: str = "en") -> str:
    """The source's name, the place in it, and its date."""
    places = {"page": evidence.page, "slide": evidence.slide, "sheet": evidence.sheet, "cell": evidence.cell}
    if not any(places.values()):
        places = {"line": evidence.line}
    named = (label(language, name, place=place) for name, place in places.items() if place)
    kind = label(language, "snippet") if evidence.kind == "snippet" else None
    return ", ".join(filter(None, (evidence.file or evidence.title, *named, evidence.published, kind)))


def problems_first(claims: Sequence[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: PROBLEMS_FIRST.index(claim.verdict))


def with_lead_in(claim: Claim) -> str:
    """A list's item may mean nothing without the line that introduces the list."""
    return f"{claim.subject} {claim.text}" if claim.subject and claim.subject.endswith(":") else claim.text


def notes(result: VerifyResult | AnswerResult, claim: Claim) -> Iterator[tuple[str, str]]:
    """What a claim is about, its disputed words and its edits, each with the name of its label."""
    language = result.asked.language
    text, shift = _words_around(result, claim)

    def quoted(span: Span) -> str:
        words = text[span[0] - shift : span[1] - shift]
        return words and label(language, "quoted", text=words)

    edits = [edit for edit in result.edits if edit.claim == claim.id] if isinstance(result, VerifyResult) else []
    disputed = [span for span in claim.disputed if not any(e.span[0] < span[1] and span[0] < e.span[1] for e in edits)]
    if claim.subject and with_lead_in(claim) == claim.text:
        yield "subject", claim.subject
    if claim.overruled:
        yield "overruled", claim.overruled
    if words := ", ".join(filter(None, map(quoted, disputed))):
        yield "disputed", words
    for edit in edits:
        old = label(language, "quoted", text=edit.original) if edit.original else quoted(edit.span)
        yield "edit", f"{old} → {label(language, 'quoted', text=edit.replacement)}".lstrip()


def _words_around(result: VerifyResult | AnswerResult, claim: Claim) -> tuple[str, int]:
    """A text that holds the claim's span, and the offset at which it starts. A later page may have none."""
    start, end = claim.span or (0, len(claim.text))
    if claim.span and isinstance(result, VerifyResult) and result.asked.text:
        return result.asked.text, 0
    if claim.span and isinstance(result, AnswerResult) and claim.text[:10] in result.answer[start:end]:
        return result.answer, 0
    return claim.text if len(claim.text) == end - start else "", start


def skipped(result: Result) -> str:
    count = len(result.skipped) if isinstance(result, VerifyResult) else 0
    return label(result.asked.language, "skipped_one" if count == 1 else "skipped", count=count) if count else ""


def spending(result: Result) -> str:
    """What the call used, and who judged."""
    usage, caps, language = result.usage, result.caps, result.asked.language
    used = label(
        language,
        "spending",
        searches=f"{usage.searches}/{caps.max_searches}",
        reads=f"{usage.reads}/{caps.max_reads}",
        cost=f"${usage.cost_usd:.3f}",
        cap=f"${caps.max_cost_usd:.2f}",
        seconds=f"{usage.seconds:.1f}",
    )
    judge = f"judge_{result.reasoner}" if result.reasoner in ("local", "assistant") else "judge"
    return f"{used} {label(language, judge, name=result.reasoner)}"


def is_brief(result: Result) -> bool:
    """Whether the text block leaves out the quotes of verified claims. An assistant that judged has read them."""
    return isinstance(result, VerifyResult) and result.reasoner == "assistant" and not result.pending


def markdown(result: Result, in_full: str | None = None) -> str:
    """Given `in_full`, a cursor for the same result with nothing left out, verified claims get a line each."""
    language = result.asked.language
    lines = [f"{one_line(result.summary) if result.pending else escaped(result.summary)}", ""]
    lines += (*_warnings(result.warnings, language), *_to_rule_on(result))
    if isinstance(result, SearchResult | AnswerResult):
        lines += (inert(result.answer), "")
    if isinstance(result, SearchResult) and not result.pending:
        lines += _search(result, language)
    if isinstance(result, AnswerResult):
        lines += (*_answer(result, language), *_claims(result, language))
    if isinstance(result, VerifyResult):
        lines += _check(result, language, in_full)
    body = "\n".join(lines)
    if len(body) > _LONGEST:  # Only escaping can make the text longer than its JSON.
        body = f"{body[:_LONGEST]}\n\n{label(language, 'cut')}\n"
    return "\n".join((body, *_footer(result, language)))


def sources_markdown(result: SourcesResult) -> str:
    lines = [escaped(result.summary), "", *_warnings(result.warnings, "en")]
    for source in result.sources:
        lines += (
            f"- {source.id} {escaped(source.title)}",
            *(f"  - {s.id} {escaped(s.heading)}" for s in source.sections),
        )
    lines += (*_tables(result.tables, "en"), *_passages(result.passages, "en"), "")
    more = [label("en", "more", cursor=result.next_cursor)] if result.next_cursor else []
    return "\n".join((*lines, *more, label("en", "quotes_are_data")))


def _footer(result: Result, language: str) -> Iterator[str]:
    if result.next_cursor:
        yield label(language, "more", cursor=result.next_cursor) + "\n"
    status = label_of(language, "status", result.status)
    status += f" ({result.stop_reason})" * (result.status == "partial")
    status = label(language, "status_of_run", status=status, run_id=result.run_id)
    yield status if result.pending else f"{status} {spending(result)}"
    yield label(language, "quotes_are_data")


def _labelled(language: str, name: str, text: str) -> str:
    return label(language, "labelled", label=name, text=escaped(text))


def _warnings(warnings: Sequence[str], language: str) -> Iterator[str]:
    return (_labelled(language, label(language, "warning"), warning) + "\n" for warning in warnings)


def _to_rule_on(result: Result) -> Iterator[str]:
    """The items that wait for the calling assistant, and the passages and tables that it may use."""
    language, heading = result.asked.language, None
    for item in result.pending:
        if heading != (heading := (item.kind, item.subject)):
            about = f" ({_labelled(language, label(language, 'subject'), item.subject)})" if item.subject else ""
            yield f"{item.kind}{about}:"
        yield from _item(item, language)
    unseen = [one for one in result.skipped if one.text] if isinstance(result, VerifyResult) else []
    if unseen:
        yield from ("", label(language, "skipped_items"), *(f"#{one.id} {escaped(one.text or '')}" for one in unseen))
    yield from (*_tables(result.tables, language), *_passages(result.passages, language))
    if result.pending or result.passages or unseen:
        yield ""


def _item(item: Pending, language: str) -> Iterator[str]:
    if item.kind == "draft":  # As a code block, which keeps a draft's lines and which nothing inside it can close.
        yield from (f"#{item.id}", "", *(f"    {line}" for line in printable(item.text).splitlines()), "")
    else:
        yield f"#{item.id} {escaped(item.text)}"
    if item.note:
        yield "- " + _labelled(language, label(language, "note"), item.note)


def _passages(passages: Sequence[ShownPassage], language: str) -> Iterator[str]:
    title = None
    for passage in passages:
        if title != (title := passage.title):
            yield "\n" + _labelled(language, label(language, "passages"), title)
        yield f"[{passage.id}] " * (passage.id > 0) + escaped(passage.text)


def _tables(tables: Sequence[ShownTable], language: str) -> Iterator[str]:
    """As a code block, so that a name reads exactly as SQL needs it."""
    for table in tables:
        columns = (" ".join(filter(None, (f'"{c.name}"', c.type, c.unit and f"({c.unit})"))) for c in table.columns)
        rows = (json.dumps(row, ensure_ascii=False) for row in table.sample)
        yield from ("", label(language, "table", name=table.name, title=escaped(table.title), rows=table.rows), "")
        yield from (f"    {one_line(line)}" for line in (", ".join(columns), *rows))


def _check(result: VerifyResult, language: str, in_full: str | None) -> Iterator[str]:
    """The claims, the references and the corrected text."""
    plain = [claim for claim in result.claims if (in_full or result.pending) and _needs_no_attention(claim)]
    yield from _claims(result, language, leave_out={claim.id for claim in plain})
    yield from _references(result.references, language)
    if result.pending:
        return
    if plain:
        yield f"**{label(language, 'verified')}**"
        yield from (*(_in_brief(claim) for claim in plain), "")
    if not (in_full and len(result.corrected_text or "") > _SHORT_TEXT):
        yield from _corrected(result, language)
    yield from filter(None, (skipped(result), in_full and label(language, "in_full", cursor=in_full)))


def _needs_no_attention(claim: Claim) -> bool:
    doubts = (c for c in claim.citations if c.status != "backs" and not (c.text and c.status == "unread"))
    return claim.verdict == "verified" and not claim.overruled and not any(doubts)


def _in_brief(claim: Claim) -> str:
    links = dict.fromkeys(f" <{item.url}>" for item in claim.evidence if item.url)
    return f"#{claim.id} {escaped(textwrap.shorten(claim.text, _BRIEF_CLAIM, placeholder='…'))}{''.join(links)}"


def _corrected(result: VerifyResult, language: str) -> Iterator[str]:
    """The corrected text, if anything was corrected, and beside it the problems that no edit mended."""
    is_one_page = len(result.claims) < sum(result.counts.model_dump().values())
    if not result.corrected_text or not (result.edits or (is_one_page and result.counts.contradicted)):
        return
    edited = {edit.claim for edit in result.edits}
    left = [f"#{claim.id}" for claim in result.claims if claim.verdict != "verified" and claim.id not in edited]
    left = [label(language, "those_without_edit")] if is_one_page else left
    yield label(language, "corrected_text") + (f" ({label(language, 'left_in', claims=', '.join(left))})" * bool(left))
    yield from ("", *(f"    {line}" for line in printable(result.corrected_text or "").splitlines()), "")


def _references(references: Sequence[Reference], language: str) -> Iterator[str]:
    for reference in sorted(references, key=lambda reference: reference.status == "found"):
        yield _labelled(language, f"**{label_of(language, 'reference', reference.status)}**", reference.text)
        yield from (f"- {escaped(problem)}" for problem in reference.problems)
        if reference.record and reference.record.url and reference.status != "found":
            yield f"- {escaped(reference.record.title)} <{reference.record.url}>"
        yield ""


def _search(result: SearchResult, language: str) -> Iterator[str]:
    for part in result.parts:
        yield "- " + _labelled(
            language, label(language, "answered" if part.answered else "not_answered"), part.question
        )
    for step in result.steps:
        yield "- " + _labelled(language, label_of(language, "step", step.action), step.input)
    yield from ("", *(_evidence(evidence, language) for evidence in result.evidence), "")


def _answer(result: AnswerResult, language: str) -> Iterator[str]:
    for one in result.criteria:
        yield "- " + _labelled(language, label(language, CRITERION_STATES[one.met]), f"{one.criterion}. {one.feedback}")
    for past in result.history:
        yield "- " + _labelled(language, label(language, "version", number=past.iteration), past.feedback)
    shown = {evidence.id for claim in result.claims for evidence in claim.evidence}
    yield from (*(_evidence(evidence, language) for evidence in result.evidence if evidence.id not in shown), "")


def _claims(result: VerifyResult | AnswerResult, language: str, leave_out: Collection[int] = ()) -> Iterator[str]:
    for claim in problems_first(result.claims):
        if claim.reason != "needs_rulings" and claim.id not in leave_out:  # The first kind is among the pending items.
            yield from (*_claim(result, claim, language), "")


def _claim(result: VerifyResult | AnswerResult, claim: Claim, language: str) -> Iterator[str]:
    explained = claim.verdict == "unchecked"  # Its explanation is its reason, in words.
    remarks = [label_of(language, "reason", claim.reason)] if claim.reason and not explained else []
    places = {"page": claim.page, "slide": claim.slide, "line": claim.line}
    remarks += (label(language, name, place=place) for name, place in places.items() if place)
    name = f"**#{claim.id} {label(language, claim.verdict)}**" + f" ({', '.join(remarks)})" * bool(remarks)
    yield _labelled(language, name, with_lead_in(claim))
    yield f"- {escaped(claim.explanation)}"
    if claim.correction:
        yield "- " + _labelled(language, label(language, "correction"), claim.correction)
    yield from ("- " + _labelled(language, label(language, name), text) for name, text in notes(result, claim))
    for citation in claim.citations:
        name = label(
            language, "cited_link" if citation.url else "cited_work", status=label_of(language, "link", citation.status)
        )
        yield "- " + label(language, "labelled", label=name, text=escaped(citation.text or "") or f"<{citation.url}>")
    yield from (_evidence(evidence, language) for evidence in claim.evidence)


def _evidence(evidence: Evidence, language: str) -> str:
    stance, quote = label_of(language, "stance", evidence.stance), label(language, "quoted", text=evidence.quote)
    link = f" <{evidence.url}>" if evidence.url else ""
    return f"- [{evidence.id}] {_labelled(language, stance, quote)} ({escaped(where(evidence, language))}){link}"
