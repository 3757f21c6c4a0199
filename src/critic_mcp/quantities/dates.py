"""Dates as people spell them."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.quantities.notation import alternatives, notation

_AGO = re.compile(
    r"(?:hace )?(\d{1,4}|an?|una?) (min|hour|hora|day|día|week|semana|month|mes|year|año)\w*(?: ago)?", re.I
)
_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "hora": 1 / 24, "day": 1, "día": 1, "week": 7, "semana": 7}
_DAYS |= {"month": 30, "mes": 30, "year": 365, "año": 365}
_DATELINE = re.compile(
    r"^\W{0,4}(?:last )?(?:published|updated|posted|date|publicado|actualizado|fecha)\b(.{4,60})", re.I | re.M
)


class Day(NamedTuple):
    """A date with the parts that were written; the others are 0."""

    year: int
    month: int
    day: int

    def iso(self) -> str:
        return "-".join(f"{part:02}" for part in self if part)


@lru_cache(maxsize=32)
def _patterns(language: str) -> list[re.Pattern[str]]:
    month = rf"(?P<name>{alternatives(notation(language).months)})\b\.?"
    day = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|º|er|\.)?"
    year = r"(?P<year>\d{4})(?!\d|[.,]\d)"
    then_year = rf"\s?,?\s(?:of\s|del?\s)?{year}"
    shapes = (
        rf"{year}(?P<mark>[-/])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d)",
        rf"(?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<second>[0-3]?\d)(?P=mark){year}",
        rf"{year}\s?[年년]\s?(?P<month>[01]?\d)\s?[月월](?:\s?(?P<day>[0-3]?\d)\s?[日일])?",
        rf"{day}[\s-](?:of\s|de\s)?{month}(?:{then_year})?",
        rf"{month}\s(?:the\s)?{day}(?![\w%]|[.,]\d{{3}}\b)(?:{then_year})?",
        rf"{month}{then_year}",
        rf"{year}-(?P<month>0[1-9]|(?<![01]\d-)1[0-2]|(?<=1[2-9]-)1[0-2])(?![\d-])",  # 2009-10 is two years.
    )
    return [re.compile(rf"(?<![A-Za-z\d.]){shape}", re.I) for shape in shapes]


def find_dates(text: str, language: str) -> Iterator[tuple[int, int, tuple[Day, ...]]]:
    """Each date's span and readings. English 03/04/2021 has two readings, as its writers differ."""
    written = notation(language)
    taken: set[int] = set()
    for pattern in _patterns(language):
        for match in pattern.finditer(text):
            parts = {name: value for name, value in match.groupdict().items() if value}
            if taken.intersection(range(*match.span())) or (
                parts.get("name") in ("may", "march") and "year" not in parts
            ):
                continue
            year = int(parts.get("year", 0))
            if "first" in parts:
                first, second = int(parts["first"]), int(parts["second"])
                readings = [Day(year, second, first)]
                if not written.day_first or second > 12:
                    readings.insert(0, Day(year, first, second))
            else:
                month = written.months.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
                readings = [Day(year, month, int(parts.get("day", 0)))]
            if valid := tuple(day for day in readings if 1 <= day.month <= 12 and day.day <= 31):
                taken.update(range(*match.span()))
                yield match.start(), match.end() - match[0].endswith("."), valid


def read_date(text: str, language: str, now: datetime) -> str | None:
    """The ISO form of a text that is only a date, such as "Sep 1, 2026" or "2 hours ago"."""
    text = text.strip()
    if (ago := _AGO.fullmatch(text)) and re.search("ago$|^hace", text, re.I):
        days = _DAYS[ago[2].lower()] * (int(ago[1]) if ago[1].isdigit() else 1)
        return (now - timedelta(days=min(days, 36_500))).date().isoformat()
    if text.lower() in ("yesterday", "ayer"):
        return (now.date() - timedelta(days=1)).isoformat()
    for start, _, readings in find_dates(text[:60], language):
        if start == 0 and readings[0].year:
            return readings[0].iso()
    return None


def dateline(page: str, language: str) -> str | None:
    """The latest date that the top of a page gives as its own."""
    found = (
        readings[0].iso()
        for line in _DATELINE.findall(page[:2000])
        for _, _, readings in find_dates(line, language)
        if readings[0].year
    )
    return max(found, default=None)


def age_in_days(published: str, today: date) -> int:
    """The least age that an ISO date, which may lack its day, can have."""
    year, month, day = (*map(int, published.split("-")), 28, 28)[:3]
    return (today - date(max(year, 1), min(month, 12), 1)).days - day + 1
