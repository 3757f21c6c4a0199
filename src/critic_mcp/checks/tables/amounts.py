"""Claims that give one figure: a cell, a sum, an average, a count or a share."""

from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, equals, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.reading import Name, Reading
from critic_mcp.checks.tables.scopes import Worked, cite, how_of, is_whole, periods_of, query_for, value
from critic_mcp.checks.wording import follows, precedes, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.periods import Period
from critic_mcp.tables.query import Condition

_SIGNS = {"exact": "=", "above": ">", "at_least": ">=", "below": "<", "at_most": "<="}


def amount(reading: Reading) -> Outcome | None:
    """A cell, or the sum, average or median of several."""
    how, periods = how_of(reading), periods_of(reading)
    cues = {"avg": ("average", "per"), "median": ("median",), "sum": ("sum",)}.get(how, ())
    is_list = len({name.column for name in reading.names}) < len(reading.names) or len(reading.periods) > 1
    if len(reading.stated) != 1 or periods is None or (is_list and not how) or not reading.is_explained(*cues):
        return None
    worked = value(reading, reading.names, periods, how)
    if not worked and how == "sum" and (worked := _stated_whole(reading, reading.names, periods)):
        reading.sure = False
    if not worked:
        return None
    # A cost or a loss may be written with a sign that the claim leaves out.
    pair = Pair(reading.stated[0], worked.amount, [worked.amount._replace(value=abs(worked.amount.value))])
    return rule(reading.claim, [pair], worked.working, cite(reading, worked), sure=reading.sure)


def count(reading: Reading) -> Outcome | None:
    """As in "There are 12 depots" and "3 orders had revenue above $145"."""
    counts = [figure for figure in reading.stated if figure.unit == PLAIN and _noun_after(reading, figure) is not None]
    periods = periods_of(reading)
    where = _limit(reading, [figure for figure in reading.stated if figure not in counts[:1]], periods or [])
    query = query_for(reading, "count", reading.names, periods or [])
    if not (counts and query) or periods is None or where is None or not reading.is_explained("sum", "distinct"):
        return None
    noun = reading.nouns[_noun_after(reading, counts[0]) or 0]
    rows = [row for group in query._replace(where=(*query.where, *where)).run() for row in group.rows]
    size = len({noun.cells[row] for row in rows}) if noun else len(rows)
    is_counted = not noun and reading.measure and not where  # The figure is in a column such as "Count".
    if not rows or is_counted or (size < len(rows) and where) or not is_whole(reading, rows):
        return None
    about = ", ".join((*(name.cell for name in reading.names), *(f"{own.column.header} {own.test}" for own in where)))
    what = say(reading.claim.language, "exact_rows_counted") + f" ({about})" * bool(about)
    working = say(reading.claim.language, "exact_count", what=what, count=shown(Decimal(size), reading.claim.language))
    # A count that is far off more likely counts something else than these rows.
    sure = reading.sure and size / 2 <= counts[0].value <= size * 2
    cited = reading.found.cite(rows, [own.column for own in (*query.where, *where)])
    return rule(reading.claim, [Pair(counts[0], Amount(Decimal(size)))], working, cited, sure=sure)


def _noun_after(reading: Reading, figure: Figure) -> int | None:
    """Where the word for the rows starts, if nothing but labels stands between the figure and it."""
    rest = reading.wording.rest
    starts = (start for start in reading.nouns if start > figure.end)
    return next(
        (start for start in starts if not said("distinct", None).sub("", rest[figure.end : start]).strip("\0 ")), None
    )


def _limit(reading: Reading, figures: list[Figure], periods: list[Period]) -> list[Condition] | None:
    """The condition that a count puts on the measure, if it puts one. None if that cannot be read."""
    if not (figures or reading.is_named):
        return []
    query = query_for(reading, "max", (), periods)
    if len(figures) != 1 or figures[0].bound not in _SIGNS or not (query and query.column):
        return None
    fits = figures[0].unit == query.column.unit or (
        PLAIN in (figures[0].unit, query.column.unit) and figures[0].unit != PERCENT
    )
    return [Condition(query.column, f"{_SIGNS[figures[0].bound]} {figures[0].value:f}")] if fits else None


def share(reading: Reading) -> Outcome | None:
    """As in "Birk accounted for 24% of sales" and "Net income was 5% of revenue"."""
    text, language, periods = reading.claim.text, reading.claim.language, periods_of(reading)
    if (
        [figure.unit for figure in reading.stated] != [PERCENT]
        or periods is None
        or not reading.is_explained("share", "sum")
    ):
        return None
    stated = reading.stated[0]
    has_whole = precedes("out_of", text, stated.end, language)
    wholes = [name for name in reading.names if has_whole and name.start > stated.start]
    wholes += [name for name in reading.names if name not in wholes and follows("within", text, name.start, language)]
    parts = [name for name in reading.names if name not in wholes]
    if len({name.column for name in parts}) != 1 or not (has_whole or reading.says("share")):
        return None
    part = value(reading, [*parts, *(name for name in wholes if name.column is not parts[0].column)], periods, "sum")
    whole = value(reading, wholes, periods, "sum") or _stated_whole(reading, wholes, periods)
    if not (
        part
        and whole
        and part.amount.unit == whole.amount.unit != PERCENT
        and 0 <= part.amount.value < whole.amount.value
    ):
        return None
    found = part.amount.value / whole.amount.value * 100
    error = (part.amount.error + whole.amount.error * found / 100) / whole.amount.value * 100
    ratio = " / ".join(shown(own.amount.value, language) for own in (part, whole))
    working = f"{part.working}; {whole.working}; {ratio} {equals(found, language)}%"
    sure = reading.sure and all(column.unit != PERCENT for column in reading.table.measures)
    return rule(
        reading.claim, [Pair(stated, Amount(found, PERCENT, error))], working, cite(reading, part, whole), sure=sure
    )


def _stated_whole(reading: Reading, names: list[Name], periods: list[Period]) -> Worked | None:
    """The table's one total row, such as "World", which is the whole even if the other rows do not add up to it."""
    table = reading.table
    labels = {column.cells[row] for row in table.totals for column in table.labels[:1]}
    is_whole_row = len(labels) == 1 and not names and said("whole_row", None).match(min(labels))
    return value(reading, [Name(-1, -1, table.labels[0], min(labels))], periods) if is_whole_row else None
