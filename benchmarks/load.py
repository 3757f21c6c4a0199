"""Load and faults on loopback, then one replica's throughput: `python -m benchmarks.load [CALLS]`."""

import asyncio
import sys
import time
from typing import Any

import aiohttp

from benchmarks.footprint import BARE
from benchmarks.rigging import rigged
from tests.harness import http_server
from tests.storm import IN_FLIGHT, answer_any_query, storm
from tests.team import post
from tests.world import opened

_SERVE_BARE = """
import socket, sys, uvicorn
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="warning")).run([listener])
"""


async def calls_a_second(url: str, tool: str, calls: list[dict[str, Any]]) -> float:
    pending = iter(calls[1:])
    async with aiohttp.ClientSession() as session:
        await post(session, url, "", tool, **calls[0])

        async def client() -> None:
            for arguments in pending:
                result = await post(session, url, "", tool, **arguments)
                assert tool == "echo" or result["counts"]["verified"] == 1

        started = time.perf_counter()
        await asyncio.gather(*(client() for _ in range(10)))
    return (len(calls) - 1) / (time.perf_counter() - started)


async def faults(judge: str, calls: int) -> None:
    with rigged() as rig:
        outcome = await storm(rig, calls=calls, clients=min(100, calls // 4), deadlines=[6], judge=judge)
    print(f"{judge}: {calls:,} calls and {outcome.rulings:,} more with rulings, in {outcome.seconds:.0f} s")
    print(f"  {outcome.requests:,} provider requests; endings: {dict(outcome.endings)}")
    print(f"  broken promises: {outcome.broken[:20] or 'none'}; most in flight {outcome.most_in_flight} of {IN_FLIGHT}")
    print(f"  latest reply: {max(outcome.lateness):+.2f} s from its deadline; MB by quarter: {outcome.megabytes}")


async def main(calls: int) -> None:
    await faults("claude", calls - calls // 4)
    await faults("assistant", calls // 4)
    with rigged(CRITIC_SEARCH_CONCURRENCY=str(IN_FLIGHT)) as rig:
        answer_any_query(rig.web)
        with http_server(rig.env) as (_, url):
            ours = await calls_a_second(
                url, "verify_claims", [{"claims": [opened(f"Zq{n}a")]} for n in range(min(600, calls))]
            )
    with http_server({}, script=BARE + _SERVE_BARE) as (_, url):
        bare = await calls_a_second(url, "echo", [{"text": "hello"}] * min(2000, calls))
    print(f"one replica: {ours:.0f} one-claim calls a second; bare SDK server {bare:.0f}; ratio {ours / bare:.2f}")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
