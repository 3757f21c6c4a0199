"""Find the cells that a reading points at, add them up, and see that the claim says no more than they do."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median

from critic_mcp.checks.amounts import Amount, converted, equals, meets, shown
from critic_mcp.checks.tables.cells import BLANK
from critic_mcp.checks.tables.grid import Grid, Place
from critic_mcp.checks.tables.reading import HEADER, Condition, Mention, Reading
from critic_mcp.checks.wording import Word, Wording, follows, precedes, said, senses, words_of
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.periods import ALWAYS, Period

_MOST_WRITTEN_OUT = 12


@dataclass(frozen=True)
class Worked:
    amount: Amount
    working: str
    places: Sequence[Place]
    sure: bool = True


def select(reading: Reading) -> list[Place]:
    """The filled cells in the claim's rows, columns and periods."""
    grid, places = reading.grid, []
    for period in _periods(reading):
        columns = _columns(reading, period)
        rows = rows_of(reading, period.without(grid.header[columns[0]].period), period) if columns else []
        if not rows:
            return []
        places += [(row, column) for row in rows for column in columns if not _is_blank(grid, row, column)]
    return list(dict.fromkeys(places))


def _is_blank(grid: Grid, row: int, column: int) -> bool:
    return grid.numbers(column)[row] is None and bool(BLANK.fullmatch(grid.rows[row][column]))


def selected_rows(reading: Reading) -> list[int]:
    """The claim's rows, where it names no column to measure."""
    rows: list[int] = []
    for period in _periods(reading):
        tested = [
            c
            for condition in reading.conditions
            for c in _columns(replace(reading, measures=[condition.column]), period)
        ]
        rows += rows_of(reading, period.without(reading.grid.header[tested[0]].period) if tested else period, period)
    return list(dict.fromkeys(rows))


def _periods(reading: Reading) -> list[Period]:
    """The claim's periods. "From 2020 to 2023" is every period between the two."""
    periods = [dated.period for dated in reading.periods]
    periods = [period.filled(Period(periods[-1].year)) for period in periods]
    if len(periods) != 2 or not is_range(reading):
        return periods or [ALWAYS]
    grid = reading.grid
    known = {*grid.rows_by(periods[0]), *(h.period.filled(grid.period).cut_to(periods[0]) for h in grid.header)}
    return sorted({*periods, *(period for period in known if periods[0] <= period <= periods[1])})


def is_range(reading: Reading) -> bool:
    text, language, (first, last) = reading.claim.text, reading.claim.language, reading.periods
    link = text[first.end : last.start].strip()
    return (
        link in "-–—" or bool(said("to", language).fullmatch(link)) or follows("between", text, first.start, language)
    )


def _columns(reading: Reading, period: Period) -> list[int]:
    grid = reading.grid
    named = [measure.members for measure in reading.measures] or [_unnamed(reading)]
    found = []
    for columns in named:
        own = {c: grid.header[c].period for c in columns}
        fitting = {c: has for c, has in own.items() if has.cut_to(period) == period.cut_to(has)}
        # The column for the whole period goes before those for its parts.
        order = {c: (-sum(map(bool, has.cut_to(period))), sum(map(bool, has))) for c, has in fitting.items()}
        best = [column for column in fitting if order[column] == min(order.values())]
        if len({own[column] for column in best}) < max(1, len(best)):
            return []
        found += best
    return found


def _unnamed(reading: Reading) -> list[int]:
    """The columns that a claim need not name: "2025", "Value", or the only one in its currency."""
    grid = reading.grid
    numbers = grid.columns("number")
    if generic := [column for column in numbers if not grid.header[column].name]:
        return generic
    units = {figure.unit for figure in reading.stated if figure.unit.dimension.isupper()}
    priced = [c for c in numbers if units and grid.body and (a := grid.amount(grid.body[0], c)) and a.unit in units]
    return priced if len(priced) == 1 else []


def with_only_measure(reading: Reading) -> Reading:
    """ "The North grew 15%" is about the table's measure, if it has just one."""
    grid = reading.grid
    columns = grid.columns("number")
    if (
        reading.measures
        or not reading.labels
        or reading.wording.known
        or len({grid.header[c].name for c in columns}) != 1
    ):
        return reading
    return replace(reading, measures=[Mention(0, 0, "", HEADER, columns)]) if grid.header[columns[0]].name else reading


