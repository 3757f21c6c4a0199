"""The reasoner that needs no key: small models on the CPU, run off the event loop."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from critic_mcp.evidence.findings import Judgement
from critic_mcp.ports import Call, Case
from critic_mcp.reasoners.local.answers.explorer import explore
from critic_mcp.reasoners.local.cores import CASES_AT_ONCE
from critic_mcp.reasoners.local.judge import judge
from critic_mcp.reasoners.local.models import Panel, load, panel_for
from critic_mcp.reasoners.local.scorer import Scorer


class LocalReasoner:
    name = "local"
    appetite = 16
    batch_size = 1
    parallel = 2
    judging_cost = Decimal(0)

    def __init__(self) -> None:
        self._scorers: dict[Panel, Scorer] = {}
        self._threads = ThreadPoolExecutor(CASES_AT_ONCE, thread_name_prefix="local-reasoner")

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        for panel in {panel_for(language) for language in languages} - self._scorers.keys():
            encoders = []
            for model in panel.models:
                loading, said = load(model), ""
                while not loading.encoder.done():
                    if said != (said := loading.status):
                        call.progress(said)
                    await asyncio.sleep(0.05)
                encoders.append(loading.encoder.result())
            self._scorers.setdefault(panel, Scorer(*encoders))

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [await self._run(judge, case, call) for case in cases]

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [await self._run(explore, case, call) for case in cases]

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _run(self, work: Callable[[Case, Scorer], Judgement], case: Case, call: Call) -> Judgement:
        await self.prepare(call, [case.language])
        scorer = self._scorers[panel_for(case.language)]
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, case, scorer)
