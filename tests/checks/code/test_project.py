"""A project is found with no set-up."""

from critic_mcp.checks.code.pages import check_page
from critic_mcp.checks.code.project import Project
from tests.checks.code.conftest import write


def test_the_pages_packages_and_programs_are_found_from_any_folder(tmp_path):
    files = {
        "pyproject.toml": '[project]\nname = "wren"\n[project.scripts]\nwrenctl = "wren:main"\n',
        ".gitignore": "docs/built/\n",
        "src/wren/__init__.py": 'parser.add_argument("--fast")',
        "src/wren/new.py": "def broken(:",
        "examples/app/__init__.py": "",
        "env/pyvenv.cfg": "",
        "env/lib/other/__init__.py": "",
    }
    write(tmp_path, files | dict.fromkeys(["README.md", "docs/a/b.rst", "docs/built/c.md", "src/notes.md"], ""))
    project = Project.find(tmp_path / "docs" / "a")

    assert project.pages == [tmp_path / "README.md", tmp_path / "docs/a/b.rst"]
    assert project.warnings == []
    found = check_page(project, tmp_path / "README.md", "`wren.gone`, `app.mine`, `other.thing`, `wrenctl --slow`")
    assert [problem.name for problem in found] == ["gone", "--slow"]
    assert [warning.partition(",")[0] for warning in project.warnings] == ["Cannot parse src/wren/new.py"]


def test_outside_a_project_only_the_named_sources_are_read(tmp_path):
    write(tmp_path, {"lib/wren.py": "", "lib/json.py": "", "other/__init__.py": ""})
    found = check_page(Project(tmp_path, [tmp_path / "lib"]), tmp_path / "a.md", "`wren.a`, `json.b`, `other.c`")
    assert [problem.name for problem in found] == ["a"]
