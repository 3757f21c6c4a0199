"""One amount, date, version or identifier in a sentence."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.notation import PLAIN, Unit

Kind = Literal["amount", "year", "ordinal", "date", "version", "identifier"]
Bound = Literal["exact", "about", "above", "at_least", "below", "at_most", "range"]


@dataclass(frozen=True, slots=True)
class Figure:
    kind: Kind
    start: int
    end: int
    text: str
    digits: str = ""
    """The number or identifier alone, as written."""
    value: Decimal = Decimal(0)
    upper: Decimal = Decimal(0)
    """The far end of a range, a decade or a century."""
    step: Decimal = Decimal(1)
    """The place of the last written digit: 100,000 for "1.2 million"."""
    bound: Bound = "exact"
    unit: Unit = PLAIN
    per_year: int = 0
    """For a rate, how many of its periods make a year."""
    days: tuple[Day, ...] = ()
    spelled: bool = False
