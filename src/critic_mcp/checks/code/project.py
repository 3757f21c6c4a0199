"""A project on disk: its pages, its source files and the names of its packages and programs."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from critic_mcp.checks.code.api import package_folders, top_of
from critic_mcp.checks.code.codebase import SOURCE, Certainty, Codebase
from critic_mcp.checks.code.subject import PYTHON, Subject

PAGES = (".md", ".markdown", ".mdx", ".rst")
_MANIFESTS: dict[str, Any] = {"pyproject.toml": tomllib.loads, "package.json": json.loads, "Cargo.toml": tomllib.loads}
_MARKERS = (*_MANIFESTS, ".git", "setup.py", "go.mod")
_NOT_THE_PRODUCT = re.compile(
    r"(?:.*_)?(?:tests?|testing|docs?|examples?|samples?|demos?|benchmarks?|scripts|tools)(?:_.*)?"
)
_GENERATED = GitIgnoreSpec.from_lines(
    ["node_modules/", "__pycache__/", ".*/", "!.github/", "/build/", "/dist/", "*.min.js", "*-lock.yaml"]
)
_LARGEST = 2_000_000


class Project:
    def __init__(self, root: Path, sources: Sequence[Path] = ()) -> None:
        self.root, self.sources = root.resolve(), [source.resolve() for source in sources]
        self.gone: Collection[str] = ()
        """Names that an earlier version defined."""
        self.is_marked = _is_a_root(self.root)
        """Whether the root is a project's, so that the code under it is what the pages describe."""
        self._rules = cache(_gitignore)

    @classmethod
    def find(cls, folder: Path, sources: Sequence[Path] = ()) -> "Project":
        """The project that a folder is in, or else the folder alone. The code in `sources` counts as its own."""
        folders = (folder.resolve(), *folder.resolve().parents)
        return cls(next(filter(_is_a_root, folders), folder), sources)

    @cached_property
    def pages(self) -> list[Path]:
        """The pages in the root folder and under `docs` or `doc`."""
        found = [*self.root.glob("*"), *self._walk(self.root / "docs"), *self._walk(self.root / "doc")]
        return sorted(path for path in found if path.suffix in PAGES and path.is_file() and not self.ignores(path))

    def ignores(self, path: Path) -> bool:
        """Whether git leaves a path out, so that it may be there only after a build."""
        return any(
            self._rules(folder).match_file(f"{path.relative_to(folder).as_posix()}{end}")
            for folder in path.parents
            if folder.is_relative_to(self.root)
            for end in ("", "/")[: 1 + (not path.is_file())]
        )

    def _walk(self, top: Path) -> Iterator[Path]:
        """The source files and pages under `top`. If git ignores `top` itself, the user still wants what is in it."""
        obeys_git = not self.ignores(top)

        def is_kept(path: Path) -> bool:
            name = path.relative_to(top).as_posix() + "/" * os.path.isdir(path)  # noqa: PTH112  These never raise.
            is_generated = _GENERATED.match_file(name) or os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110
            return not (is_generated or (obeys_git and self.ignores(path)))

        if top.is_file():
            yield top
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(name for name in folders if is_kept(Path(folder, name)))
            yield from filter(is_kept, map(Path(folder).joinpath, sorted(filter(_is_source_or_page, files))))

    @cached_property
    def subject(self) -> Subject:
        """The project's code. It is read when a page first needs it."""
        tops = [*self.sources, *[self.root] * self.is_marked]
        texts = {file: text_of(file) for top in tops for file in self._walk(top) if SOURCE.search(file.name)}
        name, scripts = self._manifest()
        own = self._own_python(texts, name.replace("-", "_"))
        others = {} if own or not name else {name: Certainty.LIKELY}
        return Subject(Codebase(texts, self.gone), own, others, scripts)

    def _own_python(self, files: Collection[Path], name: str) -> list[Path]:
        """The Python files that the docs describe. Those of the package with the project's name always are."""
        packages = package_folders(files)
        tops = {file: top_of(file, packages) for file in files if file.suffix in PYTHON}
        return [file for file, top in tops.items() if top.name == name or self._is_product(file, top, top in packages)]

    def _is_product(self, file: Path, top: Path, in_package: bool) -> bool:
        """False for a test, an example or a script."""
        base = next(filter(file.is_relative_to, self.sources), self.root)
        aside = any(map(_NOT_THE_PRODUCT.fullmatch, top.parts[len(base.parts) :]))
        return not aside and (in_package or base != self.root or top.parent.name == "src")

    def _manifest(self) -> tuple[str, list[str]]:
        """The project's name and the programs that it installs."""
        for file, load in _MANIFESTS.items():
            with suppress(ValueError, AttributeError, TypeError, KeyError):
                data = load(text_of(self.root / file))
                table = data.get("project") or data.get("package") or data.get("tool", {}).get("poetry") or data
                scripts = table.get("bin" if file == "package.json" else "scripts")
                return table["name"].lower(), list(scripts) if isinstance(scripts, dict) else []
        return "", []

    @cached_property
    def labels(self) -> frozenset[str]:
        """The targets that Sphinx lets any page refer to."""
        text = "\n".join((*map(text_of, self.pages), self.subject.code.text))
        return frozenset(
            "".join(pair).lower() for pair in re.findall(r"^\((.+)\)=|(?:\.\. _|:name: )([^:\n]+)", text, re.M)
        )

    @property
    def warnings(self) -> list[str]:
        """One for each source file whose names could not be read. It is complete once the pages are checked."""
        unparsed = self.subject.api.unparsed if "subject" in vars(self) else []
        advice = "so its names were not checked. Mend it, or run critic-mcp on the Python version that it needs"
        return [f"Cannot parse {os.path.relpath(file, self.root)}, {advice}." for file in unparsed]


def text_of(file: Path) -> str:
    """A source file's text. One that is compiled, huge or unreadable gives a text that is no valid Python."""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size < _LARGEST and file.suffix not in (".so", ".pyd"):
            return file.read_text(encoding="utf-8-sig", errors="replace")
    return "?"


def _is_source_or_page(name: str) -> bool:
    return bool(SOURCE.search(name)) or name.endswith(PAGES)


def _is_a_root(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in _MARKERS)


def _gitignore(folder: Path) -> GitIgnoreSpec:
    """The rules of a folder's own .gitignore. It has none if that is missing or unreadable."""
    with suppress(ValueError, OSError):
        return GitIgnoreSpec.from_lines((folder / ".gitignore").read_text(encoding="utf-8-sig").splitlines())
    return GitIgnoreSpec.from_lines([])
