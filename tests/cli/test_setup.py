"""From a clone to a working client: config, doctor and the command line."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters

import critic_mcp
from critic_mcp import SetupError
from critic_mcp.cli import clients
from critic_mcp.cli.arguments import CLIENTS
from critic_mcp.cli.clients import configuration
from critic_mcp.runtime.paging import PAGE_SIZE
from critic_mcp.settings import Settings
from scripts.name_publisher import name_publisher
from tests import offline
from tests.cli.project import write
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
def test_every_client_is_given_that_server_and_no_key(command, name):
    _, output, advice = command("config", name, "--folder", ".")
    server = json.loads(output)["servers" if name == "vscode" else "mcpServers"]["critic"]
    workspace = ["${workspaceFolder}"] * (name in ("cursor", "vscode"))
    assert server["env"].pop("CRITIC_ROOTS").split(os.pathsep) == [*workspace, str(Path.cwd())]
    assert server["command"] == sys.executable
    assert ".json" in advice and "standin" not in output and "CRITIC_REASONER" not in output


@pytest.mark.parametrize(("key", "reasoner"), [("${user_config.anthropic_api_key}", "assistant"), ("sk-1", "claude")])
def test_the_bundle_has_the_assistant_judge_unless_it_is_given_a_key(key, reasoner):
    env = read("packaging/manifest.json")["server"]["mcp_config"]["env"] | {"ANTHROPIC_API_KEY": key}
    settings = Settings.from_environment(env)
    assert (settings.reasoner, settings.wikipedia_by_default) == (reasoner, True)
    assert Settings.from_environment({}).reasoner == "local"


def test_a_bad_keyless_reasoner_is_an_error_that_names_the_choices(command, monkeypatch):
    with pytest.raises(SetupError, match=r"CRITIC_KEYLESS_REASONER is 'claude'.*local, assistant"):
        Settings.from_environment({"CRITIC_KEYLESS_REASONER": "claude"})
    monkeypatch.setenv("CRITIC_KEYLESS_REASONER", "helper")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    code, output, _ = command("doctor")
    assert code == 1 and "CRITIC_KEYLESS_REASONER" in output


def test_the_bundle_lets_the_user_pick_a_folder_to_name_files_in():
    manifest = read("packaging/manifest.json")
    env = manifest["server"]["mcp_config"]["env"]
    assert manifest["user_config"]["folder"]["type"] == "directory" and not Settings.from_environment(env).roots
    picked = {name: value.replace("${user_config.folder}", "/reports") for name, value in env.items()}
    assert Settings.from_environment(picked).roots == (Path("/reports"),)


@pytest.fixture
def desktop(command, tmp_path, monkeypatch):
    """Claude Desktop's file, in a home of the test's own."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    return tmp_path / ".config/Claude/claude_desktop_config.json"


def test_one_command_connects_a_client_with_no_key(command, desktop):
    assert command("config", "claude-desktop", "--install", "--folder", ".")[0] == 0
    settings = Settings.from_environment(json.loads(desktop.read_text())["mcpServers"]["critic"]["env"])
    assert (settings.reasoner, settings.roots) == ("assistant", (Path.cwd(),))
    assert "already" in command("config", "claude-desktop", "--install")[1]
    assert list(desktop.parent.iterdir()) == [desktop]
    assert command("config", "vscode", "--install")[0] == 0
    assert json.loads(Path(".vscode/mcp.json").read_text())["servers"]["critic"]["type"] == "stdio"


