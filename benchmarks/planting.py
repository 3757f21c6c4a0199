"""Put one wrong figure, date or name into a right text. It shares no code with the product that it tests."""

import calendar
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

KINDS = ("figure", "date", "name")
_MONTHS, _DAYS = list(calendar.month_name)[1:], list(calendar.day_name)
_YEAR = r"(?:1[5-9]|20)\d\d"
_PATTERNS = {
    # Not a list's numbering, a footnote mark, part of a time or code, or the number of a passage.
    "figure": rf"(?<=[ $£€(])(?<![Pp]assage )(?<![Ss]tep )(?!{_YEAR}\b)"
    r"\d+(?:,\d{3})*(?:\.\d+)?(?![\w:/]|[.,-]\d|[.)] [A-Z])",
    "date": rf"(?<![\w$,.-]){_YEAR}(?![\w-])|\b(?:{'|'.join(_MONTHS)})(?= \d)|(?<=\d )(?:{'|'.join(_MONTHS)})\b"
    rf"|\b(?:{'|'.join(_DAYS)})\b",
    "name": r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,}){0,2}(?![\w-]| [A-Z])",
}


@dataclass(frozen=True)
class Planted:
    kind: str
    text: str
    start: int
    right: str
    wrong: str


def places(kind: str, text: str, source: str) -> list[re.Match[str]]:
    """Only words that the source has too, since no other could be put back from it."""
    found = [match for match in re.finditer(_PATTERNS[kind], text) if _has(source, match[0])]
    if kind == "name":  # A word that is also written in lower case is no name.
        return [m for m in found if not _has(f"{source} {text}", m[0].lower()) and m[0] not in (*_MONTHS, *_DAYS)]
    return found


def plant(text: str, source: str, kinds: Sequence[str], names: Sequence[str], chance: random.Random) -> Planted | None:
    """A kind is drawn first, so that the many names do not crowd out the figures and dates."""
    possible = {kind: found for kind in kinds if (found := places(kind, text, source))}
    if not possible:
        return None
    kind = chance.choice(list(possible))
    match = chance.choice(possible[kind])
    for _ in range(50):
        wrong = _other(kind, match[0], names, chance)
        if not any(_has(source, word) or _has(text, word) for word in wrong.split()):
            return Planted(kind, text[: match.start()] + wrong + text[match.end() :], match.start(), match[0], wrong)
    return None


def _other(kind: str, right: str, names: Sequence[str], chance: random.Random) -> str:
    if kind == "name":
        return chance.choice([name for name in names if name.count(" ") == right.count(" ")] or [right])
    if kind == "date":
        if right.isdigit():
            return str(int(right) + chance.choice((-1, 1)) * chance.randint(1, 9))
        return chance.choice(_MONTHS if right in _MONTHS else _DAYS)
    value, decimals = float(right.replace(",", "")), len(right.partition(".")[2])
    zeros = len(right.replace(",", "")) - len(right.replace(",", "").rstrip("0")) if value and not decimals else 0
    # Far enough that "about" cannot cover it, and as round as the right one.
    changed = round(
        max(value, 2) * chance.choice((chance.uniform(0.4, 0.75), chance.uniform(1.3, 2))), decimals - zeros
    )
    return f"{changed:{',' * (',' in right)}.{decimals}f}" if changed else right


def _has(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", text))
