"""A client for a service that needs no key, and in return asks us to name ourselves and keep to its limits."""

import asyncio
from contextlib import nullcontext
from importlib.metadata import version

import httpx

from critic_mcp.documents import urls
from critic_mcp.errors import ProviderError
from critic_mcp.ports import Call, Store
from critic_mcp.sources.web.rate import Rate
from critic_mcp.spending.budget import Spend
from critic_mcp.store.leases import Slots
from critic_mcp.vendors.http import http_client
from critic_mcp.vendors.refusals import retry_after

_MOST_REDIRECTS = 3
_MAX_REPLY = 10_000_000
_FREE = Spend()


class KeylessClient:
    def __init__(self, name: str, contact: str | None, store: Store, in_flight: int) -> None:
        # With the project's own address here, all its users would share one limit.
        operator = f" ({contact})" if contact else ""
        agent = f"critic-mcp/{version('critic-mcp')}{operator} httpx/{httpx.__version__}"
        self.http = http_client(20, headers={"User-Agent": agent})
        self.slots = Slots(store, name.lower(), in_flight)
        self.name = name
        self.rate_advice = ""
        self.leaves_its_site = False
        """Whether a redirect to another public host is followed."""

    async def get(
        self, address: httpx.URL, rate: Rate, call: Call, cost: Spend = _FREE, text: str = "", accept: str = "*/*"
    ) -> httpx.Response:
        """The reply, unless it is a 429 or a 5xx. With a `cost`, it is recorded as a search for or read of `text`."""
        async with call.adapters.setdefault(self, asyncio.Semaphore(self.slots.limit)):
            call.budget.check(cost)
            async with self.slots.one_for(call.owner):
                await self._wait_for_turn(rate, call, cost)
                async with nullcontext() if cost == _FREE else call.budget.reserve(cost):
                    if cost != _FREE:
                        call.record("search" if cost.searches else "read", text)
                    response = await self._send(address, rate, accept)
                    for _ in range(_MOST_REDIRECTS):
                        if not (response.next_request and self._may_follow(address, response.next_request.url)):
                            break
                        await self._wait_for_turn(rate, call, _FREE)
                        response = await self._send(response.next_request.url, rate, accept)
                    return response

    def _may_follow(self, asked: httpx.URL, onward: httpx.URL) -> bool:
        if self.leaves_its_site:
            return onward.host == asked.host or (onward.scheme == "https" and urls.is_public(onward.host))
        return (onward.scheme, onward.netloc) == (asked.scheme, asked.netloc)

    async def _wait_for_turn(self, rate: Rate, call: Call, cost: Spend) -> None:
        while wait := await rate.take():
            # A short wait that the deadline will cut is a lack of time, and not the service's refusal.
            if wait > 5 and not call.budget.can_wait(wait):
                raise self._rate_limited(wait, retry=False)
            if wait > 5:
                call.progress(f"Waiting {wait:.0f} s for {self.name}'s rate limit")
            await asyncio.sleep(min(wait, call.budget.seconds_left()))
            call.budget.check(cost)

    async def _send(self, address: httpx.URL, rate: Rate, accept: str) -> httpx.Response:
        try:
            response = await self.http.get(address, headers={"Accept": accept})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            setting = f"{self.name.removesuffix('.org').upper()}_BASE_URL"
            problem = f"Cannot reach {self.name} ({type(error).__name__}). Check the network, and {setting} if set."
            raise ProviderError(problem, retry_in=0.5) from None
        status = response.status_code
        if status == 429 or (status >= 500 and retry_after(response.headers, 0)):
            wait = min(retry_after(response.headers, rate.seconds / 10 + 1), 3600)
            await rate.pause(wait)
            raise self._rate_limited(wait, retry=True)
        if status >= 500:
            raise ProviderError(f"{self.name} failed with HTTP {status}. Try again later.", retry_in=1)
        if len(response.content) > _MAX_REPLY:
            raise ProviderError(f"{self.name} sent a reply of over {_MAX_REPLY // 10**6} MB, which was not read.")
        return response

    def _rate_limited(self, wait: float, retry: bool) -> ProviderError:
        message = f"{self.name}'s rate limit is reached. Retry in {wait + 0.5:.0f} seconds. {self.rate_advice}"
        return ProviderError(message.strip(), retry_in=wait if retry else None)
