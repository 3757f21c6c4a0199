"""Turn passages into the short premise that an entailment model reads best."""

import re
from collections.abc import Sequence

from critic_mcp.documents.statements import subject_of
from critic_mcp.evidence import matching
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages import cues
from critic_mcp.languages.words import mentions, terms
from critic_mcp.ports import Case
from critic_mcp.quantities.compare import holds, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN

LEANS_BACK = re.compile(r"(?:It|Its|He|She|They|His|Her|Their|This|These|Su|Sus|Él|Ella|Est[eao]s?)\b")


def window(case: Case, passage: Passage) -> list[Passage]:
    """The passage with whichever neighbour it needs: one that has more of the claim, or that denies it."""
    lacking = set(terms(case.text, case.language)) - passage.terms - set(terms(passage.setting, passage.language))
    if not LEANS_BACK.match(passage.text) and mentions(passage.surroundings, subject := subject_of(case.text)):
        lacking -= set(terms(subject)) if len(lacking) < len(passage.terms) / 2 else set()
    chosen = [passage]
    if passage.before and lacking & passage.before.terms:
        chosen.insert(0, passage.before)
        lacking -= passage.before.terms
    lacking -= set(terms(subject_of(case.text)))
    if passage.after and (lacking & passage.after.terms or cues.DENIAL.search(passage.after.text)):
        chosen.append(passage.after)
    return chosen


def titled(passages: Sequence[Passage], texts: Sequence[str] | None = None) -> str:
    """The passages as one text, each source led by its title unless that is only a host, a file name or a number."""
    pieces: list[str] = []
    for passage, text in zip(passages, texts or [passage.text for passage in passages], strict=True):
        title = passage.source.title
        names_a_place = bool(re.fullmatch(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|Document \d+", title)) or bool(
            passage.source.file
        )
        setting = (passage.heading if names_a_place else passage.setting)[:160]
        lead = setting if setting.endswith(("?", ":", ".")) else f"{setting}:"
        pieces += [lead, text] if setting and lead not in pieces and setting != text else [text]
    return " ".join(pieces)


def premise(case: Case, passages: Sequence[Passage], swap: tuple[Figure, Figure] | None = None) -> str:
    """Figures that code found to agree are respelled as the claim has them, so the model does no arithmetic.

    `swap` also puts the claim's figure in the place of a different one, to ask whether the figure is all that differs.
    """
    texts = []
    for passage in passages:
        text, spellings = passage.text, _spellings(case, passage) | ({swap[1]: swap[0]} if swap else {})
        for found in reversed(figures(passage.text, passage.language)):
            if found in spellings:
                text = text[: found.start] + _worded(spellings[found], text[: found.start]) + text[found.end :]
        texts.append(text)
    return titled(passages, texts)


def _worded(figure: Figure, before: str) -> str:
    """A decade or century takes an article where a year has none."""
    needs_article = (
        figure.kind == "year" and figure.bound == "range" and re.search(r"\b(?:[Ii]n|of|since|by) $", before)
    )
    return f"the {figure.text}" if needs_article else figure.text


def _spellings(case: Case, passage: Passage) -> dict[Figure, Figure]:
    """For each figure of the claim, the passage's one figure that stands in its place, if that bears it out."""
    stated = [figure for figure in stated_figures(case.text, case.language) if figure.kind != "identifier"]
    written = {figure.text for figure in stated}
    given = [found for found in figures(passage.text, passage.language) if found.text not in written]
    spellings = {}
    for figure in stated:
        # A passage that gives a bound's own number is about that number, and is left for the model to read.
        if figure.bound != "exact" and any(f.value == figure.value and not holds(f, figure) for f in given):
            continue
        alike = [f for f in given if f.kind == figure.kind and (holds(f, figure) or rivals(f, figure))]
        alike.sort(key=lambda found: not holds(found, figure))
        found = matching.counterpart(case.text, figure, passage.text, alike) if alike else None
        loses_its_unit = found and figure.unit == PLAIN != found.unit
        if found and holds(found, figure) and figure.text not in passage.text and not loses_its_unit:
            spellings[found] = figure
    return spellings
