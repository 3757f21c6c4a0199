"""Fit the local judge: `python -m benchmarks.calibrate FOLDER [--write]`.

It runs the whole texts and the labelled claims through the product, and fits on what the judge
read. One more fit is kept for each part left out: each kind of text, and each set
of claims. The other benchmarks judge a part with those. `--write` ships the fit on all parts.
"""

import argparse
import asyncio
import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from unittest.mock import patch

from benchmarks.accuracy import DataSet
from benchmarks.fitting import Fitter
from benchmarks.score_cache import FILE, cached_scores
from benchmarks.text_examples import Example, from_claims, from_texts
from benchmarks.texts import ROUNDS, read_texts
from critic_mcp.reasoners.local import calibration, models
from critic_mcp.reasoners.local.calibration import Calibration

_NOT_FITTED = {"averitec", "spanish"}
"""The first one's licence forbids commercial use, and the second is read by other models."""
_HELD_OUT = FILE.parent / "held-out"
_SHIPPED = Path(calibration.__file__).parent / "fitted"


@contextmanager
def leaving_out(part: str) -> Iterator[None]:
    """Judge with weights that never saw this part. For a part that no fit uses, those are the shipped ones."""
    shipped = calibration.shipped

    def held_out(panel: str) -> Calibration:
        file = _HELD_OUT / panel / f"{part}.json"
        return calibration.calibration_from(file.read_text(encoding="utf-8")) if file.exists() else shipped(panel)

    if not _HELD_OUT.exists():
        raise SystemExit("There are no held-out weights yet. Run `python -m benchmarks.calibrate FOLDER` first.")
    fits = {panel.name: held_out(panel.name) for panel in (models.ENGLISH, models.MULTILINGUAL)}
    with patch.object(calibration, "shipped", fits.__getitem__):
        yield


def _write(path: Path, fitted: Calibration) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(asdict(fitted)).replace('], "', '],\n "') + "\n", encoding="utf-8")


async def _text_examples(folder: Path, rounds: int) -> tuple[list[Example], list[Example]]:
    """Every claim of the first rounds, and the wrong claims of the others."""
    texts = read_texts(folder / "documents", ROUNDS)
    marked = [text for text in texts if text.round >= rounds and text.errors and not text.whole]
    return await from_texts(text for text in texts if text.round < rounds), await from_texts(marked, only_wrong=True)


def _fits(examples: list[Example], more_wrong: list[Example]) -> dict[str | None, Calibration]:
    """The fit without each part, and under None the fit on all of them."""
    fitter = Fitter([item for item in examples if not item.reading or item.reading.case.language == "en"], more_wrong)
    return {part: fitter.fit(part) for part in (None, *sorted({example.part for example in examples}))}


async def fit_english(folder: Path, rounds: int, every: int) -> dict[str | None, Calibration]:
    examples, more_wrong = await _text_examples(folder, rounds)
    for path in sorted(folder.glob("*/claims.jsonl")):
        if path.parent.name not in _NOT_FITTED:
            examples += await from_claims(DataSet(path.parent, every))
    return _fits(examples, more_wrong)


async def fit_multilingual(folder: Path, english: dict[str | None, Calibration]) -> dict[str | None, Calibration]:
    """Only the word model depends on the judge's inner states, so the rest is the English fit.

    The multilingual models hold all languages alike, so English texts can teach it.
    The referee knows English best, and weighing it made verdicts on German and French documents worse.
    """
    with patch.object(models, "ENGLISH", models.MULTILINGUAL):
        fitter = Fitter(*await _text_examples(folder, 1))
    return {part: replace(fit, word=fitter.words(part), second=fit.first) for part, fit in english.items()}


async def main(folder: Path, rounds: int, every: int, write: bool) -> None:
    with cached_scores():
        english = await fit_english(folder, rounds, every)
        panels = {"english": english, "multilingual": await fit_multilingual(folder, english)}
    for panel, fits in panels.items():
        for part, fitted in fits.items():
            if part or write:
                _write(_HELD_OUT / panel / f"{part}.json" if part else _SHIPPED / f"{panel}.json", fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds documents/ and the sets of claims")
    parser.add_argument("--rounds", type=int, default=1, help="how many texts of each source to use")
    parser.add_argument("--every", type=int, default=3, metavar="N", help="use every Nth single claim")
    parser.add_argument("--write", action="store_true")
    gc.set_threshold(200_000, 50, 1000)  # Every reading is kept, and the collector would go over them again and again.
    asyncio.run(main(**vars(parser.parse_args())))
