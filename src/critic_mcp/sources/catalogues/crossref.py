"""Crossref: most journals' articles, by DOI or by the words of a reference, with their retractions."""

from urllib.parse import quote

from critic_mcp.ports import Call, Store
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import HITS, CatalogueClient
from critic_mcp.sources.catalogues.csl import read_csl


class Client(CatalogueClient):
    name, kinds, requests = "Crossref", ("doi", "citation"), 5

    def __init__(self, base_url: str, contact: str | None, store: Store) -> None:
        super().__init__(base_url, contact, store)
        polite = "@" in (contact or "")  # An e-mail address in the User-Agent earns higher limits.
        self.rate.limit *= 2 if polite else 1
        self._searches = self.rate_of("Crossref searches", 3 if polite else 1)

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        [(kind, value)] = asks
        rate = self.rate if kind == "doi" else self._searches
        params = {} if kind == "doi" else {"query.bibliographic": value, "rows": HITS}
        response = await self.get("/works" if params else f"/works/{quote(value)}", call, rate, **params)
        if (allowed := response.headers.get("x-rate-limit-limit", "")).isdecimal():
            seconds = float(response.headers.get("x-rate-limit-interval", "1s").removesuffix("s"))
            rate.limit, rate.seconds = min(rate.limit, max(1, int(allowed))), max(rate.seconds, min(seconds, 60))
        if kind == "doi" and response.status_code == 404:
            return [[]]
        message = response.json()["message"]
        return [[read_csl(item) for item in (message["items"] if params else [message])]]
