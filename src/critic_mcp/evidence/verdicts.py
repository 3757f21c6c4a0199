"""Promise 1: the one place where a judgement becomes a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import contradiction
from critic_mcp.evidence.findings import Finding, Judgement, Quote
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.pool import one_per_origin
from critic_mcp.evidence.quoting import quotes_for
from critic_mcp.evidence.wording import own_words
from critic_mcp.languages import cues
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import headed, label, say
from critic_mcp.languages.words import coverage, proper_names, terms
from critic_mcp.quantities.compare import newer_version, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.results import Stance

_MOST_QUOTES = 3
_MOST_SUPPORTING = 4
_MOST_DISPUTED = 6
_MOST_ANSWERING = 12


@dataclass
class _Sides:
    """The cited passages that pass the rules, and why any did not."""

    supports: list[Passage]
    refutes: list[Passage]
    absent: list[str] = field(default_factory=list)
    """The claim's figures that its supports lack."""
    objection: str | None = None


def finding_from(
    claim: str, language: str, judgement: Judgement, shown: Sequence[Passage], subject: str = ""
) -> Finding:
    """The finding that the cited passages bear out. Only passages in `shown` can be cited, so every quote is real."""
    full = claim if subject.endswith(":") else f"{subject} {claim}".strip()
    sides = _sides_of(claim, full, language, judgement, shown)
    # The model's remark explains its own verdict, so it is dropped when the rules change that verdict.
    explanation = "" if sides.objection else judgement.explanation
    remark = own_words(explanation, claim, shown, judgement.supports + sides.refutes)
    if newer := _newer_releases(full, language, shown, sides.supports):
        finding = _superseded(claim, language, sides, newer, shown)
        sides.objection = None if judgement.refutes else finding.explanation
    elif sides.supports and sides.refutes:
        finding = _weigh(claim, language, _latest_first(sides.supports), _latest_first(sides.refutes))
    elif sides.supports:
        finding = _verified(claim, full, language, sides.supports, remark)
    elif sides.refutes:
        finding = _refuted(claim, language, judgement, sides.refutes, shown, remark)
    else:
        finding = _unverifiable(claim, language, judgement, shown, sides.absent, remark)
    finding.score, finding.overruled = judgement.score, sides.objection if judgement.by_reader else None
    return finding


def _sides_of(claim: str, full: str, language: str, judgement: Judgement, shown: Sequence[Passage]) -> _Sides:
    against = _cited(judgement.refutes, shown)
    offered = [] if judgement.partly else _without(_cited(judgement.supports, shown), judgement.refutes)
    supports = _enough(claim, language, _asserting(claim, offered), shown)
    sides = _Sides(supports, (_unless_namesakes if judgement.by_reader else _on_subject)(full, language, against))
    if supports and (absent := matching.unheld_figures(claim, language, supports)):
        sides.supports, sides.absent = [], [figure.text for figure in absent]
    # Passages that back the rest of a refuted claim lack its wrong figure, as they should.
    sides.objection = None if sides.refutes else _objection(full, language, sides, offered, against)
    return sides


def _objection(claim: str, language: str, sides: _Sides, offered: list[Passage], against: list[Passage]) -> str | None:
    if sides.absent:
        return say(language, "figure_missing", figure=", ".join(sides.absent))
    if against:
        return say(language, "overruled_subject", subject=subject_of(claim, language))
    return say(language, "overruled_hearsay") if offered and not sides.supports else None


def _asserting(claim: str, passages: list[Passage]) -> list[Passage]:
    return [passage for passage in passages if not matching.only_repeats(claim, passage)]


