"""Times of day: "8 p.m.", "20:00", "20:0" as records have it, "20 Uhr", "20 h 30" and "noon"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from critic_mcp.languages.cues import cue, wording
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import HOUR, PLAIN

_HALF_DAY = 12 * 3600


@lru_cache(maxsize=32)
def _clock_pattern(language: str) -> re.Pattern[str]:
    """Any number that could be an hour, with whatever marks it as one."""
    morning, evening, word, hours, at = (
        wording(f"clock_{name}", language) for name in ("morning", "evening", "word", "hours", "at")
    )
    return re.compile(
        rf"(?P<at>\b{at}\s)?(?<![\d:.,$€£])(?<![^\WT])(?P<hour>[01]?\d|2[0-4])"
        rf"(?:(?P<mark>[:.]|\s?{hours}\s?)(?P<minute>[0-5]\d|(?<=:)0)(?::(?P<second>[0-5]\d))?)?(?!\d|[:.,]\d)"
        rf"(?:\s?(?:(?P<morning>{morning})|(?P<evening>{evening})|(?P<word>{word})|(?P<hours>{hours}))(?!\w))?",
        re.I,
    )


def times(text: str, language: str) -> Iterator[Figure]:
    for name, seconds in (("clock_noon", _HALF_DAY), ("clock_midnight", 0)):
        for match in cue(name, language).finditer(text):
            yield Figure("time", *match.span(), match[0], value=Decimal(seconds), times=(seconds,))
    found = list(_clock_pattern(language).finditer(text))
    link = re.compile(rf"\s?[-–—]\s?|\s{wording('clock_until', language)}\s", re.I)
    counts_to_24 = any(match["minute"] and (int(match["hour"]) > 12 or match["hour"][0] == "0") for match in found)
    for place, match in enumerate(found):
        # The start of "9 to 11 am" takes its marks from the end.
        ends = [end for end in found[place + 1 : place + 2] if _linked(match, end, link)]
        starts = [start for start in found[max(0, place - 1) : place] if _linked(start, match, link)]
        paired = match["mark"] == ":" and any(other["mark"] == ":" for other in starts + ends)
        if not (paired or any(map(_is_marked, (match, *ends)))):
            continue
        readings = _readings(match, counts_to_24)
        if len(readings) > 1 and ends and len(closing := _readings(ends[0], counts_to_24)) == 1:
            readings = (min(readings, key=lambda seconds: (closing[0] - seconds - 1) % (2 * _HALF_DAY)),)
        start, unit = match.start("hour"), HOUR if match["hours"] or match["mark"] not in (None, ":", ".") else PLAIN
        written = text[start : match.end()]
        yield Figure("time", start, match.end(), written, value=Decimal(readings[0]), unit=unit, times=readings)


def _linked(start: re.Match[str], end: re.Match[str], link: re.Pattern[str]) -> bool:
    return bool(link.fullmatch(start.string, start.end(), end.start("hour")))


def _is_marked(match: re.Match[str]) -> bool:
    if match["morning"] or match["evening"] or match["word"] or (match["at"] and match["hours"]):
        return True
    # "3:0" on its own is a score.
    return bool(match["minute"]) and match["mark"] != "." and (match["minute"] != "0" or int(match["hour"]) > 5)


def _readings(match: re.Match[str], counts_to_24: bool) -> tuple[int, ...]:
    hour = int(match["hour"])
    seconds = hour % 24 * 3600 + int(match["minute"] or 0) * 60 + int(match["second"] or 0)
    if hour <= 12 and (match["morning"] or match["evening"]):
        return (seconds % _HALF_DAY + (_HALF_DAY if match["evening"] else 0),)
    if hour > 12 or counts_to_24 or match["hour"][0] == "0" or match["minute"] == "0" or match["second"]:
        return (seconds,)
    return seconds, (seconds + _HALF_DAY) % (2 * _HALF_DAY)
