"""The reasoner that needs no key: small models on the CPU, run off the event loop."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from critic_mcp.errors import SetupError
from critic_mcp.evidence.findings import Judgement
from critic_mcp.ports import Call, Case
from critic_mcp.reasoners.local.answers.explorer import explore
from critic_mcp.reasoners.local.answers.models import Models
from critic_mcp.reasoners.local.cores import CASES_AT_ONCE
from critic_mcp.reasoners.local.models import ENGLISH, READER, Model, Panel, load, panel_for

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder
    from critic_mcp.reasoners.local.scorer import Scorer


class LocalReasoner:
    name = "local"
    appetite = 16
    batch_size = 1
    parallel = 2
    judging_cost = Decimal(0)

    def __init__(self) -> None:
        self._scorers: dict[Panel, Scorer] = {}
        self._answerers: dict[tuple[Panel, bool], Models] = {}
        self._threads = ThreadPoolExecutor(CASES_AT_ONCE, thread_name_prefix="local-reasoner")

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        for panel in {panel_for(language) for language in languages}:
            await self._scorer(panel, call)

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        scorers = [await self._scorer(panel_for(case.language), call) for case in cases]
        from critic_mcp.reasoners.local.judge import judge

        return [await self._run(partial(judge, *pair)) for pair in zip(cases, scorers, strict=True)]

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        answerers = [await self._answerer(panel_for(case.language), call) for case in cases]
        return [await self._run(partial(explore, *pair)) for pair in zip(cases, answerers, strict=True)]

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _scorer(self, panel: Panel, call: Call) -> "Scorer":
        if panel not in self._scorers:
            encoders = [await _loaded(model, call) for model in panel.models]
            from critic_mcp.reasoners.local.scorer import Scorer

            self._scorers.setdefault(panel, Scorer(*encoders))
        return self._scorers[panel]

    async def _answerer(self, panel: Panel, call: Call) -> Models:
        """Its models are fetched only now that a question has been asked. Without the reader, rules cut the answers."""
        scorer, ranker, reader = await self._scorer(panel, call), await _loaded(panel.ranker, call), None
        if panel is ENGLISH and READER not in call.adapters:
            try:
                reader = await _loaded(READER, call)
            except SetupError as error:
                call.adapters[READER] = error  # So that one call tries once.
                call.warn(f"Answers were cut from the quotes by rule, which misses more. {error}")
        return self._answerers.setdefault((panel, bool(reader)), Models(scorer.infer, ranker, reader))

    async def _run(self, work: Callable[[], Judgement]) -> Judgement:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


async def _loaded(model: Model, call: Call) -> "CrossEncoder":
    loading, said = load(model), ""
    while not loading.encoder.done():
        if said != (said := loading.status):
            call.progress(said)
        await asyncio.sleep(0.05)
    return loading.encoder.result()
