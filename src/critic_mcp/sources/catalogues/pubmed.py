"""PubMed: articles in medicine and biology by PMID, with their retractions."""

from typing import Any

from critic_mcp.ports import Call
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import CatalogueClient, work


class Client(CatalogueClient):
    name, kinds, requests, batch = "PubMed", ("pmid",), 3, 50

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        params = {"db": "pubmed", "retmode": "json", "id": ",".join(ask.value for ask in asks), "tool": "critic-mcp"}
        params |= {"email": self.contact} if self.contact and "@" in self.contact else {}
        result = (await self.get("/entrez/eutils/esummary.fcgi", call, None, **params)).json()["result"]
        return [[] if "error" in result[ask.value] else [_work(result[ask.value], ask.value)] for ask in asks]


def _work(item: dict[str, Any], pmid: str) -> Work:
    people = [one["name"].rpartition(" ") for one in item.get("authors", ()) if one.get("authtype") != "CollectiveName"]
    return work(
        item["title"].removesuffix("."),
        [(initials, surname) if surname else ("", initials) for surname, _, initials in people],
        [item.get(date, "")[:4] for date in ("pubdate", "epubdate")],
        [item.get("fulljournalname"), item.get("source")],
        doi=next((one["value"] for one in item.get("articleids", ()) if one["idtype"] == "doi"), None),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        notice="retraction" if "Retracted Publication" in item.get("pubtype", ()) else "",
    )
