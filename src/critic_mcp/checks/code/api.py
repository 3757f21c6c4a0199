"""The names of Python packages, as griffe reads them from source without running it."""

import ast
import builtins
import logging
import re
import sys
import warnings
from collections import abc, defaultdict, namedtuple
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import griffe
from griffe import Alias, Class, Function, Module, Object, ParameterKind

from critic_mcp.checks.code.codebase import Certainty, Codebase, Owner, parse_python

_UNRESOLVED = (KeyError, ValueError, griffe.GriffeError, RecursionError)
_STANDARD: dict[str, object] = {
    **vars(builtins),
    **{f"{module}.{name}": kind for module in ("typing", "collections.abc") for name, kind in vars(abc).items()},
    **dict.fromkeys(("typing.Generic", "typing.Protocol", "abc.ABC", "abc.ABCMeta"), object),
    "enum.Enum": SimpleNamespace(name=..., value=...),
    "typing.NamedTuple": namedtuple("Empty", ()),
}
"""Base classes whose names we know."""
_DYNAMIC_MODULE = re.compile(r"\bglobals\(\)|\blocals\(\)(?:\[|\.up)|modules\[__", re.M)
_DYNAMIC_CLASS = re.compile(
    r"__getattr(?:ibute)?__\b|setattr(?:__)?\((?:self|cls), \w|(?:__dict__|vars\(self\))(?:\.up|\[| =)"
)
_UNPICKLING = re.compile(r"def __(?:setstate|copy|deepcopy)__.*\n(?:(?: {8}.*)?\r?\n)*")
_PATCHING = re.compile(r"\bsetattr\((?!self)\w+, \w")
_SET_FROM_OUTSIDE = re.compile(r"(?<!self)\.(\w+) = |setattr\([^,\n]+, [\"'](\w+)")
_PLAIN_DECORATORS = re.compile(r"(?:functools|contextlib|typing|abc|dataclasses)\.\w+|\w+method")
logging.getLogger("griffe").addHandler(logging.NullHandler())


