"""One server for a team."""

import asyncio
import json
import tracemalloc
from contextlib import ExitStack

import aiohttp
import httpx
import httpx2
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from critic_mcp.server.app import CriticServer
from critic_mcp.server.bodies import ValueCounter
from critic_mcp.server.http import build_app
from critic_mcp.settings import Settings
from tests.forks import forked
from tests.harness import QUICK_MODEL, ToolFailed, call, http_server
from tests.standins.base import Stall, until
from tests.storm import storm
from tests.team import enrol, nginx, post, redis_server
from tests.world import bridges, claims, opened, verdicts


@pytest.fixture
def rig(rig):
    rig.env |= QUICK_MODEL
    return rig


@pytest.fixture
async def session():
    # A kept connection may be closed by the server while a command blocks this loop.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True)) as opened_session:
        yield opened_session


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


async def health(session, url):
    """A response that is not closed keeps its connection if the body comes late, and a later test gets the warning."""
    async with session.get(url.replace("mcp", "healthz")) as response:
        return response.status


async def once_free(attempt):
    """A killed process holds its run until its lease runs out."""
    async with asyncio.timeout(30):
        while True:
            try:
                return await attempt()
            except ToolFailed as error:
                assert "in progress" in str(error)
                await asyncio.sleep(0.5)


async def test_tokens_are_hashed_private_revocable_and_logged_without_text(rig, session, stack, tmp_path):
    rig.web.serve(bridges())
    rig.env["CRITIC_TOKENS_FILE"] = str(tmp_path / "tokens.json")
    ada, bo = (rig.cli("token", "add", name, "--daily-usd", "2")[1].strip() for name in ("ada", "bo"))
    assert (
        ada not in (tmp_path / "tokens.json").read_text() and "has a token already" in rig.cli("token", "add", "bo")[2]
    )
    _, url = stack.enter_context(http_server(rig.env, log=tmp_path / "log"))
    first = await post(session, url, ada, claims=[opened("Velmora"), *(f"{n} + 1 = {n + 1}" for n in range(200))])
    for theft in ({"resume": first["run_id"]}, {"cursor": first["next_cursor"]}):
        with pytest.raises(ToolFailed, match=r"No run has that id|cursor is unknown"):
            await post(session, url, bo, **theft)
        assert await post(session, url, ada, **theft)
    assert "ada: 1 searches and $0.01 of $2.00 today" in rig.cli("token", "list")[1]
    rig.cli("token", "remove", "ada")
    for token in (ada, ""):
        with pytest.raises(aiohttp.ClientResponseError, match="401"):
            await post(session, url, token, claims=claims(1))
    log = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in log.splitlines()[1:]]
    assert [(line["caller"], line["status"], line["searches"]) for line in lines[:2]] == [
        ("ada", "complete", 1),
        ("bo", "error", 0),
    ]
    assert len(lines) == 5 and not any(secret in log for secret in ("Velmora", ada, "standin"))


async def test_host_and_origin_are_checked_on_any_bind_address(rig):
    settings = Settings.from_environment(rig.env | {"CRITIC_TOKEN": "t", "CRITIC_ALLOWED_HOSTS": "critic.example"})
    server = CriticServer(settings)
    transport = httpx.ASGITransport(build_app(server, settings, "0.0.0.0"))
    async with (
        server.session_manager.run(),
        httpx.AsyncClient(transport=transport, headers={"Authorization": "Bearer t"}) as client,
    ):
        replies = [
            await client.post("http://critic.example/mcp", json={}),
            await client.post("http://other.example/mcp", json={}),
            await client.post("http://critic.example/mcp", json={}, headers={"Origin": "https://other.example"}),
        ]
    assert [reply.status_code for reply in replies] == [400, 421, 403]


async def test_a_body_of_countless_values_is_refused_without_being_parsed(rig):
    settings = Settings.from_environment(rig.env)
    server, body = CriticServer(settings), b"[" + b"{}," * 10_000_000 + b"{}]"
    transport = httpx.ASGITransport(build_app(server, settings, "127.0.0.1"))
    async with server.session_manager.run(), httpx.AsyncClient(transport=transport) as client:
        tracemalloc.start()
        try:
            reply = await client.post(
                "http://127.0.0.1/mcp", content=body, headers={"Content-Type": "application/json"}
            )
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert reply.status_code == 413 and "JSON values" in reply.json()["error"]["message"] and peak < 2 * len(body)


