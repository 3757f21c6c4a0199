"""How the cost of indexing a sheet grows with its rows: python -m benchmarks.indexing [ROWS...]"""

import asyncio
import csv
import os
import random
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

from critic_mcp.ports import Call
from critic_mcp.sources.library.documents import Documents
from critic_mcp.sources.library.index import Index

HEADER = ("Order", "Day", "Region", "Product", "Units", "Revenue")


def orders(count: int) -> Iterator[tuple[object, ...]]:
    """Generated, and the same at every run."""
    chance = random.Random(1)
    for number in range(count):
        day = date(2024, 1, 1) + timedelta(chance.randrange(700))
        region, product = chance.choice(("North", "South", "East", "West")), f"Model {chance.randrange(500)}"
        yield f"A{number}", day, region, product, chance.randrange(1, 99), chance.randrange(10**6) / 100


def write_csv(path: Path, count: int) -> None:
    """With semicolons, decimal commas and dotted dates, so that every value has to be rewritten."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(HEADER)
        for order, day, *middle, revenue in orders(count):
            writer.writerow((order, f"{day:%d.%m.%Y}", *middle, str(revenue).replace(".", ",")))


def write_xlsx(path: Path, count: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    for row in (HEADER, *orders(count)):
        sheet.append(row)
    book.save(path)


def processor_seconds() -> float:
    """Of this process and of the readers that it has started and ended."""
    return sum(os.times()[:4])


async def measure(file: Path, count: int) -> tuple[float, float, float]:
    index = Index(file.parent / "home")
    library = Documents(index, [file])
    try:
        began, clock = processor_seconds(), time.perf_counter()
        await library.refresh(Call(None), only_source=True)
        indexed, waited = processor_seconds(), time.perf_counter() - clock
        pieces = await library.lookup(f"Order A{count - 1} had 5 units", "en")
        looked_up = processor_seconds()
        [table] = await library.tables("total revenue", "en")
        assert any(f"| A{count - 1} |" in piece.text for piece in pieces) and table.text.count("\n| A") == count
        return indexed - began, waited, looked_up - indexed
    finally:
        await index.aclose()


def main() -> None:
    print(
        "| Format | Rows | Indexing, processor s | By the clock, s | One lookup, processor s |\n" + "| --- " * 5 + "|"
    )
    for suffix, write in (("csv", write_csv), ("xlsx", write_xlsx)):
        for count in map(int, sys.argv[1:] or (10_000, 100_000)):
            with TemporaryDirectory() as folder:
                write(file := Path(folder, f"orders.{suffix}"), count)
                figures = " | ".join(f"{figure:.2f}" for figure in asyncio.run(measure(file, count)))
                print(f"| {suffix.upper()} | {count:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
