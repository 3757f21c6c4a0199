"""Scavio's search, news and extract endpoints, through our own client so that every request is counted."""

import asyncio
import hashlib
import math
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import httpx

from critic_mcp.documents.redirects import is_redirect
from critic_mcp.errors import CriticError, ProviderError, RejectedError, SetupError, StoppedError, UnreadableError
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.detection import UNKNOWN, base
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Query, Store, now
from critic_mcp.settings import Settings
from critic_mcp.sources.web import scavio_replies as replies
from critic_mcp.sources.web.cache import ReplyCache
from critic_mcp.sources.web.providers import Note, Provider
from critic_mcp.spending.budget import Spend
from critic_mcp.store.leases import Slots
from critic_mcp.vendors.http import http_client
from critic_mcp.vendors.refusals import rate_limited, retry_after

TIMEOUT = 90.0
"""The longest that Scavio's own clients wait. A call with more time than this waits longer."""
PATIENCE = 7.0
"""Seconds after which a slow request gives up its slot, though it is still awaited. Slow replies raise this."""
FIRST_PATIENCE = 12.0
"""The same while nothing is known of how long replies take."""
LINGER = 4.0
"""Seconds for which a cancelled request keeps its slot, since Scavio may still count it as in flight."""
_LOW_CREDITS = 10
_CONCURRENCY = {"free": 1, "payg": 1, "pay-as-you-go": 1, "project": 5, "bootstrap": 10, "startup": 15, "growth": 50}
_INTERFACE_LANGUAGES = {"zh-tw": "zh-TW", "zh-hk": "zh-TW", "zh-hant": "zh-TW", "zh-cn": "zh-CN", "zh-hans": "zh-CN"}
_INTERFACE_LANGUAGES |= {"pt-br": "pt-BR", "pt-pt": "pt-PT"}
"""Where Google tells the varieties of a language apart."""
_UNREACHABLE = "Cannot reach Scavio. Check the network and SCAVIO_BASE_URL."
_SPACING = 1.1


class _RateLimitError(ProviderError):
    tries = 4  # More than for other failures, since waiting cures it.


class _Job(NamedTuple):
    action: str
    input: str
    path: str
    body: dict[str, Any]
    cache_key: str | None
    keep: Decimal
    parse: Callable[[dict[str, Any]], list[Source]]


@dataclass
class _Lane:
    """One call's requests. Only as many as there are slots join the shared queue at once."""

    entry: asyncio.Semaphore
    patience: float | None = None
    not_before: float = 0
    spacing: float = 0


