"""Formatting that changes what text says: raised and lowered figures, symbol fonts, boxes and automatic numbers."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from critic_mcp.documents.formats.writing import escape, link
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import RAISED

BOXES = {False: "☐", True: "☒"}
"""By whether the box is ticked."""
_RAISING = str.maketrans("0123456789+-−(),", f"{RAISED}⁺⁻⁻⁽⁾˒")
_LOWERING = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SYMBOL_FONTS = {
    "(?:open)?symbol(?:mt)?": str.maketrans(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-@\xa0¢£¥¬®°±²³´·¸¹º»Öå",
        "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλµνοπθρστυϖωξψζ−≅€′≤∞←→°±″≥×•÷≠≡≈√∑",
    ),
    "wingdings(?:-regular)?": str.maketrans("o¨xýþûülnqv§Øàè", "☐☐☒☒☒✗✓●■▪▪▪‣→→"),
    "wingdings ?2": str.maketrans("£RSTQOP", "☐☒☒☒☒✗✓"),
}
_FROM_PRIVATE_USE = {0xF000 + code: code for code in range(0x20, 0x100)}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}


class Run(NamedTuple):
    """A stretch of text in one look."""

    text: str
    position: str = ""
    """One of "superscript", "subscript", and "written" for finished Markdown. Any other is the base line."""
    font: str | None = None
    address: str = ""
    """What it links to."""


def superscript(words: str) -> str:
    """An exponent or a footnote mark, in a form that cannot run into the figure or word before it."""
    mark = words.strip()
    if re.fullmatch(r"[-−+()\d, ]+", mark):
        return words.replace(mark, mark.replace(" ", "").translate(_RAISING))
    if not re.fullmatch(r"\w.{0,11}", mark) or cue("ordinal_suffix", None).fullmatch(mark):
        return words
    return words.replace(mark, f" <sup>{mark}</sup>")


def subscript(words: str) -> str:
    return words.translate(_LOWERING)


def joined_runs(runs: Iterable[Run]) -> str:
    """The runs as Markdown. Programs split text anywhere, so neighbours in one position are joined first."""
    by_address = groupby(runs, attrgetter("address"))
    return "".join(link("".join(_in_position(linked)), address) for address, linked in by_address)


def _in_position(runs: Iterable[Run]) -> Iterator[str]:
    changes: dict[str, Callable[[str], str]] = {"superscript": superscript, "subscript": subscript}
    for position, group in groupby(runs, attrgetter("position")):
        text = "".join(as_drawn(run.text, run.font) for run in group)
        yield text if position == "written" else changes.get(position, str)(escape(text))


def as_drawn(text: str, font: str | None) -> str:
    """The characters that a font draws for `text`: in Symbol an "m" is a "µ", in Wingdings a "þ" is a ticked box."""
    for name, characters in _SYMBOL_FONTS.items() if font and font[0] in "OoSsWw" else ():
        if re.fullmatch(name, font or "", re.I):
            return text.translate(_FROM_PRIVATE_USE).translate(characters)
    return text


def list_number(number: int, style: str) -> str:
    """A list item's number in a style such as "decimal", "lowerLetter", "upperalpha" or "romanUc"."""
    style, text = style.lower(), ""
    if not 0 < number < 4000 or not re.search("letter|alpha|roman", style):
        return f"{number:02}" if "zero" in style else str(number)
    if "roman" in style:
        for letters, value in (_ROMAN | {"iv": 4, "i": 1}).items():
            text, number = text + letters * (number // value), number % value
    else:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    return text.upper() if re.search("upper|uc", style) else text
