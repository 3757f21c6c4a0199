"""The local judge on TabFact and SciTab: `python -m benchmarks.exact.published FOLDER`.

The tables on even lines are the half that the checks were tuned on.
"""

import argparse
import asyncio
import csv
import io
import json
from pathlib import Path

from benchmarks.exact.running import HEADER, Tally, checking, claims_of


def document(table: dict, form: str) -> dict[str, str]:
    if form == "csv":
        return {"title": table["caption"][:200] or "table", "text": table["csv"]}
    header, *rows = (
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in csv.reader(io.StringIO(table["csv"]))
    )
    rule = "|---" * len(next(csv.reader(io.StringIO(table["csv"])))) + "|"
    return {"title": "table", "text": "\n".join([f"# {table['caption']}", "", header, rule, *rows])}


async def main(options: argparse.Namespace) -> None:
    lines = [HEADER]
    async with checking() as client:
        for name in options.sets:
            tally = Tally()
            for line in (options.folder / f"{name}.jsonl").read_text().splitlines()[not options.tuning :: 2]:
                table = json.loads(line)
                claims = [claim["claim"] for claim in table["claims"]]
                results = await claims_of(client, claims=claims, documents=[document(table, options.form)])
                for result, claim in zip(results, table["claims"], strict=True):
                    tally.add(result, claim["label"], options.show)
            lines.append(tally.row(name))
    print("\n".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exact.published", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tabfact.jsonl and scitab.jsonl")
    parser.add_argument("--sets", nargs="+", default=["tabfact", "scitab"])
    parser.add_argument("--form", choices=("markdown", "csv"), default="markdown", help="how each table is given")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half, and not the held-out one")
    parser.add_argument("--show", action="store_true", help="print each verdict")
    asyncio.run(main(parser.parse_args()))
