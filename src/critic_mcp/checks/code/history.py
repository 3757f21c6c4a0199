"""The project as it was at a git commit, to tell which problems the changes since then caused."""

import filecmp
import os
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path

from critic_mcp.checks.code.project import Project, text_of
from critic_mcp.documents.escaping import one_line
from critic_mcp.errors import InputError


class Earlier:
    def __init__(self, project: Project, ref: str) -> None:
        """Make this before checking a page: it tells the project which names have gone since `ref`."""
        self._ref, self._top = ref, project.root
        self._top = Path(self._git("rev-parse", "--show-toplevel")).resolve()
        commit = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        # What `ref` gained after this branch left it is no change of ours. A shallow clone cannot tell where that was.
        commit = self._git("merge-base", commit, "HEAD", check=False) or commit
        self._copy = Path(tempfile.mkdtemp()).resolve()
        weakref.finalize(self, shutil.rmtree, self._copy, ignore_errors=True)
        apart = {"GIT_INDEX_FILE": str(self._copy / "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
        self._git("read-tree", "--no-sparse-checkout", commit, env=apart)
        self._git("checkout-index", "--all", f"--prefix={self._copy}/tree/", env=apart)
        renames = self._git("diff", "--name-status", "-z", "-M", "--diff-filter=R", commit, "--").split("\0")
        self._renamed = {
            self._top / new: self._top / old for old, new in zip(renames[1::3], renames[2::3], strict=True)
        }
        sources = [source if project.ignores(source) else self.path_of(source) for source in project.sources]
        self.project = Project(self.path_of(project.root), sources)
        self.project.is_marked = project.is_marked
        then = self.project.subject
        project.gone = {*then.code.defined, *then.defaults.any_option.names, *then.commands.any_flag.names}

    def path_of(self, path: Path) -> Path:
        """Where the file is in the earlier tree, under the name that it had. A new file is not there."""
        path = self._renamed.get(path.resolve(), path.resolve())
        return self._copy / "tree" / path.relative_to(self._top) if path.is_relative_to(self._top) else path

    def changed(self, path: Path) -> bool:
        """Whether a file of any kind is new, or has other bytes than it had."""
        return not (self.path_of(path).is_file() and filecmp.cmp(self.path_of(path), path, shallow=False))

    def had(self, path: Path, words: str) -> bool:
        """Whether the file had these words, however they were wrapped."""
        return not self.changed(path) or one_line(words) in one_line(text_of(self.path_of(path)))

    def _git(self, *words: str, check: bool = True, env: dict[str, str] | None = None) -> str:
        try:
            done = subprocess.run(["git", *words], cwd=self._top, env=os.environ | (env or {}), capture_output=True)
        except OSError:
            raise InputError("`--since` needs git. Install it, or leave the option out.") from None
        if done.returncode and check:
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ").partition("\n")[0]
            advice = "Name a commit of this repository. In CI, fetch it first (`fetch-depth: 0`)"
            raise InputError(f"Cannot use `--since {self._ref}`: {cause}. {advice}.")
        return os.fsdecode(done.stdout).strip()
