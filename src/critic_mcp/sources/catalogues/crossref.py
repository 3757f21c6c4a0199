"""Crossref: most journals' articles, by DOI or by the words of a reference, with their retractions."""

from urllib.parse import quote

import httpx

from critic_mcp.ports import Call, Store
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import HITS, CatalogueClient
from critic_mcp.sources.catalogues.csl import read_csl
from critic_mcp.sources.web.rate import Rate


class Client(CatalogueClient):
    name, kinds, requests = "Crossref", ("doi", "citation"), 5

    def __init__(self, base_url: str, contact: str | None, store: Store) -> None:
        super().__init__(base_url, contact, store)
        polite = "@" in (contact or "")  # An e-mail address in the User-Agent earns higher limits.
        self.rate.limit *= 2 if polite else 1
        self._searches = self.rate_of("Crossref searches", 3 if polite else 1)

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        [(kind, value)] = asks
        if kind == "doi":
            reply = _obeyed(await self.get(f"/works/{quote(value)}", call), self.rate)
            return [[] if reply.status_code == 404 else [read_csl(reply.json()["message"])]]
        reply = await self.get("/works", call, self._searches, **{"query.bibliographic": value, "rows": HITS})
        return [list(map(read_csl, _obeyed(reply, self._searches).json()["message"]["items"]))]


def _obeyed(reply: httpx.Response, rate: Rate) -> httpx.Response:
    """The reply, after `rate` has been lowered to any limit that it names."""
    if (allowed := reply.headers.get("x-rate-limit-limit", "")).isdecimal():
        seconds = float(reply.headers.get("x-rate-limit-interval", "1s").removesuffix("s"))
        rate.limit, rate.seconds = min(rate.limit, max(1, int(allowed))), max(rate.seconds, min(seconds, 60))
    return reply
