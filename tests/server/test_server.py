"""The server through a real client: both transports, old and new protocol revisions."""

import asyncio
import json
import subprocess
import sys

import httpx
import pytest

from tests.harness import QUICK_MODEL, ToolFailed, call, http_server
from tests.standins.base import Stall, until
from tests.world import bridges, claims, opened, verdicts

EVERY_WAY = pytest.mark.parametrize(
    ("transport", "mode"), [(t, m) for t in ("stdio", "http") for m in ("auto", "legacy")]
)


@EVERY_WAY
async def test_a_client_gets_verdicts_and_progress_and_can_cancel(rig, transport, mode):
    rig.env |= QUICK_MODEL if mode == "legacy" else {}
    rig.web.serve(bridges())
    progress = []

    async def on_progress(done, total, message):
        progress.append(done)

    async with rig.client(transport, mode) as client:
        assert client.protocol_version == ("2026-07-28" if mode == "auto" else "2025-11-25")
        arguments = {"claims": [opened("Corvale"), opened("Nuvik", 1990)]}
        reply = await client.call_tool("verify_claims", arguments, progress_callback=on_progress)
        assert verdicts(reply.structured_content) == ["verified", "contradicted"]
        assert progress and progress == sorted(set(progress))

        # Scenario 18: no paid request follows a cancel, and the next call works.
        rig.web.latency = 0.4
        running = asyncio.create_task(call(client, claims=claims(10)))
        await until(lambda: len(rig.web.queries) == 3)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        await until(lambda: rig.web.in_flight == 0)
        model_calls = len(rig.models.requests)
        after = await call(client, claims=[opened("Ilmen")])
    assert verdicts(after) == ["verified"]
    assert len(rig.web.queries) == 4
    assert len(rig.models.requests) == model_calls + 1
    assert rig.web.most_in_flight == 1


async def test_tools_are_described_for_any_client(rig):
    async with rig.client() as client:
        tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == ["verify_claims", "bounded_search", "critic_answer", "read_sources"]
    for tool in tools:
        assert "$ref" not in json.dumps([tool.input_schema, tool.output_schema])
        assert tool.input_schema["additionalProperties"] is False and tool.annotations.read_only_hint
        assert "resume" in tool.description and len(tool.description.encode()) < 2000
    assert [tool.annotations.open_world_hint for tool in tools] == [True, True, True, False]
    assert not any("enum" in tool.output_schema["properties"]["stop_reason"] for tool in tools[:3])


async def test_a_server_with_no_web_does_not_say_that_it_reaches_outside(rig):
    rig.env["CRITIC_SEARCH"] = "none"
    async with rig.client() as client:
        assert [tool.annotations.open_world_hint for tool in (await client.list_tools()).tools] == [False] * 4


def test_listing_tools_needs_no_heavy_import():
    script = "import sys, critic_mcp.cli.main, critic_mcp.server.app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"langgraph", "anthropic", "onnxruntime", "numpy", "babel", "markdown_it", "torch"}


async def test_scenario_17_overlapping_calls_share_nothing(rig):
    rig.web.serve(bridges())
    rig.web.latency = 0.05
    async with rig.client("http") as client:
        small, large = await asyncio.gather(
            call(
                client,
                claims=["Ada owns 3 cats.", *claims(4)],
                documents=["Ada owns 3 cats."],
                sources="both",
                max_searches=2,
            ),
            call(client, claims=claims(12)[4:], documents=["Bo owns 7 dogs."], sources="both", max_searches=6),
        )
    assert (small["usage"]["searches"], large["usage"]["searches"], len(rig.web.queries)) == (2, 6, 8)
    assert "dogs" not in json.dumps(small) and "cats" not in json.dumps(large)


async def test_scenario_19_each_block_stands_alone(rig):
    rig.web.serve(bridges())
    async with rig.client() as client:
        reply = await client.call_tool(
            "verify_claims", {"claims": [opened("Karsk", 1990), opened("Odrin")], "max_searches": 1}
        )
    for block in (reply.content[0].text, json.dumps(reply.structured_content)):
        for needed in ("contradicted", "unchecked", opened("Karsk"), "https://karsk.example/page", "Partial result"):
            assert needed in block
        assert reply.structured_content["run_id"] in block


async def test_a_run_in_progress_cannot_be_resumed_twice(rig):
    rig.web.serve(bridges())
    async with rig.client() as client:
        first = await call(client, claims=claims(2), max_searches=1)
        rig.web.fault = lambda seen: Stall(0.5)
        running = asyncio.create_task(call(client, resume=first["run_id"]))
        await until(lambda: len(rig.web.queries) == 2)
        with pytest.raises(ToolFailed, match="in progress"):
            await call(client, resume=first["run_id"])
        assert (await running)["status"] == "complete"


async def test_the_largest_allowed_documents_fit_through_http(rig):
    documents = ["ñ" * 1_999_000 + ".\n\n" + opened("Velmora")]
    async with rig.client("http") as client:
        assert verdicts(await call(client, claims=claims(1), documents=documents)) == ["verified"]


def test_http_asks_for_its_token_and_checks_the_origin(rig):
    with http_server(rig.env | {"CRITIC_TOKEN": "sesame"}) as (_, url):
        good = {"Authorization": "Bearer sesame"}
        assert httpx.post(url, json={}).status_code == 401
        assert httpx.post(url, json={}, headers={"Authorization": "Bearer other"}).status_code == 401
        assert httpx.post(url, json={}, headers=good | {"Origin": "https://evil.example"}).status_code == 403
        assert httpx.post(url, json={}, headers=good | {"Host": "evil.example"}).status_code == 421
        assert httpx.post(url, json={}, headers=good).status_code == 400


def test_another_host_needs_a_token(rig):
    code, _, error = rig.cli("serve", "--http", "--host", "0.0.0.0")
    assert code == 2 and "CRITIC_TOKEN" in error


async def test_a_bad_setting_is_explained_to_the_client_not_only_on_stderr(rig):
    rig.env["CRITIC_SEARCH_CONCURRENCY"] = "many"
    async with rig.client("stdio") as client:
        with pytest.raises(ToolFailed, match="CRITIC_SEARCH_CONCURRENCY is 'many'"):
            await call(client, claims=claims(1))