class Scavio(Provider):
    name, can_read, has_news = "Scavio", True, True

    def __init__(self, settings: Settings, store: Store) -> None:
        endpoint = self._endpoint = settings.scavio
        if not endpoint.key:
            raise SetupError("CRITIC_SEARCH names scavio, but SCAVIO_API_KEY is not set. Set it, or choose another.")
        self._price = settings.search_price
        headers = {"Authorization": f"Bearer {endpoint.key}"}
        self._client = http_client(None, base_url=endpoint.base_url, headers=headers)
        account = hashlib.sha256(f"{endpoint.base_url} {endpoint.key}".encode()).hexdigest()[:16]
        self._slots = Slots(store, f"scavio:{account}", settings.search_concurrency)
        self._cache = ReplyCache(store, endpoint.base_url, Source)
        self._lingering: dict[asyncio.Task[None], asyncio.Task[list[Source]]] = {}
        """Each task that keeps a slot for a cancelled request, and that request."""
        self._overdue: set[asyncio.Task[list[Source]]] = set()
        self._links_are_hidden = False

    async def search(self, query: Query, call: Call) -> list[Source]:
        language = query.language or call.language
        body = _search_body(query, language)
        path = "/api/v2/google/news" if query.news else "/api/v2/google"

        def parse(reply: dict[str, Any]) -> list[Source]:
            if query.news:
                return replies.news_results(reply, language, query.recency, now())
            hits = replies.web_results(reply, language, now())
            self._links_are_hidden |= any(is_redirect(hit.url) for hit in hits)
            return hits

        key = None if query.fresh else self._cache.key(path, body | {"query": body["query"].casefold()})
        if not query.news:  # A second fetch on Scavio's side, of use only to find what a redirect stands for.
            body["resolve_ai_overview"] = self._links_are_hidden
        return await self._fetch(_Job("search", query.text, path, body, key, query.keep, parse), call)

    async def read(self, url: str, call: Call, *, fresh: bool, keep: Decimal) -> Source:
        key = None if fresh else self._cache.key("extract", url)

        def parse(reply: dict[str, Any]) -> list[Source]:
            return [replies.page_source(reply, url, call.language)]

        async def extract(**options: str) -> Source:
            body = {"url": url, "format": "markdown", **options}
            return (await self._fetch(_Job("read", url, "/api/v1/extract", body, key, keep, parse), call))[0]

        try:
            return await extract()
        except replies.BlockedError as blocked:
            try:
                return await extract(mode="advanced")  # A browser that runs JavaScript, at the same price.
            except StoppedError as stopped:
                raise (blocked if stopped.reason in ("max_reads", "max_cost") else stopped) from None

    async def diagnose(self) -> list[Note]:
        plan, credits = await self._account()
        allowed, chosen = _CONCURRENCY.get(plan.lower().replace("_", "-")), self._slots.limit
        limit = f"allows {allowed} at once" if allowed else "has a limit on requests at once that we do not know"
        notes: list[Note] = [("ok", f"The {plan} plan {limit}; {credits} credits are left.")]
        if credits <= _LOW_CREDITS:
            notes.append(("note" if credits else "problem", "Credits are low or gone. Top up at scavio.dev."))
        if allowed and chosen != allowed:
            effect = "Requests will be refused" if chosen > allowed else "Searches could be faster"
            advice = f"{effect}. Set CRITIC_SEARCH_CONCURRENCY={allowed}."
            notes.append(("problem" if chosen > allowed else "note", advice))
        return notes

    async def aclose(self) -> None:
        for exchange in self._lingering.values():
            exchange.cancel()
        await asyncio.gather(*self._lingering, return_exceptions=True)
        await self._client.aclose()

    async def _account(self) -> tuple[str, int]:
        """The plan and the credits left. This call is free."""
        try:
            response = await self._client.get("/api/v1/usage", timeout=10)
            if response.status_code in (401, 403):
                raise SetupError("Scavio rejected the key. Check SCAVIO_API_KEY.")
            usage = response.raise_for_status().json()
            return str(usage["plan"])[:40], int(usage["credit_balance"])
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            raise ProviderError(_UNREACHABLE) from None

    async def _fetch(self, job: _Job, call: Call) -> list[Source]:
        lane: _Lane = call.adapters.setdefault(self, _Lane(asyncio.Semaphore(self._slots.limit)))
        # The cache is asked again with the slot in hand, so the first look only spares a wait.
        cached = await self._cache.replay(job.cache_key, job.action, job.input, call)
        return await call.budget.retry(lambda: self._attempt(job, call, lane)) if cached is None else cached

    async def _attempt(self, job: _Job, call: Call, lane: _Lane) -> list[Source]:
        worst = Spend(searches=int(job.action == "search"), reads=int(job.action == "read"), usd=self._price)
        try:
            async with AsyncExitStack() as turn:
                await turn.enter_async_context(lane.entry)
                call.budget.check(worst, self)
                await self._pace(call, lane)
                await turn.enter_async_context(self._slots.one_for(call.owner))
                if (cached := await self._cache.replay(job.cache_key, job.action, job.input, call)) is not None:
                    return cached
                async with call.budget.reserve(worst, job.keep, self):
                    call.record(job.action, job.input)
                    return await self._send(job, call, lane, turn)
        except _RateLimitError:
            if self._overdue:  # They still count as in flight, so nothing can be sent before they end.
                await asyncio.wait(self._overdue)
            raise

    async def _send(self, job: _Job, call: Call, lane: _Lane, turn: AsyncExitStack) -> list[Source]:
        """The job's sources. `turn` holds its slot, which a slow request gives up and a cancelled one keeps a while."""
        exchange, started = asyncio.create_task(self._exchange(job, call, lane)), time.monotonic()
        try:
            await asyncio.wait([exchange], timeout=lane.patience or FIRST_PATIENCE)
            lane.patience = lane.patience or PATIENCE
            if not exchange.done():
                self._overdue.add(exchange)
                exchange.add_done_callback(self._overdue.discard)
                call.warn("Scavio was slow to answer, which left less time for other searches.")
                await turn.aclose()
                await asyncio.wait([exchange])
        except asyncio.CancelledError:
            lingering = asyncio.create_task(_linger(exchange, turn.pop_all(), started + LINGER - time.monotonic()))
            self._lingering[lingering] = exchange
            lingering.add_done_callback(self._lingering.pop)
            raise
        lane.patience = max(lane.patience, 1.5 * (time.monotonic() - started))
        return exchange.result()

    async def _pace(self, call: Call, lane: _Lane) -> None:
        while (wait := lane.not_before - time.monotonic()) > 0:
            if not call.budget.can_wait(wait):
                raise rate_limited(self.name, wait)
            await asyncio.sleep(wait)
        lane.not_before = time.monotonic() + lane.spacing

    async def _post(self, job: _Job, call: Call) -> httpx.Response:
        left = call.budget.seconds_left()
        try:
            async with asyncio.timeout(TIMEOUT if math.isinf(left) else max(TIMEOUT, left + LINGER)):
                return await self._client.post(job.path, json=job.body)
        except TimeoutError:
            raise ProviderError("Scavio did not answer in time. Try again later.", retry_in=0) from None
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise RejectedError(ProviderError(_UNREACHABLE, retry_in=0.5)) from None
        except httpx.HTTPError as error:
            raise ProviderError(f"The connection to Scavio failed ({type(error).__name__}).", retry_in=0.5) from None

    async def _exchange(self, job: _Job, call: Call, lane: _Lane) -> list[Source]:
        """One request's sources. It runs as a task, so that a reply that comes after the call has ended is cached."""
        response = await self._post(job, call)
        reply = replies.body_of(response.content)
        error = reply.get("error") or ""
        detail = self._endpoint.redact(error.get("message", "") if isinstance(error, dict) else error)
        if response.status_code == 429:
            raise RejectedError(self._slow_down(response, reply.get("concurrency"), call, lane))
        if not response.is_success:
            lasting = self._lasting_refusal(job, response.status_code, reply, detail)
            raise RejectedError(lasting or _failure(job, response, detail, call.language))
        credits = reply.get("credits_remaining")
        if isinstance(credits, int) and credits <= _LOW_CREDITS:
            call.warn(f"Scavio credits are low: {credits} left. Top up at scavio.dev.", "credits")
        if error and not any(map(reply.get, ("organic_results", "news_results", "data"))):
            if job.action == "read":
                raise replies.BlockedError(say(call.language, "unread_blocked", detail=detail))
            raise ProviderError(f"Scavio could not run the search ({detail}). Try again later.")
        sources = job.parse(reply)
        await self._cache.put(job.cache_key, sources)
        return sources

    def _lasting_refusal(self, job: _Job, status: int, reply: dict[str, Any], detail: str) -> SetupError | None:
        """The error, if every later request would be refused too."""
        if status == 402:
            advice = self._endpoint.redact(f"{reply.get('message', '')} {reply.get('billing_url', '')}")
            overdue = detail.lower().startswith("payment")
            cause = "has a payment overdue. Settle it" if overdue else "is out of credits. Top it up"
            return SetupError(f"The Scavio account {cause}, then resume. {advice}".strip())
        if status == 401 or (status == 403 and job.action == "search"):
            return SetupError(f"Scavio rejected the key ({detail or status}). Check SCAVIO_API_KEY.")
        if status in (404, 410) and job.action == "search":
            return SetupError(f"Scavio has no search at this address (HTTP {status}). Check SCAVIO_BASE_URL.")
        return None

    def _slow_down(self, response: httpx.Response, allowed: object, call: Call, lane: _Lane) -> ProviderError:
        """The error for a 429, after which requests are spaced out and kept to the number `allowed` at once."""
        if isinstance(allowed, int) and 0 < allowed < self._slots.limit:
            call.warn(f"This Scavio plan allows {allowed} at once. Set CRITIC_SEARCH_CONCURRENCY={allowed}.")
            self._slots.limit = allowed
        wait = retry_after(response.headers, _SPACING)
        lane.not_before, lane.spacing = time.monotonic() + wait, _SPACING
        return rate_limited(self.name, wait, _RateLimitError)


