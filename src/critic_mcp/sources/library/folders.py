"""Walk a folder of documents the way its owner would expect."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from critic_mcp.documents.formats.registry import is_known, read_file, why_not_read
from critic_mcp.documents.secrets import is_secret_file
from critic_mcp.errors import UnreadableError

SECRET = "it may hold keys or passwords"
_Rules = tuple[tuple[str, GitIgnoreSpec], ...]
_GENERATED = GitIgnoreSpec.from_lines(["node_modules/", "__pycache__/", "*-lock.json", "*-lock.yaml", "*.min.js"])
"""Nobody wrote these, and they would bury what somebody did."""


def walk(root: Path, unreadable: Callable[[Path, str], None]) -> Iterator[tuple[Path, os.stat_result]]:
    """The documents under `root`, without hidden, ignored or secret files, or links that lead out of it."""
    if root.is_dir():
        paths = _files_under(root, unreadable)
    elif is_secret_file(root):
        return unreadable(root, SECRET)
    else:
        paths = iter([root])
    for path in paths:
        try:
            yield path, path.stat()
        except OSError as error:
            unreadable(path, (error.strerror or "").lower())


def _files_under(root: Path, unreadable: Callable[[Path, str], None]) -> Iterator[Path]:
    pending: list[tuple[Path, _Rules]] = [(root, _inherited_rules(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            unreadable(folder, (error.strerror or "").lower())
            continue
        rules += _rules_of(folder)
        for entry in (entry for entry in entries if not _is_passed_over(entry, rules)):
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                pending.append((path, rules))
            elif cause := SECRET if is_secret_file(path) else why_not_read(path.suffix):
                unreadable(path, cause)
            # A link inside the folder leads to a file that the walk reaches, or skips, by itself.
            elif entry.is_file(follow_symlinks=False) and is_known(path):
                yield path


def _is_passed_over(entry: os.DirEntry[str], rules: _Rules) -> bool:
    slash = "/" * entry.is_dir(follow_symlinks=False)
    if entry.name.startswith((".", "~$")) or _GENERATED.match_file(entry.name + slash):
        return True
    return _ignored(entry.path + slash, rules) or bool(slash and os.path.lexists(f"{entry.path}/pyvenv.cfg"))


def _inherited_rules(root: Path) -> _Rules:
    """The enclosing repository's rules, unless they ignore the very folder that the user named."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    rules = tuple(rule for folder in reversed(root.parents) if folder.is_relative_to(top) for rule in _rules_of(folder))
    return () if _ignored(f"{root}/", rules) else rules


def _rules_of(folder: Path) -> _Rules:
    path = folder / ".gitignore"
    try:
        return ((str(folder), GitIgnoreSpec.from_lines(read_file(path).text.splitlines())),) if path.is_file() else ()
    except (UnreadableError, ValueError, OSError):
        return ()


def _ignored(path: str, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path[len(folder) :].lstrip(os.sep)).include
        if verdict is not None:
            return verdict
    return False
