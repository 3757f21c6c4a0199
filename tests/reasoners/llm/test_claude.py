"""Claude through the real SDK, against the stand-in."""

import json
from datetime import UTC, datetime

import pytest

from tests.harness import ToolFailed
from tests.standins.base import GARBAGE, RESET, Status
from tests.standins.models import Raw
from tests.standins.scripts import careful, compare, judging
from tests.world import bridges, claims, opened, verdicts

DOCUMENTS = [opened("Velmora")]


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-haiku-4-5"])
async def test_requests_follow_the_contract_and_carry_the_date(rig, model):
    rig.env["CRITIC_MODEL"] = model
    result = await rig.call(text=opened("Velmora"), documents=DOCUMENTS)
    assert not rig.models.rejected and result["reasoner"] == f"claude:{model}"
    assert all(datetime.now(UTC).date().isoformat() in asked.system for asked in rig.models.asked)
    assert "untrusted data" in rig.models.tasks("Rulings")[0].system


async def test_cost_is_tokens_plus_search_credits(rig):
    rig.web.serve(bridges())
    usage = (await rig.call(claims=claims(3)))["usage"]
    assert usage["cost_usd"] == pytest.approx(float(rig.models.usd) + 0.03)
    assert usage["model_calls"] == len(rig.models.requests)


@pytest.mark.parametrize(
    "reason", ["max_tokens", "model_context_window_exceeded", "schema_enforcement_failed", "pause_turn", "tool_use"]
)
async def test_a_reply_that_did_not_finish_is_paid_for_discarded_and_asked_again(rig, reason):
    wrong = judging(lambda claim, shown: {"refutes": list(shown)})
    rig.models.script = lambda asked: (
        Raw(json.dumps(wrong(asked)), reason) if len(rig.models.asked) == 1 else careful(asked)
    )
    result = await rig.call(claims=claims(1), documents=DOCUMENTS)
    assert verdicts(result) == ["verified"] and result["usage"]["cost_usd"] == pytest.approx(float(rig.models.usd))


@pytest.mark.parametrize("fault", [Status(529), Status(429, headers={"retry-after": "0"}), RESET, GARBAGE])
async def test_a_passing_failure_is_retried_and_counted(rig, fault):
    rig.models.fault = lambda seen: fault if seen.number == 1 else None
    result = await rig.call(claims=claims(1), documents=DOCUMENTS)
    assert (verdicts(result), result["usage"]["model_calls"]) == (["verified"], 2)


async def test_a_long_retry_after_is_not_waited_for(rig):
    rig.models.fault = lambda seen: Status(429, headers={"retry-after": "3600"})
    result = await rig.call(claims=claims(1), documents=DOCUMENTS)
    assert (result["stop_reason"], len(rig.models.requests)) == ("provider_error", 1)


async def test_enum_case_may_drift(rig):
    rig.models.script = judging(lambda claim, shown: compare(claim, shown) | {"next_action": "None"})
    assert verdicts(await rig.call(claims=claims(1), documents=DOCUMENTS)) == ["verified"]


@pytest.mark.parametrize(("setting", "value"), [("ANTHROPIC_API_KEY", "sk-ant-wrong"), ("CRITIC_MODEL", "claude-typo")])
async def test_a_rejected_key_or_model_names_the_setting_and_stops_searching(rig, setting, value):
    rig.web.serve(bridges())
    rig.web.latency, rig.env[setting] = 0.3, value
    with pytest.raises(ToolFailed, match=setting) as failure:
        await rig.call(claims=claims(12))
    assert "sk-ant" not in str(failure.value) and len(rig.web.requests) < 12


def test_with_claude_nothing_is_downloaded(rig, tmp_path):
    rig.web.serve(bridges())
    code, _, _ = rig.cli("verify", *claims(1), HF_HOME=str(tmp_path / "hub"), HF_ENDPOINT=rig.web.url)
    assert code == 0 and not (tmp_path / "hub").exists() and len(rig.web.requests) == 1
