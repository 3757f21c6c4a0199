"""Generated true and false claims over public tables: `python -m benchmarks.exact.tables`."""

import argparse
import asyncio
import csv
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.exact.running import checking, claims_of
from benchmarks.exact.samples import SAMPLES, Measure, Sample
from benchmarks.exact.wordings import WORDINGS

Rows = list[dict[str, str]]


class Facts:
    """Draws the blanks of one claim. The truth is worked out here in floats, apart from the product's code."""

    def __init__(self, sample: Sample, rows: Rows, chance: random.Random, true: bool) -> None:
        self.sample, self.chance, self.true = sample, chance, true
        self.measure: Measure = chance.choice(sample.measures)
        self.every = [row for row in rows if row[self.measure.column]]
        self.years = sorted({self.year_of(row) for row in rows})
        self.year = chance.choice(self.years)
        self.rows = [row for row in self.every if self.year_of(row) == self.year]
        self.all_rows = [row for row in rows if self.year_of(row) == self.year]
        self.values: dict[str, list[float]] = defaultdict(list)
        for row in self.rows:
            self.values[row[sample.label[0]]].append(float(row[self.measure.column]))
        self.single = all(len(found) == 1 for found in self.values.values())

    def year_of(self, row: dict[str, str]) -> str:
        return re.search(r"\d{4}", row[self.sample.time])[0] if self.sample.time else ""

    def name(self, label: str) -> str:
        return self.sample.spoken.get(label, label)

    def figure(self, value: float, unit: str = "") -> str:
        """A false figure is 8% to 40% off."""
        stated = value if self.true else value * (1 + self.chance.choice((-1, 1)) * self.chance.uniform(0.08, 0.4))
        if abs(value) >= 5e6 and self.chance.random() < 0.5:
            texts = [f"{number / 1e6:,.1f} million" for number in (value, stated)]
        else:
            places = 0 if value == int(value) or abs(value) >= 1000 else 2 if abs(value) < 10 else 1
            texts = [f"{number:,.{places}f}" for number in (value, stated)]
        if not value or (texts[0] == texts[1]) != self.true:
            raise LookupError
        return (unit or self.measure.unit).format(texts[1])

    def scope(self) -> tuple[str, list[float]]:
        column = self.sample.group or ("" if self.single else self.sample.label[0])
        if not column or self.chance.random() < 0.3:
            return "", [float(row[self.measure.column]) for row in self.rows]
        label = self.chance.choice(sorted({row[column] for row in self.rows}))
        found = [float(row[self.measure.column]) for row in self.rows if row[column] == label]
        return f" {self.chance.choice(('for', 'of'))} {self.name(label)}", found

    def blanks(self, kind: str) -> dict[str, str]:
        """Raises `LookupError` if this kind of claim makes no sense here."""
        chance, measure, values = self.chance, self.measure, self.values
        needs = {"cell": self.single, "sum": measure.adds_up, "share": measure.adds_up, "count": self.sample.noun}
        needs |= {"difference": self.single, "growth": self.single and len(self.years) > 1}
        if not needs.get(kind, True) or len(values) < 3:
            raise LookupError
        a, b = sorted(chance.sample(sorted(values), 2), key=lambda label: -sum(values[label]))
        top = chance.random() < 0.5
        found = {"m": measure.words, "a": self.name(a), "b": self.name(b), "noun": self.sample.noun}
        found |= {"when": f" in {self.year}" * bool(self.year), "When": f"In {self.year}, " * bool(self.year)}
        found |= {"highest": "highest" if top else "lowest", "largest": "largest" if top else "smallest"}
        found |= {"peaked": "peaked" if top else "bottomed out", "thing": self.sample.label[1]}
        if kind in ("sum", "average", "extreme"):
            found["of"], scope = self.scope()
            work = {"sum": sum, "average": fmean, "extreme": max if top else min}[kind]
            return found | {"v": self.figure(round(work(scope), 6))}
        if kind in ("largest", "rank"):
            return found | self._ranked(kind, top)
        if kind == "growth":
            return found | self._grown(a)
        if kind == "count":
            return found | {"v": self.figure(sum(row[self.sample.label[0]] == a for row in self.all_rows), "{}")}
        if kind == "share":
            return found | {"v": self.figure(100 * sum(values[a]) / sum(map(sum, values.values())), "{}%")}
        return found | {"v": self.figure(round(values[a][0] - values[b][0] * (kind == "difference"), 6))}

    def _ranked(self, kind: str, top: bool) -> dict[str, str]:
        means = {label: fmean(found) for label, found in self.values.items()}
        order = sorted(means, key=means.get, reverse=top or kind == "rank")
        place = self.chance.choice((1, 2)) if kind == "rank" else 0
        if len({means[label] for label in order[:4]}) < len(order[:4]):
            raise LookupError
        label = order[place] if self.true else self.chance.choice(order[:place] + order[place + 1 : 6])
        words = self.measure.words if self.single else f"average {self.measure.words}"
        return {"a": self.name(label), "mm": words, "nth": ("first", "second", "third")[place]}

    def _grown(self, label: str) -> dict[str, str]:
        own = {self.year_of(r): float(r[self.measure.column]) for r in self.every if r[self.sample.label[0]] == label}
        first, last = sorted(self.chance.sample(sorted(own), 2))
        growth = (own[last] / own[first] - 1) * 100
        words = ("rose", "higher", "increase", "up") if growth > 0 else ("fell", "lower", "drop", "down")
        found = dict(zip(("rose", "higher", "rise", "up"), words, strict=True))
        return found | {"y0": first, "y1": last, "v": self.figure(abs(growth), "{}%")}


