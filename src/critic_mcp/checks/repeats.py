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
from critic_mcp.tables.periods import periods_in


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
    tellings: dict[object, list[Telling]] = defaultdict(list)
    names: list[str] = []
    group = -1
    for block in draft.blocks:
        names, group = names if block.group == group else [], block.group
        if block.kind == "sentence" and (read := _read(block, draft.language, names)):
            tellings[read[0]].append(read[1])
        if block.kind == "sentence":
            names = proper_names(block.text) + [str(d.period) for d in periods_in(block.text, draft.language)] or names
    found: dict[int, tuple[Telling, Telling]] = {}
    for first, *later in tellings.values():
        others = [
            telling
            for telling in later
            if rivals(telling.figure, first.figure) and rivals(first.figure, telling.figure)
        ]
        # Many different figures in the same words are a list of different things.
        if len(others) == 1 and len({telling.section for telling in (first, *later)} - {""}) <= 1:
            found |= {first.block.start: (first, others[0]), others[0].block.start: (others[0], first)}
    return found


def _read(block: Block, language: str, names: list[str]) -> tuple[object, Telling] | None:
    """What a sentence with one figure is about. `names` are those that its paragraph last gave."""
    text = block.text
    stated = amounts_in(text, language) if any(char.isdigit() for char in text) else []
    periods = periods_in(text, language) if stated else ()
    once = not stated and bool(said("once", language).search(text))
    if once:
        stated = [figure for figure in figures(text, language) if figure.kind in ("year", "date")]
    if len(stated) != 1 or stated[0].bound not in ("exact", "about") or said("pronoun", language).match(text):
        return None
    figure, wording = stated[0], Wording(text, language)
    wording.remove_all(stated)
    wording.remove_all(periods)
    is_past = bool(said("past", language).search(text))
    words = [word for word in words_of(wording.rest) if not said("filler", language).fullmatch(word.text)]
    states = [word for word in words if said("stative", language).fullmatch(word.text)]
    if not (once or states) or said("one_of_many", language).match(text) or (states and states[0].start == 0):
        return None
    named = [senses(word.key, language) for word in words if word not in states or len(senses(word.key, language)) > 1]
    about = frozenset(min(own) for place, own in enumerate(named) if not any(own & other for other in named[:place]))
    if (len(about) < 2 and not periods) or any(
        said("pronoun", language).fullmatch(word.text) for word in words_of(text)
    ):
        return None
    headings = [line.text for line in block.ancestry if line.kind == "heading"]
    section = "" if len(headings) == 0 or said("section", language).search(headings[-1]) else headings[-1]
    dated = [d.period for d in periods] or [d.period for text in headings[-1:] for d in periods_in(text, language)]
    setting = block.nearest("lead"), () if proper_names(text) or periods else tuple(names)
    return (about, tuple(dated), is_past, setting, figure.unit.dimension, figure.per_year), Telling(
        block, figure, section
    )
