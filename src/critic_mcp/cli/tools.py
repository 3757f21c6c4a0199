"""The commands that run a tool: parse, call the engine, print."""

import argparse
import asyncio
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from critic_mcp.cli import terminal
from critic_mcp.cli.drafts import read_draft
from critic_mcp.cli.interrupts import interruptible
from critic_mcp.documents.formats.registry import read_bytes
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.requests import AnswerRequest, Request, SearchRequest, VerifyRequest, parse
from critic_mcp.results import AnswerResult, Result, VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings
from critic_mcp.view.page import page

_REQUESTS: dict[str, type[Request]] = {"verify": VerifyRequest, "search": SearchRequest, "answer": AnswerRequest}
_PIPE = Path("-")
_FILE_NAME = re.compile(r"[!-~]+\.(?:md|mdx|markdown|txt|rst|html?|pdf|docx)", re.I)


def run_tool(options: argparse.Namespace, settings: Settings) -> int:
    kind = _REQUESTS[options.command]
    fields = kind.model_fields.keys() - {"docs", "file"}  # A tool may name only allowed folders; a command, any.
    arguments: dict[str, Any] = {name: value for name, value in vars(options).items() if name in fields}
    _refuse_paths(arguments.get("claims") or ())
    file: Path | None = getattr(options, "file", None)
    unread = _fill_in_input(options, file, arguments)
    request = parse(kind, arguments)
    if options.html:
        _check_output(options.html, file)
    result = asyncio.run(_call(request, options.docs, file, settings))
    result.warnings[:0] = unread
    if options.json:
        print(json.dumps(result.model_dump(mode="json"), indent=2))
    else:
        terminal.show(result, options.command)
    if options.html:
        try:
            options.html.write_text(page(result, name=file.name if file and file != _PIPE else None), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {options.html}: {error.strerror}. Choose another --html file.") from None
    if result.status == "partial":
        return 2
    if isinstance(result, VerifyResult) and options.strict:
        return 0 if result.claims and result.counts.verified == len(result.claims) else 1
    return int(isinstance(result, AnswerResult) and options.strict and not result.accepted)


def _refuse_paths(claims: Sequence[str]) -> None:
    """`verify docs/*.md` would check the files' names, and pass."""
    for claim in claims:
        if claim != "-" and (os.path.lexists(claim) or _FILE_NAME.fullmatch(claim)):
            raise InputError(f"{claim} is a path, not a claim. To check files, run: critic-mcp check PATH...")


def _fill_in_input(options: argparse.Namespace, file: Path | None, arguments: dict[str, Any]) -> list[str]:
    """Put what a file or standard input holds into `arguments`. Returns warnings of what could not be read."""
    main, prose = ("claims", "text") if options.command == "verify" else ("question", "draft")
    nothing_given = not (file or arguments[main] or arguments.get(prose) or options.resume)
    unread: list[str] = []
    if arguments[main] in ("-", ["-"]) or (nothing_given and not sys.stdin.isatty()):
        arguments[main] = None
        arguments["text" if main == "claims" else main] = _read(_PIPE, options.max_seconds, unread)
    if file:
        if arguments.get("claims") or arguments[prose]:
            raise InputError(f"Give --file or {'claims' if arguments.get('claims') else '--' + prose}, not both.")
        arguments[prose] = _read(file, options.max_seconds, unread)
    return unread


def _check_output(html: Path, checked: Path | None) -> None:
    """Before anything is spent."""
    if html.is_dir() or not html.parent.is_dir():
        raise InputError(f"Cannot write {html}. Give --html a file name in a folder that exists.")
    if checked and html.resolve() == checked.resolve():
        raise InputError("--html would overwrite the file being checked. Choose another name.")


def _read(file: Path, seconds: float | None, unread: list[str]) -> str:
    name = "standard input" if file == _PIPE else str(file)
    if os.path.isdir(file):  # noqa: PTH112  `Path.is_dir` may raise.
        raise InputError(f"{name} is a folder. To check its files, run: critic-mcp check PATH...")
    try:
        if file == _PIPE:
            document = read_bytes(sys.stdin.buffer.read(), "", with_links=True)
        else:
            document = read_draft(file, seconds)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}. Correct that, or give the text as an argument.") from None
    if not document.text.strip():
        raise InputError(f"There is nothing to check: {name} is empty. Give the text as an argument, or with --file.")
    unread += document.notices(name)
    return document.text


async def _call(request: Request, folders: list[Path], file: Path | None, settings: Settings) -> Result:
    engine = Engine(settings)
    with interruptible() as interrupt:
        try:
            with terminal.progress() as progress:
                caller = Caller(progress=progress, interrupt=interrupt, folders=folders, checked_file=file)
                return await engine.call(request, caller)
        finally:
            await engine.aclose()
