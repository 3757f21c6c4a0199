"""Flags of a command that the evidence covers: `brindle serve --prot 80`."""

import re
from collections.abc import Iterator

from critic_mcp.checks.code.libraries import FLAG, Libraries, Library
from critic_mcp.checks.code.usage import Unknown, close_to, misspelling_of

_COMMAND = re.compile(
    r"(?:^|[|;&]|\$\()\s*(?:[$>%] )?(?:\w+=\S* |sudo |npx |uvx |pipx run |(?:uv|poetry) run |python[\d.]* -m )*"
    r"(?P<tool>[A-Za-z][\w-]*)(?P<rest> (?:[^|;&#\"']|\"[^\"]*\"|'[^']*')*)"
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_EVERY_TOOL_HAS = ("--help", "--version")


def commands(line: str) -> Iterator[tuple[str, str]]:
    """Each command that has a long flag, and its arguments."""
    for match in _COMMAND.finditer(line) if "--" in line else ():
        arguments = _QUOTED.sub("''", match["rest"]).split(" -- ")[0]
        if FLAG.search(arguments):
            yield match["tool"], arguments


def in_command(line: str, number: int, libraries: Libraries) -> Iterator[Unknown]:
    for tool, arguments in commands(line):
        library = libraries.get(tool.replace("-", "_")) or libraries.get(tool)
        for flag in FLAG.finditer(arguments) if library else ():
            # After a subcommand and a program, as in `uv run pytest --lf`, the flags may be that program's.
            passed_on = bool(re.match(r" \w\S* [A-Za-z][\w./-]* ", arguments))
            if library and (
                unknown := unknown_flag(flag[0], number, library, certain=library.is_subject and not passed_on)
            ):
                yield unknown


def unknown_flag(flag: str, line: int, library: Library, *, certain: bool) -> Unknown | None:
    plain = flag.replace("--no-", "--")
    # Some frameworks make `--dry-run` from a parameter `dry_run`.
    made = (
        library.modules
        and plain[2:].replace("-", "_") in library.keywords
        and any("typer" in s.text or "fire" in s.text for s in library.texts)
    )
    if not library.flags or flag in _EVERY_TOOL_HAS or {flag, plain} & library.flags or made:
        return None
    suggestion = close_to(flag, library.flags, 0.75) if certain else misspelling_of(flag, library.flags)
    cited = library.where(suggestion) or library.where(flag)
    return Unknown(line, flag, library.name, suggestion, cited) if certain or suggestion else None
