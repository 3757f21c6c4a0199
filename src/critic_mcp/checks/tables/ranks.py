"""Claims about the largest or the smallest: which row or period it is, and its figure."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, Pair, numeral
from critic_mcp.checks.model import Outcome, UnsureError, require, rule_out, sole
from critic_mcp.checks.tables import scopes
from critic_mcp.checks.tables.index import Name
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.scopes import Worked, how_of, periods_of, value, verdict_on
from critic_mcp.checks.wording import precedes, said
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figures import figures
from critic_mcp.tables.periods import Dated

_MOST_PERIODS = 400


class _Rival(NamedTuple):
    value: Decimal
    label: str
    rows: Sequence[int]


def extreme(reading: TableReading) -> Outcome:
    place, most = _take_ordinal(reading), reading.says("most")
    require(most != reading.says("least"), reading.is_explained("most", "least", "any", "sum", "average", "median"))
    rule_out(reading.stated[1:], *(cue("table_rank", None).search(own.column.header) for own in reading.measure))
    if subject := _subject(reading):
        return _ranked(reading, subject, place, most)
    rule_out(place > 1, how_of(reading))
    worked = value(reading, reading.names, periods_of(reading), "max" if most else "min")
    return verdict_on(reading, [Pair(sole(reading.stated), worked.amount)], worked)


def _take_ordinal(reading: TableReading) -> int:
    """The 2 of "second-highest"; otherwise 1."""
    for figure in (figure for figure in figures(reading.claim.text, reading.language) if figure.kind == "ordinal"):
        if any(precedes(name, reading.claim.text, figure.end, reading.language) for name in ("most", "least")):
            reading.wording.remove(figure.start, figure.end)
            return int(figure.value)
    return 1


def _subject(reading: TableReading) -> Name | Dated | None:
    """The row or the period that the claim calls the largest; None if it only gives the largest figure."""
    names = [name for name in reading.names if not reading.follows(name.start, "within")]
    plain = [name for name in names if not reading.claim.text.startswith(("'", "’"), name.end)]
    if reading.says("own_peak") or not (names or reading.stated):
        return sole(reading.periods) if reading.periods else None
    # "A was highest in 2020" may rank A among the rows, or 2020 among the years.
    rule_out(reading.periods and names and (not plain or reading.says("either_peak")))
    return sole(plain or names) if plain or not reading.stated else None


def _rival_rows(reading: TableReading, subject: Name) -> list[_Rival]:
    """Each label of the subject's column with its figure or, if the claim names no measure, with its count."""
    how, others = how_of(reading), [name for name in reading.names if name != subject]
    query = scopes.query_for(reading, (how or "sum") if reading.measure else "count", others, periods_of(reading))
    groups = query._replace(by=subject.column).run()
    rows = sorted(row for group in groups for row in group.rows)
    if not reading.measure:
        require(reading.says("by_number"), set(reading.nouns.values()) - {subject.column})
        scopes.require_whole(reading, rows)
    else:
        is_each = len(rows) == len(groups)
        scopes.require_alike(
            reading, query._replace(by=subject.column, how="max" if is_each else query.how), rows, is_asked=bool(how)
        )
        # Sums that the claim does not ask for may rank otherwise than the single rows or the averages that it means.
        require(is_each or how or (reading.sure and reading.says("by_number")))
    rule_out(subject.column in [name.column for name in others])
    return [_Rival(group.value, group.label, group.rows) for group in groups if group.value is not None]


def _rival_periods(reading: TableReading, subject: Dated) -> list[_Rival]:
    """Each period of the subject's kind, such as each year, with its figure."""
    shape, how, found = subject.period, how_of(reading), []
    known = {header.period for header in reading.measure}.union(*(own.periods.values() for own in reading.table.times))
    periods = sorted({period.cut_to(shape) for period in known if shape.cut_to(period) == shape})
    for period in periods[:_MOST_PERIODS]:
        with suppress(UnsureError):
            worked = value(reading, reading.names, [period], how)
            found.append(_Rival(worked.amount.value, str(period), worked.rows))
    require(len(found) >= 0.95 * len(periods), reading.sure or how or all(len(own.rows) == 1 for own in found))
    return found


def _ranked(reading: TableReading, subject: Name | Dated, place: int, most: bool) -> Outcome:
    if isinstance(subject, Name):
        label, order = subject.cell, sorted(_rival_rows(reading, subject), reverse=most)
    else:
        label, order = str(subject.period), sorted(_rival_periods(reading, subject), reverse=most)
    own = sole([number for number, rival in enumerate(order) if rival.label.lower() == label.lower()])
    _require_clear(reading, order, place)
    worked = _standings(reading, subject, [*order[: place + 2], order[own]], len(order))
    if own + 1 != place:
        return _other_leads(reading, subject, worked, other=order[place - 1].label, place=own + 1, count=len(order))
    periods, how = periods_of(reading), how_of(reading)
    pairs = [Pair(figure, value(reading, reading.names, periods, how).amount) for figure in reading.stated]
    return verdict_on(reading, pairs, worked)


def _standings(reading: TableReading, subject: Name | Dated, rivals: list[_Rival], count: int) -> Worked:
    """The first few in order, and the claim's subject."""
    language, columns = reading.language, [header.column for header in reading.measure]
    listed = ", ".join(dict.fromkeys(f"{rival.label} {numeral(rival.value, language)}" for rival in rivals))
    names, periods = [n for n in reading.names if n != subject], [d.period for d in reading.periods if d != subject]
    about = scopes.caption(" ".join(reading.measure[0].words) if columns else "", names, periods)
    rows = list(dict.fromkeys(row for rival in rivals for row in rival.rows[:2]))
    working = f"{about}: {say(language, 'exact_ranked', count=count, order=listed)}".removeprefix(": ")
    return Worked(Amount(rivals[-1].value), working, reading.found.cite(rows, columns))


def _require_clear(reading: TableReading, order: list[_Rival], place: int) -> None:
    """Abstain on a tie, on a row such as "Other" in front, and on the "largest" of figures below zero."""
    values = [rival.value for rival in order]
    require(len(order) > place, min(values) >= 0 or reading.says("height"))
    rule_out(values.count(values[place - 1]) > 1, *(said("rest_row", None).match(own.label) for own in order[:place]))


def _other_leads(reading: TableReading, subject: Name | Dated, worked: Worked, **standing: object) -> Outcome:
    require(reading.sure, subject.end)
    text, (start, end) = reading.claim.text, subject[:2]
    correction = say(reading.language, "exact_rank", name=text[start:end], **standing)
    is_plain = not reading.stated and (isinstance(subject, Name) or text[start:end].isdigit())
    mended = f"{text[:start]}{standing['other']}{text[end:]}" if is_plain else None
    explanation = say(reading.language, "exact_contradicted")
    return Outcome(
        "contradicted", explanation, worked.working, tuple(worked.cited), correction, (text[start:end],), mended
    )
