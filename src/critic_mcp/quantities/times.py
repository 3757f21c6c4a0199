"""Times of day: "8 p.m.", "20:00", "20:0" as records have it, "20 Uhr", "20 h 30" and "noon"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from critic_mcp.languages.cues import compiled, cue
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import HOUR, PLAIN

_HALF_DAY = 12 * 3600
_CLOCK = (
    r"(?P<at>\b<clock_at>\s)?(?<![\d:.,$€£])(?<![^\WT])(?P<hour>[01]?\d|2[0-4])"
    r"(?:(?P<mark>[:.]|\s?<clock_hours>\s?)(?P<minute>[0-5]\d|(?<=:)0)(?::(?P<second>[0-5]\d))?)?(?!\d|[:.,]\d)"
    r"(?:\s?(?:(?P<morning><clock_morning>)|(?P<evening><clock_evening>)"
    r"|(?P<word><clock_word>)|(?P<hours><clock_hours>))(?!\w))?"
)
"""Any number that could be an hour, with whatever marks it as one."""
_SCORE = re.compile(r"(?<![-–])(?<![-–] )[0-5]:0(?!\d|\s?[-–]\s?\d\d?:)")
"""Like "3:0", unless it starts or ends a range."""


def times(text: str, language: str) -> Iterator[Figure]:
    """Each time of day in a text."""
    for name, seconds in (("clock_noon", _HALF_DAY), ("clock_midnight", 0)):
        for match in cue(name, language).finditer(text):
            yield Figure("time", *match.span(), match[0], value=Decimal(seconds), times=(seconds,))
    found = list(compiled(_CLOCK, language).finditer(text))
    ends = _range_ends(found, language)
    counts_to_24 = any(map(_is_on_a_24_hour_clock, found))
    for match in found:
        end = ends.get(match, match)
        if _is_a_time(match) or _is_a_time(end):  # The start of "9 to 11 am" takes its marks from the end.
            yield _time_of_day(match, end, counts_to_24)


def _range_ends(found: list[re.Match[str]], language: str) -> dict[re.Match[str], re.Match[str]]:
    """For each hour that starts a range, the one that ends it."""
    link = compiled(r"\s?[-–—]\s?|\s<clock_until>\s", language)
    return {start: end for start, end in pairwise(found) if link.fullmatch(end.string, start.end(), end.start("hour"))}


def _is_on_a_24_hour_clock(match: re.Match[str]) -> bool:
    return bool(match["minute"]) and (int(match["hour"]) > 12 or match["hour"][0] == "0")


def _time_of_day(match: re.Match[str], end: re.Match[str], counts_to_24: bool) -> Figure:
    """The time of day. Where it starts a range, the reading that comes last before the range's `end` is meant."""
    readings, closing = _clock_readings(match, counts_to_24), _clock_readings(end, counts_to_24)
    if len(closing) == 1:
        readings = (min(readings, key=lambda seconds: (closing[0] - seconds - 1) % (2 * _HALF_DAY)),)
    start, unit = match.start("hour"), HOUR if match["hours"] or match["mark"] not in (None, ":", ".") else PLAIN
    written = match.string[start : match.end()]
    return Figure("time", start, match.end(), written, value=Decimal(readings[0]), unit=unit, times=readings)


def _is_a_time(match: re.Match[str]) -> bool:
    """Whether a number is plainly a time of day."""
    has_words = any(match.group("morning", "evening", "word")) or all(match.group("at", "hours"))
    return has_words or (
        bool(match["minute"]) and match["mark"] != "." and not _SCORE.match(match.string, match.start("hour"))
    )


def _clock_readings(match: re.Match[str], counts_to_24: bool) -> tuple[int, ...]:
    """The seconds since midnight that a time may stand for: two, if nothing tells morning from evening."""
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    seconds = hour % 24 * 3600 + minute * 60 + second
    if hour <= 12 and any(match.group("morning", "evening")):
        return (seconds % _HALF_DAY + _HALF_DAY * bool(match["evening"]),)
    is_plain = any((hour > 12, counts_to_24, match["hour"][0] == "0", match["minute"] == "0", match["second"]))
    return (seconds,) if is_plain else (seconds, (seconds + _HALF_DAY) % (2 * _HALF_DAY))