def generate(sample: Sample, each: int, seed: int) -> Iterator[tuple[str, bool, str, bool]]:
    """Each claim with whether it is true, its kind, and whether its wording was held out."""
    rows, chance = sample.rows(), random.Random(f"{seed} {sample.name}")
    for kind, lists in WORDINGS.items():
        for held_out, wordings in enumerate(lists):
            for wording in wordings:
                for true in (True, False) * each:
                    for _ in range(5):
                        try:
                            text = wording.format(**Facts(sample, rows, chance, true).blanks(kind))
                        except LookupError:
                            continue
                        yield text[0].upper() + text[1:], true, kind, bool(held_out)
                        break


def save(rows: Rows, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


async def main(options: argparse.Namespace) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in SAMPLES:
        made = list({claim[0]: claim for claim in generate(sample, options.each, options.seed)}.values())
        made = [claim for claim in made if not (options.development and (claim[3] or sample.held_out))]
        with tempfile.TemporaryDirectory() as folder:
            save(sample.rows(), Path(folder, sample.name))
            async with checking(Path(folder)) as client:
                results = []
                for start in range(0, len(made), 100):
                    results += await claims_of(client, claims=[claim[0] for claim in made[start : start + 100]])
        for (text, true, kind, held_out), result in zip(made, results, strict=True):
            verdict = {"verified": True, "contradicted": False}.get(result["verdict"])
            outcome = "left" if verdict is None else "right" if verdict == true else "wrong"
            part = f"{'held-out' if sample.held_out else 'seen'} tables, {'held-out' if held_out else 'seen'} wordings"
            for name in ("all", part, f"kind: {kind}"):
                counts[name][outcome] += 1
            if options.show and outcome != "right":
                print(outcome, true, text, result["correction"] or "", sep="\t")
    print("| Generated claims | Number | Settled rightly | Settled wrongly |\n|---|---:|---:|---:|")
    for name, count in sorted(counts.items(), key=lambda entry: (entry[0].startswith("kind"), entry[0])):
        total = count.total()
        print(f"| {name} | {total} | {count['right'] / total:.1%} | {count['wrong'] / total:.1%} ({count['wrong']}) |")
    print(f"\n{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exact.tables", description=__doc__)
    parser.add_argument("--each", type=int, default=2, metavar="N", help="true and false claims for each wording")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--development", action="store_true", help="leave out the held-out tables and wordings")
    parser.add_argument("--show", action="store_true", help="print each claim that was not settled rightly")
    asyncio.run(main(parser.parse_args()))
