"""The numbers and dates that workbooks and charts store, written as their number formats show them."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from critic_mcp.documents.formats.values import Exact, unmistakable
from critic_mcp.documents.formats.writing import escape
from critic_mcp.quantities.notation import CURRENCY

_AROUND_THE_DIGITS = re.compile(r'((?:"[^"]*"|\\.|[^0#?])*+(?=.)|)(.*)', re.S)
_LAST_DAY = 2_900_000
"""Near the year 9999, which is as far as dates go."""
_SCALES = ("", " thousand", " million", " billion", " trillion")


def as_formatted(value: float, number_format: str = "", from_1904: bool = False) -> Exact:
    """A number with the scale, percent sign, currency or unit of its format and all its digits, or else a date."""
    date_codes, before, after, factor = _parsed(number_format)
    if date_codes and 0 <= value < _LAST_DAY:
        return Exact(_moment(value, date_codes, from_1904))
    digits = f"{abs(value) * factor:.15g}"
    return Exact("-" * (value < 0) + before + unmistakable(f"{Decimal(digits):f}" if "e" in digits else digits) + after)


@lru_cache(maxsize=512)
def _parsed(number_format: str) -> tuple[str, str, str, float]:
    """A date format's codes, if it is one; what it puts before and after a number; what it multiplies by."""
    positive = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', number_format).split(";")[0]
    positive = re.sub(r"\[(?![hms]+\])[^\]]*\]|[_*].|general|standard|(?<=s)\.0+", "", positive, flags=re.I)
    codes = re.sub(r'"[^"]*"|\\.', "", positive).lower()
    if re.fullmatch("[^0#?]*?[dmyhs][^0#?]*", codes):
        return codes, "", "", 1
    if "%" in codes:
        return "", "", "%", 100
    prefix, unit = (_literal(side) for side in _AROUND_THE_DIGITS.findall(positive)[0])
    if currency := re.search(rf"(?![A-Z]{{3}})(?:{CURRENCY})", unit):
        prefix, unit = currency[0], unit.replace(currency[0], "")
    commas = len("".join(re.findall(r"(?<=[0#]),{1,4}(?![0#,])", codes)[:1]))  # Each shows the number in thousands.
    if re.search(r"\[[<>]", number_format):  # Its scale and suffix depend on the size of the number.
        return "", prefix, "", 1
    is_a_scale = commas and re.fullmatch(r"[kmbt]|[mb]n|mm|mio\.?|mrd\.?|tsd\.?", unit.strip(), re.I)
    return "", prefix, _SCALES[commas] if is_a_scale else f" {unit.strip()}".rstrip(), 0.001**commas


def _literal(codes: str) -> str:
    """The text that a part of a format shows as it is, without the brackets and signs that only align figures."""
    text = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)|([^\x00-\x7f]|[$a-df-zA-DF-Z])', codes)))
    return escape(text.lstrip(" (+-").rstrip(")"))


def _moment(days: float, codes: str, from_1904: bool) -> str:
    """A duration, a time of day or a date. Excel counts a 29 February 1900, which there never was."""
    seconds = round(days * 86_400)
    if "[" in codes or not re.search("[dy]|mmm", codes):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if days >= 60 else 31)
    return (start + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")
