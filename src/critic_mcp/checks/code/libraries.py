"""The libraries and tools that the evidence covers, by their source or by their documentation."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from critic_mcp.checks.code.python import Module
from critic_mcp.checks.model import Cited
from critic_mcp.checks.wording import said
from critic_mcp.evidence.passages import Source

NAME = re.compile(r"[A-Za-z_]\w*")
FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*")
NOT_CODE = re.compile(
    r"py[ic]?|[cm]?js|tsx?|md|rst|txt|json|toml|ya?ml|ini|cfg|conf|log|lock|exe|sh|db|csv|html?|zip|whl"
    r"|com|org|net|io|dev|ai|app|example|local|git"
)
"""Endings that make a dotted name a file or a host."""
_OTHER_CODE = re.compile(r"\.(?:[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|c|cc|cpp|h|sh)$")
_WRITTEN_AS_CODE = re.compile(
    r"`[^`\n]+`|^(?: {4}|\t|>>>).*|\w*[._]\w[\w.]*|\w+\([^()\n]*\)?|[a-z]+[A-Z]\w*|^[|*-] *\w+", re.M
)
_FENCED = re.compile(r"^ *(```|~~~).*?^ *\1", re.M | re.S)
_SENTENCE = re.compile(r"(?:[^.\n]|\.(?=\w)|\n(?=[a-z`]))+")
_MOST_ASKED = 60


@dataclass(eq=False)
class Library:
    name: str
    modules: dict[str, Module]
    """Empty if only documentation covers it."""
    texts: list[Source]
    is_subject: bool
    """The evidence is about it, and does not only mention it. Only then does a missing name mean much."""

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name that its source has anywhere, or that its documentation writes as code."""
        return frozenset(word for source in self.texts for word in NAME.findall(_code_in(source)))

    @cached_property
    def removed(self) -> dict[str, Cited]:
        """Names that its documentation has only in sentences such as "X was removed"."""
        found: dict[str, Cited] = {}
        alive: set[str] = set()
        for source in () if self.modules else self.texts:
            for sentence in _SENTENCE.finditer(source.text):
                start = sentence.end() - len(sentence[0].lstrip())
                gone = said("removed", None).search(sentence[0])
                # What stands after "renamed to" or "replaced by" is the new name.
                new = re.search(r"\b(?:to|by|with|use|por|durch|par)\b.*", sentence[0][gone.end() :]) if gone else None
                alive.update(NAME.findall(new[0] if new else "" if gone else sentence[0]))
                found |= dict.fromkeys(
                    NAME.findall(sentence[0]) if gone else (), Cited(source, (start, sentence.end()))
                )
        return {name: cited for name, cited in found.items() if name not in alive}

    @cached_property
    def callables(self) -> frozenset[str]:
        """The names that it defines, or that its documentation calls or reaches with a dot."""
        pattern = (
            r"(?:def|class) (\w+)|\.(\w+) ?[=:][^=]|^ *(\w+) ?[=:][^=]" if self.modules else r"\.([A-Za-z_]\w*)|(\w+)\("
        )
        return self._found(pattern) - self.removed.keys()

    @cached_property
    def keywords(self) -> frozenset[str]:
        return self._found(r"[(,]\s*(\w+)(?=\s*[=:,)])|`(\w+)`") - self.removed.keys()

    @cached_property
    def assigned(self) -> frozenset[str]:
        """Attributes that some code sets on an object from outside its class, or names in a string."""
        return self._found(r"(?<!self)\.(\w+) ?=[^=]|setattr\([^,]+, [\"'](\w+)")

    @cached_property
    def flags(self) -> frozenset[str]:
        found = frozenset(flag for source in self.texts for flag in FLAG.findall(source.text))
        return frozenset(flag for flag in found if not all(word in self.removed for word in NAME.findall(flag)[-1:]))

    def _found(self, pattern: str) -> frozenset[str]:
        matches = (match for source in self.texts for match in re.finditer(pattern, source.text, re.M))
        return frozenset(match[match.lastindex or 0] for match in matches)

    def where(self, name: str) -> list[Cited]:
        """The line that defines a name, or else the first that has it."""
        exact = re.escape(name)
        for pattern in (rf"(?:def|class) {exact}\b", rf"(?<![\w-]){exact}(?![\w-])"):
            for source in self.texts:
                if match := re.search(pattern, source.text):
                    start = max(source.text.rfind("\n", 0, match.start()) + 1, match.start() - 150)
                    line = re.compile(r"\s*([^\r\n]{0,300})").match(source.text, start)
                    return [Cited(source, line.span(1))] if line else []
        return []