class Api:
    """What each module, class and function has or takes, and how sure we are that it has no more."""

    def __init__(self, code: Codebase, files: Collection[Path]) -> None:
        """`files` are the Python files whose names the docs may use."""
        self.code, self.modules = code, dict[Path, Module]()
        self.unparsed: list[Path] = []
        self._owners: dict[Object, Owner] = {}
        self._open: set[Object] = set()
        """The modules that may have names which their source does not show."""
        loader = griffe.GriffeLoader(allow_inspection=False)
        self._loaded = loader.modules_collection
        for parts, file in _module_names(files).items():
            self._load(parts, file)
        self.packages: dict[str, Module] = dict(self._loaded.members)
        for module in filter(self._imports_unknown_names, reversed(self.modules.values())):
            self._open.add(module)
        for package in self.packages.values():
            with suppress(*_UNRESOLVED):
                loader.expand_exports(package)
                loader.expand_wildcards(package, external=False)

    def _imports_unknown_names(self, module: Module) -> bool:
        """Whether it has an `import *` from a module whose names we do not all know."""
        stars = (alias.target_path for alias in module.members.values() if isinstance(alias, Alias) and alias.wildcard)
        return any(not other or other in self._open for other in map(self.find, stars))

    def _load(self, parts: tuple[str, ...], file: Path) -> Module:
        parent = self._package(parts[:-1], file.parents[file.stem == "__init__"]) if parts[1:] else None
        module = self.modules[file] = self._parsed(parts[-1], file, parent)
        # After `from .app import app`, the name is not the module's.
        is_hidden = parent is not None and parts[-1] in parent.members
        if is_hidden or "__path__" in module.members or _DYNAMIC_MODULE.search(self.code.texts.get(file, "")):
            self._open.add(module)
        (self._loaded if parent is None else parent).set_member(parts[-1], module)
        return module

    def _package(self, parts: tuple[str, ...], folder: Path) -> Module:
        """The package of that name. A folder with no `__init__.py` gets an empty one."""
        found = self.find(".".join(parts))
        return found if isinstance(found, Module) else self._load(parts, folder / "__init__.py")

    def _parsed(self, name: str, file: Path, parent: Module | None) -> Module:
        source = self.code.texts.get(file, "").removeprefix("\ufeff")
        with suppress(SyntaxError, *_UNRESOLVED), warnings.catch_warnings(action="ignore"):
            return griffe.visit(name, file, source, parent=parent, modules_collection=self._loaded)
        self._open.add(module := Module(name, filepath=file, parent=parent, modules_collection=self._loaded))
        self.unparsed += [file] * (file.suffix == ".py")
        return module

    def find(self, path: str, scope: Object | None = None) -> Object | None:
        """What a dotted path leads to, through re-exports. With `scope`, its first name is looked up there."""
        with suppress(*_UNRESOLVED):
            first, dot, rest = path.partition(".")
            found = self._loaded.get_member(scope.resolve(first) + dot + rest if scope else path)
            return found.final_target if found.is_alias else found  # type: ignore[no-any-return]
        return None

    def member(self, holder: Object, name: str) -> Object | None:
        """The member of that name, its own or inherited."""
        declaring = next((base for base in _lineage(holder) if name in base.members), None)
        return self.find(f"{declaring.path}.{name}") if declaring else None

    @cached_property
    def named(self) -> dict[str, list[Object]]:
        """Every class, function, method and attribute, by its own name."""
        found = defaultdict(list)
        for thing in (thing for package in self.packages.values() for thing in _defined_in(package)):
            found[thing.name].append(thing)
        return dict(found)

    def members(self, holder: Object) -> Owner:
        """All the names that a module or class has."""
        if holder not in self._owners:
            lineage = _lineage(holder)
            outside = [_STANDARD.get(base) for own in lineage for base in self._outside_bases(own)]
            names = set[str]().union(*map(self._bound_in, lineage), *map(dir, outside))
            certainty = min(map(self._certainty, lineage)) if all(outside) else Certainty.POSSIBLE
            name = holder.path if holder.is_module else holder.name
            self._owners[holder] = Owner(name, names, certainty, holder.path, self.place(holder))
        return self._owners[holder]

    def _certainty(self, holder: Object) -> Certainty:
        """How sure we are that a module or class gets no more names at run time."""
        if holder in self._open or (isinstance(holder, Class) and self._is_dynamic(holder)):
            return Certainty.POSSIBLE
        if holder.is_class or "__getattr__" not in holder.members:
            return Certainty.CERTAIN
        return Certainty.LIKELY if self._spells_out_its_names(holder) else Certainty.POSSIBLE

    def _is_dynamic(self, kind: Class) -> bool:
        own = _DYNAMIC_CLASS.search(_UNPICKLING.sub("", self.source(kind) + "\n"))
        return bool(own or _is_wrapped(kind) or _PATCHING.search(self.source(kind.module)))

    def _spells_out_its_names(self, module: Object) -> bool:
        """Whether the module's `__getattr__` only compares names."""
        lookup = self.source(self.member(module, "__getattr__") or module)
        return "raise AttributeError" in lookup and not re.search(r"\bgetattr\(|import_module", lookup)

    def parameters(self, called: Object) -> Owner:
        """The arguments that a function or a class's constructor takes."""
        if self._takes_its_fields(called):
            return self.members(called)
        function = self.member(called, "__init__") or self.member(called, "__new__") if called.is_class else called
        if not isinstance(function, Function):
            return self.members(called).at_most(Certainty.POSSIBLE)  # It may be like a dataclass.
        return Owner(called.name, *_keywords_of(function), function.path, self.place(function))

    def _takes_its_fields(self, called: Object) -> bool:
        is_dataclass = "dataclass" in called.labels and "__init__" not in called.members
        return is_dataclass or "typing.NamedTuple" in self._outside_bases(called)

    @cached_property
    def set_from_outside(self) -> frozenset[str]:
        """Attributes that some code gives to an object outside its class."""
        return frozenset(name for pair in _SET_FROM_OUTSIDE.findall(self.code.text) for name in pair)

    def place(self, thing: Object) -> tuple[Path, int] | None:
        """The file and line where it is defined."""
        file = thing.filepath
        return (file, thing.lineno or 1) if isinstance(file, Path) and file in self.code.texts else None

    def source(self, thing: Object) -> str:
        place = self.place(thing)
        return "\n".join(self.code.texts[place[0]].split("\n")[place[1] - 1 : thing.endlineno]) if place else ""

    def _outside_bases(self, holder: Object) -> list[str]:
        """The bases and metaclass that may add names which the source does not show."""
        if not isinstance(holder, Class):
            return []
        bases = (path for path in map(_path_of, holder.bases) if not isinstance(self.find(path), Class))
        return [*bases, *map(_path_of, holder.keywords.values())]

    def _bound_in(self, holder: Object) -> Iterator[str]:
        """Its own names, with those that griffe passes over."""
        yield from (*holder.members, *getattr(holder, "overloads", ()))
        source = self.source(holder).removeprefix("\ufeff")
        tree = parse_python(f"if 1:\n{source}" if source[:1].isspace() and holder.is_class else source)
        for node in ast.walk(tree) if tree else ():
            yield from _bound_by(node, holder.is_module)


