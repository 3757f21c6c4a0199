"""Which files a check covers, and how it names them."""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from critic_mcp.checks.code.project import Project
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import Outcome
from critic_mcp.documents.formats.registry import is_prose
from critic_mcp.errors import InputError
from critic_mcp.sources.library.folders import SECRET, walk


def files_to_check(config: Config, project: Project, force_exclude: bool, outcome: Outcome) -> list[Path]:
    """The files in the order of their names, each once. What cannot be reached is noted in `outcome`."""
    excluded, paths = _exclusion(config), config.paths or [Path()]
    if config.groups == ["code"] and not config.paths:
        paths, force_exclude = project.pages() or paths, force_exclude or bool(project.pages())
    found: dict[str, Path] = {}

    def unreadable(path: Path, cause: str) -> None:
        # A folder that cannot be opened may hold anything. A format that is not read is only worth a word.
        is_missed = os.path.isdir(path) or is_prose(path)  # noqa: PTH112
        if not excluded(path) and (is_missed or (cause != SECRET and config.groups != ["code"])):
            notes = outcome.errors if is_missed and cause != SECRET else outcome.warnings
            notes.append(f"Cannot read {shown(path)}: {cause}.")

    for path in _expanded(paths):
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                files = [file for file in _in_folder(path, config.docs, unreadable) if not excluded(file)]
            else:
                files = [] if force_exclude and (excluded(path) or not _in_scope(path, config)) else [path]
            for file in files:
                found.setdefault(os.path.realpath(file), file)
        except OSError as error:
            outcome.errors.append(f"Cannot read {shown(path)}: {cause_of(error)}. Correct the path.")
    if not any((found, outcome.errors, force_exclude)):
        named = ", ".join(map(shown, paths))
        raise InputError(f"There is no document to check in {named}. Name a file, or see what is ignored or excluded.")
    return sorted(found.values(), key=shown)


def cause_of(error: Exception) -> str:
    """Why a file could not be used, as a clause."""
    return (error.strerror or "it cannot be opened").lower() if isinstance(error, OSError) else str(error)


def shown(path: Path, start: Path | None = None) -> str:
    """The file's name from `start`, or from the working folder, if it lies under that."""
    return os.fsencode(relative(path, start or Path.cwd()).as_posix()).decode(errors="replace")


def relative(path: Path, start: Path) -> Path:
    for whole in (Path(os.path.abspath(path)), Path(os.path.realpath(path.parent), path.name)):  # noqa: PTH100
        if whole.is_relative_to(start):
            return whole.relative_to(start)
    return path


def repository_root() -> Path:
    """The folder from which GitHub reads paths, whichever folder a job works in."""
    here = Path.cwd()
    fallback = Path(os.environ.get("GITHUB_WORKSPACE") or here).resolve()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), fallback)


def _in_scope(file: Path, config: Config) -> bool:
    """Whether the settings' `paths` cover the file (any file, if they name none)."""
    return not config.scope or any(file.resolve().is_relative_to(path.resolve()) for path in _expanded(config.scope))


def _expanded(paths: list[Path]) -> Iterator[Path]:
    """The paths, with patterns matched. Neither a Windows shell nor pyproject.toml expands `docs/*.md`."""
    for path in paths:
        if path == Path("-"):
            raise InputError("`check` reads files. For standard input, run: critic-mcp verify -")
        matches = [] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        yield from map(Path, matches) if matches else (path,)


def _in_folder(folder: Path, docs: list[Path], unreadable: Callable[[Path, str], None]) -> Iterator[Path]:
    """The folder's documents, without the sources that lie inside it, as in `check . --docs sources`."""
    root = folder.resolve()
    sources = [source for path in docs if root in (source := path.resolve()).parents]

    def named(path: Path) -> Path:
        return folder / path.relative_to(root)

    def is_source(path: Path) -> bool:
        return any(map(path.is_relative_to, sources))

    for path, _ in walk(root, lambda path, cause: None if is_source(path) else unreadable(named(path), cause)):
        if is_prose(path) and not is_source(path):
            yield named(path)


def _exclusion(config: Config) -> Callable[[Path], bool]:
    try:
        patterns = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in config.exclude)
    except ValueError as error:
        raise InputError(f"Cannot use `exclude`: {error}. Write each pattern as in .gitignore.") from None
    root = config.root.resolve()
    return lambda path: bool(config.exclude) and patterns.match_file(relative(path, root))
