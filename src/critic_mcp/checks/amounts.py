"""Compare a stated figure with an amount that a check has found, and write the verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation

_ROUNDING = Decimal("0.05")
"""How far rounding, or "about", may move a figure that is still true."""
_FAR = Decimal("0.15")
"""Beyond this, a figure stated with "about" is wrong."""
_ANOTHER_SCALE = 20
_ANOTHER_UNIT = Decimal("1.5")
_MOST_DIGITS = 24
"""Longer numbers are past the precision that the checks work in."""


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    unit: Unit = PLAIN
    error: Decimal = Decimal(0)
    """How far the source's own rounding may have moved it."""
    as_percent: int = 0
    """For a bare number that may be a percentage, what makes it one: 100 for 0.314, and 1 for 31.4."""

    @classmethod
    def of(cls, figure: Figure) -> "Amount":
        return cls(figure.value, figure.unit, rounding_of(figure))


class Pair(NamedTuple):
    stated: Figure
    found: Amount
    others: Sequence[Amount] = ()
    """What the figure would be if the claim were meant another way."""


def rounding_of(figure: Figure) -> Decimal:
    """How far from a figure the truth may lie. A plain whole number is taken as exact."""
    if figure.bound == "about":
        return abs(figure.value) * _ROUNDING
    cents = figure.unit.dimension.isupper() and figure.step < 1
    return Decimal(0) if figure.step == 1 or cents else figure.step / 2


def as_amount(figure: Figure, language: str) -> Figure | None:
    """The figure as an amount. "1270" looks like a year, and "Sales 1.5" like a version, until the setting tells."""
    if figure.kind == "version" and figure.text == figure.digits and figure.digits.count(".") == 1:
        number = read_number(figure.digits, notation(language).decimal_mark) if figure.digits[-1].isdigit() else None
        if number is not None and re.fullmatch(r"[\d.]+", figure.digits):
            step = Decimal(1).scaleb(int(number.as_tuple().exponent))
            return replace(figure, kind="amount", value=number, upper=number, step=step)
    if figure.kind == "amount" or (figure.kind == "year" and figure.bound == "exact"):
        return replace(figure, kind="amount") if len(figure.digits) <= _MOST_DIGITS else None
    return None


def amounts_in(text: str, language: str) -> list[Figure]:
    return [
        figure for figure in stated_figures(text, language) if figure.kind == "amount" and as_amount(figure, language)
    ]


def converted(found: Amount, unit: Unit) -> Amount | None:
    """The amount in another unit, or None if the two do not measure the same thing."""
    if found.unit == unit or unit == PLAIN:
        return found
    if found.unit == PLAIN:
        times = found.as_percent if unit == PERCENT else 1
        return Amount(found.value * times, unit, found.error * times) if times else None
    if found.unit.dimension != unit.dimension:
        return None
    value = (found.value * found.unit.factor + found.unit.offset - unit.offset) / unit.factor
    return Amount(value, unit, found.error * found.unit.factor / unit.factor)


def agrees(stated: Figure, amount: Amount) -> bool | None:
    """Whether the stated figure is true of the amount. None where rounding leaves room for doubt."""
    found = converted(amount, stated.unit)
    if found is None:
        return None
    gap, size = abs(found.value - stated.value), abs(found.value)
    if stated.bound not in ("exact", "about"):
        sides = {_within(stated, found.value + shift) for shift in (-found.error, 0, found.error)}
        return _within(stated, found.value) if len(sides) == 1 or gap else None
    rounds = gap <= stated.step / 2
    if stated.bound == "about" or (stated.spelled and stated.unit == PERCENT):
        near = gap <= size * _ROUNDING or (rounds and gap <= size * _FAR)
        return True if near else None if rounds or gap <= size * _FAR + found.error else False
    if rounds:
        return gap <= size * _ROUNDING or None
    # "1,234,000" is rounded without saying so, but "1,300" may as well be a slip.
    shortest = stated.value.normalize().as_tuple()
    last = Decimal(1).scaleb(int(shortest.exponent))
    if stated.value and last >= 1000 * stated.step and gap <= last / 2:
        return len(shortest.digits) >= 3 or None
    cut_short = gap < stated.step and abs(stated.value) < size
    return None if cut_short or gap <= found.error else False


def _within(stated: Figure, value: Decimal) -> bool:
    return {
        "above": value > stated.value,
        "at_least": value >= stated.value,
        "below": value < stated.value,
        "at_most": value <= stated.value,
    }.get(stated.bound, stated.value <= value <= stated.upper)


def meets(condition: Figure, value: Decimal) -> bool:
    """Whether a cell passes a condition such as "more than 400"."""
    return _within(condition, value)


