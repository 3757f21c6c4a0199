"""How often bounded_search's first ten quotes cover all of a question's gold passages."""

from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.rigging import rigged
from tests.harness import call
from tests.standins.scavio import read_jsonl


def covers(evidence: list[dict[str, Any]], entry: dict[str, Any]) -> bool:
    """A quote covers a passage if it is cut from that passage."""
    text = " ".join(entry["text"].split())
    return any(item["url"] == entry["url"] and " ".join(item["quote"].split()).strip(". ") in text for item in evidence)


async def score(folder: Path, every: int, snippet: int, settings: dict[str, str]) -> dict[str, float]:
    corpus = {entry["id"]: entry for entry in read_jsonl(folder / "corpus.jsonl")}
    questions = read_jsonl(folder / "questions.jsonl")[::every]
    totals: Counter[str] = Counter()
    with rigged(**settings) as rig:
        rig.web.serve(list(corpus.values()))
        rig.web.snippet_length = snippet
        async with rig.client("stdio") as client:
            await call(client, "bounded_search", question="Who?", documents=["Loads the models."], max_seconds=900)
            for item in questions:
                result = await call(client, "bounded_search", question=item["question"])
                gold = [corpus[name] for name in item["evidence_ids"]]
                first_ten = result["evidence"][:10]
                quoted = " ".join(evidence["quote"] for evidence in first_ten).lower()
                totals["covered"] += all(covers(first_ten, entry) for entry in gold)
                totals["one search covers"] += all(entry in rig.web.hits(item["question"]) for entry in gold)
                totals["answer quoted"] += any(answer.lower() in quoted for answer in item["answers"])
                totals["partial"] += result["status"] == "partial"
                totals.update({name: result["usage"][name] for name in ("searches", "reads", "seconds")})
    return {"questions": len(questions)} | {name: total / len(questions) for name, total in totals.items()}
