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
        return [[] if "error" in result[ask.value] else [_read_summary(result[ask.value], ask.value)] for ask in asks]


def _read_summary(item: dict[str, Any], pmid: str) -> Work:
    identifiers = {one["idtype"]: one["value"] for one in item.get("articleids", ())}
    return work(
        item["title"].removesuffix("."),
        [
            _initials_and_surname(one["name"])
            for one in item.get("authors", ())
            if one.get("authtype") != "CollectiveName"
        ],
        [item.get(date, "")[:4] for date in ("pubdate", "epubdate")],
        [item.get("fulljournalname"), item.get("source")],
        doi=identifiers.get("doi"),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        notice="retraction" if "Retracted Publication" in item.get("pubtype", ()) else "",
    )


def _initials_and_surname(written: str) -> tuple[str, str]:
    """The initials and the surname in "Lind BJ"."""
    surname, _, initials = written.rpartition(" ")
    return (initials, surname) if surname else ("", written)
