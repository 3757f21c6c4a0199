"""Score the real MCP tools on a data folder, served by the Scavio stand-in: `python -m benchmarks FOLDER`."""

import argparse
import asyncio
import os
import statistics
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path

from benchmarks import accuracy, extraction, multihop
from benchmarks.accuracy import DataSet, Score
from benchmarks.calibrate import leaving_out
from benchmarks.metrics import LABELS, f1, false_passes, macro_f1
from benchmarks.rigging import peak_megabytes, rigged, server_process
from benchmarks.score_cache import cached_scores
from benchmarks.text_examples import from_claims
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Settings
from tests.harness import call

_MODEL_SETTINGS = (
    *(f"{vendor}_{part}" for vendor in ("ANTHROPIC", "OPENAI") for part in ("API_KEY", "BASE_URL")),
    *("CRITIC_REASONER", "CRITIC_MODEL", "CRITIC_PRICE_INPUT", "CRITIC_PRICE_OUTPUT"),
)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets, each with a corpus.jsonl")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth item")
    parser.add_argument("--snippet", type=int, default=160, metavar="N", help="characters in a search snippet")
    parser.add_argument("--no-baseline", action="store_true", help="skip the PyTorch baseline")
    parser.add_argument("--paid", action="store_true", help="score the language model in your settings, at your cost")
    parser.add_argument("--held-out", action="store_true", help="only judge each set with weights fitted without it")
    options = parser.parse_args()
    options.sets = [path.parent for path in sorted(options.folder.rglob("corpus.jsonl"))]
    if not options.sets:
        parser.error(f"there is no corpus.jsonl under {options.folder}")
    if options.paid and Settings.from_environment().reasoner == "local":
        parser.error("--paid needs a language model: set ANTHROPIC_API_KEY, or CRITIC_REASONER=openai")
    return options


async def _score_set(
    folder: Path, options: argparse.Namespace, settings: dict[str, str], notes: list[str]
) -> dict[str, Score]:
    data, scores = DataSet(folder, options.every), {}
    for system, caps in {
        "critic-mcp": {},
        **({"one search": {"max_steps": 1, "max_reads": 0}} if options.paid else {}),
    }.items():
        with rigged(**settings) as rig:
            rig.web.serve(list(data.corpus.values()))
            rig.web.snippet_length = options.snippet
            async with rig.client("stdio") as client:
                await call(client, claims=[data.claims[0]["claim"]], documents=["Loads the models."], max_seconds=900)
                scores[system] = await accuracy.score_tool(client, data, **caps)
                notes.append(f"{data.name}, {system}: peak memory {peak_megabytes(server_process()):.0f} MB")
                if not caps and (folder / "answers.jsonl").exists():
                    notes.append(await extraction.score(client, folder / "answers.jsonl"))
    if options.paid:
        wiring = Wiring(Settings.from_environment())
        scores["no search"] = await accuracy.score_memory(wiring.chat.vendor, wiring.chat.price, data)
        await wiring.aclose()
    return scores


async def _held_out(options: argparse.Namespace) -> None:
    scores = []
    for data in (DataSet(folder, options.every) for folder in options.sets if (folder / "claims.jsonl").exists()):
        with cached_scores(), leaving_out(data.name):
            scores.append([(example.label, example.verdict) for example in await from_claims(data)])
        each = " / ".join(f"{f1(scores[-1], label):.2f}" for label in LABELS)
        print(
            "| {} | {:.3f} | {} | {} of {} |".format(data.name, macro_f1(scores[-1]), each, *false_passes(scores[-1])),
            flush=True,
        )
    passes = false_passes([pair for pairs in scores for pair in pairs])
    print("| mean | {:.3f} | | {} of {} |".format(statistics.mean(map(macro_f1, scores)), *passes))


async def main(options: argparse.Namespace) -> None:
    if options.held_out:
        await _held_out(options)
        return
    paid = {name: os.environ.get(name, "") for name in _MODEL_SETTINGS}
    settings = (paid if options.paid else {"CRITIC_REASONER": "local"}) | {"CRITIC_SEARCH_CONCURRENCY": "4"}
    notes: list[str] = []
    totals: dict[str, list[Score]] = defaultdict(list)
    print(accuracy.HEADER)
    with nullcontext() if options.no_baseline else accuracy.start_baseline() as baseline:
        for folder in (folder for folder in options.sets if (folder / "claims.jsonl").exists()):
            scores = await _score_set(folder, options, settings, notes)
            if baseline:
                scores["baseline"] = accuracy.score_baseline(baseline, DataSet(folder, options.every))
            for system, score in scores.items():
                totals[system].append(score)
                print(score.row(folder.name, system), flush=True)
    for system, found in totals.items():
        pairs = [pair for score in found for pair in score.pairs]
        mean, speed = (
            statistics.mean(macro_f1(score.pairs) for score in found),
            len(pairs) / sum(s.seconds for s in found),
        )
        notes.append(
            "{}: mean macro-F1 {:.3f}, false passes {} of {}, {:.2f} claims a second".format(
                system, mean, *false_passes(pairs), speed
            )
        )
    for folder in (folder for folder in options.sets if (folder / "questions.jsonl").exists()):
        found = await multihop.score(folder, options.every, options.snippet, settings)
        notes.append(f"{folder.name}: " + ", ".join(f"{name} {value:.3g}" for name, value in found.items()))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    asyncio.run(main(_options()))
