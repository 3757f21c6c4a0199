"""Promise 1: the one place where a judgement becomes a verdict."""

from collections.abc import Sequence

from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.corrections import correct
from critic_mcp.evidence.findings import Finding, Judgement, Quote
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.pool import one_per_origin
from critic_mcp.evidence.quoting import quotes_for
from critic_mcp.evidence.wording import own_words
from critic_mcp.languages import cues
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import label, say
from critic_mcp.languages.words import coverage, terms
from critic_mcp.quantities.compare import newer_version, stated_figures
from critic_mcp.quantities.figures import figures
from critic_mcp.results import Stance

_MOST_QUOTES = 3
_MOST_SUPPORTING = 4
_MOST_DISPUTED = 6
_MOST_ANSWERING = 12


def settle(claim: str, language: str, judgement: Judgement, shown: Sequence[Passage], subject: str = "") -> Finding:
    """Keep what the passages bear out. Only passages in `shown` can be cited, so every quote is real."""
    full = claim if subject.endswith(":") else f"{subject} {claim}".strip()
    refutes = [p for p in _cited(judgement.refutes, shown) if not _beside_the_point(full, language, p)]
    offered = [passage for passage in _cited(judgement.supports, shown) if passage not in judgement.refutes]
    supports = [passage for passage in offered if not matching.only_repeats(claim, passage)]
    supports = _enough(claim, language, supports, shown)
    absent = matching.unheld_figures(claim, language, supports) if supports else []
    supports = [] if absent else supports
    newer = _newer_releases(full, language, shown, supports)
    refutes = list(dict.fromkeys(newer + refutes))
    # The model's remark explains its own verdict, so it is dropped when the rules change that verdict.
    agreed = bool(supports) == bool(judgement.supports) and bool(refutes) == bool(judgement.refutes)
    remark = own_words(judgement.explanation, claim, shown, supports + refutes) if agreed else ""
    unsupported = [words for words in judgement.unsupported[:_MOST_DISPUTED] if words.strip() and words in claim]

    if newer and not supports:
        older = (passage for passage in shown if not matching.missing_figures(claim, language, [passage]))
        supports = [passage for passage in older if _newest([passage]) < _newest(newer)][:1]
    if supports and refutes:
        finding = _weigh(claim, language, supports, refutes, superseded=bool(newer))
    elif supports:
        dated = _newest(supports) if cues.changes_with_time(claim, language) else ""
        explanation = remark or say(language, "verified")
        explanation += f" {say(language, 'as_of', date=dated)}" if dated else ""
        finding = Finding(
            verdict="verified", explanation=explanation, quotes=quotes_for(full, language, supports, "supports")
        )
    elif refutes:
        rewritten = own_words(judgement.correction, claim, shown, refutes, longest=len(claim) + 300)
        finding = _contradicted(claim, language, refutes[:_MOST_QUOTES], rewritten, judgement.mendable)
        finding.disputed = finding.disputed or unsupported
        finding.explanation = remark or _naming(language, "contradicted", finding.disputed)
    else:
        related = _cited(offered + judgement.refutes + judgement.related, shown)[:2]
        finding = _unverifiable(claim, language, related, [figure.text for figure in absent], unsupported, remark)
    finding.score = judgement.score
    return finding


def _contradicted(
    claim: str, language: str, refutes: list[Passage], rewritten: str = "", may_mend: bool = True
) -> Finding:
    correction = correct(claim, language, refutes, rewritten, may_mend)
    return Finding(
        verdict="contradicted",
        correction=correction.message,
        mended=correction.mended,
        disputed=correction.disputed,
        quotes=quotes_for(claim, language, refutes, "refutes"),
    )


def _unverifiable(
    claim: str, language: str, related: list[Passage], absent: list[str], unsupported: list[str], remark: str
) -> Finding:
    """`absent` are the figures that the judge's passages lack, and `unsupported` the words that the judge named."""
    disputed = (absent or unsupported) if related else []
    rest = claim
    for words in disputed:
        rest = rest.replace(words, " ")
    said = " ".join(passage.surroundings for passage in related)
    backed = set(terms(rest, language)) & set(terms(said, language)) - set(terms(subject_of(claim, language), language))
    partly = absent or (disputed and backed and coverage(rest, said, language) >= 0.5)
    reason = "partly_supported" if partly else "insufficient" if related else "no_evidence"
    if absent:
        explanation = say(language, "figure_missing", figure=", ".join(absent))
    else:
        explanation = remark or _naming(language, reason, disputed)
    quotes = [Quote.of(passage, "context") for passage in related]
    return Finding(
        verdict="unverifiable",
        reason=reason,
        explanation=explanation,
        disputed=disputed,
        quotes=list(dict.fromkeys(quotes)),
    )


