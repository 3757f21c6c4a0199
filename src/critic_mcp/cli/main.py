"""The `critic-mcp` command. Each command imports only what it needs, so that the server starts quickly."""

import argparse
import asyncio
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from critic_mcp.cli.arguments import parse_command
from critic_mcp.documents.escaping import one_line
from critic_mcp.errors import CriticError, InputError, SetupError
from critic_mcp.settings import Settings

_MODULES = {
    **dict.fromkeys(("verify", "search", "answer"), "tools"),
    "check": "check.command",
    "config": "clients",
    "doctor": "doctor",
    "hook": "hook",
    "token": "tokens",
}
"""The module whose `run` carries out each command but `serve`."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # A long text makes millions of small objects, and sweeping them took half of its time.
    gc.set_threshold(50_000, 20, 100)
    options = parse_command(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    module = _MODULES.get(options.command)
    try:
        code = _start_server(options) if module is None else import_module(f"{__package__}.{module}").run(options)
        sys.stdout.flush()
    except CriticError as error:
        print(f"critic-mcp: {one_line(str(error))}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    sys.exit(code)


def _start_server(options: argparse.Namespace) -> int:
    calls = logging.getLogger("critic_mcp.calls")
    calls.addHandler(logging.StreamHandler())
    calls.setLevel(logging.INFO)
    calls.propagate = False
    if options.http:
        from critic_mcp.server.http import serve_http

        serve_http(
            Settings.from_environment(), options.host or "127.0.0.1", 8000 if options.port is None else options.port
        )
        return 0
    if options.host or options.port is not None:
        raise InputError("--host and --port are for HTTP. Add --http, or leave them out.")
    from critic_mcp.server.app import CriticServer
    from critic_mcp.server.stdio import serve_stdio

    settings: Settings | SetupError
    try:
        settings = Settings.from_environment()
    except SetupError as error:
        print(f"critic-mcp: {one_line(str(error))}", file=sys.stderr)
        settings = error
    asyncio.run(serve_stdio(CriticServer(settings)))
    return 0
