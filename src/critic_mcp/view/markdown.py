"""A result as short Markdown that stands alone. Whatever came from a page or a user stays text."""

import json
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence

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
    VerifyResult,
)
from critic_mcp.view import wording

_LONGEST = 48_000
_SHORT_TEXT = 1_500
_BRIEF_CLAIM = 48


def is_brief(result: Result) -> bool:
    """Whether the text block leaves out the quotes of verified claims. An assistant that judged has read them."""
    return isinstance(result, VerifyResult) and result.reasoner == "assistant" and not result.pending


def markdown(result: Result, in_full: str | None = None) -> str:
    """The text block of a reply. Given `in_full`, a cursor for the whole result, verified claims get only a line."""
    language = result.asked.language
    lines = [f"{one_line(result.summary) if result.pending else escaped(result.summary)}", ""]
    lines += (*_warnings(result.warnings, language), *_to_rule_on(result))
    if isinstance(result, SearchResult | AnswerResult):
        lines += (inert(result.answer), "")
    if isinstance(result, SearchResult) and not result.pending:
        lines += (*_bullets(wording.search_remarks(result), language), "", *_sources(result.evidence, language), "")
    if isinstance(result, AnswerResult):
        shown = {evidence.id for claim in result.claims for evidence in claim.evidence}
        others = [evidence for evidence in result.evidence if evidence.id not in shown]
        lines += (*_bullets(wording.answer_remarks(result), language), *_sources(others, language), "")
        lines += _claims(result, language)
    if isinstance(result, VerifyResult):
        lines += _verdicts(result, language, in_full)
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
    yield status if result.pending else f"{status} {wording.spending(result)}"
    yield label(language, "quotes_are_data")


def _with_label(language: str, name: str, text: str) -> str:
    return label(language, "labelled", label=name, text=escaped(text))


def _warnings(warnings: Sequence[str], language: str) -> Iterator[str]:
    return (_with_label(language, label(language, "warning"), warning) + "\n" for warning in warnings)


def _to_rule_on(result: Result) -> Iterator[str]:
    """The items that wait for the calling assistant, and the passages and tables that it may use."""
    language, heading = result.asked.language, None
    for item in result.pending:
        if heading != (heading := (item.kind, item.subject)):
            about = f" ({_with_label(language, label(language, 'subject'), item.subject)})" if item.subject else ""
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
        yield "- " + _with_label(language, label(language, "note"), item.note)


def _passages(passages: Sequence[ShownPassage], language: str) -> Iterator[str]:
    title = None
    for passage in passages:
        if title != (title := passage.title):
            yield "\n" + _with_label(language, label(language, "passages"), title)
        yield f"[{passage.id}] " * (passage.id > 0) + escaped(passage.text)


def _tables(tables: Sequence[ShownTable], language: str) -> Iterator[str]:
    """As a code block, so that a name reads exactly as SQL needs it."""
    for table in tables:
        columns = (" ".join(filter(None, (f'"{c.name}"', c.type, c.unit and f"({c.unit})"))) for c in table.columns)
        rows = (json.dumps(row, ensure_ascii=False) for row in table.sample)
        yield from ("", label(language, "table", name=table.name, title=escaped(table.title), rows=table.rows), "")
        yield from (f"    {one_line(line)}" for line in (", ".join(columns), *rows))


def _verdicts(result: VerifyResult, language: str, in_full: str | None) -> Iterator[str]:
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
        yield from _corrected_text(result, language)
    yield from filter(None, (wording.skipped(result), in_full and label(language, "in_full", cursor=in_full)))


def _needs_no_attention(claim: Claim) -> bool:
    doubts = (c for c in claim.citations if c.status != "backs" and not (c.text and c.status == "unread"))
    return claim.verdict == "verified" and not claim.overruled and not any(doubts)


def _in_brief(claim: Claim) -> str:
    links = dict.fromkeys(f" <{item.url}>" for item in claim.evidence if item.url)
    return f"#{claim.id} {escaped(textwrap.shorten(claim.text, _BRIEF_CLAIM, placeholder='…'))}{''.join(links)}"


def _corrected_text(result: VerifyResult, language: str) -> Iterator[str]:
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
    for reference in sorted(references, key=lambda reference: not reference.problems):
        yield _with_label(language, f"**{label_of(language, 'reference', reference.status)}**", reference.text)
        yield from (f"- {escaped(problem)}" for problem in reference.problems)
        if reference.record and reference.record.url and reference.problems:
            yield f"- {escaped(reference.record.title)} <{reference.record.url}>"
        yield ""


def _claims(result: VerifyResult | AnswerResult, language: str, leave_out: Collection[int] = ()) -> Iterator[str]:
    for claim in wording.problems_first(result.claims):
        if claim.reason != "needs_rulings" and claim.id not in leave_out:  # The first kind is among the pending items.
            yield from (*_claim(result, claim, language), "")


def _claim(result: VerifyResult | AnswerResult, claim: Claim, language: str) -> Iterator[str]:
    explained = claim.verdict == "unchecked"  # Its explanation is its reason, in words.
    remarks = [label_of(language, "reason", claim.reason)] if claim.reason and not explained else []
    remarks += wording.places_of(claim, language, "page", "slide", "line")
    name = f"**#{claim.id} {label(language, claim.verdict)}**" + f" ({', '.join(remarks)})" * bool(remarks)
    yield _with_label(language, name, wording.with_lead_in(claim))
    yield f"- {escaped(claim.explanation)}"
    yield from (*_bullets(wording.claim_remarks(result, claim), language), *_sources(claim.evidence, language))


def _bullets(remarks: Iterable[wording.Remark], language: str) -> Iterator[str]:
    return (f"- {_with_label(language, one.name, one.text)}" + f"<{one.url}>" * bool(one.url) for one in remarks)


def _sources(evidence: Iterable[Evidence], language: str) -> Iterator[str]:
    for one in evidence:
        quote = _with_label(
            language, label_of(language, "stance", one.stance), label(language, "quoted", text=one.quote)
        )
        yield f"- [{one.id}] {quote} ({escaped(wording.where(one, language))})" + f" <{one.url}>" * bool(one.url)
