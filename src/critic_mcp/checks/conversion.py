"""One quantity in two units: "5 miles (12 km)", or "100 °F is 37.8 °C"."""

import re
from decimal import Decimal
from functools import partial
from itertools import pairwise

from critic_mcp.checks.amounts import Pair, amounts_in, equals, refute, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, attempts, require, rule_out
from critic_mcp.checks.wording import said
from critic_mcp.quantities.compare import convert
from critic_mcp.quantities.figure import Figure
from critic_mcp.tables.model import Amount

_NAMESAKES = {"volume": Decimal("0.21"), "mass": Decimal("0.11"), "digital": Decimal("0.1")}
"""How far other units of the same name differ: the imperial gallon, the short ton, the binary gigabyte."""
_LOOSE = Decimal("0.07")
"""Either figure may be the rounded one: "100 miles (150 km)"."""
_MONTH = 28 * 86400


def check(claim: Claim, material: Material) -> Outcome | None:
    rule_out(said(claim.language, "minus").search(claim.text))
    return next(attempts(partial(_of_two, claim), pairwise(amounts_in(claim.text, claim.language))), None)


def _of_two(claim: Claim, stated: tuple[Figure, Figure]) -> Outcome:
    (first, second), text, dimension = stated, claim.text, stated[0].unit.dimension
    require(first.unit != second.unit, second.unit.dimension == dimension)
    require({first.bound, second.bound} <= {"exact", "about"})
    rule_out(dimension == "duration" and (first.unit.factor > _MONTH) != (second.unit.factor > _MONTH))
    value, ratio = convert(first.value, first.unit, second.unit), first.unit.factor / second.unit.factor
    working = f"{first.text} {equals(value, claim.language)}{second.text.partition(second.digits)[2]}"
    found = Amount(value, second.unit, abs(value) * _NAMESAKES.get(dimension, 0))
    others = [found._replace(value=first.value * ratio)]  # A rise of 2 °C is one of 3.6 °F.
    link = rf"\s?(?:[=≈]|{said(claim.language, 'equals').pattern})\s?"
    if re.fullmatch(rf"{re.escape(first.text)}{link}{re.escape(second.text)}\.?", text, re.I):
        return rule(claim, [Pair(second, found, others)], working)
    _require_restated(claim, first, second)
    # In "2 miles (600 m)" the second is some other length, since no writer would convert between those units.
    is_counterpart = 1 / 30 < ratio < 30 and ratio.log10() % 1 and value / 3 < second.value < value * 3
    require(dimension == "temperature" or is_counterpart, dimension not in ("duration", "digital"))
    slack = (first.step * ratio + second.step) / 2 + abs(value) * _LOOSE * (dimension != "temperature")
    return refute(claim, Pair(second, found._replace(error=max(found.error, slack)), others), working)


def _require_restated(claim: Claim, first: Figure, second: Figure) -> None:
    """Abstain unless the second is given as another way to say the first. Not so after "length (and climb)"."""
    before, that_is = claim.text[: first.start], said(claim.language, "that_is").pattern
    link = rf"(?: [^\W\d]+)? ?\({re.escape(second.text)}\)|(?:,| \() ?{that_is},? {re.escape(second.text)}(?:[),.;]|$)"
    require(re.match(link, claim.text[first.end :], re.I))
    rule_out(re.search(r"\(\D*\)", before), amounts_in(before[-16:], claim.language))  # "5 lb 3 oz (2.4 kg)"
