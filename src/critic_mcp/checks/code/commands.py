"""A project's subcommands and flags, as argparse, click and typer declare them, and the shell lines that use them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from critic_mcp.checks.code.codebase import FLAG, Certainty, Codebase, Owner, parse_python
from critic_mcp.checks.code.problems import Problem

OPTION = re.compile(rf"{FLAG.pattern}|(?<![\w-])-[A-Za-z](?![\w-])")
_PARSER = re.compile(r"add_argument\(|add_parser\(|\.(?:command|group|option)\b|\b[Tt]yper\b")
_ADDS_FLAG = re.compile(r"add_argument|\w*[oO]ption")
_SWITCH = re.compile(r"is_flag=True|count=True|action='(?:store_true|store_false|count)'")
_PASSES_ON = re.compile(r"ignore_unknown_options|allow_extra_args|REMAINDER|allow_interspersed_args")
_COMMAND = re.compile(
    r"(?:^|[|;&]|\$\()[ \t]*(?:\(\S+\) )?(?:\S*[$>%] +|[Uu]sage: +)?"
    r"(?:\w+=\S* +|(?:sudo|time|npx|uvx|(?:uv|poetry|pipx|pdm) run|py(?:thon[\d.]*)?(?: -m)?) +)*"
    r"(?:\./(?=\w+\.py))?(?P<program>[A-Za-z][\w-]*)(?:\.py|\.cli)?"
    r"(?P<rest>(?: (?:\\\r?\n|\"[^\"]*\"|'[^']*'|[^|;&#\"'\n)`])*)?)(?![^\s|;&#)])",
    re.M,
)
_SUBCOMMAND = re.compile(r"(?!(?:(?:sub)?command|cmd|options|help)$)[a-z][a-z\d_-]+")
_WORD = re.compile(r"(?:\"[^\"]*\"|'[^']*'|[^\s\\\[]|\[(?!-))+")


class Commands:
    """Subcommands are kept by name alone, and a flag that cannot be tied to one counts for all."""

    def __init__(self, code: Codebase, files: list[Path], programs: Mapping[str, Certainty]) -> None:
        self._code, self.programs = code, programs
        self._flags: dict[str, set[str]] = defaultdict(set, {"": {"--help", "-h", "--version"}})
        self._groups: dict[str, Certainty] = {}
        """The commands that have commands. One of a class of its own may run a default one, and take its flags."""
        self._open: set[str] = set()
        """The commands that may take flags which the source does not spell out."""
        self._switches: set[str] = set()
        """The flags that are known to take no value."""
        self._computes_commands = False
        self._has_parser = False
        self._is_typer = any(re.search(r"(?m)^(?:import|from) typer\b", code.texts[file]) for file in files)
        self.defaults: list[tuple[str, str, Path, str, int]] = []
        """Each flag that has a default, with its subcommand, and the default's file, source and line."""
        for file in files:
            if _PARSER.search(code.texts[file]) and (tree := parse_python(code.texts[file].removeprefix("\ufeff"))):
                with suppress(RecursionError):
                    self._read(tree, file, {}, "")
        self._certainty = Certainty.CERTAIN if self._has_parser else Certainty.POSSIBLE if files else Certainty.LIKELY
        if not self._has_parser:
            self._flags[""].update(FLAG.findall(code.text))
        if "parse_known_args(" in "".join(code.texts[file] for file in files):
            self._open.add("")

    def _read(self, node: ast.AST, file: Path, parsers: dict[str, str], command: str) -> None:
        """Note the commands and flags under a node. `parsers` has the subcommand of each of argparse's variables."""
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            parsers = {name: held for name, held in parsers.items() if name not in {a.arg for a in node.args.args}}
            command = self._function(node, file)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            holder, _, method = ast.unparse(node.value.func).rpartition(".")
            names = _strings(node.value) if method == "add_parser" else []
            parsers[ast.unparse(node.targets[0])] = names[0] if names else parsers.get(holder, "")
        elif isinstance(node, ast.Call):
            holder, _, method = ast.unparse(node.func).rpartition(".")
            self._declare(node, file, method, parsers.get(holder, command))
        for child in ast.iter_child_nodes(node):
            self._read(child, file, parsers, command)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, file: Path) -> str:
        """The subcommand that a function is. A group's flags count for all, so it gives none."""
        command = ""
        for decorator in node.decorator_list:
            written = ast.unparse(decorator)
            if kind := re.match(r"(?:[\w.]+\.)?(command|group)\b", written):
                plain = re.sub(r"-(?:command|cmd|group|grp)$", "", node.name.lower().replace("_", "-"))
                name = next(iter(_strings(decorator) if isinstance(decorator, ast.Call) else ()), plain)
                command = name * (kind[1] == "command")
                self._flags[name] |= set()
                if kind[1] == "group":
                    self._groups[name] = Certainty.POSSIBLE if "cls=" in written else Certainty.CERTAIN
                self._open |= {name} if _PASSES_ON.search(written) else set()
        # Of a typer file's other functions, only one that may be handed to `run` or `command` counts.
        uses = re.search(rf"(?:run|callback|command\([^()]*\))\({node.name}\b", self._code.texts[file])
        if self._is_typer and (uses or node.decorator_list or re.search(r"Option\(", ast.unparse(node.args))):
            self._add_parameters(node.args, command, file)
        return command

    def _add_parameters(self, given: ast.arguments, command: str, file: Path) -> None:
        """typer makes a flag of each parameter."""
        self._flags[""].update(("--install-completion", "--show-completion"))
        pairs = (
            *zip_longest(given.args[::-1], given.defaults[::-1]),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        )
        for parameter, default in pairs:
            self._add_flags([f"--{parameter.arg.replace('_', '-')}"], command, file, default)

    def _add_flags(self, flags: list[str], command: str, file: Path, default: ast.expr | None) -> None:
        self._has_parser = True
        self._flags[command].update(flags)
        self.defaults += [(flag, command, file, ast.unparse(default), default.lineno) for flag in flags if default]

    def _declare(self, call: ast.Call, file: Path, method: str, command: str) -> None:
        """Note the subcommand, group or flag that one call declares."""
        names = _strings(call)
        if method in ("add_parser", "add_command", "add_typer", "command"):
            self._flags.update(dict.fromkeys(names, self._flags[names[0] if names else ""]))
            self._computes_commands |= method == "add_parser" and not names
        elif method == "add_subparsers":
            self._groups[command] = Certainty.CERTAIN
        elif _ADDS_FLAG.fullmatch(method):
            default = next((keyword.value for keyword in call.keywords if keyword.arg == "default"), None)
            self._add_flags(OPTION.findall(" ".join(names)), command, file, default)
            self._switches.update(names if _SWITCH.search(ast.unparse(call)) else ())
            computed = any(not isinstance(name, ast.Constant) for name in call.args[method == "Option" :])
            self._open |= {command} if computed or _PASSES_ON.search(ast.unparse(call)) else set()
        else:  # A helper may declare the flags that it is given.
            self._flags[""].update(name for name in names if OPTION.fullmatch(name))

    @cached_property
    def any_flag(self) -> Owner:
        return Owner("", set().union(*self._flags.values()), Certainty.POSSIBLE)

    def read(self, text: str, start: int) -> Iterator[tuple[Owner, list[Problem]]]:
        """Each use of one of the programs in shell text: the command that it runs, and what is wrong with it."""
        for match in _COMMAND.finditer(text):
            if match["program"] in self.programs:
                rest = re.split(r" --\s| [<>] ", match["rest"])[0]
                words = [(word[0], start + match.start("rest") + word.start()) for word in _WORD.finditer(rest)]
                owner = self._command(match["program"], [word for word, _ in words])
                flags = [(flag[0], at) for word, at in words if (flag := OPTION.match(word))]
                problems = [problem for flag, at in flags for problem in self.doubt(flag, at, owner)]
                yield owner, self._subcommand(match["program"], words) or problems

    def _command(self, program: str, words: list[str]) -> Owner:
        """The command that the words run, with every flag that it takes."""
        path = [word for word in words if word in self._flags]
        name = " ".join((program, *path[:2]))
        path = [] if path and self._groups.get(path[-1]) is Certainty.POSSIBLE else path
        flags = self._flags[""].union(*map(self._flags.__getitem__, path)) if path else self.any_flag.names
        is_open = self._open.intersection(("", *path)) if path else self._open
        certainty = Certainty.POSSIBLE if is_open else min(self._certainty, self.programs[program])
        return Owner(name, flags, certainty, path[-1] if path else "")

    def _subcommand(self, program: str, words: list[tuple[str, int]]) -> list[Problem]:
        """A problem if the word after the program or a group of its commands is no subcommand."""
        names, holder = self._flags.keys() - {""}, program
        certainty = Certainty.LIKELY if self._computes_commands else self._certainty
        for word, start in words if len(names) > 1 else ():
            if word in self._groups:
                holder, certainty = f"{holder} {word}", min(certainty, self._groups[word])
            elif word not in self._switches:
                owner = Owner(holder, names, certainty)
                return self._code.doubt("unknown-command", word, start, owner) if self._is_new_word(word) else []
        return []

    def _is_new_word(self, word: str) -> bool:
        """Whether a word is shaped like a subcommand, and is no string of the source."""
        return bool(_SUBCOMMAND.fullmatch(word)) and not re.search(rf"[\"']{word}[\"']", self._code.text)

    def doubt(self, flag: str, start: int, owner: Owner) -> list[Problem]:
        """A problem if the command lacks the flag in any form that a parser makes by itself."""
        plain = flag.replace("--no-", "--")
        # In another language, or with no parser that we know, `--dry-run` may be declared as `dry_run` or `dryRun`.
        spelt = not self._has_parser and re.search(plain.strip("-").replace("-", "[-_]?"), self._code.text, re.I)
        return [] if plain in owner.names or spelt else self._code.doubt("unknown-flag", flag, start, owner)


def _strings(call: ast.Call) -> list[str]:
    """The names that a call is given: its plain string arguments, `name` and `aliases`."""
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in ("name", "aliases"))]
    nodes = (node for value in given for node in (value.elts if isinstance(value, ast.List | ast.Tuple) else [value]))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
