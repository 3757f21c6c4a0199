"""`critic-mcp serve`, which is also what the bare command does."""

import argparse
import asyncio
import logging
import sys

from critic_mcp.documents.escaping import one_line
from critic_mcp.errors import InputError, SetupError
from critic_mcp.server.app import CriticServer
from critic_mcp.server.stdio import serve_stdio
from critic_mcp.settings import Settings


def run(options: argparse.Namespace) -> int:
    calls = logging.getLogger("critic_mcp.calls")
    calls.addHandler(logging.StreamHandler())
    calls.setLevel(logging.INFO)
    calls.propagate = False
    if options.http:
        from critic_mcp.server.http import serve_http

        port = 8000 if options.port is None else options.port
        serve_http(Settings.from_environment(), options.host or "127.0.0.1", port)
    elif options.host or options.port is not None:
        raise InputError("--host and --port are for HTTP. Add --http, or leave them out.")
    else:
        asyncio.run(serve_stdio(CriticServer(_settings_or_fault())))
    return 0


def _settings_or_fault() -> Settings | SetupError:
    """A client hides what a server prints as it exits. So it starts all the same, and each call names the fault."""
    try:
        return Settings.from_environment()
    except SetupError as error:
        print(f"critic-mcp: {one_line(str(error))}", file=sys.stderr)
        return error
