"""A service's limit on requests in a span of time, shared by every call and every process on one store."""

import math
import time

from critic_mcp.ports import Store

_TICKS = 60
"""The span is counted in this many parts, so that the wait for the next request is known."""


class Rate:
    def __init__(self, store: Store, name: str, limit: int, seconds: float = 60) -> None:
        self.limit, self.seconds = limit, seconds
        self._store, self._name = store, name

    async def take(self) -> float:
        """Count one request and return 0, or count none and return the seconds to wait.

        A request counts at every tick until it is a whole span old. The store adds to all those counters or to
        none, so of two that ask for the last place at once, exactly one gets it.
        """
        paused = await self._store.get(f"pause:{self._name}")
        if paused and float(paused) > time.time():
            return float(paused) - time.time()
        tick = self.seconds / _TICKS
        first = int(time.time() / tick)
        ticks = [f"rate:{self._name}:{number}" for number in range(first, first + _TICKS + 1)]
        if not await self._store.add(dict.fromkeys(ticks, 1), dict.fromkeys(ticks, self.limit), 2 * self.seconds):
            return 0
        full = sum(count >= self.limit for count in await self._store.counters(ticks))
        return max(tick / 10, (first + full) * tick - time.time())

    async def pause(self, seconds: float) -> None:
        """Send nothing for as long as the service has asked."""
        await self._store.put(f"pause:{self._name}", str(time.time() + seconds).encode(), math.ceil(seconds) + 1)
