"""Dates as people spell them."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.quantities.notation import alternatives, notation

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


@lru_cache(maxsize=32)
def _date_shapes(language: str) -> list[re.Pattern[str]]:
    month = rf"(?P<name>{alternatives(notation(language).months)})\b\.?"
    day, joiner = r"(?P<day>[0-3]?\d)<day_suffix>?", r"(?:<date_joiner>\s)?"
    year = r"(?P<year>\d{4})(?!\d|[.,]\d)"
    then_year = rf"\s?,?\s{joiner}{year}"
    shapes = (
        rf"{year}(?P<mark>[-/])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d)",
        rf"(?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<second>[0-3]?\d)(?P=mark){year}",
        rf"{year}\s?[年년]\s?(?P<month>[01]?\d)\s?[月월](?:\s?(?P<day>[0-3]?\d)\s?[日일])?",
        rf"{day}[\s-]{joiner}{month}(?:{then_year})?",
        rf"{month}\s{joiner}{day}(?![\w%]|[.,]\d{{3}}\b)(?:{then_year})?",
        rf"{month}{then_year}",
        rf"{year}-(?P<month>0[1-9]|(?<![01]\d-)1[0-2]|(?<=1[2-9]-)1[0-2])(?![\d-])",  # 2009-10 is two years.
    )
    return [compiled(rf"(?<![A-Za-z\d.]){shape}", None) for shape in shapes]


def find_dates(text: str, language: str) -> Iterator[tuple[int, int, tuple[Day, ...]]]:
    """Each date's span and readings. English 03/04/2021 has two readings, as its writers differ."""
    taken: set[int] = set()
    for pattern in _date_shapes(language):
        for match in pattern.finditer(text):
            valid = tuple(day for day in _days(match, language) if 1 <= day.month <= 12 and day.day <= 31)
            if valid and taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield match.start(), match.end() - match[0].endswith("."), valid


def _days(match: re.Match[str], language: str) -> list[Day]:
    parts = {name: value for name, value in match.groupdict().items() if value}
    year, name, written = int(parts.get("year", 0)), parts.get("name", ""), notation(language)
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return [Day(year, first, second)] * (not written.day_first or second > 12) + [Day(year, second, first)]
    if name.islower() and not year and cue("not_months", language).fullmatch(name):
        return []
    return [Day(year, written.months.get(name.lower(), int(parts.get("month", 0))), int(parts.get("day", 0)))]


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
        ago = cue("date_ago", language).fullmatch(text)
        span = ago and compiled(r"(?:(\d{1,4}) ?|<indefinite_article> )(.+)", language).fullmatch(
            ago[ago.lastindex or 0]
        )
        unit = span and notation(language).units.get(span[2].lower())
        if span and unit and unit.dimension == "duration":
            return timedelta(seconds=min(int(span[1] or 1) * float(unit.factor), _LONGEST_AGO.total_seconds()))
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
