"""A project's subcommands and flags, as argparse, click and typer declare them."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from critic_mcp.checks.code.codebase import FLAG, Certainty, parse_python

OPTION = re.compile(rf"{FLAG.pattern}|(?<![\w-])-[A-Za-z](?![\w-])")
_PARSER = re.compile(r"add_argument\(|add_parser\(|\.(?:command|group|option)\b|\b[Tt]yper\b")
_ADDS_FLAG = re.compile(r"add_argument|\w*[oO]ption")
_SWITCH = re.compile(r"is_flag=True|count=True|action='(?:store_true|store_false|count)'")
_PASSES_ON = re.compile(r"ignore_unknown_options|allow_extra_args|REMAINDER|allow_interspersed_args")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Declared:
    """Subcommands are kept by name alone. A flag that cannot be tied to one is under "", and counts for all."""

    def __init__(self, texts: dict[Path, str]) -> None:
        self.flags: dict[str, set[str]] = defaultdict(set, {"": {"--help", "-h", "--version"}})
        self.groups: dict[str, Certainty] = {}
        """The commands that have commands. One of a class of its own may run a default one, and take its flags."""
        self.open = {"" for text in texts.values() if "parse_known_args(" in text}
        """The commands that may take flags which the source does not spell out."""
        self.switches: set[str] = set()
        """The flags that are known to take no value."""
        self.defaults: list[tuple[str, str, Path, ast.expr]] = []
        """Each flag that has a default, with its subcommand, its file and that default."""
        self.computes_commands = self.has_parser = False
        self._is_typer = bool(re.search(r"(?m)^(?:import|from) typer\b", "\n".join(texts.values())))
        for self._file, self._text in texts.items():
            if _PARSER.search(self._text) and (tree := parse_python(self._text.removeprefix("\ufeff"))):
                with suppress(RecursionError):
                    self._read(tree, {}, "")

    def _read(self, node: ast.AST, parsers: dict[str, str], command: str) -> None:
        """Note the commands and flags under a node. `parsers` has the subcommand of each of argparse's variables."""
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                parsers = parsers.copy()
                for parameter in node.args.args:
                    parsers.pop(parameter.arg, None)
                command = self._function(node)
            case ast.Assign([target, *_], ast.Call() as call):
                parsers[ast.unparse(target)] = _command_of(call, parsers)
            case ast.Call(called):
                holder, _, method = ast.unparse(called).rpartition(".")
                self._declare(node, method, parsers.get(holder, command))
        for child in ast.iter_child_nodes(node):
            self._read(child, parsers, command)

    def _function(self, node: _Function) -> str:
        """The subcommand that a function is, if any."""
        command = next(filter(None, [self._decorated(node.name, one) for one in node.decorator_list]), "")
        # Of a typer file's other functions, only one that may be handed to `run` or `command` counts.
        handed = rf"(?:run|callback|command\([^()]*\))\({node.name}\b"
        if self._is_typer and (
            node.decorator_list or "Option(" in ast.unparse(node.args) or re.search(handed, self._text)
        ):
            self._add_parameters(node.args, command)
        return command

    def _decorated(self, function: str, decorator: ast.expr) -> str:
        """The subcommand that a decorator makes of a function. A group's flags count for all, so it gives none."""
        written = ast.unparse(decorator)
        if not (kind := re.match(r"(?:[\w.]+\.)?(command|group)\b", written)):
            return ""
        plain = re.sub(r"-(?:command|cmd|group|grp)$", "", function.lower().replace("_", "-"))
        name = next(iter(_names_given_to(decorator) if isinstance(decorator, ast.Call) else ()), plain)
        self.flags.setdefault(name, set())
        if _PASSES_ON.search(written):
            self.open.add(name)
        if kind[1] == "command":
            return name
        self.groups[name] = Certainty.POSSIBLE if "cls=" in written else Certainty.CERTAIN
        return ""

    def _add_parameters(self, given: ast.arguments, command: str) -> None:
        """typer makes a flag of each parameter."""
        self.flags[""].update(("--install-completion", "--show-completion"))
        positional = zip_longest(given.args[::-1], given.defaults[::-1])
        for parameter, default in (*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
            self._add_flags([f"--{parameter.arg.replace('_', '-')}"], command, default)

    def _add_flags(self, flags: list[str], command: str, default: ast.expr | None) -> None:
        self.has_parser = True
        self.flags[command].update(flags)
        self.defaults += [(flag, command, self._file, default) for flag in flags if default]

    def _declare(self, call: ast.Call, method: str, command: str) -> None:
        """Note the subcommand, group or flag that one call declares."""
        names = _names_given_to(call)
        if method in ("add_parser", "add_command", "add_typer", "command"):
            self.flags.update(dict.fromkeys(names, self.flags[next(iter(names), "")]))
            self.computes_commands |= method == "add_parser" and not names
        elif method == "add_subparsers":
            self.groups[command] = Certainty.CERTAIN
        elif _ADDS_FLAG.fullmatch(method):
            self._add_option(call, names, command, call.args[method == "Option" :])
        else:  # A helper may declare the flags that it is given.
            self.flags[""].update(filter(OPTION.fullmatch, names))

    def _add_option(self, call: ast.Call, names: list[str], command: str, name_nodes: list[ast.expr]) -> None:
        written, keywords = ast.unparse(call), {keyword.arg: keyword.value for keyword in call.keywords}
        self._add_flags(OPTION.findall(" ".join(names)), command, keywords.get("default"))
        if _SWITCH.search(written):
            self.switches.update(names)
        if _PASSES_ON.search(written) or not all(isinstance(name, ast.Constant) for name in name_nodes):
            self.open.add(command)


def _command_of(call: ast.Call, parsers: dict[str, str]) -> str:
    """The subcommand that argparse's `add_parser` makes, or else that of the parser whose method is called."""
    holder, _, method = ast.unparse(call.func).rpartition(".")
    names = _names_given_to(call) if method == "add_parser" else []
    return next(iter(names), parsers.get(holder, ""))


def _names_given_to(call: ast.Call) -> list[str]:
    """Its plain string arguments, `name` and `aliases`."""
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in ("name", "aliases"))]
    nodes = (node for value in given for node in getattr(value, "elts", [value]))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
