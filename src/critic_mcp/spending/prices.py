"""What a model call costs."""

from dataclasses import dataclass
from decimal import Decimal

_MILLION = 1_000_000
_CLAUDE = {
    "claude-sonnet-5-6": ("2", "10"),
    "claude-sonnet-5-5": ("2", "10"),
    "claude-sonnet-5": ("2", "10"),
    "claude-opus-5-6": ("4", "20"),
    "claude-opus-5-5": ("4", "20"),
    "claude-haiku-5-5": ("0.10", "0.50"),
    "claude-haiku-4-5": ("1", "5"),
    "claude-fable-5-1": ("10", "50"),
}


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: Decimal
    output: Decimal

    def of(self, input_tokens: Decimal | int, output_tokens: int) -> Decimal:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION


def price_of(model: str, configured: tuple[Decimal, Decimal] | None) -> Price | None:
    if configured:
        return Price(*configured)
    name, _, date = model.rpartition("-")
    listed = _CLAUDE.get(name if len(date) == 8 and date.isdigit() else model)
    return Price(*map(Decimal, listed)) if listed else None
