"""The `critic-mcp` command. Each command imports only what it needs, so that the server starts quickly."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from critic_mcp.cli.arguments import parse_command
from critic_mcp.documents.escaping import one_line
from critic_mcp.errors import CriticError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # A long text makes millions of small objects, and sweeping them took half of its time.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)  # Sweeping the libraries' objects on the way out took a fifth of a short command.
    options = parse_command(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code = import_module(f"{__package__}.{options.module}").run(options)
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
