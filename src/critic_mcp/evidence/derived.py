"""Figures that a passage implies without writing them: the same amount in another unit, and "last Tuesday"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import chain, product
from operator import attrgetter

from babel import dates

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.catalog import written_in
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.tokens import tokens
from critic_mcp.quantities.compare import ROUNDING, convert, holds
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures, period_name
from critic_mcp.quantities.notation import PLAIN, notation

_sort = attrgetter("unit.dimension", "per_year", "bound")
_CENTURY_SECONDS = 3_155_760_000
_DATELINE = 300
"""How far into a source its own date may stand."""
_NAMED = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}
"""The periods that words such as "last year" may name, in days."""


def is_implied(stated: Figure, claim: str, language: str, passage: Passage) -> bool:
    """Whether the claim's figure can be worked out from the passage, with the date of its source."""
    if stated.kind in ("date", "year"):
        return any(holds(Figure("date", 0, 0, "", days=(day,)), stated) for day in _dates_implied(passage))
    whole = next((own for own in _joined(figures(claim, language)) if own.start <= stated.start < own.end), stated)
    return any(_is_converted(found, whole) for found in _joined(figures(passage.text, passage.language)))


@cache
def weekdays(language: str) -> dict[str, int]:
    return {name.lower(): number for number, name in dates.get_day_names(locale=written_in(language)).items()}


def _joined(found: Sequence[Figure]) -> list[Figure]:
    """The measures among the figures, with "5 feet 11 inches" or "1 hour and 30 minutes" as one."""
    joined: list[Figure] = []
    for figure in (figure for figure in found if figure.kind == "amount" and figure.unit != PLAIN):
        last = joined[-1] if joined else figure
        smaller = last.unit.dimension == figure.unit.dimension and figure.value * figure.unit.factor < last.unit.factor
        if smaller and 0 < figure.start - last.end <= len(" and "):
            value = joined.pop().value * last.unit.factor / figure.unit.factor + figure.value
            figure = replace(figure, start=last.start, value=value, upper=value)
        joined.append(figure)
    return joined


def _is_converted(found: Figure, stated: Figure) -> bool:
    """Whether `stated` is `found` in another unit, rounded to its last digit that is not a zero."""
    if _sort(found) != _sort(stated) or found.unit == stated.unit or found.bound == "range":
        return holds(found, stated)
    exact = convert(found.value, found.unit, stated.unit)
    slack = min(Decimal(1).scaleb(int(stated.value.normalize().as_tuple().exponent)) / 2, abs(exact) * ROUNDING)
    binary = found.unit.dimension == "digital" and stated.value in (found.value * 1024, found.value / 1024)
    return abs(exact - stated.value) <= slack or (binary and abs(exact / stated.value - 1) < ROUNDING)


def _dates_implied(passage: Passage) -> Iterator[Day]:
    """The dates that its words mean if it was written on its source's date, or on one in its headings or dateline."""
    source, language = passage.source, passage.language
    lines = source.published or "", passage.setting, source.text[: min(_DATELINE, passage.end)]
    for year, month, day in (written for line in lines for written in _first_date(line, language)):
        today = date(year, month, 1) + timedelta((day or 15) - 1)
        meant = chain(_by_distance(passage.text, language, today), _by_name(passage.text, language, today))
        yield from (found for found in meant if day or not found.day)


def _first_date(line: str, language: str) -> Sequence[Day]:
    return next((f.days for f in figures(line, language) if f.days and 200 < f.days[0].year < 9000), ())


def _by_distance(text: str, language: str, today: date) -> Iterator[Day]:
    """The dates that "last month" and "three years ago" stand for, with only the parts that they give."""
    for (period, length), (steps, which) in product(_NAMED.items(), enumerate(("last", "this", "next"), -1)):
        words = cue(f"{which}_day" if period == "day" else f"{which}_period", language).pattern
        if re.search(words.replace("§", period_name(period, language)), text, re.I):
            yield _moved(today, steps * length, length)
    for figure in figures(text, language):
        if length := _unit_ago(text, figure, language):
            yield _moved(today, -float(figure.value) * length, length)


def _by_name(text: str, language: str, today: date) -> Iterator[Day]:
    """The dates that "Tuesday", "January" and "2 December" may stand for."""
    for day in (day for figure in figures(text, language) for day in figure.days if not day.year):
        yield from _with_year(day, today)
    for word in tokens(text):
        if word in weekdays(language):  # The one just past, or the one to come.
            ahead = (weekdays(language)[word] - today.weekday()) % 7
            yield from (_moved(today, ahead, 1), _moved(today, ahead - 7, 1))
        elif len(word) > 3 and word in notation(language).months:
            yield from _with_year(Day(0, notation(language).months[word], 0), today)


def _unit_ago(text: str, figure: Figure, language: str) -> float:
    """The days in one unit of a figure such as "three years ago"; 0 for any other figure."""
    if figure.unit.dimension != "duration" or abs(figure.value) * figure.unit.factor > _CENTURY_SECONDS:
        return 0
    before = re.search(rf"{wording('ago_before', language)} $", text[: figure.start], re.I)
    return float(figure.unit.factor) / 86_400 if before or cue("ago_after", language).match(text, figure.end + 1) else 0


def _moved(today: date, days: float, precision: float) -> Day:
    """The date so many days on, given to the day only if `precision` is a day, and to the month if under a year."""
    months = today.year * 12 + today.month - 1 + round(days / _NAMED["month"])
    if precision > _NAMED["week"]:
        return Day(months // 12, months % 12 + 1 if precision < 365 else 0, 0)
    moved = today + timedelta(round(days))
    return Day(moved.year, moved.month, moved.day if precision <= 1 else 0)


def _with_year(day: Day, today: date) -> set[Day]:
    """A day or month that has no year, in this year and in the nearest."""
    return {day._replace(year=today.year + shift) for shift in (0, round((today.month - day.month) / 12))}
