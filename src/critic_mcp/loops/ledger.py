"""Spend that must outlive a crash."""

from contextlib import suppress
from decimal import Decimal

from critic_mcp.budget import Spend
from critic_mcp.errors import CriticError
from critic_mcp.ports import Store
from critic_mcp.records import KEPT_SECONDS

_FIELDS = ("searches", "reads", "model_calls", "nanodollars")


def _amounts(account: str, spend: Spend) -> dict[str, int]:
    values = (spend.searches, spend.reads, spend.model_calls, round(spend.usd.scaleb(9)))
    return {f"{account}:{name}": value for name, value in zip(_FIELDS, values, strict=True)}


async def balance(store: Store, account: str) -> Spend:
    searches, reads, model_calls, nanodollars = await store.counters([f"{account}:{name}" for name in _FIELDS])
    return Spend(searches, reads, model_calls, Decimal(nanodollars).scaleb(-9))


class StoreLedger:
    def __init__(self, store: Store, accounts: list[str]) -> None:
        self._store, self._accounts = store, accounts

    async def charge(self, worst: Spend) -> None:
        await self._store.add(self._entries(worst), {}, 2 * KEPT_SECONDS)

    async def adjust(self, difference: Spend) -> None:
        with suppress(CriticError):  # The worst case then stands.
            await self._store.add(self._entries(difference), {}, 2 * KEPT_SECONDS)

    def _entries(self, spend: Spend) -> dict[str, int]:
        return {name: value for account in self._accounts for name, value in _amounts(account, spend).items()}