def _naming(language: str, phrase: str, disputed: list[str]) -> str:
    if not disputed:
        return say(language, phrase)
    return say(
        language, f"{phrase}_words", words=", ".join(label(language, "quoted", text=words[:200]) for words in disputed)
    )


def _cited(passages: Sequence[Passage], shown: Sequence[Passage]) -> list[Passage]:
    return one_per_origin(passage for passage in dict.fromkeys(passages) if passage in shown)


def _beside_the_point(claim: str, language: str, passage: Passage) -> bool:
    """A different figure about a different subject contradicts nothing."""
    differs = matching.mismatch(claim, language, passage)
    return bool(differs) and matching.about_another_subject(claim, language, passage)


def _enough(claim: str, language: str, supports: list[Passage], shown: Sequence[Passage]) -> list[Passage]:
    """The first few passages, and any later one, or any next to one, that a figure depends on."""
    kept = supports[:_MOST_SUPPORTING]
    beside = [near for p in kept for near in (p.antecedent, p.before, p.after) if near in shown and near]
    for passage in supports[_MOST_SUPPORTING:] + beside:
        absent = matching.missing_figures(claim, language, kept)
        disputed = [pair.stated for p in kept if passage in beside for pair in matching.mismatches(claim, language, p)]
        found = set(absent) - set(matching.missing_figures(claim, language, [*kept, passage])) if absent else set()
        if found - set(disputed):
            kept.append(passage)
    return kept


def _newer_releases(claim: str, language: str, shown: Sequence[Passage], supports: list[Passage]) -> list[Passage]:
    """Passages that tell of a later release than the one a claim calls the latest."""
    versions = [figure for figure in stated_figures(claim, language) if figure.kind == "version"]
    if len(versions) != 1 or not cue("newest", language).search(claim):
        return []

    def later(passage: Passage) -> bool:
        found = [figure for figure in figures(passage.text, passage.language) if figure.kind == "version"]
        return (
            any(
                newer_version(figure, versions[0]) and matching.is_release_of(claim, passage, figure)
                for figure in found
            )
            and not cue("planned", passage.language).search(passage.text)
            and not matching.only_repeats(claim, passage)
            and (passage.source.published or "9999") >= _newest(supports)
        )

    return sorted(filter(later, shown), key=lambda passage: passage.source.published or "", reverse=True)


def _weigh(claim: str, language: str, supports: list[Passage], refutes: list[Passage], superseded: bool) -> Finding:
    """Sources disagree. Only a date can settle that, and only for a claim about the present. Numbers never do."""
    supports, refutes = (
        sorted(side, key=lambda p: p.source.published or "", reverse=True) for side in (supports, refutes)
    )
    pro, con = _newest(supports), _newest(refutes)
    dates = {"old": pro or say(language, "undated"), "new": con or say(language, "undated")}
    datable = pro and con and cues.changes_with_time(claim, language) and not cue("news", language).search(claim)
    if superseded or (datable and con > pro):
        finding = _contradicted(claim, language, refutes[:2])
        finding.explanation = say(language, "superseded", **dates)
        finding.quotes += _quotes(supports[:1], "context")
        return finding
    if datable and pro > con:
        quotes = _quotes(supports, "supports") + _quotes(refutes[:1], "context")
        return Finding(verdict="verified", explanation=say(language, "superseded", new=pro, old=con), quotes=quotes)
    explanation = say(language, "conflicting") + (f" {say(language, 'dates_of_sides', **dates)}" if pro or con else "")
    quotes = _quotes(supports[:1], "supports") + _quotes(refutes[:1], "refutes")
    return Finding(verdict="unverifiable", reason="conflicting", explanation=explanation, quotes=quotes)


def _newest(passages: Sequence[Passage]) -> str:
    return max((passage.source.published or "" for passage in passages), default="")


def _quotes(passages: Sequence[Passage], stance: Stance) -> list[Quote]:
    limit = None if stance == "supports" else _MOST_QUOTES
    return list(dict.fromkeys(Quote.of(passage, stance) for passage in passages[:limit]))


def settle_question(question: str, judgement: Judgement, shown: Sequence[Passage]) -> Finding:
    """`verified` if the passages answer the question; `contradicted` if they only refute what it assumes."""
    refutes = _cited(judgement.refutes, shown)[:_MOST_QUOTES]
    supports = [
        passage for passage in _cited(judgement.supports, shown) if not matching.only_repeats(question, passage)
    ]
    supports = [passage for passage in supports if passage not in refutes][:_MOST_ANSWERING]
    related = [passage for passage in _cited(judgement.related[:20], shown) if passage not in supports + refutes]
    quotes = _quotes(refutes, "refutes") + _quotes(supports, "supports") + [Quote.of(p, "context") for p in related]
    return Finding(verdict="verified" if supports else "contradicted" if refutes else "unverifiable", quotes=quotes)
