"""Claims that set two figures against each other: growth between periods, or a difference between rows."""

from itertools import permutations

from critic_mcp.checks.amounts import Pair, numeral
from critic_mcp.checks.growth import change_between, direction_of, roles
from critic_mcp.checks.model import Outcome, require, rule_out, sole
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.values import Worked, contradicted, period_of, value, verdict_on
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.quantities.periods import Period

_CUES = ("year_before", "rise", "fall", "more", "less", "gap", "than", "from", "to", "base", "points", "sum", "average")


def difference(reading: TableReading) -> Outcome:
    direction, language = direction_of(reading), reading.language
    require(direction or (reading.says("gap") and reading.stated), reading.is_explained(*_CUES))
    rule_out(reading.says("gap") and reading.says("rise", "fall"), *(figure.value < 0 for figure in reading.stated))
    old, new = _old_and_new(reading)
    before, after = old.amount.value, new.amount.value
    require(old.amount.unit == new.amount.unit, before != after, min(before, after) >= 0)
    stated = roles(reading, reading.stated, new.amount.unit == PERCENT)
    if "new" in stated and not reading.follows(stated["new"].start, "to"):
        # In "A had more than B's 600" and "it was 100 in 2020 and rose in 2021", the figure is not the subject's.
        periods = [dated.period for dated in reading.periods]
        rule_out(reading.says("than", end=stated["new"].start), periods[:1] < periods[-1:])
    if direction * (after - before) < 0:
        correction = say(language, "exact_other_way", new=numeral(after, language), old=numeral(before, language))
        return contradicted(reading, correction, old, new)
    pairs = [Pair(stated[role], side.amount) for role, side in (("old", old), ("new", new)) if role in stated]
    if "change" not in stated:
        return verdict_on(reading, pairs, old, new)
    pair, step = change_between(reading, stated["change"], old.amount, new.amount)
    return verdict_on(reading, [*pairs, pair], old, new, step=step)


def _old_and_new(reading: TableReading) -> list[Worked]:
    """The figure that the claim starts from or compares with, and then its subject's."""
    names, how = reading.names, reading.how
    rivals = [one for one, other in permutations(names, 2) if one.column is other.column]
    if not rivals:
        ends = _two_ends(reading) if reading.periods[1:] else _one_end(reading)
        found = [value(reading, names, period, how) for period in ends]
        sole({len({reading.table.periods[row].month for row in own.rows}) for own in found})  # A year may be cut short.
        return found
    require(len(rivals) == 2, _is_compared(reading, rivals[0].end, rivals[1].start))
    return [value(reading, [name for name in names if name != other], period_of(reading), how) for other in rivals]


def _is_compared(reading: TableReading, start: int, end: int) -> bool:
    """Whether a word such as "than" stands between two things, so that the first is the subject."""
    is_linked = reading.says("than", "beats", start=start, end=end) or reading.says("gap")
    return is_linked and not reading.says("rise", "fall")


def _two_ends(reading: TableReading) -> list[Period]:
    first, last, *more = reading.periods
    rule_out(more, reading.says("year_before"), bool(first.period.year) != bool(last.period.year))
    if _is_compared(reading, first.end, last.start):
        return [last.period, first.period]
    is_span = last.start - first.end == 1 or reading.says("from", "between", "base", "than")
    require(is_span, reading.says("rise", "fall"))
    return sorted([first.period, last.period])


def _one_end(reading: TableReading) -> list[Period]:
    """The year before the claim's period, and that period. A table of just two years needs none named."""
    years = sorted({period.year for period in reading.index.periods} - {0})
    last = sole([dated.period for dated in reading.periods] or list(map(Period, years[1:])))
    rule_out(*(reading.follows(dated.start, "from", "base", "than", "open_ended") for dated in reading.periods))
    require(last.year, reading.says("year_before") or (reading.says("rise", "fall") and last == Period(last.year)))
    return [last._replace(year=last.year - 1), last]
