"""What the language-model path spends, in requests. Its speed is measured in `benchmarks/`."""

import json
import os
import subprocess
import sys

from tests.harness import ROOT
from tests.standins.base import Until
from tests.world import TEN_CLAIMS, bridges, opened, ten_claims_web


async def test_ten_claims_on_three_subjects_cost_three_searches_and_asking_again_none(rig):
    rig.web.serve(ten_claims_web())
    rig.env["CRITIC_SEARCH_CONCURRENCY"] = "10"
    first, again = await rig.call(text=TEN_CLAIMS), await rig.call(text=TEN_CLAIMS)
    assert first["counts"]["verified"] == again["counts"]["verified"] == 10
    assert first["usage"]["model_calls"] <= 4 and (len(rig.web.requests), again["usage"]["searches"]) == (3, 0)


async def test_judging_overlaps_searching_at_concurrency_one(rig):
    rig.web.serve(ten_claims_web())
    # The last search is answered only after a judging has begun, so a loop that worked in rounds would never finish.
    judging = Until(lambda: any(asked.task == "Rulings" for asked in rig.models.asked))
    rig.web.fault = lambda seen: judging if seen.number == 3 else None
    assert (await rig.call(text=TEN_CLAIMS))["counts"]["verified"] == 10 and len(rig.web.queries) == 3


async def test_long_pages_do_not_make_long_prompts(rig):
    rig.web.serve(ten_claims_web(long_pages=True))
    result = await rig.call(text=TEN_CLAIMS)
    assert (result["counts"]["verified"], len(rig.web.reads)) == (10, 3) and max(rig.models.input_tokens) < 8000


def test_the_benchmark_scores_a_language_model_beside_its_baselines(rig, tmp_path):
    corpus = [entry | {"id": "gold"} for entry in bridges(1)]
    labelled = [
        (opened("Velmora"), "verified"),
        (opened("Velmora", 1990), "contradicted"),
        (opened("Karsk"), "unverifiable"),
    ]
    claims = [
        {"claim": claim, "label": label, "evidence_ids": ["gold"] * ("Velmora" in claim)} for claim, label in labelled
    ]
    for name, rows in (("corpus", corpus), ("claims", claims)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    careful = rig.models.script
    rig.models.script = lambda asked: {"verdict": "verified"} if "claim" in asked.data else careful(asked)
    command = [sys.executable, "-m", "benchmarks", tmp_path, "--paid", "--no-baseline"]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | rig.env, text=True)
    assert "| critic-mcp | 1.000 |" in output and "| one search | 1.000 |" in output
    assert "no search: mean macro-F1 0.167, false passes 1 of 1" in output
