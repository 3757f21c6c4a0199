"""A provider's limit on requests a minute, shared by every call and every process on one store."""

import math
import time

from critic_mcp.ports import Store

WINDOW = 60


class Rate:
    """Requests are counted by the second, so that the wait for the next is known."""

    def __init__(self, store: Store, name: str, limit: int) -> None:
        self.limit = limit
        self._store, self._name = store, name

    async def take(self) -> float:
        """Count one request and return 0, or count none and return the seconds to wait."""
        paused = await self._store.get(f"pause:{self._name}")
        if paused and float(paused) > time.time():
            return float(paused) - time.time()
        first = int(time.time()) - WINDOW
        seconds = [f"rate:{self._name}:{second}" for second in range(first, first + WINDOW + 1)]
        # Counting before looking means that two processes cannot both take the last place.
        await self._store.add({seconds[-1]: 1}, {}, 2 * WINDOW)
        counts = await self._store.counters(seconds)
        if sum(counts) <= self.limit:
            return 0
        await self._store.add({seconds[-1]: -1}, {}, 2 * WINDOW)
        oldest = first + next(place for place, count in enumerate(counts) if count)
        return max(0.05, oldest + WINDOW + 1 - time.time())

    async def pause(self, seconds: float) -> None:
        """Send nothing for as long as the provider has asked."""
        await self._store.put(f"pause:{self._name}", str(time.time() + seconds).encode(), math.ceil(seconds) + 1)
