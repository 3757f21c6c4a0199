"""Gather the passages that cover a claim's words, by their spelling and by their meaning."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critic_mcp.documents.model import Span
from critic_mcp.documents.subjects import main_clause, opening_pronoun, subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.edits import denies
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import base
from critic_mcp.languages.words import terms
from critic_mcp.ports import Case
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.reasoners.local.scorer import Scorer
from critic_mcp.reasoners.local.weights import Tensor

_MOST_MATCHED = 70
_MOST_FROM_THE_WEB = 24
"""A document's passages serve many claims, so matching them costs little. A search's serve few."""
_ROOT = 5
"""Words that share this many letters count as one, such as "director" and "directed"."""
_CORE_WORDS = 100
_WIDE_WORDS = 85
_ENOUGH_WORDS = 40
"""How much text is read around a passage that has all of the claim's words."""
_LEAST_GAIN = 0.025
_SAME_TOPIC = 0.45
_ELSEWHERE = 0.7
"""What a passage about something else counts for."""


@dataclass(eq=False)
class Match:
    """How a passage bears on a claim. The arrays have a value for each word of the claim."""

    passage: Passage
    spelled: Tensor
    """1 where the passage or its headings have the word."""
    meant: Tensor
    """How near the passage's nearest word is in meaning."""
    similarity: float
    on_subject: bool

    @cached_property
    def covered(self) -> Tensor:
        covered: Tensor = np.maximum(self.spelled, np.clip((self.meant - 0.3) * 1.5, 0, 0.85))
        return covered * (1 if self.on_subject else _ELSEWHERE)


@dataclass
class Gathered:
    hypothesis: str
    """The claim as the models read it."""
    words: list[str]
    weights: Tensor
    """Each word's share of the claim: none for a function word, and most for a rare one."""
    matches: list[Match]
    """The best first."""
    core: list[Match]
    """Those that cover the claim between them, the most telling first."""
    wide: list[Passage]
    """The core, amid the text around it."""


def hypothesis_of(text: str, subject: str, language: str) -> str:
    """The claim as the models read it: with its lead-in or its pronoun's name, since they cannot look above it."""
    if connective := cue("connective", language).match(text):
        text = text[connective.end() :].removeprefix(", ") if text[connective.end() :].startswith(", ") else text
    pronoun = opening_pronoun(text, language)
    if subject and pronoun and not cue("other_pronoun", language).fullmatch(pronoun[0]) and subject[-1] != ":":
        owns = "'s" if cue("possessive", language).fullmatch(pronoun[0]) else ""
        text = f"{text[: pronoun.start()]}{subject}{owns}{text[pronoun.end() :]}"
    elif subject.endswith(":") or (subject and cue("opens_without_subject", language).match(text, main_clause(text))):
        text = f"{subject} {text}"
    return text[:1].upper() + text[1:]


def gather(case: Case, scorer: Scorer) -> Gathered | None:
    """The passages that bear on a claim, with how well each covers its words; None if there are none."""
    hypothesis = hypothesis_of(case.text, case.subject, case.language)
    claim = scorer.meaning(hypothesis)
    words = [hypothesis[start:end] for start, end in claim.spans]
    weights = np.array([math.sqrt(max(map(case.rarity, terms(word, case.language)), default=0)) for word in words])
    weights = weights / weights.sum() if weights.any() else np.full(len(words), 1 / max(1, len(words)))
    usable, best = _words_held(hypothesis, claim.spans, case), set(case.best)
    ranked = sorted(usable, key=lambda passage: (passage not in best, -usable[passage] @ weights))
    likely = ranked[:_MOST_FROM_THE_WEB] + [
        p for p in ranked[_MOST_FROM_THE_WEB:_MOST_MATCHED] if not p.source.from_web
    ]
    elsewhere = matching.under_other_names(subject_of(hypothesis, case.language) or case.subject, likely)
    matches = []
    for passage in likely:
        own = scorer.meaning(_with_its_label(passage))
        meant = (claim.vectors.astype(np.float32) @ own.vectors.astype(np.float32).T).max(axis=1, initial=0)
        found = usable[passage]
        if base(passage.language) != base(case.language):  # No spelling is shared, so meaning stands in for it.
            found = np.maximum(found, np.clip((meant - 0.4) * 2.5, 0, 1))
        matches.append(Match(passage, found, meant, float(claim.whole @ own.whole), passage not in elsewhere))
    matches.sort(key=lambda match: -(match.covered @ weights + 0.7 * match.similarity + _standing(match.passage)))
    if not (matches and words):
        return None
    core = _core(matches, weights)
    return Gathered(hypothesis, words, weights, matches, core, _with_context(core, matches, weights))


