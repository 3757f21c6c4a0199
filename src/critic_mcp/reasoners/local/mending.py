"""Try the evidence's figure or name in the claim. If that one change makes it true, the conflict is real."""

from dataclasses import dataclass, replace

from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import sort_of, with_figure
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage, name_spans
from critic_mcp.quantities.compare import holds, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.reasoners.local import stand_ins
from critic_mcp.reasoners.local.gathering import hypothesis_of, with_antecedents
from critic_mcp.reasoners.local.premises import premise
from critic_mcp.reasoners.local.readings import Reading, log_odds

_MOST_TRIED = 2
_SURE = 0.9
_SAME_WORDING = 2.0
"""With this many neighbouring words shared, the source is saying the same thing."""
_GAIN = 2.0
_MARGIN = 0.35
_LEAST_FIT = 0.7


@dataclass(frozen=True)
class Change:
    claim: str
    """The claim with the change made."""
    passage: Passage
    fit: float
    figures: matching.Mismatch | None = None

    @property
    def is_figure(self) -> bool:
        return self.figures is not None


@dataclass(frozen=True)
class Swap:
    change: Change
    entailment: float
    gain: float
    """How far the change raises the log odds that the passages bear the claim out."""

    @property
    def same_wording(self) -> bool:
        return self.change.fit >= _SAME_WORDING

    @property
    def mends(self) -> bool:
        """Whether the change makes the claim true. In the source's own wording, a clear gain is enough."""
        return self.gain > _GAIN and self.entailment > (0.1 if self.same_wording else 0.5)


def best_swap(reading: Reading) -> Swap | None:
    """The change that helps the claim most; None if there is none to try, or the claim needs none."""
    case, tried = reading.case, []
    entailed = min(reading.wide.entailment, reading.referee.entailment) > 0.5
    if entailed and not (reading.unknown_names or reading.figure_differs):
        return None

    def entailment(claim: str, passage: Passage) -> float:
        hypothesis = hypothesis_of(claim, case.subject, case.language)
        passages = with_antecedents([*reading.core, passage])
        return reading.scorer.infer(premise(hypothesis, case.language, passages), hypothesis).entailment

    ranked = sorted(_figure_changes(reading) + _name_changes(reading), key=lambda change: change.fit)
    for change in list({change.claim: change for change in ranked}.values())[::-1][:_MOST_TRIED]:
        after = entailment(change.claim, change.passage)
        before = entailment(case.text, change.passage) if after > 0.1 else after
        tried.append(Swap(change, after, log_odds(after) - log_odds(before)))
        if after > _SURE:
            break
    return max(tried, key=lambda swap: (swap.mends, log_odds(swap.entailment) + swap.change.fit), default=None)


def has_no_rival(change: Change, reading: Reading) -> bool:
    """Whether no other figure of the passages suits the place as well. Models let pass any figure in like words."""
    if not change.figures:
        return True
    claim, stated, taken = reading.case.text, change.figures.stated, change.figures.found
    kept = [figure for figure in stated_figures(claim, reading.case.language) if figure != stated]
    suits = {True: 0.0, False: 0.0}
    for match in reading.gathered.matches:
        # In a record, an outer field says more about the whole than one that is nested in a part.
        passage, shared = match.passage, 3 * float(match.spelled @ reading.gathered.weights)
        shared += 5 * (change.passage.depth - passage.depth) * (passage.source is change.passage.source)
        for found in stated_figures(passage.text, passage.language):
            alike = (found.kind, found.unit.dimension) == (taken.kind, taken.unit.dimension)
            if alike and not any(holds(found, figure) for figure in kept):
                is_taken = found.text == taken.text or holds(found, replace(taken, bound="exact"))
                clause = matching.clauses(passage.text[: found.end], passage.language)[-1]
                near = _shared_words(claim, stated, passage, found) + 1.5 * coverage(claim, clause, passage.language)
                suits[is_taken] = max(suits[is_taken], shared + near)
    return suits[True] > max(suits[False] + _MARGIN, _LEAST_FIT)


def _shared_words(claim: str, stated: Figure, passage: Passage, found: Figure) -> float:
    """How many neighbouring words the two figures share; none for one that stands in a heading."""
    mine, theirs = (stated.start, stated.end), (found.start, found.end)
    in_text = passage.text[slice(*theirs)] == found.text
    return stand_ins.fit(claim, mine, passage.text, theirs, passage.language) * in_text


def _figure_changes(reading: Reading) -> list[Change]:
    claim, language = reading.case.text, reading.case.language
    absent = matching.missing_figures(claim, language, reading.core)
    changes = []
    for passage in dict.fromkeys([reading.closest, *reading.core, *(reading.gathered.wide if absent else ())]):
        for pair in matching.mismatches(claim, language, passage):
            # The claim's figure may be in another passage, where it belongs to something else.
            if pair.may_be_same_thing and (pair.stated in absent or passage is reading.closest):
                fit = _shared_words(claim, pair.stated, passage, pair.found)
                fit += pair.same_thing + (passage is reading.closest) / 4
                changes.append(Change(with_figure(claim, pair.stated, pair.found, language), passage, fit, pair))
    return changes


def _name_changes(reading: Reading) -> list[Change]:
    """The claim with another name: from any passage for one that none has, and from the closest for one it lacks."""
    claim, language, closest = reading.case.text, reading.case.language, reading.closest
    found = [
        stand_in
        for span in reading.unknown_names[:3]
        for stand_in in stand_ins.for_name(claim, span, language, (match.passage for match in reading.gathered.matches))
    ]
    for span in name_spans(claim, language)[:6]:
        if coverage(claim[slice(*span)], closest.surroundings, language) < 1 and reading.narrow.contradiction > 0.5:
            found += stand_ins.for_name(claim, span, language, [closest])
    return [
        Change(claim[: item.span[0]] + item.text + claim[item.span[1] :], item.passage, fit)
        for item in found
        if (fit := item.fit + (item.passage is closest) / 2 - coverage(item.text, claim, language)) >= 0.5
        if sort_of(claim[slice(*item.span)], language) == sort_of(item.text, language)
    ]