def test_installing_keeps_all_that_the_user_set_and_a_backup(command, desktop):
    own = {"command": "old", "disabled": False, "env": {"ANTHROPIC_API_KEY": "sk-mine", "CRITIC_ROOTS": "/papers"}}
    before = json.dumps({"theme": "größer", "mcpServers": {"other": {"command": "x"}, "critic": own}}).encode(
        "utf-8-sig"
    )
    write(desktop, before).chmod(0o600)
    _, output, advice = command("config", "claude-desktop", "--install", "--folder", ".")
    after, [backup] = json.loads(desktop.read_bytes()), desktop.parent.glob("*.bak")
    critic = after["mcpServers"].pop("critic")
    assert after == {"theme": "größer", "mcpServers": {"other": {"command": "x"}}} and critic["disabled"] is False
    settings = Settings.from_environment(critic["env"])
    assert (settings.reasoner, settings.roots) == ("claude", (Path("/papers"), Path.cwd()))
    assert backup.read_bytes() == before and {file.stat().st_mode & 0o777 for file in (backup, desktop)} == {0o600}
    assert backup.name in output and "sk-mine" not in output + advice


@pytest.mark.parametrize(
    "content", ['{"a": 1, // mine\n}', "[]", '{"mcpServers": []}', '{"mcpServers": {"critic": 1}}']
)
def test_a_file_that_cannot_be_merged_is_left_alone(command, desktop, content):
    write(desktop, content)
    code, _, errors = command("config", "claude-desktop", "--install")
    assert (code, desktop.read_text()) == (2, content) and "by hand" in errors
    assert "not a folder" in command("config", "cursor", "--install", "--folder", "nowhere")[2]


def test_a_command_through_uv_names_a_python_that_has_wheels(monkeypatch):
    monkeypatch.setattr(clients.sys, "prefix", "/cache/uv/archive-v0/abc")
    monkeypatch.setenv("UV", "/bin/uv")
    [pinned] = read("server.json")["packages"][0]["runtimeArguments"]
    assert configuration("cursor", {})["mcpServers"]["critic"]["args"][:4] == [
        "tool",
        "run",
        "--python",
        pinned["value"],
    ]


def test_the_manuals_setting_for_vs_code_lets_a_whole_page_through():
    manual = (ROOT / "docs/clients.md").read_text(encoding="utf-8")
    setting = json.loads(manual.split("```json")[1].split("```")[0])
    assert setting["chat.agent.largeToolResultsToDisk.thresholdBytes"] >= PAGE_SIZE


def test_the_registry_name_claims_no_account_until_the_publisher_gives_theirs(tmp_path):
    for name in ("server.json", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    name_publisher("ada-lind", tmp_path)
    assert json.loads((tmp_path / "server.json").read_text())["name"] == "io.github.ada-lind/critic-mcp"
    assert "mcp-name: io.github.ada-lind/critic-mcp" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_the_example_configuration_and_the_versions_are_in_step():
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    printed = json.loads(subprocess.run([*COMMAND, "config", "claude-desktop"], env=env, capture_output=True).stdout)
    example = read("claude_desktop_config.example.json")
    example["mcpServers"]["critic"]["command"] = sys.executable
    example["mcpServers"]["critic"]["env"] |= {name: env[name] for name in offline.SETTINGS}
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


def test_doctor_names_the_folders_that_calls_may_read(command, monkeypatch):
    monkeypatch.setenv("CRITIC_ROOTS", os.pathsep.join([str(Path.cwd()), "nowhere"]))
    code, output, _ = command("doctor")
    assert code == 1 and f"may name files in {Path.cwd()}" in output and "Correct CRITIC_ROOTS" in output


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


async def test_ctrl_c_keeps_finished_work(rig):
    rig.env |= QUICK_MODEL
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: Stall() if seen.number > 1 else None
    terminal = {"TTY_COMPATIBLE": "1", "TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "400"}
    process = await asyncio.create_subprocess_exec(
        *COMMAND, "verify", *claims(3), env=os.environ | rig.env | terminal, stdout=PIPE, stderr=PIPE
    )
    async with asyncio.timeout(100):
        await process.stderr.readuntil(b"1 of 3 settled")  # A terminal is told at once.
        process.send_signal(signal.SIGINT)
        output = (await process.communicate())[0].decode()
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