def rows_of(reading: Reading, period: Period, whole: Period) -> list[int]:
    """`period` is the part of the `whole` period that the column's header does not give."""
    grid = reading.grid
    axes: dict[int, list[Sequence[int]]] = defaultdict(list)
    for label in reading.labels:
        axes[label.axis].append(label.members)
    lists = [
        found[0] if len(found) == 1 else sorted({row for rows in found for row in rows}) for found in axes.values()
    ]
    if period != ALWAYS:
        lists.append(grid.rows_by(period).get(period, []))
    rows, *others = sorted(lists, key=len) or [grid.body]
    for other in others:
        rows = _common(rows, other)
    rows = [row for row in rows if row not in grid.summaries] or (rows if reading.labels else [])
    for condition in reading.conditions:
        rows = _passing(reading, condition, rows, whole)
    grains = {sum(map(bool, found)) for found in {grid.periods[row] for row in rows}} - {0}
    if len(grains) > 1:
        return [row for row in rows if sum(map(bool, grid.periods[row])) == min(grains)]
    return list(rows)


def _common(few: Sequence[int], many: Sequence[int]) -> list[int]:
    """Both are in order, so a long list need not be read through for each claim."""
    return [row for row in few if (place := bisect_left(many, row)) < len(many) and many[place] == row]


def _passing(reading: Reading, condition: Condition, rows: Sequence[int], period: Period) -> list[int]:
    columns = _columns(replace(reading, measures=[condition.column]), period)
    if len(columns) != 1:
        return []
    found = ((row, reading.grid.amount(row, columns[0])) for row in rows)
    like = ((row, converted(amount, condition.figure.unit)) for row, amount in found if amount)
    return [row for row, amount in like if amount and meets(condition.figure, amount.value)]


def amounts_at(grid: Grid, places: Iterable[Place]) -> list[Amount]:
    """Nothing, unless every cell holds a number and all are in one unit."""
    found = [grid.amount(*place) for place in places]
    amounts = [amount for amount in found if amount]
    return amounts if len(amounts) == len(found) and len({amount.unit for amount in amounts}) == 1 else []


def combine(grid: Grid, places: Sequence[Place], how: str) -> Worked | None:
    """`how` is `sum`, `average`, `median`, `most` or `least`."""
    amounts = amounts_at(grid, places)
    if not amounts:
        return None
    values, error = [amount.value for amount in amounts], amounts[0].error
    total = sum(values, Decimal(0))
    if how in ("most", "least"):
        value = max(values) if how == "most" else min(values)
        first = values.index(value)
        places = places if len(places) <= _MOST_WRITTEN_OUT else [places[first]]
    else:
        value = median(values) if how == "median" else total / len(values) if how == "average" else total
        # Rounding errors mostly cancel out.
        error = error * min(len(values), 3) if how == "sum" else error / len(values)
    if len(values) > _MOST_WRITTEN_OUT:
        working = say(grid.language, f"exact_{how}", values=_count_of_rows(len(values), grid.language))
    else:
        listed = [shown(number, grid.language) for number in values]
        added = " + ".join(listed).replace("+ -", "- ")
        named = say(grid.language, f"exact_{how}", values=" | ".join(listed))
        working = {"sum": added, "average": f"({added}) / {len(values)}"}.get(how, named)
    working = f"{working} {equals(value, grid.language)}" if len(values) > 1 else ""
    return Worked(replace(amounts[0], value=value, error=error), working, places)


def _count_of_rows(count: int, language: str) -> str:
    return say(language, "exact_rows", count=shown(Decimal(count), language))


def quantity(reading: Reading, how: str = "") -> Worked | None:
    """What the claim's words amount to: one cell, the table's own total, or the cells combined as `how` says.

    With no `how`, "sales" means their sum, but only a measure that people add up is sure to.
    """
    grid, places = reading.grid, select(reading)
    if how in ("", "sum") and (total := _total_row(reading, places)):
        return combine(grid, total, "sum")
    if len(places) > 1 and not is_whole(reading):
        return None
    worked = combine(grid, places, how or "sum")
    if not worked or len(places) == 1:
        return worked
    mixed = grid.lists_items and len({row for row, _ in places}) > 1 and not reading.labels
    return replace(worked, sure=not mixed and (bool(how or reading.sizes) or adds_up(reading, places)))


def _total_row(reading: Reading, places: Sequence[Place]) -> list[Place]:
    grid = reading.grid
    totals = [row for row, plain in grid.summaries.items() if plain]
    columns = dict.fromkeys(column for _, column in places)
    by_rows = any(grid.periods[row] != ALWAYS for row, _ in places[:1]) and len(places) < len(grid.body) * len(columns)
    if reading.labels or reading.conditions or by_rows or len(totals) != 1 or reading.sizes:
        return []
    return [(totals[0], column) for column in columns if grid.numbers(column)[totals[0]]]


def is_whole(reading: Reading) -> bool:
    """Whether the table can be taken to hold every row that the claim is about."""
    grid, language = reading.grid, reading.claim.language
    if grid.continues or said("partial", language).search(grid.setting):
        return bool(reading.sizes)
    if not grid.source.from_web:
        return True
    # A page's "Rivers of Europe" says nothing of the longest river of all.
    stated = {sense for word in words_of(reading.claim.text) for sense in senses(word.key, language)}
    scope = Wording(grid.setting.split(". ")[-1], language).left()
    return bool(scope) and all(senses(word.key, language) & stated for word in scope if word.text.isalpha())


