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


def times(text: str, language: str) -> Iterator[Figure]:
    """Each time of day in a text."""
    for name, seconds in (("clock_noon", _HALF_DAY), ("clock_midnight", 0)):
        for match in cue(name, language).finditer(text):
            yield Figure("time", *match.span(), match[0], value=Decimal(seconds), times=(seconds,))
    found = list(compiled(_CLOCK, language).finditer(text))
    ends = _range_ends(found, language)
    paired = {match for pair in ends.items() if pair[0]["mark"] == pair[1]["mark"] == ":" for match in pair}
    counts_to_24 = any(map(_is_on_a_24_hour_clock, found))
    for match in found:
        # The start of "9 to 11 am" takes its marks from the end.
        if match in paired or any(map(_is_marked, (match, ends.get(match, match)))):
            yield _time(match, ends.get(match, match), counts_to_24)


def _range_ends(found: list[re.Match[str]], language: str) -> dict[re.Match[str], re.Match[str]]:
    """For each hour that starts a range, the one that ends it."""
    link = compiled(r"\s?[-–—]\s?|\s<clock_until>\s", language)
    return {start: end for start, end in pairwise(found) if link.fullmatch(end.string, start.end(), end.start("hour"))}


def _is_on_a_24_hour_clock(match: re.Match[str]) -> bool:
    return bool(match["minute"]) and (int(match["hour"]) > 12 or match["hour"][0] == "0")


def _time(match: re.Match[str], end: re.Match[str], counts_to_24: bool) -> Figure:
    """The time of day. Where it starts a range, the reading that comes last before the range's `end` is meant."""
    readings, closing = _readings(match, counts_to_24), _readings(end, counts_to_24)
    if len(closing) == 1:
        readings = (min(readings, key=lambda seconds: (closing[0] - seconds - 1) % (2 * _HALF_DAY)),)
    start, unit = match.start("hour"), HOUR if match["hours"] or match["mark"] not in (None, ":", ".") else PLAIN
    written = match.string[start : match.end()]
    return Figure("time", start, match.end(), written, value=Decimal(readings[0]), unit=unit, times=readings)


def _is_marked(match: re.Match[str]) -> bool:
    if match["morning"] or match["evening"] or match["word"] or (match["at"] and match["hours"]):
        return True
    # "3:0" on its own is a score.
    return bool(match["minute"]) and match["mark"] != "." and (match["minute"] != "0" or int(match["hour"]) > 5)


def _readings(match: re.Match[str], counts_to_24: bool) -> tuple[int, ...]:
    """The seconds since midnight that a time may stand for: two, if nothing tells morning from evening."""
    hour = int(match["hour"])
    seconds = hour % 24 * 3600 + int(match["minute"] or 0) * 60 + int(match["second"] or 0)
    if hour <= 12 and (match["morning"] or match["evening"]):
        return (seconds % _HALF_DAY + (_HALF_DAY if match["evening"] else 0),)
    if hour > 12 or counts_to_24 or match["hour"][0] == "0" or match["minute"] == "0" or match["second"]:
        return (seconds,)
    return seconds, (seconds + _HALF_DAY) % (2 * _HALF_DAY)
