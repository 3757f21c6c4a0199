"""What a vendor's refusal means: whether it will pass, how long to wait, and what the user can do about it."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from critic_mcp.errors import CriticError, ProviderError, SetupError

_NO_CREDIT = {"billing_error", "credit_balance_exhausted", "insufficient_quota"}
_SPEND_LIMIT = {
    "contract_spend_limit_reached",
    "enforced_spend_limit_reached",
    "linked_organization_spend_limit_reached",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
}
_THIS_REQUEST_ONLY = {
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


class RejectedError(Exception):
    """Carries the error of a request that the provider turned down, and so did not bill."""

    def __init__(self, error: CriticError) -> None:
        self.error = error


@dataclass(frozen=True)
class Refusal:
    status: int
    codes: frozenset[str]
    """The vendor's names for the cause and for its kind."""
    message: str
    """The vendor's own words, without our key."""
    wait: float | None

    def error(self, vendor: str, prefix: str, model: str) -> CriticError:
        """A `SetupError` if the next request would be refused too. `prefix` starts the names of the settings."""
        status = self.status
        codes = self.codes | {code for words, code in _UNCODED.items() if words in self.message.lower()}
        said = f"(HTTP {status}: {self.message})" if self.message else f"(HTTP {status})"
        if status >= 500 or status in (408, 409):
            message = f"The model {model} failed with HTTP {status}. Try again later."
            return ProviderError(message, retry_in=0.5 if self.wait is None else self.wait)
        if trouble := _account_trouble(status, codes):
            return SetupError(f"{vendor} {trouble.format(said=said)}")
        if status == 429:
            wait = 1.0 if self.wait is None else self.wait
            return ProviderError(f"{vendor} rate limited this key. Retry in {wait + 0.5:.0f} seconds.", retry_in=wait)
        if status == 413 or codes & _THIS_REQUEST_ONLY:
            return ProviderError(f"{vendor} refused a request to {model} {said}. Shorten or reword the text.")
        by_status = {
            401: f"rejected the key (HTTP 401). Check {prefix}_API_KEY.",
            403: f"denied permission {said}. Ask the account's admin for access to {model}.",
            404: f"does not know the model {model}. Check CRITIC_MODEL and {prefix}_BASE_URL.",
        }
        # Our requests differ only in their text, so what is left lies with the account or the model.
        other = f"refuses our requests to {model} {said}. Change what it names, or choose another CRITIC_MODEL."
        return SetupError(f"{vendor} {by_status.get(status, other)}")


def _account_trouble(status: int, codes: frozenset[str]) -> str | None:
    if codes & _SPEND_LIMIT:
        return (
            "says the account has reached a spend limit {said}. Raise the limit or wait until it resets, then resume."
        )
    if "organization_on_hold" in codes:
        return "has put the organization on hold {said}. Ask their support to lift it."
    if status == 402 or codes & _NO_CREDIT:
        return "says the account is out of credit {said}. Top it up, then resume."
    return None


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from a header that may hold seconds, a Unix time or a date."""
    for name in ("retry-after", "ratelimit-reset", "x-ratelimit-reset"):
        try:
            written = headers[name].strip()
            value = parsedate_to_datetime(written).timestamp() if written[:1].isalpha() else float(written)
        except (KeyError, ValueError):
            continue
        if math.isfinite(value):
            value /= 1000 if value > 1e12 else 1
            return max(0.0, value - time.time() if value > 1e9 else value)
    return None
