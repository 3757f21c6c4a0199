"""The manual's examples run, and its tables are complete."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from critic_mcp.requests import AnswerRequest, VerifyRequest
from tests.harness import COMMAND, ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
MANUAL = "\n".join(PAGES.values())
SESSIONS = [
    example.partition("\n")
    for block in re.findall(r"```console\n(.*?)```", MANUAL, re.S)
    for example in block.split("$ critic-mcp ")[1:]
]


def run(command, tmp_path):
    env = os.environ | {"CRITIC_HOME": str(tmp_path), "PYTHONUTF8": "1"}
    return subprocess.check_output(command, cwd=ROOT, env=env, encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "_", "shown"),
    [pytest.param(*one, id=one[0][:30], marks=[pytest.mark.extra] * one[0].startswith("answer")) for one in SESSIONS],
)
def test_a_command_prints_what_the_manual_shows(local_models, tmp_path, command, _, shown):
    output = run([*COMMAND, *shlex.split(command)], tmp_path)
    assert [line for line in shown.splitlines() if line not in output] == []


def test_the_python_example_runs(local_models, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
    assert run([sys.executable, "-c", example], tmp_path) == ""


def test_every_setting_and_argument_is_documented():
    settings = re.findall(r'"(CRITIC_[A-Z_]+)"', (ROOT / "src/critic_mcp/settings.py").read_text())
    assert [
        name
        for name in (*settings, *AnswerRequest.model_fields, *VerifyRequest.model_fields)
        if f"`{name}`" not in MANUAL
    ] == []


def test_the_manual_names_nothing_that_the_project_lacks(tmp_path):
    assert re.search(r"\d\d files", run([*COMMAND, "check", "--select", "code"], tmp_path))
