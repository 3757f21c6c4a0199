"""Read a text that is one value, as a table's cell is, and the unit and scale that a header gives such values."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import RAISED
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import NUMERAL, amounts, last_place, read_number
from critic_mcp.quantities.notation import CURRENCY, PERCENT, PLAIN, Unit, unit_of

BLANK = re.compile(r"[-–—?.…\s]*|#?n/?a|nan|null|none", re.I)
"""Fully matches a cell that holds no value."""
_FOOTNOTE = re.compile(
    rf"(?:(?<![a-z{RAISED}])(?<!\b10)[{RAISED}][{RAISED}˒,]*|(?<=[a-z])[¹⁴-⁹]|[*†‡§]+|\s?\[\^?\w{{1,3}}\])+$"
)
_NEGATIVE = re.compile(r"([^\d(]{0,4})\(([^()]+)\)(\s?\D{0,4})|()[-−–]\s?(.+)()|()(.*\d)-()")


class Measure(NamedTuple):
    unit: Unit
    scale: Decimal
    """1 if the header names none."""
    name: str
    """The header without its unit and scale."""


def read_cell(text: str, mark: str | None = None, language: str = "en") -> Figure | None:
    """The amount that is all of a cell: "1.234,5", "($3.2m)", "12.5¹", "20 µm", "1e-3". None for any other text.

    `mark` is the column's decimal mark. Without one, the language's decides what "1,200" is.
    """
    body = _FOOTNOTE.sub("", text[:80].strip()).strip().removeprefix("+")
    if negative := _NEGATIVE.fullmatch(body):
        body = "".join(filter(None, negative.groups()))
    if re.fullmatch(r"\d{1,20}|\d{1,20}(?:[.,]\d{1,20})?[eE][-+]?\d\d?", body):
        value = Decimal(body.replace(",", ".")) * (-1 if negative else 1)
        return Figure("amount", 0, len(text), text, body, value, value, last_place(value))
    found = next(amounts(body, language, mark), None)
    if not found or found.text != body or found.kind != "amount" or found.bound != "exact":
        return None
    value = -found.value if negative else found.value
    return Figure("amount", 0, len(text), text, found.digits, value, value, found.step, unit=found.unit)


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove. "1,5" and "1.234.567" both prove a comma, and "1.234" nothing."""
    marks = set()
    for text in texts:
        number = re.fullmatch(rf"(\D{{0,6}}?)({NUMERAL})\D{{0,12}}", text)
        if not number or not (signs := re.findall("[.,]", number[2])) or (value := read_number(number[2], ".")) is None:
            continue
        if value == read_number(number[2], ","):
            marks.add(signs[-1] if last_place(value) < 1 else {".": ",", ",": "."}[signs[-1]])
        elif number[1].strip("(-− ") in ("$", "US$", "£"):
            marks.add(".")
    return marks


def read_header(text: str, language: str = "en") -> Measure:
    """The unit and scale in a header or caption, such as "Revenue ($m)", "in thousands of euros" or "mass_g"."""
    rest, scale = text[:200].replace("_", " "), Decimal(1)
    if short := re.search(rf"(?:{CURRENCY}) ?([kmb])\b|\b([kmb]) ?(?:{CURRENCY})", rest, re.I):
        letter = short.lastindex or 0
        rest, scale = _cut_out(rest, *short.span(letter)), Decimal(1000) ** ("kmb".index(short[letter].lower()) + 1)
    for name, power in (("billions", 9), ("millions", 6), ("thousands", 3)):
        word = cue(f"exact_{name}", None).search(rest)
        # "Cases per million" is a rate, and "$5 million" an amount.
        if word and not re.search(r"(?:\d|per|por|pro|par|je) $", rest[: word.start()], re.I):
            rest, scale = _cut_out(rest, *word.span()), Decimal(10) ** power
    unit, start, end = _header_unit(rest, language)
    return Measure(unit, scale, " ".join(re.sub(r"[(\[]\W*[)\]]", "", _cut_out(rest, start, end)).split()))


def _header_unit(text: str, language: str) -> tuple[Unit, int, int]:
    """The unit and its span. It counts only where headers put one: as a sign, at the end of brackets, or last."""
    if percent := re.search("%", text) or cue("exact_percent", None).search(text):
        return PERCENT, *percent.span()
    if sign := re.search(CURRENCY, text):
        return unit_of(sign[0], language), *sign.span()
    for last in re.finditer(r"(?<=[\s(\[,])(?=((?:[^\s()\[\],]+ )?[^\s()\[\],]+)\s*([)\],]|$))", text):
        unit, before = unit_of(last[1], language), text[: last.start()]
        is_rate = before.endswith("/ ") or cue("exact_per", None).search(re.split(r"[(\[]", before)[-1])
        is_period = unit.dimension == "duration" and not re.search(r"[(\[]|\b[ie]n $", before)  # "Fiscal year"
        if unit != PLAIN and not is_rate and not is_period:
            return unit, *last.span(1)
    return PLAIN, 0, 0


def _cut_out(text: str, start: int, end: int) -> str:
    return text[:start] + text[end:]
