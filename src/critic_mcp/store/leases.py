"""A place in one of the store's queues. It is renewed while held, so a killed process loses it within seconds."""

import asyncio
import secrets
import time
from contextlib import suppress

from critic_mcp.errors import CriticError
from critic_mcp.ports import Store

LEASE_SECONDS = 6.0


class Lease:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name
        self._holder = secrets.token_hex(8)
        self._renewal: asyncio.Task[None] | None = None

    async def try_acquire(self, limit: int = 1) -> bool:
        """Join the queue and say whether it is our turn. `release` must follow either way."""
        if await self._store.queue(self._name, self._holder, LEASE_SECONDS) >= limit:
            return False
        self._renewal = asyncio.create_task(self._renew())
        return True

    async def acquire(self, seconds: float) -> bool:
        """Like `try_acquire`, but waits up to `seconds` for our turn."""
        give_up = time.monotonic() + seconds
        while not (ours := await self.try_acquire()) and time.monotonic() < give_up:  # noqa: ASYNC110  Another process may hold it.
            await asyncio.sleep(0.05)
        return ours

    async def release(self) -> None:
        if self._renewal:
            self._renewal.cancel()
        with suppress(CriticError):  # It expires by itself.
            await asyncio.shield(self._store.leave(self._name, self._holder))

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(CriticError):
                await self._store.queue(self._name, self._holder, LEASE_SECONDS)
