"""A record in CSL-JSON, which doi.org gives, or in Crossref's form of it, which has lists for some fields."""

import re
from typing import Any
from urllib.parse import quote

from critic_mcp.references.model import Work
from critic_mcp.sources.catalogues.client import work

_DATES = ("issued", "published-print", "published-online", "posted")
_GRAVE = ("retraction", "partial retraction", "withdrawal", "removal", "expression of concern")


def read_csl(item: dict[str, Any]) -> Work:
    doi = item["DOI"].lower()
    hosts = [host.get("name") for host in _listed(item, "institution", "event") if isinstance(host, dict)]
    return work(
        ": ".join(filter(None, _listed(item, "title")[:1] + _listed(item, "subtitle")[:1])),
        [(one.get("given") or "", one.get("family") or "") for one in _listed(item, "author")],
        [parts[0] for date in _listed(item, *_DATES) for parts in date.get("date-parts", ()) if parts],
        _listed(item, "container-title", "short-container-title") + hosts,
        doi=doi,
        url=f"https://doi.org/{quote(doi)}",
        preprint=item.get("type") == "posted-content",
        notice=_grave_notice(_listed(item, "updated-by")),
    )


def _listed(item: dict[str, Any], *names: str) -> list[Any]:
    values = filter(None, map(item.get, names))
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def _grave_notice(updates: list[dict[str, Any]]) -> str:
    kinds = (re.sub("[_-]", " ", update.get("type", "").lower()) for update in updates)
    return next((kind for kind in kinds if kind in _GRAVE), "")
