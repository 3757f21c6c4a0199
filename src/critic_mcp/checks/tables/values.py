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


def period_of(reading: TableReading) -> Period:
    """The claim's one period; ALWAYS if it names none. "From 2020" and "by March" take in other periods too."""
    rule_out(*(reading.follows(dated.start, "open_ended") for dated in reading.periods))
    return sole([dated.period for dated in reading.periods] or [ALWAYS])


def header_for(reading: TableReading, period: Period) -> Header:
    """The one column of the claim's measure that has this period."""
    fitting = [own for own in reading.measure if any(own.period) and own.period == period.cut_to(own.period)]
    return sole(fitting or [own for own in reading.measure if ALWAYS in (own.period, period)])


def conditions(reading: TableReading, names: Sequence[Name], period: Period, known: Period) -> list[Condition]:
    """Those that pick these labels and this period, of which the measure's header may make some parts `known`."""
    found = [Condition(own.column.name, [name.cell for name in names if name.column is own.column]) for own in names]
    for part, wanted in enumerate(period):
        columns = [column for column in reading.table.times if column.shape[part]]
        if wanted not in (0, known.filled(ALWAYS if columns else reading.index.period)[part]):
            sole(columns)  # Of two columns of dates, there is no telling which is meant.
            found.append(Condition(PERIOD_PARTS[part], [wanted]))
    return found


def value(reading: TableReading, names: Sequence[Name], period: Period, how: str = "") -> Worked:
    """The cell that these pick, or else their rows combined. With no `how`, only a measure such as sales is summed."""
    (column, _, known), table, language = header_for(reading, period), reading.table, reading.language
    result, rows = aggregate(table, _IN_SQL.get(how, how), column, conditions(reading, names, period, known))
    result, working = given(result), numeral(given(result), language)
    values, units, errors = zip(*islice(filter(None, map(column.amount, rows)), 200), strict=True)
    if rows[1:] or how in ("most", "least"):
        _require_alike(reading, names, column, rows, how)
        working = f"{written_as(how or 'sum', values, len(rows), language)} {equals(result, language)}"
    amount = Amount(result, units[0], max(errors) * (len(rows) if how in ("", "sum") else 1))
    working = f"{caption(column.header, names, period)}: {working}"
    return Worked(_in_stated_unit(reading, column, amount), working, rows, [column])


def caption(header: str, names: Sequence[Name], period: Period) -> str:
    """What a figure is of, as in "Sales, North, 2024"."""
    when = "" if str(period) in header else str(period)
    return ", ".join(filter(None, (header, *(name.cell for name in names), when)))


def _in_stated_unit(reading: TableReading, column: Column, amount: Amount) -> Amount:
    """A bare number as the claim takes it: a rate as a percentage, but never a count as money."""
    unit = reading.stated[-1].unit if reading.stated and amount.unit == PLAIN else PLAIN
    words = f"{_measure_words(reading, column)} {caption('', reading.names, ALWAYS)}"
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
    others = filter(None, set(reading.nouns.values()).difference(name.column for name in names))
    sizes = {len(set(map(other.cells.__getitem__, rows))) for other in others}
    if how in ("", "sum"):  # With no word for a sum, "in all depots" and "a depot" are about single rows.
        require(how or (sizes <= {1} and not any(reading.follows(noun, "one_of_many") for noun in reading.nouns)))
        _require_addable(reading, column, rows, bool(how))
    else:  # The average "per depot" is not that of the rows, if a depot has several.
        require(sizes <= {len(rows)})


def _require_addable(reading: TableReading, column: Column, rows: list[int], is_asked: bool) -> None:
    name, periods = _measure_words(reading, column), set(map(reading.table.periods.__getitem__, rows))
    is_flow, is_stock, is_level = (said(reading.language, kind).search(name) for kind in ("flow", "stock", "not_added"))
    # With no year named, the claim may mean the latest one.
    is_open = len({period.year for period in periods} - {0}) > 1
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
    outcome, explanation = verdict_on(reading, [], *worked), say(reading.language, "exact_contradicted")
    return replace(outcome, verdict="contradicted", explanation=explanation, correction=correction)
