"""A result as short Markdown that stands alone. Whatever came from a page or a user stays text."""

from collections.abc import Iterator, Sequence

from critic_mcp.documents.escaping import escaped, inert, printable
from critic_mcp.languages.phrases import label, label_of
from critic_mcp.results import AnswerResult, Claim, Evidence, Pending, Result, SearchResult, Span, VerifyResult

PROBLEMS_FIRST = ("contradicted", "unverifiable", "unchecked", "verified")
CRITERION_STATES = {True: "met", False: "not_met", None: "not_judged"}
_LONGEST = 58_000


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
    if words := ", ".join(filter(None, map(quoted, disputed))):
        yield "disputed", words
    for edit in edits:
        yield "edit", f"{quoted(edit.span)} → {label(language, 'quoted', text=edit.replacement)}".lstrip()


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


def markdown(result: Result) -> str:
    language = result.asked.language
    lines = [f"{escaped(result.summary)} {skipped(result)}".strip(), "", *_to_rule_on(result)]
    lines += (_labelled(language, label(language, "warning"), warning) + "\n" for warning in result.warnings)
    if isinstance(result, SearchResult | AnswerResult):
        lines += (inert(result.answer), "")
    if isinstance(result, SearchResult):
        lines += _search(result, language)
    if isinstance(result, AnswerResult):
        lines += _answer(result, language)
    if isinstance(result, VerifyResult | AnswerResult):
        lines += _claims(result, language)
    if len(body := "\n".join(lines).encode()) > _LONGEST:  # Only escaping can make the text longer than its JSON.
        lines = [body[:_LONGEST].decode(errors="ignore"), f"\n{label(language, 'cut')}\n"]
    if result.next_cursor:
        lines.append(label(language, "more", cursor=result.next_cursor) + "\n")
    status = label_of(language, "status", result.status)
    status = label(language, "status", status=status, reason=result.stop_reason, run_id=result.run_id)
    return "\n".join((*lines, f"{status} {spending(result)}", label(language, "quotes_are_data")))


def _labelled(language: str, name: str, text: str) -> str:
    return label(language, "labelled", label=name, text=escaped(text))


def _to_rule_on(result: Result) -> Iterator[str]:
    """The items that wait for the calling assistant, and the passages it may cite."""
    language = result.asked.language
    yield from (_item(item, language) for item in result.pending)
    title = None
    for passage in result.passages:
        if passage.title != title:
            title = passage.title
            yield "\n" + _labelled(language, label(language, "passages"), title)
        yield f"[{passage.id}] {escaped(passage.text)}"
    if result.pending or result.passages:
        yield ""


def _item(item: Pending, language: str) -> str:
    name = label(language, "item", id=item.id, kind=item.kind)
    if item.kind != "draft":
        return "- " + _labelled(language, name, item.text)
    # As a code block, which keeps a draft's lines and which nothing inside it can close.
    lines = (f"      {line}" for line in printable(item.text).splitlines())
    return "\n".join(("- " + _labelled(language, name, "").rstrip(), "", *lines, ""))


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


def _claims(result: VerifyResult | AnswerResult, language: str) -> Iterator[str]:
    for claim in problems_first(result.claims):
        if claim.reason == "needs_rulings":  # It is among the pending items.
            continue
        explained = claim.verdict == "unchecked"  # Its explanation is its reason, in words.
        reason = f" ({label_of(language, 'reason', claim.reason)})" if claim.reason and not explained else ""
        yield _labelled(language, f"**#{claim.id} {label(language, claim.verdict)}**{reason}", with_lead_in(claim))
        yield f"- {escaped(claim.explanation)}"
        if claim.correction:
            yield "- " + _labelled(language, label(language, "correction"), claim.correction)
        yield from ("- " + _labelled(language, label(language, name), text) for name, text in notes(result, claim))
        for citation in claim.citations:
            name = label(language, "cited_link", status=label_of(language, "link", citation.status))
            yield "- " + label(language, "labelled", label=name, text=f"<{citation.url}>")
        yield from (_evidence(evidence, language) for evidence in claim.evidence)
        yield ""


def _evidence(evidence: Evidence, language: str) -> str:
    stance, quote = label_of(language, "stance", evidence.stance), label(language, "quoted", text=evidence.quote)
    link = f" <{evidence.url}>" if evidence.url else ""
    return f"- [{evidence.id}] {_labelled(language, stance, quote)} ({escaped(where(evidence, language))}){link}"
