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
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from benchmarks.calibrate import leaving_out
from benchmarks.rigging import rigged
from benchmarks.score_cache import FILE, cached_scores
from benchmarks.texts import Text, Verdicts, rates, read_texts, tally
from critic_mcp import Critic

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


def print_speed(system: str, python: str, texts: list[Text]) -> None:
    outcomes = run_release(python, texts)
    seconds, worked = (sum(outcome[name] for outcome in outcomes) for name in ("seconds", "processor_seconds"))
    megabytes = outcomes[-1]["megabytes"]
    print(f"{system}: {len(texts)} texts in {seconds:.0f} s ({worked:.0f} s of processor), {megabytes:.0f} MB")


def main(folder: Path, rounds: int, beside: str | None, timed: int, shipped: bool) -> None:
    texts = read_texts(folder, rounds)
    first = [text for text in texts if text.round == 0]
    if timed:
        for system, python in (("critic-mcp", sys.executable), ("release", beside)):
            if python:
                print_speed(system, python, first[::timed])
        return
    ours = asyncio.run(judged(texts, shipped))
    print(
        "| Set | System | Wrong sentences | Right sentences | Caught | False alarms | Accused |\n" + "| --- " * 7 + "|"
    )
    print_rates("critic-mcp", texts, ours)
    if beside:
        print_rates("critic-mcp, first round", first, ours)
        print_rates("release, first round", first, remembered(beside, first))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the sets' .jsonl files")
    parser.add_argument("--rounds", type=int, default=2, help="how many texts of each source to use")
    parser.add_argument("--shipped", action="store_true")
    parser.add_argument("--beside", metavar="PYTHON")
    parser.add_argument("--timed", type=int, default=0, metavar="N", help="instead, time every Nth text, with no cache")
    main(**vars(parser.parse_args()))
