"""How many calls may run at once, and stopping without losing their work."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from critic_mcp.errors import BusyError

_RETRY = "Retry in 5 seconds."
_DRAIN_SECONDS = 10.0
_REPLY_SECONDS = 0.3


class Admission:
    def __init__(self, limit: int) -> None:
        self.interrupt = asyncio.Event()
        """Once set, running calls return what they have, and new ones are refused."""
        self._limit = limit
        self._running: Counter[str] = Counter()

    @contextmanager
    def admit(self, name: str, one_of_many: bool) -> Iterator[None]:
        """Hold a place for a call, or raise `BusyError`. One caller of many may hold only half the places."""
        if self.interrupt.is_set():
            raise BusyError(f"The server is shutting down. {_RETRY}")
        share = max(1, self._limit // 2) if one_of_many else self._limit
        if self._running.total() >= self._limit or self._running[name] >= share:
            raise BusyError(f"The server is busy: it runs {self._limit} calls at once, {share} a caller. {_RETRY}")
        self._running[name] += 1
        try:
            yield
        finally:
            self._running -= Counter([name])

    async def drain(self) -> None:
        """Have running calls return partial results, and leave their replies time to be written."""
        self.interrupt.set()
        give_up = time.monotonic() + _DRAIN_SECONDS
        while self._running and time.monotonic() < give_up:  # noqa: ASYNC110  It happens once in a server's life.
            await asyncio.sleep(0.05)
        await asyncio.sleep(_REPLY_SECONDS)
