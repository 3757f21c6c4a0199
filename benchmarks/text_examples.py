"""Run labelled claims and texts through the product, and keep what the local judge read for each."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar
from unittest.mock import patch

from benchmarks.accuracy import DataSet
from benchmarks.rigging import rigged
from benchmarks.texts import Text
from critic_mcp import Critic
from critic_mcp.evidence.findings import Judgement
from critic_mcp.ports import Case
from critic_mcp.reasoners.local import judge
from critic_mcp.reasoners.local.gathering import Gathered, gather
from critic_mcp.reasoners.local.readings import Reading, read_claim
from critic_mcp.reasoners.local.scorer import Scorer

T = TypeVar("T")
_LABELS = {"conflict": "contradicted", "unsupported": "unverifiable", "partly_supported": "unverifiable"}


@dataclass(eq=False)
class Example:
    part: str
    """What is left out together: a kind of text, or a set of claims."""
    label: str
    verdict: str = ""
    reading: Reading | None = None
    text: Text | None = None
    wrong_words: list[bool] | None = None
    """For each word of the claim as the judge read it, whether people marked it."""


@contextmanager
def _recording() -> Iterator[dict[str, Reading | None]]:
    """The last reading of each claim, by the claim's text."""
    readings = {}

    def recorded(case: Case, gathered: Gathered, scorer: Scorer) -> Reading | None:
        readings[case.text] = read_claim(case, gathered, scorer)
        return readings[case.text]

    with patch.object(judge, "read_claim", recorded):
        yield readings


async def two_at_once(work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    pending = iter(items)

    async def worker() -> None:
        for item in pending:
            await work(item)

    await asyncio.gather(worker(), worker())


async def from_claims(data: DataSet, **settings: str) -> list[Example]:
    examples: list[Example] = []
    with rigged(CRITIC_REASONER="local", CRITIC_SEARCH_CONCURRENCY="4", **settings) as rig, _recording() as readings:
        rig.web.serve(list(data.corpus.values()))
        async with Critic(rig.env) as critic:

            async def check(item: dict[str, str]) -> None:
                [claim] = (await critic.verify_claims([item["claim"]])).claims
                examples.append(Example(data.name, item["label"], claim.verdict, readings.pop(claim.text, None)))

            await two_at_once(check, data.claims)
    return examples


async def from_texts(texts: Iterable[Text], only_wrong: bool = False) -> list[Example]:
    """The first reading of each claim. The product picks the claims and their passages, and gives no verdict."""
    examples: list[Example] = []
    cases: dict[str, tuple[Case, Scorer]] = {}

    def put_aside(case: Case, scorer: Scorer) -> Judgement:
        cases[case.text] = case, scorer
        return Judgement(score=0.0)

    def read(example: Example, span: tuple[int, int], case: Case, scorer: Scorer) -> None:
        if (gathered := gather(case, scorer)) and (reading := read_claim(case, gathered, scorer)):
            example.reading, example.wrong_words = reading, _wrong_words(example.text, span, reading)

    with rigged(CRITIC_REASONER="local") as rig, patch.object(judge, "judge", put_aside):
        async with Critic(rig.env) as critic:
            for text in texts:
                reads = []
                for claim in (await critic.verify_claims(**text.arguments)).claims:
                    label = min((_LABELS[kind] for kind in text.kinds_at(*claim.span)), default="verified")
                    if claim.text in cases and not (only_wrong and label == "verified"):
                        examples.append(Example(text.set, label, text=text))
                        reads.append(asyncio.to_thread(read, examples[-1], claim.span, *cases.pop(claim.text)))
                await asyncio.gather(*reads)
                cases.clear()
    return examples


def _wrong_words(text: Text, span: tuple[int, int], reading: Reading) -> list[bool] | None:
    if text.whole and text.errors:
        return None
    marked, place = [], span[0]
    for word in reading.gathered.words:
        found = text.text.lower().find(word.lower().strip(".,;:"), place, span[1])
        marked.append(found >= 0 and bool(text.kinds_at(found, found + len(word))))
        place = found + 1 if 0 <= found < place + 40 else place
    return marked
