"""A percentage that does not follow from its own part and whole: "30 of 120 (40%)". This never verifies."""

import re

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, rule, shown
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN


def check(claim: Claim, material: Material) -> Outcome | None:
    text, language = claim.text, claim.language
    stated = amounts_in(text, language)
    for first, second, third in zip(stated, stated[1:], stated[2:], strict=False):
        part, whole, percent = (second, third, first) if first.unit == PERCENT else (first, second, third)
        counts = all(figure.unit == PLAIN and figure.bound == "exact" and figure.step == 1 for figure in (part, whole))
        if (
            not counts
            or percent.unit != PERCENT
            or percent.spelled
            or not 0 < part.value < whole.value
            or whole.value <= 10
        ):
            continue
        if said("out_of", language).fullmatch(text[part.end : whole.start].strip()) and _restates(
            claim, percent, part, whole
        ):
            value = part.value / whole.value * 100
            working = f"{shown(part.value, language)} / {shown(whole.value, language)} {equals(value, language)}%"
            outcome = rule(claim, [Pair(percent, Amount(value, PERCENT), [Amount(100 - value, PERCENT)])], working)
            if outcome and outcome.verdict == "contradicted":
                return outcome
    return None


def _restates(claim: Claim, percent: Figure, part: Figure, whole: Figure) -> bool:
    """Whether one stands in brackets, or after "or", as another way to say the other."""
    text, that_is = claim.text, said("that_is", claim.language).pattern
    if percent.start < part.start:
        return text[percent.end : part.start] == " (" and bool(re.match(r"(?: \w+)?\)", text[whole.end :]))
    linked = re.fullmatch(rf"(?: [^\W\d]+){{0,2}}(?: \(|,? {that_is} )", text[whole.end : percent.start], re.I)
    return bool(linked) and text[percent.end : percent.end + 1] in "),.;"
