"""Verdicts against labels, for the product and for what it is compared with."""

import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mcp import Client

from benchmarks.metrics import LABELS, f1, false_passes, macro_f1
from benchmarks.multihop import covers
from critic_mcp.errors import CriticError, RejectedError
from critic_mcp.reasoners.llm.chat import Prompt, Vendor
from critic_mcp.reasoners.llm.replies import Reply, read_reply
from critic_mcp.spending.prices import Price
from tests.harness import ROOT, call
from tests.standins.bm25 import Bm25
from tests.standins.scavio import read_jsonl

CALLS_AT_ONCE = 4
HEADER = (
    "| Set | System | Macro-F1 | F1 verified / contradicted / unverifiable | False passes | Gold recall "
    "| Searches | Reads | Model calls | Dollars | Seconds |\n" + "| --- " * 11 + "|"
)
_BASELINE_PACKAGES = ["torch==2.13.0", "transformers==5.27.1"]


class DataSet:
    def __init__(self, folder: Path, every: int = 1) -> None:
        self.name = folder.name
        self.corpus = {entry["id"]: entry for entry in read_jsonl(folder / "corpus.jsonl")}
        self.claims = read_jsonl(folder / "claims.jsonl")[::every]


@dataclass
class Score:
    pairs: list[tuple[str, str]] = field(default_factory=list)
    recalled: list[bool] = field(default_factory=list)
    """For each claim that has gold evidence, whether some of it was quoted."""
    usage: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0

    def row(self, data: str, system: str) -> str:
        each = [f"{self.usage[name] / len(self.pairs):.2f}" for name in ("searches", "reads", "model_calls")]
        cells = [
            f"{macro_f1(self.pairs):.3f}",
            " / ".join(f"{f1(self.pairs, label):.2f}" for label in LABELS),
            "{} of {}".format(*false_passes(self.pairs)),
            f"{sum(self.recalled) / len(self.recalled):.2f}" if self.recalled else "–",
            *each,
            f"{self.usage['cost_usd'] / len(self.pairs):.4f}",
            f"{self.seconds / len(self.pairs):.3f}",
        ]
        return f"| {' | '.join([data, system, *cells])} |"


async def score_tool(client: Client, data: DataSet, **caps: Any) -> Score:
    """One claim a call, so that no claim is helped by another's evidence."""
    score, pending = Score(), iter(data.claims)

    async def work() -> None:
        for item in pending:
            result = await call(client, claims=[item["claim"]], **caps)
            [claim] = result["claims"]
            score.pairs.append((item["label"], claim["verdict"]))
            score.usage.update(result["usage"])
            if item["evidence_ids"]:
                score.recalled.append(
                    any(covers(claim["evidence"], data.corpus[name]) for name in item["evidence_ids"])
                )

    started = time.perf_counter()
    await asyncio.gather(*(work() for _ in range(CALLS_AT_ONCE)))
    score.seconds = time.perf_counter() - started
    return score


def start_baseline() -> "subprocess.Popen[str]":
    folder = ROOT / ".tools" / "baseline"
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / "ready").exists():
        print("Installing PyTorch and transformers for the baseline, once", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *_BASELINE_PACKAGES], check=True)
        (folder / "ready").touch()
    script = Path(__file__).with_name("baseline.py")
    return subprocess.Popen([python, "-P", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask_baseline(process: "subprocess.Popen[str]", claim: str, passages: list[str]) -> str:
    assert process.stdin and process.stdout
    print(json.dumps([claim, passages]), file=process.stdin, flush=True)
    return process.stdout.readline().strip()


def score_baseline(process: "subprocess.Popen[str]", data: DataSet) -> Score:
    ask_baseline(process, "Warm up.", ["Warm up."])
    score, index, started = Score(), Bm25(list(data.corpus.values())), time.perf_counter()
    for item in data.claims:
        top = index.top(item["claim"], 3)
        passages = [f"{entry['title']}. {entry['text']}".removeprefix(". ") for entry in top]
        score.pairs.append((item["label"], ask_baseline(process, item["claim"], passages)))
        if item["evidence_ids"]:
            score.recalled.append(any(entry["id"] in item["evidence_ids"] for entry in top))
    score.usage["searches"], score.seconds = len(data.claims), time.perf_counter() - started
    return score


class _Recollection(Reply):
    verdict: Literal["verified", "contradicted", "unverifiable"]


async def score_memory(vendor: Vendor, price: Price | None, data: DataSet) -> Score:
    """The model alone, with no search."""
    system = "Say from your own knowledge whether the claim is true (verified), false (contradicted) or unverifiable."
    score, started = Score(), time.perf_counter()
    for item in data.claims:
        reply = None
        try:
            completion = await vendor.complete(
                Prompt(system, json.dumps({"claim": item["claim"]}), _Recollection, 1500)
            )
            reply = read_reply(_Recollection, completion.text)
            score.usage["cost_usd"] += float(price(*completion.tokens)) if price and completion.tokens else 0
        except (CriticError, RejectedError) as error:
            print(error, file=sys.stderr)
        score.pairs.append((item["label"], reply.verdict if reply else "unchecked"))
    score.usage["model_calls"], score.seconds = len(data.claims), time.perf_counter() - started
    return score
