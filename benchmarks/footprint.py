"""Start-up time against a bare SDK server, and peak memory: `python -m benchmarks.footprint`."""

import asyncio
import statistics
import sys
import tempfile
import time

from mcp import Client, StdioServerParameters

from benchmarks.rigging import peak_megabytes, rigged, server_process
from tests.harness import COMMAND, call
from tests.world import bridges, claims

BARE = """
from mcp.server import MCPServer
server = MCPServer("bare")
@server.tool()
async def echo(text: str) -> str:
    return text
"""


async def seconds_to_list(arguments: list[str], home: str) -> float:
    started = time.perf_counter()
    async with Client(
        StdioServerParameters(command=sys.executable, args=arguments, env={"CRITIC_HOME": home})
    ) as client:
        await client.list_tools()
        return time.perf_counter() - started


async def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        pairs = [
            (await seconds_to_list(["-c", f"{BARE}server.run()"], home), await seconds_to_list(COMMAND[1:], home))
            for _ in range(9)
        ]
    bare, ours = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"spawn to tools/list: {ours:.2f} s, bare server {bare:.2f} s, ratio {ours / bare:.2f}")
    for reasoner, language in (("claude", "en"), ("local", "en"), ("local", "es")):
        with rigged(CRITIC_REASONER=reasoner) as rig:
            rig.web.serve(bridges())
            async with rig.client("stdio") as client:
                await call(client, text=" ".join(claims(2)), language=language, max_seconds=600)
                result = await call(client, text=" ".join(claims(12)[2:]), language=language)
                megabytes = peak_megabytes(server_process())
        print(f"{reasoner} ({language}): peak {megabytes:.0f} MB; ten claims, warm, {result['usage']['seconds']:.1f} s")


if __name__ == "__main__":
    asyncio.run(main())
