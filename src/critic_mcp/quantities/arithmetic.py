"""Recognise a question or a claim that is pure arithmetic, in symbols or in words."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from critic_mcp.languages.catalog import sections
from critic_mcp.languages.cues import compiled
from critic_mcp.quantities.calculator import MAX_LENGTH
from critic_mcp.quantities.figures import read_number
from critic_mcp.quantities.notation import PERCENT, alternatives, notation
from critic_mcp.quantities.spelled import cardinals

_OPERATIONS = {
    "root": r"(\g<a> ^ 0.5)",
    "share": r"\g<a> / 100 *",
    "sum": r"\g<a> + \g<b>",
    "product": r"\g<a> * \g<b>",
    "difference": r"\g<a> - \g<b>",
    "quotient": r"\g<a> / \g<b>",
    "filler": "",
    "divided": "/",
    "times": "*",
    "plus": "+",
    "minus": "-",
    "power": "^",
    "squared": "^ 2",
    "cubed": "^ 3",
}
"""What each entry of a language's [arithmetic] section is rewritten to."""
_SYMBOLS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "²": "^ 2", "³": "^ 3"})
_DATE_OR_YEARS = re.compile(r"\d+(?:[-/]\d+){2}|\d{4}[-–]\d{2,4}")
_EQUALS = (
    r"\s?(?:(?P<not>≠|!=|\b<sum_differs>\b)|=|≈|\b<sum_equals>\b)\s?(?P<about><amount_about> )?(?:<sum_exactly> )?"
)


@dataclass(frozen=True)
class Equation:
    expression: str
    stated: str
    approximate: bool
    negated: bool

    def true_of(self, value: Fraction) -> bool:
        """Whether the claim is true if its expression has this value. A stated decimal may be rounded."""
        error = abs(value - Fraction(self.stated))
        places = len(self.stated.partition(".")[2])
        slack = Fraction(1, 2 * 10**places) if places or self.approximate else 0
        return (error <= max(slack, abs(value) / 100 if self.approximate else 0)) != self.negated


def as_expression(question: str, language: str) -> str | None:
    """The sum a question asks for. A comma closes a step: "2 plus 3, times 4" is (2 + 3) * 4."""
    text = _in_digits(question, language)
    opening = compiled("¿?(?:(?P<ordered><sum_ordered>)|<sum_asked>):? ", language).match(text)
    words = text[opening.end() if opening else 0 :]
    if _may_be_a_name(words) and not (opening and opening["ordered"]):
        return None
    return _expression(words.rstrip(" =?"), language)


@lru_cache(maxsize=4096)
def as_equation(claim: str, language: str) -> Equation | None:
    """The sum and the result that a claim states, if it says nothing else."""
    text = _in_digits(claim, language)
    if not (equals := compiled(_EQUALS, language).search(text)):
        return None
    sides = text[: equals.start()].rstrip(","), text[equals.end() :]
    for working, stated in (sides, sides[::-1]):
        if re.fullmatch(r"-?\d+(?:\.\d+)?", stated) and (expression := _expression(working, language)):
            return Equation(expression, stated, bool(equals["about"]) or "≈" in equals[0], bool(equals["not"]))
    return None


def _may_be_a_name(words: str) -> bool:
    """Whether the words are like "9/11" or "50/50": a day, a score or a split. "84/12" divides evenly, so is a sum."""
    pair = re.fullmatch(r"(\d\d?)/(\d\d?)", words)
    if not pair or len(words) == 3:
        return False
    over, under = int(pair[1]), int(pair[2])
    return bool(under) and (over % under != 0 or over == under or over + under == 100)


def _in_digits(text: str, language: str) -> str:
    if len(text) > MAX_LENGTH:
        return ""
    text = _percent_words(language).sub("%", " ".join(text.lower().replace("`", "").split()).rstrip(".!? "))

    def plain(match: re.Match[str]) -> str:
        number = read_number(match[0], notation(language).decimal_mark)
        return match[0] if number is None else f"{number:f}"

    text = re.sub(r"[0-9]{1,3}(?: [0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*", plain, text)
    for start, end, value in reversed(list(cardinals(text, language))):
        text = f"{text[:start]}{value}{text[end:]}"
    decimals = compiled(r"(?<=\d) <decimal_point>((?: \d+)+)", language)
    return decimals.sub(lambda match: "." + match[1].replace(" ", ""), text)


@lru_cache(maxsize=32)
def _percent_words(language: str) -> re.Pattern[str]:
    words = alternatives(word for word, unit in notation(language).units.items() if unit == PERCENT)
    return re.compile(rf"\b(?:{words})\b")


@lru_cache(maxsize=32)
def _rewrites(language: str) -> list[tuple[re.Pattern[str], str]]:
    numbers = {name: rf"(?P<{name}>-?[\d.]+)" for name in "ab"}
    return [
        (re.compile(rf"(?<![^\W\d]){words.format(**numbers)}(?![^\W\d])", re.I), symbols)
        for name, symbols in _OPERATIONS.items()
        for table in sections("arithmetic", language)
        for words in table.get(name, ())
    ]


def _expression(words: str, language: str) -> str | None:
    if _DATE_OR_YEARS.fullmatch(words) or not re.search(r"\d", words):
        return None
    words = re.sub(r"(?<=[\d )])x(?=[\d (])", "*", words.translate(_SYMBOLS))
    for pattern, symbols in _rewrites(language):
        words = pattern.sub(symbols, words)
    steps = compiled("[,;.] (?:<sum_then> )?| <sum_then> ", language).split(words)
    first, *later = (" ".join(step.split()) for step in steps)
    for step in filter(None, later):
        if step[0] not in "+-*/^":
            return None
        first = f"({first}) {step}"
    is_sum = re.fullmatch(r"[0-9.+\-*/^() ]+", first) and re.search(r"[\d)] ?(?:[-+*/^]|\*\*) ?[-(\d.]", first)
    return first if is_sum else None
