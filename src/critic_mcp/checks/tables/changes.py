"""Claims that set two figures against each other: growth between periods, or a difference between rows."""

from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Pair, numeral
from critic_mcp.checks.growth import Role, change_between, roles
from critic_mcp.checks.model import Outcome, require, rule_out, sole
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.scopes import Worked, how_of, value, verdict_on
from critic_mcp.checks.wording import said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.periods import Period

_MOVES = ("doubled", "rise", "fall")
_CUES = ("year_before", *_MOVES, "more", "less", "gap", "than", "from", "to", "base", "times", "points")


def change(reading: TableReading) -> Outcome:
    direction, language = (
        reading.says("rise", "more", "doubled", "times") - reading.says("fall", "less"),
        reading.language,
    )
    require(direction or (reading.says("gap") and reading.stated), reading.is_explained(*_CUES, "sum", "average"))
    old, new = _old_and_new(reading)
    before, after = old.amount.value, new.amount.value
    require(old.amount.unit == new.amount.unit, before != after, min(before, after) >= 0)
    stated = _roles(reading, new.amount.unit == PERCENT)
    if direction * (after - before) < 0:
        require(reading.sure)
        correction = say(language, "exact_other_way", new=numeral(after, language), old=numeral(before, language))
        working, cited = f"{old.working}; {new.working}", (*old.cited, *new.cited)
        return Outcome("contradicted", say(language, "exact_contradicted"), working, cited, correction)
    sides: dict[Role, Worked] = {"old": old, "new": new}
    ends = [Pair(stated.pop(role), side.amount) for role, side in sides.items() if role in stated]
    gaps = [
        change_between(reading.claim, role, figure, old.amount, new.amount, direction)
        for role, figure in stated.items()
    ]
    return verdict_on(reading, ends + [pair for pair, _ in gaps], old, new, step="; ".join(step for _, step in gaps))


def _old_and_new(reading: TableReading) -> list[Worked]:
    """The figure that the claim starts from or compares with, and then its subject's."""
    names, periods, how = reading.names, [dated.period for dated in reading.periods], how_of(reading)
    columns = [name.column for name in names]
    rivals = [name for name in names if columns.count(name.column) > 1]
    if not rivals:
        return [value(reading, names, [period], how) for period in (_two_ends if periods[1:] else _one_end)(reading)]
    require(len(rivals) == 2, len(periods) <= 1, _is_compared(reading, rivals[0].end, rivals[1].start))
    return [value(reading, [name for name in names if name != left_out], periods, how) for left_out in rivals]


def _is_compared(reading: TableReading, start: int, end: int) -> bool:
    """Whether a word such as "than" stands between two things, so that the first is the subject."""
    linked = any(
        said(name, reading.language).search(reading.wording.rest, start, end) for name in ("than", "beats", "times")
    )
    return (linked or reading.says("gap")) and not reading.says(*_MOVES)


def _two_ends(reading: TableReading) -> list[Period]:
    first, last, *more = reading.periods
    rule_out(more, reading.says("year_before"), bool(first.period.year) != bool(last.period.year))
    if _is_compared(reading, first.end, last.start):
        return [last.period, first.period]
    require(reading.says(*_MOVES), last.start - first.end == 1 or reading.says("from", "between", "base", "than"))
    return sorted([first.period, last.period])


def _one_end(reading: TableReading) -> list[Period]:
    """The year before the claim's period, and that period. A table of just two years needs none named."""
    if reading.periods:
        dated = sole(reading.periods)
        rule_out(reading.follows(dated.start, "from", "base", "than", "until"))
        last = dated.period
    else:
        years = {header.period.year for header in reading.measure}.union(*(own.years for own in reading.table.times))
        require(len(years - {0}) == 2)
        last = Period(max(years))
    require(last.year, reading.says("year_before") or (reading.says(*_MOVES) and last == Period(last.year)))
    return [last._replace(year=last.year - 1), last]


def _roles(reading: TableReading, of_percentages: bool) -> dict[Role, Figure]:
    found, rest = roles(reading.claim, reading.stated, of_percentages), reading.wording.rest
    rule_out(reading.says("times") and ("times" not in found or found["times"].value <= 1))
    if "new" in found and not reading.follows(found["new"].start, "to"):
        # In "A had more than B's 600" and "it was 100 in 2020 and rose in 2021", the figure is not the subject's.
        periods = [dated.period for dated in reading.periods]
        rule_out(said("than", reading.language).search(rest, 0, found["new"].start), periods[:1] < periods[-1:])
    if words := said("doubled", reading.language).search(rest):
        twice = Figure("amount", *words.span(), words[0], value=Decimal(2), step=Decimal("0.1"), spelled=True)
        found["times"] = replace(twice, bound="above" if " " in words[0] else "about")
    return found
