"""The commands that run a tool: parse, call the engine, print."""

import argparse
import asyncio
import json
import signal
import sys
from pathlib import Path
from typing import Any

from critic_mcp.cli import terminal
from critic_mcp.engine import Caller, Engine
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.requests import Request, VerifyRequest, parse
from critic_mcp.results import Result, VerifyResult
from critic_mcp.settings import Settings
from critic_mcp.sources.files import decode, read_file

_REQUESTS: dict[str, type[Request]] = {"verify": VerifyRequest}


def run_tool(options: argparse.Namespace, settings: Settings) -> int:
    kind = _REQUESTS[options.command]
    arguments: dict[str, Any] = {name: value for name, value in vars(options).items() if name in kind.model_fields}
    file: Path | None = options.file
    if options.claims == ["-"] or not (file or options.claims or options.text or options.resume or sys.stdin.isatty()):
        file, arguments["claims"] = Path("-"), None
    if file:
        if arguments["claims"] or arguments["text"]:
            raise InputError("Give claims, --text or --file, not more than one of them.")
        arguments["text"] = _read(file)
    result = asyncio.run(_call(parse(kind, arguments), options.docs, file, settings))
    if options.json:
        print(json.dumps(result.model_dump(mode="json"), indent=2))
    else:
        terminal.show(result, options.command)
    if result.status == "partial":
        return 2
    if isinstance(result, VerifyResult) and options.strict:
        return 0 if result.claims and result.counts.verified == len(result.claims) else 1
    return 0


def _read(file: Path) -> str:
    piped = file == Path("-")
    name = "standard input" if piped else str(file)
    try:
        text = decode(sys.stdin.buffer.read()) if piped else "\n\n".join(sheet.text for sheet in read_file(file))
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}. Give a text, Markdown, HTML, PDF or DOCX file.") from None
    if not text.strip():
        raise InputError(f"There is nothing to check: {name} is empty. Give claims, or a text with --file.")
    return text


async def _call(request: Request, folders: list[Path], file: Path | None, settings: Settings) -> Result:
    engine, interrupt, loop = Engine(settings), asyncio.Event(), asyncio.get_running_loop()

    def on_signal(number: int, frame: object) -> None:
        """The first Ctrl-C keeps the finished work; a second ends the program at once."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(interrupt.set)

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with terminal.progress() as progress:
            caller = Caller(progress=progress, interrupt=interrupt, folders=folders, checked_file=file)
            return await engine.call(request, caller)
    finally:
        await engine.aclose()
        for number, handler in before.items():
            signal.signal(number, handler)
