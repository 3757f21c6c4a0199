"""Follow the names in a piece of code to the libraries they come from, and note those that are not there."""

import ast
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches

from critic_mcp.checks.code.libraries import NOT_CODE, Libraries, Library
from critic_mcp.checks.code.python import Class, Function, FunctionNode, Instance, Module, Names, Thing
from critic_mcp.checks.model import Cited

_SUGGESTED = 0.7
_MISSPELT = 0.82
"""Where a name might come from elsewhere, it must be this like one of the library's to be doubted."""
_BUILT_IN = frozenset(name for kind in (str, bytes, list, dict, set, int, float, OSError) for name in dir(kind))


@dataclass(frozen=True)
class Unknown:
    line: int
    name: str
    owner: str
    """The library that lacks the name, or the function that lacks the keyword."""
    suggestion: str
    cited: list[Cited]
    phrase: str = "exact_unknown_name"


@dataclass(frozen=True)
class Value:
    """Something that came from a library. Without `thing`, what it is cannot be told."""

    library: Library
    thing: Thing | None = None
    path: str = ""
    """Its dotted name, if it is reached from the library's name without a call."""
    guessed: bool = False


def close_to(name: str, names: Collection[str], cutoff: float) -> str:
    alike = [other for other in names if other.lower().replace("_", "") == name.lower().replace("_", "")]
    swapped = [other for other in names if len(other) == len(name) and sorted(other) == sorted(name)]
    swapped = [other for other in swapped if sum(a != b for a, b in zip(other, name, strict=True)) == 2]
    public = sorted(other for other in names if other[0] != "_" or name[0] == "_")
    return next(iter(sorted(alike) or sorted(swapped) or get_close_matches(name, public, 1, cutoff)), "")


def misspelling_of(name: str, names: Collection[str]) -> str:
    return close_to(name, names, _MISSPELT) if len(name) > 3 else ""


def slip_for(name: str, names: Collection[str]) -> str:
    """Among the few names of one class or function, a single wrong letter is telling even in a short name."""
    near = close_to(name, [other for other in names if abs(len(other) - len(name)) <= 1], 1 - 1 / len(name) - 0.01)
    return misspelling_of(name, names) or (near if len(name) > 2 else "")


