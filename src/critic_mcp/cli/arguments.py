"""The command line's grammar."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from critic_mcp import __version__
from critic_mcp.requests import Recency, SourceChoice

CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
Group = Literal["claims", "arithmetic", "code", "references"]
FailOn = Literal["contradicted", "unverified"]
Format = Literal["text", "json", "sarif", "github"]
DEFAULT_GROUPS: list[Group] = ["claims", "arithmetic", "code"]


def parse_command(arguments: Sequence[str] | None) -> argparse.Namespace:
    grammar = parser()
    options, rest = grammar.parse_known_args(arguments)
    # argparse stops collecting at the first flag, but `check a.md --fix b.md` is plain enough.
    if options.command == "check" and not any(word.startswith("-") for word in rest):
        options.paths += map(Path, rest)
    elif rest:
        grammar.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="critic-mcp",
        description="Check claims against the web or your documents. With no command, serve MCP over stdio.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"critic-mcp {__version__}")
    top.set_defaults(module="serve", http=False, host=None, port=None)
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        """`module` is the one of this package whose `run` carries the command out."""
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(module=module)
        return added

    serve = command("serve", "serve", "Serve MCP over stdio or HTTP.")
    serve.add_argument("--http", action="store_true", help="serve Streamable HTTP at /mcp")
    serve.add_argument("--host", help="default 127.0.0.1; any other machine's access needs a token")
    serve.add_argument("--port", type=int, help="default 8000")

    verify = command("verify", "tools", "Check claims, a file, or standard input.")
    verify.add_argument("claims", nargs="*", metavar="CLAIM")
    verify.add_argument("--file", type=Path, action=_Once, help="one file to check; - is standard input")
    verify.add_argument("--text", action=_Once, help="a text to check")
    verify.add_argument("--strict", action="store_true", help="exit 1 unless there are claims and all are verified")
    _add_references(verify)
    _add_shared(verify)

    summary = "Check files and folders, with a line and column for each problem. Made for CI."
    _add_check(command("check", "check.command", summary))

    search = command("search", "tools", "Answer a question from evidence.")
    search.add_argument("question", nargs="?", metavar="QUESTION", help="- is standard input")
    _add_shared(search)

    answer = command("answer", "tools", "Write or check an answer, and revise it until a critic accepts it.")
    answer.add_argument("question", nargs="?", metavar="QUESTION", help="- is standard input")
    answer.add_argument("--draft", metavar="TEXT", help="your own answer")
    answer.add_argument("--file", type=Path, action=_Once, help="a file with your own answer; - is standard input")
    answer.add_argument("--criteria", action="append", metavar="TEXT", help="what the answer must meet; repeatable")
    answer.add_argument("--max-iterations", type=int, metavar="N")
    answer.add_argument("--strict", action="store_true", help="exit 1 unless the answer is accepted")
    _add_shared(answer)

    doctor = command("doctor", "doctor", "Check the set-up with free calls.")
    doctor.add_argument("--language", action="append", metavar="CODE", help="download this language's local models")
    config = command("config", "clients", "Print a client's configuration, or install it.")
    config.add_argument("client", choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
    config.add_argument("--install", action="store_true", help="merge it into the client's file, keeping a backup")
    config.add_argument(
        "--folder", type=Path, action="append", default=[], help="a folder whose files may be named in chat; repeatable"
    )
    command("hook", "hook", "Check the reply that Claude Code's Stop hook puts on standard input.")

    token = command("token", "tokens", "Manage the named tokens in CRITIC_TOKENS_FILE.")
    actions = token.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="make a token and print it, once")
    add.add_argument("name")
    add.add_argument("--daily-searches", type=int, metavar="N")
    add.add_argument("--daily-usd", metavar="USD")
    actions.add_parser("remove", help="revoke a token").add_argument("name")
    actions.add_parser("list", help="show names, limits and today's spend")
    return top


def _add_check(command: argparse.ArgumentParser) -> None:
    command.epilog = (
        "Settings also come from [tool.critic-mcp] in pyproject.toml. Caps are for the whole run. "
        "Exit code 0: clean; 1: findings; 2: an error or a partial check."
    )
    add = command.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files and folders; default: the current folder")
    groups = f"of {', '.join(get_args(Group))}; default {','.join(DEFAULT_GROUPS)}"
    add("--select", action="extend", type=_comma_separated, metavar="A,B", help=f"groups of rules to run, {groups}")
    add("--ignore", action="extend", type=_comma_separated, metavar="A,B", help="groups of rules to leave out")
    add("--since", metavar="REF", help="report only what the changes since this git commit or branch caused")
    _add_references(command)
    add("--fail-on", choices=get_args(FailOn), help="unverified also reports claims that no source backs")
    add("--format", choices=get_args(Format), help="default text")
    add("--baseline", type=Path, metavar="FILE", help="findings to accept, so that only new ones fail")
    action = command.add_mutually_exclusive_group().add_argument
    action("--update-baseline", action="store_true", help="write this run's findings to the baseline")
    action("--diff", action="store_true", help="print the safe edits as a patch, and change nothing")
    action("--fix", action="store_true", help="make the safe edits in text and Markdown files")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="skip files, as in .gitignore; repeatable")
    add("--force-exclude", action="store_true", help="skip a named file that the settings exclude or leave out")
    add("--config", type=Path, metavar="FILE", help="a TOML file to use instead of the nearest pyproject.toml")
    add("--no-cache", action="store_true", help="neither use nor keep earlier results")
    _add_sources_and_caps(command)


def _add_references(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--references", action=argparse.BooleanOptionalAction, help="look the cited works up in public catalogues"
    )


def _add_shared(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    command.add_argument("--html", type=Path, metavar="FILE", help="also write the report as a page to share")
    _add_sources_and_caps(command)
    command.add_argument("--resume", metavar="RUN_ID", help="go on from a partial result")


def _add_sources_and_caps(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--docs", type=Path, action="append", default=[], metavar="PATH", help="evidence: a file or folder; repeatable")
    add("--context", metavar="TEXT", help="background, never evidence")
    add("--sources", choices=get_args(SourceChoice))
    add("--allowed-domains", action="extend", type=_comma_separated, metavar="A,B")
    add("--blocked-domains", action="extend", type=_comma_separated, metavar="A,B")
    add("--language", metavar="CODE")
    add("--country", metavar="CODE")
    add("--recency", choices=get_args(Recency))
    for cap in ("searches", "reads", "steps"):
        add(f"--max-{cap}", type=int, metavar="N")
    add("--max-seconds", type=float, metavar="S", help="there is no deadline without it")
    add("--max-cost-usd", type=float, metavar="USD")


class _Once(argparse.Action):
    """Refuses a second value, where argparse would drop the first without a word."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            fix = "For several files, run: critic-mcp check PATH..." if self.dest == "file" else "Join the texts."
            parser.exit(2, f"critic-mcp: --{self.dest} can be given only once. {fix}\n")
        setattr(namespace, self.dest, values)


def _comma_separated(value: str) -> list[str]:
    return [item.strip() for item in value.split(",")]
