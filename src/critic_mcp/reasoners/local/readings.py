"""Read a claim against its gathered passages, and put what the models and the words show into numbers."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critic_mcp.documents.model import Span
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import denies
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage, proper_names, terms
from critic_mcp.ports import Case
from critic_mcp.quantities.figure import Figure
from critic_mcp.reasoners.local.gathering import Gathered, with_antecedents
from critic_mcp.reasoners.local.premises import premise
from critic_mcp.reasoners.local.scorer import Inference, Scorer, Words
from critic_mcp.reasoners.local.stand_ins import unknown_names
from critic_mcp.reasoners.local.weights import Tensor

_UNRELATED = 0.22
_ADDS = 0.08
_ON_TOPIC = 0.3
"""A sentence less alike than this only happens to have a word of the claim. A field or cell is too short to tell."""
_SAME_NAME = 0.6
_PLAIN = 0.98
_SUSPECT = 0.1
_NEVER = 0.001


@dataclass
class Reading:
    """The judge's first reading of a claim. Further questions are put to the models only when something needs them."""

    case: Case
    gathered: Gathered
    scorer: Scorer
    wide: Inference
    """What the judge infers from all that was gathered."""
    states: Words

    @cached_property
    def absent_figures(self) -> list[Figure]:
        return matching.missing_figures(self.gathered.hypothesis, self.case.language, self.gathered.wide)

    @cached_property
    def closest(self) -> Passage:
        """The one passage that would contradict the claim, if any does."""
        core = [match.passage for match in self.gathered.core]
        return next(filter(self._gives_another_figure, core), core[0])

    @cached_property
    def narrow(self) -> Inference:
        """What the judge infers from the closest passage alone."""
        if self.wide.entailment > _PLAIN or len(with_antecedents([self.closest])) == len(self.gathered.wide):
            return self.wide
        return self.scorer.infer(self.premise([self.closest]), self.gathered.hypothesis)

    @cached_property
    def referee(self) -> Inference:
        """What the referee infers. Sentences of many pages would muddle it, so from the web it reads only the core."""
        passages = self.core if self.from_web else self.gathered.wide
        return self.scorer.second_opinion(self.premise(passages), self.gathered.hypothesis)

    @property
    def core(self) -> list[Passage]:
        return with_antecedents([match.passage for match in self.gathered.core])

    @property
    def from_web(self) -> bool:
        return self.closest.source.from_web

    @property
    def negation_differs(self) -> bool:
        return denies(self.gathered.hypothesis, self.case.language) != denies(self.closest.text, self.closest.language)

    @property
    def shared(self) -> float:
        """The share of the claim's words that its best passage has."""
        return float(self.gathered.core[0].spelled @ self.gathered.weights)

    @cached_property
    def figure_differs(self) -> bool:
        return self._gives_another_figure(self.closest)

    @cached_property
    def unknown_names(self) -> list[Span]:
        return unknown_names(self.case.text, self.case.language, self.case.passages)

    @cached_property
    def has_strange_name(self) -> bool:
        """Whether a name is not in the passages by spelling, nor by meaning as "California" is in "CA"."""
        strange = {word for span in self.unknown_names for word in self.case.text[slice(*span)].split()}
        nearest = np.max([match.meant for match in self.gathered.matches], axis=0)
        words = zip(self.gathered.words, nearest, strict=True)
        return any(near < _SAME_NAME and word.strip('.,;:()"“”') in strange for word, near in words)

    @cached_property
    def telling(self) -> list[Passage]:
        """The passages worth quoting: the best, and those that add a word or a figure of the claim to it."""
        claim, language = self.gathered.hypothesis, self.case.language
        first, *others = self.gathered.core
        # A passage that only names the claim's subject does not support it.
        subject = set(terms(f"{self.case.subject} {subject_of(claim, language)}", language))
        named = [set(terms(word, language)) <= subject for word in self.gathered.words]
        kept, covered = [first.passage], np.maximum(first.covered, named)
        for match in others:
            on_topic = match.similarity > _ON_TOPIC or match.passage.depth or match.passage.cell
            if on_topic and (match.covered - covered).clip(0) @ self.gathered.weights > _ADDS:
                kept.append(match.passage)
                covered = np.maximum(covered, match.covered)
        for passage in self.gathered.wide:
            absent = matching.missing_figures(claim, language, kept)
            if absent and len(matching.missing_figures(claim, language, [*kept, passage])) < len(absent):
                kept.append(passage)
        return kept

    @cached_property
    def unheld_figures(self) -> list[Figure]:
        """The claim's figures that the quotes do not give for the same thing."""
        return matching.unheld_figures(self.case.text, self.case.language, self.telling)

    def premise(self, passages: list[Passage]) -> str:
        return premise(self.gathered.hypothesis, self.case.language, with_antecedents(passages))

    def _gives_another_figure(self, passage: Passage) -> bool:
        absent = self.absent_figures
        pairs = matching.mismatches(self.gathered.hypothesis, self.case.language, passage) if absent else ()
        return any(pair.same_thing and pair.stated in absent for pair in pairs)