def _bound_by(node: ast.AST, in_module: bool) -> list[str]:
    """The names that a node binds in a method or a tuple, or lists as strings."""
    match node:
        case ast.Attribute(_, name, ast.Store()):
            return [name]
        case ast.Name(name, ast.Store()) if in_module:
            return [name]
        case ast.Assign([ast.Name("__slots__" | "__all__"), *_], listed):
            return re.findall(r"\w+", ast.unparse(listed))
    return []


def _keywords_of(function: Function) -> tuple[set[str], Certainty]:
    """The names of its parameters, and how sure we are that it takes no others."""
    kinds = {one.name: one.kind for form in (function, *(function.overloads or ())) for one in form.parameters}
    is_open = _is_wrapped(function) or ParameterKind.var_keyword in kinds.values()
    return kinds.keys() - {"self", "cls"}, Certainty.POSSIBLE if is_open else Certainty.CERTAIN


def _path_of(base: object) -> str:
    return getattr(base, "canonical_path", str(base))


def _module_names(files: Collection[Path]) -> dict[tuple[str, ...], Path]:
    """The files by their dotted names, packages first. Of two with one name, the first by `_precedence` is kept."""
    folders = package_folders(files)
    tops: dict[str, Path] = {}
    found: dict[tuple[str, ...], Path] = {}
    for file in sorted(files, key=_precedence):
        top = top_of(file, folders)
        # A lone `types.py` is some project's own file, and not the library of that name.
        if tops.setdefault(top.name, top) == top and (top in folders or top.name not in sys.stdlib_module_names):
            found.setdefault(_dotted_name(file, top), file)
    return {parts: file for parts, file in found.items() if "." not in "".join(parts)}


def _precedence(file: Path) -> tuple[int, bool, bool, Path]:
    """Sorts the higher file first, a package before its modules, and source before a stub."""
    return len(file.parts), file.stem != "__init__", file.suffix[:3] != ".py", file


def package_folders(files: Collection[Path]) -> set[Path]:
    return {file.parent for file in files if file.stem == "__init__" and file.parent.name}


def top_of(file: Path, packages: set[Path]) -> Path:
    """The outermost package that a file is in, or else its path without its endings."""
    return next(filter(packages.__contains__, reversed(file.parents)), file.with_name(file.name.partition(".")[0]))


def _dotted_name(file: Path, top: Path) -> tuple[str, ...]:
    *folders, name = file.relative_to(top.parent).parts
    return tuple(folders) if folders and name.startswith("__init__.") else (*folders, name.partition(".")[0])


def _is_wrapped(thing: Class | Function) -> bool:
    """Whether it has a decorator that may change what it has or takes."""
    return not all(_PLAIN_DECORATORS.fullmatch(wrapper.callable_path) for wrapper in thing.decorators)


def _lineage(holder: Object) -> list[Object]:
    """A class and its bases in the order in which Python searches them; anything else alone."""
    with suppress(*_UNRESOLVED):
        return [holder, *(holder.mro() if isinstance(holder, Class) else ())]
    return [holder]


def _defined_in(holder: Object) -> Iterator[Object]:
    for member in holder.members.values():
        if isinstance(member, Object):
            yield member
            yield from () if member.is_function else _defined_in(member)
