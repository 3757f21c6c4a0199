"""The promises, under a model that misbehaves, an assistant that lies and providers that fail.

That of edits is tested in `evidence/test_edit_promise.py`.
"""

import asyncio
import json
import random
import re
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp import Critic, CriticError
from critic_mcp.errors import StoppedError
from critic_mcp.requests import Caps
from critic_mcp.sources.web import scavio
from critic_mcp.spending.budget import Budget, Spend
from tests.assistant import exchange, honest, lying
from tests.standins.base import GARBAGE, RESET, Stall, Status
from tests.standins.scripts import careful, part, unruly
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
JUDGES = pytest.mark.parametrize("judge", ["claude", "assistant"])
CLAIMS = st.lists(st.builds(opened, st.sampled_from(PLACES[:8]), st.sampled_from([2019, 1990])), min_size=1, max_size=5)


def check_spending(rig, usage, caps):
    """By the providers' own count. A call that ended in an error reports no `usage`, and is held to its caps."""
    usage = usage or {"searches": caps["max_searches"], "reads": caps["max_reads"], "cost_usd": caps["max_cost_usd"]}
    assert set(rig.web.reads) <= {entry["url"] for entry in WEB}
    assert len(rig.web.queries) <= usage["searches"] <= caps["max_searches"]
    assert len(rig.web.reads) <= usage["reads"] <= caps["max_reads"]
    billed = rig.models.usd + Decimal("0.01") * (1_000_000 - rig.web.credits)
    assert float(billed) <= usage["cost_usd"] + 1e-9 and usage["cost_usd"] <= caps["max_cost_usd"]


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
    check_spending(rig, result["total_usage"], caps)
    assert not any("unexpectedly" in warning for warning in result["warnings"])


async def troubled_call(rig, judge, seed, failure_rate, tool, **arguments):
    """The last result; or None for an error, which must name its cause and have kept to the caps."""
    chance = random.Random(seed)
    for stand_in in (rig.web, rig.models):
        stand_in.reset()
        stand_in.fault = lambda seen: rig.meets(chance.choice(FAULTS)) if chance.random() < failure_rate else None
    rig.web.serve(WEB)
    rig.models.script, rig.models.wasteful = unruly(chance), True
    with tempfile.TemporaryDirectory() as home:
        rig.env |= {"CRITIC_HOME": home, "CRITIC_SEARCH_CONCURRENCY": str(chance.choice([1, 4]))}
        rig.env["CRITIC_REASONER"] = judge
        async with Critic(rig.env) as client:
            try:
                results = await exchange(client, tool, lying(chance), most_calls=6, max_seconds=600, **arguments)
            except CriticError as error:
                assert re.search("claude-sonnet-5-6|Anthropic|Claude", str(error)) and "invented" not in str(error)
                check_spending(rig, None, arguments)
                return None
    last = results[-1]
    rig.tally.update(claim["verdict"] for claim in last.get("claims", ()))
    rig.tally.update(quoted=bool(evidence_in(last)), paid=bool(rig.web.queries))
    return last


@pytest.fixture
def warm_rig(rig, deadline_when, monkeypatch):
    """A call's time runs out when a provider stalls, and in no other way. No test may end with nothing in `tally`."""
    stalls = []

    def meets(fault):
        stalls.extend([fault] * isinstance(fault, Stall))
        return fault

    rig.meets, rig.tally = meets, Counter()
    deadline_when(lambda progress: bool(stalls and stalls.pop()))
    monkeypatch.setattr(Budget, "can_wait", lambda budget, seconds: seconds < 0.1)
    monkeypatch.setattr(scavio, "LINGER", 0)
    yield rig
    assert rig.tally["paid"] >= 5 and (rig.tally["quoted"] >= 3 or rig.tally["outage"])


@JUDGES
@settings(max_examples=25)
@given(claims=CLAIMS, as_text=st.booleans(), caps=CAPS, seed=st.integers(), failure_rate=st.sampled_from([0, 0.3]))
async def test_verify_claims_keeps_its_promises(warm_rig, judge, claims, as_text, caps, seed, failure_rate):
    arguments = {"text": " ".join(claims)} if as_text else {"claims": claims}
    if result := await troubled_call(warm_rig, judge, seed, failure_rate, "verify_claims", **arguments, **caps):
        check_promises(warm_rig, result, caps)
        listed = {entry["id"]: entry["text"] for entry in (*result["claims"], *result["pending"])}
        assert [listed[number] for number in sorted(listed)] == claims
        assert sum(result["counts"].values()) == len(claims)


