"""Places in the store's queues, which every call and every process on one store share."""

import asyncio
import math
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from critic_mcp.errors import CriticError
from critic_mcp.ports import Store

LEASE_SECONDS = 6.0
_POLL_SECONDS = 0.02


@asynccontextmanager
async def lease(store: Store, name: str, limit: int = 1, seconds: float = math.inf) -> AsyncIterator[bool]:
    """Wait up to `seconds` to be among the first `limit` in the queue `name`, and yield whether we are.

    The place is renewed while it is held, so a killed process loses it within seconds.
    """
    holder, give_up = secrets.token_hex(8), time.monotonic() + seconds

    async def renew() -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(CriticError):
                await store.queue(name, holder, LEASE_SECONDS)

    renewal = asyncio.create_task(renew())
    try:
        while (ahead := await store.queue(name, holder, LEASE_SECONDS)) >= limit and time.monotonic() < give_up:  # noqa: ASYNC110  Another process cannot signal us.
            await asyncio.sleep(_POLL_SECONDS)
        yield ahead < limit
    finally:
        renewal.cancel()
        with suppress(CriticError), anyio.CancelScope(shield=True):  # If this fails, it expires by itself.
            await asyncio.shield(store.leave(name, holder))


class Slots:
    """A provider's limit on requests in flight.

    A caller has at most `limit` requests in line, so one long job cannot starve a short one. The first `limit` in this
    process's line then queue in the store with those of other processes.
    """

    def __init__(self, store: Store, name: str, limit: int) -> None:
        self.limit, self._store, self._name = limit, store, name
        self._line = asyncio.Semaphore(limit)
        self._own_lines = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(limit))

    @asynccontextmanager
    async def one_for(self, owner: str) -> AsyncIterator[None]:
        async with self._own_lines[owner], self._line, lease(self._store, self._name, self.limit):
            yield
