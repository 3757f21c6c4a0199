"""A text that gives two figures for one thing. The later is contradicted, though either may be the wrong one."""

from collections import defaultdict
from contextlib import suppress

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim, Outcome, UnsureError, given, require, rule_out, sole
from critic_mcp.checks.wording import Wording, said, senses, split_words
from critic_mcp.documents.model import Block
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import proper_names
from critic_mcp.quantities.compare import rivals
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.periods import periods_in


def check(claim: Claim, material: Material) -> Outcome:
    block, language = given(claim.block), claim.language
    tellings: dict[Block, Figure] = given(material.draft.once(_tellings, material.draft).get(block.start))
    (first, earlier), *rest = tellings.items()
    # Many different figures in the same words are a list of different things.
    second = sole([own for own, figure in rest if rivals(figure, earlier) and rivals(earlier, figure)])
    sections = {heading for own in tellings if not said(language, "section").search(heading := own.nearest("heading"))}
    require(block in (first, second), tellings[block].text in claim.text, len(sections - {""}) <= 1)
    later, other = tellings[second].text, second if block is first else first
    explanation, working = say(language, "exact_two_figures", other=other.text), f"{earlier.text} ≠ {later}"
    if block is first:
        return Outcome("unverifiable", explanation, working, disputed=(earlier.text,), reason="conflicting")
    correction = say(language, "exact_stated_earlier", stated=later, found=earlier.text)
    return Outcome("contradicted", explanation, working, correction=correction, disputed=(later,))


def _tellings(draft: Draft) -> dict[int, dict[Block, Figure]]:
    """For the start of each sentence that gives a figure for something, all those that do so for the same thing."""
    alike: dict[object, dict[Block, Figure]] = defaultdict(dict)
    names: dict[int, tuple[object, ...]] = defaultdict(tuple)
    for block in (block for block in draft.blocks if block.kind == "sentence"):
        own = (*proper_names(block.text, draft.language), *(d.period for d in periods_in(block.text, draft.language)))
        with suppress(UnsureError):
            figure = _stated_fact(block.text, draft.language)
            # A sentence that names nothing is about what its paragraph named last.
            alike[_topic(block, figure, draft.language), () if own else names[block.group]][block] = figure
        names[block.group] = own or names[block.group]
    return {block.start: tellings for tellings in alike.values() for block in tellings}


def _stated_fact(text: str, language: str) -> Figure:
    """The one figure of a sentence that says what something is or has, or when it began."""
    require(any(map(str.isdigit, text)))
    stated = amounts_in(text, language)
    require(given(said(language, "stative" if stated else "once").search(text)).start())
    rule_out(said(language, "pronoun").search(text), said(language, "one_of_many").match(text))
    figure = sole(stated or [figure for figure in figures(text, language) if figure.kind in ("year", "date")])
    require(figure.bound in ("exact", "about"))
    return figure


def _topic(block: Block, figure: Figure, language: str) -> object:
    """Equal for two sentences that give a figure for the same thing: their words, periods, tense, lead-in and unit."""
    dated = periods_in(block.text, language) * (figure.kind == "amount")
    rest = said(language, "filler").sub(" ", Wording(block.text, language, [figure, *dated]).rest)
    words = frozenset(filter(None, (_main_sense(word.text, language) for word in split_words(rest))))
    require(len(words) > 1 or dated)
    periods = tuple(own.period for own in dated or periods_in(block.nearest("heading"), language))
    is_past = bool(said(language, "past").search(block.text))
    return words, periods, is_past, block.nearest("lead"), figure.unit.dimension, figure.per_year


def _main_sense(word: str, language: str) -> str:
    """A word's group of synonyms, or else its stem. A verb such as "has" has none."""
    own = senses(word, language)
    groups = [sense for sense in own if sense.startswith("=")]
    return "" if not groups and said(language, "stative").fullmatch(word) else max(groups or own)