def _path(source: Source) -> PurePosixPath:
    return PurePosixPath(source.file or source.title)


def _is_python(source: Source) -> bool:
    return _path(source).suffix in (".py", ".pyi")


def _code_in(source: Source) -> str:
    if _is_python(source) or _OTHER_CODE.search(_path(source).name):
        return source.text
    return " ".join(match[0] for pattern in (_FENCED, _WRITTEN_AS_CODE) for match in pattern.finditer(source.text))


class Libraries:
    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._sources: dict[object, Source] = {}
        self._asked: set[str] = set()
        self._found: dict[str, Library | None] = {}
        self.add(sources)

    def __bool__(self) -> bool:
        return bool(self._sources)

    def add(self, sources: Iterable[Source]) -> None:
        before = len(self._sources)
        for source in sources:
            self._sources.setdefault((source.file, source.page, source.slide) if source.file else id(source), source)
        if len(self._sources) > before:
            self._found = {}
            self.__dict__.pop("packages", None)

    def to_fetch(self, words: Iterable[str]) -> list[str]:
        """Those of the words, and of the folders around Python files, whose files have not been asked for yet."""
        folders = (
            part for source in self._sources.values() if _is_python(source) for part in _path(source).parts[-2:-1]
        )
        tops = (
            _path(source).parts[0]
            for source in self._sources.values()
            if _is_python(source) and "/" in (source.file or "")
        )
        new = [word for word in dict.fromkeys((*words, *tops, *folders)) if word not in self._asked]
        new = new[: max(0, _MOST_ASKED - len(self._asked))]
        self._asked.update(new)
        return new

    @cached_property
    def packages(self) -> dict[str, dict[str, Module]]:
        """The modules of each package or lone module."""
        files = {_path(source): source for source in self._sources.values() if _is_python(source)}
        folders = {path.parent for path in files if path.stem == "__init__" and path.parent.name}
        packages: dict[str, dict[str, Module]] = {}
        roots: dict[str, PurePosixPath] = {}
        for path in sorted(files, key=lambda path: (path.parent not in folders, len(path.parts), path.suffix)):
            root = next((parent for parent in reversed(path.parents) if parent in folders), path.with_suffix(""))
            if roots.setdefault(root.name, root) != root:
                continue
            parts = path.with_suffix("").relative_to(root.parent).parts
            parts = parts[:-1] if path.stem == "__init__" and len(parts) > 1 else parts
            modules = packages.setdefault(root.name, {})
            for size in range(1, len(parts) + 1):
                name = ".".join(parts[:size])
                module = modules.setdefault(name, Module(name, None, modules, is_package=True))
            if module.source is None:
                module.source, module.is_package = files[path], path.stem == "__init__"
        return packages

    def get(self, name: str, *, python: bool = True) -> Library | None:
        if name not in self._found:
            self._found[name] = self._from_source(name) or self._from_documents(name)
        library = self._found[name]
        return None if library and library.modules and not python else library

    def _from_source(self, name: str) -> Library | None:
        modules = self.packages.get(name)
        # A lone `types.py` or `json.py` is some project's own file, and not the library of that name.
        if not modules or (name in sys.stdlib_module_names and not modules[name].is_package):
            return None
        return Library(name, modules, [module.source for module in modules.values() if module.source], True)

    def _from_documents(self, name: str) -> Library | None:
        exact = re.escape(name)
        named = re.compile(rf"(?<![^\W_]){exact}(?![^\W_])", re.I)
        used = re.compile(
            rf"(?<![\w./-]){exact}(?:\.(?!(?:{NOT_CODE.pattern})\b)[A-Za-z_]| [^\n`]*?--\w)|from {exact} import"
        )
        others = [source for source in self._sources.values() if not _is_python(source)]
        about = [s for s in others if named.search(f"{s.file} {s.title}") or named.match(s.text.lstrip("#\ufeff \n`"))]
        using = [source for source in others if used.search(source.text)]
        has_code = any(_OTHER_CODE.search(_path(source).name) or FLAG.search(source.text) for source in about)
        if not (using or has_code):
            return None
        return Library(name, {}, others, bool(about) and name not in sys.stdlib_module_names)

    def with_source(self) -> list[Library]:
        return [library for name in self.packages if (library := self.get(name)) and library.modules]

    def everything(self) -> Library:
        """All the evidence as one, for a name that a claim gives without saying whose it is."""
        if not self._found.get(""):
            self._found[""] = Library("", {}, list(self._sources.values()), False)
        library = self._found[""]
        assert library
        return library
