"""How often a planted error is mended, and a right sentence edited: `python -m benchmarks.corrections FOLDER`."""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.planting import KINDS, Planted, places, plant
from critic_mcp import Critic, VerifyResult

_SENTENCE = re.compile(r"[^\n]+?(?:[.!?][\"”)]?(?= [A-Z\"“])|$)", re.M)
_OUTCOMES = ("restored", "wrong edit", "no edit", "not contradicted")


def cases(folder: Path, seed: int) -> Iterator[tuple[str, dict[str, Any], Planted]]:
    """One error in each text that people found free of errors. The wrong names come from the other texts."""
    items = [
        (file.stem, json.loads(line))
        for file in sorted(folder.glob("*.jsonl"))
        for line in file.read_text(encoding="utf-8").splitlines()
    ]
    right = [
        (name, item, entry["text"], "\n".join(document["text"] for document in item["documents"]))
        for name, item in items
        for entry in item["texts"]
        if not entry["errors"]
    ]
    names = sorted({match[0] for _, _, text, source in right for match in places("name", text, source)})
    for name, item, text, source in right:
        if planted := plant(text, source, names, random.Random(f"{seed} {text}")):
            yield name, item, planted


def score(planted: Planted, result: VerifyResult) -> Counter[str]:
    """Restored means that the sentence is again what its author wrote, letter for letter."""
    counts: Counter[str] = Counter(texts=1)
    text, end = planted.text, planted.start + len(planted.wrong)
    for sentence in _SENTENCE.finditer(text):
        first, last = sentence.span()
        edits = [edit for edit in result.edits if edit.span[0] < last and first < edit.span[1]]
        if first <= planted.start < last:
            mended = sentence[0]
            for edit in reversed(edits):
                mended = mended[: max(0, edit.span[0] - first)] + edit.replacement + mended[edit.span[1] - first :]
            accused = any(
                claim.verdict == "contradicted" and claim.span[0] < last and first < claim.span[1]
                for claim in result.claims
            )
            restored = mended == text[first : planted.start] + planted.right + text[end:last]
            counts[_OUTCOMES[0 if restored else 1 if edits else 2 if accused else 3]] += 1
        elif len(sentence[0].split()) >= 3:
            counts.update(right=1, edited=bool(edits))
    return counts


async def main(options: argparse.Namespace) -> None:
    chosen = list(cases(options.folder, options.seed))[options.start :: options.every]
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        async with Critic({"CRITIC_REASONER": "local", "CRITIC_HOME": home}) as critic:
            for name, item, planted in chosen:
                result = await critic.verify_claims(
                    text=planted.text, documents=item["documents"], context=item["context"]
                )
                counts = score(planted, result)
                for group in (name, planted.kind, "all"):
                    totals[group] += counts
                if options.details:
                    with options.details.open("a", encoding="utf-8") as file:
                        details = {"set": name, "id": item["id"], **vars(planted), "counts": counts}
                        print(json.dumps(details | {"result": result.model_dump(mode="json")}), file=file)
    print(f"| Group | Texts | {' | '.join(map(str.capitalize, _OUTCOMES))} | Right sentences edited |\n{'| --- ' * 7}|")
    for group in sorted(totals, key=lambda group: (group == "all", group in KINDS, group)):
        counts = totals[group]
        shares = " | ".join(f"{counts[outcome] / counts['texts']:.0%}" for outcome in _OUTCOMES)
        print(f"| {group} | {counts['texts']} | {shares} | {counts['edited']} of {counts['right']} |")
    print(f"\nProcessor time: {time.process_time():.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corrections", description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of .jsonl files with `documents` and `texts`")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth text")
    parser.add_argument("--start", type=int, default=0, metavar="N", help="skip the first N, to get another sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--details", type=Path, metavar="FILE", help="append each text's result as a line of JSON")
    asyncio.run(main(parser.parse_args()))
