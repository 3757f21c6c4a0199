"""Installs outside the checkout: from wheels on every platform, from git, and as the bundle."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from mcp import Client, StdioServerParameters
from packaging.specifiers import SpecifierSet

from tests.harness import ROOT, call, node_tool, outside_tool
from tests.world import opened

pytestmark = pytest.mark.extra

PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(20)))
PICKED_BY_UV = SpecifierSet((ROOT / ".python-versions").read_text())


def uv_path():
    return os.environ.get("UV") or outside_tool("uv")


def uv(*arguments, cwd):
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    env |= {"CRITIC_HOME": str(cwd / "home"), "MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run([uv_path(), *map(str, arguments)], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_locked_package_has_a_wheel_and_the_python_that_uv_picks_runs_the_local_models(tmp_path, platform):
    locked = ["--frozen", "--no-dev", "--all-extras", "--no-emit-project", "--project", ROOT]
    uv("export", "-q", *locked, "--output-file", "pylock.toml", cwd=tmp_path)
    for python in PYTHONS:
        target = [
            "--python-platform",
            platform,
            "--python-version",
            python,
            "--python",
            sys.executable,
            "--target",
            "t",
        ]
        plan = uv("pip", "install", "--dry-run", "--no-build", *target, "-r", "pylock.toml", cwd=tmp_path)
        assert "+ mcp==" in plan and "+ pytest==" not in plan
        assert "+ onnxruntime==" in plan or python not in PICKED_BY_UV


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
        assert ".python-versions" in bundle.namelist()
        bundle.extractall(tmp_path / "bundle")
    subprocess.check_call([*node_tool(".bin/mcpb"), "validate", tmp_path / "bundle/manifest.json"])  # noqa: ASYNC221
    manifest = json.loads((ROOT / "packaging/manifest.json").read_text())
    # Claude Desktop reads a semver range, whose bounds have a space between them.
    assert manifest["compatibility"]["runtimes"]["python"] == PROJECT["requires-python"].replace(",", " ")
    assert all(setting["sensitive"] for name, setting in manifest["user_config"].items() if "key" in name)
    config = manifest["server"]["mcp_config"]
    args = [argument.replace("${__dirname}", str(tmp_path / "bundle")) for argument in config["args"]]
    env = os.environ | config["env"] | {"CRITIC_HOME": str(tmp_path / "home")}
    async with Client(StdioServerParameters(command=uv_path(), args=args, env=env)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [tool["name"] for tool in manifest["tools"]]
        assert (await call(client, claims=["6 * 7 = 42"]))["reasoner"] == "assistant"


async def test_the_plugins_server_starts_as_its_manifest_says_and_reads_the_project(tmp_path):
    written = (ROOT / ".mcp.json").read_text().replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT))
    server = json.loads(written.replace("${CLAUDE_PLUGIN_DATA}", str(tmp_path / "data")))["mcpServers"]["critic"]
    (tmp_path / "project").mkdir()
    (tmp_path / "project/notes.md").write_text(opened("Velmora"))
    own = {"CRITIC_HOME": str(tmp_path / "home"), "CLAUDE_PROJECT_DIR": str(tmp_path / "project")}
    started = StdioServerParameters(command=uv_path(), args=server["args"], env=os.environ | server["env"] | own)
    async with Client(started) as client:
        result = await call(client, claims=[opened("Velmora", 1990)], docs=["notes.md"])
    assert [passage["text"] for passage in result["passages"]] == [opened("Velmora")] and result["pending"]
