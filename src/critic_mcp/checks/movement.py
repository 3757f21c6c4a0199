"""What each figure does in a sentence about a change: "rose 25%, from 2,000 to 2,500"."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from critic_mcp.checks.amounts import Amount, equals, shown
from critic_mcp.checks.wording import follows, precedes, said
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT

Role = Literal["old", "new", "change", "percent", "times"]


def roles(text: str, stated: Sequence[Figure], language: str, *, of_percentages: bool) -> dict[Role, Figure] | None:
    """None if two figures would have the same role."""
    found: dict[Role, Figure] = {}
    has_end = any(follows("to", text, figure.start, language) for figure in stated)
    for figure in stated:
        role = _role(text, figure, language, of_percentages, has_end)
        if found.setdefault(role, figure) is not figure:
            return None
    return found


def _role(text: str, figure: Figure, language: str, of_percentages: bool, has_end: bool) -> Role:
    def after(name: str) -> bool:
        return follows(name, text, figure.start, language)

    def before(name: str) -> bool:
        return precedes(name, text, figure.end, language)

    if before("points"):
        return "change"
    if before("times"):
        return "times"
    if figure.unit == PERCENT and not of_percentages:
        return "percent"
    # In Spanish and French one word means both "from" and "by".
    link = next((m for m in said("by", language).finditer(text, max(0, figure.start - 8), figure.start)), None)
    of_a_change = bool(link) and any(follows(n, text, link.start(), language) for n in ("rise", "fall", "gap") if link)
    later_end = has_end and bool(said("to", language).search(text, figure.end, figure.end + 30))
    if after("from") and (later_end or not (after("by") and of_a_change)):
        return "old"
    if after("to"):
        return "new"
    moves = any(after(name) or before(name) for name in ("rise", "fall", "more", "less"))
    if moves or (after("by") and (of_a_change or not after("of"))):
        return "percent" if figure.unit == PERCENT else "change"
    return "new"


def change(old: Amount, new: Amount, language: str) -> tuple[Amount, str]:
    value = new.value - old.value
    working = f"{shown(new.value, language)} - {_operand(old.value, language)} {equals(value, language)}"
    return replace(new, value=value, error=old.error + new.error), working


def growth(old: Amount, new: Amount, language: str) -> tuple[Amount, str]:
    """`old` must be above zero."""
    value = (new.value - old.value) / old.value * 100
    first, second = shown(old.value, language), shown(new.value, language)
    error = (new.error + old.error * abs(new.value) / old.value) / old.value * 100
    return Amount(value, PERCENT, error), f"({second} - {first}) / {first} {equals(value, language)}%"


def signed(amount: Amount, direction: int, stated: Figure | None = None) -> Amount:
    """The change as the claim would word it: a fall of 5 is 5. With no direction, only its size counts."""
    if stated and stated.value < 0:
        return amount
    return replace(amount, value=amount.value * direction if direction else abs(amount.value))


def _operand(value: Decimal, language: str) -> str:
    return f"({shown(value, language)})" if value < 0 else shown(value, language)
