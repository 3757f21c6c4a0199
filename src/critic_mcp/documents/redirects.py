"""A search engine's links that do not show where they lead. They can be read, but are no address to cite."""

import re

_REDIRECT = re.compile(r"https?://(?:www\.)?google\.[a-z.]+/(?:goto|url)\?")


def is_redirect(url: str | None) -> bool:
    return bool(url and _REDIRECT.match(url))