def adds_up(reading: Reading, places: Sequence[Place]) -> bool:
    """Sales add up over regions and over months, a population only over regions, and a price over neither."""
    grid, language = reading.grid, reading.claim.language
    header = grid.header[places[0][1]]
    own = " ".join(header.name) or " ".join(label.text for label in reading.labels if grid.lists_items) or grid.setting
    if header.unit == PERCENT or said("per", language).search(header.text) or said("level", language).search(own):
        return False
    periods = {period_at(grid, place) for place in places}
    years = {period.year for period in periods}
    if said("flow", language).search(own):
        return len(years) == 1 or len(reading.periods) > 1
    return len(periods) == 1 and bool(said("stock", language).search(own))


def period_at(grid: Grid, place: Place) -> Period:
    return grid.header[place[1]].period.filled(grid.periods[place[0]]).filled(grid.period)


def by_year(reading: Reading, places: Sequence[Place], how: str) -> list[Amount]:
    """The result for each single year, which a claim that names no period may well mean."""
    years: dict[int, list[Place]] = defaultdict(list)
    for place in () if reading.periods else places:
        years[period_at(reading.grid, place).year].append(place)
    latest = sorted(years)[-2:] if len(years) > 1 else []
    return [worked.amount for year in latest if (worked := combine(reading.grid, years[year], how or "sum"))]


def titled(reading: Reading, working: str) -> str:
    """A line of working, after the names of what it is about."""
    names = [_name(reading, measure) for measure in reading.measures] + [label.text for label in reading.labels]
    names += [f"{column.text} {figure.text}" for column, figure in reading.conditions]
    names += [str(dated.period) for dated in reading.periods]
    title = ", ".join(dict.fromkeys(filter(None, names)))
    return f"{title}: {working}" if title and working else working


def _name(reading: Reading, measure: Mention) -> str:
    label = reading.grid.header[measure.members[0]]
    return (
        label.text
        if label.period == ALWAYS
        else " ".join(label.name and [reading.claim.text[measure.start : measure.end]])
    )


def accounted_for(reading: Reading, wording: Wording, places: Sequence[Place], *, measured: bool = True) -> bool | None:
    """True if the cells cover all that the claim says, and None if it says more.

    False if all that is left is a plural noun for what is counted. That allows a figure to be verified, no more.
    """
    grid, language = reading.grid, reading.claim.language
    cells = places if measured else ()
    notes = {number.note for row, column in cells if (number := grid.numbers(column)[row]) and number.note}
    noted = [word for note in notes for word in Wording(note, language).left()]
    extra = {sense for word in noted for sense in senses(word.key, language)}
    stated = {sense for word in words_of(reading.claim.text) for sense in senses(word.key, language)}
    per_unit = not said("per", language).search(wording.rest) or any(
        re.search("/", n) or said("per", language).search(n) for n in notes
    )
    if (
        not per_unit
        or not all(senses(word.key, language) & stated for word in noted)
        or not _sizes_fit(reading, places)
    ):
        return None
    wording.take("per")
    left = [word for word in wording.left() if not senses(word.key, language) & extra]
    if len(left) > 1 or not all(_is_counted(reading, word) for word in left):
        return None
    guessed = measured and not reading.measures and any(grid.header[column].name for column in grid.columns("number"))
    return reading.sure and not left and not guessed


def _is_counted(reading: Reading, word: Word) -> bool:
    text, language = reading.claim.text, reading.claim.language
    ends = {found.end + 1 for found in reading.stated} | {label.end + 1 for label in reading.labels}
    placed = word.start in ends or any(follows(name, text, word.start, language) for name in ("every", "count"))
    last = not text[word.end :].strip(" .") or text[word.end] == ","
    closes = last or any(precedes(name, text, word.end, language) for name in ("filler", "verb"))
    named = bool(reading.measures) or not reading.grid.lists_items
    return (
        placed and closes and named and bool(said("plural", language).fullmatch(word.text)) and not word.text.istitle()
    )


def _sizes_fit(reading: Reading, places: Sequence[Place]) -> bool:
    if not reading.sizes:
        return True
    grid = reading.grid
    periods = {period_at(grid, place) for place in places}
    counts = {len(places), *(len({period[:parts] for period in periods}) for parts in (1, 2, 3))}
    counts |= {len({grid.rows[row][column] for row, _ in places}) for column in grid.columns("label")}
    return counts.issuperset(reading.sizes)


def percentages_beside(grid: Grid, places: Sequence[Place]) -> list[Amount]:
    """The percentages in these rows. If the table gives its own, a claim that repeats one is not called wrong."""
    found = (grid.amount(row, column) for row, _ in places[:2] for column in grid.columns("number"))
    return [amount for amount in found if amount and (amount.unit == PERCENT or amount.as_percent)]
