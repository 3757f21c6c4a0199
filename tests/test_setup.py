"""From a clone to a working client: config, doctor, the bundle, and installs outside the checkout."""

import json
import os
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import critic_mcp
from tests.harness import COMMAND, ROOT, call, node_tool, outside_tool
from tests.standins.base import Stall
from tests.standins.scavio import USAGE
from tests.world import bridges, claims, opened

NO_KEYS = {"SCAVIO_API_KEY": "", "ANTHROPIC_API_KEY": ""}


def read(name):
    return json.loads((ROOT / name).read_text())


@pytest.mark.parametrize("name", ["claude-desktop", "claude-code", "cursor", "vscode"])
async def test_a_printed_configuration_starts_the_server_with_a_bare_environment(rig, tmp_path, name):
    _, output, advice = rig.cli("config", name)
    server = json.loads(output)["servers" if name == "vscode" else "mcpServers"]["critic"]
    assert Path(server["command"]).is_absolute() and ".json" in advice and "standin" not in output
    bare = ["-i", *(f"{key}={value}" for key, value in server["env"].items()), server["command"], *server["args"]]
    async with Client(
        StdioServerParameters(command=outside_tool("env"), args=bare, cwd=tmp_path, env=rig.env)
    ) as client:
        assert (await call(client, claims=["6 * 7 = 42"]))["counts"]["verified"] == 1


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


def test_ctrl_c_keeps_finished_work(rig):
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
    assert "1 verified" in rig.cli("verify", stdin="6 * 7 = 42".encode("utf-16"))[1]
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert "32m" in rig.cli("verify", "1 + 1 = 2", **terminal)[1]
    assert "32m" not in rig.cli("verify", "1 + 1 = 2", **terminal | {"NO_COLOR": "1"})[1]


def uv(*arguments, cwd):
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    command = [os.environ.get("UV") or outside_tool("uv"), *map(str, arguments)]
    return subprocess.check_output(command, cwd=cwd, env=env | {"CRITIC_HOME": str(cwd / "home")}, text=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_runs_the_main_job_with_no_keys(local_models, tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        uv("build", "-q", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        package = next(tmp_path.glob("*.whl"))
    uv("venv", "-q", "--python", sys.executable, cwd=tmp_path)
    uv("pip", "install", "-q", package, cwd=tmp_path)
    assert sum(path.lstat().st_size for path in (tmp_path / ".venv").rglob("*")) < 400e6
    (tmp_path / "notes.md").write_text(opened("Velmora"))
    output = uv(
        "run", "critic-mcp", "verify", opened("Velmora", 1990), "--docs", "notes.md", "--html", "r.html", cwd=tmp_path
    )
    assert "1 contradicted" in output and (tmp_path / "r.html").exists()


async def test_the_bundle_is_valid_and_starts_as_its_manifest_says(tmp_path):
    subprocess.check_call([sys.executable, ROOT / "scripts/build_bundle.py", tmp_path / "critic.mcpb"])  # noqa: ASYNC221
    with zipfile.ZipFile(tmp_path / "critic.mcpb") as bundle:
        bundle.extractall(tmp_path / "bundle")
    subprocess.check_call([*node_tool(".bin/mcpb"), "validate", tmp_path / "bundle/manifest.json"])  # noqa: ASYNC221
    manifest = read("packaging/manifest.json")
    assert all(setting["sensitive"] for name, setting in manifest["user_config"].items() if "key" in name)
    config = manifest["server"]["mcp_config"]
    args = [argument.replace("${__dirname}", str(tmp_path / "bundle")) for argument in config["args"]]
    env = os.environ | config["env"] | {"CRITIC_HOME": str(tmp_path / "home")}
    async with Client(
        StdioServerParameters(command=os.environ.get("UV") or outside_tool("uv"), args=args, env=env)
    ) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [tool["name"] for tool in manifest["tools"]]
        assert (await call(client, claims=["6 * 7 = 42"]))["reasoner"] == "local"
