"""Read a claim against its most relevant passages, with as few model calls as will do."""

import math
from dataclasses import dataclass, replace

from critic_mcp.documents.statements import clauses, subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages import cues
from critic_mcp.languages.detection import base
from critic_mcp.languages.words import coverage, mentions, proper_names, terms
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.premises import LEANS_BACK, premise, titled, window
from critic_mcp.reasoners.local.scorer import Inference, Scorer

_IRRELEVANT = -7.0
_NEARLY_AS_RELEVANT = 5.0
_PLAIN = 0.9
_MOST_RANKED = 12
_SAME = 0.6
_ROOT = 5
_TRANSLATED = 0.9


@dataclass
class Reading:
    passages: list[Passage]
    """The passages of the premise that are worth quoting, the most telling first."""
    relevance: float
    inference: Inference
    coverage: float
    """The share of the claim's terms that the premise has, with rare terms counting for more."""
    weakest_clause: float
    names: float
    can_support: bool
    can_refute: bool
    figure_differs: bool
    negates: bool
    denies: bool
    premise: str
    only_figure_differs: float
    """The entailment once the claim's figure is put in the place of the passage's."""
    joined: bool = False
    """Whether the premise joins several windows, since no one of them had all of the claim."""
    second_opinion: Inference | None = None
    converse: Inference | None = None
    """What the claim says of the premise that tells most against it."""


def read(case: Case, scorer: Scorer) -> tuple[list[Reading], list[tuple[float, Passage]]]:
    """The readings, and each passage that was ranked with its relevance, best first."""
    windows: list[list[Passage]] = []
    for passage in _on_subject(case):
        if passage.text.endswith("?"):
            continue
        if not any(passage in earlier for earlier in windows):
            windows.append(window(case, passage))
    covered = [_coverage(case, case.text, passages) for passages in windows]
    likely = [
        w
        for place, (w, share) in enumerate(zip(windows, covered, strict=True))
        if place < 4 or share >= 0.45 * max(covered)
    ]
    ranked = sorted(((_relevance(case, scorer, w), w) for w in likely[:_MOST_RANKED]), key=lambda item: -item[0])
    close = [item for item in ranked if item[0] > max(_IRRELEVANT, ranked[0][0] - _NEARLY_AS_RELEVANT)]
    readings: list[Reading] = []
    for place, (relevance, passages) in enumerate(close):
        if _worth_reading(case, passages, place, readings):
            readings.append(_reading(case, scorer, passages, relevance))
    if readings and not any(_plainly_supports(reading) for reading in readings):
        joined = _join(case, [passages for _, passages in ranked])
        if len(joined) > len(ranked[0][1]):
            readings.append(replace(_reading(case, scorer, joined, ranked[0][0]), joined=True))
    return readings, [(relevance, _most_telling(case, passages)[0]) for relevance, passages in ranked]


def _relevance(case: Case, scorer: Scorer, passages: list[Passage]) -> float:
    """Across languages a shared figure is the ranker's best clue, so it is respelled as the claim has it."""
    return scorer.relevance(case.text, premise(case, passages) if _translated(case, passages[0]) else titled(passages))


def _translated(case: Case, passage: Passage) -> bool:
    return passage.language == "en" != base(case.language)


def _on_subject(case: Case) -> list[Passage]:
    """Table cells differ by one label, which models overlook, so only cells with the claim's labels are read."""
    wanted = set(terms(case.text, case.language))
    return [
        passage
        for passage in case.best
        if not passage.cell
        or (
            wanted & set(terms(f"{passage.cell.attribute} {passage.cell.value}", passage.language) or wanted)
            and not matching.about_another_subject(case.text, case.language, passage)
        )
    ]


def _plainly_supports(reading: Reading) -> bool:
    return reading.can_support and reading.inference.entailment > _PLAIN


def _worth_reading(case: Case, passages: list[Passage], place: int, so_far: list[Reading]) -> bool:
    """The best three are read unless two agree, since doubt in any lowers the odds of a false pass. Then, dissent."""
    if len(so_far) > 3:
        return False
    agreed = all(map(_plainly_supports, so_far)) or all(r.inference.contradiction > _PLAIN for r in so_far)
    if place < (2 if agreed else 3):
        return True
    differs = any(matching.mismatch(case.text, case.language, passage) for passage in passages)
    negated = _is_negative(case.text) != any(_is_negative(passage.text) for passage in passages)
    return (differs or negated) and any(map(_plainly_supports, so_far)) and _coverage(case, case.text, passages) >= 0.6


def _join(case: Case, windows: list[list[Passage]]) -> list[Passage]:
    """The best window, with up to two more that add terms of the claim."""
    joined = list(windows[0])
    subject = subject_of(case.text)
    # Sentences about different things, side by side, read to a model as one muddled statement.
    windows = [
        passages
        for passages in windows
        if passages[0].source.place == joined[0].source.place or (subject and mentions(titled(passages), subject))
    ]
    for _ in range(2):
        best = max(windows, key=lambda passages: _fullness(case, joined + passages))
        if _fullness(case, joined + best) <= _fullness(case, joined):
            break
        joined += [passage for passage in best if passage not in joined]
    return joined


