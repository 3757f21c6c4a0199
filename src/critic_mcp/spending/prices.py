"""What a model call costs."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

_MILLION = 1_000_000
_NEWER_THAN_THE_LIST = {"claude-sonnet-5-6": (2, 10), "claude-opus-5-6": (4, 20)}
"""Models that `genai-prices` does not have yet."""


class Price(Protocol):
    def of(self, input_tokens: int, output_tokens: int) -> Decimal:
        """Dollars for one request."""


@dataclass(frozen=True)
class _Flat:
    """Dollars for a million tokens."""

    input: Decimal
    output: Decimal

    def of(self, input_tokens: int, output_tokens: int) -> Decimal:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION


@dataclass(frozen=True)
class _Listed:
    """A price in `genai-prices`, which also knows the surcharges on long prompts."""

    model: str
    base_url: str | None

    def of(self, input_tokens: int, output_tokens: int) -> Decimal:
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        return calc_price(usage, self.model, provider_api_url=self.base_url).total_price


def price_of(model: str, base_url: str, configured: tuple[Decimal, Decimal] | None) -> Price | None:
    """The user's own price; else that of the vendor at `base_url`; else, as behind a proxy, the model maker's."""
    if rates := configured or _NEWER_THAN_THE_LIST.get(re.sub(r"-\d{8}$", "", model)):
        return _Flat(*map(Decimal, rates))
    # Ollama names its models like `mistral:7b`, and their makers do not bill for them.
    for address in (base_url,) if ":" in model else (base_url, None):
        with suppress(LookupError):
            listed = _Listed(model, address)
            if listed.of(1, 1) or address:
                return listed
    return None
