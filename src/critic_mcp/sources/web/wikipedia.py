"""Wikipedia in the claim's language: a search that brings each article's lead, and whole articles. It is free."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from decimal import Decimal
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from critic_mcp.documents import urls
from critic_mcp.errors import ProviderError, SetupError, UnreadableError
from critic_mcp.evidence.passages import Source, SourceKind
from critic_mcp.languages.detection import UNKNOWN, base
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Query, Store, now
from critic_mcp.settings import Settings
from critic_mcp.sources.web.cache import ReplyCache
from critic_mcp.sources.web.providers import Note
from critic_mcp.sources.web.rate import Rate
from critic_mcp.sources.web.slots import Slots
from critic_mcp.sources.web.wikipedia_queries import short_queries
from critic_mcp.spending.budget import Spend
from critic_mcp.vendors.refusals import retry_after

ANONYMOUS_RATE, NAMED_RATE = 10, 200
"""Requests a minute, without and with the operator's address in the User-Agent."""
_IN_FLIGHT = 3
_HITS = 8
_MOST_REDIRECTS = 3
_MAX_REPLY = 10_000_000
_LONGEST_LEAD = 20_000
_HOST = re.compile(r"([a-z][a-z-]{1,15})\.(?:m\.)?wikipedia\.org")
_EDITIONS = {UNKNOWN: "en", "nb": "no", "fil": "tl"}
_SEARCH = {"action": "query", "format": "json", "formatversion": 2, "generator": "search", "gsrlimit": _HITS}
_LEADS = {"prop": "extracts|info", "inprop": "url", "exintro": 1, "explaintext": 1}
_NOT_THE_ARTICLE = (
    ".reference, .mw-ref, .references, .mw-references-wrap, .reflist, .navbox, .sidebar, .hatnote, .metadata, "
    ".noprint, .mw-editsection, .shortdescription"
)
_RAISE_THE_RATE = f"Set CRITIC_CONTACT to your e-mail address or URL, and it allows {NAMED_RATE} requests a minute."


class _Article(BaseModel):
    title: str
    fullurl: str = ""
    extract: str = ""
    index: int = 0


class _Found(BaseModel):
    pages: list[_Article] = []


class _SearchReply(BaseModel):
    query: _Found | None = None
    """Missing when nothing is found."""
    error: dict[str, Any] | None = None


def connect(settings: Settings, store: Store) -> "Wikipedia":
    return Wikipedia(settings.wikipedia_url, settings.contact, store)


