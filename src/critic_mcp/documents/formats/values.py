"""A sheet's values, written so that they mean the same in every language: 1234.5, 31.4%, 2024-02-01."""

import re
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.quantities.notation import notation

Kind = Literal["empty", "text", "year", "number", "date"]
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₦]|[A-Z]{3}\s)"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-−–+])?(?P<currency>{_CURRENCY})?\s?(?P<late_open>\()?(?P<late_sign>[-−–])?"
    r"(?P<digits>\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|[.,]\d+)(?P<power>[eE][-+]\d{1,2})?"
    r"(?P<close>\))?(?P<last_sign>-)?(?P<unit>\s?[%‰€$£¥]|\s[^\W\d][\w./]{0,8}|[kKmM]|bn)?(?P<late_close>\))?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{2,3}(?=[.,]\d{3}))*([.,])\d{3}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""A whole number in one country and a decimal in the next."""
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d")
_ISO_DATE = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)((?:[ T]\d.*)?)")
_LOCAL_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?|[^\W\d]{3,4})\2(\d{4}|\d\d)((?:,? \d\d?:.*)?)")
_LAST_SHORT_YEAR = 49


class Exact(str):
    """A value that the file stores as a number or a date, so that nothing about it has to be worked out."""

    __slots__ = ()


def shown(value: object, number_format: str = "") -> str:
    """A stored value with the percent sign, currency or unit that its format shows, and all its digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        before, after = _signs(number_format)
        digits = f"{value * 100 if after == '%' else value:.15g}"
        digits = _plain(f"{Decimal(digits):f}" if "e" in digits else digits)
        return Exact(f"-{before}{digits[1:]}{after}" if value < 0 else f"{before}{digits}{after}")
    if isinstance(value, datetime):
        return Exact(value.isoformat(" ", "seconds").removesuffix(" 00:00:00"))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Exact(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return Exact(value.isoformat()) if isinstance(value, date | time) else ""


@lru_cache(maxsize=512)
def _signs(number_format: str) -> tuple[str, str]:
    positive = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', number_format).split(";")[0]
    positive = re.sub(r"\[[^\]]*\]|[_*].", "", positive)
    bare = re.sub(r'"[^"]*"|\\.', "", positive)
    if "%" in bare:
        return "", "%"
    literal = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)|([$€£¥₹])', positive))).strip(" ()+-")
    if currency := re.search(r"[A-Z]{0,2}[$€£¥₹₩₦]", literal):
        return currency[0], ""
    scaled = re.search(r"[0#],+(?![0#,])", bare)  # The "M" of 0.0,,"M" belongs to the shortened figure.
    return "", f" {literal}" if literal and not scaled else ""


def _plain(digits: str) -> str:
    return f"{digits}0" if digits[-4:-3] == "." and _EITHER.fullmatch(digits.lstrip("-")) else digits


def kind_of(text: str) -> Kind:
    if not any(char.isalnum() for char in text) or text.lower() in ("n/a", "na", "nan", "null"):
        return "empty"
    if _YEAR.fullmatch(text):
        return "year"
    if _ISO_DATE.fullmatch(text) or _LOCAL_DATE.fullmatch(text):
        return "date"
    if _YEAR.fullmatch(text[:4]) and re.fullmatch(r"\s[^\W\d]{3,}", text[4:]):  # "2024 sales" names a column.
        return "text"
    return "number" if _NUMBER.fullmatch(text) else "text"


def is_data(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a table's first row holds values like those under it. Years and 1, 2, 3 may name columns."""
    pairs = [(kind_of(text), kind_of(other)) for text, other in zip(row, below, strict=False)]
    counts = [int(text) for text in row[1:] if text.isascii() and text.isdigit() and len(text) < 5]
    if len(counts) > 2 and all(later - earlier == 1 for earlier, later in pairwise(counts)):
        return False
    names_values = any(own == "text" and other in ("number", "year", "date") for own, other in pairs)
    return not names_values and any(pair in (("number", "number"), ("date", "date")) for pair in pairs)


