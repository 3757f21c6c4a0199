"""A percentage that does not follow from its own part and whole: "30 of 120 (40%)". This never verifies."""

import re
from functools import partial

from critic_mcp.checks.amounts import Pair, amounts_in, equals, refute
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, attempts, require
from critic_mcp.checks.wording import said
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.model import Amount


def check(claim: Claim, material: Material) -> Outcome | None:
    stated = amounts_in(claim.text, claim.language)
    return next(attempts(partial(_of_three, claim), zip(stated, stated[1:], stated[2:], strict=False)), None)


def _of_three(claim: Claim, stated: tuple[Figure, Figure, Figure]) -> Outcome:
    text, (part, whole, percent) = claim.text, sorted(stated, key=lambda figure: figure.unit == PERCENT)
    require(percent.unit == PERCENT, not percent.spelled, 0 < part.value < whole.value > 10)  # Not "3 out of 10".
    require(*(figure.unit == PLAIN and figure.bound == "exact" and figure.step == 1 for figure in (part, whole)))
    require(said(claim.language, "out_of").fullmatch(text[part.end : whole.start].strip()))
    # One must stand in brackets, or after "or", as another way to say the other.
    link = rf"(?: [^\W\d]+){{0,2}}(?: \(|,? {said(claim.language, 'that_is').pattern} )"
    after = re.match(rf"{link}{re.escape(percent.text)}(?:[),.;]|$)", text[whole.end :], re.I)
    require(after or (text[percent.end : part.start] == " (" and re.match(r"(?: \w+)?\)", text[whole.end :])))
    value = part.value / whole.value * 100
    working = f"{part.text} / {whole.text} {equals(value, claim.language)}%"
    return refute(claim, Pair(percent, Amount(value, PERCENT), [Amount(100 - value, PERCENT)]), working)
