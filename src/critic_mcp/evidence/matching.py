"""What code can tell about a passage and a claim, whatever a model says."""

import re
from collections.abc import Sequence

from critic_mcp.documents.statements import subject_of
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages import cues
from critic_mcp.languages.words import coverage, mentions, names, proper_names, terms
from critic_mcp.quantities.compare import missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure


def missing_figures(claim: str, language: str, passages: Sequence[Passage]) -> list[Figure]:
    """The claim's figures that the passages do not hold.

    A title or heading may supply a year, version or identifier, but not when the passage gives another.
    """
    absent = missing(stated_figures(claim, language), [(passage.text, passage.language) for passage in passages])
    settings = [(passage.setting, passage.language) for passage in passages]
    return [
        figure
        for figure in absent
        if missing([figure], settings) or any(rival_figures(figure, passage, claim, language) for passage in passages)
    ]


def rival_figures(stated: Figure, passage: Passage, claim: str, language: str) -> list[Figure]:
    """The passage's figures that could stand in the place of `stated`, leaving out those the claim has too."""
    others = [figure for figure in stated_figures(claim, language) if figure != stated]
    return [
        found
        for found in stated_figures(passage.text, passage.language)
        if rivals(found, stated) and missing(others, [(found.text, passage.language)]) == others
    ]


def mismatch(claim: str, language: str, passage: Passage) -> tuple[Figure, Figure] | None:
    """A figure of the claim, and the different one that the passage has in its place."""
    for stated in missing_figures(claim, language, [passage]):
        if found := rival_figures(stated, passage, claim, language):
            return stated, counterpart(claim, stated, passage.text, found)
    return None


def counterpart(claim: str, stated: Figure, text: str, found: Sequence[Figure]) -> Figure:
    """Of some figures of `text`, the one whose neighbouring words are most like those of the claim's figure."""
    around = _around(claim, stated)
    return max(found, key=lambda figure: coverage(around, _around(text, figure)))


def _around(text: str, figure: Figure) -> str:
    return f"{text[max(0, figure.start - 25) : figure.start]} {text[figure.end : figure.end + 15]}"


def about_another_subject(claim: str, language: str, passage: Passage) -> bool:
    """Whether the claim is about a name that the passage, with its title and lead-in, never mentions."""
    subject = subject_of(claim)
    if not subject:
        return False
    name = next(iter(proper_names(subject)), subject)
    if passage.cell and passage.cell.subject and subject_of(passage.setting) == "":
        return not mentions(f"{passage.text} {passage.source.site or ''}", name)
    if passage.language != language and len(terms(name)) > 1:
        return False  # Names of several words are often translated.
    if about_a_sibling(claim, passage):
        return True
    named_elsewhere = bool(proper_names(claim) or subject_of(passage.text) or proper_names(passage.surroundings))
    return named_elsewhere and not mentions(f"{passage.surroundings}. {passage.source.site or ''}", name)


def about_a_sibling(claim: str, passage: Passage) -> bool:
    """As "the Karsk footbridge" is to "the Velmora footbridge": the same last word, with another name before it."""
    subject = subject_of(claim)
    mine, theirs = terms(subject), terms(subject_of(passage.text))
    alike = len(mine) > 1 and len(theirs) > 1 and mine[-1] == theirs[-1] and not set(mine[:-1]) & set(theirs[:-1])
    return alike and not mentions(passage.text, next(iter(proper_names(subject)), subject))


def only_repeats(claim: str, passage: Passage) -> bool:
    """Whether the passage asks, or reports as hearsay, what its page goes on to deny."""
    if passage.text.rstrip("\"”'").endswith("?"):
        return True
    if cues.HEARSAY.search(claim) or cues.DENIAL.search(claim):
        return False
    if cues.HEARSAY.search(passage.text):
        return bool(cues.DENIAL.search(f"{passage.setting} {passage.source.text[passage.start : passage.end + 600]}"))
    following = passage.after.text if passage.after else ""
    return bool(
        re.match(r"(?:But |Pero )?(?:Th(?:is|at)|It|Es[ot]o|Es)\b", following) and cues.DENIAL.search(following[:50])
    )


def is_release_of(claim: str, passage: Passage, version: Figure) -> bool:
    """Whether `version` belongs to the claim's product, and not to another that the passage names before it."""
    product = next(iter(names(claim)), "")
    owner = re.search(r"([A-Za-z][\w+#.-]*)`?(?:['’]s)?(?: version| >=?)? $", passage.text[: version.start])
    if owner and owner[1][0].isupper() and owner[1].lower() not in ("version", "versión", "release"):
        return mentions(owner[1], product)
    return bool(product) and mentions(passage.surroundings, product)
