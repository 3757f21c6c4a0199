"""Compile a reading to a query and run it. These functions abstain where the rows are in doubt."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from critic_mcp.checks.amounts import Pair, equals, numeral, rule, written_as
from critic_mcp.checks.model import Outcome, given, require, rule_out, sole
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.vocabulary import Header, Name
from critic_mcp.checks.wording import said, senses, spaced
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import names as proper_words
from critic_mcp.quantities.cells import BLANK
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.quantities.periods import ALWAYS, Period
from critic_mcp.tables.model import Amount, Column
from critic_mcp.tables.query import PERIOD_PARTS, Condition, aggregate

_IN_SQL = {"": "sum", "average": "avg", "most": "max", "least": "min"}


class Worked(NamedTuple):
    amount: Amount
    working: str
    rows: Sequence[int]
    columns: Sequence[Column]


def how_of(reading: TableReading) -> str:
    """The way that the claim says to combine rows; empty if it does not say."""
    return next(filter(reading.says, ("average", "median", "sum")), "")


def periods_of(reading: TableReading) -> list[Period]:
    """The claim's period, or each year of its span."""
    if len(reading.periods) < 2:
        return [dated.period for dated in reading.periods]
    first, last, *more = reading.periods
    require(last.start - first.end == 1 or reading.follows(last.start, "to") or reading.follows(first.start, "between"))
    rule_out(more, first.period >= last.period, *first.period[1:], *last.period[1:])
    return list(map(Period, range(first.period.year, last.period.year + 1)))


def header_for(reading: TableReading, periods: Sequence[Period]) -> Header:
    """The one column of the claim's measure that has these periods."""
    fitting = [own for own in reading.measure if all(own.period == period.cut_to(own.period) for period in periods)]
    return sole([header for header in fitting if periods and any(header.period)] or fitting)


def conditions(
    reading: TableReading, names: Sequence[Name], periods: Sequence[Period], known: Period
) -> list[Condition]:
    """Those that pick these labels and periods, of which the measure's header may make some parts `known`."""
    found = [Condition(own.column.name, [name.cell for name in names if name.column is own.column]) for own in names]
    for part, wanted in enumerate(map(set, zip(*periods, strict=True))):
        columns = [column for column in reading.table.times if column.shape[part]]
        if wanted not in ({0}, {known.filled(ALWAYS if columns else reading.index.period)[part]}):
            sole(columns)  # Of two columns of dates, there is no telling which is meant.
            found.append(Condition(PERIOD_PARTS[part], sorted(wanted)))
    return found


def value(reading: TableReading, names: Sequence[Name], periods: Sequence[Period], how: str = "") -> Worked:
    """The cell that these pick, or else their rows combined. With no `how`, only a measure such as sales is summed."""
    (column, _, known), table, language = header_for(reading, periods), reading.table, reading.language
    result, rows = aggregate(table, _IN_SQL.get(how, how), column, conditions(reading, names, periods, known))
    result, working = given(result), numeral(given(result), language)
    values, units, errors = zip(*islice(filter(None, map(column.amount, rows)), 200), strict=True)
    require(len({table.periods[row].year for row in rows}) >= len(periods))
    if rows[1:] or how in ("most", "least"):
        _require_alike(reading, names, column, rows, how)
        working = f"{written_as(how or 'sum', values, len(rows), language)} {equals(result, language)}"
    amount = Amount(result, units[0], max(errors) * (len(rows) if how in ("", "sum") else 1))
    working = f"{caption(column.header, names, periods)}: {working}"
    return Worked(_in_stated_unit(reading, column, amount), working, rows, [column])


def caption(header: str, names: Sequence[Name], periods: Sequence[Period]) -> str:
    """What a figure is of, as in "Sales, North, 2020–2024"."""
    when = "–".join(dict.fromkeys(map(str, (*periods[:1], *periods[-1:]))))
    return ", ".join(filter(None, (header, *(name.cell for name in names), when * (when not in header))))


