"""Claims that give one figure: a cell, a sum, an average, a count or a share."""

from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, equals, numeral
from critic_mcp.checks.model import Outcome, given, require, rule_out, sole
from critic_mcp.checks.tables.index import Name
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.scopes import (
    Worked,
    caption,
    how_of,
    periods_of,
    query_for,
    require_whole,
    value,
    verdict_on,
)
from critic_mcp.checks.wording import precedes, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.cells import read_cell
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.model import Column
from critic_mcp.tables.query import Condition

_SIGNS = {"exact": "=", "above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
_CUES = {"": (), "avg": ("average", "per"), "median": ("median",), "sum": ("sum",)}


def amount(reading: TableReading) -> Outcome:
    """A cell, or the sum, average or median of several."""
    stated, how, periods = sole(reading.stated), how_of(reading), periods_of(reading)
    is_list = len({name.column for name in reading.names}) < len(reading.names) or len(periods) > 1
    require(reading.is_explained(*_CUES[how]), how or not is_list)
    worked = value(reading, reading.names, periods, how)
    # "The depots had sales above 500" is about each of them.
    rule_out(worked.rows[1:] and reading.nouns and not how and stated.bound not in ("exact", "about"))
    others = _other_readings(reading, given(query_for(reading, "sum", (), periods).column), worked)
    return verdict_on(reading, [Pair(stated, worked.amount, others)], worked)


def _other_readings(reading: TableReading, column: Column, worked: Worked) -> list[Amount]:
    """A loss without its sign; the table's own total; or a cell such as £380,000 in full, despite a note on scale."""
    size = worked.amount._replace(value=abs(worked.amount.value))
    if worked.rows[1:]:
        return [size, *filter(None, map(column.amount, () if reading.names else reading.table.totals))]
    written = read_cell(column.cells[worked.rows[0]], column.mark, reading.language)
    return [size, Amount(written.value, written.unit)] if written and written.unit != PLAIN else [size]


def row_count(reading: TableReading) -> Outcome:
    """As in "There are 12 depots" and "3 orders had revenue above $145"."""
    require(reading.is_explained("sum", "distinct"))
    stated, start = sole(
        [(own, start) for own in reading.stated for start in reading.nouns if _counts(reading, own, start)]
    )
    query, noun = query_for(reading, "count", reading.names, periods_of(reading)), reading.nouns[start]
    limits = [_limit(reading, figure) for figure in reading.stated if figure is not stated]
    rows = sole(query._replace(where=(*query.where, *limits)).run()).rows
    size = len({noun.cells[row] for row in rows}) if noun else len(rows)
    # With no limit on it, a measure such as "Count" or "Visitors" holds the figure itself.
    rule_out(size < len(rows) if limits else reading.is_named or (reading.measure and not noun))
    require_whole(reading, rows)
    reading.sure &= size / 2 <= stated.value <= size * 2  # One that is far off more likely counts something else.
    where = caption(", ".join(f"{own.column.header} {own.test}" for own in limits), reading.names, periods_of(reading))
    what = f"{say(reading.language, 'exact_rows_counted')} ({where})".removesuffix(" ()")
    working = say(reading.language, "exact_count", what=what, count=numeral(Decimal(size), reading.language))
    worked = Worked(Amount(Decimal(size)), working, reading.found.cite(rows, [own.column for own in limits]))
    return verdict_on(reading, [Pair(stated, worked.amount)], worked)


def _counts(reading: TableReading, figure: Figure, noun: int) -> bool:
    """Whether only labels stand between a figure and the word for the rows that starts at `noun`."""
    between = said("distinct", None).sub("", reading.wording.rest[figure.end : noun])
    return figure.unit == PLAIN and noun > figure.end and not between.strip("\0 ")


def _limit(reading: TableReading, figure: Figure) -> Condition:
    """The condition that a figure such as "above $145" puts on the measure."""
    column = given(query_for(reading, "max", (), periods_of(reading)).column)
    is_money = figure.unit.dimension.isupper() and column.unit == PLAIN
    require(reading.is_named, is_money or figure.unit in (PLAIN, column.unit))
    return Condition(column, f"{given(_SIGNS.get(figure.bound))} {figure.value:f}")


def share(reading: TableReading) -> Outcome:
    """As in "Birk accounted for 24% of sales" and "Net income was 5% of revenue"."""
    stated, periods, language = sole(reading.stated), periods_of(reading), reading.language
    has_whole = precedes("out_of", reading.claim.text, stated.end, language)
    require(stated.unit == PERCENT, reading.is_explained("share", "sum"), has_whole or reading.says("share"))
    wholes = [n for n in reading.names if (n.start > stated.start if has_whole else reading.follows(n.start, "within"))]
    column = sole({name.column for name in reading.names if name not in wholes})
    part = value(reading, [n for n in reading.names if n not in wholes or n.column is not column], periods, "sum")
    whole = value(reading, wholes or _whole_row(reading), periods, "sum")
    (top, unit, error), (bottom, other_unit, other_error) = part.amount, whole.amount
    require(unit == other_unit != PERCENT, 0 <= top < bottom)
    found = Amount(top / bottom * 100, PERCENT, (error + other_error * top / bottom) / bottom * 100)
    reading.sure &= PERCENT not in [column.unit for column in reading.table.measures]
    step = f"{numeral(top, language)} / {numeral(bottom, language)} {equals(found.value, language)}%"
    return verdict_on(reading, [Pair(stated, found)], part, whole, step=step)


def _whole_row(reading: TableReading) -> list[Name]:
    """A row such as "World", which is the whole if the other rows do not add up to it."""
    table = reading.table
    if table.adds_up:
        return []
    column = given(next(iter(table.labels), None))
    label = sole({column.cells[row] for row in table.totals})
    require(said("whole_row", None).match(label))
    return [Name(0, 0, column, label)]
