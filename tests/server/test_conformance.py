"""The official conformance scenarios that apply to an ordinary server, and the Inspector's strict check."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import http_server, node_tool

pytestmark = pytest.mark.extra

BOTH = ["tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
NEW = ["caching", "http-header-validation", "sep-2164-resource-not-found", "server-stateless"]
# These checks need fixture tools that only the suite's own example server has.
EXCUSED = """server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with http_server({"CRITIC_HOME": str(tmp_path_factory.mktemp("home"))}) as (_, address):
        yield address


def run(command, folder):
    env = os.environ | {"HOME": str(folder), "MCP_INSPECTOR_SECRET_STORE": "memory"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("scenario", ["server-initialize", "ping", *BOTH])
def test_the_handshake_revisions(url, tmp_path, scenario):
    tool = node_tool("@modelcontextprotocol/conformance/dist/index.js")
    assert " 0 failed" in run([*tool, "server", "--url", url, "--scenario", scenario], tmp_path).stdout


@pytest.mark.parametrize("scenario", BOTH + NEW)
def test_revision_2026_07_28(url, tmp_path, scenario):
    (tmp_path / "excused.yml").write_text(EXCUSED)
    options = ["--scenario", scenario, "--spec-version", "2026-07-28", "--expected-failures", "excused.yml"]
    assert (
        "Passed"
        in run([*node_tool("conformance-next/dist/index.js"), "server", "--url", url, *options], tmp_path).stdout
    )


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_the_schemas_portable(tmp_path, era):
    command = str(Path(sys.executable).with_name("critic-mcp"))
    done = run(
        [
            *node_tool(".bin/mcp-inspector"),
            "--cli",
            command,
            "--method",
            "tools/list",
            "--strict",
            "--protocol-era",
            era,
        ],
        tmp_path,
    )
    assert "verify_claims" in [tool["name"] for tool in json.loads(done.stdout)["tools"]]
    assert "warning" not in done.stderr.lower()
