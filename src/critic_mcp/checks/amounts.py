"""Compare a stated figure with an amount that a check has found, and write the verdict."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.languages.phrases import say
from critic_mcp.quantities import compare
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation
from critic_mcp.tables.model import Amount

__all__ = ["Amount"]
_MOST_WRITTEN = 8
_ANOTHER_SCALE = 20
_ANOTHER_UNIT = Decimal("1.5")
_MOST_DIGITS = 24
"""Longer numbers are past the precision that the checks work in."""


class Pair(NamedTuple):
    stated: Figure
    found: Amount
    others: Sequence[Amount] = ()
    """What the figure would be if the claim were meant another way."""


def as_amount(figure: Figure, language: str) -> Figure | None:
    """The figure as an amount. "1270" looks like a year, and "Sales 1.5" like a version, until the setting tells."""
    if figure.kind == "version" and re.fullmatch(r"\d+\.\d+", figure.text):
        number = Decimal(figure.text)
        step = Decimal(1).scaleb(int(number.as_tuple().exponent))
        return replace(figure, kind="amount", value=number, upper=number, step=step)
    is_amount = figure.kind == "amount" or (figure.kind == "year" and figure.bound == "exact")
    return replace(figure, kind="amount") if is_amount and abs(figure.value.adjusted()) < _MOST_DIGITS else None


def amounts_in(text: str, language: str) -> list[Figure]:
    stated = compare.stated_figures(text, language)
    return [figure for figure in stated if figure.kind == "amount" and as_amount(figure, language)]


def converted(found: Amount, unit: Unit) -> Amount | None:
    """The amount in another unit, or None if the two do not measure the same thing. A bare number is no percentage."""
    if found.unit == unit or unit == PLAIN or (found.unit == PLAIN and unit != PERCENT):
        return found
    if found.unit.dimension != unit.dimension:
        return None
    return Amount(compare.convert(found.value, found.unit, unit), unit, found.error * found.unit.factor / unit.factor)


def agrees(stated: Figure, amount: Amount) -> bool | None:
    """Whether the stated figure is true of the amount. None where rounding or the units leave room for doubt."""
    found = converted(amount, stated.unit)
    return compare.agrees(stated, found.value, found.error) if found else None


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
    outcome = _contradicted(claim, wrong, working, tuple(cited))
    return replace(outcome, mended=None) if None in results else outcome


def refute(claim: Claim, pair: Pair, working: str) -> Outcome | None:
    """A verdict only if the figure is wrong: right arithmetic says nothing of the figures that it starts from."""
    outcome = rule(claim, [pair], working)
    return outcome if outcome and outcome.verdict == "contradicted" else None


def _contradicted(claim: Claim, wrong: Sequence[Pair], working: str, cited: tuple[Cited, ...]) -> Outcome:
    changes = [(pair.stated, _written_like(pair.stated, pair.found, claim.language)) for pair in wrong]
    stated, found = changes[0]
    # An edit is offered only if the evidence has the new figure as the author would write it.
    if working and not working.endswith(f" {found}"):
        working = f"{working} → {found}"
    is_plain = stated.bound in ("exact", "about") and not stated.spelled
    mendable = len(changes) == 1 and is_plain and claim.text[stated.start : stated.end] == stated.text
    correction = " ".join(say(claim.language, "stated_found", stated=old.text, found=new) for old, new in changes)
    mended = claim.text[: stated.start] + found + claim.text[stated.end :] if mendable else None
    explanation, disputed = say(claim.language, "exact_contradicted"), tuple(old.text for old, _ in changes)
    return Outcome("contradicted", explanation, working, cited, correction, disputed, mended)


def _doubtful(pair: Pair) -> bool:
    """Whether another reading of the claim, or a unit that the source leaves unsaid, could make it true."""
    stated, found, others = pair
    if any(agrees(stated, other) is not False for other in others if converted(other, stated.unit)):
        return True
    if PLAIN not in (found.unit, stated.unit) or not (stated.value and found.value):
        return False
    apart = max(abs(stated.value / found.value), abs(found.value / stated.value))
    return found.unit == PERCENT or apart > (_ANOTHER_UNIT if stated.unit.dimension.islower() else _ANOTHER_SCALE)


def _written_like(stated: Figure, amount: Amount, language: str) -> str:
    """The amount in the stated figure's unit, scale and style."""
    found = converted(amount, stated.unit) or amount
    digits = read_number(stated.digits, notation(language).decimal_mark) if stated.digits[:1].isdigit() else None
    if digits is None or stated.spelled or stated.bound == "range":
        return numeral(found.value, language) + "%" * (found.unit == PERCENT)
    places = -int(digits.as_tuple().exponent)
    value = found.value / stated.step.scaleb(places)
    exact = max(0, -int(value.normalize().as_tuple().exponent))
    places = max(places, exact if exact <= places + 2 else 2 - value.adjusted() - (places == 0 and abs(value) >= 1))
    before, _, after = stated.text.partition(stated.digits)
    if stated.bound not in ("exact", "about"):
        before = before.rpartition(" ")[2].lstrip("<>≤≥=")
    lead, space, sign = re.sub("[-−]", "", before).rpartition(" ")
    number = numeral(
        abs(value), language, places, grouped=abs(value) >= 10_000 or not re.match(r"\d{4}", stated.digits)
    )
    return f"{lead}{space}{'-' * (value < 0)}{sign}{number}{after.replace('+', '')}"


def numeral(value: Decimal, language: str, places: int | None = None, *, grouped: bool = True) -> str:
    """A number as the language writes it. Without `places`, it keeps up to four decimals."""
    if places is None:
        places = min(max(0, -int(value.normalize().as_tuple().exponent)), max(2, min(4, 5 - value.adjusted())))
        places = max(places, min(12, 2 - value.adjusted()) if value and abs(value) < Decimal("0.001") else 0)
    rounded = value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    text = f"{rounded:{',' * grouped}.{places}f}"
    return text if notation(language).decimal_mark == "." else text.translate({44: ".", 46: ","})


def equals(value: Decimal, language: str) -> str:
    """The end of a line of working: "= 12.5" or "≈ 0.3333"."""
    text = numeral(value, language)
    exact = read_number(text.lstrip("-"), notation(language).decimal_mark) == abs(value)
    return f"{'=' if exact else '≈'} {text}"


def written_sum(values: Sequence[Decimal], language: str) -> str:
    """As in "920 + 600 - 12", or "sum of 40 values"."""
    if len(values) > _MOST_WRITTEN:
        return say(
            language, "exact_sum", values=say(language, "exact_rows", count=numeral(Decimal(len(values)), language))
        )
    return " + ".join(numeral(value, language) for value in values).replace("+ -", "- ")
