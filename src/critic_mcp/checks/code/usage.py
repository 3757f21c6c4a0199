"""Follow the names in a page's Python to the packages they come from, and note those that are not there."""

import ast
import builtins
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from griffe import Attribute, Class, Function, Module, Object

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Certainty, Owner, parse_python, spaced_out
from critic_mcp.checks.code.problems import Problem

DOTTED = re.compile(r"(?<![\w./@:\\-])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+(?![\w/@-])(?:\([^()\n]{0,200}\))?")
NOT_CODE = re.compile(
    r"py[ic]?|[cm]?js|tsx?|css|md|rst|txt|json|toml|ya?ml|ini|cfg|conf|log|lock|exe|sh|db|csv|html?|zip|whl|png|svg"
    r"|xml|pdf|jpe?g|gif|jsonl|tar|gz|sqlite3?|env|spec|rb|bat|deb|rpm"
    r"|com|org|net|io|dev|ai|app|example|local|git|service|sock|pid|readthedocs|github"
)
"""Endings that make a dotted name a file or a host."""
_BUILT_IN = frozenset(name for kind in (str, bytes, list, dict, set, int, float, OSError) for name in dir(kind))
_ANYONES = ("config", "settings", "options", "parser", "logger", "path", "file")
"""Variables whose names do not tell which library's class they hold."""
_NOT_RUN = re.compile(r"\"[^\"]*\"|'[^']*'|#.*|//.*")
_OTHER_SYNTAX = re.compile(r"^\s*(?:const|let|var) |\bnew |;\s*$")
_NAMED_IMPORTS = re.compile(r"\{([\w\s,:]+)\} (?:from |= require\()[\"']([^\"']+)")
_WHOLE_IMPORT = re.compile(
    r"(?:import (?:\* as )?(\w+) from |(?:const|let|var) (\w+) = require\()[\"']([^\"']+)[\"']\)?;?$", re.M
)
_LEFT_OUT = re.compile(r"(?<=,)\s*\.\.\.,?(?=\s*\))")
_PLACEHOLDER = re.compile(r"(?<=[(=, ])<\w[\w -]*>")
_WRAPPER = re.compile(r"^(?:\w+\.)?Optional\[(.*)\]$|^(.*) \| None$")


class Value(NamedTuple):
    """Something that came from one of the libraries. Without `thing`, what it is cannot be told."""

    thing: Object | None
    certainty: Certainty
    is_instance: bool = False
    path: str = ""
    """Its dotted name, if it is reached from the library's name without a call."""

    def inner(self, name: str, thing: Object | None) -> "Value":
        return Value(thing, self.certainty, path=self.path and f"{self.path}.{name}")


_UNKNOWN = Value(None, Certainty.POSSIBLE)


