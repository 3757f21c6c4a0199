"""Check whole texts against their sources: `python -m benchmarks.whole_texts FOLDER [--beside PYTHON]`.

Each kind of text is judged with the weights that `benchmarks.calibrate` fitted without any text of that
kind, as a user's texts are. `--shipped` uses the package's weights instead, which have seen every kind.
`--beside` names the interpreter of another release, which is measured on the same texts.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from benchmarks.accuracy import ask_baseline, start_baseline
from benchmarks.calibrate import leaving_out
from benchmarks.rigging import rigged
from benchmarks.score_cache import FILE, cached_scores
from benchmarks.sentences import SENTENCE
from benchmarks.texts import ROUNDS, Text, Verdicts, rates, read_texts, tally
from critic_mcp import Critic
from tests.standins.bm25 import Bm25

_RUNNER = Path(__file__).with_name("text_runner.py")


async def judged(texts: list[Text], shipped: bool) -> dict[str, Verdicts]:
    found: dict[str, Verdicts] = {}
    with cached_scores(), rigged(CRITIC_REASONER="local") as rig:
        async with Critic(rig.env) as critic:
            for kind in sorted({text.set for text in texts}):
                with nullcontext() if shipped else leaving_out(kind):
                    for text in (text for text in texts if text.set == kind):
                        claims = (await critic.verify_claims(**text.arguments)).claims
                        found[text.text] = [(*claim.span, claim.verdict) for claim in claims if claim.span]
    return found


def run_release(python: str, texts: list[Text]) -> list[dict[str, Any]]:
    lines = "".join(json.dumps(text.arguments) + "\n" for text in texts)
    output = subprocess.check_output([python, "-P", _RUNNER], input=lines, text=True) if texts else ""
    return [json.loads(line) for line in output.splitlines()]


def remembered(python: str, texts: list[Text]) -> dict[str, Verdicts]:
    """A release does not change, so its verdicts are kept. Delete the file to measure another."""
    file = FILE.with_name("release-verdicts.json")
    found = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    new = [text for text in texts if text.text not in found]
    found |= {text.text: outcome["claims"] for text, outcome in zip(new, run_release(python, new), strict=True)}
    file.write_text(json.dumps(found), encoding="utf-8")
    return found


def print_rates(system: str, texts: list[Text], verdicts: dict[str, Verdicts]) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        totals[text.set] += tally(text, verdicts[text.text])
    for name, counts in (*totals.items(), ("pooled", sum(totals.values(), Counter()))):
        shares = " | ".join(f"{share:.1%}" for share in rates(counts))
        print(f"| {name} | {system} | {counts['wrong']} | {counts['right']} | {shares} |", flush=True)


def time_baseline(texts: list[Text]) -> float:
    """Seconds for the plain baseline to judge each sentence by the three best sentences of its sources."""
    with start_baseline() as baseline:
        ask_baseline(baseline, "Warm up.", ["Warm up."])
        started = time.perf_counter()
        for text in texts:
            lines = [found[0] for document in text.documents for found in SENTENCE.finditer(document["text"])]
            index = Bm25([{"title": "", "text": line} for line in lines])
            for sentence in (text.text[slice(*span)] for span in text.sentences()):
                ask_baseline(baseline, sentence, [entry["text"] for entry in index.top(sentence, 3)])
        return time.perf_counter() - started


def print_speeds(texts: list[Text], beside: str | None) -> None:
    sentences = sum(len(list(text.sentences())) for text in texts)
    print(f"{len(texts)} texts, {sentences} sentences")
    for system, python in (("critic-mcp", sys.executable), ("release", beside)):
        if python:
            outcomes = run_release(python, texts)
            seconds, worked = (sum(outcome[name] for outcome in outcomes) for name in ("seconds", "processor_seconds"))
            costs = f"{worked:.0f} s of processor, {outcomes[-1]['megabytes']:.0f} MB"
            print(f"{system}: {sentences / seconds:.2f} sentences a second ({costs})", flush=True)
    print(f"baseline: {sentences / time_baseline(texts):.2f} sentences a second")


def main(folder: Path, rounds: list[int], beside: str | None, timed: int, shipped: bool) -> None:
    texts = [text for text in read_texts(folder, ROUNDS) if text.round in rounds]
    if timed:
        print_speeds(texts[::timed], beside)
        return
    ours = asyncio.run(judged(texts, shipped))
    print(
        "| Set | System | Wrong sentences | Right sentences | Caught | False alarms | Accused |\n" + "| --- " * 7 + "|"
    )
    print_rates("critic-mcp", texts, ours)
    if beside:
        print_rates("release", texts, remembered(beside, texts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the sets' .jsonl files")
    parser.add_argument("--rounds", type=int, nargs="+", default=[2], help="which texts of each source; 0 was tuned on")
    parser.add_argument("--shipped", action="store_true")
    parser.add_argument("--beside", metavar="PYTHON")
    parser.add_argument("--timed", type=int, default=0, metavar="N", help="instead, time every Nth text, with no cache")
    main(**vars(parser.parse_args()))
