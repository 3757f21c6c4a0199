"""OpenAlex: works with no DOI too, by title. Without a key it allows about 100 searches a day, so it is asked last."""

from typing import Any

from critic_mcp.documents import urls
from critic_mcp.ports import Call
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.catalogues.client import CatalogueClient, person, search_phrase, work

_HITS = 10


class Client(CatalogueClient):
    name, kinds, requests = "OpenAlex", ("title",), 5

    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        reply = await self.get("/works", call, search=search_phrase(asks[0].value))
        return [[_work(item) for item in reply.json()["results"][:_HITS]]]


def _work(item: dict[str, Any]) -> Work:
    sources = _sources(item)
    published = [source for source in sources if source.get("type") != "repository"]
    return work(
        item["title"],
        [person(one["author"]["display_name"]) for one in item.get("authorships", ())],
        [item.get("publication_year")],
        [source.get("display_name") for source in published + sources],
        doi=(item.get("doi") or "").removeprefix("https://doi.org/") or None,
        url=item["id"] if urls.host_of(item.get("id") or "") else None,
        preprint=bool(sources) and not published,
        notice="retraction" if item.get("is_retracted") else "",
    )


def _sources(item: dict[str, Any]) -> list[dict[str, Any]]:
    """The journals, conferences and repositories that hold the work."""
    places = filter(None, (item.get("primary_location"), *item.get("locations", ())))
    return [place["source"] for place in places if place.get("source")]
