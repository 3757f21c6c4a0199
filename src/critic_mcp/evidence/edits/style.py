"""Write a mended claim's new figures the way the author wrote the old ones."""

import re
from dataclasses import replace
from decimal import Decimal
from difflib import SequenceMatcher

from babel import dates, numbers

from critic_mcp.languages.catalog import data
from critic_mcp.languages.cues import wording
from critic_mcp.languages.detection import base
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures, read_number
from critic_mcp.quantities.notation import locale_of, notation
from critic_mcp.quantities.spelled import in_words

_DATE_PART = re.compile(r"(?P<number>\d+)(?P<ending>[^\W\d_]{1,2}\b)?|[^\W\d_]+")
_BEFORE_DATES = ("before_a_day", "before_a_year")
_CLOCK = re.compile(r"(?P<hour>\d{1,2})(?:(?P<mark>\D{1,3})\d\d)?(?P<rest>\D*)")
_HALF_OF_DAY = re.compile(r"[ap](?=\.?\s?m)", re.I)


def in_authors_style(claim: str, mended: str, language: str) -> str:
    stated, offered = figures(claim, language), figures(mended, language)
    matcher = SequenceMatcher(None, [old.text for old in stated], [new.text for new in offered], autojunk=False)
    for tag, first, last, start, end in reversed(matcher.get_opcodes()):
        if tag == "replace" and last - first == end - start:
            for old, new in reversed(list(zip(stated[first:last], offered[start:end], strict=True))):
                before, written = mended[: new.start], written_like(old, new, language)
                if written != new.text and _has_day(new) and not _has_day(old):  # Not "on 2021".
                    on, within = (re.compile(rf"\b{wording(name, language)} $", re.I) for name in _BEFORE_DATES)
                    if word := on.search(before):
                        before = before[: word.start()] + "".join(within.findall(claim[: old.start]))
                mended = before + written + mended[new.end :]
    return mended


def with_figure(claim: str, old: Figure, new: Figure, language: str) -> str:
    """The claim with `new` in the place and the style of its figure `old`."""
    return claim[: old.start] + written_like(old, new, language) + claim[old.end :]


def written_like(old: Figure, new: Figure, language: str) -> str:
    """`new` in the style of `old`; or as it is, where that style cannot express it."""
    if (old.kind, new.kind) == ("amount", "year") and new.text.isdigit():  # As in "1250 cars".
        new = replace(new, kind="amount")
    kinds = old.kind, new.kind
    written = None
    if kinds == ("amount", "amount") and "range" not in (old.bound, new.bound):
        written = _amount(old, new, language)
    elif kinds == ("time", "time") and len(new.times) == 1 and not set(old.times) & set(new.times):
        written = _time(old, new.times[0], language)
    elif kinds == ("version", "version"):
        written = old.text.replace(old.digits, new.digits)
    elif kinds == ("date", "date") and len(set(old.days)) == len(set(new.days)) == 1:
        written = _date(old, new.days[0], language)
    elif kinds == ("year", "date") and old.bound == "exact" and new.days[0].year not in (0, old.value):
        written = old.text.replace(old.digits, str(new.days[0].year))
    return written or new.text


def _has_day(figure: Figure) -> bool:
    return any(day.day for day in figure.days)


def _amount(old: Figure, new: Figure, language: str) -> str | None:
    mark = notation(language).decimal_mark
    stated, offered = (read_number(figure.digits, mark) if figure.digits else None for figure in (old, new))
    if old.spelled:
        return _spelled(old, new, language) if offered == new.value else None
    if not stated:
        return None
    # "1 day" and "2 days" differ in more than their digits.
    same_words = (old.unit, old.per_year) == (new.unit, new.per_year) and _keeps_bound(old, new)
    if same_words and 1 not in (old.value, new.value) and (number := _in_scale_of(old, stated, new, offered)):
        return old.text.replace(old.digits, _digits(number, old, new, language), 1)
    return new.text.replace(new.digits, _digits(offered, old, new, language), 1) if offered is not None else None


def _in_scale_of(old: Figure, stated: Decimal, new: Figure, offered: Decimal | None) -> Decimal | None:
    """The number that gives `new` with the scale word of `old`. `stated` and `offered` are their written numbers."""
    scale = abs(old.value) / stated
    number = offered if offered and offered * scale == abs(new.value) else (abs(new.value) / scale).normalize()
    # Neither "0.004 million" nor "1.234567 million", nor a rounded "1.2 million" as the exact "1,200,000".
    natural = new.step <= 1 if scale == 1 else 1 <= number < 1000 and number == round(number, 3)
    return number if natural and old.value * new.value > 0 else None


