"""What the clients of every service share."""

from functools import cache
from typing import Annotated, Any

import httpx
from pydantic import BeforeValidator

Count = Annotated[int | None, BeforeValidator(lambda n: n if type(n) is int and 0 <= n <= 10_000_000 else None)]
"""Tokens or searches as a vendor reports them. None if that cannot be true, so that the worst case is charged."""
_certificates = cache(httpx.create_ssl_context)


def http_client(seconds: float | None, **options: Any) -> httpx.AsyncClient:
    """A client that waits `seconds` for a reply. All share one list of certificates, which is slow to load."""
    return httpx.AsyncClient(timeout=httpx.Timeout(seconds, connect=5), verify=_certificates(), **options)
