"""What the table benchmarks share: the local judge's verdicts, and their tally."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp import Client

from benchmarks.rigging import rigged
from benchmarks.score_cache import cached_scores
from tests.harness import call, pages


@asynccontextmanager
async def checking(**settings: str) -> AsyncIterator[Client]:
    """A server with the local judge and no web."""
    with rigged(**{"CRITIC_REASONER": "local", "CRITIC_SEARCH": "none"} | settings) as rig, cached_scores():
        async with rig.client() as client:
            yield client


async def claims_of(client: Client, **arguments: object) -> list[dict]:
    first = await call(client, max_seconds=900, **arguments)
    return [claim for page in await pages(client, first) for claim in page["claims"]]


class Tally(Counter[str]):
    def add(self, claim: dict, label: str, show: bool) -> None:
        """Count a claim's verdict as right, wrong or left open. With `show`, print it."""
        verdict = claim["verdict"]
        outcome = "open" if verdict not in ("verified", "contradicted") else "right" if verdict == label else "wrong"
        self[outcome] += 1
        if show:
            kinds = {found["kind"] for found in claim["evidence"]}
            print(outcome, label, "exact" if "calculation" in kinds else "model", claim["text"], sep="\t", flush=True)

    def row(self, name: str) -> str:
        claims, verdicts = self.total(), self["right"] + self["wrong"]
        right, wrong = self["right"], self["wrong"]
        shares = f"{wrong / claims:.1%} of claims, {wrong / (verdicts or 1):.1%} of verdicts"
        return f"| {name} | {claims} | {right} ({right / claims:.1%}) | {wrong} ({shares}) |"


HEADER = "| Set | Claims | Settled rightly | Settled wrongly |\n|---|---:|---:|---:|"
