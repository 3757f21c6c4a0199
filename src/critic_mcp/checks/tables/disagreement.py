"""Where a sentence of the evidence and a table differ, a judge must weigh them, so the table's check abstains."""

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import Wording
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.compare import holds, missing, rivals
from critic_mcp.quantities.figures import figures

_SAME_TOPIC = 0.75
_LITTLE_ELSE = 0.5


def prose_disagrees(claim: Claim, outcome: Outcome, material: Material) -> bool:
    stated = amounts_in(claim.text, claim.language)
    for passage in material.passages_about(claim.text, claim.language) if stated else ():
        is_field = passage.ancestry and passage.ancestry[-1].start == passage.start
        if passage.cell or is_field or not _has_the_topic(claim, passage):
            continue
        found = figures(passage.text, passage.language)
        held = all(any(holds(other, figure) for other in found) for figure in stated)
        if outcome.verdict == "contradicted" and held:
            return True
        disputed = not held and any(rivals(other, figure) for other in found for figure in stated)
        if outcome.verdict == "verified" and disputed and _says_little_else(claim, passage):
            return True
    return False


def _topic(text: str, language: str) -> str:
    return " ".join(word.text for word in Wording(text, language).left() if word.text.isalpha())


def _has_the_topic(claim: Claim, passage: Passage) -> bool:
    if coverage(_topic(claim.text, claim.language), f"{passage.setting} {passage.text}", claim.language) < _SAME_TOPIC:
        return False
    mine, theirs = (
        [figure for figure in figures(text, claim.language) if figure.kind in ("year", "date")]
        for text in (claim.text, passage.text)
    )
    return not (theirs and missing(mine, [(passage.surroundings, passage.language)]))


def _says_little_else(claim: Claim, passage: Passage) -> bool:
    theirs = coverage(_topic(passage.text, passage.language), f"{claim.text} {passage.setting}", claim.language)
    return min(theirs, coverage(_topic(claim.text, claim.language), passage.text, claim.language)) >= _LITTLE_ELSE
