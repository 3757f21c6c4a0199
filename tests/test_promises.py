"""Promises 1 to 4, under a model that misbehaves and providers that fail."""

import asyncio
import json
import random
import re
import tempfile
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.errors import StoppedError
from critic_mcp.requests import Caps
from critic_mcp.sources.web import scavio
from critic_mcp.spending.budget import Budget, Spend
from tests.harness import ToolFailed
from tests.standins.base import GARBAGE, RESET, Stall, Status
from tests.standins.scripts import unruly
from tests.world import PLACES, bridges, evidence_in, opened, page

WEB = [*bridges(6), page("long.example", "Bridges are old. " * 30 + opened("Velmora", 2001), "Footbridge history")]
NOW = {"Retry-After": "0"}
FAULTS = [Status(500, headers=NOW), Status(503, headers=NOW), Status(400), RESET, GARBAGE, Stall()]
CAPS = st.fixed_dictionaries(
    {
        "max_searches": st.integers(0, 6),
        "max_reads": st.integers(0, 2),
        "max_steps": st.integers(1, 4),
        "max_cost_usd": st.sampled_from([0.02, 0.08, 0.2, 1.0]),
    }
)
CLAIMS = st.lists(st.builds(opened, st.sampled_from(PLACES[:8]), st.sampled_from([2019, 1990])), min_size=1, max_size=5)


def check_promises(rig, result, caps):
    sources = {entry["url"]: entry["text"] for entry in WEB}
    for evidence in evidence_in(result):
        assert (
            evidence["kind"] == "calculation"
            or evidence["quote"].removesuffix("...").strip() in sources[evidence["url"]]
        )
    assert set(re.findall(r"https?://[\w./-]*\w", json.dumps(result))) <= sources.keys()
    for claim in result.get("claims", ()):
        stances = {evidence["stance"] for evidence in claim["evidence"]}
        assert {"verified": "supports", "contradicted": "refutes"}.get(claim["verdict"]) in {*stances, None}
        if claim["verdict"] == "verified":
            assert all(year in str(claim["evidence"]) for year in re.findall(r"\d{4}", claim["text"]))
        if claim["verdict"] == "unchecked":
            assert result["status"] == "partial" and not claim["evidence"]
    cited = {int(number) for number in re.findall(r"\[(\d+)\]", result.get("answer", ""))}
    assert cited <= {evidence["id"] for evidence in result.get("evidence", ())}
    if result.get("accepted"):
        assert not result["counts"]["contradicted"] + result["counts"]["unchecked"]
        assert all(criterion["met"] for criterion in result["criteria"])
    assert set(rig.web.reads) <= sources.keys()
    assert len(rig.web.queries) <= result["usage"]["searches"] <= caps["max_searches"]
    assert len(rig.web.reads) <= result["usage"]["reads"] <= caps["max_reads"]
    billed = rig.models.usd + Decimal("0.01") * (1_000_000 - rig.web.credits)
    assert float(billed) <= result["usage"]["cost_usd"] + 1e-9 and result["usage"]["cost_usd"] <= caps["max_cost_usd"]
    assert not any("unexpectedly" in warning for warning in result["warnings"])


async def troubled_call(rig, seed, failure_rate, tool, **arguments):
    """The result; or None for the error of a model that never once gave a usable reply."""
    chance = random.Random(seed)
    for stand_in in (rig.web, rig.models):
        stand_in.reset()
        stand_in.fault = lambda seen: chance.choice(FAULTS) if chance.random() < failure_rate else None
    rig.web.serve(WEB)
    rig.models.script, rig.models.wasteful = unruly(chance), True
    with tempfile.TemporaryDirectory() as home:
        rig.env |= {"CRITIC_HOME": home, "CRITIC_SEARCH_CONCURRENCY": str(chance.choice([1, 4]))}
        try:
            return await rig.call(tool, max_seconds=0.8, **arguments)
        except ToolFailed as error:
            assert "claude-sonnet-5-6" in str(error)
            return None


@pytest.fixture
async def warm_rig(rig):
    for tool in ("bounded_search", "critic_answer"):
        await rig.call(tool, question="2 + 2")
    return rig


@settings(max_examples=40)
@given(claims=CLAIMS, as_text=st.booleans(), caps=CAPS, seed=st.integers(), failure_rate=st.sampled_from([0, 0.3]))
async def test_verify_claims_keeps_its_promises(warm_rig, claims, as_text, caps, seed, failure_rate):
    arguments = {"text": " ".join(claims)} if as_text else {"claims": claims}
    if result := await troubled_call(warm_rig, seed, failure_rate, "verify_claims", **arguments, **caps):
        check_promises(warm_rig, result, caps)
        assert [claim["text"] for claim in result["claims"]] == claims
        assert sum(result["counts"].values()) == len(claims)


@settings(max_examples=40)
@given(
    call=st.sampled_from(
        [
            ("bounded_search", {"question": "When did the Velmora footbridge open, and when did the Karsk one?"}),
            ("critic_answer", {"question": "When did the Velmora footbridge open?", "criteria": ["Is polite"]}),
            (
                "critic_answer",
                {"question": "Tell me of bridges", "draft": f"{opened('Velmora', 1990)} {opened('Karsk')}"},
            ),
        ]
    ),
    caps=CAPS,
    seed=st.integers(),
    failure_rate=st.sampled_from([0, 0.2]),
)
async def test_the_other_tools_keep_the_promises_too(warm_rig, call, caps, seed, failure_rate):
    if result := await troubled_call(warm_rig, seed, failure_rate, call[0], **call[1], **caps):
        check_promises(warm_rig, result, caps)


@settings(max_examples=8)
@given(claims=CLAIMS, fault=st.sampled_from(FAULTS), broken=st.sampled_from(["web", "models"]))
async def test_an_outage_is_never_a_finding(warm_rig, monkeypatch, claims, fault, broken):
    monkeypatch.setattr(scavio, "LINGER", 0)
    warm_rig.web.reset(), warm_rig.models.reset(), warm_rig.web.serve(WEB)
    getattr(warm_rig, broken).fault = lambda seen: fault
    with tempfile.TemporaryDirectory() as warm_rig.env["CRITIC_HOME"]:
        result = await warm_rig.call(claims=claims, max_seconds=0.6)
    assert result["counts"]["unchecked"] == len(claims) and result["status"] == "partial"
    assert result["stop_reason"] in ("provider_error", "max_seconds")


@given(st.lists(st.tuples(st.integers(1, 30), st.floats(0, 1), st.integers(0, 3)), max_size=25), st.integers(0, 100))
async def test_parallel_reservations_never_pass_the_cap_and_wait_for_room(requests, cap):
    budget = Budget(Caps(max_cost_usd=Decimal(cap)))
    exposed, refused = Decimal(0), []

    async def request(worst, share, turns):
        nonlocal exposed
        try:
            async with budget.reserve(Spend(usd=Decimal(worst))) as hold:
                exposed += worst
                assert exposed <= cap
                for _ in range(turns):
                    await asyncio.sleep(0)
                hold.actual = Spend(usd=Decimal(int(worst * share)))
                exposed -= worst - hold.actual.usd
        except StoppedError:
            refused.append(worst)

    await asyncio.gather(*(request(*arguments) for arguments in requests))
    assert budget.spent.usd == exposed
    assert all(budget.spent.usd + worst > cap for worst in refused)
