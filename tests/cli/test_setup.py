"""From a clone to a working client: config, doctor and the command line."""

import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import critic_mcp
from critic_mcp.cli.arguments import CLIENTS
from critic_mcp.cli.clients import configuration, print_configuration
from critic_mcp.settings import Settings
from tests.harness import COMMAND, QUICK_MODEL, ROOT, call, outside_tool
from tests.standins.base import Stall
from tests.standins.scavio import USAGE
from tests.world import bridges, claims

NO_KEYS = {"SCAVIO_API_KEY": "", "ANTHROPIC_API_KEY": ""}


def read(name):
    return json.loads((ROOT / name).read_text())


async def test_a_printed_configuration_starts_the_server_with_a_bare_environment(rig, tmp_path):
    _, output, advice = rig.cli("config", "claude-desktop", **NO_KEYS)
    server = json.loads(output)["mcpServers"]["critic"]
    assert Path(server["command"]).is_absolute() and ".json" in advice
    bare = ["-i", *(f"{key}={value}" for key, value in server["env"].items()), server["command"], *server["args"]]
    async with Client(
        StdioServerParameters(command=outside_tool("env"), args=bare, cwd=tmp_path, env=rig.env)
    ) as client:
        result = await call(client, claims=["6 * 7 = 42"])
    assert (result["counts"]["verified"], result["reasoner"]) == (1, "assistant")


@pytest.mark.parametrize("name", CLIENTS)
def test_every_client_is_given_that_server_and_no_key(rig, monkeypatch, capsys, name):
    monkeypatch.setattr(os, "environ", rig.env)
    print_configuration(name)
    output, advice = capsys.readouterr()
    server = json.loads(output)["servers" if name == "vscode" else "mcpServers"]["critic"]
    assert server.items() >= configuration("claude-desktop", rig.env)["mcpServers"]["critic"].items()
    assert ".json" in advice and "standin" not in output and "CRITIC_REASONER" not in output


@pytest.mark.parametrize(("key", "reasoner"), [("${user_config.anthropic_api_key}", "assistant"), ("sk-1", "claude")])
def test_the_bundle_has_the_assistant_judge_unless_it_is_given_a_key(key, reasoner):
    env = read("packaging/manifest.json")["server"]["mcp_config"]["env"] | {"ANTHROPIC_API_KEY": key}
    settings = Settings.from_environment(env)
    assert (settings.reasoner, settings.wikipedia_by_default) == (reasoner, True)
    assert Settings.from_environment({}).reasoner == "local"


def test_the_example_configuration_and_the_versions_are_in_step():
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    printed = json.loads(subprocess.run([*COMMAND, "config", "claude-desktop"], env=env, capture_output=True).stdout)
    example = read("claude_desktop_config.example.json")
    example["mcpServers"]["critic"]["command"] = sys.executable
    example["mcpServers"]["critic"]["env"]["WIKIPEDIA_BASE_URL"] = env["WIKIPEDIA_BASE_URL"]
    assert printed == example
    registry, project = read("server.json"), tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = (registry, registry["packages"][0], read("packaging/manifest.json"), project)
    assert {item["version"] for item in listed} == {critic_mcp.__version__}
    assert f"mcp-name: {registry['name']}" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_doctor_says_what_is_active_with_free_calls_only(rig):
    rig.web.plan, rig.web.credits = "project", 1234
    code, output, _ = rig.cli("doctor", CRITIC_DOCS=str(ROOT / "examples/sources"))
    assert code == 0 and [seen.path for seen in rig.web.requests] == [USAGE]
    assert [seen.path for seen in rig.models.requests] == ["/v1/models/claude-sonnet-5-6"]
    for words in (
        "because ANTHROPIC_API_KEY is set",
        "allows 5 at once; 1234 credits",
        "CRITIC_SEARCH_CONCURRENCY=5",
        "Indexed",
    ):
        assert words in output


def test_doctor_gives_the_fix_for_every_problem_at_once(rig):
    broken = {
        "SCAVIO_API_KEY": "sk_wrong",
        "OPENAI_API_KEY": "sk_wrong",
        "CRITIC_REASONER": "openai",
        "CRITIC_MODEL": "m",
    }
    code, output, _ = rig.cli("doctor", **broken, CRITIC_DOCS="nowhere")
    assert code == 1 and "sk_wrong" not in output
    assert all(
        fix in output for fix in ("Check SCAVIO_API_KEY", "Check OPENAI_API_KEY", "Correct --docs or CRITIC_DOCS")
    )


def test_doctor_with_no_key_readies_the_local_model(local_rig):
    code, output, _ = local_rig.cli("doctor", **NO_KEYS, CRITIC_REASONER="")
    assert code == 0 and "local, because ANTHROPIC_API_KEY is not set" in output and "are downloaded" in output


@pytest.mark.parametrize("reasoner", ["", "assistant"])
def test_doctor_downloads_nothing_for_those_whose_assistant_judges(rig, tmp_path, reasoner):
    hub = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": rig.web.url}
    code, output, _ = rig.cli("doctor", **NO_KEYS, **hub, CRITIC_REASONER=reasoner)
    assert code == 0 and not rig.web.requests and "calling assistant judges" in output
    assert "Wikipedia, because no other source" in output and "CRITIC_CONTACT" in output


def test_without_onnx_runtime_the_rest_works_and_doctor_says_why(rig):
    script = "import sys; sys.modules['onnxruntime'] = None; from critic_mcp.cli.main import main; main()"

    def run(*arguments, **env):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, env=os.environ | rig.env | env, capture_output=True, text=True).stdout

    assert "ONNX Runtime" in run("doctor", **NO_KEYS)
    rig.web.serve(bridges())
    assert "1 verified" in run("verify", *claims(1), **QUICK_MODEL)


def test_ctrl_c_keeps_finished_work(rig):
    rig.env |= QUICK_MODEL
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: Stall() if seen.number > 1 else None
    with subprocess.Popen(
        [*COMMAND, "verify", *claims(3)], env=os.environ | rig.env, stdout=subprocess.PIPE
    ) as process:
        give_up = time.monotonic() + 30
        while not any(seen.ended for seen in rig.models.requests) and time.monotonic() < give_up:
            time.sleep(0.05)
        time.sleep(1)  # Nothing outside the process shows when it has taken in the model's reply.
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=20)[0].decode()
    assert process.returncode == 2 and "2 unchecked, 1 verified" in output
    rig.web.fault = lambda seen: None
    run_id = output.split("--resume ")[1].split(".")[0]
    assert "3 verified" in rig.cli("verify", "--resume", run_id)[1]


def test_standard_input_is_read_and_colour_follows_the_terminal(rig):
    rig.env |= QUICK_MODEL
    assert "1 verified" in rig.cli("verify", stdin="6 * 7 = 42".encode("utf-16"))[1]
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert "32m" in rig.cli("verify", "1 + 1 = 2", **terminal)[1]
    assert "32m" not in rig.cli("verify", "1 + 1 = 2", **terminal | {"NO_COLOR": "1"})[1]