@given(st.lists(st.text('\\",[{a')), st.integers(1, 9))
def test_only_values_are_counted_whatever_the_strings_hold_and_wherever_the_body_is_split(strings, step):
    body, counter = json.dumps(["", *strings]).encode(), ValueCounter()
    for start in range(0, len(body), step):
        counter.feed(body[start : start + step])
    assert counter.count == len(strings) + 1


async def test_daily_limits_are_each_callers_own_and_outlive_a_restart(rig, session):
    rig.web.serve(bridges())
    ada, bo, cy = enrol(rig, "ada", searches=2), enrol(rig, "bo"), enrol(rig, "cy", usd="0.001")
    with http_server(rig.env) as (_, url):
        both = await asyncio.gather(
            post(session, url, ada, claims=claims(2)), post(session, url, ada, claims=claims(4)[2:])
        )
    assert sum(result["counts"]["verified"] for result in both) == len(rig.web.queries) == 2
    with http_server(rig.env) as (_, url):
        refused, poor, fine = [await post(session, url, token, claims=[opened("Nuvik")]) for token in (ada, cy, bo)]
    assert (refused["stop_reason"], poor["stop_reason"], fine["stop_reason"]) == ("max_searches", "max_cost", "done")
    assert "daily limit of 2 searches" in refused["warnings"][0] and len(rig.web.queries) == 3


async def test_a_daily_dollar_reservation_waits_for_the_calls_others_to_settle(rig):
    rig.env["CRITIC_DAILY_USD"] = "0.06"
    rig.models.latency = 0.1
    result = await rig.call(claims=claims(12), documents=claims(12))
    assert result["counts"]["verified"] == 12 and len(rig.models.requests) == 2


async def test_a_full_server_refuses_at_once_and_sigterm_returns_resumable_work(rig, session, stack):
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: Stall() if seen.number > 1 else None
    ada, bo = enrol(rig, "ada"), enrol(rig, "bo")
    process, url = stack.enter_context(http_server(rig.env | {"CRITIC_RUNNING_CALLS": "2"}))
    running = asyncio.create_task(post(session, url, ada, claims=claims(3)))
    await until(lambda: any(seen.ended for seen in rig.models.requests))
    with pytest.raises(ToolFailed, match=r"busy.*Retry in 5 seconds"):
        await post(session, url, ada, claims=["1 + 1 = 2"])
    assert verdicts(await post(session, url, bo, claims=["1 + 1 = 2"])) == ["verified"]
    process.terminate()
    partial = await running
    assert (partial["stop_reason"], verdicts(partial)) == ("interrupted", ["verified", "unchecked", "unchecked"])
    await asyncio.to_thread(process.join, 20)
    assert process.exitcode == 0
    rig.web.fault = lambda seen: None
    _, url = stack.enter_context(http_server(rig.env))
    assert verdicts(await post(session, url, ada, resume=partial["run_id"])) == ["verified"] * 3


@pytest.mark.extra
async def test_replicas_share_runs_and_outlive_a_killed_one_and_refuse_paid_work_without_redis(rig, session, stack):
    rig.web.serve(bridges())
    ada = enrol(rig, "ada")
    redis, rig.env["CRITIC_REDIS_URL"] = stack.enter_context(redis_server())
    (doomed, one), (_, other) = (stack.enter_context(http_server(rig.env)) for _ in range(2))
    running = asyncio.create_task(post(session, one, ada, claims=claims(4), max_searches=1))
    await until(lambda: rig.web.queries)
    first, _ = await asyncio.gather(running, post(session, other, ada, claims=claims(1)))
    assert len(rig.web.queries) == 1 and await health(session, other) == 200

    rig.web.fault = lambda seen: Stall() if seen.number == 3 else None
    running = asyncio.create_task(post(session, one, ada, resume=first["run_id"], max_searches=9))
    await until(lambda: len(rig.web.queries) == 3)
    doomed.kill()
    await asyncio.gather(running, return_exceptions=True)
    last = await once_free(lambda: post(session, other, ada, resume=first["run_id"], max_searches=9))
    assert verdicts(last) == ["verified"] * 4 and rig.web.most_in_flight == 1
    assert last["total_usage"]["searches"] - first["usage"]["searches"] == len(rig.web.queries) - 1 == 4
    assert "ada: 5 searches" in rig.cli("token", "list")[1]

    rig.web.latency, before = 0.5, len(rig.models.requests)
    running = asyncio.create_task(post(session, other, ada, claims=claims(8)[4:]))
    await until(lambda: len(rig.web.queries) == 6)
    redis.kill()
    assert verdicts(await running) == ["unchecked"] * 4
    with pytest.raises(ToolFailed, match="paid work is refused"):
        await post(session, other, ada, claims=claims(1))
    assert (len(rig.web.queries), len(rig.models.requests)) == (6, before)
    assert await health(session, other) == 503


