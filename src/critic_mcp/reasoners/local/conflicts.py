"""Find the passages that really conflict with a claim: they say something else of the same thing."""

from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import with_figure
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.compare import rivals, stated_figures
from critic_mcp.reasoners.local.doubts import SecondLook
from critic_mcp.reasoners.local.mending import Swap
from critic_mcp.reasoners.local.readings import Reading
from critic_mcp.reasoners.local.scorer import Scorer

_SURE = 0.85
_LEANING = 0.5
_SAME_STATEMENT = 0.6


def conflict(reading: Reading, look: SecondLook, likely: bool) -> list[Passage]:
    """The passages that say something else of the same thing. Lack of support alone is no conflict."""
    claim, language, swap = reading.gathered.hypothesis, reading.case.language, look.swap
    against = max(reading.wide.contradiction, reading.narrow.contradiction, look.referee.contradiction)
    mended = swap is not None and swap.mends and _swap_shows_conflict(reading, swap, likely, against > _LEANING)
    if swap and (mended or (not reading.from_web and _figure_is_misplaced(reading, swap))):
        passages = [swap.change.passage]
    elif (likely and against > _LEANING) or (plainly_denied(reading) and look.referee.contradiction > _SURE):
        differing = list(matching.mismatches(claim, language, reading.closest))
        if differing and not any(pair.may_be_same_thing for pair in differing):
            return []
        if _only_has_more_figures(reading):
            return []
        passages = [reading.closest] if reading.narrow.contradiction > _LEANING else reading.telling
    else:
        return []
    return [] if matching.about_a_sibling(claim, language, passages[0]) else passages


def plainly_denied(reading: Reading) -> bool:
    """The closest passage has most of the claim's words, one of the two says "not", and the judge is sure."""
    alike = float(reading.gathered.core[0].spelled @ reading.gathered.weights) > _SAME_STATEMENT
    closest, case = reading.closest, reading.case
    denied_above = cue("negation", closest.language).search(closest.surroundings) is not None
    differs = reading.negation_differs or (denied_above and not cue("negation", case.language).search(case.text))
    return alike and differs and min(reading.narrow.contradiction, reading.wide.contradiction) > _SURE


def _figure_is_misplaced(reading: Reading, swap: Swap) -> bool:
    """The claim's figure stands over some other entry, and the figure over its own entry makes it true."""
    sure = swap.change.is_figure and min(swap.entailment, reading.narrow.contradiction) > _SURE
    case = reading.case
    return sure and bool(matching.unheld_figures(case.text, case.language, reading.telling))


def _swap_shows_conflict(reading: Reading, swap: Swap, likely: bool, opposed: bool) -> bool:
    """A thing has one size and one date, but it may have two partners, and two things may be described alike."""
    change, case = swap.change, reading.case
    if change.is_figure:
        return (opposed and (likely or swap.entailment > _SURE)) or (swap.same_wording and not reading.from_web)
    if subject_of(change.claim, case.language) != subject_of(case.text, case.language):
        return opposed and (likely or (swap.same_wording and not reading.from_web))
    return (opposed and likely) or ((opposed or swap.same_wording) and not reading.from_web)


def _only_has_more_figures(reading: Reading) -> bool:
    """A model takes a second price in a sentence for a denial of the first."""
    claim, language, passage = reading.gathered.hypothesis, reading.case.language, reading.closest
    stated, found = stated_figures(claim, language), stated_figures(passage.text, passage.language)
    agrees = bool(stated) and not matching.missing_figures(claim, language, [passage])
    doubted = any(rivals(other, figure) for figure in stated for other in found)
    same_words = float(reading.gathered.core[0].spelled @ reading.gathered.weights) >= _SURE
    return agrees and doubted and not (same_words or reading.negation_differs)


def dissent(reading: Reading, scorer: Scorer) -> list[Passage]:
    """Another source that makes the very same statement with another figure, or denies it."""
    claim, language = reading.gathered.hypothesis, reading.case.language
    places = {passage.source.place for passage in reading.gathered.wide}
    for match in reading.gathered.matches[:8]:
        passage = match.passage
        alike = match.on_subject and match.spelled @ reading.gathered.weights > _SAME_STATEMENT
        if not alike or passage.source.place in places or matching.about_another_subject(claim, language, passage):
            continue
        pair, premise = matching.mismatch(claim, language, passage), reading.premise([passage])
        negated = bool(cue("negation", language).search(claim)) != bool(
            cue("negation", passage.language).search(passage.text)
        )
        if (
            pair
            and pair.same_thing
            and scorer.infer(premise, with_figure(claim, pair.stated, pair.found, language)).entailment > _SURE
        ):
            if scorer.infer(premise, claim).contradiction > _LEANING:
                return [passage]
        elif (
            negated
            and match.spelled @ reading.gathered.weights > _SURE
            and scorer.infer(premise, claim).contradiction > _SURE
        ):
            return [passage]
    return []
