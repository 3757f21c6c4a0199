"""What the text block and the terminal both say of a result, before either gives it its own markup."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from critic_mcp.languages.phrases import label, label_of
from critic_mcp.results import AnswerResult, Claim, Evidence, Reference, Result, SearchResult, Span, VerifyResult

_PROBLEMS_FIRST = ("contradicted", "unverifiable", "unchecked", "verified")
_STANCES = {"backs": "supports", "contradicts": "refutes"}
_CRITERIA = {True: ("verified", "met"), False: ("contradicted", "not_met"), None: ("unchecked", "not_judged")}


class Remark(NamedTuple):
    """One labelled line."""

    kind: str
    """A verdict, or what else decides how the terminal shows it."""
    name: str
    text: str
    url: str = ""


def where(evidence: Evidence, language: str = "en") -> str:
    """The source's name, the place in it, and its date."""
    places = places_of(evidence, language, "page", "slide", "sheet", "cell") or places_of(evidence, language, "line")
    kind = label(language, "snippet") if evidence.kind == "snippet" else None
    return ", ".join(filter(None, (evidence.file or evidence.title, *places, evidence.published, kind)))


def places_of(item: Claim | Evidence, language: str, *units: str) -> list[str]:
    """Where a claim or a quote stands, as in "page 3", in each of the units that it has."""
    return [label(language, unit, place=place) for unit in units if (place := getattr(item, unit))]


def problems_first(claims: Sequence[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: _PROBLEMS_FIRST.index(claim.verdict))


def references_of(result: Result) -> list[Reference]:
    """Those with a problem first. One that is `found` may have one too, such as an expression of concern."""
    return sorted(getattr(result, "references", ()), key=lambda reference: not reference.problems)


def with_lead_in(claim: Claim) -> str:
    """The claim's text. A list's item comes after the line that introduces the list, as it may mean nothing alone."""
    return f"{claim.subject} {claim.text}" if claim.subject and claim.subject.endswith(":") else claim.text


def search_remarks(result: SearchResult) -> Iterator[Remark]:
    """Whether each part of the question was answered, and the steps that were taken."""
    language = result.asked.language
    for part in result.parts:
        kind, name = ("verified", "answered") if part.answered else ("unverifiable", "not_answered")
        yield Remark(kind, label(language, name), part.question)
    yield from (Remark("step", label_of(language, "step", step.action), step.input) for step in result.steps)


def answer_remarks(result: AnswerResult) -> Iterator[Remark]:
    """Whether each criterion is met, and what the critic said of each version."""
    language = result.asked.language
    for one in result.criteria:
        kind, name = _CRITERIA[one.met]
        yield Remark(kind, label(language, name), f"{one.criterion}. {one.feedback}")
    for past in result.history:
        yield Remark("step", label(language, "version", number=past.iteration), past.feedback)


def claim_remarks(result: VerifyResult | AnswerResult, claim: Claim) -> Iterator[Remark]:
    """A claim's correction, subject, refused ruling, disputed words, edits and citations, as far as it has them."""
    language, subject = result.asked.language, claim.subject if with_lead_in(claim) == claim.text else None
    texts = [("correction", claim.correction), ("subject", subject), ("overruled", claim.overruled)]
    yield from (Remark(name, label(language, name), text) for name, text in (*texts, *_faults(result, claim)) if text)
    for cited in claim.citations:
        stance = _STANCES.get(cited.status)
        status = label_of(language, "stance", stance) if stance else label_of(language, "link", cited.status)
        yield Remark("citation", label(language, "citation", status=status), cited.text or "", cited.url)


def _faults(result: VerifyResult | AnswerResult, claim: Claim) -> Iterator[tuple[str, str]]:
    """The claim's disputed words that no edit replaces, and then each of its edits."""
    edits = [edit for edit in getattr(result, "edits", ()) if edit.claim == claim.id]
    disputed = (span for span in claim.disputed if not any(e.span[0] < span[1] and span[0] < e.span[1] for e in edits))
    yield "disputed", ", ".join(filter(None, (_words_at(span, result, claim) for span in disputed)))
    for edit in edits:
        old, new = (label(result.asked.language, "quoted", text=words) for words in (edit.original, edit.replacement))
        yield "edit", f"{old if edit.original else _words_at(edit.span, result, claim)} → {new}".lstrip()


def _words_at(span: Span, result: VerifyResult | AnswerResult, claim: Claim) -> str:
    """The words at a span of the claim, in quotation marks. Empty on a later page that lacks the text."""
    start, end = claim.span or (0, len(claim.text))
    whole = result.asked.text if isinstance(result, VerifyResult) else result.answer
    if claim.span and whole and (isinstance(result, VerifyResult) or claim.text[:10] in whole[start:end]):
        words = whole[slice(*span)]
    else:
        words = claim.text[span[0] - start : span[1] - start] * (len(claim.text) == end - start)
    return words and label(result.asked.language, "quoted", text=words)


def skipped(result: Result) -> str:
    count = len(result.skipped) if isinstance(result, VerifyResult) else 0
    return label(result.asked.language, "skipped", count=count) if count else ""


def spending(result: Result) -> str:
    """What the call used, and who judged."""
    usage, caps, language = result.usage, result.caps, result.asked.language
    amounts = {
        "searches": f"{usage.searches}/{caps.max_searches}",
        "reads": f"{usage.reads}/{caps.max_reads}",
        "cost": f"${usage.cost_usd:.3f}/${caps.max_cost_usd:.2f}",
        "time": f"{usage.seconds:.1f} s",
    }
    used = ". ".join(f"{label(language, name)} {amount}" for name, amount in amounts.items())
    judge = f"judge_{result.reasoner}" if result.reasoner in ("local", "assistant") else "judge"
    return f"{used}. {label(language, judge, name=result.reasoner)}"
