"""A date with its day of the week: "Friday, 1 March 2024"."""

import re
from datetime import date
from functools import lru_cache

from babel import Locale, dates

from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.languages.detection import base
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures

_GREGORIAN = 1753
"""Britain's calendar was Julian until the year before. Some others' were until 1923."""


def check(claim: Claim, material: Material) -> Outcome | None:
    for figure in figures(claim.text, claim.language):
        named = _weekday_beside(claim.text, figure, claim.language) if _calendar_days(figure) else None
        if named and (outcome := _outcome(claim, figure, named)):
            return outcome
    return None


def _outcome(claim: Claim, figure: Figure, named: re.Match[str]) -> Outcome | None:
    text, language, days = claim.text, claim.language, _calendar_days(figure)
    stated, (weekday, names) = named[1], _weekdays(base(language))[named[1].lower()]
    found, right = names[days[0].weekday()], {day.weekday() == weekday for day in days}
    working = say(language, "exact_weekday", date=days[0].isoformat(), weekday=found)
    if right == {False} and not said("julian", language).search(text):
        mended = text[: named.start(1)] + found + text[named.end(1) :] if len(days) == 1 else None
        correction = say(language, "stated_found", stated=stated, found=found)
        return Outcome("contradicted", f"{working}.", working, (), correction, (stated,), mended)
    rest = (text[: figure.start] + text[named.end() :]).strip(" .")
    says_no_more = named.start() >= figure.end and (not rest or said("definite", language).fullmatch(rest))
    is_sure = right == {True} and says_no_more and said("verb", language).search(named[0])
    return Outcome("verified", f"{working}.", working) if is_sure else None


def _calendar_days(figure: Figure) -> list[date]:
    try:
        return [date(*day) for day in figure.days if day.year >= _GREGORIAN]
    except ValueError:
        return []


def _weekday_beside(text: str, figure: Figure, language: str) -> re.Match[str] | None:
    day = f"({'|'.join(sorted(_weekdays(base(language)), key=len, reverse=True))})"
    the, falls = said("definite", language).pattern, said("falls_on", language).pattern
    before = re.compile(rf"(?<![\w–-]){day}\.?(?:,? (?:{the} )?| \()$", re.I).search(text, 0, figure.start)
    after = re.compile(rf"(?: \(|,? {falls} ){day}(?=[).,;]|$)", re.I).match(text, figure.end)
    return before or after


@lru_cache(maxsize=8)
def _weekdays(language: str) -> dict[str, tuple[int, list[str]]]:
    """Each name of a weekday, with its number and the week's names in the same style."""
    found: dict[str, tuple[int, list[str]]] = {}
    for code in ("en", language if language in LANGUAGES else "en"):
        # Short names are ordinary words in most languages: "mar", "so", "die".
        for width in ("abbreviated", "wide") if code == "en" else ("wide",):
            week = dates.get_day_names(width, locale=Locale(code))
            names = [week[number] for number in range(7)]
            found |= {name.lower(): (number, names) for number, name in enumerate(names)}
    return found