@dataclass
class Usage:
    """Reads one text's pieces of code in order, since a later piece uses the variables of an earlier one."""

    libraries: Libraries
    named: list[Library]
    """The libraries that the text names anywhere."""
    own: set[str]
    """Names that the author defines."""
    variables: dict[str, Value | None] = field(default_factory=dict)
    python: bool = True
    _found: list[Unknown] = field(default_factory=list)

    def read(self, tree: ast.AST) -> list[Unknown]:
        self._found = []
        try:
            self._visit(tree)
        except RecursionError:
            return []
        return self._found

    def _visit(self, node: ast.AST) -> Value | None:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                self.variables[node.id] = None
            return self._name(node.id)
        if isinstance(node, ast.Attribute):
            owner = self._visit(node.value)
            loads = isinstance(node.ctx, ast.Load)
            return self._member(owner, node.attr, node.end_lineno or node.lineno) if owner and loads else None
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Await):
            return self._visit(node.value)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            value = self._visit(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._bind(target, value)
        elif isinstance(node, ast.withitem):
            value = self._visit(node.context_expr)
            if node.optional_vars:
                self._bind(node.optional_vars, value and _entered(value))
        elif isinstance(node, ast.arg):
            self.variables[node.arg] = _made(self._visit(node.annotation), exact=False) if node.annotation else None
        else:
            self._scope(node)
        return None

    def _scope(self, node: ast.AST) -> None:
        if isinstance(node, FunctionNode | ast.ClassDef | ast.ExceptHandler) and node.name:
            self.variables[node.name] = None
        outer = dict(self.variables) if isinstance(node, FunctionNode | ast.Lambda) else self.variables
        # A comprehension binds its variables after the expression that uses them.
        for child in sorted(ast.iter_child_nodes(node), key=lambda child: not isinstance(child, ast.comprehension)):
            self._visit(child)
        self.variables = outer

    def _bind(self, target: ast.AST, value: Value | None) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        else:
            self._visit(target)

    def _name(self, name: str) -> Value | None:
        if name in self.variables or name in self.own:
            return self.variables.get(name)
        if value := self._library(name):
            return value
        # `Client` or `client`, with no import, in a text about a library that has such a class.
        for library in (library for library in self.named if library.modules and self.python):
            found = library.modules[library.name].member(name[0].upper() + name[1:])
            if isinstance(found, Class):
                return Value(library, found if name[0].isupper() else Instance(found, exact=False), guessed=True)
        return None

    def _library(self, name: str) -> Value | None:
        library = self.libraries.get(name, python=self.python)
        return Value(library, library.modules.get(name), name) if library else None

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            base = [] if isinstance(node, ast.Import) else (node.module or "").split(".")
            root, *rest = [*base, *alias.name.split(".")]
            value = top = None if isinstance(node, ast.ImportFrom) and node.level else self._library(root)
            for name in rest:
                value = self._member(value, name, alias.lineno, imported=True) if value and name != "*" else None
            whole = alias.asname or isinstance(node, ast.ImportFrom)
            self.variables[alias.asname or alias.name.partition(".")[0]] = value if whole else top

    def _member(self, owner: Value, name: str, line: int, *, imported: bool = False) -> Value | None:
        library, thing = owner.library, owner.thing
        holder = thing.of if isinstance(thing, Instance) else thing if isinstance(thing, Module | Class) else None
        names = holder.names() if holder else Names({}, False)
        children = thing.children() if isinstance(thing, Module) else []
        path = f"{owner.path}.{name}" if owner.path else ""
        if holder and (name in names.places or name in children):
            found = holder.member(name)
            # What a library takes from elsewhere is not its own to vouch for.
            foreign = any(isinstance(n, ast.Import | ast.ImportFrom) for n in names.places.get(name, (None, []))[1])
            return Value(library, found, path, owner.guessed) if found or not foreign else None
        if (
            name.startswith("__")
            or (name in self.own and not imported)
            or (owner.path and not imported and NOT_CODE.fullmatch(name))
        ):
            return None
        certain = names.closed and not owner.guessed and (not isinstance(thing, Instance) or thing.exact)
        documented = not library.modules and library.is_subject and bool(owner.path)
        if name in library.removed and (owner.path or library.is_subject):
            self._found.append(Unknown(line, name, library.name, "", [library.removed[name]], "exact_removed_name"))
            return None
        known = name in library.words or name in _BUILT_IN
        if (certain and name not in library.assigned) or (
            not known and (documented or (names.closed and not owner.guessed))
        ):
            candidates = [*names.places, *children] if holder else library.callables
            suggestion = close_to(name, candidates, _SUGGESTED)
        elif known or not (
            suggestion := slip_for(name, [*names.places, *children]) or misspelling_of(name, library.callables)
        ):
            return Value(library, None, path if not library.modules else "", owner.guessed)
        place = holder.node.name if isinstance(holder, Class) else owner.path or library.name
        self._found.append(Unknown(line, name, place, suggestion, _cite(library, names, suggestion)))
        return None

    def _call(self, node: ast.Call) -> Value | None:
        called = self._visit(node.func)
        for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
            self._visit(argument)
        if not called:
            return None
        for keyword in node.keywords:
            if keyword.arg:
                self._keyword(called, ast.unparse(node.func)[-60:], keyword.arg, keyword.lineno)
        if isinstance(called.thing, Function):
            return Value(called.library, called.thing.result(), guessed=called.guessed)
        return _made(called, exact=True)

    def _keyword(self, called: Value, owner: str, name: str, line: int) -> None:
        library, thing = called.library, called.thing
        names = thing.keywords() if isinstance(thing, Function | Class) else Names({}, False)
        if name in names.places:
            return
        if name in library.removed:
            self._found.append(Unknown(line, name, owner, "", [library.removed[name]], "exact_removed_name"))
            return
        documented = not library.modules and library.is_subject and bool(called.path)
        if (names.closed and not called.guessed) or (documented and name not in library.words):
            suggestion = close_to(name, names.places or library.keywords, _SUGGESTED)
        elif name in library.words or not (
            suggestion := slip_for(name, names.places) or misspelling_of(name, library.keywords)
        ):
            return
        cited = _cite(library, names, suggestion) or library.where(owner.rpartition(".")[2])
        phrase = "exact_unknown_keyword" if names.closed else "exact_unknown_name"
        self._found.append(Unknown(line, name, owner, suggestion, cited, phrase))


def _made(value: Value | None, *, exact: bool) -> Value | None:
    thing = Instance(value.thing, exact) if value and isinstance(value.thing, Class) else None
    return value and Value(value.library, thing, guessed=value.guessed)


def _entered(value: Value) -> Value:
    """What `with` gives, which is mostly the object itself."""
    enter = value.thing.of.member("__enter__") if isinstance(value.thing, Instance) else None
    returned = (
        [n.value for node in enter.nodes for n in ast.walk(node) if isinstance(n, ast.Return)]
        if isinstance(enter, Function)
        else []
    )
    if isinstance(enter, Function) and not all(isinstance(node, ast.Name) and node.id == "self" for node in returned):
        return Value(value.library, enter.result(), guessed=value.guessed)
    return value


def _cite(library: Library, names: Names, suggestion: str) -> list[Cited]:
    module, nodes = names.places.get(suggestion, (None, []))
    if module and module.source and nodes and not isinstance(nodes[0], ast.ImportFrom):
        return [Cited(module.source, module.span_of(nodes[0]))]
    return library.where(suggestion) if suggestion else []
