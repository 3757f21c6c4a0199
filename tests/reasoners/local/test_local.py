"""The local reasoner, with the real models."""

import json
import math

import pytest

from critic_mcp.reasoners.local import models
from tests.harness import call
from tests.standins.base import Stall
from tests.world import bridges, claims, opened, page, verdicts

PREMISE = (
    "Georgia is known as the Peach State and is the largest producer of peaches in the United States. According to "
    "the U.S. Department of Agriculture, Georgia produces around 130 million pounds of peaches each year, accounting "
    "for nearly one-third of the country's total peach production."
)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (models.REFEREE, [-2.4088, -1.5661, 4.0063]),
        (models.ENGLISH.judge, [-2.5549, -1.5057, 4.0373]),
        pytest.param(models.ENGLISH.ranker, [5.7269], marks=pytest.mark.extra),
        pytest.param(models.MULTILINGUAL.judge, [-0.6402, -1.2027, 1.5472], marks=pytest.mark.extra),
        pytest.param(models.MULTILINGUAL.ranker, [6.5729], marks=pytest.mark.extra),
    ],
)
def test_our_graphs_give_the_logits_that_pytorch_gives_in_fp32(local_models, model, expected):
    encoder = models.load(model).encoder.result()
    claim = "Georgia produces half of the peaches in the United States"
    assert encoder.logits(PREMISE, claim) == pytest.approx(expected, abs=0.2)
    assert all(map(math.isfinite, encoder.logits(PREMISE * 40, claim)))


async def test_a_model_still_downloading_gives_a_partial_result_that_resumes(local_rig, tmp_path):
    hub = local_rig.models
    hub.check, hub.fault = lambda request, seen: None, lambda seen: Stall()
    local_rig.env |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": hub.url}
    messages = []

    async def on_progress(done, total, message):
        messages.append(message)

    async with local_rig.client("stdio") as client:
        arguments = {"claims": claims(1), "documents": [opened("Velmora")], "max_seconds": 1}
        for _ in range(120):  # The download never ends, so only how soon it is first reported depends on the machine.
            reply = await client.call_tool("verify_claims", arguments, progress_callback=on_progress)
            if any("of 870 MB" in message for message in messages):
                break
        result = reply.structured_content
        assert (await call(client, claims=["6 * 7 = 42"]))["counts"]["verified"] == 1
    assert result["stop_reason"] == result["claims"][0]["reason"] == "model_loading"
    assert any("of 870 MB" in message for message in messages)
    assert (await local_rig.call(resume=result["run_id"], max_seconds=600))["counts"]["verified"] == 1


def test_a_failed_download_names_the_model_and_the_way_out(local_rig, tmp_path):
    local_rig.web.serve(bridges())
    code, _, error = local_rig.cli("verify", *claims(1), HF_HUB_CACHE=str(tmp_path / "hub"), HF_HUB_OFFLINE="1")
    assert code == 2 and "DeBERTa" in error and "ANTHROPIC_API_KEY" in error and "Traceback" not in error


def test_the_bundled_draft_has_its_planted_errors_found_with_no_key_and_no_network(local_rig):
    blank = {"SCAVIO_API_KEY": "", "ANTHROPIC_API_KEY": "", "CRITIC_REASONER": "", "HF_HUB_OFFLINE": "1"}
    code, output, _ = local_rig.cli(
        "verify", "--file", "examples/draft.md", "--docs", "examples/sources", "--json", **blank
    )
    result = json.loads(output)
    assert (code, result["reasoner"]) == (0, "local")
    found = [claim["verdict"][0] for claim in result["claims"]]
    assert "".join(found) == "vcvvvuvvcvvvcv"


async def test_a_bound_is_judged_by_the_figure_that_it_is_about(local_rig):
    said = "Brigade 2506 marched for 300 days, and 40 of its men died on the way."
    result = await local_rig.call(claims=["Over 100 men of the brigade died."], documents=[said])
    assert verdicts(result) != ["verified"]


async def test_a_namesake_contradicts_nothing_but_a_rival_for_the_same_deed_does(local_rig):
    said = "Ilse Varga is a chemist at Karsk University. Ilse Varga designed the Velmora footbridge."
    result = await local_rig.call(
        claims=["Ilse Brandt is a social anthropologist.", "Ilse Brandt designed the Velmora footbridge."],
        documents=[said],
    )
    assert verdicts(result) == ["unverifiable", "contradicted"]


async def test_a_sentence_that_a_snippet_breaks_off_is_read_to_its_end(local_rig):
    opening = "The Velmora footbridge is open to cyclists"
    whole = f"{opening} only in the brochure: in fact the bridge has never been open to cyclists."
    local_rig.web.serve([page("a.example", whole, snippet=f"{opening} ...")])
    result = await local_rig.call(claims=[f"{opening}."])
    assert local_rig.web.reads and verdicts(result) == ["contradicted"]
