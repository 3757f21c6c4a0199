"""Find the passages that really conflict with a claim: they say something else of the same thing."""

from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import denies, with_figure
from critic_mcp.evidence.passages import Passage
from critic_mcp.quantities.compare import rivals, stated_figures
from critic_mcp.reasoners.local.mending import Swap
from critic_mcp.reasoners.local.readings import Reading

_SURE = 0.85
_LEANING = 0.5
_LEAST = 0.1
_SAME_STATEMENT = 0.6


def conflict(reading: Reading, swap: Swap | None, likely: bool) -> list[Passage]:
    """The passages that say something else of the same thing. Lack of support alone is no conflict."""
    if swap and (_swap_shows_conflict(reading, swap, likely) or _figure_is_misplaced(reading, swap)):
        passages = [swap.change.passage]
    elif (likely and _opposed(reading)) or (plainly_denied(reading) and reading.referee.contradiction > _SURE):
        passages = [reading.closest] if reading.narrow.contradiction > _LEANING else reading.telling
        if _only_seems_opposed(reading) or _has_figures_of_other_things(reading) or _only_has_more_figures(reading):
            return []
    else:
        return []
    return [] if matching.about_a_sibling(reading.gathered.hypothesis, reading.case.language, passages[0]) else passages


def _opposed(reading: Reading) -> bool:
    by_either_model = max(reading.wide.contradiction, reading.referee.contradiction) > _LEANING
    return by_either_model or reading.narrow.contradiction > _LEANING


def plainly_denied(reading: Reading) -> bool:
    """Whether the closest passage has most of the claim's words, one of the two says "not", and the judge is sure."""
    closest, case = reading.closest, reading.case
    denied_above = denies(closest.surroundings, closest.language) and not denies(case.text, case.language)
    denied = reading.shared > _SAME_STATEMENT and (reading.negation_differs or denied_above)
    return denied and reading.wide.contradiction > _SURE and reading.narrow.contradiction > _SURE


def _only_seems_opposed(reading: Reading) -> bool:
    """Whether documents deny a claim only as models misread them: in like passages side by side, or of someone else."""
    claim = reading.case.text
    subject = subject_of(claim, reading.case.language)
    of_a_stranger = any(claim[start:end] in subject for start, end in reading.unknown_names)
    return not reading.from_web and (of_a_stranger or reading.narrow.contradiction < _LEAST)


def _has_figures_of_other_things(reading: Reading) -> bool:
    differing = list(matching.mismatches(reading.gathered.hypothesis, reading.case.language, reading.closest))
    return bool(differing) and not any(pair.may_be_same_thing for pair in differing)


def _figure_is_misplaced(reading: Reading, swap: Swap) -> bool:
    """Whether a document has the claim's figure over some other entry, and its own entry's figure makes it true."""
    sure = swap.change.is_figure and not reading.from_web and min(swap.entailment, reading.narrow.contradiction) > _SURE
    return sure and bool(reading.unheld_figures)


def _swap_shows_conflict(reading: Reading, swap: Swap, likely: bool) -> bool:
    """Whether it is a contradiction that the source's words mend the claim. Two names, unlike sizes, can both hold."""
    change, case = swap.change, reading.case
    if not swap.mends:
        return False
    opposed = _opposed(reading)
    if change.is_figure:
        return (opposed and (likely or swap.entailment > _SURE)) or (swap.same_wording and not reading.from_web)
    if subject_of(change.claim, case.language) != subject_of(case.text, case.language):
        return opposed and (likely or (swap.same_wording and not reading.from_web))
    return (opposed and likely) or ((opposed or swap.same_wording) and not reading.from_web)


def _only_has_more_figures(reading: Reading) -> bool:
    """Whether the passage has the claim's figures and others, which a model takes for a denial of the first."""
    claim, language, passage = reading.gathered.hypothesis, reading.case.language, reading.closest
    stated, found = stated_figures(claim, language), stated_figures(passage.text, passage.language)
    agrees = bool(stated) and not matching.missing_figures(claim, language, [passage])
    doubted = any(rivals(other, figure) for figure in stated for other in found)
    return agrees and doubted and not (reading.shared >= _SURE or reading.negation_differs)


def dissent(reading: Reading) -> list[Passage]:
    """A passage of another source that makes the same statement with another figure, or denies it."""
    claim, language, weights = reading.gathered.hypothesis, reading.case.language, reading.gathered.weights
    places, infer = {passage.source.place for passage in reading.telling}, reading.scorer.infer
    words = weights * [not any(map(str.isdigit, word)) for word in reading.gathered.words]
    for match in reading.gathered.matches[:8]:
        passage, alike = match.passage, match.on_subject and match.spelled @ words > _SAME_STATEMENT * words.sum()
        if not alike or passage.source.place in places or matching.about_another_subject(claim, language, passage):
            continue
        pair, premise = matching.mismatch(claim, language, passage), reading.premise([passage])
        if pair and pair.same_thing:
            mended = infer(premise, with_figure(claim, pair.stated, pair.found, language)).entailment > _SURE
            if mended and infer(premise, claim).contradiction > _LEANING:
                return [passage]
        negated = denies(claim, language) != denies(passage.text, passage.language)
        if negated and match.spelled @ weights > _SURE and infer(premise, claim).contradiction > _SURE:
            return [passage]
    return []
