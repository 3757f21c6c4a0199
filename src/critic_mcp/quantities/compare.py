"""Compare figures in code, because models slip on them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product

from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit

ABOUT = Decimal("0.10")
"""How far a figure stated with "about" may be from the one found."""
ROUNDING = Decimal("0.05")
"""How far any rounding may move a figure, so that 2.4 million does not pass for 2 million."""
_FAR = Decimal("0.15")
"""Beyond this, a figure stated with "about" is plainly wrong."""
_INFINITY = Decimal("Infinity")
_NUDGE = Decimal("1e-9")


def stated_figures(claim: str, language: str) -> list[Figure]:
    """The figures that evidence must hold. "One", "first" and "second" are too often not counts."""
    return [
        figure
        for figure in figures(claim, language)
        if not (figure.spelled and figure.unit == PLAIN and figure.value <= (2 if figure.kind == "ordinal" else 1))
    ]


def missing(stated: Iterable[Figure], texts: Sequence[tuple[str, str]]) -> list[Figure]:
    """The stated figures that none of the texts, each given with its language, holds."""
    found = [figure for text, language in texts for figure in figures(text, language)]

    def held(figure: Figure) -> bool:
        if figure.kind == "identifier":
            return any(re.search(rf"(?<![\w-]){re.escape(figure.digits)}(?![\w-])", text) for text, _ in texts)
        if any(holds(other, figure) for other in found):
            return True
        return _has_day_and_year(figure.days[0], found) if figure.days else _has_both_ends(figure, found)

    return [figure for figure in stated if not held(figure)]


def holds(found: Figure, stated: Figure) -> bool:
    """Whether `stated` is true if `found` is."""
    kinds = {found.kind, stated.kind}
    if "time" in kinds:
        return _same_time(found, stated)
    if kinds & {"version", "identifier"}:
        return _same_release(found, stated)
    if stated.kind == "date":
        return any(mine.includes(theirs) for mine, theirs in product(stated.days, found.days))
    return _same_measure(found, stated) and _holds_amount(found, stated)


def _same_release(found: Figure, stated: Figure) -> bool:
    # "Stars 4.0" looks like a version, and holds "four stars".
    digits = str(stated.value) if found.kind == "version" and stated.spelled else stated.digits
    return bool(found.digits) and _version_parts(found.digits) == _version_parts(digits) and found.unit == stated.unit


def _same_limit(found: Figure, stated: Figure, converted: bool) -> bool:
    """Whether the found figure is the very limit that was stated, and does not say that the limit is passed."""
    least, most = _allowed(replace(stated, bound="exact"), converted)
    is_passed = stated.reached and found.bound in ("above", "at_least")
    return least <= _as_stated(found.upper, found, stated) <= most and not is_passed


def _holds_amount(found: Figure, stated: Figure) -> bool:
    converted = found.unit != stated.unit or found.per_year != stated.per_year
    if stated.reached or _both_limits(found, stated):
        return _same_limit(found, stated, converted)
    # "More than 500 came" backs "500 came".
    backs = stated.bound == "exact" and stated.kind == "amount" and found.bound != "below"
    if (backs or stated.bound == "about") and found.bound not in ("range", "exact"):
        found = replace(found, bound="exact")
    (low, high), (least, most) = _interval(found, stated), _allowed(stated, converted)
    return least <= low and high <= most


def rivals(found: Figure, stated: Figure) -> bool:
    """Whether the two are the same sort of figure and cannot both be true of one thing."""
    kinds = {found.kind, stated.kind}
    if holds(found, stated) or "identifier" in kinds:
        return False
    if "time" in kinds:
        return found.kind == stated.kind
    if stated.kind == "date":
        return _rival_dates(found, stated)
    if "version" in kinds:
        return _rival_releases(found, stated)
    kind = "year" if found.days and found.days[0].year else found.kind
    return kind == stated.kind and _rival_amounts(found, stated)


def _rival_releases(found: Figure, stated: Figure) -> bool:
    mine, theirs = _version_parts(stated.digits), _version_parts(found.digits)
    alike = found.unit == stated.unit and "." in found.digits + stated.digits and found.kind != "year"
    return bool(found.digits) and alike and mine[: len(theirs)] != theirs[: len(mine)]


def _rival_dates(found: Figure, stated: Figure) -> bool:
    if found.kind == "year":
        return all(day.year and not found.value <= day.year <= found.upper for day in stated.days)
    return bool(found.days) and all(mine.differs(theirs) for mine, theirs in product(stated.days, found.days))


def _rival_amounts(found: Figure, stated: Figure) -> bool:
    if found.unit.dimension != stated.unit.dimension:
        # Exchange rates are unknown, so only the same amount in another currency is a clear mistake.
        return found.unit.is_money and stated.unit.is_money and found.value == stated.value
    if _both_limits(found, stated):
        # A toll of "at least 20" stays true when it reaches "at least 25".
        return stated.bound == "at_most" or _as_stated(found.value, found, stated) < stated.value
    (low, high), (least, most) = _interval(found, stated), _allowed(stated, converted=found.unit != stated.unit)
    rounding = _as_stated(found.step, found, stated) / 2 if found.step > 1 else 0
    slack = abs(low) * ABOUT if found.bound == "about" else rounding
    return high + slack < least or low - slack > most


def agrees(stated: Figure, value: Decimal, error: Decimal = Decimal(0)) -> bool | None:
    """Whether a figure is true of a computed value in the same unit; None where rounding leaves room for doubt.

    `error` is how far the rounding of the value's own sources may have moved it.
    """
    if stated.bound not in ("exact", "about"):
        least, most = _opened_out(stated, stated.value, stated.upper)
        sides = [least <= value + shift <= most for shift in (0, -error, error)]
        return sides[0] if len(set(sides)) == 1 or value != stated.value else None
    is_rough = stated.bound == "about" or (stated.spelled and stated.unit == PERCENT)
    return (_is_near if is_rough else _rounds_to)(stated, value, error)


def _is_near(stated: Figure, value: Decimal, error: Decimal) -> bool | None:
    gap = abs(value - stated.value)
    rounds = gap <= stated.step / 2
    if gap <= abs(value) * (_FAR if rounds else ROUNDING):
        return True
    return None if rounds or gap <= abs(value) * _FAR + error else False


def _rounds_to(stated: Figure, value: Decimal, error: Decimal) -> bool | None:
    gap = abs(value - stated.value)
    if gap <= stated.step / 2:
        return gap <= abs(value) * ROUNDING or None
    # "1,234,000" is rounded without saying so, but "1,300" may as well be a slip.
    shortest = stated.value.normalize().as_tuple()
    last = Decimal(1).scaleb(int(shortest.exponent))
    if stated.value and last >= 1000 * stated.step and gap <= last / 2:
        return len(shortest.digits) >= 3 or None
    cut_short = gap < stated.step and abs(stated.value) < abs(value)
    return None if cut_short or gap <= error else False


def convert(value: Decimal, source: Unit, target: Unit) -> Decimal:
    """A value in another unit. It stays as it is if the two units do not measure the same thing."""
    if source == target or source.dimension != target.dimension:
        return value
    return (value * source.factor + source.offset - target.offset) / target.factor


def allows(stated: Figure, count: Decimal) -> bool:
    """Whether a count meets a requirement such as "up to 100" or "about 50"."""
    least, most = _allowed(stated, converted=False)
    return least <= count <= most


def newer_version(found: Figure, stated: Figure) -> bool:
    """Whether `found` is a later release than `stated`."""
    mine, theirs = _version_parts(stated.digits), _version_parts(found.digits)
    if found.kind != "version" or not all(part.isdigit() for part in mine + theirs) or not rivals(found, stated):
        return False
    return [*map(int, theirs)] > [*map(int, mine)]


def _both_limits(found: Figure, stated: Figure) -> bool:
    """Whether both are ceilings or both floors. A thing has one such limit, so "up to 25" is not "up to 100"."""
    return found.bound == stated.bound and stated.bound in ("at_most", "at_least")


def _same_time(found: Figure, stated: Figure) -> bool:
    """Whether a time is the other figure, which may be the bare hour of "opens at 8", or "20 h" read as a duration."""
    if found.kind == stated.kind:
        return not set(found.times).isdisjoint(stated.times)
    time, other = (found, stated) if found.kind == "time" else (stated, found)
    if other.kind == "amount" and other.unit.dimension == "duration":
        return time.unit != PLAIN and other.value * other.unit.factor in time.times
    bare_hour = other is stated and other.kind == "amount" and other.unit == PLAIN and 0 < other.value <= 24
    return bare_hour and any(Decimal(seconds) / 3600 in (other.value, other.value + 12) for seconds in time.times)


def _version_parts(digits: str) -> list[str]:
    """A version's parts, for comparing: 3.10 is not 3.1, but 5.0.0 is 5.0."""
    parts = digits.split(".")
    while len(parts) > 1 and parts[-1] == "0":
        parts.pop()
    return parts if len(parts) > 1 else [*parts, "0"]


