"""Opt-in tests against real programs. docs/development.md says how to set each up."""

import json
import os
import re
import socket
import subprocess

import httpx
import pytest

from tests.harness import ROOT, ToolFailed
from tests.standins.base import until
from tests.test_promises import WEB, check_promises
from tests.world import claims, opened

CALLS = [
    ("verify_claims", {"text": f"{opened('Velmora')} {opened('Karsk', 1990)}"}),
    ("bounded_search", {"question": "When did the Velmora footbridge open?"}),
    ("critic_answer", {"question": "When did it open?", "draft": opened("Odrin", 1990), "criteria": ["Is polite"]}),
]


@pytest.mark.skipif(not os.environ.get("TEST_LLAMA_URL"), reason="set TEST_LLAMA_URL to a llama-server")
@pytest.mark.parametrize(("tool", "arguments"), CALLS)
async def test_the_promises_hold_with_a_weak_real_model(rig, tool, arguments):
    rig.web.serve(WEB)
    rig.env |= {"CRITIC_REASONER": "openai", "CRITIC_MODEL": "smol", "OPENAI_API_KEY": "test"}
    rig.env["OPENAI_BASE_URL"] = os.environ["TEST_LLAMA_URL"]
    caps = {"max_searches": 3, "max_reads": 1, "max_cost_usd": 0.5}
    try:
        result = await rig.call(tool, **arguments, **caps, max_seconds=120)
    except ToolFailed as error:
        print(tool, error)
        assert re.search("model (openai:)?smol", str(error)) and len(rig.web.queries) <= 3
    else:
        print(tool, result["status"], result["stop_reason"], result["summary"], result["usage"])
        check_promises(rig, result, caps)


@pytest.mark.skipif(not os.environ.get("TEST_LANGGRAPH"), reason="set TEST_LANGGRAPH to the langgraph command")
async def test_the_graphs_open_and_run_under_langgraph_dev(rig):
    rig.web.serve(WEB)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    command = [
        os.environ["TEST_LANGGRAPH"],
        "dev",
        "--no-browser",
        "--no-reload",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=ROOT, env=os.environ | rig.env | quiet) as server:  # noqa: ASYNC220
        try:
            await until(is_up, 60)
            async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                for tool, arguments in [*CALLS, ("verify_claims", {"claims": claims(1), "docs": ["examples/sources"]})]:
                    reply = await client.post(
                        "/runs/wait", json={"assistant_id": tool, "input": {"arguments": arguments}}
                    )
                    assert reply.json().get("result", {}).get("status") == "complete", reply.text
                    drawing = await client.get(f"/assistants/{tool}/graph", params={"xray": "true"})
                    assert "plan" in json.dumps(drawing.json())
        finally:
            server.terminate()