class Wikipedia:
    name = "Wikipedia"
    can_read = True
    has_news = False

    def __init__(self, base_url: str | None, contact: str | None, store: Store) -> None:
        self._base_url, self._contact = base_url, contact
        # With the project's own address here, all its users would share one limit.
        operator = f" ({contact})" if contact else ""
        agent = f"critic-mcp/{version('critic-mcp')}{operator} httpx/{httpx.__version__}"
        self._client = httpx.AsyncClient(headers={"User-Agent": agent}, timeout=httpx.Timeout(20, connect=5))
        self._slots = Slots(store, "wikipedia", _IN_FLIGHT)
        self._rate = Rate(store, "wikipedia", NAMED_RATE if contact else ANONYMOUS_RATE)
        self._cache = ReplyCache(store, base_url or "wikipedia")

    def may_find(self, query: Query) -> bool:
        site = f"{_edition(query.language)}.wikipedia.org"
        allowed = not query.allowed_domains or urls.within(site, query.allowed_domains)
        return allowed and not urls.within(site, query.blocked_domains)

    def may_read(self, url: str) -> bool:
        parts = urlsplit(url)
        ours = _HOST.fullmatch(parts.hostname or "") or parts.netloc == urlsplit(self._base_url or "").netloc
        return bool(ours) and parts.path.startswith("/wiki/") and bool(_title(url).strip(". "))

    async def search(self, query: Query, call: Call) -> list[Source]:
        language = query.language or call.language
        if query.recency:
            call.warn("Wikipedia's articles carry no date, so `recency` does not filter them.")
        for words in short_queries(query.text, language, query.share):
            if hits := await self._search(words, _edition(language), call, query.fresh):
                return hits
        return []

    async def read(self, url: str, call: Call, *, fresh: bool, keep: Decimal) -> Source:
        host = _HOST.fullmatch(urlsplit(url).hostname or "")
        title = _title(url)
        site = self._base_url or f"https://{host[1] if host else 'en'}.wikipedia.org"
        address = f"{site}/w/rest.php/v1/page/{quote(title, safe='')}/html"

        async def fetch() -> list[Source]:
            response = await self._get(httpx.URL(address), Spend(reads=1), url, call)
            if not response.is_success:
                raise UnreadableError(say(call.language, "unread_status", status=response.status_code))
            text = await asyncio.to_thread(_markdown, response.text)
            if not text.strip():
                raise UnreadableError(say(call.language, "unread_empty"))
            return [_source("page", text, title.replace("_", " "), url)]

        return (await self._once(self._cache.key("read", url), "read", url, fetch, call, fresh))[0]

    async def diagnose(self) -> list[Note]:
        notes: list[Note] = [("ok", f"It is free, and allows {self._rate.limit} requests a minute.")]
        return notes if self._contact else [*notes, ("note", _RAISE_THE_RATE)]

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _search(self, words: str, edition: str, call: Call, fresh: bool) -> list[Source]:
        address = httpx.URL(
            f"{address_of(edition, self._base_url)}/w/api.php", params={**_SEARCH, **_LEADS, "gsrsearch": words}
        )

        async def fetch() -> list[Source]:
            return _hits(await self._get(address, Spend(searches=1), words, call))

        return await self._once(self._cache.key("search", edition, words), "search", words, fetch, call, fresh)

    async def _once(
        self, key: str, action: str, text: str, fetch: Callable[[], Awaitable[list[Source]]], call: Call, fresh: bool
    ) -> list[Source]:
        """Claims on one subject come down to the same query, which is then sent once, even if it must be fresh."""
        async with call.adapters.setdefault((self, "lock", key), asyncio.Lock()):
            sent = (self, "sent", key) in call.adapters
            if (sent or not fresh) and (cached := await self._cache.get(key)) is not None:
                call.record(action, text, cached=True)
                return cached
            sources = await call.budget.retry(lambda number: fetch(), tries=2)
            await self._cache.put(key, sources)
            call.adapters[self, "sent", key] = True
            return sources

    async def _get(self, address: httpx.URL, cost: Spend, text: str, call: Call) -> httpx.Response:
        """One search or read. A renamed article redirects, and each hop counts towards the rate."""
        async with call.adapters.setdefault(self, asyncio.Semaphore(_IN_FLIGHT)):
            call.budget.check(cost)
            lease = await self._slots.acquire(call.owner)
            try:
                await self._wait_for_turn(call, cost)
                async with call.budget.reserve(cost):
                    call.record("search" if cost.searches else "read", text)
                    response = await self._send(address)
                    for _ in range(_MOST_REDIRECTS):
                        onward = response.next_request
                        if onward is None or (onward.url.scheme, onward.url.netloc) != (address.scheme, address.netloc):
                            break
                        await self._wait_for_turn(call, Spend())
                        response = await self._send(onward.url)
                    return response
            finally:
                await self._slots.release(lease)

    async def _wait_for_turn(self, call: Call, cost: Spend) -> None:
        while wait := await self._rate.take():
            if not call.budget.can_wait(wait):
                raise self._rate_limited(wait, retry=False)
            call.progress(f"Waiting {wait:.0f} s for Wikipedia's rate limit")
            await asyncio.sleep(wait)
            call.budget.check(cost)

    async def _send(self, address: httpx.URL) -> httpx.Response:
        try:
            response = await self._client.get(address)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            setting = " and WIKIPEDIA_BASE_URL" if self._base_url else ""
            problem = f"Cannot reach Wikipedia ({type(error).__name__}). Check the network{setting}."
            raise ProviderError(problem, retry_in=0.5) from None
        status, wait = response.status_code, retry_after(response.headers)
        if status == 429 or (status >= 500 and wait):
            wait = min(6 if wait is None else wait, 3600)
            await self._rate.pause(wait)
            raise self._rate_limited(wait, retry=True)
        if status >= 500:
            raise ProviderError(f"Wikipedia failed with HTTP {status}. Try again later.", retry_in=1)
        if len(response.content) > _MAX_REPLY:
            raise ProviderError(f"Wikipedia sent a reply of over {_MAX_REPLY // 10**6} MB, which was not read.")
        return response

    def _rate_limited(self, wait: float, retry: bool) -> ProviderError:
        advice = "" if self._contact else f" {_RAISE_THE_RATE}"
        message = f"Wikipedia's rate limit is reached. Retry in {wait + 0.5:.0f} seconds.{advice}"
        return ProviderError(message, retry_in=wait if retry else None)


def address_of(language: str, base_url: str | None) -> str:
    return base_url or f"https://{_edition(language)}.wikipedia.org"


def _edition(language: str | None) -> str:
    code = base(language or UNKNOWN).lower()
    return _EDITIONS.get(code, code if re.fullmatch("[a-z]{2,3}", code) else "en")


def _title(url: str) -> str:
    return unquote(urlsplit(url).path.removeprefix("/wiki/"))


def _hits(response: httpx.Response) -> list[Source]:
    if not response.is_success:
        raise SetupError(
            f"Wikipedia refused the search (HTTP {response.status_code}). "
            "Check `language`, CRITIC_CONTACT and WIKIPEDIA_BASE_URL."
        )
    try:
        reply = _SearchReply.model_validate_json(response.content)
    except ValidationError:
        raise ProviderError("Wikipedia sent a reply that could not be read. Try again.", retry_in=0.5) from None
    if reply.error:
        code = str(reply.error.get("code"))[:60]
        wait = retry_after(response.headers)
        raise ProviderError(
            f"Wikipedia's search failed ({code}). Try again later.", retry_in=1 if wait is None else wait
        )
    articles = sorted(reply.query.pages if reply.query else (), key=lambda article: article.index)
    return [
        _source("snippet", article.extract[:_LONGEST_LEAD], article.title, article.fullurl)
        for article in articles[:_HITS]
        if urls.host_of(article.fullurl)
    ]


def _markdown(html: str) -> str:
    from critic_mcp.documents.formats.html import html_to_markdown

    return html_to_markdown(html, without=_NOT_THE_ARTICLE)


def _source(kind: SourceKind, text: str, title: str, url: str) -> Source:
    return Source(
        kind=kind, text=text, title=title[:200], url=url, site=urls.host_of(url), retrieved_at=now().isoformat()
    )
