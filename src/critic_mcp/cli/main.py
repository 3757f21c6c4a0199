"""The `critic-mcp` command. Each command imports only what it needs, so that the server starts quickly."""

import argparse
import asyncio
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from critic_mcp.cli.arguments import parse
from critic_mcp.documents.escaping import one_line
from critic_mcp.errors import CriticError, InputError, SetupError
from critic_mcp.settings import Settings


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # A long text makes millions of small objects, and sweeping them took half of its time.
    gc.set_threshold(50_000, 20, 100)
    options = parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code = _dispatch(options)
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


def _dispatch(options: argparse.Namespace) -> int:
    if options.command in (None, "serve"):
        return _serve(options)
    if options.command == "config":
        from critic_mcp.cli.clients import print_configuration

        return print_configuration(options.client)
    if options.command == "token":
        from critic_mcp.cli.tokens import run_token

        return run_token(options, Settings.from_environment())
    if options.command == "doctor":
        from critic_mcp.cli.doctor import run_doctor

        return run_doctor(["en", *(options.language or ())])
    settings = Settings.from_environment()
    if options.command == "check":
        from critic_mcp.cli.check.command import run_check

        return run_check(options, settings)
    from critic_mcp.cli.tools import run_tool

    return run_tool(options, settings)


def _serve(options: argparse.Namespace) -> int:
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
