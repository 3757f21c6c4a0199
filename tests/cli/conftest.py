import pytest

from critic_mcp.cli.main import main
from tests.cli.project import RIGHT, write
from tests.standins import scripts


def correcting(claim, shown):
    """Like the careful model, but it also offers the refuting passage as its correction."""
    fields = scripts.compare(claim, shown)
    return fields | {"correction": shown[fields["refutes"][0]]["text"] if fields["refutes"] else ""}


@pytest.fixture
def command(rig, tmp_path, monkeypatch, capsysbinary):
    """Runs `critic-mcp` in this process, in an empty repository, and gives its code, output and error output."""
    rig.models.script = scripts.judging(correcting)
    for name, value in rig.env.items():
        monkeypatch.setenv(name, value)
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "project/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")

    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(list(map(str, arguments)))
        return exited.value.code, *(stream.decode() for stream in capsysbinary.readouterr())

    return run


@pytest.fixture
def check(command):
    """Runs `critic-mcp check` in a project whose settings name one source."""
    write("sources/report.md", f"# Report\n\n{RIGHT}\n")
    write("pyproject.toml", '[tool.critic-mcp]\ndocs = ["sources"]\n')
    return lambda *arguments: command("check", *arguments)
