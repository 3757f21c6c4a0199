"""Search results, pages and catalogues' records, kept in the store so that asking again costs nothing."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.ports import Call, Store
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack

Item = TypeVar("Item", bound=BaseModel)
_EMPTY_SECONDS = 3600.0


class ReplyCache(Generic[Item]):
    """A key of None is for a reply that must be fresh: it is neither looked for nor kept."""

    def __init__(self, store: Store, provider: str, kind: type[Item]) -> None:
        self._store, self._provider, self._kind = store, provider, kind

    def key(self, *request: object) -> str:
        return "cache:" + hashlib.sha256(json.dumps([self._provider, *request], sort_keys=True).encode()).hexdigest()

    async def get(self, key: str | None) -> list[Item] | None:
        record = await self._store.get(key) if key else None
        try:
            return None if record is None else [self._kind.model_validate(item) for item in unpack(record)]
        except (SetupError, ValidationError):
            return None  # The next reply replaces it.

    async def put(self, key: str | None, items: list[Item]) -> None:
        if key:
            with suppress(CriticError):  # The reply is paid for, so it is used even if it cannot be kept.
                await self._store.put(key, pack(items), KEPT_SECONDS if items else _EMPTY_SECONDS)

    async def replay(self, key: str | None, action: str, text: str, call: Call) -> list[Item] | None:
        """Like `get`, and a reply that is found becomes a step of the call."""
        if (items := await self.get(key)) is not None:
            call.record(action, text, cached=True)
        return items

    async def once(
        self, key: str, action: str, text: str, fetch: Callable[[], Awaitable[list[Item]]], call: Call, fresh: bool
    ) -> list[Item]:
        """The kept or fetched reply. Within a call, equal requests are sent once, even if they must be `fresh`."""
        async with call.adapters.setdefault(key, asyncio.Lock()):
            will_do = not fresh or (key, "sent") in call.adapters
            if (items := await self.replay(key if will_do else None, action, text, call)) is None:
                items = call.adapters[key, "sent"] = await call.budget.retry(fetch)
                await self.put(key, items)
            return items
