"""Write a mended claim's new figures the way the author wrote the old ones."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from babel import dates, numbers

from critic_mcp.languages.catalog import data
from critic_mcp.languages.cues import compiled
from critic_mcp.languages.detection import base
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures, read_number
from critic_mcp.quantities.notation import locale_of, notation
from critic_mcp.quantities.spelled import in_words

_DATE_PART = re.compile(r"(?P<number>\d+)(?P<ending>[^\W\d_]{1,2}\b)?|[^\W\d_]+")
_CLOCK = re.compile(r"(?P<hour>\d{1,2})(?:(?P<mark>\D{1,3})\d\d)?(?P<rest>\D*)")
_HALF_OF_DAY = re.compile(r"[ap](?=\.?\s?m)", re.I)


def in_authors_style(claim: str, mended: str, language: str) -> str:
    """The mended claim with each figure written like the one that it replaces, if the two have as many."""
    stated, offered = figures(claim, language), figures(mended, language)
    for old, new in zip(stated[::-1], offered[::-1], strict=True) if len(stated) == len(offered) else ():
        before, written = mended[: new.start], _written_like(old, new, language)
        if written != new.text and _has_day(new) > _has_day(old):  # "On 4 May 2021" must not become "on 2021".
            authors = "".join(compiled(r"\b<before_a_year> $", language).findall(claim[: old.start]))
            before = compiled(r"\b<before_a_day> $", language).sub(authors, before)
        mended = before + written + mended[new.end :]
    return mended


def with_figure(claim: str, old: Figure, new: Figure, language: str) -> str:
    """The claim with `new` in the place and the style of its figure `old`."""
    return claim[: old.start] + _written_like(old, new, language) + claim[old.end :]


def written_number(figure: Figure, language: str) -> Decimal | None:
    """The number as it is written, without its scale: 1.2 of "$1.2 million"."""
    return read_number(figure.digits, notation(language).decimal_mark) if figure.digits else None


def loses_a_part(old: Day, new: Day) -> bool:
    return any(mine and not theirs for mine, theirs in zip(old, new, strict=True))


def _written_like(old: Figure, new: Figure, language: str) -> str:
    """`new` in the style of `old`; or as it is, where that style cannot express it."""
    if (old.kind, new.kind) == ("amount", "year") and new.text.isdigit():  # As in "1250 cars".
        new = replace(new, kind="amount")
    style = _STYLES.get((old.kind, new.kind)) if old.text != new.text else None
    return (style and style(old, new, language)) or new.text


def _version(old: Figure, new: Figure, language: str) -> str:
    return old.text.replace(old.digits, new.digits)


def _year(old: Figure, new: Figure, language: str) -> str | None:
    year = new.days[0].year
    return old.text.replace(old.digits, str(year)) if old.bound == "exact" and year not in (0, old.value) else None


def _has_day(figure: Figure) -> bool:
    return any(day.day for day in figure.days)


def _restyled_amount(old: Figure, new: Figure, language: str) -> str | None:
    stated, offered = written_number(old, language), written_number(new, language)
    if "range" in (old.bound, new.bound):
        return None
    if old.spelled:
        return _in_number_words(old, new, language) if offered == new.value else None
    if stated and _keeps_words(old, new) and (number := _in_scale_of(old, stated, new, offered)):
        return old.text.replace(old.digits, _digits(number, old, new, language), 1)
    if stated and offered is not None:
        return new.text.replace(new.digits, _digits(offered, old, new, language), 1)
    return None


def _in_scale_of(old: Figure, stated: Decimal, new: Figure, offered: Decimal | None) -> Decimal | None:
    """The number that gives `new` with the scale word of `old`. `stated` and `offered` are their written numbers."""
    scale = abs(old.value) / stated
    number = offered if offered and offered * scale == abs(new.value) else (abs(new.value) / scale).normalize()
    # Neither "0.004 million" nor "1.234567 million", nor a rounded "1.2 million" as the exact "1,200,000".
    natural = new.step <= 1 if scale == 1 else 1 <= number < 1000 and number == round(number, 3)
    return number if natural and old.value * new.value > 0 else None


def _keeps_words(old: Figure, new: Figure) -> bool:
    """Whether the author's unit and "about" or "at least" suit the new figure too. "1 day" does not suit 2."""
    keeps_bound = old.bound == new.bound or (new.bound == "exact" and old.bound in ("about", "at_least", "at_most"))
    return keeps_bound and (old.unit, old.per_year) == (new.unit, new.per_year) and 1 not in (old.value, new.value)