@pytest.mark.parametrize("ending", ["kill", "terminate"])
async def test_a_stdio_server_that_is_stopped_in_mid_run_leaves_a_run_that_resumes(rig, ending):
    rig.web.serve(bridges())
    first = await rig.call(claims=claims(4), max_searches=1)
    rig.web.fault = lambda seen: Stall() if seen.number == 3 else None
    async with rig.client("stdio") as client:
        running = asyncio.create_task(call(client, resume=first["run_id"], max_searches=9))
        await until(lambda: len(rig.web.queries) == 3)
        getattr(next(child for child in psutil.Process().children() if "critic_mcp" in child.cmdline()), ending)()
        [reply] = await asyncio.gather(running, return_exceptions=True)
    assert isinstance(reply, Exception) if ending == "kill" else reply["stop_reason"] == "interrupted"
    last = await once_free(lambda: rig.call(resume=first["run_id"], max_searches=9))
    assert verdicts(last) == ["verified"] * 4 and last["total_usage"]["searches"] == len(rig.web.queries) == 5
    assert last["total_usage"]["cost_usd"] >= float(rig.models.usd) + 0.05 - 1e-9


async def test_an_older_clients_session_belongs_to_one_replica_and_one_caller(rig, session, stack):
    ada, bo = enrol(rig, "ada"), enrol(rig, "bo")
    one, other = (stack.enter_context(http_server(rig.env))[1] for _ in range(2))
    ids = []

    async def note(response):
        ids.append(response.headers.get("mcp-session-id"))

    async with (
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {ada}"}, event_hooks={"response": [note]}, timeout=30
        ) as http,
        Client(streamable_http_client(one, http_client=http), mode="legacy") as client,
    ):
        assert verdicts(await call(client, claims=["1 + 1 = 2"])) == ["verified"]
        statuses = []
        for url, token in ((one, ada), (other, ada), (one, bo)):
            headers = {
                "Authorization": f"Bearer {token}",
                "Mcp-Session-Id": ids[0],
                "Accept": "application/json, text/event-stream",
            }
            async with session.post(url, json={"jsonrpc": "2.0", "id": 99, "method": "ping"}, headers=headers) as reply:
                statuses.append(reply.status)
    assert statuses == [200, 404, 404]


@pytest.mark.extra
async def test_behind_the_documented_proxy_an_older_client_keeps_its_session_and_can_cancel(rig, stack, tmp_path):
    ada = enrol(rig, "ada")
    logs = [tmp_path / "one.log", tmp_path / "other.log"]
    url = stack.enter_context(nginx(tmp_path, *(stack.enter_context(http_server(rig.env, log=log))[1] for log in logs)))
    rig.web.serve(bridges())
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {ada}"}, timeout=30) as http,
        Client(streamable_http_client(url, http_client=http), mode="legacy") as client,
    ):
        for _ in range(3):
            assert verdicts(await call(client, claims=claims(1))) == ["verified"]
        rig.web.fault = lambda seen: Stall()
        running = asyncio.create_task(call(client, claims=claims(4)))
        await until(lambda: len(rig.web.requests) > 1)
        running.cancel()
        await until(lambda: any('"cancelled"' in log.read_text() for log in logs))
    assert len(rig.web.requests) == 2 and sorted(log.read_text().count("verify_claims") for log in logs) == [0, 4]


def test_spans_carry_usage_and_no_text(rig):
    rig.web.serve(bridges())
    script = """
import asyncio, mcp
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
from critic_mcp.server.app import CriticServer, Settings
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter()))
async def main():
    async with mcp.Client(CriticServer(Settings.from_environment())) as client:
        await client.call_tool("verify_claims", {"claims": ["The Velmora footbridge opened in 2019."]})
asyncio.run(main())
"""
    with forked([], rig.env, script=script) as (process, output, _):
        process.join(120)
        spans = output.read_text()
    assert all(
        words in spans for words in ('"critic.call"', '"critic.search"', '"critic.model"', '"critic.searches": 1')
    )
    assert "Velmora" not in spans and "standin" not in spans


@pytest.mark.extra
async def test_the_promises_hold_under_load_and_faults(rig):
    rig.env |= dict.fromkeys(QUICK_MODEL, "")  # Claude, whose SDK should meet the faults too.
    outcome = await storm(rig, calls=80, clients=20, deadlines=(2, 600))
    assert not outcome.broken and outcome.endings.total() == 80 and outcome.endings["done"] > 10
    assert not outcome.endings["never answered"]
