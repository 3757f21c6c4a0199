"""A percentage that does not follow from its own part and whole: "30 of 120 (40%)". This never verifies."""

import re

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, refute
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN


def check(claim: Claim, material: Material) -> Outcome | None:
    stated = amounts_in(claim.text, claim.language)
    for first, second, third in zip(stated, stated[1:], stated[2:], strict=False):
        part, whole, percent = (second, third, first) if first.unit == PERCENT else (first, second, third)
        if percent.unit == PERCENT and not percent.spelled and _is_count_of(claim, part, whole):
            value = part.value / whole.value * 100
            working = f"{part.text} / {whole.text} {equals(value, claim.language)}%"
            outcome = refute(claim, Pair(percent, Amount(value, PERCENT), [Amount(100 - value, PERCENT)]), working)
            if outcome and _glosses(claim, percent, part, whole):
                return outcome
    return None


def _is_count_of(claim: Claim, part: Figure, whole: Figure) -> bool:
    """As in "30 of 120". "3 out of 10" is a manner of speaking."""
    counts = {(figure.unit, figure.bound, int(figure.step)) for figure in (part, whole)} == {(PLAIN, "exact", 1)}
    linked = said("out_of", claim.language).fullmatch(claim.text[part.end : whole.start].strip())
    return counts and bool(linked) and 0 < part.value < whole.value and whole.value > 10


def _glosses(claim: Claim, percent: Figure, part: Figure, whole: Figure) -> bool:
    """Whether one stands in brackets, or after "or", as another way to say the other."""
    text, that_is = claim.text, said("that_is", claim.language).pattern
    if percent.start < part.start:
        return text[percent.end : part.start] == " (" and bool(re.match(r"(?: \w+)?\)", text[whole.end :]))
    linked = re.fullmatch(rf"(?: [^\W\d]+){{0,2}}(?: \(|,? {that_is} )", text[whole.end : percent.start], re.I)
    return bool(linked) and text[percent.end : percent.end + 1] in "),.;"