def _digits(number: Decimal, old: Figure, new: Figure, language: str) -> str:
    """The number with the decimal mark and the grouping of `old`."""
    places = -int((written_number(old, language) or Decimal(0)).as_tuple().exponent)
    whole = old.digits[: -places - 1] if places else old.digits
    point = old.digits[len(whole) : len(whole) + 1] or notation(language).decimal_mark
    if re.match(r"\d+\D\d\d\D", whole):  # Grouped in lakhs, which the source knows best.
        return new.digits or f"{number:f}"
    if old.unit.is_money and places == 2 and number == round(number, 2):
        number = round(number, 2)
    group = _group_mark(whole, new, language).replace(point, "")
    return f"{number:,f}".translate({ord(","): group, ord("."): point})


def _group_mark(whole: str, new: Figure, language: str) -> str:
    # A number below a thousand does not show whether its author groups digits, so the source's choice stands.
    if len(whole) < 4 and re.search(r"\d\D\d{3}", new.digits):
        return numbers.get_group_symbol(locale_of(language))
    return re.sub(r"\d", "", whole)[:1]


def _in_number_words(old: Figure, new: Figure, language: str) -> str | None:
    word = in_words(new.digits, language)
    if not word or new.text[0] in "$€£" or "%" in new.text:
        return None
    written = new.text.replace(new.digits, word, 1)
    return written[0].upper() + written[1:] if old.text[0].isupper() else written


def _date(old: Figure, new: Figure, language: str) -> str | None:
    """None if a date has two readings, or the old one's parts cannot show the difference."""
    stated, found = old.days[0], new.days[0]
    if len(set(old.days)) > 1 or len(set(new.days)) > 1 or loses_a_part(stated, found):
        return None
    if all(mine in (0, theirs) for mine, theirs in zip(stated, found, strict=True)):
        return old.text if stated == found else None
    return _overwritten_date(old, found, language)


def _overwritten_date(old: Figure, new: Day, language: str) -> str | None:
    """The old date with each part replaced in its place; None if its order of day and month would be a guess."""
    stated, months = old.days[0], notation(language).months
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


def _time(old: Figure, new: Figure, language: str) -> str | None:
    clock, seconds = _CLOCK.fullmatch(old.text), new.times[0]
    if not clock or new.times[1:] or seconds in old.times or seconds % 60:
        return None
    written = _on_the_clock(clock, *divmod(seconds // 60, 60), may_be_either_half=len(old.times) > 1)
    return written if any(seconds in read.times for read in figures(written, language)) else None


def _on_the_clock(clock: re.Match[str], hour: int, minute: int, may_be_either_half: bool) -> str:
    """The time on the author's clock, of 12 hours or 24."""
    rest, half = clock["rest"], _HALF_OF_DAY.search(clock["rest"])
    if half:
        letter = "ap"[hour >= 12]
        rest = rest.replace(half[0], letter.upper() if half[0].isupper() else letter, 1)
    if half or may_be_either_half:
        hour = hour % 12 or 12
    minutes = f"{clock['mark'] or ':'}{minute:02}" if minute or clock["mark"] else ""
    return f"{hour:0{2 if clock['hour'][0] == '0' else 1}}{minutes}{rest}"


def _month(written: str, old: int, new: int, language: str) -> str:
    wide, short = (dates.get_month_names(width, locale=locale_of(language)) for width in ("wide", "abbreviated"))
    name = str((wide if written.lower() == wide[old].lower() else short)[new]).rstrip(".")
    return name.upper() if written.isupper() else name.capitalize() if written[0].isupper() else name.lower()


_STYLES: dict[tuple[str, str], Callable[[Figure, Figure, str], str | None]] = {
    ("amount", "amount"): _restyled_amount,
    ("time", "time"): _time,
    ("version", "version"): _version,
    ("date", "date"): _date,
    ("year", "date"): _year,
}
"""By the kinds of the old figure and the new."""
