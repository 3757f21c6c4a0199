"""Accuracy with Wikipedia as the only source: `python -m benchmarks.wikipedia FOLDER...`.

Each folder's corpus is served by the Wikipedia stand-in, whose search needs every word of a query.
"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from mcp import Client

from benchmarks import accuracy
from benchmarks.multihop import covers
from benchmarks.rigging import rigged
from tests.harness import call
from tests.standins.scavio import read_jsonl
from tests.standins.wikipedia import Wikipedia

_SETTINGS = {"CRITIC_REASONER": "local", "CRITIC_SEARCH": "wikipedia", "CRITIC_CONTACT": "benchmark@example.org"}
_SECONDS = 900
"""Long enough to wait for the rate limit, which a benchmark reaches and one user would not."""


async def _score_questions(client: Client, folder: Path, every: int) -> str:
    corpus = {entry["id"]: entry for entry in read_jsonl(folder / "corpus.jsonl")}
    questions = read_jsonl(folder / "questions.jsonl")[::every]
    totals: Counter[str] = Counter()
    for item in questions:
        result = await call(client, "bounded_search", question=item["question"], max_seconds=_SECONDS)
        first_ten = result["evidence"][:10]
        quoted = " ".join(evidence["quote"] for evidence in first_ten).lower()
        totals["covered"] += all(covers(first_ten, corpus[name]) for name in item["evidence_ids"])
        totals["answer quoted"] += any(answer.lower() in quoted for answer in item["answers"])
        totals["partial"] += result["status"] == "partial"
        totals.update({name: result["usage"][name] for name in ("searches", "reads")})
    means = ", ".join(f"{name} {total / len(questions):.3g}" for name, total in totals.items())
    return f"{folder.name}: questions {len(questions)}, {means}"


async def main(folders: list[Path], every: int) -> None:
    for folder in folders:
        with Wikipedia() as wiki, rigged(**_SETTINGS, WIKIPEDIA_BASE_URL=wiki.url) as rig:
            wiki.serve(read_jsonl(folder / "corpus.jsonl"))
            async with rig.client("stdio") as client:
                if (folder / "claims.jsonl").exists():
                    score = await accuracy.score_tool(client, accuracy.DataSet(folder, every), max_seconds=_SECONDS)
                    print(accuracy.HEADER, score.row(folder.name, "through Wikipedia"), sep="\n", flush=True)
                if (folder / "questions.jsonl").exists():
                    print(await _score_questions(client, folder, every), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wikipedia", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="sets whose corpus.jsonl has Wikipedia's addresses")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth item")
    options = parser.parse_args()
    asyncio.run(main(options.folders, options.every))
