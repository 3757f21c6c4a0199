"""Fit the local judge: `python -m benchmarks.calibrate FOLDER [--panel multilingual] [--write]`.

It runs the whole texts and the labelled claims through the product, and fits on what the judge
read. One more fit is kept for each part left out: each fold of the texts' sources, and each set
of claims. The other benchmarks use those under `--held-out`. `--write` ships the fit on all parts.
"""

import argparse
import asyncio
import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

from benchmarks.accuracy import DataSet
from benchmarks.fitting import Fitter
from benchmarks.score_cache import FILE, cached_scores
from benchmarks.text_examples import from_claims, from_texts
from benchmarks.texts import read_texts
from critic_mcp.reasoners.local import calibration, models
from critic_mcp.reasoners.local.calibration import Calibration

_NOT_FOR_COMMERCE = {"averitec"}
"""Sets whose licence keeps them out of the shipped weights."""
_HELD_OUT = FILE.parent / "held-out"


@contextmanager
def leaving_out(part: str) -> Iterator[None]:
    """Judge with weights that never saw this part. For a part that no fit uses, those are the shipped ones."""
    shipped = calibration.shipped

    def held_out(panel: str) -> Calibration:
        file = _HELD_OUT / panel / f"{part}.json"
        return calibration.parse(file.read_text(encoding="utf-8")) if file.exists() else shipped(panel)

    if not _HELD_OUT.exists():
        raise SystemExit("There are no held-out weights yet. Run `python -m benchmarks.calibrate FOLDER` first.")
    fits = {panel.name: held_out(panel.name) for panel in (models.ENGLISH, models.MULTILINGUAL)}
    with patch.object(calibration, "shipped", fits.__getitem__):
        yield


def _write(path: Path, fitted: Calibration) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(asdict(fitted)).replace('], "', '],\n "') + "\n", encoding="utf-8")


async def main(folder: Path, panel: str, rounds: int, sets: list[str] | None, write: bool) -> None:
    chosen = {"english": models.ENGLISH, "multilingual": models.MULTILINGUAL}[panel]
    names = set(sets or (path.parent.name for path in folder.glob("*/claims.jsonl"))) - _NOT_FOR_COMMERCE
    # The multilingual models hold all languages alike, so English texts teach them too.
    with cached_scores(), patch.object(models, "ENGLISH", chosen):
        examples = await from_texts(read_texts(folder / "documents", rounds))
        for name in sorted(names):
            examples += await from_claims(DataSet(folder / name))
        examples = [
            item for item in examples if not item.reading or models.panel_for(item.reading.case.language) is chosen
        ]
        fitter = Fitter(examples)
        fitted = fitter.fit(without=None)
        if write:
            _write(Path(calibration.__file__).parent / "fitted" / f"{panel}.json", fitted)
        print(f"{len(examples)} examples. Documents: {fitted.documents}. Web: {fitted.web}.", flush=True)
        for part in sorted({example.part for example in examples}):
            _write(_HELD_OUT / panel / f"{part}.json", fitter.fit(without=part))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds documents/ and the sets of claims")
    parser.add_argument("--panel", choices=["english", "multilingual"], default="english")
    parser.add_argument("--rounds", type=int, default=2, help="how many texts of each source to use")
    parser.add_argument("--sets", nargs="+", help="the sets of claims to use, if not all")
    parser.add_argument("--write", action="store_true")
    gc.set_threshold(200_000, 50, 1000)  # Every reading is kept, and the collector would go over them again and again.
    asyncio.run(main(**vars(parser.parse_args())))