def _in_stated_unit(reading: TableReading, column: Column, amount: Amount) -> Amount:
    """A bare number as the claim takes it: a rate as a percentage, but never a count as money."""
    unit = reading.stated[-1].unit if reading.stated and amount.unit == PLAIN else PLAIN
    words = f"{_measure_words(reading, column)} {caption('', reading.names, ())}"
    is_rate = bool(said(reading.language, "ratio").search(words))
    if unit == PERCENT and (is_rate > reading.says("share") or reading.is_explained()):
        reading.sure &= is_rate
        times = 100 if max(map(abs, column.numbers)) <= 1 else 1
        return Amount(amount.value * times, PERCENT, amount.error * times)
    if unit.is_money:
        priced = (other.unit and other.unit.is_money for other in reading.table.measures)
        rule_out(*priced, "(" in column.header, said(reading.language, "counted").search(words))
    return amount


def _measure_words(reading: TableReading, column: Column) -> str:
    return spaced(column.header if reading.is_named else f"{column.header} {reading.index.title}")


def require_whole(reading: TableReading, rows: Sequence[int]) -> None:
    """Abstain if rows may be missing, if some may hold others, or if they are a list of different measures."""
    table, language, claim = reading.table, reading.language, reading.claim
    scope = senses(" ".join(proper_words(table.title.rpartition(". ")[2], language)), language)
    is_narrower = reading.found.source.from_web and scope - senses(f"{claim.text} {claim.subject}", language)
    rule_out(table.continues, is_narrower, said(language, "partial").search(spaced(table.title)))
    require(rows, table.adds_up, (table.doubtful | table.totals).isdisjoint(rows))
    for column in table.labels[:4]:
        if len(cells := set(map(column.cells.__getitem__, rows[:500]))) > 1:
            rule_out(column.is_headed("exact_item_header"), said(language, "hypothetical").search(" ".join(cells)))
            require(reading.is_named or len(list(filter(said(language, "line_item").search, cells))) < 2)


def _require_alike(reading: TableReading, names: Sequence[Name], column: Column, rows: list[int], how: str) -> None:
    """Abstain unless the rows can be combined in this way."""
    require_whole(reading, rows)
    missing = [column.cells[row] for row in rows if column.values[row] is None]
    require(column.unit, len(missing) <= len(rows) // 20 * (how not in ("", "sum")), *map(BLANK.fullmatch, missing))
    # A total row that lies among the others is a weighted average, which is not theirs.
    overall = max(map(column.numbers.__getitem__, reading.table.totals), default=0)
    rule_out(how not in ("most", "least") and 0 < overall < max(map(column.numbers.__getitem__, rows)))
    if how in ("", "sum"):
        return _require_addable(reading, column, rows, bool(how))
    # The average "per depot" is not that of the rows, if a depot has several.
    others = filter(None, set(reading.nouns.values()).difference(name.column for name in names))
    return require(*(len(set(map(other.cells.__getitem__, rows))) == len(rows) for other in others))


def _require_addable(reading: TableReading, column: Column, rows: list[int], is_asked: bool) -> None:
    name, periods = _measure_words(reading, column), set(map(reading.table.periods.__getitem__, rows))
    is_flow, is_stock, is_level = (said(reading.language, kind).search(name) for kind in ("flow", "stock", "not_added"))
    # With no year named, the claim may mean the latest one.
    is_open = not reading.periods and len({period.year for period in periods} - {0}) > 1
    rule_out(column.unit == PERCENT, is_level, len(periods) > 1 and is_stock, is_open > is_asked)
    reading.sure &= not is_open and bool(is_flow or is_asked > (len(periods) > 1))


def verdict_on(reading: TableReading, pairs: Sequence[Pair], *worked: Worked, step: str = "") -> Outcome:
    """The verdict on the claim's figures, with the working of each value and a last `step`."""
    working = "; ".join(filter(None, (*(own.working for own in worked), step)))
    cited = [cited for own in worked for cited in reading.found.cite(own.rows, own.columns)]
    return rule(reading.claim, pairs, working, cited, reading.sure)


def contradicted(reading: TableReading, correction: str, *worked: Worked) -> Outcome:
    """The verdict on a claim that is wrong in its words, and not in a figure."""
    require(reading.sure)
    explanation = say(reading.language, "exact_contradicted")
    return replace(
        verdict_on(reading, [], *worked), verdict="contradicted", explanation=explanation, correction=correction
    )