def _without(passages: list[Passage], others: list[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage not in others]


def _on_subject(claim: str, language: str, against: list[Passage]) -> list[Passage]:
    """A different figure about a different subject contradicts nothing."""
    differing = (passage for passage in against if matching.mismatch(claim, language, passage))
    return _without(against, [p for p in differing if matching.about_another_subject(claim, language, p)])


def _unless_namesakes(claim: str, language: str, against: list[Passage]) -> list[Passage]:
    """A reader knows when two names mean one thing, so it is doubted only if every passage plainly names a namesake."""
    namesakes = (
        matching.mismatch(claim, language, passage)
        and matching.about_a_sibling(claim, language, passage)
        and all(proper_names(f"of {subject_of(text, language)}", language) for text in (claim, passage.text))
        for passage in against
    )
    return [] if all(namesakes) and not cue("superlative", language).search(claim) else against


def _verified(claim: str, full: str, language: str, supports: list[Passage], remark: str) -> Finding:
    dated = _newest(supports) if cues.changes_with_time(claim, language) else ""
    explanation = (remark or say(language, "verified")) + (f" {say(language, 'as_of', date=dated)}" if dated else "")
    return Finding(verdict="verified", explanation=explanation, quotes=quotes_for(full, language, supports, "supports"))


def _refuted(
    claim: str, language: str, judgement: Judgement, refutes: list[Passage], shown: Sequence[Passage], remark: str
) -> Finding:
    rewritten = own_words(judgement.correction, claim, shown, refutes, longest=len(claim) + 300)
    related = [passage for passage in judgement.supports + judgement.related if passage in shown]
    finding = contradiction(claim, language, refutes[:_MOST_QUOTES], rewritten, judgement.mendable, related)
    finding.disputed = finding.disputed or _unsupported(claim, judgement)
    finding.explanation = remark or _naming(language, "contradicted", finding.disputed)
    return finding


def _unsupported(claim: str, judgement: Judgement) -> list[str]:
    return [words for words in judgement.unsupported[:_MOST_DISPUTED] if words.strip() and words in claim]


def _unverifiable(
    claim: str, language: str, judgement: Judgement, shown: Sequence[Passage], absent: list[str], remark: str
) -> Finding:
    """`absent` are the figures that the judge's passages lack."""
    cited = _cited(judgement.supports + judgement.refutes, shown)
    related = cited[:_MOST_QUOTES] or _cited(judgement.related, shown)[:2]
    disputed = absent or _unsupported(claim, judgement)
    if not related:
        reason, disputed = "no_evidence", []
    elif absent:
        reason, remark = "partly_supported", say(language, "figure_missing", figure=", ".join(absent))
    else:
        partly = judgement.partly or _backs_the_rest(claim, language, disputed, related)
        reason = "partly_supported" if partly else "insufficient"
    explanation, quotes = remark or _naming(language, reason, disputed), _quotes(related, "context")
    return Finding(verdict="unverifiable", reason=reason, explanation=explanation, disputed=disputed, quotes=quotes)


def _backs_the_rest(claim: str, language: str, disputed: list[str], related: list[Passage]) -> bool:
    """Whether the passages have most of what the claim says of its subject, apart from the disputed words."""
    rest = claim
    for words in disputed:
        rest = rest.replace(words, " ")
    said = " ".join(passage.surroundings for passage in related)
    backed = set(terms(rest, language)) & set(terms(said, language)) - set(terms(subject_of(claim, language), language))
    return bool(disputed and backed) and coverage(rest, said, language) >= 0.5


def _naming(language: str, phrase: str, disputed: list[str]) -> str:
    listed = ", ".join(label(language, "quoted", text=words[:200]) for words in disputed)
    return say(language, phrase) + f" {headed(language, 'disputed', listed)}." * bool(listed)


def _cited(passages: Sequence[Passage], shown: Sequence[Passage]) -> list[Passage]:
    return one_per_origin(passage for passage in dict.fromkeys(passages) if passage in shown)


def _enough(claim: str, language: str, supports: list[Passage], shown: Sequence[Passage]) -> list[Passage]:
    """The first few passages, and any that a figure depends on: a later one, a neighbour or a calculation."""
    kept = supports[:_MOST_SUPPORTING]
    beside = [near for passage in kept for near in passage.neighbours if near in shown]
    worked_out = [passage for passage in shown if kept and passage.source.kind == "calculation"]
    for passage in supports[_MOST_SUPPORTING:] + worked_out + beside:
        if _supplies_a_figure(claim, language, kept, passage, is_neighbour=passage in beside):
            kept.append(passage)
    return kept


def _supplies_a_figure(claim: str, language: str, kept: list[Passage], passage: Passage, is_neighbour: bool) -> bool:
    """A neighbour's figure does not count where a cited passage gives another in its place."""
    absent = set(matching.missing_figures(claim, language, kept))
    if absent and is_neighbour:
        absent -= {pair.stated for cited in kept for pair in matching.mismatches(claim, language, cited)}
    return bool(absent and absent.difference(matching.missing_figures(claim, language, [*kept, passage])))


def _newer_releases(claim: str, language: str, shown: Sequence[Passage], supports: list[Passage]) -> list[Passage]:
    """Passages that tell of a later release than the one a claim calls the latest."""
    versions = [figure for figure in stated_figures(claim, language) if figure.kind == "version"]
    if len(versions) != 1 or not cue("newest", language).search(claim):
        return []
    recent = (passage for passage in shown if (passage.source.published or "9999") >= _newest(supports))
    return _asserting(claim, [passage for passage in recent if _tells_of_a_later(claim, versions[0], passage)])


def _tells_of_a_later(claim: str, version: Figure, passage: Passage) -> bool:
    later = (found for found in passage.figures if newer_version(found, version))
    is_out = any(matching.is_release_of(claim, passage, found) for found in later)
    return is_out and not cue("planned", passage.language).search(passage.text)


def _superseded(claim: str, language: str, sides: _Sides, newer: list[Passage], shown: Sequence[Passage]) -> Finding:
    """For a claim that calls a release the latest, when `newer` tell of a later one."""
    agreeing = (passage for passage in shown if not matching.missing_figures(claim, language, [passage]))
    older = sides.supports or [passage for passage in agreeing if _newest([passage]) < _newest(newer)]
    return _outdated(claim, language, _latest_first(older), _latest_first(list(dict.fromkeys(newer + sides.refutes))))


def _outdated(claim: str, language: str, supports: list[Passage], refutes: list[Passage]) -> Finding:
    finding = contradiction(claim, language, refutes[:2])
    phrase = "superseded" if supports else "contradicted"
    finding.explanation = say(language, phrase, **_dates(language, supports, refutes))
    finding.quotes += _quotes(supports[:1], "context")
    return finding


def _weigh(claim: str, language: str, supports: list[Passage], refutes: list[Passage]) -> Finding:
    """Decide between sources that conflict. For a fact that changes, the newest wins. How many agree is ignored."""
    pro, con = _newest(supports), _newest(refutes)
    datable = pro and con and cues.changes_with_time(claim, language) and not cue("news", language).search(claim)
    if datable and con > pro:
        return _outdated(claim, language, supports, refutes)
    if datable and pro > con:
        quotes = _quotes(supports, "supports") + _quotes(refutes[:1], "context")
        return Finding(verdict="verified", explanation=say(language, "superseded", new=pro, old=con), quotes=quotes)
    return _conflicting(language, supports[:1], refutes[:1])


def _conflicting(language: str, supports: list[Passage], refutes: list[Passage]) -> Finding:
    explanation = say(language, "conflicting")
    if _newest(supports + refutes):
        for stance, date in zip(("supports", "refutes"), _dates(language, supports, refutes).values(), strict=True):
            explanation += f" {headed(language, f'stance_{stance}', date)}."
    quotes = _quotes(supports, "supports") + _quotes(refutes, "refutes")
    return Finding(verdict="unverifiable", reason="conflicting", explanation=explanation, quotes=quotes)


def _dates(language: str, supports: list[Passage], refutes: list[Passage]) -> dict[str, str]:
    return {
        "old": _newest(supports) or label(language, "undated"),
        "new": _newest(refutes) or label(language, "undated"),
    }


def _latest_first(passages: list[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: passage.source.published or "", reverse=True)


def _newest(passages: Sequence[Passage]) -> str:
    return max((passage.source.published or "" for passage in passages), default="")


def _quotes(passages: Sequence[Passage], stance: Stance) -> list[Quote]:
    limit = None if stance == "supports" else _MOST_QUOTES
    return list(dict.fromkeys(Quote.of(passage, stance) for passage in passages[:limit]))


def finding_for_question(question: str, judgement: Judgement, shown: Sequence[Passage]) -> Finding:
    """`verified` if the passages answer the question; `contradicted` if they only refute what it assumes."""
    refutes = _cited(judgement.refutes, shown)[:_MOST_QUOTES]
    supports = _without(_asserting(question, _cited(judgement.supports, shown)), refutes)[:_MOST_ANSWERING]
    related = _without(_cited(judgement.related[:20], shown), supports + refutes)
    quotes = _quotes(refutes, "refutes") + _quotes(supports, "supports") + [Quote.of(p, "context") for p in related]
    return Finding(verdict="verified" if supports else "contradicted" if refutes else "unverifiable", quotes=quotes)
