"""Which files a check covers, and how it names them."""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from critic_mcp.checks.code.project import Project
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import CheckRun
from critic_mcp.documents.formats.registry import is_prose
from critic_mcp.errors import InputError
from critic_mcp.sources.library.folders import SECRET, walk


def files_to_check(config: Config, project: Project, force_exclude: bool, outcome: CheckRun) -> list[Path]:
    """The files in the order of their names, each once. What cannot be reached is noted in `outcome`."""
    paths, excluded = config.paths or [Path()], _exclusion(config)
    if config.groups == ["code"] and not config.paths and project.pages:
        paths, force_exclude = project.pages, True
    found: dict[str, Path] = {}
    for path in _expanded(paths):
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                found = _in_folder(path, config.docs, excluded, outcome) | found
            elif not path.is_file():
                outcome.errors.append(
                    f"Cannot read {display_name(path)}: it is not a regular file. Save its text to one."
                )
            elif not force_exclude or (_in_scope(path, config) and not excluded(path)):
                found.setdefault(os.path.realpath(path), path)
        except OSError as error:
            outcome.errors.append(f"Cannot read {display_name(path)}: {cause_of(error)}. Correct the path.")
    if not any((found, outcome.errors, force_exclude)):
        named = ", ".join(map(display_name, paths))
        raise InputError(f"There is no document to check in {named}. Name a file, or see what is ignored or excluded.")
    return sorted(found.values(), key=display_name)


def cause_of(error: Exception) -> str:
    """Why a file could not be used, as a clause."""
    return (error.strerror or "it cannot be opened").lower() if isinstance(error, OSError) else str(error)


def display_name(path: Path, start: Path | None = None) -> str:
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


def _in_folder(folder: Path, docs: list[Path], excluded: Callable[[Path], bool], outcome: CheckRun) -> dict[str, Path]:
    """The folder's documents by their real paths, without the sources inside it, as in `check . --docs sources`."""
    root = folder.resolve()
    sources = [source for path in docs if root in (source := path.resolve()).parents]

    def is_wanted(path: Path) -> bool:
        return not (any(map(path.is_relative_to, sources)) or excluded(folder / path.relative_to(root)))

    def unreadable(path: Path, cause: str) -> None:
        # A folder that cannot be opened may hold anything. A format that is not read is only worth a word.
        is_missed = os.path.isdir(path) or is_prose(path)  # noqa: PTH112
        if is_wanted(path) and (is_missed or cause != SECRET):
            notes = outcome.errors if is_missed and cause != SECRET else outcome.warnings
            notes.append(f"Cannot read {display_name(folder / path.relative_to(root))}: {cause}.")

    wanted = (path for path, _ in walk(root, unreadable) if is_prose(path) and is_wanted(path))
    return {str(path): folder / path.relative_to(root) for path in wanted}


def _exclusion(config: Config) -> Callable[[Path], bool]:
    try:
        patterns = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in config.exclude)
    except ValueError as error:
        raise InputError(f"Cannot use `exclude`: {error}. Write each pattern as in .gitignore.") from None
    root = config.root.resolve()
    return lambda path: bool(config.exclude) and patterns.match_file(relative(path, root))
