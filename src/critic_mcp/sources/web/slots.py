"""A provider's limit on requests in flight, shared by every call and every process on one store."""

import asyncio
from collections import OrderedDict, deque

from critic_mcp.ports import Store
from critic_mcp.store.leases import Lease

_POLL_SECONDS = 0.02


class Slots:
    """Hands out the slots to callers in turn, so that one long job cannot starve a short one.

    This process picks its contenders round-robin by owner. They then queue in the store, first come
    first served, with those of other processes.
    """

    def __init__(self, store: Store, name: str, limit: int) -> None:
        self.limit = limit
        self._store, self._name = store, name
        self._contenders = 0
        self._waiting: OrderedDict[str, deque[asyncio.Future[None]]] = OrderedDict()

    async def acquire(self, owner: str) -> Lease:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(owner, deque()).append(turn)
        self._deal()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._pass_on()
            raise
        lease = Lease(self._store, self._name)
        try:
            while not await lease.try_acquire(self.limit):  # noqa: ASYNC110  Another process cannot signal us.
                await asyncio.sleep(_POLL_SECONDS)
        except BaseException:
            await self.release(lease)
            raise
        return lease

    async def release(self, lease: Lease) -> None:
        try:
            await lease.release()
        finally:
            self._pass_on()

    def _pass_on(self) -> None:
        self._contenders -= 1
        self._deal()

    def _deal(self) -> None:
        while self._waiting and self._contenders < self.limit:
            owner, turns = self._waiting.popitem(last=False)
            turn = turns.popleft()
            if turns:
                self._waiting[owner] = turns
            if not turn.done():
                self._contenders += 1
                turn.set_result(None)