class Usage:
    """Reads one page's code in order, since a later piece uses the variables of an earlier one."""

    def __init__(self, api: Api, others: Mapping[str, Certainty], own: Collection[str]) -> None:
        """`others` are libraries known only by their words, and `own` the names that the page defines."""
        self._api, self._others, self._own = api, others, own
        self._variables: dict[str, Value | None] = {}
        self._starts: list[int] = []
        self.problems: list[Problem] = []
        self.called: list[Owner] = []

    def read(self, source: str, start: int) -> Value | None:
        """Check code that stands at `start` in the page. Returns what it is, if it is one expression."""
        source = _PLACEHOLDER.sub(lambda found: "_" * len(found[0]), source)
        source = _LEFT_OUT.sub(lambda found: re.sub(r"\S", " ", found[0]), source)
        # The parser counts bytes, and must take code that is indented as a whole.
        lines = source.encode("ascii", "replace").decode().replace("\r", " ").split("\n")
        tree = parse_python("if 1:\n " + "\n ".join(lines)) or parse_python(f"if 1:\n {source} pass")
        self._starts = [0, 0, start - 1]
        for line in lines:
            self._starts.append(self._starts[-1] + len(line) + 1)
        with suppress(RecursionError):
            if tree and isinstance(tree.body[0], ast.If):
                return [self._visit(statement) for statement in tree.body[0].body][-1]
            self._read_parts(lines, self._starts[2:])
        return None

    def _read_parts(self, lines: list[str], starts: list[int]) -> None:
        """Code that does not parse as a whole, such as a fragment or another language."""
        for line, start in zip(lines, starts, strict=False):
            plain = spaced_out(_OTHER_SYNTAX, line)
            if plain.strip() and (lines[1:] or plain != line):
                self.read(plain, start + 1)
                continue
            self._variables |= dict.fromkeys(re.findall(r"^\s*(\w+) ?=[^=]", line))
            for match in DOTTED.finditer(spaced_out(_NOT_RUN, line)):
                whole = match[0] if parse_python(match[0]) else match[0].partition("(")[0]
                if parse_python(whole):
                    self.read(whole, start + 1 + match.start())

    def end_piece(self, *, section: bool = False) -> None:
        """After a block, forget variables that hide a package's name. After a section, trust the others less."""
        for name, value in self._variables.items():
            if name in self._api.packages:  # As after `from tqdm import tqdm`.
                self._variables[name] = value if value and value.path == name else None
            elif section and value and value.is_instance:
                self._variables[name] = value._replace(certainty=min(value.certainty, Certainty.LIKELY))

    def _visit(self, node: ast.AST) -> Value | None:
        """What an expression is, if it comes from one of the libraries. Its names are checked on the way."""
        match node:
            case ast.Name(name, ast.Load()):
                return self._variables[name] if name in self._variables else self.unbound(name)
            case ast.Attribute(holder, name, ast.Load(), end_lineno=int(line), end_col_offset=int(end)):
                return self.member(self._visit(holder), name, self._starts[line] + end - len(name))
            case ast.Call():
                return self._call(node)
            case ast.Subscript(holder, key):
                self._visit(key)
                return self._visit(holder) and _UNKNOWN
            case ast.Expr(ast.Attribute(ast.Name(), name)) if NOT_CODE.fullmatch(name):  # A file's name.
                pass
            case ast.Await(inner) | ast.Expr(inner):
                return self._visit(inner)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case _:
                self._statement(node)
        return None

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._variables[name] = self._visit(value)
            case ast.withitem(value, ast.Name(name)):
                self._variables[name] = self._entered(self._visit(value))
            case ast.arg(name, ast.expr() as annotation):
                kind = self._visit(annotation)
                self._variables[name] = _instance(kind.thing, min(kind.certainty, Certainty.LIKELY)) if kind else None
            case ast.Name(name) | ast.arg(name):
                self._variables[name] = None
            case _:
                self._scope(node)

    def _scope(self, node: ast.AST) -> None:
        if name := getattr(node, "name", None):  # A function, a class or a caught exception.
            self._variables[name] = None
        local = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef)
        outer = dict(self._variables) if local else self._variables
        # A comprehension binds its variables after the expression that uses them.
        for child in sorted(ast.iter_child_nodes(node), key=lambda child: not isinstance(child, ast.comprehension)):
            self._visit(child)
        self._variables = outer

    def unbound(self, name: str) -> Value | None:
        """What a name means that the page never sets: a library, a class of it, or `client` for a `Client`."""
        return None if name in self._own or hasattr(builtins, name) else self._library(name) or self._class(name)

    def _class(self, name: str) -> Value | None:
        things = self._api.named.get(name[0].upper() + name[1:], [])
        classes = [thing for thing in things if isinstance(thing, Class) and thing.parent is thing.module]
        if len(classes) != 1:
            return None
        if name[0].isupper():
            return Value(classes[0], Certainty.CERTAIN)
        return Value(classes[0], Certainty.POSSIBLE if name in _ANYONES else Certainty.LIKELY, is_instance=True)

    def _library(self, name: str) -> Value | None:
        package = self._api.packages.get(name)
        certainty = Certainty.CERTAIN if package else self._others.get(name)
        return None if certainty is None else Value(package, certainty, path=name)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        base = f"{'.' * node.level}{node.module}" if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            places = _parts_of(base, self._offset(node) + len("from ")) + _parts_of(alias.name, self._offset(alias))
            value = top = self._library(places[0][0])
            for name, place in places[1:]:
                value = self.member(value, name, place, imported=True)
            self._variables[alias.asname or alias.name.partition(".")[0]] = value if alias.asname or base else top

    def read_imports(self, source: str, start: int) -> str:
        """Follow JavaScript's imports, and check the names in braces. Returns the code that is left to read."""
        for imported, required, library in _WHOLE_IMPORT.findall(source):
            self._variables[imported or required] = self._library(library)
        for match in _NAMED_IMPORTS.finditer(source):
            library, at = self._library(match[2]), start + match.start(1)
            for name in re.finditer(r"(?:type )?(\w+)(?:(?: as|:) (\w+))?", match[1]):
                value = self.member(library, name[1], at + name.start(1), imported=True)
                self._variables[name[2] or name[1]] = value and _UNKNOWN
        return spaced_out(_WHOLE_IMPORT, source)

    def member(self, holder: Value | None, name: str, start: int, *, imported: bool = False) -> Value | None:
        """The member of that name. If there is none, that is noted as a problem at `start`."""
        if not holder or not isinstance(holder.thing, Module | Class | None):
            return None
        if holder.thing and (found := self._api.member(holder.thing, name)):
            return self._typed(found, holder) if isinstance(found, Attribute) else holder.inner(name, found)
        return self._lacking(holder, name, start) if self._must_exist(holder, name, imported) else None

    def _lacking(self, holder: Value, name: str, start: int) -> Value | None:
        """Note the problem. In a library that is known only by its words, a name among those leads on."""
        api = self._api
        owner = api.members(holder.thing) if holder.thing else Owner(holder.path, api.code.defined, holder.certainty)
        problems = api.code.doubt("unknown-name", name, start, owner.at_most(holder.certainty))
        self.problems += problems
        return None if problems or holder.thing else holder.inner(name, None)

    def _must_exist(self, holder: Value, name: str, imported: bool) -> bool:
        """Whether the holder must have the name. The page or other code may add it, or it may end a file's name."""
        is_added = name in self._own or name in self._api.set_from_outside or (not holder.thing and name in _BUILT_IN)
        return not name.startswith("__") and (imported or not (is_added or self._is_a_label(holder.path, name)))

    def _is_a_label(self, path: str, name: str) -> bool:
        """Whether a dotted name is that of a file or a host, or is a string in the source."""
        return bool(path and (NOT_CODE.fullmatch(name) or f'"{path}.{name}' in self._api.code.text))

    def _call(self, node: ast.Call) -> Value | None:
        called = self._visit(node.func)
        first, *_ = [*map(self._visit, (*node.args, *(keyword.value for keyword in node.keywords))), None]
        # `partial(fetch, timeout=1)` and its like pass their keywords on.
        target = called or (first and first.thing and first._replace(certainty=Certainty.POSSIBLE))
        if target and not target.is_instance:
            self._check_keywords(node, self.signature(target))
        return called and self._result(called)

    def _check_keywords(self, node: ast.Call, owner: Owner) -> None:
        self.called.append(owner)
        for keyword in node.keywords:
            if keyword.arg:
                self.problems += self._api.code.doubt("unknown-keyword", keyword.arg, self._offset(keyword), owner)

    def _offset(self, node: ast.keyword | ast.alias | ast.stmt) -> int:
        return self._starts[node.lineno] + node.col_offset

    def signature(self, called: Value) -> Owner:
        if isinstance(called.thing, Function | Class):
            return self._api.parameters(called.thing).at_most(called.certainty)
        return Owner(called.path, () if called.path else self._api.code.defined, called.certainty)

    def _result(self, called: Value) -> Value | None:
        if isinstance(called.thing, Function):
            return self._typed(called.thing, called)
        return _instance(None if called.is_instance else called.thing, called.certainty)

    def _typed(self, thing: Attribute | Function, holder: Value) -> Value:
        """What an attribute holds or a function returns, by its annotation. That may be a subclass."""
        written = _WRAPPER.sub(lambda match: match[1] or match[2], str(thing.annotation or self._made_by(thing)))
        if any("contextmanager" in wrapper.callable_path for wrapper in getattr(thing, "decorators", ())):
            written = written.partition("[")[2].partition(",")[0].removesuffix("]")
        kind = None if "|" in written else self._api.find(written.partition("[")[0], thing.parent)
        kind = thing.parent if written in ("cls", "Self") else kind
        return _instance(kind, min(holder.certainty, Certainty.LIKELY))

    def _made_by(self, thing: Attribute | Function) -> str:
        """With no annotation, the name that is called to make an attribute, or in each of a function's returns."""
        values = re.findall(r"\breturn (.*)", self._api.source(thing)) if isinstance(thing, Function) else [thing.value]
        made = {None if re.search(r"\)\.\w", str(value)) else str(value).partition("(")[0] for value in values}
        return str(made.pop()) if len(made) == 1 else ""

    def _entered(self, value: Value | None) -> Value | None:
        """What `with` gives, which is mostly the object itself."""
        enter = value and value.thing and self._api.member(value.thing, "__enter__")
        if value and isinstance(enter, Function) and not re.search(r"return self$", self._api.source(enter), re.M):
            return self._typed(enter, value)
        return value


def _parts_of(dotted: str, start: int) -> list[tuple[str, int]]:
    """Each part of a dotted name with its offset. A relative import's first part is its dot."""
    return [(word[0], start + word.start()) for word in re.finditer(r"^\.|\w+", dotted)]


def _instance(kind: Object | None, certainty: Certainty) -> Value:
    return Value(kind, certainty, True) if isinstance(kind, Class) else _UNKNOWN
