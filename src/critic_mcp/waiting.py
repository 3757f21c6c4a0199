"""How long a provider asks us to wait."""

import math
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime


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