def _has_day_and_year(day: Day, found: list[Figure]) -> bool:
    """Whether the evidence gives a date's year apart from its day."""
    years = {other.value for other in found if other.kind == "year"} | {d.year for f in found for d in f.days}
    return day.year in years and any(other.days == (day._replace(year=0),) for other in found)


def _has_both_ends(stated: Figure, found: list[Figure]) -> bool:
    """Whether the figure is a range whose ends the evidence gives one by one."""
    values = {end for other in found for end in (other.value, other.upper) if _same_measure(other, stated)}
    return stated.kind == "amount" and stated.bound == "range" and {stated.value, stated.upper} <= values


def _same_measure(found: Figure, stated: Figure) -> bool:
    if stated.kind == "year":
        return found.kind in ("year", "date") or (found.unit == PLAIN and found.value == stated.value)
    if found.kind == "date" or (found.kind != stated.kind and found.value != stated.value):
        return False
    dimensions = {found.unit.dimension, stated.unit.dimension}
    # A bare number, as in a table whose header has the unit, can match only by being the same number.
    is_bare = "" in dimensions and PERCENT not in (found.unit, stated.unit)
    return len(dimensions) == 1 or (is_bare and found.value == stated.value)


def _as_stated(value: Decimal, found: Figure, stated: Figure) -> Decimal:
    """A value of the found figure, in the stated one's unit and for its period."""
    value = convert(value, found.unit, stated.unit)
    return value * found.per_year / stated.per_year if found.per_year and stated.per_year else value


