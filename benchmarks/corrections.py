"""How often a planted error is mended rightly, mended wrongly or left: `python -m benchmarks.corrections FOLDER`.

Each sentence that people found right, and that has a figure, date or name of its source, gets one of them changed by
code. It is then checked against its sources.
"""

import argparse
import asyncio
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from benchmarks.planting import KINDS, Planted, places, plant
from benchmarks.rigging import rigged
from benchmarks.score_cache import cached_scores
from benchmarks.texts import FOLDS, Text, read_texts
from critic_mcp import Critic, VerifyResult

_SCALES = {"": 1, "K": 10**3, " million": 10**6, " billion": 10**9}
_OUTCOMES = ("mended rightly", "mended wrongly", "left", "not contradicted")


def cases(texts: Sequence[Text], kinds: Sequence[str]) -> Iterator[tuple[Text, Planted]]:
    """One error in each right sentence that can take one. The wrong names come from the other texts."""
    sources = ["\n".join(document["text"] for document in text.documents) for text in texts]
    names = {
        found[0] for text, source in zip(texts, sources, strict=True) for found in places("name", text.text, source)
    }
    for text, source in zip(texts, sources, strict=True):
        for sentence in (text.text[slice(*span)] for span in text.sentences() if not text.kinds_at(*span)):
            if planted := plant(sentence, source, kinds, sorted(names), random.Random(sentence)):
                yield text, planted


def outcome(planted: Planted, result: VerifyResult) -> str:
    """Rightly means that the sentence is again what its author wrote, with its numbers in any spelling."""
    if result.counts.unchecked:
        raise SystemExit(result.summary)
    if not result.edits:
        return "left" if result.counts.contradicted else "not contradicted"
    written = planted.text[: planted.start] + planted.right + planted.text[planted.start + len(planted.wrong) :]
    return "mended rightly" if _by_value(result.corrected_text or "") == _by_value(written) else "mended wrongly"


def _by_value(text: str) -> str:
    def value(number: re.Match[str]) -> str:
        return str((Decimal(number[1].replace(",", "")) * _SCALES[number[2]]).normalize())

    return re.sub(r"(\d+(?:,\d{3})*(?:\.\d+)?)(K\b| million| billion|)", value, text)


async def main(folder: Path, rounds: list[int], folds: list[int], kinds: list[str], every: int, verbose: bool) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    chosen = [text for text in read_texts(folder, max(rounds) + 1) if text.fold in folds and text.round in rounds]
    with cached_scores(), rigged(CRITIC_REASONER="local") as rig:
        async with Critic(rig.env) as critic:
            for text, planted in list(cases(chosen, kinds))[::every]:
                result = await critic.verify_claims(**text.arguments | {"text": planted.text})
                found = outcome(planted, result)
                for group in (text.set, planted.kind, "all"):
                    totals[group][found] += 1
                if verbose and found in ("mended wrongly", "left"):
                    quotes = [item.quote for claim in result.claims for item in claim.evidence]
                    print(
                        found, planted, [claim.correction for claim in result.claims], quotes, "", sep="\n", flush=True
                    )
    print(f"| Group | Planted | {' | '.join(map(str.capitalize, _OUTCOMES))} |\n{'| --- ' * 6}|")
    for group, counts in sorted(totals.items(), key=lambda item: (item[0] == "all", item[0] in KINDS, item[0])):
        print(f"| {group} | {counts.total()} | {' | '.join(str(counts[name]) for name in _OUTCOMES)} |")
    rightly, wrongly, left, _ = (totals["all"][name] for name in _OUTCOMES)
    print(f"\nWrongly, of the edits offered: {wrongly / (rightly + wrongly or 1):.1%}")
    print(f"Rightly, of those contradicted: {rightly / (rightly + wrongly + left or 1):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corrections", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of the sets' .jsonl files")
    parser.add_argument(
        "--rounds", type=int, nargs="+", default=[3], help="which texts of each source; 0 to 2 were tuned on"
    )
    parser.add_argument("--folds", type=int, nargs="+", default=[*range(FOLDS)], help="which fifths of the sources")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=["figure", "date"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth sentence")
    parser.add_argument("--verbose", action="store_true", help="print each error that was mended wrongly or left")
    asyncio.run(main(**vars(parser.parse_args())))
