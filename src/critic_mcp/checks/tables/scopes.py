"""Compile a reading to a query and run it. These functions abstain where the rows are in doubt."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, Pair, equals, numeral, rule, written_sum
from critic_mcp.checks.model import Cited, Outcome, given, require, rule_out, sole
from critic_mcp.checks.tables.index import Header, Name
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.wording import said, senses_in, spaced
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import names as proper_words
from critic_mcp.quantities.cells import BLANK
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.model import Column
from critic_mcp.tables.periods import ALWAYS, Period
from critic_mcp.tables.query import Condition, Group, Query

_CUES = {"avg": "average", "median": "median", "sum": "sum", "max": "most", "min": "least"}


class Worked(NamedTuple):
    amount: Amount
    working: str
    cited: list[Cited]
    rows: Sequence[int] = ()


def how_of(reading: TableReading) -> str:
    """The way that the claim says to combine rows; empty if it does not say."""
    return next((how for how in ("avg", "median", "sum") if reading.says(_CUES[how])), "")


def periods_of(reading: TableReading) -> list[Period]:
    """The claim's period, or each year of its span."""
    if len(reading.periods) != 2:
        require(len(reading.periods) < 2)
        return [dated.period for dated in reading.periods]
    first, last = reading.periods
    is_span = (
        last.start - first.end == 1 or reading.follows(last.start, "to") or reading.follows(first.start, "between")
    )
    require(is_span, first.period < last.period, not any(first.period[1:] + last.period[1:]))
    return [Period(year) for year in range(first.period.year, last.period.year + 1)]


def query_for(reading: TableReading, how: str, names: Sequence[Name], periods: Sequence[Period]) -> Query:
    """Over the rows with these labels, in any of these periods."""
    header = None if how == "count" else _header(reading, periods)
    columns = dict.fromkeys(name.column for name in names)
    which = [Condition.among(column, [name.cell for name in names if name.column is column]) for column in columns]
    when = _when(reading, periods, header.period if header else ALWAYS) if periods else []
    return Query(reading.table, how, header.column if header else None, (*which, *when))


def _header(reading: TableReading, periods: Sequence[Period]) -> Header:
    fitting = [own for own in reading.measure if all(own.period == period.cut_to(own.period) for period in periods)]
    dated = [header for header in fitting if header.period != ALWAYS]
    return sole(dated if dated and periods else fitting)


def _when(reading: TableReading, periods: Sequence[Period], known: Period) -> list[Condition]:
    """The conditions that pick these periods, of which the measure's header may make some parts `known`."""
    conditions = []
    for column in reading.table.times:
        shape = periods[0].cut_to(next(iter(column.periods.values())))
        if shape != ALWAYS:
            wanted, values = {period.cut_to(shape) for period in periods}, column.values_in(shape)
            # Of two columns of dates, there is no telling which is meant.
            require(shape.cut_to(known) == ALWAYS, wanted <= values.keys())
            conditions.append(Condition.among(column, [value for period in wanted for value in values[period]]))
            known = known.filled(shape)
    require(known.filled(reading.index.period).cut_to(periods[0]) == periods[0], conditions or len(periods) == 1)
    return conditions


def value(reading: TableReading, names: Sequence[Name], periods: Sequence[Period], how: str = "") -> Worked:
    """The cell that these pick, or else their rows combined. With no `how`, only a measure such as sales is summed."""
    query = query_for(reading, how or "sum", names, periods)
    group, column = sole(query.run() or query._replace(of_totals=True).run()), given(query.column)
    if len(group.rows) > 1 or how in ("max", "min"):
        require_alike(reading, query, group.rows, is_asked=bool(how))
    amounts = list(filter(None, map(column.amount, group.rows[:200])))
    result, error = given(group.value), max((amount.error for amount in amounts), default=Decimal(0))
    amount = Amount(result, amounts[0].unit, error * (len(group.rows) if query.how == "sum" else 1))
    working = f"{caption(column.header, names, periods)}: {_steps(reading.language, query.how, amounts, group)}"
    return Worked(
        _in_stated_unit(reading, column, amount), working, reading.found.cite(group.rows, [column]), group.rows
    )


def caption(header: str, names: Sequence[Name], periods: Sequence[Period]) -> str:
    """What a figure is of, as in "Sales, North, 2020–2024"."""
    when = "–".join(dict.fromkeys(map(str, (*periods[:1], *periods[-1:]))))
    return ", ".join(filter(None, (header, *(name.cell for name in names), when * (when not in header))))