async def _linger(exchange: asyncio.Task[list[Source]], turn: AsyncExitStack, seconds: float) -> None:
    async with turn:
        with suppress(Exception):  # Nobody is left to tell.
            await asyncio.wait_for(exchange, seconds)


def _failure(job: _Job, response: httpx.Response, detail: str, language: str) -> CriticError:
    status, wait = response.status_code, retry_after(response.headers, 3)
    if job.action == "read" and status in (403, 502, 503, 504):
        return replies.BlockedError(say(language, "unread_blocked", detail=f"HTTP {status}"))
    if status >= 500:
        return ProviderError(f"Scavio failed with HTTP {status}. Try again later.", retry_in=wait)
    if job.action == "read":
        return UnreadableError(say(language, "unread_status", status=status))
    return ProviderError(f"Scavio refused the query (HTTP {status}: {detail}). Reword it.")


def _search_body(query: Query, language: str) -> dict[str, Any]:
    body: dict[str, Any] = {"query": query.text}
    if language != UNKNOWN:
        body["hl"] = _INTERFACE_LANGUAGES.get("-".join(language.lower().split("-")[:2]), base(language))
    if query.country:
        body["gl"] = query.country
    if query.recency and not query.news:
        body["time_period"] = f"last_{query.recency}"
    sites = " OR ".join(f"site:{domain}" for domain in query.allowed_domains)
    if sites and len(sites) < 150:  # Only a hint: results are filtered by the caller.
        body["query"] = f"{query.text[:340]} {sites}"
    return body
