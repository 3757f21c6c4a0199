"""A result as short Markdown that stands alone. Whatever came from a page or a user stays text."""

import json
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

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
    if isinstance(result, VerifyResult):
        lines += _verdicts(result, language, in_full)
    elif isinstance(result, SearchResult | AnswerResult):
        lines += (inert(result.answer), "", *_grounds(result, language))
    body = "\n".join(lines)
    if len(body) > _LONGEST:  # Only escaping can make the text longer than its JSON.
        body = f"{body[:_LONGEST]}\n\n{label(language, 'cut')}\n"
    return "\n".join((body, *_footer(result, language)))


def _grounds(result: SearchResult | AnswerResult, language: str) -> Iterator[str]:
    """What stands under an answer: how it was reached, and its quotes."""
    if isinstance(result, AnswerResult):
        shown = {evidence.id for claim in result.claims for evidence in claim.evidence}
        others = [evidence for evidence in result.evidence if evidence.id not in shown]
        yield from (*_bullets(wording.answer_remarks(result), language), *_quote_lines(others, language), "")
        yield from _claims(result, language)
    elif not result.pending:
        yield from (
            *_bullets(wording.search_remarks(result), language),
            "",
            *_quote_lines(result.evidence, language),
            "",
        )


def sources_markdown(result: SourcesResult) -> str:
    lines = [escaped(result.summary), "", *_warnings(result.warnings, "en")]
    for source in result.sources:
        lines.append(f"- {source.id} {escaped(source.title)}")
        lines += (f"  - {section.id} {escaped(section.heading)}" for section in source.sections)
    lines += (*_tables(result.tables, "en"), *_passages(result.passages, "en"), "")
    more = [label("en", "more", cursor=result.next_cursor)] if result.next_cursor else []
    return "\n".join((*lines, *more, label("en", "quotes_are_data")))


def _footer(result: Result, language: str) -> Iterator[str]:
    if result.next_cursor:
        yield label(language, "more", cursor=result.next_cursor) + "\n"
    status = result.status + f" ({result.stop_reason})" * (result.status == "partial")
    status = label(language, "status_of_run", status=status, run_id=result.run_id)
    yield status if result.pending else f"{status} {wording.spending(result)}"
    yield label(language, "quotes_are_data")


def _with_label(language: str, name: str, text: str) -> str:
    return label(language, "labelled", label=name, text=escaped(text))


def _warnings(warnings: Sequence[str], language: str) -> Iterator[str]:
    return (_with_label(language, label(language, "warning"), warning) + "\n" for warning in warnings)


def _to_rule_on(result: Result) -> list[str]:
    """The items that wait for the calling assistant, and the passages and tables that it may use."""
    language, lines = result.asked.language, list[str]()
    for (kind, subject), items in groupby(result.pending, lambda item: (item.kind, item.subject)):
        about = f" ({_with_label(language, label(language, 'subject'), subject)})" if subject else ""
        lines += (f"{kind}{about}:", *(line for item in items for line in _item(item)))
    lines += (*_skipped_items(result), *_tables(result.tables, language), *_passages(result.passages, language))
    return [*lines, ""] if lines else []


def _skipped_items(result: Result) -> list[str]:
    unseen = [f"#{one.id} {escaped(one.text)}" for one in getattr(result, "skipped", ()) if one.text]
    return ["", label(result.asked.language, "skipped_items"), *unseen] if unseen else []


def _item(item: Pending) -> Iterator[str]:
    if item.kind == "draft":
        yield from (f"#{item.id}", *_code_block(item.text))
    else:
        yield f"#{item.id} {escaped(item.text)}"
    if item.note:
        yield f"- {escaped(item.note)}"


def _code_block(text: str) -> list[str]:
    """It keeps the text's lines, and nothing inside it can close it."""
    return ["", *(f"    {line}" for line in printable(text).splitlines()), ""]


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
    """The claims and the references."""
    plain = [claim for claim in result.claims if (in_full or result.pending) and _needs_no_attention(claim)]
    yield from _claims(result, language, leave_out={claim.id for claim in plain})
    yield from _references(wording.references_of(result), language)
    if not result.pending:
        yield from _closing(result, plain, language, in_full)


def _closing(result: VerifyResult, plain: list[Claim], language: str, in_full: str | None) -> Iterator[str]:
    """The `plain` claims in brief, the corrected text, and what was left out."""
    if plain:
        yield from (f"**{label(language, 'verified')}**", *map(_in_brief, plain), "")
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
    left = label(language, "those_without_edit") if is_one_page else _unmended(result)
    yield label(language, "corrected_text") + (f" ({label(language, 'still_open', which=left)})" if left else "")
    yield from _code_block(result.corrected_text)


def _unmended(result: VerifyResult) -> str:
    edited = {edit.claim for edit in result.edits}
    return ", ".join(f"#{one.id}" for one in result.claims if one.verdict != "verified" and one.id not in edited)


def _references(references: Sequence[Reference], language: str) -> Iterator[str]:
    for reference in references:
        yield _with_label(language, f"**{label_of(language, 'lookup', reference.status)}**", reference.text)
        yield from (f"- {escaped(problem)}" for problem in reference.problems)
        if reference.record and reference.record.url and reference.problems:
            yield f"- {escaped(reference.record.title)} <{reference.record.url}>"
        yield ""


def _claims(result: VerifyResult | AnswerResult, language: str, leave_out: Collection[int] = ()) -> Iterator[str]:
    for claim in wording.problems_first(result.claims):
        if claim.reason != "needs_rulings" and claim.id not in leave_out:  # The first kind is among the pending items.
            yield from (*_claim_lines(result, claim, language), "")


def _claim_lines(result: VerifyResult | AnswerResult, claim: Claim, language: str) -> Iterator[str]:
    explained = claim.verdict == "unchecked"  # Its explanation is its reason, in words.
    remarks = [label_of(language, "reason", claim.reason)] if claim.reason and not explained else []
    remarks += wording.places_of(claim, language, "page", "slide", "line")
    name = f"**#{claim.id} {label(language, claim.verdict)}**" + f" ({', '.join(remarks)})" * bool(remarks)
    yield _with_label(language, name, wording.with_lead_in(claim))
    yield f"- {escaped(claim.explanation)}"
    yield from (*_bullets(wording.claim_remarks(result, claim), language), *_quote_lines(claim.evidence, language))


def _bullets(remarks: Iterable[wording.Remark], language: str) -> Iterator[str]:
    return (f"- {_with_label(language, one.name, one.text)}" + f"<{one.url}>" * bool(one.url) for one in remarks)


def _quote_lines(evidence: Iterable[Evidence], language: str) -> Iterator[str]:
    for one in evidence:
        stance = label_of(language, "stance", one.stance)
        quote = _with_label(language, stance, label(language, "quoted", text=one.quote))
        yield f"- [{one.id}] {quote} ({escaped(wording.where(one, language))})" + f" <{one.url}>" * bool(one.url)
