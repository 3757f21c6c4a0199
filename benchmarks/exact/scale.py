"""The cost of long tables, as they grow tenfold: `python -m benchmarks.exact.scale [ROWS...]`.

Each size is one server over stdio with the assistant as judge: it indexes a CSV file and answers a GROUP BY.
Time and memory include the processes that it starts.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.indexing import processor_seconds, write_csv
from benchmarks.rigging import peak_megabytes, rigged, server_process
from critic_mcp.checks import registry
from critic_mcp.checks.catalogue import tables_of
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim
from critic_mcp.evidence.passages import Source
from critic_mcp.tables.reading import tables_in
from critic_mcp.tables.sql import run_select
from tests.harness import call

SQL = "SELECT Region, sum(Revenue) FROM orders GROUP BY 1"


async def watch(server: psutil.Process, sizes: list[float]) -> None:
    """Keep adding the megabytes that the server and its children hold together."""
    while True:
        with suppress(psutil.Error):
            # A child that has not started its own program yet shares the server's memory.
            children = [child for child in server.children() if child.cmdline() != server.cmdline()]
            sizes.append(sum(process.memory_info().rss for process in (server, *children)) / 1e6)
        await asyncio.sleep(0.1)


async def whole_call(rows: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_csv(Path(folder, "orders.csv"), rows)
        with rigged(CRITIC_REASONER="assistant", CRITIC_SEARCH="none", CRITIC_DOCS=folder) as rig:
            async with rig.client("stdio") as client:
                server, clock = server_process(), time.perf_counter()
                began, sizes = sum(server.cpu_times()[:4]), list[float]()
                watching = asyncio.create_task(watch(server, sizes))
                first = await call(client, claims=["The North did best on revenue."], max_seconds=900)
                shown = sum(server.cpu_times()[:4])
                ruling = {"id": first["pending"][0]["id"], "calculate": SQL}
                second = await call(client, resume=first["run_id"], rulings=[ruling], max_seconds=900)
                assert any(f"over {rows:,} rows" in passage["text"] for passage in second["passages"])
                seconds = f"{shown - began:.1f} | {sum(server.cpu_times()[:4]) - shown:.1f}"
                watching.cancel()
                peak = max(peak_megabytes(server), *sizes)
                return f"| {rows:,} | {seconds} | {time.perf_counter() - clock:.1f} | {peak:.0f} |"


def sheet(rows: int) -> str:
    body = "".join(f"| Item {n} | D{n % 20} | {n * 7919 % 1000} | {n % 9}.5 |\n" for n in range(rows))
    return f"| Item | Region | Revenue | Weight |\n|-|-|-|-|\n{body}"


def query_alone(rows: int) -> str:
    text, start = sheet(rows), processor_seconds()
    assert len(run_select(SQL, {"orders": tables_in(text, "", "en")[0]}).rows) == 20
    return f"| Typing {rows:,} rows and a GROUP BY | {processor_seconds() - start:.1f} |"


def in_a_draft(rows: int) -> str:
    text, start = sheet(rows), processor_seconds()
    material = Material(Draft(text, "en"), tables_of([Source(kind="document", text=text, retrieved_at="")], "en"))
    claims = (Claim(block.text, block=block) for block in material.draft.blocks)
    settled = sum(bool(registry.first_outcome(registry.ALL, claim, material, print)) for claim in claims)
    return f"| A draft's table, {settled:,} cells settled against a source | {processor_seconds() - start:.1f} |"


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [20_000, 200_000]
    print(
        "| Rows | First call, processor s | Query, processor s | Both, by the clock | Peak MB |\n" + "|---:" * 5 + "|"
    )
    for size in sizes:
        print(asyncio.run(whole_call(size)), flush=True)
    in_a_draft(10)  # Compiles the patterns.
    print("\n| Alone | Processor s |\n|---|---:|")
    for line in (*map(query_alone, sizes), in_a_draft(200), in_a_draft(2000)):
        print(line)
