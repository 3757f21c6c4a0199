"""How often bounded_search answers a multi-hop question: `python -m benchmarks.multihop FOLDER`."""

import argparse
import asyncio
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.rigging import rigged
from critic_mcp.reasoners.local.answers import explorer
from tests.harness import call
from tests.standins.scavio import read_jsonl

_OPENING_WORDS = 60
_LOCAL = {"CRITIC_REASONER": "local", "CRITIC_SEARCH_CONCURRENCY": "4"}
_THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.9)


def covers(evidence: list[dict[str, Any]], entry: dict[str, Any]) -> bool:
    """A quote covers a passage if it is cut from that passage."""
    text = " ".join(entry["text"].split())
    return any(item["url"] == entry["url"] and " ".join(item["quote"].split()).strip(". ") in text for item in evidence)


def holds(text: str, answers: list[str]) -> bool:
    """Whether `text` has one of the answers as whole words, whatever their case, punctuation and articles."""

    def plain(words: str) -> str:
        found = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", words).lower())
        return f" {' '.join(word for word in found if word not in ('a', 'an', 'the'))} "

    return any(plain(answer) in plain(text) for answer in answers)


def marks(result: dict[str, Any], item: dict[str, Any], gold: list[dict[str, Any]]) -> dict[str, float]:
    answered = all(part["answered"] for part in result["parts"])
    leads = " ".join(re.findall(r"(?m)^\*\*(.+?)\*\*", result["answer"]))
    opening = " ".join(result["answer"].split()[:_OPENING_WORDS])
    # A table names both options, and a quote may hold a "no", so for these only the answer in bold counts.
    offered = holds(f"{item['question']} yes no", item["answers"])
    right = holds(opening, item["answers"])
    return {
        "answered": answered,
        "right": answered and right,
        "right, strictly": answered and (holds(leads, item["answers"]) if offered else right),
        "right in bold": answered and holds(leads, item["answers"]),
        "gold passages": all(covers(result["evidence"][:10], entry) for entry in gold),
        "partial": result["status"] == "partial",
        **{name: result["usage"][name] for name in ("searches", "reads", "seconds")},
    }


def summary(rows: list[dict[str, float]]) -> dict[str, float]:
    totals: Counter[str] = Counter()
    for row in rows:
        totals.update(row)
    wrong = {
        name.replace("right", "wrong of answered"): 1 - totals[name] / (totals["answered"] or 1)
        for name in ("right", "right, strictly")
    }
    return {"questions": len(rows)} | {name: total / len(rows) for name, total in totals.items()} | wrong


async def results(
    folder: Path, items: list[dict[str, Any]], snippet: int = 160, settings: dict[str, str] = _LOCAL
) -> list[tuple[dict[str, Any], dict[str, float]]]:
    corpus = {entry["id"]: entry for entry in read_jsonl(folder / "corpus.jsonl")}
    found = []
    with rigged(**settings) as rig:
        rig.web.serve(list(corpus.values()))
        rig.web.snippet_length = snippet
        async with rig.client() as client:
            await call(client, "bounded_search", question="Who?", documents=["Loads the models."], max_seconds=900)
            for item in items:
                result = await call(client, "bounded_search", question=item["question"], max_seconds=900)
                found.append((result, marks(result, item, [corpus[name] for name in item["evidence_ids"]])))
    return found


async def score(folder: Path, every: int, snippet: int, settings: dict[str, str]) -> dict[str, float]:
    items = read_jsonl(folder / "questions.jsonl")[::every]
    return summary([row for _, row in await results(folder, items, snippet, settings)])


def show(name: str, rows: list[dict[str, float]]) -> None:
    print(f"{name}: " + "; ".join(f"{measure} {value:.3g}" for measure, value in summary(rows).items()), flush=True)


async def fit(folder: Path, items: list[dict[str, Any]]) -> None:
    """Print the results at each threshold for calling a part answered."""
    for threshold in _THRESHOLDS:
        with patch.object(explorer, "SURE", threshold):
            rows = [row for _, row in await results(folder, items)]
        show(f"SURE = {threshold}", rows)


async def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.multihop", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds corpus.jsonl and questions.jsonl")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth question of each half")
    parser.add_argument("--fit", action="store_true", help="try each threshold on the half that is tuned on")
    options = parser.parse_args()
    items = read_jsonl(options.folder / "questions.jsonl")
    # The rules and thresholds were chosen on the first, third, fifth... question.
    halves = {"held out": items[1 :: 2 * options.every], "tuned on": items[:: 2 * options.every]}
    if options.fit:
        await fit(options.folder, halves["tuned on"])
        return
    for name, half in halves.items():
        show(name, [row for _, row in await results(options.folder, half)])


if __name__ == "__main__":
    asyncio.run(main())
