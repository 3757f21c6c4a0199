"""A record in CSL-JSON, which doi.org gives, or in Crossref's form of it, which has lists for some fields."""

import re
from typing import Any
from urllib.parse import quote

from critic_mcp.references.model import Work
from critic_mcp.sources.catalogues.client import work

_DATES = ("issued", "published-print", "published-online", "posted")
_TAKEN_BACK = ("retraction", "withdrawal", "removal", "partial retraction")


def read_csl(item: dict[str, Any]) -> Work:
    doi = item["DOI"].lower()
    hosts = [host.get("name") for host in _values_of(item, "institution", "event") if isinstance(host, dict)]
    updates = {re.sub("[_-]", " ", update.get("type", "").lower()) for update in _values_of(item, "updated-by")}
    return work(
        ": ".join(filter(None, _values_of(item, "title")[:1] + _values_of(item, "subtitle")[:1])),
        [(one.get("given"), one.get("family")) for one in _values_of(item, "author")],
        _years(item),
        _values_of(item, "container-title", "short-container-title") + hosts,
        doi=doi,
        url=f"https://doi.org/{quote(doi)}",
        preprint=item.get("type") == "posted-content",
        notice=next(filter(updates.__contains__, _TAKEN_BACK), ""),
        concern="expression of concern" in updates,
    )


def _values_of(item: dict[str, Any], *names: str) -> list[Any]:
    values = filter(None, map(item.get, names))
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def _years(item: dict[str, Any]) -> list[Any]:
    return [parts[0] for date in _values_of(item, *_DATES) for parts in date.get("date-parts", ()) if parts]
