"""Compare a stated figure with an amount that a check has found, and write the verdict."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from critic_mcp.checks.model import Cited, Claim, Outcome, given, require, rule_out
from critic_mcp.languages.phrases import say
from critic_mcp.quantities import compare
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import last_place, read_number
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation
from critic_mcp.tables.model import Amount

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


def as_amount(figure: Figure) -> Figure:
    """The figure as an amount, if it can be one: "1270" looks like a year, and "Sales 1.5" like a version."""
    if figure.kind == "version" and re.fullmatch(r"\d+\.\d+", figure.text):
        number = Decimal(figure.text)
        return replace(figure, kind="amount", value=number, upper=number, step=last_place(number))
    return replace(figure, kind="amount") if (figure.kind, figure.bound) == ("year", "exact") else figure


def amounts_in(text: str, language: str, *, with_years: bool = False) -> list[Figure]:
    found = (as_amount(own) if with_years else own for own in compare.stated_figures(text, language))
    return [own for own in found if own.kind == "amount" and abs(own.value.adjusted()) < _MOST_DIGITS]


def in_unit(found: Amount, unit: Unit) -> Amount | None:
    """The amount in another unit, or None if the two do not measure the same thing. A bare number is no percentage."""
    if unit == PLAIN or (found.unit == PLAIN and unit != PERCENT):
        return found
    value, error = compare.convert(found.value, found.unit, unit), found.error * found.unit.factor / unit.factor
    return Amount(value, unit, error) if found.unit.dimension == unit.dimension else None


def is_true_of(stated: Figure, amount: Amount) -> bool | None:
    """Whether the stated figure is true of the amount. None where rounding or the units leave room for doubt."""
    found = in_unit(amount, stated.unit)
    if not found or (stated.reached and found.value < stated.value):  # "Up to 10" says that 10 is reached.
        return None
    return compare.agrees(stated, found.value, found.error)


def rule(claim: Claim, pairs: Sequence[Pair], working: str, cited: Sequence[Cited] = (), sure: bool = True) -> Outcome:
    """The verdict on a claim whose figures should be these. Unless `sure` of the reading, it can only verify."""
    wrong = [pair for pair in pairs if not is_true_of(pair.stated, pair.found)]
    if not wrong:
        return Outcome("verified", say(claim.language, "exact_verified"), working, tuple(cited))
    require(sure)
    for pair in wrong:
        _require_plainly_wrong(*pair)
    changes = {pair.stated: _in_place_of(pair.stated, pair.found, claim.language) for pair in wrong}
    # An edit is offered only if the evidence has the new figure as the author would write it.
    new = changes[wrong[0].stated]
    return wrong_figures(claim, changes, working if working.endswith(f" {new}") else f"{working} → {new}", cited)


def refute(claim: Claim, pair: Pair, working: str) -> Outcome:
    """A verdict only if the figure is wrong: right arithmetic says nothing of the figures that it starts from."""
    rule_out(is_true_of(pair.stated, pair.found))
    return rule(claim, [pair], working)


def wrong_figures(claim: Claim, changes: Mapping[Figure, str], working: str, cited: Sequence[Cited] = ()) -> Outcome:
    """The verdict that each figure should be other words. A lone, plain one is mended."""
    (old, new), *others = changes.items()
    is_plain = old.bound in ("exact", "about") and not (old.spelled or others)
    mended = claim.text[: old.start] + new + claim.text[old.end :] if is_plain else None
    correction = " ".join(say(claim.language, "stated_found", stated=own.text, found=changes[own]) for own in changes)
    explanation, disputed = say(claim.language, "exact_contradicted"), tuple(own.text for own in changes)
    return Outcome("contradicted", explanation, working, tuple(cited), correction, disputed, mended)


def _require_plainly_wrong(stated: Figure, found: Amount, others: Sequence[Amount]) -> None:
    """Abstain if rounding, another reading of the claim, or a unit that one side leaves unsaid could make it true."""
    require(is_true_of(stated, found) is False)
    require(*(is_true_of(stated, own) is False for own in others if in_unit(own, stated.unit)))
    small, large = sorted((abs(stated.value), abs(found.value)))
    if PLAIN in (found.unit, stated.unit) and small:
        limit = _ANOTHER_UNIT if stated.unit.dimension.islower() else _ANOTHER_SCALE
        rule_out(found.unit == PERCENT, large > limit * small)


def _in_place_of(stated: Figure, amount: Amount, language: str) -> str:
    """The amount in the stated figure's unit, scale and style."""
    found = given(in_unit(amount, stated.unit))
    if stated.spelled or stated.bound not in ("exact", "about"):
        return numeral(found.value, language) + "%" * (found.unit == PERCENT)
    places = _decimals(given(read_number(stated.digits, notation(language).decimal_mark)))
    value = found.value / stated.step.scaleb(places)
    exact = _decimals(value.normalize())
    places = max(places, exact if exact <= places + 2 else 2 - value.adjusted() - (places == 0 and abs(value) >= 1))
    before, _, after = stated.text.partition(stated.digits)
    lead, space, sign = re.sub("[-−]", "", before).rpartition(" ")
    number = numeral(abs(value), language, places, abs(value) >= 10_000 or not re.match(r"\d{4}", stated.digits))
    return f"{lead}{space}{'-' * (value < 0)}{sign}{number}{after}"


def _decimals(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def numeral(value: Decimal, language: str, places: int | None = None, grouped: bool = True) -> str:
    """A number as the language writes it. Without `places`, it keeps up to four decimals, or three digits."""
    if places is None:
        places = min(_decimals(value.normalize()), max(2, min(4, 5 - value.adjusted()), 2 - value.adjusted()))
    text = f"{value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places):{',' * grouped}.{places}f}"
    return text if notation(language).decimal_mark == "." else text.translate(str.maketrans(",.", ".,"))


def equals(value: Decimal, language: str) -> str:
    """The end of a line of working: "= 12.5" or "≈ 0.3333"."""
    is_exact = read_number(numeral(abs(value), "en"), ".") == abs(value)
    return f"{'=' if is_exact else '≈'} {numeral(value, language)}"


def written_as(how: str, values: Sequence[Decimal], count: int, language: str) -> str:
    """The left side of a working over `count` values: "920 + 600 - 12", or "average of 40 values"."""
    if how == "sum" and count == len(values) <= _MOST_WRITTEN:
        return " + ".join(numeral(value, language) for value in values).replace("+ -", "- ")
    return say(language, f"exact_{how}", count=numeral(Decimal(count), language))
