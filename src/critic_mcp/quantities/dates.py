"""Dates as people spell them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.quantities.notation import alternatives, notation, unit_of

_YEAR_FIRST = re.compile(r"(?P<year>\d{4})([-/]|\.(?=\d\d\.\d\d))(?P<month>\d\d?)\2(?P<day>\d\d?)(?:[ T]\d.*)?")
_YEAR_LAST = re.compile(  # 1.2.24 is more often a version.
    r"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)"
    r"(?P<day>\d\d?)([-/.])(?P<month>\d\d?|[^\W\d]{3,4})\2(?P<year>\d{4}|\d\d)(?:,? \d\d?:.*)?"
)
_IN_DIGITS = re.compile(r"(?<![A-Za-z\d.])(?:\d{4}[-/]\d\d?[-/]\d\d?(?!\d)|\d\d?[-/.]\d\d?[-/.]\d{4}(?!\d|[.,]\d))")
_AGO = r"(?:<ago_before> )?(?:(?P<count>\d{1,4}) ?|<indefinite_article> )(?P<unit>.+?)(?: <ago_after>)?"
_LONGEST_AGO = timedelta(days=36_500)


class Day(NamedTuple):
    """A date with the parts that were written; the others are 0."""

    year: int
    month: int
    day: int

    def iso(self) -> str:
        return "-".join(f"{part:02}" for part in self if part)

    def includes(self, other: "Day") -> bool:
        """Whether the other has every part that this one has."""
        return all(mine in (0, theirs) for mine, theirs in zip(self, other, strict=True))

    def differs(self, other: "Day") -> bool:
        """Whether they disagree in a part that both have."""
        return any(0 != mine != theirs != 0 for mine, theirs in zip(self, other, strict=True))


def date_readings(text: str) -> dict[str, date]:
    """Each reading of a text that is a date in digits, by the part that it puts first: "year", "day" or "month".

    03/04/2021 has two readings. A cell with only one proves the order of its column. A time of day is passed over.
    """
    if found := _YEAR_FIRST.fullmatch(text):
        return _if_valid("year", int(found["year"]), int(found["month"]), int(found["day"]))
    if not (found := _YEAR_LAST.fullmatch(text)):
        return {}
    year, first, second = _full_year(int(found["year"])), int(found["day"]), found["month"]
    if not second.isdigit():
        return _if_valid("day", year, max(notation(code).months.get(second.lower(), 0) for code in LANGUAGES), first)
    day_first, month_first = _if_valid("day", year, int(second), first), _if_valid("month", year, first, int(second))
    return day_first if day_first and found[2] == "." else month_first | day_first


def _full_year(year: int) -> int:
    return year if year > 99 else (year + 50) % 100 + 1950


def _if_valid(order: str, year: int, month: int, day: int) -> dict[str, date]:
    with suppress(ValueError):
        return {order: date(year, month, day)}
    return {}


@lru_cache(maxsize=32)
def _date_shapes(language: str) -> list[re.Pattern[str]]:
    month = rf"(?P<name>{alternatives(notation(language).months)})\b\.?"
    day, joiner = r"(?P<day>[0-3]?\d)(?:<ordinal_suffix>|\.)?", r"(?:<date_joiner>\s)?"
    year = r"(?P<year>\d{4})(?!\d|[.,]\d)"
    then_year = rf"\s?,?\s{joiner}{year}"
    shapes = (
        rf"{year}\s?[年년]\s?(?P<month>[01]?\d)\s?[月월](?:\s?(?P<day>[0-3]?\d)\s?[日일])?",
        rf"{day}[\s-]{joiner}{month}(?:{then_year})?",
        rf"{month}\s{joiner}{day}(?![\w%]|[.,]\d{{3}}\b)(?:{then_year})?",
        rf"{month}{then_year}",
        rf"{year}-(?P<month>0[1-9]|(?<![01]\d-)1[0-2]|(?<=1[2-9]-)1[0-2])(?![\d-])",  # 2009-10 is two years.
    )
    return [_IN_DIGITS, *(compiled(rf"(?<![A-Za-z\d.]){shape}", None) for shape in shapes)]


def find_dates(text: str, language: str) -> Iterator[tuple[int, int, tuple[Day, ...]]]:
    """Each date's span and readings. English 03/04/2021 has two readings, as its writers differ."""
    taken: set[int] = set()
    for pattern in _date_shapes(language):
        for match in pattern.finditer(text):
            days = _days_in_digits(match[0], language) if pattern is _IN_DIGITS else _named_day(match, language)
            if days and taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield match.start(), match.end() - match[0].endswith("."), days


def _days_in_digits(written: str, language: str) -> tuple[Day, ...]:
    readings = date_readings(written)
    meant = [readings["day"]] if "day" in readings and notation(language).day_first else readings.values()
    return tuple(Day(each.year, each.month, each.day) for each in meant)


def _named_day(match: re.Match[str], language: str) -> tuple[Day, ...]:
    parts = match.groupdict("0")
    name, month = parts.get("name", ""), int(parts.get("month", 0))
    day = Day(int(parts["year"]), notation(language).months.get(name.lower(), month), int(parts.get("day", 0)))
    is_a_word = name.islower() and not day.year and cue("not_months", language).fullmatch(name)
    return (day,) if 1 <= day.month <= 12 and day.day <= 31 and not is_a_word else ()


def read_date(text: str, language: str, now: datetime) -> str | None:
    """The ISO form of a text that is only a date, such as "Sep 1, 2026" or "2 hours ago"."""
    text = " ".join(text[:200].split())
    if (ago := _time_ago(text)) is not None:
        return (now - ago).date().isoformat()
    for start, _, readings in find_dates(text[:60], language):
        if start == 0 and readings[0].year:
            return readings[0].iso()
    return None


def _time_ago(text: str) -> timedelta | None:
    """How long ago a text such as "2 hours ago" means, in any language, as a search engine may answer in any."""
    if cue("last_day", None).fullmatch(text):
        return timedelta(days=1)
    for language in LANGUAGES:
        ago = compiled(_AGO, language).fullmatch(text)
        if ago and (unit := unit_of(ago["unit"], language)).dimension == "duration":
            return timedelta(seconds=min(int(ago["count"] or 1) * float(unit.factor), _LONGEST_AGO.total_seconds()))
    return None


def dateline(page: str, language: str) -> str | None:
    """The latest date that the top of a page gives as its own."""
    found = (
        readings[0].iso()
        for line in compiled(r"(?m)^\W{0,4}<dateline_label>\b(.{4,60})", None).findall(page[:2000])
        for _, _, readings in find_dates(line, language)
        if readings[0].year
    )
    return max(found, default=None)


def age_in_days(published: str, today: date) -> int:
    """The least age that an ISO date, which may lack its day, can have."""
    year, month, day = (*map(int, published.split("-")), 28, 28)[:3]
    return (today - date(max(year, 1), min(month, 12), 1)).days - day + 1
