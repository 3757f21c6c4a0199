"""The reasoner that needs no key: small models on the CPU, run off the event loop."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from critic_mcp.errors import SetupError
from critic_mcp.evidence.findings import Judgement
from critic_mcp.languages.detection import base
from critic_mcp.ports import Call, Case
from critic_mcp.reasoners.local.answers.explorer import explore
from critic_mcp.reasoners.local.answers.reader import Reader
from critic_mcp.reasoners.local.cores import CASES_AT_ONCE
from critic_mcp.reasoners.local.judge import judge
from critic_mcp.reasoners.local.models import READER, Model, Panel, load, panel_for
from critic_mcp.reasoners.local.scorer import Scorer

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder


class LocalReasoner:
    name = "local"
    appetite = 16
    batch_size = 1
    parallel = 2
    judging_cost = Decimal(0)

    def __init__(self) -> None:
        self._scorers: dict[Panel, Scorer] = {}
        self._reader: Reader | None = None
        self._threads = ThreadPoolExecutor(CASES_AT_ONCE, thread_name_prefix="local-reasoner")

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        for panel in {panel_for(language) for language in languages} - self._scorers.keys():
            encoders = [await _loaded(model, call) for model in panel.models]
            self._scorers.setdefault(panel, Scorer(*encoders))

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [await self._run(judge, case, call) for case in cases]

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [
            await self._run(partial(explore, reader=await self._reader_for(case, call)), case, call) for case in cases
        ]

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _reader_for(self, case: Case, call: Call) -> Reader | None:
        """The model reads English only. Without it, answers are cut by rule."""
        if base(case.language) != "en" or READER in call.adapters:
            return None
        try:
            encoder = await _loaded(READER, call)
        except SetupError as error:
            call.adapters[READER] = error  # So that one call tries once.
            call.warn(f"Answers were cut from the quotes by rule, which misses more. {error}")
            return None
        self._reader = self._reader or Reader(encoder)
        return self._reader

    async def _run(self, work: Callable[[Case, Scorer], Judgement], case: Case, call: Call) -> Judgement:
        await self.prepare(call, [case.language])
        scorer = self._scorers[panel_for(case.language)]
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, case, scorer)


async def _loaded(model: Model, call: Call) -> "CrossEncoder":
    loading, said = load(model), ""
    while not loading.encoder.done():
        if said != (said := loading.status):
            call.progress(said)
        await asyncio.sleep(0.05)
    return loading.encoder.result()
