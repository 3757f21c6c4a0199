"""`critic-mcp config`: a configuration that works in a client with no shell and no PATH."""

import json
import os
import sys
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from shutil import which
from typing import Any

from critic_mcp.cli.arguments import CLIENTS

_KEYS = ("SCAVIO_API_KEY", "ANTHROPIC_API_KEY")
_SECRETS = (*_KEYS, "OPENAI_API_KEY", "CRITIC_TOKEN", "CRITIC_REDIS_URL")
_ADDRESSES = tuple(f"{vendor}_BASE_URL" for vendor in ("SCAVIO", "ANTHROPIC", "OPENAI", "WIKIPEDIA"))
_CARRIED = ("CRITIC_", *_ADDRESSES, "HF_HOME", "HF_HUB_CACHE")
_DESKTOP_FOLDERS = {"darwin": "~/Library/Application Support/Claude/", "win32": "%APPDATA%\\Claude\\"}


def configuration(client: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """Settings in force are carried over, since a client passes on none. Keys are left blank, never printed."""
    env = dict.fromkeys((*_KEYS, "CRITIC_DOCS"), "")
    for name, value in sorted(environment.items()):
        if value and name.startswith(_CARRIED) and name not in _SECRETS and "@" not in value.partition("://")[2]:
            is_path = name in ("CRITIC_DOCS", "CRITIC_HOME")
            env[name] = (
                os.pathsep.join(_absolute(path) for path in value.split(os.pathsep) if path) if is_path else value
            )
    if "CRITIC_REASONER" not in env and not environment.get("ANTHROPIC_API_KEY", "").strip():
        env["CRITIC_REASONER"] = "assistant"
    if env.get("CRITIC_REASONER") == "openai":
        env["OPENAI_API_KEY"] = ""
    command, *args = _command()
    server = {"command": command, "args": args, "env": env}
    if client == "vscode":
        return {"servers": {"critic": {"type": "stdio", **server}}}
    return {"mcpServers": {"critic": server}}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _command() -> list[str]:
    """This interpreter, unless it lives in the cache of `uvx`, which may delete it."""
    source = json.loads(distribution("critic-mcp").read_text("direct_url.json") or "{}")
    uv = os.environ.get("UV") or which("uv")
    if uv and source and any(part.startswith("archive-v") for part in Path(sys.prefix).parts):
        address = f"git+{source['url']}@{source['vcs_info']['commit_id']}" if "vcs_info" in source else source["url"]
        return [_absolute(uv), "tool", "run", "--from", address, "critic-mcp"]
    return [sys.executable, "-m", "critic_mcp"]


def print_configuration(client: str) -> int:
    printed = configuration(client, os.environ)
    print(json.dumps(printed, indent=2))
    place = CLIENTS[client].format(folder=_DESKTOP_FOLDERS.get(sys.platform, "~/.config/Claude/"))
    [servers] = printed.values()
    judge = "Fill in ANTHROPIC_API_KEY to have Claude judge."
    if servers["critic"]["env"].get("CRITIC_REASONER") == "assistant":
        judge = (
            "Your assistant judges the evidence, so no model is downloaded. For an independent judge, empty "
            "CRITIC_REASONER: Claude then judges if you fill in ANTHROPIC_API_KEY, and local models if you do not."
        )
    print(
        f"Merge this into {place}, then restart the client.\n"
        "Fill in SCAVIO_API_KEY for web search and CRITIC_DOCS for your own files. With neither, claims are looked "
        f"up in Wikipedia.\n{judge}",
        file=sys.stderr,
    )
    return 0
