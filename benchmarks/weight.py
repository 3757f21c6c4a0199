"""How much of an assistant's context a whole exchange takes, against the text and its sources.

    python -m benchmarks.weight FOLDER [--every N]

The assistant is scripted from the labels: it refutes a sentence with a conflict, leaves one with another error open,
and backs the rest with the passage that shares most of its words.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from mcp import Client

import tests.offline  # noqa: F401
from critic_mcp.server.app import CriticServer
from critic_mcp.settings import Settings


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def ruling(item, passages, entry):
    own = words(item["text"])
    cited = [max(passages, key=lambda passage: len(own & words(passage["text"])))["id"]] if passages else []
    for error in entry["errors"]:
        marked = words(entry["text"][slice(*error["span"])])
        if len(marked & own) >= 0.8 * min(len(marked), len(own)):
            refutes = cited * (error["kind"] == "conflict")
            return {"id": item["id"], "refutes": refutes, "explanation": "The source does not say this."}
    return {"id": item["id"], "supports": cited, "explanation": "The source says the same."}


async def weigh(client, line, entry):
    arguments = {"text": entry["text"], "documents": line["documents"], "context": line["context"]}
    sums = Counter(texts=1, given=len(entry["text"]) + sum(len(document["text"]) for document in line["documents"]))
    passages = []
    while arguments:
        reply = await client.call_tool("verify_claims", arguments)
        result, block = reply.structured_content, reply.content[0].text
        sums.update(calls=1, text=len(block), json=len(json.dumps(result, separators=(",", ":"), ensure_ascii=False)))
        passages += result["passages"]
        rulings = [ruling(item, passages, entry) for item in result["pending"]]
        arguments = rulings and {"resume": result["run_id"], "rulings": rulings}
    return sums


async def main(folder, every):
    totals = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.from_environment(
            {"CRITIC_HOME": home, "CRITIC_REASONER": "assistant", "CRITIC_SEARCH": "none"}
        )
        async with Client(CriticServer(settings)) as client:
            for path in sorted(folder.glob("*.jsonl")):
                for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()[::every]):
                    sums = await weigh(client, line, line["texts"][0])
                    totals[path.stem] += sums
                    totals["pooled"] += sums
    print("| Set | Texts | Calls a text | Text blocks | JSON |\n| --- | --- | --- | --- | --- |")
    for name, sums in sorted(totals.items(), key=lambda entry: entry[0] == "pooled"):
        ratios = (sums["calls"] / sums["texts"], sums["text"] / sums["given"], sums["json"] / sums["given"])
        print(f"| {name} | {sums['texts']} | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the sets of whole texts")
    parser.add_argument("--every", type=int, default=1, help="take the first text of every Nth source")
    options = parser.parse_args()
    asyncio.run(main(options.folder, options.every))
