"""Time and memory at usual and ten times usual size: `python -m benchmarks.scale`.

Each case gets a fresh, warmed server, and memory is the rise in its peak. The model is scripted and
instant, and the time is the server's CPU time, so it is our own work; the local judge would add a fixed time for each
claim. With an argument, such as `sentences`, only the cases whose names have that word are run.
"""

import asyncio
import random
import sys
import time
from collections.abc import Callable
from itertools import product
from typing import Any

from benchmarks.rigging import peak_megabytes, rigged, server_process
from tests.harness import QUICK_MODEL, Rig, call
from tests.world import opened, page

_WORDS = ["market", "harbour", "school", "library", "railway", "orchard", "museum", "festival", "garden", "tower"]


def _fact(number: int) -> str:
    chance = random.Random(number)
    name = "".join(chance.choice("bcdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title()
    return f"The {name} {chance.choice(_WORDS)} opened in {1900 + number % 120} beside the old {chance.choice(_WORDS)}."


def _text(sentences: int, in_files: bool) -> Callable[[Rig], dict[str, Any]]:
    """The sentences are cut short, so that 4,000 fit in one call."""
    facts = [_fact(number).partition(" beside")[0] + "." for number in range(sentences)]
    text = "\n\n".join(" ".join(facts[start : start + 5]) for start in range(0, len(facts), 5))

    def prepare(rig: Rig) -> dict[str, Any]:
        for start in range(0, sentences, 20) if in_files else ():
            (rig.home.parent / "docs" / f"{start}.md").write_text("\n\n".join(facts[start : start + 20]))
        return {"text": text} if in_files else {"text": text, "documents": facts}

    return prepare


def _files(count: int) -> Callable[[Rig], dict[str, Any]]:
    def prepare(rig: Rig) -> dict[str, Any]:
        for number in range(count):
            path = rig.home.parent / "docs" / str(number % 100) / f"{number}.md"
            path.parent.mkdir(exist_ok=True)
            path.write_text(" ".join(_fact(number * 20 + line) for line in range(20)))
        return {"claims": [_fact(number * 997) for number in range(10)], "sources": "documents"}

    return prepare


def _page(content: str) -> Callable[[Rig], dict[str, Any]]:
    def prepare(rig: Rig) -> dict[str, Any]:
        rig.web.serve([page("big.example", "Big.", page=f"{content} {opened('Velmora')}")])
        return {"text": opened("Velmora", "[2019](https://big.example/page)"), "sources": "web"}

    return prepare


def _one_line(size: int) -> str:
    return " ".join(_fact(number) for number in range(size // 57))


def _nested(depth: int) -> str:
    return "".join(f"{'  ' * level}- {_fact(level)}\n" for level in range(depth))


def _cpu_seconds() -> float:
    return sum(server_process().cpu_times()[:4])


async def measure(name: str, prepare: Callable[[Rig], dict[str, Any]], again: bool = False) -> None:
    if not all(word in name for word in sys.argv[1:]):
        return
    with rigged(**QUICK_MODEL) as rig:
        (rig.home.parent / "docs").mkdir()
        rig.env["CRITIC_DOCS"] = str(rig.home.parent / "docs")
        arguments = prepare(rig)
        async with rig.client("stdio") as client:
            await call(client, text=opened("Karsk"), documents=[opened("Karsk")], max_seconds=900)
            before = peak_megabytes(server_process())
            for label in (name, f"{name}, unchanged")[: 1 + again]:
                started = _cpu_seconds()
                result = await call(client, **arguments, max_seconds=900, max_cost_usd=100)
                seconds, rise = _cpu_seconds() - started, peak_megabytes(server_process()) - before
                print(f"| {label} | {seconds:.1f} s | {rise:.0f} MB | {result['counts']['verified']} |", flush=True)


async def deadline() -> None:
    """A table of 190,000 characters, with 3 s for each call."""
    rows = (
        f"| {_fact(row)[4:12]} |" + "".join(f" {row * 7 + column} km |" for column in range(6)) for row in range(4000)
    )
    table = "\n".join(["| Line | North | South | East | West | Ring | Spur |", "|---" * 7 + "|", *rows])
    arguments = {"text": table[:190_000].rpartition("\n")[0], "documents": [opened("Karsk")]}
    with rigged() as rig:
        async with rig.client("stdio") as client:
            await call(client, claims=[opened("Karsk")], documents=[opened("Karsk")], max_seconds=900)
            for label in ("190,000-character table", "resumed", "resumed again"):
                started = time.perf_counter()
                result = await call(client, **arguments, max_seconds=3)
                print(
                    f"{label}: {time.perf_counter() - started:.1f} s for max_seconds=3, {result['counts']}", flush=True
                )
                arguments = {"resume": result["run_id"]}


async def main() -> None:
    if not sys.argv[1:]:
        await deadline()
    print("| Input | CPU time | Memory | Verified |")
    for in_files, count in product((False, True), (400, 4_000)):
        await measure(f"{count:,} sentences, against {'files' if in_files else 'documents'}", _text(count, in_files))
    for count in (1_000, 10_000):
        await measure(f"{count:,} files", _files(count), again=True)
    for size in (200_000, 2_000_000):
        await measure(f"one-line page, {size // 1000:,} KB", _page(_one_line(size)))
    await measure("one-line page, 2,000 KB, no full stops", _page(_one_line(2_000_000).replace(".", "") + "."))
    await measure("list nested 1,000 deep", _page(_nested(1000) + "\n"))


if __name__ == "__main__":
    asyncio.run(main())
