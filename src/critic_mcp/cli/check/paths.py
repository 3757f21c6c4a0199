"""Which files a check covers, and how it names them."""

import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import Outcome
from critic_mcp.documents.formats.registry import is_prose
from critic_mcp.errors import InputError
from critic_mcp.sources.library.folders import walk


def files_to_check(config: Config, force_exclude: bool, outcome: Outcome) -> list[Path]:
    """In the order of their names, each once. What cannot be reached is noted in `outcome`."""
    excluded = _exclusion(config)
    found: dict[str, Path] = {}

    def unreadable(path: Path, cause: str) -> None:
        if not excluded(path):
            # A folder that cannot be opened may hold anything. A format that is not read is only worth a word.
            notes = outcome.errors if os.path.isdir(path) or is_prose(path) else outcome.warnings  # noqa: PTH112
            notes.append(f"Cannot read {shown(path)}: {cause}.")

    for path in _expanded(config.paths):
        try:
            if path.is_dir():
                inside = _in_folder(path, config.docs, unreadable)
                files = [file for file in inside if not excluded(file)]
            else:
                path.stat()
                files = [] if force_exclude and excluded(path) else [path]
        except OSError as error:
            outcome.errors.append(f"Cannot read {shown(path)}: {(error.strerror or '').lower()}. Correct the path.")
            continue
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    if not (found or outcome.errors or force_exclude):
        named = ", ".join(map(shown, config.paths))
        raise InputError(f"There is no document to check in {named}. Name a file, or see what is ignored or excluded.")
    return sorted(found.values(), key=shown)


def shown(path: Path) -> str:
    """From the working folder, if the file is under it."""
    return os.fsencode(relative(path).as_posix()).decode(errors="replace")


def relative(path: Path) -> Path:
    whole = path.absolute()
    for candidate in (whole, Path(os.path.realpath(whole.parent), whole.name)):
        if candidate.is_relative_to(Path.cwd()):
            return candidate.relative_to(Path.cwd())
    return path


def _expanded(paths: list[Path]) -> Iterator[Path]:
    """Neither a Windows shell nor pyproject.toml expands `docs/*.md`."""
    for path in paths:
        if path == Path("-"):
            raise InputError("`check` reads files. For standard input, run: critic-mcp verify -")
        matches = [] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        yield from map(Path, matches) if matches else (path,)


def _in_folder(folder: Path, docs: list[Path], unreadable: Callable[[Path, str], None]) -> Iterator[Path]:
    """Without the sources that lie inside it: `check . --docs sources` is not about the sources."""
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

    def excluded(path: Path) -> bool:
        whole = Path(os.path.realpath(path.parent), path.name)
        return patterns.match_file(whole.relative_to(root) if whole.is_relative_to(root) else whole)

    return excluded if config.exclude else lambda path: False
