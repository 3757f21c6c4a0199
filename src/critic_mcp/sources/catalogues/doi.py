"""doi.org: the only service that can say that a DOI does not exist. It also leads to other agencies' records."""

from contextlib import suppress
from urllib.parse import quote

import httpx

from critic_mcp.ports import Call
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import CatalogueClient
from critic_mcp.sources.catalogues.csl import read_csl

_CSL = "application/vnd.citationstyles.csl+json"
_EXISTS = {1: True, 200: True, 100: False}
"""By `responseCode`."""


class Client(CatalogueClient):
    name, kinds, requests = "doi.org", ("doi",), 10

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        doi = asks[0].value
        if not _EXISTS[(await self.get(f"/api/handles/{quote(doi)}", call, type="URL")).json()["responseCode"]]:
            return [[]]
        self.client.leaves_its_site = True
        response = await self.client.get(httpx.URL(f"{self.base_url}/{quote(doi)}"), self.rate, call, accept=_CSL)
        with suppress(ValueError):  # An agency that has no such records leads to the publisher's page.
            return [[read_csl({"DOI": doi} | response.json())]]
        return [[Work(title="", doi=doi)]]
