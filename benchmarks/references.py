"""How well references are checked: `python -m benchmarks.references FOLDER`.

FOLDER has `references.jsonl` (`id`, `text`, `label`, `kind`, `listed`) and `records.jsonl`, which the stand-in
catalogues serve. The references are split in two by a hash of their id, and each half is checked as one bibliography.
"""

import argparse
import asyncio
import hashlib
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import tests.offline  # noqa: F401
from critic_mcp.gather.references import looked_up
from critic_mcp.ports import Call
from critic_mcp.requests import Caps
from critic_mcp.results import Reference
from critic_mcp.settings import Settings
from critic_mcp.sources.catalogues.registry import connect_all
from critic_mcp.spending.budget import Budget
from critic_mcp.store.sqlite import SqliteStore
from tests.standins.catalogues import Catalogues
from tests.standins.scavio import read_jsonl

_HALVES = ("tuning", "held-out")
_COUNTED = {
    "faulty": ("caught", {"mismatch", "not_found"}),
    "sound": ("not `found`", {"mismatch", "not_found", "retracted", "unchecked", "missed"}),
    "sound, unlisted": ("called a mismatch", {"mismatch"}),
}


async def _check(text: str, catalogues: Catalogues, home: Path) -> list[Reference]:
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(aclosing(SqliteStore(home)))
        clients = connect_all(Settings.from_environment(catalogues.settings), store)
        for client in clients:
            stack.push_async_callback(client.aclose)
        return await looked_up(text, "en", clients, Call(Budget(Caps(max_seconds=None))))


def main(folder: Path, half: str, show: bool) -> None:
    items = read_jsonl(folder / "references.jsonl")
    items = [item for item in items if _HALVES[hashlib.sha256(item["id"].encode()).digest()[0] % 2] == half]
    text, started = "\n\n".join(item["text"] for item in items), time.monotonic()
    with Catalogues() as catalogues, tempfile.TemporaryDirectory() as home:
        catalogues.serve(read_jsonl(folder / "records.jsonl"))
        found = {reference.text: reference for reference in asyncio.run(_check(text, catalogues, Path(home)))}
    totals, counted = Counter(), Counter()
    for item in items:
        group, reference = item["label"] if item.get("listed", True) else "sound, unlisted", found.get(item["text"])
        hit = (reference.status if reference else "missed") in _COUNTED[group][1]
        totals[group] += 1
        counted[group] += hit
        if show and hit != (group == "faulty"):
            print(item["kind"], item["text"], reference and (reference.status, reference.problems, reference.record))
    for group, (name, _) in _COUNTED.items():
        print(f"{group}: {counted[group]} of {totals[group]} {name}")
    print(f"{dict(Counter(catalogues.asked))} requests in {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.references", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=_HALVES, default="held-out")
    parser.add_argument("--show", action="store_true", help="print each reference that got the wrong status")
    options = parser.parse_args()
    main(options.folder, options.half, options.show)
