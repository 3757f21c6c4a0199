"""Search results and pages, kept in the store so that asking again costs nothing."""

import hashlib
import json
from contextlib import suppress

from pydantic import ValidationError

from critic_mcp.errors import CriticError, SetupError
from critic_mcp.evidence.passages import Source
from critic_mcp.ports import Store
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack

_EMPTY_SECONDS = 3600.0


class ReplyCache:
    def __init__(self, store: Store, provider: str) -> None:
        self._store, self._provider = store, provider

    def key(self, *request: object) -> str:
        return "cache:" + hashlib.sha256(json.dumps([self._provider, *request], sort_keys=True).encode()).hexdigest()

    async def get(self, key: str | None) -> list[Source] | None:
        record = await self._store.get(key) if key else None
        try:
            return None if record is None else [Source.model_validate(item) for item in unpack(record)]
        except (SetupError, ValidationError):
            return None  # The next reply replaces it.

    async def put(self, key: str | None, sources: list[Source]) -> None:
        if key:
            with suppress(CriticError):  # The reply is paid for, so it is used even if it cannot be kept.
                await self._store.put(key, pack(sources), KEPT_SECONDS if sources else _EMPTY_SECONDS)
