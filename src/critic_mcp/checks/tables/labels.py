"""What a header, a row's label or a note says: the measure's name, its period, its unit and its scale."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from critic_mcp.checks.wording import Wording, said, words_of
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit, notation
from critic_mcp.tables.periods import ALWAYS, Period, periods_in

_SCALES = {"billions": 9, "millions": 6, "thousands": 3}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SIGN = re.compile(r"(?:US|CA?|AU?|R|MX)?[$€£¥₹₩₦]|\b[A-Z]{3}\b")
_SHORT_SCALE = re.compile(r"(?:[$€£¥]|\b(?:USD|EUR|GBP|CHF)) ?([kmb])\b|\b([kmb]) ?(?:[$€£]|USD|EUR)", re.I)


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    name: tuple[str, ...]
    """The keys of the words that a claim must have to be about it."""
    spare: tuple[str, ...]
    """Words that a claim may leave out: "total", "number", a unit."""
    period: Period
    unit: Unit
    scale: Decimal | None


@lru_cache(maxsize=8192)
def read_label(text: str, language: str) -> Label:
    text = text[:200]
    plain = text.replace("_", " ")
    wording = Wording(plain, language)
    dated = periods_in(plain, language)
    for period in dated:
        wording.remove(period.start, period.end)
    everything = words_of(wording.rest)
    scale = _scale(wording)
    unit = _unit(wording)
    wording.take("filler")
    wording.take("spare")
    name = tuple(word.key for word in words_of(wording.rest))
    spare = tuple(word.key for word in everything if word.key not in name)
    return Label(text, name, spare, dated[0].period if len(dated) == 1 else ALWAYS, unit, scale)


def _scale(wording: Wording) -> Decimal | None:
    if short := _SHORT_SCALE.search(wording.rest):
        group = 1 if short[1] else 2
        wording.remove(*short.span(group))
        return Decimal(1000) ** ("kmb".index(short[group].lower()) + 1)
    for name, power in _SCALES.items():
        for match in said(name, None).finditer(wording.rest):
            # "Cases per million" is a rate, and "$5 million" an amount.
            if not re.search(r"(?:\d|per|por|pro|par|je) $", wording.rest[: match.start()], re.I):
                wording.remove(*match.span())
                return Decimal(10) ** power
    return None


def _unit(wording: Wording) -> Unit:
    """A unit counts where labels put one: in brackets, as a sign, or as the last word."""
    written, text = notation(wording.language), wording.rest
    if percent := said("percent", None).search(text) or re.search("%", text):
        wording.remove(*percent.span())
        return PERCENT
    for match in _SIGN.finditer(text):
        if unit := written.signs.get(match[0].lower()):
            wording.remove(*match.span())
            return unit
    for word in words_of(text) if "(" in text else ():
        if (unit := written.units.get(word.text.lower())) and unit.dimension.isupper() and len(word.text) > 3:
            wording.remove(word.start, word.end)
            return unit
    places = [match.span(1) for match in _BRACKETS.finditer(text)]
    for start, end in (*places, (0, len(text))):
        parts = list(re.finditer(r"[^\s\0,.()\[\]]+", text[start:end]))
        for first in parts[-2:] if start else parts[1:][-2:]:
            unit = written.units.get(text[start + first.start() : start + parts[-1].end()].lower())
            before = text[: start + first.start()].lower().split()[-1:]
            is_rate = "/" in text or bool(said("per", None).search(text[start:end]))
            if unit and not is_rate and (unit.dimension != "duration" or start or before in (["in"], ["en"])):
                wording.remove(start + first.start(), start + parts[-1].end())
                return unit
    return PLAIN
