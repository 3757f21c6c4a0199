"""The commands that run a tool: parse, call the engine, print."""

import argparse
import asyncio
import json
import signal
import sys
from pathlib import Path
from typing import Any

from critic_mcp.cli import terminal
from critic_mcp.documents.formats.files import read_bytes, read_file
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.requests import AnswerRequest, Request, SearchRequest, VerifyRequest, parse
from critic_mcp.results import AnswerResult, Result, VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings
from critic_mcp.view.page import page

_REQUESTS: dict[str, type[Request]] = {"verify": VerifyRequest, "search": SearchRequest, "answer": AnswerRequest}


def run_tool(options: argparse.Namespace, settings: Settings) -> int:
    kind = _REQUESTS[options.command]
    arguments: dict[str, Any] = {name: value for name, value in vars(options).items() if name in kind.model_fields}
    file = _fill_in_input(options, arguments)
    request = parse(kind, arguments)
    if options.html:
        _check_output(options.html, file)
    result, text = asyncio.run(_call(request, options.docs, file, settings))
    if options.json:
        print(json.dumps(result.model_dump(mode="json"), indent=2))
    else:
        terminal.show(result, options.command)
    if options.html:
        try:
            options.html.write_text(page(result, text), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {options.html}: {error.strerror}. Choose another --html file.") from None
    if result.status == "partial":
        return 2
    if isinstance(result, VerifyResult) and options.strict:
        return 0 if result.claims and result.counts.verified == len(result.claims) else 1
    return int(isinstance(result, AnswerResult) and options.strict and not result.accepted)


def _fill_in_input(options: argparse.Namespace, arguments: dict[str, Any]) -> Path | None:
    """Put what a file or standard input holds into `arguments`. Returns the file being checked."""
    file: Path | None = getattr(options, "file", None)
    main, prose = ("claims", "text") if options.command == "verify" else ("question", "draft")
    nothing_given = not (file or arguments[main] or arguments.get(prose) or options.resume)
    if arguments[main] in ("-", ["-"]) or (nothing_given and not sys.stdin.isatty()):
        arguments[main] = None
        arguments["text" if main == "claims" else main] = _read(Path("-"))
    if file:
        if arguments.get("claims") or arguments[prose]:
            raise InputError(f"Give --file or {'claims' if arguments.get('claims') else '--' + prose}, not both.")
        arguments[prose] = _read(file)
    return file


def _check_output(html: Path, checked: Path | None) -> None:
    """Before anything is spent."""
    if html.is_dir() or not html.parent.is_dir():
        raise InputError(f"Cannot write {html}. Give --html a file name in a folder that exists.")
    if checked and html.resolve() == checked.resolve():
        raise InputError("--html would overwrite the file being checked. Choose another name.")


def _read(file: Path) -> str:
    piped = file == Path("-")
    name = "standard input" if piped else str(file)
    try:
        sheets = read_bytes(sys.stdin.buffer.read(), "", with_links=True) if piped else read_file(file, with_links=True)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}. Give a text, Markdown, HTML, PDF or DOCX file.") from None
    text = "\n\n".join(sheet.text for sheet in sheets)
    if not text.strip():
        raise InputError(f"There is nothing to check: {name} is empty. Give the text as an argument, or with --file.")
    return text


async def _call(
    request: Request, folders: list[Path], file: Path | None, settings: Settings
) -> tuple[Result, str | None]:
    engine, interrupt, loop = Engine(settings), asyncio.Event(), asyncio.get_running_loop()

    def on_signal(number: int, frame: object) -> None:
        """The first Ctrl-C keeps the finished work; a second ends the program at once."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(interrupt.set)

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with terminal.progress() as progress:
            caller = Caller(progress=progress, interrupt=interrupt, folders=folders, checked_file=file)
            return await engine.call(request, caller), await engine.checked_text(request, caller)
    finally:
        await engine.aclose()
        for number, handler in before.items():
            signal.signal(number, handler)
