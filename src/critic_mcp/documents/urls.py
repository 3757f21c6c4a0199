"""Web addresses: which are fit to read or show, and which site they belong to."""

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urldefrag, urlsplit

from publicsuffixlist import PublicSuffixList


def host_of(url: str) -> str | None:
    """The host of a plain http(s) address. Anything a browser might read differently from us has none."""
    if len(url) > 2048 or re.search(r"[\s\\<>\"\x00-\x1f\x7f-\x9f]", url):
        return None
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc or not parts.hostname:
            return None
        return parts.hostname.encode("idna").decode().rstrip(".")
    except ValueError:
        return None


def is_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith((".local", ".localhost", ".internal"))


def within(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    return urldefrag(url).url.rstrip("/")


@lru_cache(maxsize=4096)
def publisher(host: str) -> str:
    """The registered domain, so that news.example.co.uk and www.example.co.uk are one publisher."""
    return _suffixes().privatesuffix(host) or host


@lru_cache(maxsize=1)
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
