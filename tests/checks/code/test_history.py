"""`--since` keeps the problems that a change caused, in a page or in the code."""

import subprocess

import pytest

from critic_mcp.checks.code.history import Earlier
from critic_mcp.checks.code.project import Project
from critic_mcp.cli.check.accepting import set_aside
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.findings import FileReport
from critic_mcp.cli.check.groups import check_offline
from critic_mcp.errors import InputError
from tests.checks.code.conftest import write

PAGE = "# Guide\n\nUse `wren.ancient()`, `wren.start()`, `stop()` and [this](old.md).\n"


@pytest.fixture
def git(tmp_path):
    def run(*words):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false")
        return subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True).stdout

    write(tmp_path, {"wren/__init__.py": "def start(): ...\ndef stop(): ...\n", "guide.md": PAGE, "old.md": "Old"})
    run("init", "-b", "main")
    run("add", ".")
    run("commit", "-m", "First")
    return run


def caused(root, page="guide.md", ref="HEAD"):
    project = Project.find(root)
    earlier = Earlier(project, ref)
    report, config = FileReport(root / page), Config(select=["code"])
    check_offline(report, config, project, with_arithmetic=False)
    set_aside(report, config, earlier)
    return [finding.claim for finding in report.failing]


def test_a_change_to_the_code_is_told_which_page_it_broke(git, tmp_path):
    write(tmp_path, {"wren/__init__.py": "def begin(): ...\ndef end(): ...\n"})
    git("rm", "old.md")
    before = git("status", "--porcelain")
    assert caused(tmp_path) == ["start", "stop", "old.md"]
    assert git("status", "--porcelain") == before


def test_an_old_problem_stays_old_when_it_moves_and_a_second_one_is_new(git, tmp_path):
    git("mv", "guide.md", "manual.md")
    write(tmp_path, {"manual.md": f"Hello.\n\n{PAGE}\n`wren.ancient`\n", "new.md": "`wren.ancient`"})
    assert caused(tmp_path, "manual.md") == caused(tmp_path, "new.md") == ["ancient"]
    earlier = Earlier(Project(tmp_path), "HEAD")
    assert [earlier.changed(tmp_path / name) for name in ("manual.md", "new.md", "old.md")] == [True, True, False]


def test_what_the_other_branch_mended_meanwhile_is_not_ours(git, tmp_path):
    git("branch", "ours")
    write(tmp_path, {"guide.md": "Mended."})
    git("commit", "-am", "Mend")
    git("switch", "ours")
    write(tmp_path, {"guide.md": f"{PAGE}`wren.newer`"})
    assert caused(tmp_path, ref="main") == ["newer"]


@pytest.mark.parametrize("ref", ["nowhere", "--output=x"])
def test_an_unknown_commit_is_refused_with_the_fix(git, tmp_path, ref):
    with pytest.raises(InputError, match="fetch it first"):
        Earlier(Project(tmp_path), ref)


def test_a_missing_git_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs git"):
        Earlier(Project(tmp_path), "HEAD")


def test_a_class_an_argument_or_a_flag_that_has_gone_is_found_where_it_stands_alone(git, tmp_path):
    code = "class Nest: ...\ndef build(twig_count=1): ...\nparser.add_argument('--moss')\n"
    write(tmp_path, {"wren/__init__.py": code, "guide.md": "A `Nest` has `twig_count` twigs. Try `--moss`."})
    git("commit", "-am", "Second")
    assert caused(tmp_path) == []
    write(tmp_path, {"wren/__init__.py": "def build(size=1): ...\nparser.add_argument('--lining')\n"})
    assert caused(tmp_path) == ["Nest", "twig_count", "--moss"]
