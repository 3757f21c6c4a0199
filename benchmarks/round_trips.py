"""The language-model path with a scripted model, at 1 s a search or read and 2 s a model call.

`python -m benchmarks.round_trips`
"""

import asyncio

from benchmarks.rigging import rigged
from tests.harness import call
from tests.standins.base import Seen
from tests.world import TEN_CLAIMS, ten_claims_web


def critical_path(requests: list[Seen]) -> tuple[float, int]:
    """The seconds and the length of the longest chain of requests, each sent after the one before was answered."""
    best: list[tuple[float, float, int]] = []
    for seen in sorted(requests, key=lambda seen: seen.started):
        assert seen.ended
        seconds, length = max(((s, n) for ended, s, n in best if ended <= seen.started), default=(0, 0))
        best.append((seen.ended, seconds + seen.ended - seen.started, length + 1))
    return max((seconds, length) for _, seconds, length in best)


async def measure(name: str, concurrency: int, long_pages: bool) -> None:
    with rigged(CRITIC_SEARCH_CONCURRENCY=str(concurrency)) as rig:
        async with rig.client("stdio") as client:
            await call(client, text="Ada has 3 cats.", documents=["Ada has 3 cats."])
            for label in (name, "the same again"):
                rig.web.reset(), rig.models.reset(), rig.web.serve(ten_claims_web(long_pages))
                rig.web.latency, rig.models.latency = 1, 2
                result = await call(client, text=TEN_CLAIMS)
                usage, (path, trips) = result["usage"], critical_path(rig.web.requests + rig.models.requests)
                cells = [
                    label,
                    result["counts"]["verified"],
                    usage["model_calls"],
                    usage["searches"],
                    usage["reads"],
                    trips,
                ]
                cells += [f"{usage['seconds']:.2f} s", f"{usage['seconds'] / path:.2f}", max(rig.models.input_tokens)]
                print(f"| {' | '.join(map(str, cells))} |")


async def main() -> None:
    print("| Case | Verified | Model calls | Searches | Reads | Trips | Wall | Over critical path | Tokens |")
    await measure("concurrency 10", 10, long_pages=False)
    await measure("concurrency 1", 1, long_pages=False)
    await measure("concurrency 10, facts only in 200 KB pages", 10, long_pages=True)


if __name__ == "__main__":
    asyncio.run(main())
