"""Promise 2: every paid request is reserved at its worst case before it is sent, and settled after."""

import asyncio
import math
import operator
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol, TypeVar

from critic_mcp.errors import ProviderError, RejectedError, SetupError, StoppedError
from critic_mcp.requests import Caps
from critic_mcp.telemetry import span

T = TypeVar("T")
LONGEST_WAIT = 90.0


@dataclass(frozen=True)
class Spend:
    searches: int = 0
    reads: int = 0
    model_calls: int = 0
    usd: Decimal = Decimal(0)

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(*map(operator.add, vars(self).values(), vars(other).values()))

    def __sub__(self, other: "Spend") -> "Spend":
        return Spend(*map(operator.sub, vars(self).values(), vars(other).values()))


NOTHING = Spend()


class Ledger(Protocol):
    """A record of spend that outlives the call. It is written before a request, so a crash cannot lose one."""

    async def charge(self, worst: Spend) -> None:
        """Record `worst`, or raise `StoppedError` or `ProviderError` to refuse the request."""

    async def adjust(self, difference: Spend) -> None: ...


@dataclass
class Hold:
    """A reservation. It is spent in full unless the request's real cost is put in `actual`."""

    actual: Spend


class Budget:
    """One call's caps, spend and deadline."""

    def __init__(
        self, caps: Caps, ledger: Ledger | None = None, started: float | None = None, used: Spend = NOTHING
    ) -> None:
        """`used` is what earlier calls have spent under the same caps."""
        self.caps, self._ledger, self._used = caps, ledger, used
        self.spent = self._held = NOTHING
        self.started = time.monotonic() if started is None else started
        self._clock, self._kept_back = self.started, 0.0
        self.closed: str | None = None
        self._sent = 0
        self._refusals: dict[object, SetupError] = {}
        self._settled = asyncio.Event()

    def seconds_left(self) -> float:
        """Time left for work. A little is kept back to save the run and reply."""
        if (limit := self.caps.max_seconds) is None:
            return math.inf
        return self._clock + limit - min(0.3, limit / 10) - self._kept_back - time.monotonic()

    async def run_out(self) -> None:
        """Returns at the deadline, or never if there is none."""
        await (asyncio.Event().wait() if math.isinf(left := self.seconds_left()) else asyncio.sleep(left))

    def searches_left(self) -> int:
        return self.caps.max_searches - (self._used + self.spent + self._held).searches

    def reads_left(self) -> int:
        return self.caps.max_reads - (self._used + self.spent + self._held).reads

    def restart_clock(self) -> None:
        self._clock = time.monotonic()

    def keep_back(self, seconds: float) -> None:
        """For a long reply. Some time is always left for work, so that resuming gets somewhere."""
        self._kept_back = min(seconds, (self.caps.max_seconds or 0) / 2)

    def close(self, reason: str) -> None:
        """Refuse every later request."""
        self.closed = self.closed or reason
        self._wake()

    def check(self, worst: Spend, provider: object = None) -> None:
        """Raise `StoppedError` if `worst` cannot fit, however the open reservations settle."""
        if self.seconds_left() <= 0:
            self.close("max_seconds")
        if reason := self.closed or self._exceeded(self.spent, worst):
            raise StoppedError(reason)
        if provider in self._refusals:
            raise self._refusals[provider]

    @asynccontextmanager
    async def reserve(self, worst: Spend, keep: Decimal = Decimal(0), provider: object = None) -> AsyncIterator[Hold]:
        """Hold `worst` around one request. `keep` is money that must remain after it, to judge what it finds.

        Once a `provider` has refused the key or the account, this call sends it nothing more.
        """
        await self._admit(worst, worst + Spend(usd=keep))
        hold = Hold(NOTHING)
        self._sent += 1
        try:
            self.check(NOTHING, provider)
            hold.actual = worst
            with span("critic.search" if worst.searches else "critic.read" if worst.reads else "critic.model"):
                yield hold
        except RejectedError as unbilled:  # It costs nothing, but still counts as a request.
            hold.actual = Spend(model_calls=1) if worst.model_calls else replace(worst, usd=Decimal(0))
            if provider and isinstance(unbilled.error, SetupError):
                self._refusals[provider] = unbilled.error
            raise unbilled.error from None
        finally:
            self.spent += hold.actual
            try:
                if self._ledger and hold.actual != worst:
                    await asyncio.shield(self._ledger.adjust(hold.actual - worst))
            finally:
                self._sent -= 1
                self._held -= worst
                self._wake()

    async def _admit(self, worst: Spend, needed: Spend) -> None:
        """Wait until `worst` fits both this call's caps and the ledger's, while a settlement could still make room."""
        while True:
            self.check(needed)
            if not self._exceeded(self.spent + self._held, needed):
                self._held += worst
                try:
                    return await self._ledger.charge(worst) if self._ledger else None
                except BaseException as error:
                    self._held -= worst
                    if not (isinstance(error, StoppedError) and error.reason == "max_cost" and self._sent):
                        self._wake()
                        raise
            await self._settled.wait()

    async def retry(self, attempt: Callable[[], Awaitable[T]], number: int = 1) -> T:
        """Run `attempt` again after a passing failure, if the wait fits. Each attempt makes its own reservation."""
        try:
            return await attempt()
        except ProviderError as error:
            if number >= error.tries or error.retry_in is None or not self.can_wait(error.retry_in):
                raise
            await asyncio.sleep(error.retry_in)
        return await self.retry(attempt, number + 1)

    def can_wait(self, seconds: float) -> bool:
        return seconds < min(self.seconds_left(), LONGEST_WAIT)

    def _exceeded(self, base: Spend, extra: Spend) -> str | None:
        total = self._used + base + extra
        if extra.searches and total.searches > self.caps.max_searches:
            return "max_searches"
        if extra.reads and total.reads > self.caps.max_reads:
            return "max_reads"
        if extra.usd and total.usd > self.caps.max_cost_usd:
            return "max_cost"
        return None

    def _wake(self) -> None:
        self._settled.set()
        self._settled = asyncio.Event()
