"""A record in CSL-JSON, which doi.org gives, or in Crossref's form of it, which has lists for some fields."""

from typing import Any
from urllib.parse import quote

from critic_mcp.references.model import Work
from critic_mcp.sources.catalogues.client import work

_DATES = ("issued", "published-print", "published-online", "posted")
_GRAVE = ("retraction", "partial retraction", "withdrawal", "removal", "expression of concern")


def read_csl(item: dict[str, Any]) -> Work:
    def listed(name: str) -> list[Any]:
        return value if isinstance(value := item.get(name) or [], list) else [value]

    doi = item["DOI"].lower()
    updates = (update.get("type", "").lower().replace("_", " ").replace("-", " ") for update in listed("updated-by"))
    hosts = [host for host in listed("institution") + listed("event") if isinstance(host, dict)]
    return work(
        ": ".join(filter(None, listed("title")[:1] + listed("subtitle")[:1])),
        [(one.get("given") or "", one.get("family") or "") for one in listed("author")],
        [parts[0] for name in _DATES for date in listed(name) for parts in date.get("date-parts", ()) if parts],
        [*listed("container-title"), *listed("short-container-title"), *(host.get("name") for host in hosts)],
        doi=doi,
        url=f"https://doi.org/{quote(doi)}",
        preprint=item.get("type") == "posted-content",
        notice=next((kind for kind in updates if kind in _GRAVE), ""),
    )
