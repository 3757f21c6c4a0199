"""A model's rulings on 60 TabFact claims, replayed as the assistant's: `python -m benchmarks.exact.ceiling FOLDER`.

Each line of `tabfact_rulings.tsv` has a table's id, a claim's place, the ruling and the SELECT that it cites. A model
wrote them from the tables and the claims alone, without the labels. The verdict that counts is the product's.
"""

import asyncio
import json
import sys
from pathlib import Path

from benchmarks.exact.published import document
from benchmarks.exact.running import HEADER, Tally
from benchmarks.rigging import rigged
from tests.harness import call


async def main(tables: dict[str, dict], rulings: list[list[str]]) -> None:
    tally = Tally()
    with rigged(CRITIC_REASONER="assistant", CRITIC_SEARCH="none") as rig:
        async with rig.client() as client:
            for name, place, side, sql in rulings:
                claim, given = tables[name]["claims"][int(place)], document(tables[name], "markdown") | {"title": "t"}
                result = await call(client, claims=[claim["claim"]], documents=[given])
                item, run = {"id": result["pending"][0]["id"]}, result["run_id"]
                result = await call(client, resume=run, rulings=[item | {"calculate": sql}])
                cited = [own["id"] for own in result["passages"] if own["text"].startswith("Calculated over")]
                result = await call(client, resume=run, rulings=[item | ({} if side == "neither" else {side: cited})])
                tally.add(result["claims"][0], claim["label"], show=False)
                if result["claims"][0]["overruled"] or not cited:
                    print(claim["claim"], result["claims"][0]["overruled"], *result["warnings"], sep="\t")
    print(HEADER, tally.row("A model's rulings"), sep="\n")


if __name__ == "__main__":
    lines = Path(sys.argv[1], "tabfact.jsonl").read_text(encoding="utf-8").splitlines()
    written = Path(__file__).with_name("tabfact_rulings.tsv").read_text(encoding="utf-8").splitlines()
    asyncio.run(main({table["id"]: table for table in map(json.loads, lines)}, [line.split("\t") for line in written]))