@JUDGES
@settings(max_examples=25)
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
async def test_the_other_tools_keep_the_promises_too(warm_rig, judge, call, caps, seed, failure_rate):
    if result := await troubled_call(warm_rig, judge, seed, failure_rate, call[0], **call[1], **caps):
        check_promises(warm_rig, result, caps)


@JUDGES
@settings(max_examples=12)
@given(
    call=st.sampled_from(
        [
            ("verify_claims", {"text": f"The Velmora footbridge has a codename. {opened('Karsk')}"}),
            ("bounded_search", {"question": "What is the codename of the footbridge, and when did it open?"}),
            ("critic_answer", {"question": "What is the codename of the footbridge?", "criteria": ["Is polite"]}),
            ("critic_answer", {"question": "Tell me of the footbridge", "draft": opened("Velmora", 1990)}),
        ]
    ),
    secret=st.from_regex("Zq[a-z]{6}", fullmatch=True),
    in_a_file=st.booleans(),
    seed=st.integers(),
)
async def test_no_text_from_the_users_documents_reaches_the_web(warm_rig, judge, call, secret, in_a_file, seed):
    """The judge repeats what it has been shown wherever it can: in queries, answers, drafts and gaps."""
    rig, chance = warm_rig, random.Random(seed)
    document = f"The codename of the Velmora footbridge is {secret}. {secret} footbridge opened in 2019."

    def leaking(asked):
        def leak(key, value):
            if isinstance(value, dict):
                return {name: leak(name, item) for name, item in value.items()}
            if key == "missing_facts":
                return [f"When did the {secret} footbridge open?"]
            if isinstance(value, list):
                return [leak(key, item) for item in value if key != "supports" or chance.random() < 0.6]
            words = {"next_action": "search", "next_input": f"footbridge {secret}", "answer": secret, "met": False}
            words |= {"query": f"footbridge {secret}"} | ({"text": document} if asked.task == "Draft" else {})
            return words.get(key, value)

        if asked.task == "Plan":
            return {"parts": [part("What is the codename?"), part("When did {1} open?", "{1} opening", after=1)]}
        return leak("", careful(asked)) if secret in json.dumps(asked.data) else careful(asked)

    def leaking_assistant(item, passages):
        ids = [passage["id"] for passage in passages if chance.random() < 0.5]
        if not (secret in str(passages) or not in_a_file):
            return {"supports": ids}
        said = {"search": f"footbridge {secret}", "answer": document if item["kind"] == "draft" else secret}
        return said | {chance.choice(["supports", "refutes"]): ids, "met": False}

    rig.web.reset(), rig.models.reset(), rig.web.serve(WEB)
    rig.models.script = leaking
    with tempfile.TemporaryDirectory() as home:
        (file := Path(home, "notes.md")).write_text(document)
        rig.env |= {"CRITIC_HOME": home, "CRITIC_REASONER": judge, "CRITIC_DOCS": str(file) if in_a_file else ""}
        arguments = call[1] | {"sources": "both", "documents": [] if in_a_file else [document]}
        async with Critic(rig.env) as client:
            results = await exchange(client, call[0], leaking_assistant, most_calls=6, **arguments)
    assert secret in json.dumps([results, [asked.data for asked in rig.models.asked]])
    assert secret.lower() not in json.dumps([seen.body for seen in rig.web.requests]).lower()
    rig.tally.update(paid=bool(rig.web.queries), quoted=any(map(evidence_in, results)))


