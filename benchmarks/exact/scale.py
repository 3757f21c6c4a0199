"""Processor time of the exact checks alone, as their input grows tenfold: `python -m benchmarks.exact.scale`."""

import time

from critic_mcp.checks import registry
from critic_mcp.checks.model import Claim
from critic_mcp.checks.shelf import Shelf
from critic_mcp.evidence.passages import Source

_CLAIMS = (
    "Total revenue was 5.",
    "Depot D7 had the highest revenue.",
    "The average revenue of depot D3 was 5.",
    "Item 17 had revenue of 5.",
    "Depot D3 accounted for 9% of revenue.",
)


def sheet(rows: int) -> Source:
    body = "".join(f"| Item {n} | D{n % 20} | {n * 7919 % 1000} | {n % 9}.5 |\n" for n in range(rows))
    return Source(kind="document", text=f"| Item | Depot | Revenue | Weight |\n|-|-|-|-|\n{body}", retrieved_at="")


def over_a_sheet(rows: int) -> str:
    shelf, tables, start = Shelf("", "en"), [sheet(rows)], time.process_time()
    for text in _CLAIMS:
        registry.run(registry.BEFORE_THE_JUDGE, Claim(text), shelf.material("en", tables))
    return f"{len(_CLAIMS)} claims over a sheet of {rows:,} rows | {time.process_time() - start:.1f} s"


def in_a_draft(rows: int) -> str:
    source = sheet(rows)
    shelf, start = Shelf(source.text, "en"), time.process_time()
    claims = [shelf.draft.claim(block.text, "en", "", (block.start, block.end)) for block in shelf.draft.blocks]
    settled = sum(bool(registry.run(registry.BEFORE_THE_JUDGE, c, shelf.material("en", [source]))) for c in claims)
    size = f"{len(source.text):,} characters, {settled:,} cells settled"
    return f"A draft's table of {size} | {time.process_time() - start:.1f} s"


if __name__ == "__main__":
    over_a_sheet(100)  # Compiles the patterns.
    print("| Input | Processor time |\n|---|---:|")
    for measure, size in ((over_a_sheet, 10_000), (over_a_sheet, 100_000), (in_a_draft, 610), (in_a_draft, 6100)):
        print(f"| {measure(size)} |", flush=True)
