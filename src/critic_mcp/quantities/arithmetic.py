"""Recognise a question or a claim that is pure arithmetic, in symbols or in words."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from text_to_num import alpha2digit

from critic_mcp.languages.detection import base
from critic_mcp.quantities.calculator import MAX_LENGTH
from critic_mcp.quantities.figures import read_number
from critic_mcp.quantities.notation import notation

_N = r"(-?[\d.]+)"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?:the |la )?(?:square root of|raíz cuadrada de|√|sqrt) ?\(?{_N}\)?", r"(\1 ^ 0.5)"),
        (rf"(?:the |el )?{_N} ?(?:%|percent|per cent|por ciento) (?:of|de) ", r"\1 / 100 * "),
        (rf"^(?:the sum of|la suma de|add) {_N} (?:and|to|y) {_N}", r"\1 + \2"),
        (rf"^(?:the product of|el producto de|multiply) {_N} (?:and|by|y) {_N}", r"\1 * \2"),
        (rf"^subtract {_N} from {_N}", r"\2 - \1"),
        (rf"^divide {_N} by {_N}", r"\1 / \2"),
        (r"\b(?:the result|the total|that|it)\b|\btake\b", ""),
        (
            r"\bmultipl(?:y|ied|icado)\s+(?:by|por)\b|\btimes\b|\bpor\b(?<!dividido por)|[×·]|(?<=[\d )])x(?=[\d (])",
            "*",
        ),
        (r"\bdivid(?:ed?|ido)\s+(?:by|por|entre)\b|\bover\b|\bentre\b|÷", "/"),
        (r"\b(?:plus|add|más)\b", "+"),
        (r"\b(?:minus|subtract|menos)\b|[−–]", "-"),
        (r"\b(?:raised )?to the power of\b|\belevado a\b", "^"),
        (r"\bsquared\b|\bal cuadrado\b|²", "^ 2"),
        (r"\bcubed\b|\bal cubo\b|³", "^ 3"),
    )
]
_ASKING = re.compile(
    r"^¿?(?:please )?(?:what(?: is|['’]s)|how much is|calculate|compute|work out|cuánto es|calcula):? "
)
_THEN = re.compile(r"(?:[,;.] (?:and )?(?:then |luego )?| (?:and|y) (?:then |luego )?| then | luego )")
_EQUALS = re.compile(
    r"\s?(?:(?P<not>≠|!=|\b(?:is not|isn't|does not equal|no es)\b)|=|≈|\b(?:is equal to|equals|is|makes|gives|"
    r"es igual a|es|son)\b)\s?(?P<about>(?:about|approximately|roughly|around|aproximadamente) )?(?:exactly )?"
)


@dataclass(frozen=True)
class Equation:
    expression: str
    stated: str
    approximate: bool
    negated: bool

    def true_of(self, value: Fraction) -> bool:
        """A stated decimal may be the result rounded at its last digit."""
        error = abs(value - Fraction(self.stated))
        places = len(self.stated.partition(".")[2])
        slack = Fraction(1, 2 * 10**places) if places or self.approximate else 0
        return (error <= max(slack, abs(value) / 100 if self.approximate else 0)) != self.negated


def as_expression(question: str, language: str) -> str | None:
    """The sum a question asks for. A comma closes a step: "2 plus 3, times 4" is (2 + 3) * 4."""
    return _expression(_ASKING.sub("", _in_digits(question, language)).rstrip(" =?"))


@lru_cache(maxsize=4096)
def as_equation(claim: str, language: str) -> Equation | None:
    text = _in_digits(claim, language)
    equals = _EQUALS.search(text)
    if not equals:
        return None
    sides = text[: equals.start()].rstrip(","), text[equals.end() :]
    for working, stated in (sides, sides[::-1]):
        if re.fullmatch(r"-?\d+(?:\.\d+)?", stated) and (expression := _expression(working)):
            return Equation(expression, stated, bool(equals["about"]) or "≈" in equals[0], bool(equals["not"]))
    return None


def _in_digits(text: str, language: str) -> str:
    if len(text) > MAX_LENGTH:
        return ""
    text = " ".join(text.lower().replace("`", "").split()).rstrip(".!?")
    if base(language) in ("en", "es"):
        text = alpha2digit(text, base(language), threshold=0)

    def plain(match: re.Match[str]) -> str:
        number = read_number(match[0], notation(language).decimal_mark)
        return match[0] if number is None else f"{number:f}"

    return re.sub(r"[0-9]+(?:[.,][0-9]+)*", plain, text)


def _expression(words: str) -> str | None:
    if re.fullmatch(r"\d+(?:[-/]\d+){2}|\d{4}[-–]\d{2,4}|9/11|24/7", words):
        return None
    for pattern, replacement in _REWRITES:
        words = pattern.sub(replacement, words)
    first, *later = (" ".join(step.split()) for step in _THEN.split(words))
    for step in filter(None, later):
        if step[0] not in "+-*/^":
            return None
        first = f"({first}) {step}"
    is_sum = re.fullmatch(r"[0-9.+\-*/^() ]+", first) and re.search(r"[\d)] ?(?:[-+*/^]|\*\*) ?[-(\d.]", first)
    return first if is_sum else None
