"""Promise 1: the one place where a judgement becomes a verdict."""

from collections.abc import Sequence

from critic_mcp.evidence import matching
from critic_mcp.evidence.findings import Finding, Judgement, Quote
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.pool import one_per_origin
from critic_mcp.evidence.wording import own_words
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.compare import missing, newer_version, stated_figures
from critic_mcp.quantities.figures import figures
from critic_mcp.results import Stance

_MOST_QUOTES = 3
_MOST_ANSWERING = 6


def settle(claim: str, language: str, judgement: Judgement, shown: Sequence[Passage], subject: str = "") -> Finding:
    """Keep what the passages bear out. Only passages in `shown` can be cited, so every quote is real."""
    refutes = [
        passage for passage in _cited(judgement.refutes, shown) if not _beside_the_point(claim, language, passage)
    ]
    offered = [passage for passage in _cited(judgement.supports, shown) if passage not in judgement.refutes]
    supports = [passage for passage in offered if not matching.only_repeats(claim, passage)]
    absent = matching.missing_figures(claim, language, supports) if supports else []
    supports = [] if absent else _enough(claim, language, supports)
    newer = _newer_releases(claim, language, shown, supports)
    refutes = list(dict.fromkeys(newer + refutes))
    # The model's remark explains its own verdict, so it is dropped when the rules change that verdict.
    agreed = bool(supports) == bool(judgement.supports) and bool(refutes) == bool(judgement.refutes)
    remark = own_words(judgement.explanation, claim, shown, supports + refutes) if agreed else ""

    if supports and refutes:
        return _weigh(claim, language, supports, refutes, superseded=bool(newer))
    if supports:
        dated = _newest(supports) if cues.changes_with_time(claim) else ""
        explanation = remark or say(language, "verified")
        explanation += f" {say(language, 'as_of', date=dated)}" if dated else ""
        return Finding(verdict="verified", explanation=explanation, quotes=_quotes(supports, "supports"))
    if refutes:
        older = [passage for passage in shown if newer and not matching.missing_figures(claim, language, [passage])]
        if older := [passage for passage in older if _newest([passage]) < _newest(newer)][:1]:
            return _weigh(claim, language, older, refutes, superseded=True)
        offered_correction = own_words(judgement.correction, claim, shown, refutes)
        return Finding(
            verdict="contradicted",
            explanation=remark or say(language, "contradicted"),
            correction=_correction(claim, language, refutes[:_MOST_QUOTES], offered_correction),
            quotes=_quotes(refutes, "refutes"),
        )
    related = _cited(offered + judgement.refutes + judgement.related, shown)
    reason = "insufficient" if related else "no_evidence"
    explanation = say(language, "figure_missing", figure=absent[0].text) if absent else remark or say(language, reason)
    return Finding(
        verdict="unverifiable", reason=reason, explanation=explanation, quotes=_quotes(related[:2], "context")
    )


def _cited(passages: Sequence[Passage], shown: Sequence[Passage]) -> list[Passage]:
    return one_per_origin(passage for passage in dict.fromkeys(passages) if passage in shown)


def _beside_the_point(claim: str, language: str, passage: Passage) -> bool:
    """A different figure about a different subject contradicts nothing."""
    return bool(matching.mismatch(claim, language, passage)) and matching.about_another_subject(
        claim, language, passage
    )


def _enough(claim: str, language: str, supports: list[Passage]) -> list[Passage]:
    """The first few passages, and any later one that a figure depends on."""
    kept = supports[:_MOST_QUOTES]
    for passage in supports[_MOST_QUOTES:]:
        if len(matching.missing_figures(claim, language, [*kept, passage])) < len(
            matching.missing_figures(claim, language, kept)
        ):
            kept.append(passage)
    return kept


def _newer_releases(claim: str, language: str, shown: Sequence[Passage], supports: list[Passage]) -> list[Passage]:
    """Passages that tell of a later release than the one a claim calls the latest."""
    versions = [figure for figure in stated_figures(claim, language) if figure.kind == "version"]
    if len(versions) != 1 or not cues.NEWEST.search(claim):
        return []

    def later(passage: Passage) -> bool:
        found = [figure for figure in figures(passage.text, passage.language) if figure.kind == "version"]
        return (
            any(
                newer_version(figure, versions[0]) and matching.is_release_of(claim, passage, figure)
                for figure in found
            )
            and not cues.PLANNED.search(passage.text)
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
    datable = pro and con and cues.changes_with_time(claim) and not cues.NEWS.search(claim)
    if superseded or (datable and con > pro):
        return Finding(
            verdict="contradicted",
            explanation=say(language, "superseded", **dates),
            correction=_correction(claim, language, refutes, ""),
            quotes=_quotes(refutes[:2], "refutes") + _quotes(supports[:1], "context"),
        )
    if datable and pro > con:
        quotes = _quotes(supports, "supports") + _quotes(refutes[:1], "context")
        return Finding(verdict="verified", explanation=say(language, "superseded", new=pro, old=con), quotes=quotes)
    explanation = say(language, "conflicting") + (f" {say(language, 'dates_of_sides', **dates)}" if pro or con else "")
    quotes = _quotes(supports[:1], "supports") + _quotes(refutes[:1], "refutes")
    return Finding(verdict="unverifiable", reason="conflicting", explanation=explanation, quotes=quotes)


def _correction(claim: str, language: str, refutes: list[Passage], offered: str) -> str:
    """Stated against found where a figure differs, then a sentence whose every figure is in the evidence."""
    texts = [(passage.surroundings, passage.language) for passage in refutes]
    invented = missing(stated_figures(offered, language), [*texts, (claim, language)])
    offered = "" if invented else offered
    for passage in refutes:
        if pair := matching.mismatch(claim, language, passage):
            sentence = offered or say(language, "source_says", quote=passage.text)
            return f"{say(language, 'stated_found', stated=pair[0].text, found=pair[1].text)} {sentence}"
    return offered or say(language, "source_says", quote=refutes[0].text)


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