def read_claim(case: Case, gathered: Gathered, scorer: Scorer) -> Reading | None:
    """What the judge makes of the gathered passages; None when none comes near the claim."""
    if max(match.covered @ gathered.weights * match.similarity for match in gathered.matches[:5]) < _UNRELATED**2:
        return None
    claim = gathered.hypothesis
    return Reading(case, gathered, scorer, *scorer.read(premise(claim, case.language, gathered.wide), claim))


def word_features(reading: Reading) -> Tensor:
    """A row for each word of the claim: how well the passages cover it, and what sort of word it is."""
    gathered = reading.gathered
    read = [match for match in gathered.matches if match.passage in gathered.wide]
    columns = [
        gathered.weights > 0,
        gathered.weights * np.count_nonzero(gathered.weights),
        *(np.max([match.spelled for match in found], axis=0) for found in (read[:1], read, gathered.matches)),
        *(np.max([match.meant for match in found], axis=0) for found in (read[:1], read)),
        [any(map(str.isdigit, word)) for word in gathered.words],
    ]
    return np.array(columns, np.float32).T


def features(reading: Reading) -> dict[str, float]:
    """What the first reading shows. Each linear model weighs some of these."""
    gathered, language = reading.gathered, reading.case.language
    claim, first = gathered.hypothesis, gathered.core[0]
    said = " ".join(passage.surroundings for passage in gathered.wide)
    names = [coverage(name, said, language) for name in proper_names(claim, language)]
    return {
        "bias": 1.0,
        **_inferred("wide", reading.wide),
        "similarity": first.similarity,
        "first_covers": float(first.covered @ gathered.weights),
        "core_covers": float(np.max([match.covered for match in gathered.core], axis=0) @ gathered.weights),
        "names_lacking": 1 - min(names, default=1),
        "strange_name": float(reading.has_strange_name),
        "about_another": float(matching.about_another_subject(claim, language, reading.closest)),
        "figure_lacking": float(any(not figure.spelled for figure in reading.absent_figures)),
        "figure_differs": float(reading.figure_differs),
        "from_web": float(reading.from_web),
    }


def second_features(reading: Reading) -> dict[str, float]:
    """What the referee adds. A web page's closest passage is also read both ways, as a real contradiction holds so."""
    found = _inferred("referee", reading.referee)
    if not reading.from_web:
        return found
    suspect = max(inference.contradiction for inference in (reading.wide, reading.narrow, reading.referee)) > _SUSPECT
    both = reading.gathered.hypothesis, reading.premise([reading.closest])
    converse = reading.scorer.infer(*both).contradiction if suspect else 0
    return found | _inferred("narrow", reading.narrow) | {"converse_contradicts": log_odds(converse)}


def _inferred(name: str, inference: Inference) -> dict[str, float]:
    return {f"{name}_entails": log_odds(inference.entailment), f"{name}_contradicts": log_odds(inference.contradiction)}


def log_odds(chance: float) -> float:
    chance = min(max(chance, _NEVER), 1 - _NEVER)
    return math.log(chance / (1 - chance))
