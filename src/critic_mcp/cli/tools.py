"""The commands that run a tool: parse, call the engine, print."""

import argparse
import asyncio
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from critic_mcp.cli import terminal
from critic_mcp.cli.check.draft import READING_SECONDS
from critic_mcp.cli.running import call_engine
from critic_mcp.documents.formats.registry import read_bytes
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.requests import AnswerRequest, Request, SearchRequest, VerifyRequest, parse
from critic_mcp.results import AnswerResult, Result, VerifyResult
from critic_mcp.settings import Settings
from critic_mcp.sources.library.worker import read_within
from critic_mcp.view.page import is_report, page
from critic_mcp.view.resuming import resume_command

_REQUESTS: dict[str, type[Request]] = {"verify": VerifyRequest, "search": SearchRequest, "answer": AnswerRequest}
_PIPE = Path("-")
_FILE_NAME = re.compile(r"[!-~]+\.(?:md|mdx|markdown|txt|rst|html?|pdf|docx)", re.I)


def run(options: argparse.Namespace) -> int:
    settings, file, unread = Settings.from_environment(), getattr(options, "file", None), list[str]()
    request = parse(_REQUESTS[options.command], _arguments(options, file, unread))
    if options.html:
        _check_output(options.html, [*filter(None, [file]), *options.docs, *settings.docs], bool(options.resume))
    result = asyncio.run(call_engine(request, options.docs, file, settings))
    result.warnings[:0] = unread
    command = resume_command(result, options.html)
    if options.json:
        print(json.dumps(result.model_dump(mode="json"), indent=2))
    else:
        terminal.show(result, command)
    if options.html:
        _write_page(options.html, page(result, None if file in (None, _PIPE) else file.name, command))
    return 2 if result.status == "partial" else int(getattr(options, "strict", False) and not _passes(result))


def _passes(result: Result) -> bool:
    """Whether --strict is met: the answer is accepted, or there are claims and none, nor a reference, is at fault."""
    if not isinstance(result, VerifyResult):
        return isinstance(result, AnswerResult) and result.accepted
    states = {claim.verdict for claim in result.claims} | {entry.status for entry in result.references} - {"unchecked"}
    return bool(states) and states <= {"verified", "found"}


def _refuse_paths(arguments: dict[str, Any]) -> None:
    """Raises `InputError` for a path given as words: `verify docs/*.md` would check the files' names, and pass."""
    for words in filter(None, (*arguments.get("claims", ()), arguments.get("text"), arguments.get("draft"))):
        if words != "-" and (os.path.lexists(words) or _FILE_NAME.fullmatch(words)):
            raise InputError(f"{words} is a path, not a text. Use --file, or for several: critic-mcp check PATH...")


def _arguments(options: argparse.Namespace, file: Path | None, unread: list[str]) -> dict[str, Any]:
    """The tool's arguments, with what `file` or standard input holds. `unread` gets warnings of what was not read."""
    fields = _REQUESTS[options.command].model_fields.keys() - {"docs", "file"}
    arguments = {name: value for name, value in vars(options).items() if name in fields}
    _refuse_paths(arguments)
    main, prose, piped = ("claims", "text", "text") if "claims" in fields else ("question", "draft", "question")
    nothing_given = not any((file, arguments[main], arguments.get(prose), options.resume))
    if arguments[main] in ("-", ["-"]) or (nothing_given and not sys.stdin.isatty()):
        arguments |= {main: None} | {piped: _input_text(_PIPE, options.max_seconds, unread)}
    return arguments | _from_file(file, arguments, prose, unread) if file else arguments


def _from_file(file: Path, arguments: dict[str, Any], prose: str, unread: list[str]) -> dict[str, Any]:
    """The argument that `--file` stands for. `prose` names the one that takes a whole text."""
    if arguments.get("claims") or arguments[prose]:
        raise InputError(f"Give --file or {'claims' if arguments.get('claims') else '--' + prose}, not both.")
    if prose == "text" and os.path.isfile(file):  # noqa: PTH113  The engine then gives each claim its line or page.
        return {"file": str(file)}
    return {prose: _input_text(file, arguments["max_seconds"], unread)}


def _check_output(html: Path, inputs: list[Path], resumed: bool) -> None:
    """Raises `InputError`, before anything is spent, if the page cannot be written or might replace an input."""
    if html.is_dir() or not html.parent.is_dir():
        raise InputError(f"Cannot write {html}. Give --html a file name in a folder that exists.")
    if html.is_file() and html.stat().st_size and _may_be_read(html, list(filter(os.path.exists, inputs)), resumed):
        raise InputError(f"--html would overwrite {html}, which this run may read. Choose another name.")


def _may_be_read(file: Path, inputs: list[Path], resumed: bool) -> bool:
    """Whether the file is an input, or may be among the sources and is no earlier report."""
    if any(map(file.samefile, inputs)) or os.path.samestat(file.stat(), os.fstat(0)):
        return True
    in_folder = any(path.samefile(folder) for path in inputs for folder in file.resolve().parents)
    # A hard link may be a source under another name, and a resumed run does not name its inputs again.
    return (in_folder or resumed or file.stat().st_nlink > 1) and not is_report(file)


def _write_page(html: Path, content: str) -> None:
    try:
        html.write_text(content, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {html}: {error.strerror}. Choose another --html file.") from None


def _input_text(file: Path, seconds: float | None, unread: list[str]) -> str:
    name = "standard input" if file == _PIPE else str(file)
    if os.path.isdir(file):  # noqa: PTH112  `Path.is_dir` may raise.
        raise InputError(f"{name} is a folder. To check its files, run: critic-mcp check PATH...")
    try:
        if file == _PIPE:
            document = read_bytes(sys.stdin.buffer.read(), "", with_links=True)
        else:
            document = read_within(file, max(seconds or READING_SECONDS, 1), with_links=True)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}. Correct that, or give the text as an argument.") from None
    if not document.text.strip():
        raise InputError(f"There is nothing to check: {name} is empty. Give the text as an argument, or with --file.")
    unread += document.notices(name)
    return document.text
