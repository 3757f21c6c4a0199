"""Years, quarters, months and days, as claims and tables name them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.languages.cues import cue
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import notation

ISO = re.compile(r"(1\d{3}|20\d\d)(?:-(0[1-9]|1[0-2])(?:-([0-3]\d)(?:[ T][\d:.+-]+Z?)?)?|\.0)?")
_YEAR = re.compile(r"(?<![^\W\d]|\d)(?:FY ?|CY ?)(\d{4}|\d\d)\b|(?<=_)((?:19|20)\d\d)\b|\b((?:19|20)\d\d)(?=_)")
_QUARTER = re.compile(r"(?<![^\W_])(?:[QT]([1-4])|([1-4])[QT])(?![^\W_])", re.I)
_JOINED = re.compile(r"[\s,_/-]*(?:(?:of|del?|du|des) )?")


class Period(NamedTuple):
    """The parts that were not given are 0."""

    year: int = 0
    quarter: int = 0
    month: int = 0
    day: int = 0

    def filled(self, other: "Period") -> "Period":
        """With the parts that it lacks taken from `other`."""
        return Period(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))

    def cut_to(self, other: "Period") -> "Period":
        """With only the parts that `other` has."""
        return Period(*(mine if theirs else 0 for mine, theirs in zip(self, other, strict=True)))

    def __str__(self) -> str:
        if self.quarter and not self.month:
            return f"Q{self.quarter} {self.year or ''}".strip()
        return "-".join(f"{part:02}" for part in (self.year, self.month, self.day) if part)


ALWAYS = Period()


class Dated(NamedTuple):
    start: int
    end: int
    period: Period


def of_day(year: int, month: int, day: int) -> Period:
    return Period(year, (month + 2) // 3, month, day)


@lru_cache(maxsize=4096)
def periods_in(text: str, language: str) -> tuple[Dated, ...]:
    """The periods that a text names. Neighbours such as "Q1" and "2025" are one."""
    found: list[Dated] = []
    parts = [*_years_and_days(text, language), *_quarters_and_months(text, language)]
    for new in sorted(parts, key=lambda part: (part.start, -part.end)):
        last = found[-1] if found else None
        if last and new.start < last.end:
            continue
        if last and _JOINED.fullmatch(text, last.end, new.start) and last.period.cut_to(new.period) == ALWAYS:
            found[-1] = Dated(last.start, new.end, last.period.filled(new.period))
        else:
            found.append(new)
    return tuple(found)


def as_period(label: str, language: str) -> Period | None:
    """The period that a label names, if it says nothing else."""
    if iso := ISO.fullmatch(label):
        year, month, day = (int(part or 0) for part in iso.groups())
        is_season = month and not day and month == (year + 1) % 100  # "2001-02"
        return None if is_season else of_day(year, month, day)
    found = periods_in(label, language) if len(label) <= 30 else ()
    return found[0].period if len(found) == 1 and found[0].end - found[0].start == len(label.rstrip(".")) else None


def _years_and_days(text: str, language: str) -> Iterator[Dated]:
    for figure in figures(text, language):
        if figure.kind == "year" and figure.bound == "exact":
            yield Dated(figure.start, figure.end, Period(int(figure.value)))
        elif figure.kind == "date" and len(set(figure.days)) == 1:
            yield Dated(figure.start, figure.end, of_day(*figure.days[0]))
    for match in _YEAR.finditer(text):
        year = int(match[1] or match[2] or match[3])
        yield Dated(*match.span(), Period(year if year > 99 else 2000 + year))


def _quarters_and_months(text: str, language: str) -> Iterator[Dated]:
    for match in _QUARTER.finditer(text):
        yield Dated(*match.span(), Period(quarter=int(match[1] or match[2])))
    for quarter in range(1, 5):
        for match in cue(f"exact_quarter_{quarter}", language).finditer(text):
            yield Dated(*match.span(), Period(quarter=quarter))
    months = notation(language).months
    for match in re.finditer(r"[^\W\d_]{3,}", text):
        # Many short names of months are ordinary words too: "may", "mar", "sept".
        if match[0].lower() in months and (match[0][0].isupper() or len(match[0]) > 3 or match[0] in ("mai", text)):
            yield Dated(*match.span(), of_day(0, months[match[0].lower()], 0))
