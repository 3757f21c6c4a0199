"""Which files a check covers, and how it names them."""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from critic_mcp.cli.check.findings import CheckRun
from critic_mcp.documents.formats.registry import is_prose
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.sources.library.folders import SECRET, walk

Filter = Callable[[Path], bool]


def files_to_check(paths: list[Path], docs: list[Path], excluded: Filter, outcome: CheckRun) -> list[Path]:
    """The files in the order of their names, each once. What cannot be reached is noted in `outcome`."""
    found: dict[str, Path] = {}
    for path in paths:
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                found = _in_folder(path, docs, excluded, outcome) | found
            elif path.is_file():
                found.setdefault(os.path.realpath(path), path)
            else:
                raise UnreadableError("it is not a regular file")
        except (OSError, UnreadableError) as error:
            outcome.errors.append(f"Cannot read {display_name(path)}: {cause_of(error)}. Correct the path.")
    return sorted(found.values(), key=display_name)


def _in_folder(folder: Path, docs: list[Path], excluded: Filter, outcome: CheckRun) -> dict[str, Path]:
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


def expanded(paths: list[Path]) -> Iterator[Path]:
    """The paths, with patterns matched. Neither a Windows shell nor pyproject.toml expands `docs/*.md`."""
    for path in paths:
        if path == Path("-"):
            raise InputError("`check` reads files. For standard input, run: critic-mcp verify -")
        matches = [] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        yield from map(Path, matches) if matches else (path,)


def exclusion(patterns: list[str], root: Path) -> Filter:
    """A test of whether a path matches the patterns, which are written as in a .gitignore in `root`."""
    try:
        spec = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
    except ValueError as error:
        raise InputError(f"Cannot use `exclude`: {error}. Write each pattern as in .gitignore.") from None
    return lambda path: spec.match_file(relative(path, root.resolve()))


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
