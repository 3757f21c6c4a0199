"""Try the evidence's figure or name in the claim. If that one change makes it true, the conflict is real."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from critic_mcp.evidence import matching
from critic_mcp.evidence.corrections import with_figure
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage, name_spans, terms
from critic_mcp.reasoners.local.gathering import hypothesis_of
from critic_mcp.reasoners.local.premises import premise
from critic_mcp.reasoners.local.readings import Reading
from critic_mcp.reasoners.local.scorer import Scorer

_MOST_TRIED = 2
_SURE = 0.9
_MENDS = 0.5


@dataclass(frozen=True)
class Swap:
    claim: str
    """The claim with the change made."""
    passage: Passage
    is_figure: bool
    entailment: float

    @property
    def mends(self) -> bool:
        return self.entailment > _MENDS


def best_swap(reading: Reading, scorer: Scorer) -> Swap | None:
    case, tried = reading.case, []
    figures = list(islice(_figure_swaps(reading), _MOST_TRIED))
    for claim, passage in figures or islice(_name_swaps(reading), _MOST_TRIED):
        hypothesis = hypothesis_of(claim, case.subject, case.language)
        inference = scorer.infer(premise(hypothesis, case.language, [*reading.core, passage]), hypothesis)
        tried.append(Swap(claim, passage, bool(figures), inference.entailment))
        if inference.entailment > _SURE:
            break
    return max(tried, key=lambda swap: swap.entailment, default=None)


def _figure_swaps(reading: Reading) -> Iterator[tuple[str, Passage]]:
    claim, language = reading.case.text, reading.case.language
    passages = list(dict.fromkeys([reading.closest, *reading.core]))
    pairs = [(pair, passage) for passage in passages for pair in matching.mismatches(claim, language, passage)]
    absent = matching.missing_figures(claim, language, passages)
    seen = set()
    for pair, passage in sorted(pairs, key=lambda item: not item[0].same_thing):
        # The right figure may be in another passage of the core, where it belongs to something else.
        in_question = (pair.stated in absent or passage is reading.closest) and pair.may_be_same_thing
        if in_question and (swapped := with_figure(claim, pair)) not in seen:
            seen.add(swapped)
            yield swapped, passage


def _name_swaps(reading: Reading) -> Iterator[tuple[str, Passage]]:
    """A name that the best passage lacks, for one of its own that has the same words around it."""
    claim, language = reading.case.text, reading.case.language
    said = " ".join(passage.surroundings for passage in reading.core)
    options = []
    for start, end in name_spans(claim):
        known = coverage(claim[start:end], said, language)
        if known == 1 and coverage(claim[start:end], reading.closest.surroundings, language) == 1:
            continue
        for passage in reading.core[:2]:
            for first, last in name_spans(passage.text):
                name = passage.text[first:last]
                if coverage(name, claim, language) < 1 and name != passage.text.partition(":")[0]:
                    alike: float = len(_around(claim, start, end) & _around(passage.text, first, last))
                    alike += len(set(terms(name)) & set(terms(claim[start:end]))) + (passage is reading.closest) / 2
                    options.append((alike - 2 * known, claim[:start] + name + claim[end:], passage))
    for alike, swapped, passage in sorted(options, key=lambda option: -option[0]):
        if alike >= 1:
            yield swapped, passage


def _around(text: str, start: int, end: int) -> set[tuple[str, str]]:
    before, after = text[:start].lower().split()[-3:] or ["^"], text[end:].lower().split()[:3]
    return {("before", word.strip(",.;:")[:5]) for word in before} | {
        ("after", word.strip(",.;:")[:5]) for word in after
    }
