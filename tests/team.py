"""A team's deployment on loopback: Redis, replicas, tokens, and a light client for the 2026-07-28 revision."""

import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from critic_mcp.server.tokens import add_token
from tests.harness import ROOT, ToolFailed, outside_tool


def _spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def _listening(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(500):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


@contextmanager
def redis_server():
    port = _spare_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--appendonly", "no"]
    with _listening([outside_tool("redis-server"), *options], port) as process:
        yield process, f"redis://127.0.0.1:{port}/0"


@contextmanager
def nginx(folder, first, second):
    """The proxy that the deployment page shows, in front of two replicas."""
    port = _spare_port()
    shown = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(encoding="utf-8"), re.S)[1]
    shown = shown.replace("replica-a:8000", urlsplit(first).netloc).replace("replica-b:8000", urlsplit(second).netloc)
    shown = shown.replace("listen 8080", f"listen 127.0.0.1:{port}")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {shown} }}"
    )
    with _listening([outside_tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
        yield f"http://127.0.0.1:{port}/mcp"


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
