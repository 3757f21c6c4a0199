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
        loader = griffe.GriffeLoader(allow_inspection=False)
        self._loaded = loader.modules_collection
        for parts, file in _module_names(files):
            self._load(parts, file)
        self.packages: dict[str, Module] = dict(self._loaded.members)
        # `import *` from a module with unknown names brings unknown names.
        for module in reversed(self.modules.values()):
            starred = (
                self.find(alias.target_path)
                for alias in module.members.values()
                if isinstance(alias, Alias) and alias.wildcard
            )
            module.labels |= {"open"} if any(not other or "open" in other.labels for other in starred) else set()
        for package in self.packages.values():
            with suppress(*_UNRESOLVED):
                loader.expand_exports(package)
                loader.expand_wildcards(package, external=False)

    def _load(self, parts: tuple[str, ...], file: Path) -> None:
        parent = self.find(".".join(parts[:-1]))
        if parts[:-1] and not isinstance(parent, Module):  # A folder with no `__init__.py`.
            self._load(parts[:-1], file.parents[file.stem == "__init__"] / "__init__.py")
            parent = self.find(".".join(parts[:-1]))
        assert parent is None or isinstance(parent, Module)
        source = self.code.texts.get(file, "").removeprefix("\ufeff")
        try:
            with warnings.catch_warnings(action="ignore"):
                module = griffe.visit(parts[-1], file, source, parent=parent, modules_collection=self._loaded)
        except (SyntaxError, *_UNRESOLVED):
            module = Module(parts[-1], filepath=file, parent=parent, modules_collection=self._loaded)
            module.labels.add("open")
            self.unparsed += [file] * (file.suffix == ".py")
        is_dynamic = _DYNAMIC_MODULE.search(source) or "__path__" in module.members
        # After `from .app import app`, the name is not the module's.
        is_hidden = parent is not None and parts[-1] in parent.members
        module.labels |= {"open"} if is_hidden or is_dynamic else set()
        self.modules[file] = module
        (self._loaded if parent is None else parent).set_member(parts[-1], module)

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
        for thing in (thing for package in self.packages.values() for thing in _inside(package)):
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
        if isinstance(holder, Class):
            dynamic = _DYNAMIC_CLASS.search(_UNPICKLING.sub("", self.source(holder) + "\n"))
            is_open = dynamic or _is_wrapped(holder) or _PATCHING.search(self.source(holder.module))
            return Certainty.POSSIBLE if is_open else Certainty.CERTAIN
        if "__getattr__" not in holder.members:
            return Certainty.POSSIBLE if "open" in holder.labels else Certainty.CERTAIN
        # A module's `__getattr__` that only compares names spells them all out.
        lookup = self.source(self.member(holder, "__getattr__") or holder)
        compares = "raise AttributeError" in lookup and not re.search(r"\bgetattr\(|import_module", lookup)
        return Certainty.LIKELY if compares and "open" not in holder.labels else Certainty.POSSIBLE

    def parameters(self, called: Object) -> Owner:
        """The arguments that a function or a class's constructor takes."""
        function = self.member(called, "__init__") or self.member(called, "__new__") if called.is_class else called
        is_dataclass = "dataclass" in called.labels and "__init__" not in called.members
        is_dataclass |= "typing.NamedTuple" in self._outside_bases(called)
        if is_dataclass or not isinstance(function, Function):
            fields = self.members(called)  # Dataclasses and their like take their fields.
            return fields if is_dataclass else fields.at_most(Certainty.POSSIBLE)
        parameters = [parameter for form in (function, *(function.overloads or ())) for parameter in form.parameters]
        names = {parameter.name for parameter in parameters} - {"self", "cls"}
        is_open = _is_wrapped(function) or ParameterKind.var_keyword in (parameter.kind for parameter in parameters)
        return Owner(
            called.name,
            names,
            Certainty.POSSIBLE if is_open else Certainty.CERTAIN,
            function.path,
            self.place(function),
        )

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
        bases = [*holder.bases, *holder.keywords.values()] if isinstance(holder, Class) else []
        paths = [getattr(base, "canonical_path", str(base)) for base in bases]
        own = paths[: len(getattr(holder, "bases", ()))]
        return [path for path in paths if not (path in own and isinstance(self.find(path), Class))]

    def _bound_in(self, holder: Object) -> Iterator[str]:
        """Its own names, with those that griffe passes over: bound in a method or a tuple, or listed as strings."""
        yield from (*holder.members, *getattr(holder, "overloads", ()))
        source = self.source(holder).removeprefix("\ufeff")
        tree = parse_python(f"if 1:\n{source}" if source[:1].isspace() and holder.is_class else source)
        for node in ast.walk(tree) if tree else ():
            if isinstance(node, ast.Attribute | ast.Name) and isinstance(node.ctx, ast.Store):
                yield node.attr if isinstance(node, ast.Attribute) else node.id * holder.is_module
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in ("__slots__", "__all__"):
                yield from re.findall(r"\w+", ast.unparse(node.value))


def _module_names(files: Collection[Path]) -> list[tuple[tuple[str, ...], Path]]:
    """Each file's dotted name, packages first. Of two with one name, the higher is kept, and source before a stub."""
    folders = {file.parent for file in files if file.stem == "__init__" and file.parent.name}
    tops: dict[str, Path] = {}
    found: dict[tuple[str, ...], Path] = {}
    for file in sorted(
        files, key=lambda file: (len(file.parts), file.stem != "__init__", file.suffix[:3] != ".py", file)
    ):
        plain = file.with_name(file.name.partition(".")[0])
        top = next((folder for folder in reversed(file.parents) if folder in folders), plain)
        # A lone `types.py` is some project's own file, and not the library of that name.
        if tops.setdefault(top.name, top) == top and (top in folders or top.name not in sys.stdlib_module_names):
            parts = plain.relative_to(top.parent).parts
            found.setdefault(parts[:-1] if parts[-1] == "__init__" and parts[1:] else parts, file)
    return [(parts, file) for parts, file in found.items() if "." not in "".join(parts)]


def _is_wrapped(thing: Class | Function) -> bool:
    """Whether it has a decorator that may change what it has or takes."""
    return not all(_PLAIN_DECORATORS.fullmatch(wrapper.callable_path) for wrapper in thing.decorators)


def _lineage(holder: Object) -> list[Object]:
    """A class and its bases in the order in which Python searches them; anything else alone."""
    with suppress(*_UNRESOLVED):
        return [holder, *(holder.mro() if isinstance(holder, Class) else ())]
    return [holder]


def _inside(holder: Object) -> Iterator[Object]:
    for member in holder.members.values():
        if isinstance(member, Object):
            yield member
            yield from () if member.is_function else _inside(member)
