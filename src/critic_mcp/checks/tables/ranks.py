"""Claims about the largest or the smallest: which row or period it is, and its figure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from critic_mcp.checks.amounts import Pair, numeral
from critic_mcp.checks.model import Outcome, attempts, require, rule_out, sole
from critic_mcp.checks.tables.amounts import count_rows
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.values import Worked, contradicted, period_of, require_whole, value, verdict_on
from critic_mcp.checks.tables.vocabulary import Name
from critic_mcp.checks.wording import said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.periods import ALWAYS, Dated, Period

_MOST_RIVALS = 20_000


def extreme(reading: TableReading) -> Outcome:
    ordinals = [own for own in figures(reading.text, reading.language) if own.kind == "ordinal"]
    ordinals = [own for own in ordinals if reading.precedes(own.end, "most", "least")][:1]  # "second-highest"
    reading.remove(ordinals)
    most = reading.says("most")
    require(most != reading.says("least"), reading.is_explained("most", "least", "any", "sum", "average", "median"))
    rule_out(reading.stated[1:])
    if subject := _called_largest(reading):
        return _in_place(reading, subject, int(ordinals[0].value) if ordinals else 1, most)
    rule_out(ordinals, reading.how)
    worked = value(reading, reading.names, period_of(reading), "most" if most else "least")
    return verdict_on(reading, [Pair(sole(reading.stated), worked.amount)], worked)


def _called_largest(reading: TableReading) -> Name | Dated | None:
    """The row or the period that the claim calls the largest; None if it only gives the largest figure."""
    names = [name for name in reading.names if not reading.follows(name.start, "within")]
    plain = [name for name in names if not reading.text.startswith(("'", "’"), name.end)]
    if reading.says("own_peak") or not (names or reading.stated):
        return sole(reading.periods or [None])
    # "A was highest in 2020" may rank A among the rows, or 2020 among the years.
    rule_out(reading.periods and names and (not plain or reading.says("either_peak")))
    return sole(plain or names) if plain or not reading.stated else None


def _rival_rows(reading: TableReading, subject: Name) -> dict[str, Callable[[], Worked]]:
    """Each label of the subject's column, with a way to get its figure or, if the claim names none, its count."""
    others, period = [name for name in reading.names if name != subject], period_of(reading)
    rows = count_rows(reading, others).rows if reading.table.times or period == ALWAYS else reading.table.body
    require_whole(reading, rows)
    labels = dict.fromkeys(map(subject.column.cells.__getitem__, rows))
    require(*(name.column is not subject.column for name in others))
    require(reading.measure or (reading.says("by_number") and set(reading.nouns.values()) - {subject.column}))
    # Sums that the claim does not ask for may rank otherwise than the single rows or the averages that it means.
    require(len(rows) == len(labels) or reading.how or reading.says("by_number"))
    work = partial(value, period=period, how=reading.how) if reading.measure else count_rows
    return {label: partial(work, reading, [*others, subject._replace(cell=label)]) for label in labels}


def _rival_periods(reading: TableReading, shape: Period) -> dict[str, Callable[[], Worked]]:
    """Likewise for each period of this kind, such as each year."""
    periods = {own.cut_to(shape) for own in reading.index.periods if shape.cut_to(own) == shape}
    return {str(own): partial(value, reading, reading.names, own, reading.how) for own in sorted(periods)}


def _in_place(reading: TableReading, subject: Name | Dated, place: int, most: bool) -> Outcome:
    """The verdict on whether the subject has this place in the order."""
    text, language, name = reading.text, reading.language, reading.text[subject.start : subject.end]
    label = subject.cell if isinstance(subject, Name) else str(subject.period)
    works = _rival_rows(reading, subject) if isinstance(subject, Name) else _rival_periods(reading, subject.period)
    require(len(works) < _MOST_RIVALS)
    rivals = dict(attempts(lambda own: (own, works[own]()), works))
    order = sorted(rivals, key=lambda own: rivals[own].amount.value, reverse=most)
    require(label in rivals, len(order) > place, len(rivals) >= 0.95 * len(works))
    _require_clear(reading, {own: rivals[own] for own in order}, place)
    shown = {own: rivals[own] for own in (*order[: place + 2], label)}
    listed = ", ".join(f"{own} {numeral(worked.amount.value, language)}" for own, worked in shown.items())
    ranking = say(language, "exact_ranked", count=len(order), order=listed)
    rows = list(chain(*(own.rows[:2] for own in shown.values())))
    worked = rivals[label]._replace(working=f"{rivals[label].working}; {ranking}", rows=rows)
    if (other := order[place - 1]) == label:
        return verdict_on(reading, [Pair(figure, worked.amount) for figure in reading.stated], worked)
    require(name)
    standing = say(language, "exact_rank", name=name, other=other, place=order.index(label) + 1, count=len(order))
    mended = f"{text[: subject.start]}{other}{text[subject.end :]}" if not reading.stated and name == label else None
    return replace(contradicted(reading, standing, worked), disputed=(name,), mended=mended)


def _require_clear(reading: TableReading, order: dict[str, Worked], place: int) -> None:
    """Abstain on a tie, a row such as "Other" in front, mixed units, and the "largest" of figures below zero."""
    values, units, _ = zip(*(own.amount for own in order.values()), strict=True)
    rule_out(max(values) < 0, *map(said(None, "rest_row").match, list(order)[:place]))
    require(values.count(values[place - 1]) == 1, len(set(units)) == 1, min(values) >= 0 or reading.says("height"))
    require(reading.sure or reading.how or all(len(own.rows) == 1 for own in order.values()))
