"""What a model call costs."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial

Price = Callable[[int, int], Decimal]
"""Gives the dollars for one request from its input and output tokens."""
_NEWER_THAN_THE_LIST = {"claude-sonnet-5-6": (2, 10), "claude-opus-5-6": (4, 20)}
"""Dollars for a million tokens of the models that `genai-prices` does not have yet."""


def price_of(model: str, base_url: str, configured: tuple[Decimal, Decimal] | None) -> Price | None:
    """The user's own price; else that of the vendor at `base_url`; else, as behind a proxy, the model maker's."""
    if rates := configured or _NEWER_THAN_THE_LIST.get(re.sub(r"-\d{8}$", "", model)):
        return lambda read, written: Decimal(read * rates[0] + written * rates[1]) / 1_000_000
    # Ollama names its models like `mistral:7b`, and their makers do not bill for them.
    for address in (base_url,) if ":" in model else (base_url, None):
        with suppress(LookupError):
            if _list_price(model, address, 1, 1) or address:
                return partial(_list_price, model, address)
    return None


def _list_price(model: str, base_url: str | None, read: int, written: int) -> Decimal:
    """The price in `genai-prices`, which also knows the surcharges on long prompts."""
    from genai_prices import Usage, calc_price

    return calc_price(Usage(input_tokens=read, output_tokens=written), model, provider_api_url=base_url).total_price
