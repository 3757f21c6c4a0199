"""Collect cases from parallel branches into batches, and keep one bad case from failing the others."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

from critic_mcp.errors import BadReplyError, CriticError, ProviderError, StoppedError
from critic_mcp.evidence.findings import Judgement
from critic_mcp.ports import Case, Reasoner

BATCH_BYTES = 22_000
"""Room for one claim's evidence at its largest, and for the other claims that read the same."""
_GATHER_SECONDS = 0.03
_HOPELESS = 8
_Waiting = tuple[Case, asyncio.Future[Judgement | CriticError]]


class Desk:
    def __init__(
        self,
        reasoner: Reasoner,
        work: Callable[[Sequence[Case]], Awaitable[list[Judgement | None]]],
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self._reasoner, self._work, self._spawn = reasoner, work, spawn
        self._queue: deque[_Waiting] = deque()
        self._clerks = 0
        self._failures_in_a_row = 0

    async def submit(self, case: Case) -> Judgement:
        future: asyncio.Future[Judgement | CriticError] = asyncio.get_running_loop().create_future()
        self._queue.append((case, future))
        if self._clerks < self._reasoner.parallel:
            self._clerks += 1
            self._spawn(self._clerk())
        outcome = await future
        if isinstance(outcome, CriticError):
            raise outcome
        return outcome

    async def _clerk(self) -> None:
        try:
            if self._reasoner.batch_size > 1:
                await asyncio.sleep(_GATHER_SECONDS)
            while self._queue:
                await self._handle(self._take())
        finally:
            self._clerks -= 1

    def _take(self) -> list[_Waiting]:
        batch = [self._queue.popleft()]
        while self._queue and len(batch) < self._reasoner.batch_size:
            if _size([case for case, _ in (*batch, self._queue[0])]) > BATCH_BYTES:
                break
            batch.append(self._queue.popleft())
        return batch

    async def _handle(self, batch: list[_Waiting]) -> None:
        cases = [case for case, _ in batch]
        error: CriticError = BadReplyError(
            f"The model {self._reasoner.name} gave no verdict. Try another CRITIC_MODEL."
        )
        judgements: list[Judgement | None] = [None] * len(batch)
        try:
            judgements = await self._work(cases)
        except CriticError as raised:
            error = raised
        except Exception as raised:
            error = ProviderError(f"The reasoner {self._reasoner.name} failed unexpectedly ({type(raised).__name__}).")
        # Promise 5: a reply that saw the user's documents, for any case of its batch, may not shape a web query.
        saw_documents = any(not passage.source.from_web for case in cases for passage in case.passages)
        left = []
        for waiting, judgement in zip(batch, judgements, strict=True):
            if judgement is None:
                left.append(waiting)
            elif not waiting[1].done():
                judgement.saw_documents = saw_documents
                waiting[1].set_result(judgement)
        too_dear = isinstance(error, StoppedError) and error.reason == "max_cost"
        self._failures_in_a_row = self._failures_in_a_row + (not too_dear) if len(left) == len(batch) else 0
        rate_limited = isinstance(error, ProviderError) and (error.retry_in or 0) >= 1
        worth_splitting = too_dear or (isinstance(error, ProviderError) and not rate_limited)
        if left and len(batch) > 1 and worth_splitting and self._failures_in_a_row < _HOPELESS:
            middle = len(left) // 2
            await asyncio.gather(*(self._handle(half) for half in (left[:middle], left[middle:]) if half))
            return
        for _, future in left:
            if not future.done():
                future.set_result(error)


def _size(cases: Sequence[Case]) -> int:
    passages = {passage for case in cases for passage in case.passages}
    sources = {passage.source.id for passage in passages} | {source.id for case in cases for source in case.unread}
    texts = [passage.text + passage.heading for passage in passages] + [
        case.text + "".join(case.tried) for case in cases
    ]
    return sum(len(text.encode()) + 25 for text in texts) + 170 * len(sources)