def _steps(language: str, how: str, amounts: list[Amount], group: Group) -> str:
    result, count = given(group.value), len(group.rows)
    rows = say(language, "exact_rows", count=numeral(Decimal(count), language))
    written = say(language, f"exact_{_CUES[how]}", values=rows)
    if how == "sum" and count == len(amounts):
        written = written_sum([amount.value for amount in amounts], language)
    return f"{written} {equals(result, language)}" if count > 1 else numeral(result, language)


def _in_stated_unit(reading: TableReading, column: Column, amount: Amount) -> Amount:
    """A bare number as the claim takes it: a rate as a percentage, but never a count as money."""
    units = {figure.unit for figure in reading.stated} if amount.unit == PLAIN else set()
    words = f"{_measure_words(reading, column)} {caption('', reading.names, ())}"
    is_rate = bool(said("ratio", reading.language).search(words))
    if PERCENT in units and (reading.is_explained() or (is_rate and not reading.says("share"))):
        reading.sure &= is_rate
        times = 100 if max(map(abs, column.numbers)) <= 1 else 1
        return Amount(amount.value * times, PERCENT, amount.error * times)
    if any(unit.dimension.isupper() for unit in units):
        has_prices = any(other.unit and other.unit.dimension.isupper() for other in reading.table.measures)
        rule_out(has_prices, "(" in column.header, said("counted", reading.language).search(words))
    return amount


def _measure_words(reading: TableReading, column: Column) -> str:
    return spaced(column.header if reading.is_named else f"{column.header} {reading.index.title}")


def require_whole(reading: TableReading, rows: Sequence[int]) -> None:
    """Abstain if rows may be missing, if some may hold others, or if they are a list of different measures."""
    table, language, claim = reading.table, reading.language, reading.claim
    scope = senses_in(" ".join(proper_words(table.title.rpartition(". ")[2], language)), language)
    is_narrower = reading.found.source.from_web and scope - senses_in(f"{claim.text} {claim.subject}", language)
    rule_out(table.continues, is_narrower, said("partial", language).search(spaced(table.title)))
    require(rows, table.adds_up, (table.doubtful | table.totals).isdisjoint(rows))
    for column in table.labels[:4]:
        cells = {column.cells[row] for row in rows[:500]}
        items = [] if reading.is_named else list(filter(said("line_item", language).search, cells))
        kinds = said("item_header", language).search(spaced(column.header))
        rule_out(len(items) > 1, len(cells) > 1 and (kinds or said("hypothetical", language).search(" ".join(cells))))


def require_alike(reading: TableReading, query: Query, rows: list[int], *, is_asked: bool) -> None:
    """Abstain unless the rows can be combined as the query does, which the claim `is_asked` for or leaves unsaid."""
    require_whole(reading, rows)
    column = given(query.column)
    missing = [column.cells[row] for row in rows if column.values[row] is None]
    require(column.unit, len(missing) <= len(rows) // 20 * (query.how != "sum"), *map(BLANK.fullmatch, missing))
    if query.how in ("sum", "avg", "median"):
        # A total row that lies among the others is a weighted average, which is not theirs.
        overall = [amount.value for amount in map(column.amount, reading.table.totals) if amount]
        rule_out(overall and max(overall) < max(column.numbers[row] for row in rows))
    if query.how == "sum":
        _require_addable(reading, column, rows, is_asked)
    else:
        _require_one_each(reading, query, rows)


def _require_one_each(reading: TableReading, query: Query, rows: list[int]) -> None:
    """The average "per depot" is not that of the rows, if a depot has several."""
    picked = {None, query.by, *(condition.column for condition in query.where)}
    for column in filter(None, set(reading.nouns.values()) - picked):
        require(len({column.cells[row] for row in rows}) == len(rows))


def _require_addable(reading: TableReading, column: Column, rows: list[int], is_asked: bool) -> None:
    name = _measure_words(reading, column)
    is_flow, is_stock, is_level = (said(kind, reading.language).search(name) for kind in ("flow", "stock", "not_added"))
    periods = [{own.periods.get(own.cells[row], ALWAYS) for row in rows} for own in reading.table.times]
    over_time = max(map(len, periods), default=0) > 1
    # With no year named, the claim may mean the latest one.
    is_open = not reading.periods and len({period.year for own in periods for period in own} - {0}) > 1
    rule_out(column.unit == PERCENT, is_level, over_time and is_stock, is_open > is_asked)
    reading.sure &= not is_open and bool(is_flow or is_asked > over_time)


def verdict_on(reading: TableReading, pairs: Sequence[Pair], *worked: Worked, step: str = "") -> Outcome:
    """The verdict on the claim's figures, with the working of each value and a last `step`."""
    working = "; ".join(filter(None, (*(own.working for own in worked), step)))
    return given(
        rule(reading.claim, pairs, working, [cited for own in worked for cited in own.cited], sure=reading.sure)
    )
