"""Compile a reading to a query and run it. Each function returns None where the rows are in doubt."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, equals, shown, written_sum
from critic_mcp.checks.model import Cited
from critic_mcp.checks.tables.reading import Name, Reading
from critic_mcp.checks.wording import said, senses_in, spaced, words_of
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.cells import BLANK
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.model import Column
from critic_mcp.tables.periods import ALWAYS, Period
from critic_mcp.tables.query import Condition, Query

_PHRASES = {"avg": "exact_average", "median": "exact_median", "max": "exact_most", "min": "exact_least"}


class Worked(NamedTuple):
    amount: Amount
    working: str
    rows: list[int]
    column: Column


def how_of(reading: Reading) -> str:
    """The way that the claim says to combine rows; empty if it does not say."""
    return next(
        (how for how, cue in (("avg", "average"), ("median", "median"), ("sum", "sum")) if reading.says(cue)), ""
    )


def query_for(reading: Reading, how: str, names: Sequence[Name], periods: Sequence[Period]) -> Query | None:
    """Over the rows with these labels, in any of these periods."""
    table, first = reading.table, periods[0] if periods else ALWAYS
    headers = [
        h for h in reading.measure if h.period == first.cut_to(h.period) or len(reading.measure) == 1 > len(periods)
    ]
    headers = [header for header in headers if header.period != ALWAYS] or headers
    if how != "count" and (len(headers) != 1 or (len(periods) > 1 and headers[0].period != ALWAYS)):
        return None
    when = _when(reading, periods, headers[0].period if how != "count" else ALWAYS)
    columns = dict.fromkeys(name.column for name in names)
    which = [Condition.among(column, [name.cell for name in names if name.column is column]) for column in columns]
    column = None if how == "count" else headers[0].column
    return None if when is None else Query(table, how, column, (*which, *when))


def _when(reading: Reading, periods: Sequence[Period], given: Period) -> list[Condition] | None:
    """The conditions that pick these periods, of which the measure's header has `given` some parts."""
    conditions, first = [], periods[0] if periods else ALWAYS
    for column in reading.index.times if periods else ():
        shape = first.cut_to(next(iter(column.periods.values())))
        if shape.cut_to(given) != ALWAYS:
            return None  # Two columns of dates, and no telling which is meant.
        if shape != ALWAYS:
            wanted, given = {period.cut_to(shape) for period in periods}, given.filled(shape)
            cells = column.values_in(shape)
            conditions.append(Condition.among(column, [value for period in wanted for value in cells.get(period, ())]))
            given = given if wanted <= cells.keys() else ALWAYS
    return conditions if given.filled(reading.index.period).cut_to(first) == first else None


def value(reading: Reading, names: Sequence[Name], periods: Sequence[Period], how: str = "") -> Worked | None:
    """The cell that these pick, or else their rows combined. With no `how`, only a measure such as sales is summed."""
    query = query_for(reading, how or "sum", names, periods)
    groups = query.run() or (query._replace(of_totals=True).run() if names else []) if query else []
    if not (query and query.column and groups and groups[0].value is not None):
        return None
    rows, column = groups[0].rows, query.column
    is_one = len(rows) == 1 and len(names) + len(periods) + (reading.table.size == 1) > 0
    if not (is_one or can_combine(reading, query, rows, how, bool(periods))):
        return None
    amounts = [amount for row in rows[:200] if (amount := column.amount(row))]
    error = max((amount.error for amount in amounts), default=Decimal(0)) * (len(rows) if query.how == "sum" else 1)
    amount = _as_meant(reading, column, Amount(groups[0].value, amounts[0].unit, error))
    when = "–".join(dict.fromkeys(map(str, (*periods[:1], *periods[-1:]))))
    about = (column.header, *(name.cell for name in names), when if when not in column.header else "")
    steps = _steps(reading, query.how, [own.value for own in amounts], len(rows), groups[0].value)
    return Worked(amount, f"{', '.join(dict.fromkeys(filter(None, about)))}: {steps}", rows, column) if amount else None


def _steps(reading: Reading, how: str, values: list[Decimal], count: int, result: Decimal) -> str:
    language = reading.claim.language
    rows = say(language, "exact_rows", count=shown(Decimal(count), language))
    if count == 1:
        return shown(result, language)
    if how == "sum" and count == len(values):
        return f"{written_sum(values, language)} {equals(result, language)}"
    return f"{say(language, _PHRASES.get(how, 'exact_sum'), values=rows)} {equals(result, language)}"


