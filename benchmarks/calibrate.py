"""Fit the local judge's weights and threshold: `python -m benchmarks.calibrate FOLDER [--write]`.

It runs every claim through the product and keeps the judge's last readings. Each set is then run
again with weights and a threshold chosen on the other sets alone, which is the figure to expect on
new data. `--write` saves the fit on all sets.
"""

import argparse
import asyncio
import json
import statistics
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import DataSet
from benchmarks.metrics import LABELS, false_passes, macro_f1
from benchmarks.rigging import rigged
from critic_mcp import Critic
from critic_mcp.reasoners.local import calibration, judge, opinions
from critic_mcp.reasoners.local.calibration import Calibration
from critic_mcp.reasoners.local.readings import Reading

FALSE_PASS_RATE = 0.03
_PENALTY = 20.0
Example = tuple[str, list[Reading], str]
"""The gold label, the judge's last readings, and the product's verdict."""


async def run(data: DataSet, scale: Calibration) -> list[Example]:
    examples = []
    with (
        rigged(CRITIC_REASONER="local") as rig,
        patch.object(calibration, "shipped", lambda: scale),
        patch.object(judge, "decide", wraps=judge.decide) as decide,
    ):
        rig.web.serve(list(data.corpus.values()))
        async with Critic(rig.env) as critic:
            for item in data.claims:
                decide.reset_mock()
                result = await critic.verify_claims([item["claim"]])
                examples.append(
                    (item["label"], decide.call_args.args[0] if decide.called else [], result.claims[0].verdict)
                )
    return examples


def fit(sets: list[list[Example]]) -> Calibration:
    rows, labels, shares = [], [], []
    for examples in sets:
        sizes = Counter(label for label, _, _ in examples)
        for label, readings, _ in examples:
            if chosen := opinions.refereed(readings):
                rows.append(calibration.features(readings, chosen))
                labels.append(LABELS.index(label))
                shares.append((len(examples) / 3 / sizes[label]) ** 0.5)  # Halfway to balanced classes.
    x, y, share = np.array([list(row.values()) for row in rows]), np.eye(3)[labels], np.array(shares)[:, None]
    weights = velocity = np.zeros((x.shape[1], 3))
    penalty = np.array([[_PENALTY * (name != "bias")] for name in rows[0]])
    for _ in range(2000):
        odds = np.exp(x @ weights)
        gradient = x.T @ (share * (y - odds / odds.sum(1, keepdims=True))) - penalty * weights
        velocity = 0.9 * velocity + gradient / share.sum()
        weights = weights + 0.15 * velocity
    named = dict(zip(rows[0], weights.round(3).tolist(), strict=True))
    wrong = [readings for examples in sets for label, readings, _ in examples if label == "contradicted"]
    for percent in range(67, 100):  # Never under odds of two to one.
        scale = Calibration(named, percent / 100)
        judgements = (judge.decide(readings, scale) for readings in wrong)
        if sum(bool(found.supports and not found.refutes) for found in judgements) <= FALSE_PASS_RATE * len(wrong):
            break
    return scale


async def main(folder: Path, write: bool) -> None:
    sets = [DataSet(path.parent) for path in sorted(folder.rglob("claims.jsonl"))]
    examples = {data.name: await run(data, calibration.shipped()) for data in sets}
    if write:
        text = json.dumps(asdict(fit(list(examples.values()))))
        Path(calibration.__file__).with_suffix(".json").write_text(text.replace("], ", "],\n  ") + "\n")
    held_out = []
    for data in sets:
        scale = fit([found for name, found in examples.items() if name != data.name])
        held_out.append([(label, verdict) for label, _, verdict in await run(data, scale)])
        print(f"{data.name} left out: macro-F1 {macro_f1(held_out[-1]):.3f}, false passes {false_passes(held_out[-1])}")
    passes = false_passes([pair for pairs in held_out for pair in pairs])
    print(f"mean macro-F1 {statistics.mean(map(macro_f1, held_out)):.3f}, false passes {passes[0]} of {passes[1]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    asyncio.run(main(**vars(parser.parse_args())))
