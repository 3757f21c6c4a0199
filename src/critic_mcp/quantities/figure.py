"""One amount, date, time of day, version or identifier in a sentence."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.notation import PLAIN, Unit

Kind = Literal["amount", "year", "ordinal", "date", "time", "version", "identifier"]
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
    times: tuple[int, ...] = ()
    """A time of day's readings, in seconds since midnight. A bare "8:30" has two."""
    spelled: bool = False
    reached: bool = False
    """Set for "up to 100", which says where the limit is, so unlike "at most 100" it is not made true by 25."""
