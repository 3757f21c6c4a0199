"""Spend that must outlive a crash: a resumed run's total, and each caller's day."""

from contextlib import suppress
from decimal import Decimal

from critic_mcp.errors import CriticError, StoppedError
from critic_mcp.ports import Store, now
from critic_mcp.settings import Allowance
from critic_mcp.spending.budget import Spend
from critic_mcp.store.records import KEPT_SECONDS

_FIELDS = ("searches", "reads", "model_calls", "nanodollars")
_KEPT = 2 * KEPT_SECONDS


def _counters_of(account: str, spend: Spend) -> dict[str, int]:
    values = (spend.searches, spend.reads, spend.model_calls, round(spend.usd.scaleb(9)))
    return {f"{account}:{name}": value for name, value in zip(_FIELDS, values, strict=True) if value}


def todays_account(name: str) -> str:
    return f"day:{now().date()}:{name}"


async def balance(store: Store, account: str) -> Spend:
    searches, reads, model_calls, nanodollars = await store.counters([f"{account}:{name}" for name in _FIELDS])
    return Spend(searches, reads, model_calls, Decimal(nanodollars).scaleb(-9))


class StoreLedger:
    """A call's spend counts towards the day it began on."""

    def __init__(self, store: Store, name: str, allowance: Allowance, run_account: str | None) -> None:
        day = todays_account(name)
        self._store, self._allowance = store, allowance
        self._accounts = [day, run_account] if run_account else [day]
        self._limits: dict[str, int] = {}
        if allowance.searches is not None:
            self._limits[f"{day}:searches"] = allowance.searches
        if allowance.usd is not None:
            self._limits[f"{day}:nanodollars"] = int(allowance.usd.scaleb(9))

    async def charge(self, worst: Spend) -> None:
        if refused := await self._store.add(self._entries(worst), self._limits, _KEPT):
            searches = refused.endswith(":searches")
            limit = f"{self._allowance.searches} searches" if searches else f"${self._allowance.usd}"
            advice = f"Your daily limit of {limit} leaves no room for this. It starts afresh at 00:00 UTC; resume then."
            raise StoppedError("max_searches" if searches else "max_cost", advice)

    async def adjust(self, difference: Spend) -> None:
        with suppress(CriticError):  # The worst case then stands.
            await self._store.add(self._entries(difference), {}, _KEPT)

    def _entries(self, spend: Spend) -> dict[str, int]:
        return {name: value for account in self._accounts for name, value in _counters_of(account, spend).items()}
