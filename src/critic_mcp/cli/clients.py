"""`critic-mcp config`: a configuration that works in a client with no shell and no PATH."""

import argparse
import json
import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from critic_mcp.cli.writing import write_atomically
from critic_mcp.errors import InputError
from critic_mcp.settings import CATALOGUES

_KEYS = ("SCAVIO_API_KEY", "ANTHROPIC_API_KEY")
_SECRETS = (*_KEYS, "OPENAI_API_KEY", "CRITIC_TOKEN", "CRITIC_REDIS_URL")
_VENDORS = ("SCAVIO", "ANTHROPIC", "OPENAI", "WIKIPEDIA", *CATALOGUES)
_CARRIED = ("CRITIC_", *(f"{vendor.upper()}_BASE_URL" for vendor in _VENDORS), "HF_HOME", "HF_HUB_CACHE")
_PATHS = ("CRITIC_DOCS", "CRITIC_ROOTS", "CRITIC_HOME")
_PROJECT_FILES = {"claude-code": ".mcp.json", "cursor": ".cursor/mcp.json", "vscode": ".vscode/mcp.json"}
_WORKSPACES = {"cursor": "${workspaceFolder}", "vscode": "${workspaceFolder}"}
"""Claude Code tells the server its project by itself, in CLAUDE_PROJECT_DIR."""


def run(options: argparse.Namespace) -> int:
    for folder in options.folder:
        if not folder.expanduser().is_dir():
            raise InputError(f"{folder} is not a folder. Give --folder one that exists.")
    file, printed = _file_of(options.client), configuration(options.client, os.environ, options.folder)
    [(section, servers)] = printed.items()
    if options.install:
        print(_install(file, section, servers["critic"]), "Restart the client.")
    else:
        print(json.dumps(printed, indent=2))
        print(f"Merge this into {file}, or run this again with --install. Then restart the client.", file=sys.stderr)
    print(_advice(servers["critic"]["env"]), file=sys.stderr)
    return 0


def configuration(client: str, environment: Mapping[str, str], folders: Sequence[Path] = ()) -> dict[str, Any]:
    """The client's entry for this server, with the settings in force (a client passes on none) and blank keys."""
    env = dict.fromkeys((*_KEYS, "CRITIC_DOCS", "CRITIC_ROOTS"), "") | _carried(environment)
    env["CRITIC_ROOTS"] = _path_list(_WORKSPACES.get(client, ""), env["CRITIC_ROOTS"], *map(_absolute, folders))
    if "CRITIC_REASONER" not in env and not environment.get("ANTHROPIC_API_KEY", "").strip():
        env["CRITIC_REASONER"] = "assistant"
    if env.get("CRITIC_REASONER") == "openai":
        env["OPENAI_API_KEY"] = ""
    command, *args = _command()
    server = {"command": command, "args": args, "env": env}
    if client == "vscode":
        return {"servers": {"critic": {"type": "stdio", **server}}}
    return {"mcpServers": {"critic": server}}


def _carried(environment: Mapping[str, str]) -> dict[str, str]:
    """Our settings, with absolute paths, and without any that holds a key or a password."""
    return {
        name: _path_list(*map(_absolute, filter(None, value.split(os.pathsep)))) if name in _PATHS else value
        for name, value in sorted(environment.items())
        if value and name.startswith(_CARRIED) and name not in _SECRETS and "@" not in value.partition("://")[2]
    }


def _absolute(path: str | Path) -> str:
    return str(Path(path).expanduser().resolve())


def _path_list(*lists: str) -> str:
    """Lists of paths as one, with each path once."""
    return os.pathsep.join(dict.fromkeys(filter(None, os.pathsep.join(lists).split(os.pathsep))))


def _command() -> list[str]:
    """This interpreter, unless it lives in the cache of `uvx`, which may delete it."""
    source = json.loads(distribution("critic-mcp").read_text("direct_url.json") or "{}")
    uv = os.environ.get("UV") or shutil.which("uv")
    if uv and source and any(part.startswith("archive-v") for part in Path(sys.prefix).parts):
        address = f"git+{source['url']}@{source['vcs_info']['commit_id']}" if "vcs_info" in source else source["url"]
        # uv ignores the upper bound of `requires-python`, and may pick a Python that has no wheels.
        return [_absolute(uv), "tool", "run", "--python", "3.13", "--from", address, "critic-mcp"]
    return [sys.executable, "-m", "critic_mcp"]


def _file_of(client: str) -> Path:
    folders = {"darwin": "~/Library/Application Support", "win32": os.environ.get("APPDATA")}
    folder = folders.get(sys.platform, os.environ.get("XDG_CONFIG_HOME")) or "~/.config"
    return Path(_PROJECT_FILES.get(client, f"{folder}/Claude/claude_desktop_config.json")).expanduser()


def _install(file: Path, section: str, server: dict[str, Any]) -> str:
    """Merge `server` into the client's file, and say what was done. Settings made there are kept, in `server` too."""
    try:
        before = file.read_bytes() if file.exists() else b""
        whole = json.loads(before.strip() or "{}")
        entry = whole.setdefault(section, {}).setdefault("critic", {})
        server["env"] = _over_earlier(entry["env"], server["env"]) if entry.get("env") else server["env"]
        if entry == entry | server:
            return f"{file} is already set up."
        entry |= server
        file.parent.mkdir(parents=True, exist_ok=True)
        backup = shutil.copy2(file, f"{file}.{time.time_ns() // 10**6}.bak") if before else None
        write_atomically(file, f"{json.dumps(whole, indent=2, ensure_ascii=False)}\n".encode())
    except (OSError, ValueError, AttributeError, TypeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It has comments, or is not a configuration in JSON"
        raise InputError(f"{file} is unchanged. {cause}. Leave out --install, and merge the output by hand.") from None
    return f"Added critic to {file}." + (f" The old file is kept as {backup}." if backup else "")


def _over_earlier(earlier: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """The new settings over the earlier ones, whose keys, folders and choice of judge stay."""
    if "CRITIC_REASONER" not in os.environ:
        new = new | {"CRITIC_REASONER": ""}
    merged = new | earlier | {name: value for name, value in new.items() if value}
    return merged | {"CRITIC_ROOTS": _path_list(earlier.get("CRITIC_ROOTS", ""), new["CRITIC_ROOTS"])}


def _advice(env: Mapping[str, str]) -> str:
    judge = "Fill in ANTHROPIC_API_KEY to have Claude judge."
    if env.get("CRITIC_REASONER") == "assistant":
        judge = (
            "Your assistant judges the evidence, so no model is downloaded. For an independent judge, empty "
            "CRITIC_REASONER: Claude then judges if you fill in ANTHROPIC_API_KEY, and local models if you do not."
        )
    return (
        "Name files in chat from your IDE's workspace, or from a folder given with --folder. Without files, claims are "
        f"looked up in Wikipedia, or on the web if you fill in SCAVIO_API_KEY.\n{judge}"
    )
