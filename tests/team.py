"""A team's deployment on loopback: Redis, replicas, tokens, and a light client for the 2026-07-28 revision."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from critic_mcp.server.tokens import add_token
from tests.harness import ToolFailed, outside_tool


@contextmanager
def redis_server():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [
        outside_tool("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
        "--appendonly",
        "no",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(500):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            yield process, f"redis://127.0.0.1:{port}/0"
        finally:
            process.kill()


def enrol(rig, name, searches=None, usd=None):
    path = rig.home.parent / "tokens.json"
    rig.env["CRITIC_TOKENS_FILE"] = str(path)
    return add_token(path, name, searches, usd)


async def post(session, url, token, tool="verify_claims", **arguments):
    """One tool call. Cancelling it closes the connection, which is how this revision cancels."""
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments, "_meta": meta},
    }
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {token}"}
    headers |= {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": tool}
    async with session.post(url, json=body, headers=headers) as response:
        response.raise_for_status()
        lines = [line.removeprefix("data: ") for line in (await response.text()).split("\n")]
    result = json.loads([line for line in lines if line.startswith("{")][-1])["result"]
    if result.get("isError"):
        raise ToolFailed(result["content"][0]["text"])
    return result["structuredContent"]