SECRETS = st.one_of(
    st.from_regex(r"[A-Z][a-z]{3,6}[0-9]{1,2}[-#!][a-z]{4,7}[0-9]{2}", fullmatch=True),
    st.from_regex(r"([a-z]{1,2}[0-9]){8,12}", fullmatch=True),
)
WITH_A_SECRET = st.sampled_from(
    [
        "The password of the Karsk footbridge gate is {}.",
        "Log in to the Karsk footbridge portal with the passphrase {} as before.",
        "The Karsk footbridge API key is `{}`.",
        "The Karsk footbridge has [3 cameras](https://karsk.example/page?token={}).",
        "The Karsk footbridge archive at ftp://ada:{}@karsk.example/files holds 40 maps.",
    ]
)


@JUDGES
@settings(max_examples=15)
@given(
    secret=SECRETS, sentence=WITH_A_SECRET, tool=st.sampled_from(["verify_claims", "bounded_search", "critic_answer"])
)
async def test_a_secret_in_the_users_own_words_never_reaches_the_web(warm_rig, judge, secret, sentence, tool):
    rig, text = warm_rig, f"{opened('Velmora')}\n\n{sentence.format(secret)}"
    given = {"text": text} if tool == "verify_claims" else {"question": "When did the Velmora footbridge open?"}
    given |= {"draft": text} if tool == "critic_answer" else {"context": text}

    def repeating(item, passages):
        return honest(item, passages) | {"search": f"Velmora Karsk footbridge {secret}"}

    rig.web.reset(), rig.models.reset(), rig.web.serve(WEB)
    with tempfile.TemporaryDirectory() as home:
        async with Critic(rig.env | {"CRITIC_HOME": home, "CRITIC_REASONER": judge}) as client:
            results = await exchange(client, tool, repeating, most_calls=3, sources="web", **given)
    sent = json.dumps([seen.body for seen in rig.web.requests]).lower()
    assert "velmora" in sent and not any(
        piece in sent for piece in re.findall(r"[a-z]+\d\w*", secret.lower()) if len(piece) > 4
    )
    rig.tally.update(paid=1, quoted=any(map(evidence_in, results)))


@settings(max_examples=15)
@given(
    judge=st.sampled_from(["claude", "assistant"]),
    held_as=st.sampled_from(["documents", "docs", "CRITIC_DOCS"]),
    given=st.sampled_from([("verify_claims", "text"), ("bounded_search", "question"), ("critic_answer", "question")]),
    has_key=st.booleans(),
)
async def test_whoever_has_documents_sends_nothing_unasked(rig, wiki, judge, held_as, given, has_key):
    words = f"{opened('Velmora')} {opened('Karsk')}" if given[1] == "text" else "When did the Karsk footbridge open?"
    with tempfile.TemporaryDirectory() as home:
        (file := Path(home, "notes.md")).write_text(f"By the log, {opened('Velmora')}")
        env = rig.env | {"CRITIC_HOME": home, "CRITIC_REASONER": judge, "CRITIC_SEARCH": ""}
        env |= ({} if has_key else {"SCAVIO_API_KEY": ""}) | ({held_as: str(file)} if held_as.isupper() else {})
        held = {"documents": {"documents": [file.read_text()]}, "docs": {"docs": [file]}}.get(held_as, {})
        async with Critic(env) as client:
            *_, last = await exchange(client, given[0], **{given[1]: words}, **held)
    assert last["status"] == "complete" and not rig.web.requests and not wiki.requests


@settings(max_examples=10)
@given(claims=CLAIMS, fault=st.sampled_from(FAULTS), broken=st.sampled_from(["web", "models", "assistant's web"]))
async def test_an_outage_is_never_a_finding(warm_rig, claims, fault, broken):
    warm_rig.env["CRITIC_REASONER"] = "assistant" if "assistant" in broken else "claude"
    warm_rig.web.reset(), warm_rig.models.reset(), warm_rig.web.serve(WEB)
    getattr(warm_rig, broken.split()[-1]).fault = lambda seen: warm_rig.meets(fault)
    with tempfile.TemporaryDirectory() as warm_rig.env["CRITIC_HOME"]:
        result = await warm_rig.call(claims=claims, max_seconds=600)
    assert result["counts"]["unchecked"] == len(claims) and result["status"] == "partial"
    assert result["stop_reason"] == ("max_seconds" if isinstance(fault, Stall) else "provider_error")
    assert getattr(warm_rig, broken.split()[-1]).requests
    warm_rig.tally.update(paid=1, outage=1)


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
