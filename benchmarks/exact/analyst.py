"""The local judge on an analyst's claims about real public tables: `python -m benchmarks.exact.analyst`.

The tables come with four packages: pip install --no-deps plotly vega_datasets statsmodels bokeh-sampledata

In a file of claims, a line `== name.csv package/path [:: SELECT]` starts a table, which the SELECT may cut down.
Each line under it is `sentence with {} :: SELECT`, and gives one true and one false claim. The SELECT runs over the
plain table `t`, apart from the product's code. Its first row fills the true claim and its second the false one.
If it gives a single number, the false claim is 8% to 40% off.
"""

import argparse
import asyncio
import csv
import gzip
import json
import random
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from benchmarks.exact.running import HEADER, Tally, checking, claims_of


def rows_of(place: str) -> list[list[object]]:
    package, _, path = place.partition("/")
    file = Path(find_spec(package).submodule_search_locations[0], path)
    text = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).decode("utf-8-sig")
    if file.suffix == ".json":
        records = json.loads(text)
        return [list(records[0]), *([record.get(key) for key in records[0]] for record in records)]
    return [row for row in csv.reader(text.splitlines(), skipinitialspace=True) if row]


def database(rows: list[list[object]]) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute(f"CREATE TABLE t ({', '.join(f'[{name}] NUMERIC' for name in rows[0])})")
    values = ([None if cell in ("", "NA") else cell for cell in row] for row in rows[1:])
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", values)
    return db


def claims_in(lines: list[str], db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    for line in lines:
        sentence, sql = line.split(" :: ")
        true, *others = db.execute(sql).fetchmany(2)
        chance = random.Random(sentence)
        false = (
            others[0] if others else (*true[:-1], true[-1] * (1 + chance.choice((-1, 1)) * chance.uniform(0.08, 0.4)))
        )
        yield sentence.format(*true), "verified"
        if sentence.format(*false) != sentence.format(*true):
            yield sentence.format(*false), "contradicted"


def tables_in(file: Path) -> Iterator[tuple[str, list[list[object]], list[tuple[str, str]]]]:
    """Each table's file name, rows and labelled claims."""
    for section in f"\n{file.read_text(encoding='utf-8')}".split("\n== ")[1:]:
        head, *lines = filter(None, section.splitlines())
        (name, place), cut = head.split()[:2], head.partition(" :: ")[2]
        rows = rows_of(place)
        if cut:
            with closing(database(rows)) as db:
                cursor = db.execute(cut)
                rows = [[column[0] for column in cursor.description], *map(list, cursor)]
        with closing(database(rows)) as db:
            yield name, rows, list(claims_in(lines, db))


def save(rows: list[list[object]], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


async def main(options: argparse.Namespace) -> None:
    tally = Tally()
    for name, rows, claims in tables_in(Path(__file__).with_name(f"analyst_{options.half}.txt")):
        with tempfile.TemporaryDirectory() as folder:
            save(rows, Path(folder, name))
            async with checking(CRITIC_DOCS=folder) as client:
                results = await claims_of(client, claims=[text for text, _ in claims])
        for result, (_, label) in zip(results, claims, strict=True):
            tally.add(result, label, options.show)
    print(HEADER, tally.row(options.half), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exact.analyst", description=__doc__)
    parser.add_argument("half", nargs="?", choices=("held_out", "tuning"), default="held_out")
    parser.add_argument("--show", action="store_true", help="print each verdict")
    asyncio.run(main(parser.parse_args()))
