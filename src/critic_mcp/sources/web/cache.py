"""Search results, pages and catalogues' records, kept in the store so that asking again costs nothing."""

import hashlib
import json
from contextlib import suppress
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.ports import Store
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