def _keeps_bound(old: Figure, new: Figure) -> bool:
    """Whether the author's "about" or "at least" is true of the new figure too."""
    return old.bound == new.bound or (new.bound == "exact" and old.bound in ("about", "at_least", "at_most"))


def _digits(number: Decimal, old: Figure, new: Figure, language: str) -> str:
    own_mark = notation(language).decimal_mark
    stated = read_number(old.digits, own_mark) or Decimal(0)
    places = -int(stated.as_tuple().exponent)
    point = old.digits[-places - 1] if places else own_mark
    groups = re.findall(r"\D", old.digits[: -places - 1] if places else old.digits)
    if len(groups) > 1 and not re.match(r"\d+\D\d{3}", old.digits):  # Grouped in lakhs, which the source knows best.
        return new.digits or f"{number:f}"
    # A number below a thousand does not show whether its author groups digits, so the source's choice stands.
    if not groups and stated < 1000 and re.search(r"\d\D\d{3}", new.digits):
        groups = [numbers.get_group_symbol(locale_of(language))]
    if old.unit.is_money and places == 2 and number == round(number, 2):
        number = round(number, 2)
    group = groups[0] if groups and groups[0] != point else ""
    return f"{number:,f}".translate({ord(","): group, ord("."): point})


def _spelled(old: Figure, new: Figure, language: str) -> str | None:
    word = in_words(new.digits, language)
    if not word or new.text[0] in "$€£" or "%" in new.text:
        return None
    written = new.text.replace(new.digits, word, 1)
    return written[0].upper() + written[1:] if old.text[0].isupper() else written


def _date(old: Figure, new: Day, language: str) -> str | None:
    """Each part of the old date is overwritten in its place. None if that loses the difference, or needs a guess."""
    stated = old.days[0]
    if any(mine and not theirs for mine, theirs in zip(stated, new, strict=True)):
        return None
    if all(mine in (0, theirs) for mine, theirs in zip(stated, new, strict=True)):
        return old.text if stated == new else None
    months = notation(language).months
    named = any(part[0].lower() in months for part in _DATE_PART.finditer(old.text))
    year_first = re.match(r"\d{4}", old.text)
    day_first = named or (not year_first and int(re.findall(r"\d+", old.text)[0]) == stated.day)
    if stated.day == stated.month and not (named or year_first):
        return None
    small = iter((new.day, new.month) if day_first else (new.month, new.day))
    padded = bool(re.search(r"(?<!\d)0\d", old.text) or re.match(r"\d{4}-", old.text))

    def overwrite(part: re.Match[str]) -> str:
        if not part["number"]:
            changed = part[0].lower() in months and stated.month != new.month
            return _month(part[0], stated.month, new.month, language) if changed else part[0]
        if len(part["number"]) == 4:
            return f"{new.year}{part['ending'] or ''}"
        number = next(small, 0)
        if number == int(part["number"]):
            return part[0]
        endings = data(base(language)).get("day_endings", {}) if part["ending"] and named else None
        ending = part["ending"] if endings is None else endings.get(locale_of(language).ordinal_form(number))
        return f"{number:0{2 if padded else 1}}{ending or ''}"

    return _DATE_PART.sub(overwrite, old.text)


def _time(old: Figure, seconds: int, language: str) -> str | None:
    """On the author's clock, of 12 hours or 24."""
    clock = _CLOCK.fullmatch(old.text)
    if not clock or seconds % 60:
        return None
    hour, minute = divmod(seconds // 60, 60)
    rest, half = clock["rest"], _HALF_OF_DAY.search(clock["rest"])
    if half:
        letter = "ap"[hour >= 12]
        rest = rest.replace(half[0], letter.upper() if half[0].isupper() else letter, 1)
    if half or len(old.times) > 1:
        hour = hour % 12 or 12
    minutes = f"{clock['mark'] or ':'}{minute:02}" if minute or clock["mark"] else ""
    written = f"{hour:0{2 if clock['hour'][0] == '0' else 1}}{minutes}{rest}"
    return written if any(seconds in read.times for read in figures(written, language)) else None


def _month(written: str, old: int, new: int, language: str) -> str:
    wide, short = (dates.get_month_names(width, locale=locale_of(language)) for width in ("wide", "abbreviated"))
    name = str((wide if written.lower() == wide[old].lower() else short)[new]).rstrip(".")
    return name.upper() if written.isupper() else name.capitalize() if written[0].isupper() else name.lower()