def rule(
    claim: Claim, pairs: Sequence[Pair], working: str, cited: Sequence[Cited] = (), *, sure: bool = True
) -> Outcome | None:
    """The verdict on a claim whose figures should be these. Unless `sure` of the reading, it can only verify."""
    results = [agrees(pair.stated, pair.found) for pair in pairs]
    if all(results):
        return Outcome("verified", say(claim.language, "exact_verified"), working, tuple(cited))
    wrong = [pair for pair, result in zip(pairs, results, strict=True) if result is False]
    if not (sure and wrong) or any(map(_doubtful, wrong)):
        return None
    changes = [(pair.stated, written_like(pair.stated, pair.found, claim.language)) for pair in wrong]
    stated, found = changes[0]
    # An edit is offered only if the evidence has the new figure as the author would write it.
    if working and len(pairs) == 1 and not _is_last_step(working, found):
        working = f"{working} → {found}"
    mendable = len(changes) == 1 and None not in results and stated.bound in ("exact", "about") and not stated.spelled
    mendable = mendable and claim.text[stated.start : stated.end] == stated.text
    return Outcome(
        "contradicted",
        say(claim.language, "exact_contradicted"),
        working,
        tuple(cited),
        " ".join(say(claim.language, "stated_found", stated=old.text, found=new) for old, new in changes),
        tuple(old.text for old, _ in changes),
        claim.text[: stated.start] + found + claim.text[stated.end :] if mendable else None,
    )


def _is_last_step(working: str, found: str) -> bool:
    numbers = [re.findall(r"\d(?:[\d.,]*\d)?", text)[-1:] for text in (working, found)]
    return numbers[0] == numbers[1]


def _doubtful(pair: Pair) -> bool:
    """Whether another reading of the claim, or a unit that the source leaves unsaid, could make it true."""
    stated, found, others = pair
    if any(agrees(stated, other) is not False for other in others if converted(other, stated.unit)):
        return True
    if found.unit == PERCENT and stated.unit == PLAIN:
        return True
    if PLAIN not in (found.unit, stated.unit) or not (stated.value and found.value):
        return False
    if stated.unit == PERCENT:
        return agrees(replace(stated, unit=PLAIN), found) is not False
    apart = max(abs(stated.value / found.value), abs(found.value / stated.value))
    measured = stated.unit != PLAIN and not stated.unit.dimension.isupper()
    return apart > (_ANOTHER_UNIT if measured else _ANOTHER_SCALE)


def written_like(stated: Figure, amount: Amount, language: str) -> str:
    """The amount in the stated figure's unit, scale and style."""
    found = converted(amount, stated.unit) or amount
    digits = read_number(stated.digits, notation(language).decimal_mark) if stated.digits[:1].isdigit() else None
    if digits is None or stated.spelled or stated.bound == "range":
        return shown(found.value, language) + "%" * (found.unit == PERCENT)
    places = -int(digits.as_tuple().exponent)
    value = found.value / stated.step.scaleb(places)
    exact = max(0, -int(value.normalize().as_tuple().exponent))
    places = max(places, exact if exact <= places + 2 else 2 - value.adjusted() - (places == 0 and abs(value) >= 1))
    before, _, after = stated.text.partition(stated.digits)
    if stated.bound not in ("exact", "about"):
        before = before.rpartition(" ")[2].lstrip("<>≤≥=")
    before = before.replace("-", "").replace("−", "")
    lead, space, sign = before.rpartition(" ")
    grouped = abs(value) >= 10_000 or not re.match(r"\d{4}", stated.digits)
    number = shown(abs(value), language, places, grouped=grouped)
    return f"{lead}{space}{'-' * (value < 0)}{sign}{number}{after.replace('+', '')}"


def shown(value: Decimal, language: str, places: int | None = None, *, grouped: bool = True) -> str:
    """A number as the language writes it. Without `places`, it keeps up to four decimals."""
    if places is None:
        places = min(max(0, -int(value.normalize().as_tuple().exponent)), max(2, min(4, 5 - value.adjusted())))
        places = max(places, min(12, 2 - value.adjusted()) if value and abs(value) < Decimal("0.001") else 0)
    rounded = value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    text = f"{rounded:{',' * grouped}.{places}f}"
    return text if notation(language).decimal_mark == "." else text.translate({44: ".", 46: ","})


def equals(value: Decimal, language: str) -> str:
    """The end of a line of working: "= 12.5" or "≈ 0.3333"."""
    text = shown(value, language)
    exact = read_number(text.lstrip("-"), notation(language).decimal_mark) == abs(value)
    return f"{'=' if exact else '≈'} {text}"
