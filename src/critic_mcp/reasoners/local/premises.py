"""Turn passages into the short premise that an entailment model reads best."""

import re
from collections.abc import Sequence

from critic_mcp.evidence.passages import Passage
from critic_mcp.ports import Case
from critic_mcp.text import cues
from critic_mcp.text.figures import Figure, figures
from critic_mcp.text.quantities import holds, stated_figures
from critic_mcp.text.statements import subject_of
from critic_mcp.text.words import mentions, terms

_LEANS_BACK = re.compile(r"(?:It|Its|He|She|They|His|Her|Their|This|These|Su|Sus|Él|Ella|Est[eao]s?)\b")


def window(case: Case, passage: Passage) -> list[Passage]:
    """The passage with whichever neighbour it needs: one that has more of the claim, or that denies it."""
    lacking = set(terms(case.text, case.language)) - passage.terms - set(terms(passage.setting, passage.language))
    if not _LEANS_BACK.match(passage.text) and mentions(passage.surroundings, subject := subject_of(case.text)):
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
    stated = [figure for figure in stated_figures(case.text, case.language) if figure.kind != "identifier"]
    texts = []
    for passage in passages:
        text = passage.text
        given = figures(text, passage.language)
        # A passage that gives a bound's own number is about that number, and is left for the model to read.
        spellable = [f for f in stated if f.bound == "exact" or all(g.value != f.value or holds(g, f) for g in given)]
        for found in reversed(given):
            same = [
                figure for figure in spellable if holds(found, figure) and (found.kind, figure.kind) != ("date", "year")
            ]
            same = [swap[0]] if swap and swap[1] == found else same
            if same and all(figure.text != found.text for figure in stated):
                text = text[: found.start] + same[0].text + text[found.end :]
        texts.append(text)
    return titled(passages, texts)