def joined_header(rows: Sequence[Sequence[str]], width: int) -> list[str]:
    """One name for each column: "2024" above "Q1" gives "2024 Q1"."""
    return [" ".join(dict.fromkeys(row[column] for row in rows if row[column])) for column in range(width)]


def decimal_marks(texts: Collection[str]) -> set[str]:
    """The decimal marks that these values prove. "1,5" and "1.234.567" both prove a comma, and "1.234" nothing."""
    marks = set()
    for number in filter(None, map(_NUMBER.fullmatch, texts)):
        mark = _own_mark(number["digits"])
        marks.add("." if mark is None and number["currency"] in ("$", "US$", "£") else mark)
    return {mark for mark in marks if mark}


def _own_mark(digits: str) -> str | None:
    """None if the digits can be read both ways; empty if they have no mark, or are no number, as 1.2.3 is not."""
    if _EITHER.fullmatch(digits):
        return None
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return ""
    mark, whole = digits[last], digits[:last]
    if mark in whole:
        return {".": ",", ",": "."}[mark] if _GROUPED.fullmatch(digits) else ""
    return mark if not re.search("[.,]", whole) or _GROUPED.fullmatch(whole) else ""


def plain_number(text: str, usual_mark: str | None) -> str | None:
    """None where the value depends on a decimal mark that is not known. Other text comes back as it is."""
    number = _NUMBER.fullmatch(text)
    if not number or bool(number["open"] or number["late_open"]) != bool(number["close"] or number["late_close"]):
        return text
    digits = number["digits"]
    mark = _own_mark(digits)
    if mark is None and (mark := usual_mark) is None:
        return None
    if (not mark and re.search("[.,]", digits)) or re.match(r"0\d", digits):
        return text
    digits = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    if number["power"] or digits[0] == ".":
        digits = f"{Decimal(digits + (number['power'] or '')):f}"
    signs = [number[name] for name in ("open", "late_open", "sign", "late_sign", "last_sign") if number[name]]
    sign = "+" if signs == ["+"] else "-" * bool(signs)
    unit = number["unit"] or ""
    return f"{sign}{number['currency'] or ''}{_plain(digits)}{'%' if '%' in unit else unit}"


def date_orders(texts: Collection[str]) -> set[str]:
    """Which part these dates prove to come first: "day", "month", or neither."""
    orders = set()
    for found in filter(None, map(_LOCAL_DATE.fullmatch, texts)):
        if found[3].isdigit() and not _may_be_a_version(found):
            if int(found[1]) > 12 or found[2] == ".":
                orders.add("day")
            elif int(found[3]) > 12:
                orders.add("month")
    return orders


def _may_be_a_version(found: re.Match[str]) -> bool:
    return found[2] == "." and len(found[4]) == 2 and len(found[1] + found[3]) < 4


def plain_date(text: str, usual_order: str | None) -> str | None:
    """None where the date depends on an order that is not known. Other text comes back as it is."""
    if found := _ISO_DATE.fullmatch(text):
        year, month, day = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." and len(found[3] + found[4]) < 4:  # 2024.1.2 is more often a version.
            return text
    elif (found := _LOCAL_DATE.fullmatch(text)) and not _may_be_a_version(found):
        day, month = int(found[1]), int(found[3]) if found[3].isdigit() else _months().get(found[3].lower(), 0)
        year = int(found[4]) + (0 if len(found[4]) == 4 else 2000 if int(found[4]) <= _LAST_SHORT_YEAR else 1900)
        if found[3].isdigit() and day != month:
            order = next(iter(date_orders([text])), usual_order)
            if order is None:
                return None
            day, month = (day, month) if order == "day" else (month, day)
    else:
        return text
    try:
        return date(year, month, day).isoformat() + re.sub(r"^,? 0?0:00(?::00)?$|^T00:00:00$|^,", "", found[5])
    except ValueError:
        return text


@lru_cache(maxsize=1)
def _months() -> dict[str, int]:
    return {name: number for code in LANGUAGES for name, number in notation(code).months.items()}