def _words_held(claim: str, words: list[Span], case: Case) -> dict[Passage, Tensor]:
    """For each passage that could settle the claim, which of the claim's words and figures it has."""
    roots = [_roots(terms(claim[start:end], case.language)) for start, end in words]
    figures = {
        figure: [place for place, (start, end) in enumerate(words) if start < figure.end and figure.start < end]
        for figure in stated_figures(claim, case.language)
    }
    # An empty field has the words of a claim about it, but can only bear out that something is not known.
    filled = case.passages if denies(claim, case.language) else [p for p in case.passages if _bare_value(p) != "null"]
    spelled = {}
    for passage in matching.able_to_settle(claim, case.language, filled):
        said = _roots(passage.terms | passage.setting_terms)
        found = spelled[passage] = np.array([len(own & said) / len(own) if own else 1.0 for own in roots])
        for figure, places in figures.items():
            if not found[places].all() and not missing([figure], [(passage.text, passage.language)]):
                found[places] = 1
    return spelled


def _bare_value(passage: Passage) -> str:
    """For a field of a record that holds true, false or null, that word."""
    found = re.search(r"\b(?:true|false|null)$", passage.quote) if passage.depth and passage.ancestry else None
    return found[0] if found and passage.source.text[passage.start] == '"' else ""


def _roots(stems: Iterable[str]) -> set[str]:
    return {stem[:_ROOT] if stem.isalpha() else stem for stem in stems}


def with_antecedents(passages: list[Passage]) -> list[Passage]:
    return list(dict.fromkeys(near for passage in passages for near in (passage, passage.antecedent) if near))


def _with_its_label(passage: Passage) -> str:
    """The passage's text; if it is only a few words, after the line above it."""
    label = passage.heading.rpartition(" — ")[2] if len(passage.terms) < 6 else ""
    return f"{label} {passage.text}".strip()


def _standing(passage: Passage) -> float:
    """A bonus that ranks a whole sentence over a snippet of the same words, and any sentence over a heading."""
    is_heading = not passage.cell and not re.search(r"[.!:;”\"')]$", passage.text) and len(passage.terms) < 5
    return 0.02 * (passage.source.kind != "snippet") - 0.1 * is_heading


def _size(passages: list[Passage]) -> int:
    return sum(len(passage.text) // 6 + 2 for passage in passages)


def _core(matches: list[Match], weights: Tensor) -> list[Match]:
    core, covered = matches[:1], matches[0].covered
    while True:
        places = {match.passage.source.place for match in core}
        room = _CORE_WORDS - _size([match.passage for match in core])
        gains = {
            # Sentences of different pages, side by side, read to a model as one muddled statement.
            match: np.maximum(match.covered - covered - 0.1, 0)
            @ weights
            * (0.6 + match.similarity)
            * (0.5 if match.passage.source.from_web and match.passage.source.place not in places else 1)
            for match in matches
            if match not in core and _size([match.passage]) <= room
            if not match.passage.source.from_web or match.passage.source.place in places or _same_topic(match, core[0])
        }
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] < _LEAST_GAIN:
            return core
        core, covered = [*core, best], np.maximum(covered, best.covered)


def _same_topic(match: Match, first: Match) -> bool:
    """Whether another page speaks of the claim at all, or only happens to have one of its words."""
    return match.on_subject and match.similarity > max(_SAME_TOPIC, first.similarity - 0.25)


def _with_context(core: list[Match], matches: list[Match], weights: Tensor) -> list[Passage]:
    wide = with_antecedents([match.passage for match in core])
    room = _ENOUGH_WORDS if core[0].spelled @ weights > 0.95 else _WIDE_WORDS
    covered = np.max([match.spelled for match in core], axis=0)

    def worth(match: Match) -> float:
        passage = match.passage
        beside = [other for other in wide if other.source is passage.source and other.group == passage.group]
        next_to = any(abs(other.place - passage.place) == 1 for other in beside)
        in_reach = not passage.source.from_web or any(other.source.place == passage.source.place for other in wide)
        if _bare_value(passage):  # It is no context for its neighbours, so it counts only for words that it adds.
            return float(((match.spelled - covered).clip(0) @ weights) > _LEAST_GAIN)
        return (match.similarity + 0.1 * bool(beside) + 0.15 * next_to) * (in_reach and match.on_subject)

    for value, match in sorted(((worth(match), match) for match in matches), key=lambda pair: -pair[0]):
        if value > 0.35 and match.passage not in wide and _size([*wide, match.passage]) <= room:
            wide.append(match.passage)
    return wide
