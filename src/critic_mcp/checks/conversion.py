"""One quantity in two units: "5 miles (12 km)", or "100 °F is 37.8 °C"."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, converted, equals, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.quantities.figure import Figure

_NAMESAKES = {
    "volume": ["1.20095"],  # The imperial gallon.
    "mass": ["1.09714", "1.10231", "0.98421"],  # The troy ounce, and short and long tons.
    "digital": ["1.024", "1.048576", "1.073742", "1.099512"],
}
"""Other sizes that go by a unit's name."""
_LOOSE = Decimal("0.03")
_MONTH = 28 * 86400


def check(claim: Claim, material: Material) -> Outcome | None:
    text, language = claim.text, claim.language
    stated = [] if said("minus", language).search(text) else amounts_in(text, language)
    for place, (first, second) in enumerate(pairwise(stated)):
        if first.unit == second.unit or first.unit.dimension != second.unit.dimension:
            continue
        if {first.bound, second.bound} - {"exact", "about"}:
            continue
        link = text[first.end : second.start].strip()
        alone = not text[: first.start].strip() and not text[second.end :].strip(" .")
        alone = alone and (
            (link in ("=", "≈", "") and bool(link or second.bound == "about"))
            or bool(said("equals", language).fullmatch(link))
        )
        compound = place and first.start - stated[place - 1].end <= len(" and ")  # "5 lb 3 oz (2.4 kg)"
        if not (alone or (_restates(claim, first, second) and not compound)):
            continue
        found = converted(Amount(first.value, first.unit), second.unit)
        if not found or (
            first.unit.dimension == "duration"
            and max(first.unit.factor, second.unit.factor) > _MONTH > min(first.unit.factor, second.unit.factor)
        ):
            continue
        working = f"{first.text} {equals(found.value, language)}{second.text.partition(second.digits)[2]}"
        if not alone:
            found = replace(
                found,
                error=_rounding(first) * first.unit.factor / second.unit.factor
                + _rounding(second)
                + abs(found.value) * _LOOSE,
            )
        outcome = rule(claim, [Pair(second, found, _other_meanings(first, second, found))], working)
        if outcome and (alone or outcome.verdict == "contradicted"):
            return outcome
    return None


def _restates(claim: Claim, first: Figure, second: Figure) -> bool:
    """In "10 km (500 m)" the second figure is surely about something else, such as the climb."""
    link, after = claim.text[first.end : second.start], claim.text[second.end : second.end + 1]
    ratio = (first.unit.factor / second.unit.factor).normalize().as_tuple().digits
    if first.unit.dimension in ("duration", "digital") or ratio == (1,):
        return False
    found = converted(Amount(first.value, first.unit), second.unit)
    if first.unit.dimension != "temperature" and not (found and found.value / 12 < second.value < found.value * 12):
        return False
    bracketed = re.fullmatch(r"(?: [^\W\d]+)? ?\(", link) and after == ")"
    that_is = said("that_is", claim.language).pattern
    return bool(bracketed or (re.fullmatch(rf"(?:,| \() ?{that_is},? ", link, re.I) and after in "),.;"))


def _rounding(figure: Figure) -> Decimal:
    """Either figure may be the rounded one: "100 miles (150 km)"."""
    last = Decimal(1).scaleb(int(figure.value.normalize().as_tuple().exponent)) if figure.value else figure.step
    if figure.unit.dimension == "temperature":
        return figure.step / 2
    return max(figure.step / 2, min(last / 2, abs(figure.value) * _LOOSE * 2))


def _other_meanings(first: Figure, second: Figure, found: Amount) -> list[Amount]:
    if first.unit.dimension == "temperature":  # A rise of 2 °C is one of 3.6 °F.
        return [replace(found, value=first.value * first.unit.factor / second.unit.factor)]
    sizes = [Decimal(size) for size in _NAMESAKES.get(first.unit.dimension, ())]
    if first.unit.dimension == "mass" and not any(
        28 < f.unit.factor < 29 or f.unit.factor > 900_000 for f in (first, second)
    ):
        return []
    return [replace(found, value=found.value * size**power) for size in sizes for power in (1, -1)]
