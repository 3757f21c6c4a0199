"""Claims about the largest or the smallest: which row or period it is, and its figure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, Pair, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.reading import Name, Reading
from critic_mcp.checks.tables.scopes import can_combine, cite, how_of, periods_of, query_for, value
from critic_mcp.checks.wording import follows, said
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figures import figures
from critic_mcp.tables.periods import ALWAYS, Dated
from critic_mcp.tables.query import Group

_MOST_PERIODS = 400


class _Field(NamedTuple):
    """All that are ranked, the claim's subject among them, and where the claim names it."""

    groups: list[Group]
    label: str
    subject: Name | Dated
    amount: Amount | None


def extreme(reading: Reading) -> Outcome | None:
    place, most = _take_ordinal(reading), reading.says("most")
    headers = [header.column.header for header in reading.measure]
    is_plain = most != reading.says("least") and not any(map(cue("table_rank", None).search, headers))
    if (
        not is_plain
        or len(reading.stated) > 1
        or not reading.is_explained("most", "least", "any", "sum", "average", "median")
    ):
        return None
    subject = _subject(reading)
    if isinstance(subject, Name):
        return _ranked(reading, _rows(reading, subject), place, most)
    if subject:
        return _ranked(reading, _periods(reading, subject), place, most)
    periods = periods_of(reading)
    is_value = reading.stated and periods is not None and place == 1 and not how_of(reading)
    worked = value(reading, reading.names, periods or [], "max" if most else "min") if is_value else None
    if not worked or len(worked.rows) < 2:
        return None
    return rule(
        reading.claim,
        [Pair(reading.stated[0], worked.amount)],
        worked.working,
        cite(reading, worked),
        sure=reading.sure,
    )


def _take_ordinal(reading: Reading) -> int:
    """The 2 of "second-highest"; otherwise 1."""
    text, language = reading.claim.text, reading.claim.language
    for figure in (figure for figure in figures(text, language) if figure.kind == "ordinal"):
        if any(said(name, language).match(reading.wording.rest, figure.end + 1) for name in ("most", "least")):
            reading.wording.remove(figure.start, figure.end)
            return int(figure.value)
    return 1


def _subject(reading: Reading) -> Name | Dated | None:
    """The row or the period that the claim calls the largest. "A was highest in 2020" may mean either."""
    text, language = reading.claim.text, reading.claim.language
    dated = [one for one in reading.periods if one.start >= 0]
    names = [name for name in reading.names if not follows("within", text, name.start, language)]
    owned = [name for name in names if re.match(r"['’]", text[name.end :])]
    names = [name for name in names if name not in owned] or names  # "Nigeria was Africa's largest"
    if reading.says("own_peak") or (not names and not reading.stated):
        return dated[0] if len(reading.periods) == 1 == len(dated) else None
    is_unclear = (dated or reading.stated) and (names == owned or reading.says("either_peak"))
    return names[0] if len(names) == 1 and not is_unclear else None


def _rows(reading: Reading, subject: Name) -> _Field | None:
    """The labels of the subject's column, each with its figure or, if the claim names no measure, its count."""
    how, periods = how_of(reading), periods_of(reading)
    is_count = not reading.measure and reading.says("by_number") and set(reading.nouns.values()) - {subject.column}
    others = [name for name in reading.names if name != subject]
    query = query_for(reading, "count" if is_count else how or "sum", others, periods or [])
    if not query or periods is None or any(name.column is subject.column for name in others):
        return None
    groups = query._replace(by=subject.column).run()
    rows = sorted(row for group in groups for row in group.rows)
    each = len(rows) == len(groups) and query.column
    if not rows or not can_combine(
        reading, query._replace(by=subject.column, how="max" if each else query.how), rows, how, bool(periods)
    ):
        return None
    # Sums that the claim does not ask for may rank otherwise than the single rows or the averages that it means.
    if not (each or how or is_count or (reading.sure and reading.says("by_number"))):
        return None
    own = None if is_count else value(reading, reading.names, periods, how)
    return _Field(groups, subject.cell, subject, own.amount if own else None)


def _periods(reading: Reading, subject: Dated) -> _Field | None:
    """Each period of the subject's kind, such as each year, with its figure."""
    shape = subject.period
    known = [header.period for header in reading.measure] + [
        p for own in reading.index.times for p in own.periods.values()
    ]
    periods = sorted({period.cut_to(shape) for period in known if shape.cut_to(period) == shape} - {ALWAYS})
    found = {period: value(reading, reading.names, [period], how_of(reading)) for period in periods[:_MOST_PERIODS]}
    worked = {period: own for period, own in found.items() if own}
    is_summed = not how_of(reading) and any(len(own.rows) > 1 for own in worked.values())
    if shape not in worked or len(worked) < 0.95 * len(periods) or (is_summed and not reading.sure):
        return None
    groups = [Group(str(period), own.amount.value, own.rows) for period, own in worked.items()]
    return _Field(groups, str(shape), subject, worked[shape].amount)


def _ranked(reading: Reading, field: _Field | None, place: int, most: bool) -> Outcome | None:
    order = (
        sorted((g for g in field.groups if g.value is not None), key=lambda g: g.value or 0, reverse=most)
        if field
        else []
    )
    labels, values = [group.label.lower() for group in order], [group.value or Decimal(0) for group in order]
    if (
        not field
        or field.label.lower() not in labels
        or len(order) <= place
        or not _is_clear(reading, order, values, place)
    ):
        return None
    claim, language, own = reading.claim, reading.claim.language, labels.index(field.label.lower())
    listed = ", ".join(f"{group.label} {shown(group.value or Decimal(0), language)}" for group in order[: place + 2])
    about = ", ".join(
        (
            *(header.column.header for header in reading.measure if len(reading.measure) == 1),
            *(str(d.period) for d in reading.periods if d != field.subject),
        )
    )
    working = f"{about} {say(language, 'exact_ranked', count=len(order), order=listed)}".strip()
    rows = [row for group in (order[own], *order[: place + 1]) for row in group.rows[:3]]
    cited = tuple(reading.found.cite(list(dict.fromkeys(rows)), [header.column for header in reading.measure]))
    if own + 1 == place:
        pairs = [Pair(figure, field.amount or Amount(values[own])) for figure in reading.stated]
        return rule(claim, pairs, working, cited, sure=reading.sure)
    return _other_leads(
        reading,
        field,
        order[place - 1].label,
        (own + 1, len(order)),
        Outcome("contradicted", say(language, "exact_contradicted"), working, cited),
    )


def _is_clear(reading: Reading, order: Sequence[Group], values: Sequence[Decimal], place: int) -> bool:
    """Not with a tie, with a row such as "Other" in front, or with the "largest" of figures below zero."""
    is_rest = any(said("rest_row", None).match(group.label) for group in order[:place])
    is_size = min(values) < 0 and not reading.says("height")
    return values.count(values[place - 1]) == 1 and not is_rest and not is_size


def _other_leads(
    reading: Reading, field: _Field, other: str, standing: tuple[int, int], outcome: Outcome
) -> Outcome | None:
    text, (start, end) = reading.claim.text, field.subject[:2]
    name = text[start:end] or field.label
    correction = say(reading.claim.language, "exact_rank", name=name, other=other, place=standing[0], count=standing[1])
    mended = text[:start] + other + text[end:] if name == field.label and start >= 0 and not reading.stated else None
    return replace(outcome, correction=correction, disputed=(name,), mended=mended) if reading.sure else None