def _fullness(case: Case, passages: list[Passage]) -> float:
    return _coverage(case, case.text, passages) - len(matching.missing_figures(case.text, case.language, passages)) / 4


def _reading(case: Case, scorer: Scorer, passages: list[Passage], relevance: float) -> Reading:
    claim, language = case.text, case.language
    telling = _most_telling(case, passages)
    absent = matching.missing_figures(claim, language, passages)
    differing = [(p, pair) for p in telling if (pair := matching.mismatch(claim, language, p)) and pair[0] in absent]
    inference = scorer.infer(premise(case, passages), claim)
    swapped = 0.0
    if differing:
        telling = list(dict.fromkeys([differing[0][0], *telling]))
        if len(absent) == 1 and relevance > 0 and inference.contradiction > 0.5:
            swapped = scorer.infer(premise(case, passages, differing[0][1]), claim).entailment
    said = " ".join(passage.surroundings for passage in passages)
    named = [coverage(name, said) for name in proper_names(claim)]
    elsewhere = differing and matching.about_another_subject(claim, language, telling[0])
    # English evidence for a claim in another language shares few of its words, which says nothing against it.
    least = _TRANSLATED if _translated(case, telling[0]) else 0.0
    return Reading(
        passages=_worth_quoting(case, telling),
        relevance=relevance,
        inference=inference,
        coverage=max(least, _coverage(case, claim, passages)),
        weakest_clause=max(least, _weakest_clause(case, passages)),
        names=sum(named) / len(named) if named else 1.0,
        can_support=not absent and not matching.only_repeats(claim, telling[0]) and not _only_asked(case, passages),
        can_refute=not (elsewhere or matching.about_a_sibling(claim, telling[0]) or _of_another(case, telling[0])),
        figure_differs=bool(differing),
        only_figure_differs=swapped,
        negates=_is_negative(" ".join(passage.text for passage in passages)) and not _is_negative(claim),
        denies=bool(cues.DENIAL.search(" ".join(p.text for p in passages))) and not _is_negative(claim),
        premise=premise(case, passages),
    )


def _of_another(case: Case, passage: Passage) -> bool:
    """A sentence about someone else refutes a claim only by saying the same of them, which a model forgets."""
    subject, theirs = subject_of(case.text), subject_of(passage.text)
    said = f"{passage.setting}. {passage.text}"
    if passage.before and LEANS_BACK.match(passage.text):
        theirs, said = subject_of(passage.before.text), passage.surroundings
    if not (subject and proper_names(theirs)) or mentions(said, subject):
        return False
    return passage.language == case.language and _coverage(case, case.text.replace(subject, ""), [passage]) < _SAME


def _only_asked(case: Case, passages: list[Passage]) -> bool:
    """A title that puts the claim as a question reads to a model like the claim itself, whatever follows it."""
    asked, text = passages[0].setting, " ".join(passage.text for passage in passages)
    in_title = asked.rstrip().endswith("?") and coverage(case.text, asked, case.language) >= 0.7
    return in_title and coverage(case.text, text, case.language) < 0.4


def _weakest_clause(case: Case, passages: list[Passage]) -> float:
    parts, subject = clauses(case.text, case.language), subject_of(case.text)
    return min(_coverage(case, part.replace(subject, ""), passages) for part in parts) if len(parts) > 1 else 1.0


def _is_negative(text: str) -> bool:
    return bool(cues.NEGATION.search(text) or cues.DENIAL.search(text))


def _worth_quoting(case: Case, passages: list[Passage]) -> list[Passage]:
    """Without the neighbours that add no word, figure or denial to the first passage and its title."""
    kept = passages[:1]
    for passage in passages[1:]:
        more = [*kept, passage]
        absent = [len(matching.missing_figures(case.text, case.language, found)) for found in (kept, more)]
        adds_words = _coverage(case, case.text, more) > _coverage(case, case.text, kept)
        if adds_words or absent[1] < absent[0] or cues.DENIAL.search(passage.text):
            kept = more
    return kept


def _most_telling(case: Case, passages: list[Passage]) -> list[Passage]:
    """First the passage that has the most of what the claim says about its subject."""
    said = set(terms(case.text, case.language)) - set(terms(subject_of(case.text), case.language))
    return sorted(passages, key=lambda passage: -len(said & passage.terms))


def _coverage(case: Case, text: str, passages: list[Passage]) -> float:
    found = {term[:_ROOT] for p in passages for term in (*p.terms, *terms(p.setting, p.language))}
    weights = {term: math.sqrt(case.rarity(term)) for term in terms(text, case.language)}
    return sum(weight for term, weight in weights.items() if term[:_ROOT] in found) / (sum(weights.values()) or 1)
