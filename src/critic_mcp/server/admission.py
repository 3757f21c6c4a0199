"""How many calls may run at once, and stopping without losing their work."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from critic_mcp.errors import BusyError

_RETRY_SECONDS = 5
_DRAIN_SECONDS = 10.0
_REPLY_SECONDS = 0.3


class Admission:
    def __init__(self, limit: int) -> None:
        self.interrupt = asyncio.Event()
        """Once set, running calls return what they have, and new ones are refused."""
        self._limit = limit
        self._running: Counter[str] = Counter()
        self._idle = asyncio.Event()
        self._idle.set()

    @contextmanager
    def admit(self, name: str, one_of_many: bool) -> Iterator[None]:
        """One name among several may hold only half the places, so it cannot lock the others out."""
        if self.interrupt.is_set():
            raise BusyError(f"The server is shutting down. Retry in {_RETRY_SECONDS} seconds.")
        share = max(1, self._limit // 2) if one_of_many else self._limit
        if self._running.total() >= self._limit or self._running[name] >= share:
            raise BusyError(
                f"The server is busy: it runs {self._limit} calls at once, and {share} for one caller. "
                f"Retry in {_RETRY_SECONDS} seconds."
            )
        self._running[name] += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._running -= Counter([name])
            if not self._running:
                self._idle.set()

    async def drain(self) -> None:
        """Have running calls return partial results, and leave their replies time to be written."""
        self.interrupt.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), _DRAIN_SECONDS)
        await asyncio.sleep(_REPLY_SECONDS)
