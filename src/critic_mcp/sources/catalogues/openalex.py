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
        return [[_read_result(item) for item in reply.json()["results"][:_HITS]]]


def _read_result(item: dict[str, Any]) -> Work:
    published, posted = _venues(item)
    return work(
        item["title"],
        [person(one["author"]["display_name"]) for one in item.get("authorships", ())],
        [item.get("publication_year")],
        published + posted,
        doi=(item.get("doi") or "").removeprefix("https://doi.org/") or None,
        url=item["id"] if urls.host_of(item.get("id") or "") else None,
        preprint=bool(posted) and not published,
        notice="retraction" if item.get("is_retracted") else "",
    )


def _venues(item: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The names of the journals and conferences that have the work, and those of the repositories."""
    names: tuple[list[str], list[str]] = [], []
    for place in filter(None, (item.get("primary_location"), *item.get("locations", ()))):
        if source := place.get("source"):
            names[source.get("type") == "repository"].append(source.get("display_name"))
    return names
