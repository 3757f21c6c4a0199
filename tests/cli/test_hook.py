"""The Claude Code plugin: its manifests, and its Stop hook."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from critic_mcp.requests import Ruling, VerifyRequest
from critic_mcp.results import Claim, VerifyResult
from critic_mcp.settings import Settings
from tests.cli.project import RIGHT, UNKNOWN, WRONG, write
from tests.harness import COMMAND, QUICK_MODEL, ROOT
from tests.standins.base import Status

PLUGIN, MARKETPLACE, SERVERS, HOOKS = (
    json.loads((ROOT / name).read_text())
    for name in (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", ".mcp.json", "hooks/hooks.json")
)


@pytest.fixture
def stop(command, monkeypatch):
    """Gives what the hook answers to a reply, in a project whose notes have the right year."""
    write("notes.md", RIGHT)
    for name, value in (QUICK_MODEL | {"CLAUDE_PROJECT_DIR": str(Path.cwd())}).items():
        monkeypatch.setenv(name, value)

    def run(reply, raw=None, **event):
        sent = raw or json.dumps({"hook_event_name": "Stop", "last_assistant_message": reply, **event}).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        code, output, _ = command("hook")
        assert code == 0
        return json.loads(output or "{}")

    return run


def test_a_contradicted_reply_is_sent_back_with_its_quote_but_never_twice(stop, rig):
    answer = stop(f"{UNKNOWN} {WRONG}")["hookSpecificOutput"]
    feedback = answer["additionalContext"]
    assert answer["hookEventName"] == "Stop" and WRONG in feedback and RIGHT in feedback and UNKNOWN not in feedback
    assert stop(WRONG, stop_hook_active=True) == {} and not rig.web.requests


@pytest.mark.parametrize("reply", [RIGHT, UNKNOWN, "Done.", "", None])
def test_any_other_reply_stands(stop, reply):
    assert stop(reply) == {}


def test_the_feedback_fits_the_hosts_limit(stop):
    Path("notes.md").rename(write("/".join(["folder" * 30] * 6) + "/notes.md", ""))
    reply = "\n\n".join(WRONG.replace("2019", str(1980 + number)) for number in range(30))
    assert 5_000 < len(stop(reply)["hookSpecificOutput"]["additionalContext"]) < 10_000


def test_an_error_of_ours_is_told_to_the_user_and_holds_up_nothing(stop, rig, monkeypatch):
    answers = [stop(WRONG, raw=b"{not json"), stop(WRONG, raw=b"[]")]
    rig.models.fault = lambda seen: Status(401)
    answers.append(stop(WRONG))
    monkeypatch.setenv("CRITIC_MAX_STEPS", "many")
    answers.append(stop(WRONG))
    assert [list(answer) for answer in answers] == [["systemMessage"]] * 4


@pytest.mark.parametrize(
    ("option", "uv", "expected"),
    [
        (None, "exit 2", []),
        ("false", "exit 2", []),
        ("true", "exit 2", ["systemMessage"]),
        ("true", f'shift 7; exec {shlex.join(COMMAND)} "$@"', ["hookSpecificOutput"]),
    ],
    ids=["unset", "off", "uv fails", "on"],
)
def test_the_shipped_hook_is_off_unless_asked_for_and_never_exits_with_2(stop, tmp_path, option, uv, expected):
    write(tmp_path / "bin/uv", f"#!/bin/sh\n{uv}\n").chmod(0o755)
    env = {"CLAUDE_PLUGIN_ROOT": str(ROOT), "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    env |= {"CLAUDE_PLUGIN_OPTION_CHECK_REPLIES": option} if option else {}
    [hook], event = HOOKS["hooks"]["Stop"][0]["hooks"], json.dumps({"last_assistant_message": WRONG})
    done = subprocess.run(
        hook["command"], shell=True, input=event, env=os.environ | env, capture_output=True, text=True
    )
    assert (done.returncode, list(json.loads(done.stdout or "{}"))) == (0, expected)
    assert PLUGIN["userConfig"]["check_replies"]["default"] is False


def test_the_manifests_agree_with_each_other_and_with_claude_codes_rules():
    [listed] = MARKETPLACE["plugins"]
    assert MARKETPLACE["owner"]["name"] and (listed["name"], listed["source"]) == (PLUGIN["name"], "./")
    assert "version" not in PLUGIN | listed  # It would keep every user on the commit that they installed.
    for option in PLUGIN["userConfig"].values():
        assert option["title"] and option["description"] and option["type"] in ("boolean", "directory")
    assert set(re.findall(r"user_config\.(\w+)", json.dumps(SERVERS))) == PLUGIN["userConfig"].keys() - {
        "check_replies"
    }
    settings = Settings.from_environment(SERVERS["mcpServers"]["critic"]["env"] | {"ANTHROPIC_API_KEY": "sk-1"})
    assert (settings.reasoner, settings.roots) == ("assistant", ())


async def test_the_skill_and_its_judge_name_only_what_the_server_has(rig):
    async with rig.client() as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
    skill, agent = (
        (ROOT / name).read_text().split("---\n", 2) for name in ("skills/fact-check/SKILL.md", "agents/judge.md")
    )
    about_skill, about_agent = yaml.safe_load(skill[1]), yaml.safe_load(agent[1])
    assert 0 < len(about_skill["description"]) <= 1536 and f"`{PLUGIN['name']}:{about_agent['name']}`" in skill[2]
    assert {name.removeprefix("mcp__plugin_critic_critic__") for name in about_agent["tools"].split(", ")} <= tools
    fields = {name for model in (Ruling, VerifyRequest, VerifyResult, Claim) for name in model.model_fields}
    named = set(re.findall(r"`(\w+)`", skill[2] + agent[2]))
    assert "verify_claims" in named and named <= tools | fields
