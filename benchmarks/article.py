"""One default call on an article of 40 claims: `python -m benchmarks.article [claude|local|assistant ...]`.

A search or a read takes 2 s, one at a time. The scripted model writes 60 tokens a second.
"""

import asyncio
import json
import sys

from benchmarks.rigging import rigged
from tests.article import ARTICLE, article_web
from tests.assistant import exchange
from tests.harness import call
from tests.standins.base import Seen, Stall
from tests.standins.models import Asked
from tests.standins.scripts import careful

_TOKENS_A_SECOND = 60
_THINKING_TOKENS = 200


def writing_time(seen: Seen) -> Stall:
    task = seen.body["output_config"]["format"]["schema"]["title"]
    reply = careful(Asked(task, json.loads(seen.body["messages"][-1]["content"]), ""))
    return Stall((len(json.dumps(reply)) / 3 + _THINKING_TOKENS) / _TOKENS_A_SECOND)


async def measure(reasoner: str) -> None:
    with rigged(CRITIC_REASONER=reasoner) as rig:
        rig.web.serve(article_web())
        rig.web.latency, rig.models.fault = 2, writing_time
        async with rig.client("stdio") as client:
            await call(client, claims=["1 + 1 = 2"], max_seconds=300)  # As a client's start-up does. It loads no model.
            results = await exchange(client, text=ARTICLE)
        last, requests = results[-1], rig.web.requests
        busy = sum((seen.ended or seen.started) - seen.started for seen in requests)
        idle = (requests[-1].ended or requests[-1].started) - requests[0].started - busy
        counts = "/".join(str(count) for count in last["counts"].values())
        usage = last["total_usage"]
        cells = [reasoner, len(results), last["stop_reason"], counts, len(requests), f"${usage['cost_usd']:.2f}"]
        print(f"| {' | '.join(map(str, cells))} | {usage['seconds']:.1f} s | {idle:.1f} s |", flush=True)


async def main() -> None:
    print(f"{len(ARTICLE.split())} words. Counts are verified/contradicted/unverifiable/unchecked; 36/4/0/0 is right.")
    print("| Judge | Calls | Stop reason | Counts | Credits | Cost | Time | Search slot idle |")
    for reasoner in sys.argv[1:] or ("claude", "local", "assistant"):
        await measure(reasoner)


if __name__ == "__main__":
    asyncio.run(main())
