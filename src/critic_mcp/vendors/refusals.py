"""What a vendor's refusal means: whether it will pass, how long to wait, and what the user can do about it."""

import math
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime

from critic_mcp.errors import CriticError, ProviderError, SetupError

_NO_CREDIT = ("402", "billing_error", "credit_balance_exhausted", "insufficient_quota")
_SPEND_LIMIT = (
    "contract_spend_limit_reached",
    "enforced_spend_limit_reached",
    "linked_organization_spend_limit_reached",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
)
_ACCOUNT_TROUBLES = {
    _SPEND_LIMIT: "says the account has reached a spend limit {said}. Raise it or wait until it resets, then resume.",
    ("organization_on_hold",): "has put the organization on hold {said}. Ask their support to lift it.",
    _NO_CREDIT: "says the account is out of credit {said}. Top it up, then resume.",
}
_THIS_REQUEST_ONLY = {
    "413",
    "content_filter",
    "content_policy_violation",
    "context_length_exceeded",
    "exceed_context_size_error",
    "invalid_prompt",
    "request_json_values_limit_exceeded",
}
_UNCODED = {
    "credit balance": "credit_balance_exhausted",
    "exceeded your current quota": "insufficient_quota",
    "api usage limits": "organization_spend_limit_exceeded",
    "prompt is too long": "context_length_exceeded",
    "maximum context length": "context_length_exceeded",
    "content filtering policy": "content_filter",
}
"""Refusals that come with no code, by their wording, and the code that means the same."""


def refusal_error(
    vendor: str, prefix: str, model: str, status: int, codes: Iterable[object], message: str, headers: Mapping[str, str]
) -> CriticError:
    """The error for a model's refusal: a `SetupError` if the next request would be refused too.

    `prefix` starts the names of the vendor's settings. `codes` and `message` are its own words for the cause.
    """
    causes = {*map(str, (status, *codes)), *(code for words, code in _UNCODED.items() if words in message.lower())}
    said = f"(HTTP {status}: {message})" if message else f"(HTTP {status})"
    if status >= 500 or status in (408, 409):
        wait = retry_after(headers, 0.5)
        return ProviderError(f"The model {model} failed with HTTP {status}. Try again later.", retry_in=wait)
    for known, trouble in _ACCOUNT_TROUBLES.items():
        if causes.intersection(known):
            return SetupError(f"{vendor} {trouble.format(said=said)}")
    if status == 429:
        return rate_limited(vendor, retry_after(headers, 1))
    if causes & _THIS_REQUEST_ONLY:
        return ProviderError(f"{vendor} refused a request to {model} {said}. Shorten or reword the text.")
    by_status = {
        401: f"rejected the key (HTTP 401). Check {prefix}_API_KEY.",
        403: f"denied permission {said}. Ask the account's admin for access to {model}.",
        404: f"does not know the model {model}. Check CRITIC_MODEL and {prefix}_BASE_URL.",
    }
    # Our requests differ only in their text, so what is left lies with the account or the model.
    other = f"refuses our requests to {model} {said}. Change what it names, or choose another CRITIC_MODEL."
    return SetupError(f"{vendor} {by_status.get(status, other)}")


def rate_limited(vendor: str, wait: float, kind: type[ProviderError] = ProviderError) -> ProviderError:
    return kind(f"{vendor} rate limited this key. Retry in {wait + 0.5:.0f} seconds.", retry_in=wait)


def garbled(sender: str) -> ProviderError:
    """The error for a reply that is not what was asked for, such as a proxy's or a bot check's page."""
    return ProviderError(f"The reply of {sender} could not be read. Try again.", retry_in=0.5)


def retry_after(headers: Mapping[str, str], default: float) -> float:
    """The seconds to wait, from a header that may hold seconds, a Unix time or a date."""
    for name in ("retry-after", "ratelimit-reset", "x-ratelimit-reset"):
        try:
            written = headers[name].strip()
            value = parsedate_to_datetime(written).timestamp() if written[:1].isalpha() else float(written)
        except (KeyError, ValueError):
            continue
        if math.isfinite(value):
            value /= 1000 if value > 1e12 else 1
            return max(0.0, value - time.time() if value > 1e9 else value)
    return default
