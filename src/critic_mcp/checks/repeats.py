"""A text that gives two figures for one thing. The later is contradicted, though either may be the wrong one."""

from collections import defaultdict
from typing import NamedTuple

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import Wording, said, senses, words_of
from critic_mcp.documents.model import Block
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import proper_names
from critic_mcp.quantities.compare import rivals
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.tables.periods import Period, periods_in


class _Topic(NamedTuple):
    """Equal for two sentences that give a figure for the same thing."""

    words: frozenset[str]
    periods: tuple[Period, ...]
    is_past: bool
    setting: tuple[str, ...]
    unit: tuple[str, int]


class Telling(NamedTuple):
    block: Block
    figure: Figure
    section: str
    """Its heading, unless that is one like "Summary", which may speak of anything."""


def check(claim: Claim, material: Material) -> Outcome | None:
    pair = material.draft.once(_conflicts, material.draft).get(claim.block.start) if claim.block else None
    if not pair or pair[0].figure.text not in claim.text:
        return None
    own, other = pair
    first, second = sorted(pair, key=lambda telling: telling.block.start)
    explanation = say(claim.language, "exact_two_figures", other=other.block.text)
    working = f"{first.figure.text} ≠ {second.figure.text}"
    if own is first:
        return Outcome("unverifiable", explanation, working, reason="conflicting", disputed=(own.figure.text,))
    correction = say(claim.language, "exact_stated_earlier", stated=own.figure.text, found=other.figure.text)
    return Outcome("contradicted", explanation, working, (), correction, (own.figure.text,))


def _conflicts(draft: Draft) -> dict[int, tuple[Telling, Telling]]:
    """For the start of each sentence in conflict, its telling and the other."""
    found: dict[int, tuple[Telling, Telling]] = {}
    for first, *later in _tellings(draft).values():
        others = [one for one in later if rivals(one.figure, first.figure) and rivals(first.figure, one.figure)]
        # Many different figures in the same words are a list of different things.
        if len(others) == 1 and len({telling.section for telling in (first, *later)} - {""}) <= 1:
            found |= {first.block.start: (first, others[0]), others[0].block.start: (others[0], first)}
    return found


def _tellings(draft: Draft) -> dict[_Topic, list[Telling]]:
    tellings: dict[_Topic, list[Telling]] = defaultdict(list)
    names: dict[int, list[str]] = {}
    language = draft.language
    for block in (block for block in draft.blocks if block.kind == "sentence"):
        own = proper_names(block.text, language) + [str(dated.period) for dated in periods_in(block.text, language)]
        figure, heading = _only_figure(block.text, language), block.nearest("heading")
        # A sentence that names nothing is about what its paragraph named last.
        if figure and (topic := _topic(block, figure, language, [] if own else names.get(block.group, []))):
            tellings[topic].append(Telling(block, figure, "" if said("section", language).search(heading) else heading))
        names[block.group] = own or names.get(block.group, [])
    return tellings


def _only_figure(text: str, language: str) -> Figure | None:
    """The one figure of a sentence that says what something is or has, or when it began."""
    stated = amounts_in(text, language) if any(map(str.isdigit, text)) else []
    verb = said("stative" if stated else "once", language).search(text)
    if (
        not verb
        or not verb.start()
        or said("pronoun", language).search(text)
        or said("one_of_many", language).match(text)
    ):
        return None
    stated = stated or [figure for figure in figures(text, language) if figure.kind in ("year", "date")]
    return stated[0] if len(stated) == 1 and stated[0].bound in ("exact", "about") else None


def _topic(block: Block, figure: Figure, language: str, names: list[str]) -> _Topic | None:
    wording = Wording(block.text, language)
    dated = periods_in(block.text, language) if figure.kind == "amount" else ()
    wording.remove_all([figure, *dated])
    wording.take("filler")
    named = [(word.text, senses(word.text, language)) for word in words_of(wording.rest)]
    words = frozenset(
        min(sorted(own, reverse=True), key=str.isalnum)
        for text, own in named
        if len(own) > 1 or not said("stative", language).fullmatch(text)
    )
    periods = tuple(one.period for one in dated or periods_in(block.nearest("heading"), language))
    is_past, unit = bool(said("past", language).search(block.text)), (figure.unit.dimension, figure.per_year)
    return _Topic(words, periods, is_past, (block.nearest("lead"), *names), unit) if len(words) > 1 or dated else None
