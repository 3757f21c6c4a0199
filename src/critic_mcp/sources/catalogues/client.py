"""What the catalogues' clients share: the cache, the rate, batches, and giving up on a service that is down."""

import asyncio
import html
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from critic_mcp.errors import ProviderError
from critic_mcp.ports import Call, Store
from critic_mcp.references.model import Ask, Work
from critic_mcp.sources.web.cache import ReplyCache
from critic_mcp.sources.web.keyless import KeylessClient
from critic_mcp.sources.web.rate import Rate
from critic_mcp.vendors.refusals import garbled

HITS = 5
_FAILURES_IN_A_ROW = 3
_FLAGGED_TITLE = re.compile(r"(?:(RETRACTED|WITHDRAWN)(?: ARTICLE)?: )?(.*)", re.I)
_MARGIN = 1.1
"""Requests do not arrive as evenly as they are sent."""


@dataclass
class _Queue:
    """One call's requests to one catalogue."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    waiting: list[Ask] = field(default_factory=list)
    failures: list[ProviderError] = field(default_factory=list)


class CatalogueClient(ABC):
    name: str
    kinds: tuple[str, ...]
    requests: int
    seconds: float = 1
    """It allows so many `requests` in so many `seconds`."""
    batch = 1
    """How many identifiers one request may ask for."""

    def __init__(self, base_url: str, contact: str | None, store: Store) -> None:
        self.base_url, self.contact, self.store = base_url, contact, store
        self.rate = self.rate_of(self.name, self.requests)
        self._cache = ReplyCache(store, base_url, Work)

    @abstractmethod
    async def fetch(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        """The works for each of `asks`, which are of one kind. A reply of the wrong shape may raise what it will."""

    @cached_property
    def client(self) -> KeylessClient:
        return KeylessClient(self.name, self.contact, self.store, in_flight=1)

    def rate_of(self, name: str, requests: int) -> Rate:
        return Rate(self.store, name.lower(), requests, self.seconds * _MARGIN)

    async def get(self, path: str, call: Call, rate: Rate | None = None, **params: Any) -> httpx.Response:
        """A reply with status 200 or 404."""
        response = await self.client.get(httpx.URL(self.base_url + path, params=params), rate or self.rate, call)
        if response.status_code not in (200, 404):
            raise ProviderError(f"{self.name} refused the request (HTTP {response.status_code}). Try again later.")
        return response

    async def look_up(self, ask: Ask, call: Call) -> list[Work]:
        if (cached := await self._cache.get(self._key(ask))) is not None:
            return cached
        queue: _Queue = call.adapters.setdefault(self, _Queue())
        queue.waiting.append(ask)
        async with queue.turn:
            # An earlier request's batch may have brought it.
            if (cached := await self._cache.get(self._key(ask))) is not None:
                return cached
            alike = (other for other in queue.waiting if other.kind == ask.kind != "title")
            return await self._send(list(dict.fromkeys([ask, *alike]))[: self.batch], queue, call)

    async def aclose(self) -> None:
        if "client" in vars(self):
            await self.client.http.aclose()

    def _key(self, ask: Ask) -> str:
        return self._cache.key(self.name, *ask)

    async def _send(self, asks: list[Ask], queue: _Queue, call: Call) -> list[Work]:
        """The works for the first of `asks`. All the answers are cached."""
        if len(queue.failures) >= _FAILURES_IN_A_ROW:
            raise queue.failures[-1]
        try:
            answers = await call.budget.retry(lambda: self._attempt(asks, call))
        except ProviderError as error:
            queue.failures.append(error)
            raise
        queue.waiting, queue.failures = [other for other in queue.waiting if other not in asks], []
        for ask, works in zip(asks, answers, strict=True):
            await self._cache.put(self._key(ask), works)
        return answers[0]

    async def _attempt(self, asks: list[Ask], call: Call) -> list[list[Work]]:
        try:
            return await self.fetch(asks, call)
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError):
            raise garbled(self.name) from None


def line(text: str | None) -> str:
    """A record's field as one line of plain text."""
    return " ".join(re.sub(r"</?[a-z][^<>]*>", "", html.unescape(text or "")).split())[:1000]


def work(title: str, people: list[tuple[Any, Any]], years: list[Any], venues: list[Any], **more: Any) -> Work:
    """A record from raw fields. `people` are given names and surnames, and the first year and venue are shown."""
    flag, plain = _FLAGGED_TITLE.findall(line(title))[0]
    dates, names = [int(year) for year in years if str(year).isdecimal()], list(filter(None, map(line, venues)))
    people = [(line(given), line(surname)) for given, surname in people if surname]
    return Work(
        title=plain,
        authors=list(map(line, map(" ".join, people))),
        surnames=tuple(surname for _, surname in people),
        year=next(iter(dates), None),
        years=tuple(dates),
        venue=next(iter(names), None),
        venues=tuple(names),
        preprint=more.pop("preprint", False) or "rxiv" in "".join(names[:1]).lower(),
        notice=line(more.pop("notice", "") or flag).lower(),
        **more,
    )


def search_phrase(title: str) -> str:
    """The title without the signs and capitals that a search would take for operators."""
    return " ".join(re.sub(r'["“”*?!|~()\\]', " ", title).lower().split())


def person(name: str) -> tuple[str, str]:
    """The given names and the surname in a name that is written in that order."""
    given, _, surname = re.sub(r",? (?:Jr|Sr|II|III)\.?$", "", line(name)).rpartition(" ")
    return given, surname