def _interval(found: Figure, stated: Figure) -> tuple[Decimal, Decimal]:
    """The least and the most that the found figure may stand for, in the stated one's unit."""
    if found.kind == "date":
        return Decimal(found.days[0].year), Decimal(found.days[0].year)
    return _opened_out(found, _as_stated(found.value, found, stated), _as_stated(found.upper, found, stated))


def _opened_out(figure: Figure, low: Decimal, high: Decimal) -> tuple[Decimal, Decimal]:
    """The interval from `low` to `high`, with one end at infinity if the figure is a limit such as "over 5"."""
    if figure.bound in ("above", "at_least"):
        return low + _NUDGE * (figure.bound == "above"), _INFINITY
    if figure.bound in ("below", "at_most"):
        return -_INFINITY, high - _NUDGE * (figure.bound == "below")
    return low, high


def _allowed(stated: Figure, converted: bool) -> tuple[Decimal, Decimal]:
    """The values that make the stated figure true, given how it was rounded."""
    slack = abs(stated.value) * ABOUT if stated.bound == "about" else Decimal(0)
    if stated.bound in ("exact", "range") and stated.kind == "amount":
        if stated.unit.is_money and stated.step <= 1:
            slack = Decimal("0.005") * converted
        elif stated.step != 1 or converted:
            slack = min(stated.step / 2, abs(stated.value) * ROUNDING)
    return _opened_out(stated, stated.value - slack, stated.upper + slack)
