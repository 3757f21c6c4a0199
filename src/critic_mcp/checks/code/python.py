"""What a Python package's source defines: its modules, classes, functions and values."""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Source

_FILE_NAME = "<checked code>"
warnings.filterwarnings("ignore", module=_FILE_NAME)  # Others' odd escapes are not ours to report.
_ADDS_NAMES = re.compile(r"\b(?:globals|locals|vars)\(\)|\bsys\.modules\[|\bexec\(")
_ADDS_MEMBERS = re.compile(r"\bsetattr\((?:self|cls)\b|__dict__(?:\.update|\[| =)|\bmetaclass=(?!(?:abc\.)?ABCMeta)")
_ADDS_NOTHING = {"object", "ABC", "Generic", "Protocol"}
_KEEPS_SIGNATURE = {
    "overload",
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "contextmanager",
    "asynccontextmanager",
}
_DEEPEST = 12
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text, _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.b.c()` or `c[int]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _bindings(body: list[ast.stmt]) -> Iterator[tuple[str, ast.AST]]:
    """Every name that these statements bind, under any condition."""
    waiting: list[ast.AST] = list(reversed(body))
    while waiting:
        node = waiting.pop()
        if isinstance(node, FunctionNode | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((alias.asname or alias.name.partition(".")[0], node) for alias in node.names)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                names = (n for n in ast.walk(target) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
                yield from ((name.id, node if name is target else name) for name in names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, node
        else:
            waiting += reversed(list(ast.iter_child_nodes(node)))


@dataclass(frozen=True)
class Names:
    """What a module or a class has. If it is not `closed`, it may have more than its source shows."""

    places: Mapping[str, tuple["Module", list[ast.AST]]]
    closed: bool


@dataclass(eq=False)
class Module:
    name: str
    source: Source | None
    """None for a folder whose `__init__.py` was not given."""
    siblings: dict[str, "Module"] = field(repr=False)
    is_package: bool = False

    @cached_property
    def tree(self) -> ast.Module | None:
        return parse(self.source.text.replace("\ufeff", "", 1)) if self.source else None

    @cached_property
    def own(self) -> dict[str, list[ast.AST]]:
        found = defaultdict(list)
        for name, node in _bindings(self.tree.body if self.tree else []):
            found[name].append(node)
        return dict(found)

    def names(self, seen: frozenset["Module"] = frozenset()) -> Names:
        places = {name: (self, nodes) for name, nodes in self.own.items() if name != "*"}
        closed = bool(self.source and self.tree) and "__getattr__" not in places and not self._adds_names
        for node in self.own.get("*", ()):
            other = self.imported(node) if isinstance(node, ast.ImportFrom) else None
            theirs = other.names(seen | {self}) if other and other not in seen else Names({}, bool(other))
            places, closed = {**theirs.places, **places}, closed and theirs.closed
        return Names(places, closed)

    @cached_property
    def _adds_names(self) -> bool:
        # A package often walks over its own names only to set their `__module__`.
        text = self.source.text if self.source else ""
        return bool(_ADDS_NAMES.search(text)) and '"__module__"' not in text

    def imported(self, node: ast.ImportFrom) -> "Module | None":
        parts = self.name.split(".")
        base = parts[: len(parts) - node.level + self.is_package] if node.level else []
        return self.siblings.get(".".join([*base, *filter(None, [node.module])]))

    def children(self) -> list[str]:
        return [name.rpartition(".")[2] for name in self.siblings if name.rpartition(".")[0] == self.name]

    def member(self, name: str, depth: int = 0) -> "Thing | None":
        """None if it is missing, or if the source does not show what it is."""
        module, nodes = self.names().places.get(name, (self, [])) if name not in self.own else (self, self.own[name])
        return module.defined(name, nodes, depth) or self.siblings.get(f"{self.name}.{name}")

    def defined(self, name: str, nodes: list[ast.AST], depth: int = 0) -> "Thing | None":
        functions = [node for node in nodes if isinstance(node, FunctionNode)]
        if functions and len(functions) == len(nodes):
            return Function(self, tuple(functions))
        found = {self._bound(name, node, depth + 1) for node in nodes} if depth < _DEEPEST else set()
        return found.pop() if len(found) == 1 else None

    def _bound(self, name: str, node: ast.AST, depth: int) -> "Thing | None":
        if isinstance(node, ast.ClassDef):
            return Class(self, node)
        if isinstance(node, ast.ImportFrom):
            other, alias = self.imported(node), next(a for a in node.names if (a.asname or a.name) == name)
            return (
                self.siblings.get(f"{self.name}.{alias.name}")
                if other is self
                else other and other.member(alias.name, depth)
            )
        if isinstance(node, ast.Import):
            return next(
                (
                    self.siblings.get(a.name if a.asname else name)
                    for a in node.names
                    if name in (a.asname, a.name.split(".")[0])
                ),
                None,
            )
        if isinstance(node, ast.AnnAssign):
            return self.instance(node.annotation, depth)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            return self.instance(node.value.func, depth)
        return self.evaluated(node.value, depth) if isinstance(node, ast.Assign) else None

    def evaluated(self, node: ast.expr, depth: int = 0) -> "Thing | None":
        if isinstance(node, ast.Name):
            return self.member(node.id, depth)
        owner = self.evaluated(node.value, depth) if isinstance(node, ast.Attribute | ast.Subscript) else None
        if isinstance(node, ast.Attribute):
            return owner.member(node.attr, depth) if isinstance(owner, Module) else None
        return owner if isinstance(owner, Class) else None

    def instance(self, annotation: ast.expr | None, depth: int = 0) -> "Instance | None":
        """What an annotation promises. A subclass may have more."""
        if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
            first = tree.body[0] if (tree := parse(annotation.value)) and tree.body else None
            annotation = first.value if isinstance(first, ast.Expr) else None
        if isinstance(annotation, ast.BinOp) and isinstance(annotation.right, ast.Constant):
            annotation = annotation.left
        if isinstance(annotation, ast.Subscript) and last_name(annotation) == "Optional":
            annotation = annotation.slice
        found = self.evaluated(annotation, depth) if annotation else None
        return Instance(found, exact=False) if isinstance(found, Class) else None

    def span_of(self, node: ast.AST) -> Span:
        """The line that a node starts on."""
        line = self._lines[getattr(node, "lineno", 1) - 1]
        return line.start(1), min(line.end(1), line.start(1) + 300)

    @cached_property
    def _lines(self) -> list[re.Match[str]]:
        return list(re.finditer(r"[ \t]*([^\r\n]*)(?:\r\n|\r|\n|$)", self.source.text if self.source else ""))


@dataclass(frozen=True)
class Function:
    module: Module
    nodes: tuple[FunctionNode, ...]
    """More than one if it is overloaded, or defined under conditions."""
    owner: "Class | None" = None

    def keywords(self) -> Names:
        places = {
            arg.arg: (self.module, [arg]) for node in self.nodes for arg in (*node.args.args, *node.args.kwonlyargs)
        }
        wrapped = any(last_name(d) not in _KEEPS_SIGNATURE for node in self.nodes for d in node.decorator_list)
        return Names(dict(places), not wrapped and not any(node.args.kwarg for node in self.nodes))  # type: ignore[arg-type]

    def result(self) -> "Instance | None":
        returned = self.nodes[-1].returns
        if returned and last_name(returned) == "Self" and self.owner:
            return Instance(self.owner, exact=False)
        managed = any(last_name(d).endswith("contextmanager") for d in self.nodes[-1].decorator_list)
        if managed and isinstance(returned, ast.Subscript):
            returned = returned.slice.elts[0] if isinstance(returned.slice, ast.Tuple) else returned.slice
        return self.module.instance(returned) if len(self.nodes) == 1 else None


@dataclass(frozen=True)
class Class:
    module: Module
    node: ast.ClassDef

    def names(self, depth: int = 0) -> Names:
        places: dict[str, tuple[Module, list[ast.AST]]] = {}
        for name, node in _bindings(self.node.body):
            places.setdefault(name, (self.module, []))[1].append(node)
        for node in ast.walk(self.node):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                places.setdefault(node.attr, (self.module, [node]))
        decorated = any(last_name(d) not in ("dataclass", "final", "total_ordering") for d in self.node.decorator_list)
        closed = not (
            decorated or places.keys() & {"__getattr__", "__getattribute__", "__new__"} or self._adds_members()
        )
        for base in self.node.bases:
            found, builtin = self.module.evaluated(base), getattr(builtins, last_name(base), None)
            if isinstance(found, Class) and depth < _DEEPEST:
                theirs = found.names(depth + 1)
            elif isinstance(builtin, type):
                theirs = Names(dict.fromkeys(dir(builtin), (self.module, [])), True)
            else:
                theirs = Names({}, last_name(base) in _ADDS_NOTHING)
            places, closed = {**theirs.places, **places}, closed and theirs.closed
        return Names(places, closed)

    def _adds_members(self) -> bool:
        start = self.module.span_of(self.node)[0]
        lines = self.module._lines
        end = lines[min(self.node.end_lineno or 1, len(lines)) - 1].end()
        return bool(self.module.source and _ADDS_MEMBERS.search(self.module.source.text, start, end))

    def member(self, name: str) -> "Thing | None":
        module, nodes = self.names().places.get(name, (self.module, []))
        found = module.defined(name, nodes) if nodes else None
        if not isinstance(found, Function):
            return found
        if any(last_name(d).endswith("property") for d in found.nodes[0].decorator_list):
            return Function(module, found.nodes[:1], self).result()
        return Function(module, found.nodes, self)

    def keywords(self) -> Names:
        names, init = self.names(), self.member("__init__")
        generated = self.node.decorator_list or len(self.node.bases) > 1 or "__new__" in names.places
        if not isinstance(init, Function):
            return Names(names.places, names.closed and bool(self.node.decorator_list))
        own = any(node in self.node.body for node in init.nodes)
        found = init.keywords()
        return Names(
            found.places, found.closed and "__new__" not in names.places and (own or (names.closed and not generated))
        )


@dataclass(frozen=True)
class Instance:
    of: Class
    exact: bool


Thing = Module | Class | Function | Instance
