"""One quantity in two units: "5 miles (12 km)", or "100 °F is 37.8 °C"."""

import re
from decimal import Decimal
from itertools import pairwise

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, refute, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.quantities.compare import convert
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
    stated = [] if said("minus", claim.language).search(claim.text) else amounts_in(claim.text, claim.language)
    for place, (first, second) in enumerate(pairwise(stated)):
        if not _are_convertible(first, second):
            continue
        found = Amount(convert(first.value, first.unit, second.unit), second.unit)
        working = f"{first.text} {equals(found.value, claim.language)}{second.text.partition(second.digits)[2]}"
        if _says_no_more(claim, first, second):
            return rule(claim, [Pair(second, found, _other_meanings(first, second, found))], working)
        compound = place and first.start - stated[place - 1].end <= len(" and ")  # "5 lb 3 oz (2.4 kg)"
        slack = _rounding(first) * first.unit.factor / second.unit.factor + _rounding(second)
        found = found._replace(error=slack + abs(found.value) * _LOOSE)
        outcome = refute(claim, Pair(second, found, _other_meanings(first, second, found)), working)
        if outcome and not compound and _is_counterpart(first, second, found) and _restates(claim, first, second):
            return outcome
    return None


def _are_convertible(first: Figure, second: Figure) -> bool:
    small, large = sorted((first.unit.factor, second.unit.factor))
    varies = first.unit.dimension == "duration" and small < _MONTH < large
    alike = first.unit != second.unit and first.unit.dimension == second.unit.dimension
    return alike and not varies and {first.bound, second.bound} <= {"exact", "about"}


def _says_no_more(claim: Claim, first: Figure, second: Figure) -> bool:
    link = claim.text[first.end : second.start].strip()
    equates = (
        link in ("=", "≈") or said("equals", claim.language).fullmatch(link) or (link, second.bound) == ("", "about")
    )
    return bool(equates) and not (claim.text[: first.start] + claim.text[second.end :]).strip(" .")


def _is_counterpart(first: Figure, second: Figure, found: Amount) -> bool:
    """Whether a writer would convert between these units. In "2 miles (600 m)" the second is some other length."""
    ratio = first.unit.factor / second.unit.factor
    if first.unit.dimension in ("duration", "digital") or ratio.normalize().as_tuple().digits == (1,):
        return False
    return first.unit.dimension == "temperature" or (
        1 / 30 < ratio < 30 and found.value / 3 < second.value < found.value * 3
    )


def _restates(claim: Claim, first: Figure, second: Figure) -> bool:
    """Whether the second is given as another way to say the first, as it is not after "length (and climb)"."""
    link, after = claim.text[first.end : second.start], claim.text[second.end : second.end + 1]
    bracketed = re.fullmatch(r"(?: [^\W\d]+)? ?\(", link) and after == ")"
    that_is = re.fullmatch(rf"(?:,| \() ?{said('that_is', claim.language).pattern},? ", link, re.I) and after in "),.;"
    return bool(that_is or (bracketed and not re.search(r"\(\D*\)", claim.text[: first.start])))


def _rounding(figure: Figure) -> Decimal:
    """Either figure may be the rounded one: "100 miles (150 km)"."""
    last = Decimal(1).scaleb(int(figure.value.normalize().as_tuple().exponent)) if figure.value else figure.step
    if figure.unit.dimension == "temperature":
        return figure.step / 2
    return max(figure.step / 2, min(last / 2, abs(figure.value) * _LOOSE * 2))


def _other_meanings(first: Figure, second: Figure, found: Amount) -> list[Amount]:
    if first.unit.dimension == "temperature":  # A rise of 2 °C is one of 3.6 °F.
        return [found._replace(value=first.value * first.unit.factor / second.unit.factor)]
    sizes = [Decimal(size) for size in _NAMESAKES.get(first.unit.dimension, ())]
    if first.unit.dimension == "mass" and not any(
        28 < f.unit.factor < 29 or f.unit.factor > 900_000 for f in (first, second)
    ):
        return []
    return [found._replace(value=found.value * size**power) for size in sizes for power in (1, -1)]
