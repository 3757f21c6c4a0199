"""The command line and the Python API."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

import critic_mcp
from critic_mcp import Critic, InputError
from critic_mcp.cli import terminal
from critic_mcp.cli.arguments import parser
from tests import reports
from tests.cli.project import RIGHT, write
from tests.harness import ROOT
from tests.world import bridges, claims, opened, page


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([opened("Velmora"), "--strict"], 0),
        ([opened("Velmora", 1990)], 0),
        ([opened("Velmora", 1990), "--strict"], 1),
        (["--text", "I think it is lovely.", "--strict"], 1),
        ([*claims(2), "--max-searches", "1", "--strict"], 2),
    ],
)
def test_exit_codes(command, rig, arguments, expected):
    rig.web.serve(bridges())
    code, output, _ = command("verify", "--json", *arguments)
    assert code == expected and json.loads(output)["caps"]["max_seconds"] is None


def test_the_report_leads_with_problems_and_keeps_page_text_as_text(command, rig):
    rig.web.serve(
        [*bridges(1), page("k.example", opened("Karsk")[:-1] + " \x1b[2J[bold]truly[/bold].", "\x1b]0;x\x07")]
    )
    _, output, _ = command("verify", opened("Velmora"), opened("Karsk", 1990))
    assert output.index("2. CONTRADICTED") < output.index("1. VERIFIED")
    assert "\x1b" not in output and "[bold]truly[/bold]" in output and "https://k.example/page" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to check"),
        (["--file", "missing.md"], "no such file"),
        (["a", "--max-reads", "-1"], "`max_reads` should be"),
    ],
)
def test_errors_are_one_line(rig, arguments, message):
    code, output, error = rig.cli("verify", *arguments)
    assert (code, output, error.count("\n")) == (2, "", 1) and message in error


@pytest.mark.parametrize("flag", ["--text", None])
def test_a_path_is_not_checked_as_if_it_were_a_text(command, flag):
    code, _, errors = command("verify", *filter(None, [flag]), write("my draft", RIGHT))
    assert code == 2 and "is a path" in errors and "--file" in errors


def test_open_claims_come_with_the_flag_that_tries_the_web(command):
    write("notes.md", RIGHT)
    assert "--sources both" in command("verify", "The Karsk lock has 12 gates.", "--docs", "notes.md")[1]


def test_every_flag_that_a_message_names_exists(command):
    commands = re.findall(r"^    ([a-z]+) ", parser().format_help(), re.M)
    known = " ".join(command(*words, "--help")[1] for words in (["token", "add"], *zip(commands)))
    # The checks of code speak of other programs' flags.
    files = [
        file for file in (ROOT / "src").rglob("*.*") if file.suffix in (".py", ".toml") and "checks" not in file.parts
    ]
    named = {flag for file in files for flag in re.findall(r"(?<=[ `(])--[a-z][a-z-]+[a-z]", file.read_text("utf-8"))}
    assert "--docs" in named and named - set(re.findall(r"--[a-z-]+", known)) <= {"--python", "--columns"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["--file", "page.html", "--html", "page.html"],
        ["--file", "link.html", "--html", "./page.html"],
        [RIGHT, "--docs", "page.html", "--html", "link.html"],
        [RIGHT, "--docs", "sources", "--html", "sources/deep/old.html"],
        [RIGHT, "--docs", "sources", "--html", "hard.html"],
        [RIGHT, "--html", "configured/notes.html"],
        ["--resume", "abc", "--html", "page.html"],
    ],
)
def test_the_page_never_replaces_an_input(command, rig, monkeypatch, arguments):
    files = [write(name, f"<p>{RIGHT}</p>") for name in ("page.html", "sources/deep/old.html", "configured/notes.html")]
    Path("link.html").symlink_to("page.html")
    os.link("sources/deep/old.html", "hard.html")
    monkeypatch.setenv("CRITIC_DOCS", "configured")
    code, _, errors = command("verify", *arguments)
    assert code == 2 and "would overwrite" in errors and not rig.models.requests
    assert {file.read_text() for file in files} == {f"<p>{RIGHT}</p>"}


def test_the_page_replaces_an_earlier_one_even_among_the_sources(command):
    write("notes.md", RIGHT)
    for claim in ("1 + 1 = 2", "2 + 2 = 4"):
        assert command("verify", claim, "--docs", ".", "--html", "report.html")[0] == 0
        assert claim in Path("report.html").read_text(encoding="utf-8")


def test_the_command_for_going_on_raises_the_cap_and_writes_the_page_again(command, rig):
    rig.web.serve(bridges())
    code, output, _ = command("verify", *claims(2), "--max-searches", "0", "--html", "my report.html")
    offered = re.search(r"critic-mcp (verify .* --resume \w+)", output)[1]
    assert code == 2 and offered in Path("my report.html").read_text(encoding="utf-8")
    assert command(*shlex.split(offered))[0] == 0
    assert '"status": "complete"' in Path("my report.html").read_text(encoding="utf-8")


def test_the_terminal_shows_cells_as_a_table_and_references_and_an_overruled_ruling(capsys):
    terminal.show(reports.accounts(), "")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    header = lines.index(["[4]", "Region", "Q1", "line", "1"])
    assert lines[header + 1 : header + 3] == [["[2]", "North", "120", "line", "2"], ["[3]", "A|B", "80", "line", "3"]]
    output = "\n".join(map(" ".join, lines))
    assert "| " not in output and "Ruling not accepted: No passage gives 9." in output
    assert f"✗ RETRACTED {reports.RETRACTED}" in output and "Retracted in 2022." in output and "✓ FOUND" in output


async def test_the_python_api_is_typed_and_never_pages(rig):
    async with Critic(rig.env) as critic:
        result = await critic.verify_claims([f"{n} + 1 = {n + 1}" for n in range(300)])
        with pytest.raises(InputError, match="not both"):
            await critic.verify_claims(["a"], text="b")
    assert (result.counts.verified, len(result.claims), result.next_cursor) == (300, 300, None)


def test_the_public_surface_is_pinned():
    assert critic_mcp.__all__ == [
        "AnswerResult",
        "BusyError",
        "Claim",
        "Critic",
        "CriticError",
        "Evidence",
        "InputError",
        "SearchResult",
        "SetupError",
        "SourcesResult",
        "VerifyResult",
    ]
    assert [name for name in vars(Critic) if name[0] != "_"] == [
        "aclose",
        "verify_claims",
        "read_sources",
        "bounded_search",
        "critic_answer",
    ]
