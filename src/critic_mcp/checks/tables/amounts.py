"""Claims that give one figure: a cell, a sum, an average, a count or a share."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import product

from critic_mcp.checks.amounts import Pair, equals, numeral
from critic_mcp.checks.model import Outcome, given, require, rule_out, sole
from critic_mcp.checks.tables import values
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.values import Worked, period_of, value, verdict_on
from critic_mcp.checks.tables.vocabulary import Name
from critic_mcp.checks.wording import GAP, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.quantities.periods import ALWAYS
from critic_mcp.tables.model import Amount
from critic_mcp.tables.query import Condition, aggregate

_SIGNS = {"exact": "=", "above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
_CUES = {"": (), "average": ("average", "per"), "median": ("median",), "sum": ("sum",)}


def one_amount(reading: TableReading) -> Outcome:
    """A cell, or the sum, average or median of several."""
    stated, how, columns = sole(reading.stated), reading.how, {name.column for name in reading.names}
    require(reading.is_explained(*_CUES[how]), how or len(columns) == len(reading.names))
    found, _, rows, [column] = worked = value(reading, reading.names, period_of(reading), how)
    # "The depots had sales above 500" is about each of them.
    require(not rows[1:] or not reading.nouns or how or stated.bound in ("exact", "about"))
    # The claim may mean a loss without its sign, or the table's own total.
    totals = filter(None, map(column.amount, () if reading.names or not rows[1:] else reading.table.totals))
    return verdict_on(reading, [Pair(stated, found, [found._replace(value=abs(found.value)), *totals])], worked)


def row_count(reading: TableReading) -> Outcome:
    """As in "There are 12 depots" and "3 orders had revenue above $145"."""
    require(reading.is_explained("sum", "distinct"))
    stated, start = sole([pair for pair in product(reading.stated, reading.nouns) if _counts(reading, *pair)])
    limits = [_as_condition(reading, figure) for figure in reading.stated if figure is not stated]
    worked, noun = count_rows(reading, reading.names, limits), reading.nouns[start]
    size = len(set(map(noun.cells.__getitem__, worked.rows)) if noun else worked.rows)
    # With no limit on it, a measure such as "Count" or "Visitors" holds the figure itself.
    rule_out(size < len(worked.rows) if limits else reading.is_named or (reading.measure and not noun))
    values.require_whole(reading, worked.rows)
    reading.sure &= size / 2 <= stated.value <= size * 2  # One that is far off more likely counts something else.
    working = say(reading.language, "exact_count", what=worked.working, count=numeral(Decimal(size), reading.language))
    return verdict_on(reading, [Pair(stated, Amount(Decimal(size)))], worked._replace(working=working))


def count_rows(reading: TableReading, names: Sequence[Name], limits: Sequence[Condition] = ()) -> Worked:
    """The number of rows with these labels in the claim's period, and words that say which they are."""
    table, period = reading.table, period_of(reading)
    _, rows = aggregate(table, "count", table.columns[0], [*values.conditions(reading, names, period, ALWAYS), *limits])
    where = values.caption(", ".join(f"{name} {sign} {limit:.15g}" for name, [limit], sign in limits), names, period)
    what = f"{say(reading.language, 'exact_rows_counted')} ({where})".removesuffix(" ()")
    return Worked(Amount(Decimal(len(rows))), what, rows, [header.column for header in reading.measure])


def _counts(reading: TableReading, figure: Figure, noun: int) -> bool:
    """Whether only labels stand between a figure and the word for the rows that starts at `noun`."""
    between = said(None, "distinct").sub("", reading.rest[figure.end : noun])
    return figure.unit == PLAIN and noun > figure.end and not between.strip(f"{GAP} ")


def _as_condition(reading: TableReading, figure: Figure) -> Condition:
    """The condition that a figure such as "above $145" puts on the measure."""
    column = values.header_for(reading, period_of(reading)).column
    require(reading.is_named, figure.unit in (PLAIN, column.unit) or (figure.unit.is_money and column.unit == PLAIN))
    return Condition(column.name, [float(figure.value)], given(_SIGNS.get(figure.bound)))


def share_of_whole(reading: TableReading) -> Outcome:
    """As in "Birk accounted for 24% of sales" and "Net income was 5% of revenue"."""
    stated, period, language = sole(reading.stated), period_of(reading), reading.language
    has_whole = reading.precedes(stated.end, "out_of")
    require(stated.unit == PERCENT, reading.is_explained("share", "sum"), has_whole or reading.says("share"))
    wholes = [n for n in reading.names if (n.start > stated.start if has_whole else reading.follows(n.start, "within"))]
    column = sole({name.column for name in set(reading.names) - set(wholes)})
    part = value(reading, [n for n in reading.names if n not in wholes or n.column is not column], period, "sum")
    whole = value(reading, wholes, period, "sum")
    (top, unit, error), (bottom, other_unit, other_error) = part.amount, whole.amount
    require(unit == other_unit != PERCENT, 0 <= top < bottom)
    found = Amount(top / bottom * 100, PERCENT, (error + other_error * top / bottom) / bottom * 100)
    reading.sure &= PERCENT not in [column.unit for column in reading.table.measures]
    step = f"{numeral(top, language)} / {numeral(bottom, language)} {equals(found.value, language)}%"
    return verdict_on(reading, [Pair(stated, found)], part, whole, step=step)
