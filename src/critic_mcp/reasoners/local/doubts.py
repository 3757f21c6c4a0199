"""Find what to doubt: words that a source only reports as a hoax or a plan, and words that it lacks."""

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.reasoners.local.readings import Reading, word_features
from critic_mcp.reasoners.local.scorer import Inference
from critic_mcp.reasoners.local.weights import Tensor

_SUSPECT = 0.1
_OWN_WORDS = 0.6
_ALL_WORDS = 0.95
_MOST_STRETCHES = 3
_MARKS = '.,;:!?"“”()'


def disowned(reading: Reading) -> tuple[Inference, list[Passage]] | None:
    """The referee's reading, and the passages, if a source has the claim's words only as a hoax, a plan or the like.

    It reads them between their lead-in and their neighbours. The cue only chooses when it does, and what it reads.
    """
    first, claim, marked = reading.telling[0], reading.gathered.hypothesis, _unsettling(reading)
    # If the judge does not follow the claim from its very words, their own sentence may put them in doubt.
    hedged = reading.wide.entailment < 0.5 and reading.shared > _ALL_WORDS
    hedged = hedged or bool(marked and cue("unsettled", first.language).search(first.text))
    if reading.shared < _OWN_WORDS or not (first.lead or marked or hedged):
        return None
    ask = reading.scorer.second_opinion
    there = ask(reading.premise([*reading.core, *reading.telling, *marked]), claim)
    if there.entailment > _SUSPECT:
        return None
    by_context = hedged or there.contradiction > 0.5 or ask(first.text, claim).entailment > 0.5
    return (there, list(dict.fromkeys([first, *marked]))) if by_context else None


def _unsettling(reading: Reading) -> list[Passage]:
    """Of the best passage and its neighbours, those with a word such as "proposed" or "hoax", if the claim has none."""
    first = reading.telling[0]
    unsettled = cue("unsettled", first.language)
    following = reading.case.page(first.source)[first.place + 1 : first.place + 2]
    near = [] if unsettled.search(reading.case.text) else [first, first.before, *following]
    return [passage for passage in near if passage and unsettled.search(f"{passage.heading} {passage.text}")]


def unsupported_words(reading: Reading, doubts: Tensor) -> list[str]:
    """The stretches of the claim that the judge doubts most. Words that the passages lack come first."""
    words, (is_content, _, _, spelled, *_) = reading.gathered.words, word_features(reading).T
    own = [word.strip(_MARKS) in reading.case.text for word in words]
    weight = (doubts.clip(0) + 0.2 * (1 - spelled)) * is_content * own
    stretches: list[list[int]] = []
    for place in (place for place, value in enumerate(weight) if value >= 0.55 * weight.max() > 0):
        gap = range(stretches[-1][1] + 1, place) if stretches else None
        if gap is not None and all(own[n] and (not is_content[n] or spelled[n] < 1) for n in gap) and len(gap) < 4:
            stretches[-1][1] = place
        else:
            stretches.append([place, place])
    worst = sorted(stretches, key=lambda stretch: -weight[stretch[0] : stretch[1] + 1].sum())[:_MOST_STRETCHES]
    found = (" ".join(words[first : last + 1]).strip(_MARKS) for first, last in sorted(worst))
    return [stretch if stretch in reading.case.text else stretch[:1].lower() + stretch[1:] for stretch in found]
