"""Wikipedia in the claim's language: a search that brings each article's lead, and whole articles. It is free."""

import asyncio
import re
from decimal import Decimal
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from critic_mcp.documents import urls
from critic_mcp.errors import ProviderError, SetupError, UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.detection import UNKNOWN, base
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Query, Store
from critic_mcp.settings import Settings
from critic_mcp.sources.web.cache import ReplyCache
from critic_mcp.sources.web.keyless import KeylessClient
from critic_mcp.sources.web.providers import Note, Provider, web_source
from critic_mcp.sources.web.rate import Rate
from critic_mcp.sources.web.wikipedia_queries import short_queries
from critic_mcp.spending.budget import Spend
from critic_mcp.vendors.refusals import garbled, retry_after

ANONYMOUS_RATE, NAMED_RATE = 10, 200
"""Requests a minute, without and with the operator's address in the User-Agent."""
_IN_FLIGHT = 3
_HITS = 8
_LONGEST_LEAD = 20_000
_HOST = re.compile(r"([a-z][a-z-]{1,15})\.(?:m\.)?wikipedia\.org")
_EDITIONS = {UNKNOWN: "en", "nb": "no", "fil": "tl"}
_SEARCH = {"action": "query", "format": "json", "formatversion": 2, "generator": "search", "gsrlimit": _HITS}
_LEADS = {"prop": "extracts|info|pageprops", "inprop": "url", "exintro": 1, "ppprop": "disambiguation"}
"""Leads are asked for as HTML, because the plain form turns 10¹⁰⁰ into 10100."""
_NOT_THE_ARTICLE = (
    ".reference, .mw-ref, .references, .mw-references-wrap, .reflist, .navbox, .sidebar, .hatnote, .metadata, "
    ".noprint, .mw-editsection, .shortdescription"
)
_RAISE_THE_RATE = f"Set CRITIC_CONTACT to your e-mail address or URL, and it allows {NAMED_RATE} requests a minute."


class _Article(BaseModel):
    title: str
    fullurl: str
    extract: str = ""
    index: int = 0
    pageprops: dict[str, Any] = {}


class _SearchReply(BaseModel):
    pages: list[_Article] = Field(default=[], validation_alias=AliasPath("query", "pages"))
    batchcomplete: bool | str | None = None
    """All that a reply must have when nothing is found."""
    error: dict[str, Any] | None = None


class Wikipedia(Provider):
    name, can_read, has_news = "Wikipedia", True, False

    def __init__(self, settings: Settings, store: Store) -> None:
        self._base_url, self._contact = settings.wikipedia_url, settings.contact
        self._client = KeylessClient(self.name, self._contact, store, _IN_FLIGHT)
        self._client.rate_advice = "" if self._contact else _RAISE_THE_RATE
        self._rate = Rate(store, "wikipedia", NAMED_RATE if self._contact else ANONYMOUS_RATE)
        self._cache = ReplyCache(store, self._base_url or "wikipedia", Source)

    def may_find(self, query: Query) -> bool:
        site = host_for(query.language)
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
            if hits := await self._search(words, host_for(language), call, query.fresh):
                return hits
        return []

    async def read(self, url: str, call: Call, *, fresh: bool, keep: Decimal) -> Source:
        host = _HOST.fullmatch(urlsplit(url).hostname or "")
        title, site = _title(url), self._base_url or f"https://{host[1] if host else 'en'}.wikipedia.org"
        address = f"{site}/w/rest.php/v1/page/{quote(title, safe='')}/html"

        async def fetch() -> list[Source]:
            response = await self._client.get(httpx.URL(address), self._rate, call, Spend(reads=1), url)
            if not response.is_success:
                raise UnreadableError(say(call.language, "unread_status", status=response.status_code))
            if "html" not in response.headers.get("content-type", ""):
                raise garbled(self.name)
            if "mw:PageProp/disambiguation" in response.text:
                raise UnreadableError(say(call.language, "unread_namesakes"))
            text = await asyncio.to_thread(_article_text, response.text)
            if not text.strip():
                raise UnreadableError(say(call.language, "unread_empty"))
            return [web_source("page", text, title.replace("_", " "), url)]

        return (await self._cache.once(self._cache.key("read", url), "read", url, fetch, call, fresh))[0]

    async def diagnose(self) -> list[Note]:
        notes: list[Note] = [("ok", f"It is free, and allows {self._rate.limit} requests a minute.")]
        return notes if self._contact else [*notes, ("note", _RAISE_THE_RATE)]

    async def aclose(self) -> None:
        await self._client.http.aclose()

    async def _search(self, words: str, host: str, call: Call, fresh: bool) -> list[Source]:
        site = self._base_url or f"https://{host}"
        address = httpx.URL(f"{site}/w/api.php", params={**_SEARCH, **_LEADS, "gsrsearch": words})

        async def fetch() -> list[Source]:
            response = await self._client.get(address, self._rate, call, Spend(searches=1), words)
            return await asyncio.to_thread(self._hits, response)

        return await self._cache.once(self._cache.key("leads", host, words), "search", words, fetch, call, fresh)

    def _hits(self, response: httpx.Response) -> list[Source]:
        """The leads that a search found. A page that only lists namesakes is no evidence about any of them."""
        if not response.is_success:
            raise SetupError(
                f"Wikipedia refused the search (HTTP {response.status_code}). "
                "Check `language`, CRITIC_CONTACT and WIKIPEDIA_BASE_URL."
            )
        try:
            reply = _SearchReply.model_validate_json(response.content)
        except ValidationError:
            raise garbled(self.name) from None
        if reply.error:
            code, wait = str(reply.error.get("code"))[:60], retry_after(response.headers, 1)
            raise ProviderError(f"Wikipedia's search failed ({code}). Try again later.", retry_in=wait)
        articles = sorted(reply.pages, key=lambda article: article.index)[:_HITS]
        if (not articles and reply.batchcomplete is None) or not all(urls.host_of(one.fullurl) for one in articles):
            raise garbled(self.name)
        return [
            web_source(
                "snippet", _article_text(article.extract[:_LONGEST_LEAD]).strip(), article.title, article.fullurl
            )
            for article in articles
            if "disambiguation" not in article.pageprops
        ]


def host_for(language: str | None) -> str:
    code = base(language or UNKNOWN).lower()
    return _EDITIONS.get(code, code if re.fullmatch("[a-z]{2,3}", code) else "en") + ".wikipedia.org"


def _title(url: str) -> str:
    return unquote(urlsplit(url).path.removeprefix("/wiki/"))


def _article_text(html: str) -> str:
    """An article or its lead as Markdown. A wiki that sends a lead as plain text is taken at its word."""
    if not re.search(r"</\w+>|^\s*<[\w!]", html):
        return html
    from critic_mcp.documents.formats.html import html_to_markdown

    return html_to_markdown(html, without=_NOT_THE_ARTICLE)
