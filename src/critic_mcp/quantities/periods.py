"""Years, quarters, months and days, as claims and tables name them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from critic_mcp.languages.cues import compiled
from critic_mcp.languages.tokens import ONLY_LETTERS
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import alternatives, locale_of, notation
from critic_mcp.quantities.spelled import ordinal_words

ISO = re.compile(r"(1\d{3}|20\d\d)(?:-(0[1-9]|1[0-2])(?:-([0-3]\d)(?:[ T][\d:.+-]+Z?)?)?|\.0)?")
_FISCAL_YEAR = re.compile(r"\b[FC]Y ?(?:20)?(\d\d)\b")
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
        return Period(*(theirs and mine for mine, theirs in zip(self, other, strict=True)))

    def __str__(self) -> str:
        if self.quarter and not self.month:
            return f"Q{self.quarter} {self.year or ''}".strip()
        return "-".join(map("{:02}".format, filter(None, (self.year, self.month, self.day))))


ALWAYS = Period()


class Dated(NamedTuple):
    start: int
    end: int
    period: Period


def _of_day(year: int, month: int, day: int) -> Period:
    return Period(year, (month + 2) // 3, month, day)


@lru_cache(maxsize=4096)
def periods_in(text: str, language: str) -> tuple[Dated, ...]:
    """The periods that a text names. Neighbours such as "Q1" and "2025" are one."""
    found = [Dated(0, 0, Period(1, 1, 1, 1))]  # Nothing joins this one, since it has every part.
    parts = [*_years_and_days(text, language), *_quarters_and_months(text, language)]
    for new in sorted(parts, key=lambda part: (part.start, -part.end)):
        last = found[-1]
        if _JOINED.fullmatch(text[last.end : new.start]) and last.period.cut_to(new.period) == ALWAYS:
            found[-1] = Dated(last.start, max(last.end, new.end), last.period.filled(new.period))
        elif new.start >= last.end:
            found.append(new)
    return tuple(found[1:])


def as_period(label: str, language: str) -> Period:
    """The period that a label names, if it says nothing else; otherwise ALWAYS."""
    if iso := ISO.fullmatch(label):
        year, month, day = map(int, iso.groups("0"))
        is_season = (month or -1, day) == ((year + 1) % 100, 0)  # "2001-02"
        return ALWAYS if is_season else _of_day(year, month, day)
    found = periods_in(label[:30], language)
    return next((own.period for own in found if own.end - own.start == len(label.rstrip("."))), ALWAYS)


def _years_and_days(text: str, language: str) -> Iterator[Dated]:
    for figure in figures(text, language):
        if (figure.kind, figure.bound) == ("year", "exact"):
            yield Dated(figure.start, figure.end, Period(int(figure.value)))
        elif len(set(figure.days)) == 1:
            yield Dated(figure.start, figure.end, _of_day(*figure.days[0]))
    yield from (Dated(*match.span(), Period(2000 + int(match[1]))) for match in _FISCAL_YEAR.finditer(text))


@lru_cache(maxsize=128)
def _quarter(number: int, language: str) -> re.Pattern[str]:
    """Matches "Q1", "1st quarter", "first-quarter" and "1. Quartals"."""
    names = {locale_of(code).quarters["format"]["wide"][number].split()[-1] for code in ("en", language)}
    rank = rf"{alternatives(ordinal_words(number, language))}|{number}(?:<ordinal_suffix>|\.)"
    return compiled(rf"\b(?:[QT]{number}|{number}[QT]|(?:{rank})[ -](?:{alternatives(names)})s?)\b", language)


def _quarters_and_months(text: str, language: str) -> Iterator[Dated]:
    for quarter in range(1, 5):
        yield from (
            Dated(*match.span(), Period(quarter=quarter)) for match in _quarter(quarter, language).finditer(text)
        )
    months = notation(language).months
    for word in ONLY_LETTERS.finditer(text):
        # Many short names of months are ordinary words too: "may", "mar".
        if word[0].lower() in months and any((word[0].istitle(), len(word[0]) > 3, word[0] in ("mai", text))):
            yield Dated(*word.span(), _of_day(0, months[word[0].lower()], 0))
