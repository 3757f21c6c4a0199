"""arXiv: preprints by id or by title. It has many conference papers that have no DOI, but not their venue."""

import re
from xml.etree.ElementTree import Element, fromstring

from critic_mcp.ports import Call
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import HITS, CatalogueClient, person, search_phrase, work
from critic_mcp.vendors.refusals import garbled

_HAS_A_MONTH = re.compile(r"(?:[a-z-]+/)?\d\d(?:0[1-9]|1[0-2])")
_WITHDRAWN = re.compile(r"^\W*withdrawn|\b(?:this|the) \w+ (?:has been|is|was) withdrawn(?! from)", re.I)


class Client(CatalogueClient):
    name, kinds, requests, seconds, batch = "arXiv", ("arxiv", "title"), 1, 3, 50

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        if asks[0].kind != "title":
            return await self._by_id(asks, call)
        words = search_phrase(asks[0].value)
        return [list((await self._feed(call, search_query=f'ti:"{words}"', max_results=HITS)).values())]

    async def _by_id(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        # One malformed id would fail the whole batch. An old id is known without its subject class.
        names = [re.sub(r"\.[a-z]{2}/", "/", ask.value.lower()) for ask in asks]
        valid = list(filter(_HAS_A_MONTH.match, names))
        works = await self._feed(call, id_list=",".join(valid), max_results=len(valid)) if valid else {}
        return [[one for own, one in works.items() if name in (own, own.rpartition("v")[0])] for name in names]

    async def _feed(self, call: Call, **params: object) -> dict[str, Work]:
        """The works by their ids, which end in a version."""
        feed = fromstring((await self.get("/api/query", call, None, **params)).content)
        if not feed.tag.endswith("}feed"):
            raise garbled(self.name)
        names = {entry: entry.findtext("{*}id", "").split("/abs/")[1] for entry in feed.iterfind("{*}entry")}
        return {name: _read_entry(entry, name) for entry, name in names.items()}


def _read_entry(entry: Element, name: str) -> Work:
    return work(
        entry.findtext("{*}title", ""),
        [person(author.findtext("{*}name", "")) for author in entry.iterfind("{*}author")],
        [entry.findtext(date, "")[:4] for date in ("{*}published", "{*}updated")],
        ["arXiv", "CoRR", entry.findtext("{*}journal_ref")],
        doi=entry.findtext("{*}doi"),
        url=f"https://arxiv.org/abs/{name}",
        notice="withdrawal" if _WITHDRAWN.search(entry.findtext("{*}comment", "")) else "",
    )