def _as_meant(reading: Reading, column: Column, amount: Amount) -> Amount | None:
    """A bare rate as a percentage, if the claim has one. None if the claim has money and the column counts things."""
    language, units = reading.claim.language, {figure.unit for figure in reading.stated}
    if amount.unit != PLAIN:
        return amount
    words = spaced(" ".join((column.header, *(name.cell for name in reading.names))))
    if (PERCENT in units or reading.says("points")) and not reading.says("share"):
        is_rate = said("ratio", language).search(words if reading.is_named else f"{words} {reading.index.title}")
        times = 100 if all(abs(float(own or 0)) <= 1 for own in column.values) else 1
        if is_rate or reading.is_explained():
            reading.sure &= bool(is_rate)
            return Amount(amount.value * times, PERCENT, amount.error * times)
    has_prices = any(other.unit and other.unit.dimension.isupper() for other in reading.table.measures)
    counts = has_prices or "(" in column.header or said("counted", language).search(words)
    return None if counts and any(unit.dimension.isupper() for unit in units) else amount


def can_combine(reading: Reading, query: Query, rows: list[int], how: str, is_dated: bool) -> bool:
    """Whether these rows are all that the claim means, and are alike enough to be added, averaged or ranked."""
    column = query.column
    if not is_whole(reading, rows):
        return False
    if not column:
        return True
    missing = [row for row in rows if column.values[row] is None]
    gaps_allowed = len(rows) // 20 * (query.how != "sum" or how == "each")
    if column.unit is None or len(missing) > gaps_allowed or not all(BLANK.fullmatch(column.cells[r]) for r in missing):
        return False
    return _can_add(reading, column, rows, how, is_dated) if query.how == "sum" else _can_average(reading, query, rows)


def is_whole(reading: Reading, rows: Sequence[int]) -> bool:
    """Whether no rows may be missing, none may hold others, and they are not a list of different measures."""
    table, language, chosen = reading.table, reading.claim.language, set(rows)
    title = senses_in(
        " ".join(w.text for w in words_of(table.title.rpartition(". ")[2]) if w.text[0].isupper()), language
    )
    is_narrower = reading.found.source.from_web and title - senses_in(
        f"{reading.claim.text} {reading.claim.subject}", language
    )
    if table.continues or is_narrower or said("partial", language).search(spaced(table.title)):
        return False
    for column in table.labels[:4]:
        cells = {column.cells[row] for row in rows[:500]}
        items = sum(bool(said("line_item", language).search(cell)) for cell in cells) > 1 and not reading.is_named
        kinds = said("item_header", language).search(spaced(column.header)) or said("hypothetical", language).search(
            " ".join(cells)
        )
        if len(cells) > 1 and (items or kinds):
            return False
    return table.adds_up and chosen.isdisjoint(table.doubtful | table.totals)


def _can_add(reading: Reading, column: Column, rows: list[int], how: str, is_dated: bool) -> bool:
    language, times = reading.claim.language, reading.index.times
    name = spaced(column.header if reading.is_named else f"{column.header} {reading.index.title}")
    is_flow = bool(said("flow", language).search(name))
    periods = {own.periods.get(own.cells[row], ALWAYS) for own in times[:1] for row in rows}
    over_time = len(periods) > 1 or any(len({own.cells[row] for row in rows}) > 1 for own in times[1:])
    if column.unit == PERCENT or said("not_added", language).search(name) or _has_mean_row(reading, column, rows):
        return False
    # With no year named, the claim may mean the latest one.
    is_open = not is_dated and len({period.year for period in periods}) > 1
    reading.sure &= not is_open and (is_flow or (bool(how) and not over_time))
    return not (over_time and said("stock", language).search(name)) and (bool(how) or not is_open)


def _can_average(reading: Reading, query: Query, rows: list[int]) -> bool:
    """The average "per depot" is not that of the rows, if a depot has several."""
    picked = {condition.column for condition in query.where} | {query.by}
    units = {column for column in reading.nouns.values() if column and column not in picked}
    is_one_each = all(len({column.cells[row] for row in rows}) == len(rows) for column in units)
    return is_one_each and not (
        query.how in ("avg", "median") and query.column and _has_mean_row(reading, query.column, rows)
    )


def _has_mean_row(reading: Reading, column: Column, rows: list[int]) -> bool:
    """Whether the table's own overall figure lies among those of its rows, as a weighted average does."""
    overall = [own for row in reading.table.totals if isinstance(own := column.values[row], float)]
    return bool(overall) and max(overall) < max(float(column.values[row] or 0) for row in rows)


def cite(reading: Reading, *worked: Worked) -> list[Cited]:
    return [cited for own in worked for cited in reading.found.cite(own.rows, [own.column])]


def periods_of(reading: Reading) -> list[Period] | None:
    """The claim's period, or each year of its span."""
    found, language = [dated.period for dated in reading.periods], reading.claim.language
    if len(found) != 2:
        return found if len(found) < 2 else None
    first, last = reading.periods
    link = reading.claim.text[first.end : last.start].strip()
    is_span = link in "-–" or said("to", language).fullmatch(link) or reading.says("between")
    are_years = all(period == Period(period.year) for period in found) and found[0] < found[1]
    return [Period(year) for year in range(found[0].year, found[1].year + 1)] if is_span and are_years else None
