"""`check --select`, `--ignore` and `--since`, and the hook and the action that use them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.cli.project import RIGHT, WRONG, write
from tests.harness import COMMAND, ROOT, outside_tool
from tests.standins.base import Status
from tests.standins.catalogues import Catalogues, work

SUM = "The fare rose from $40 to $50, an increase of 20%."
COSTS = "| Item | Cost |\n|-|-|\n| Roof | 100 |\n| Hall | 50 |\n| Door | 25 |\n| Total | 175 |\n"


@pytest.fixture
def package(check):
    write("pyproject.toml", '[project]\nname = "piers"\n\n[tool.critic-mcp]\ndocs = ["sources"]\n')
    write("piers/__init__.py", "def connect(name, timeout=10):\n    return name\n\n\ndef close():\n    pass\n")
    write("README.md", "Start with `piers.connect()`.\n")


@pytest.fixture
def commit(package):
    def run():
        for words in ("init -q", "add -A", "-c user.name=A -c user.email=a@b.example commit -qm Change"):
            subprocess.run([outside_tool("git"), *words.split()], check=True)

    return run


def found(check, *arguments):
    findings = json.loads(check(*arguments, "--format", "json")[1])["findings"]
    return [(finding["path"], finding["line"], finding["rule"]) for finding in findings]


@pytest.mark.parametrize(
    ("settings", "arguments", "lines"),
    [
        ("", [], [1, 3, 6]),
        ("", ["--select", "arithmetic"], [3]),
        ("", ["--select", "code, arithmetic"], [3, 6]),
        ("", ["--select", "claims"], [1]),
        ("", ["--ignore", "claims", "--ignore", "arithmetic"], [6]),
        ('select = ["code"]', [], [6]),
        ('ignore = ["code", "claims"]', [], [3]),
        ('ignore = ["code"]', ["--select", "code"], [6]),
    ],
)
def test_groups_are_chosen_by_flag_or_setting(package, check, rig, settings, arguments, lines):
    write("pyproject.toml", Path("pyproject.toml").read_text() + settings)
    write("a.md", f"{WRONG}\n\n12 * 12 = 124\n\n```python\nfrom piers import conect\n```\n")
    assert [line for _, line, _ in found(check, "a.md", *arguments)] == lines
    assert bool(rig.models.requests) == (1 in lines)


def test_without_claims_no_engine_is_loaded_and_the_bytes_are_the_same(package, rig):
    write("docs/a.md", f"{WRONG} {SUM}\n\nCall `piers.conect()` or `piers.clos()`. See [more](gone.md).\n")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", "--select", "code,arithmetic"]
    first, second = (
        subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first.stdout == second.stdout and "Found 4 problems" in first.stdout
    heavy = ("langgraph", "runtime.engine", "reasoners", "onnxruntime", "httpx", "anthropic")
    assert "checks.code" in first.stderr and not [name for name in heavy if name in first.stderr]
    assert not rig.models.requests + rig.web.requests and not rig.home.exists()


def test_the_hook_for_code_finds_the_docs_with_no_set_up(package, check, monkeypatch):
    write("pyproject.toml", '[project]\nname = "piers"\n')
    write("docs/guide.rst", "Guide\n=====\n\nCall ``piers.conect()``.\n\n.. critic-mcp: ignore\n\n``piers.old()``\n")
    write("tests/data/page.md", "`piers.gone()`")
    _, hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    code, output, _ = check(*shlex.split(hook["entry"])[2:])
    assert code == 1 and output.startswith("docs/guide.rst:4:14: unknown-name") and "`connect`" in output
    assert "Found 1 problem in 2 files" in output and hook["always_run"] and not hook["pass_filenames"]
    monkeypatch.chdir("..")
    assert found(check, "project/docs", "--select", "code") == [("project/docs/guide.rst", 4, "unknown-name")]


def test_the_code_group_does_not_convert_a_page_and_so_misses_no_included_file(package, check):
    write("docs/api.rst", "Guide\n~~~~~\n\n.. literalinclude:: ../piers/__init__.py\n")
    assert check("--select", "code")[::2] == (0, "")


def test_a_fault_that_two_groups_find_is_reported_once(package, check):
    write("a.md", "Then call `piers.conect()` with the name of your pier.\n")
    assert found(check, "a.md", "--docs", "piers", "--fail-on", "unverified") == [("a.md", 1, "unknown-name")]


def test_arithmetic_is_mended_with_no_judge_and_an_exempted_row_spoils_no_total(check, rig):
    file = write("a.md", f"{SUM}\n\n{COSTS.replace('50 |', '50 <!-- critic-mcp: ignore --> |')}")
    code, output, _ = check("a.md", "--select", "arithmetic", "--fix")
    assert code == 0 and f"a.md:1:1: fixed {SUM}" in output
    assert "of 25%." in file.read_text() and "| Total | 175 |" in file.read_text() and not rig.models.requests


def test_since_names_the_page_that_a_change_of_code_broke(commit, check):
    write("docs/old.md", "`piers.gone()` was wrong before.\n")
    commit()
    assert check("--select", "code", "--since", "HEAD")[0] == 0
    write("piers/__init__.py", Path("piers/__init__.py").read_text().replace("connect", "attach"))
    assert found(check, "--select", "code", "--since", "HEAD") == [("README.md", 1, "unknown-name")]
    code, _, errors = check("--select", "code", "--since", "nowhere")
    assert code == 2 and "--since nowhere" in errors


def test_since_reports_the_claims_that_a_changed_page_or_source_made_wrong(commit, check):
    lock = "The Karsk lock has 12 gates."
    write("sources/lock.md", lock)
    write("docs/a.md", f"{WRONG}\n\n{lock}\n\n2 + 2 = 5\n")
    write("docs/b.md", COSTS)
    commit()
    write("docs/a.md", f"# Moved\n\n{WRONG}\n\n{lock}\n\n2 + 2 = 5\n\n{RIGHT.replace('2021', '2001')}\n")
    write("sources/lock.md", lock.replace("12", "14"))
    write("docs/b.md", COSTS.replace("100", "110"))
    assert [line for _, line, _ in found(check, "docs/a.md", "--since", "HEAD")] == [5, 9]
    assert found(check, "docs", "--select", "arithmetic", "--since", "HEAD") == [("docs/b.md", 6, "contradicted")]


def test_the_action_runs_the_check_and_keeps_its_inputs_as_text(commit, tmp_path):
    write("my docs/a.md", "`piers.conect()`\n")
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    step = action["runs"]["steps"][-1]
    given = {name: value["default"] for name, value in action["inputs"].items()} | {"paths": "my docs\n$(touch x)\n"}
    env = {name: given.get(value.strip("${} ").removeprefix("inputs."), "") for name, value in step["env"].items()}
    # In place of uv, which would only install what is installed here.
    write(tmp_path / "bin/uv", f'#!/bin/sh\nshift 8\nexec {shlex.join(COMMAND)} "$@"\n').chmod(0o755)
    env |= {"GITHUB_ACTION_PATH": str(ROOT), "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([shutil.which("bash"), "-ec", step["run"]], env=os.environ | env, capture_output=True)
    assert b"::error file=my docs/a.md,line=1," in done.stdout and b"Cannot read $(touch x)" in done.stdout
    assert done.returncode == 2 and "${{" not in step["run"] and not Path("x").exists()


@pytest.fixture
def catalogues(check, monkeypatch):
    with Catalogues() as served:
        served.serve(
            [
                work("Tidal scour around timber piers", "Ada Lind", doi="10.5555/scour"),
                work("Mussel growth on harbour walls", "Ivo Strand", doi="10.5555/mussel", retracted=True),
                work("Eels climb weirs at night", "Eva Roth", doi="10.5555/eels", concern=True),
            ]
        )
        for name, address in served.settings.items():
            monkeypatch.setenv(name, address)
        entries = [
            "Lind, A. (2021). Tidal scour around timber piers. Field Ecology. https://doi.org/10.5555/scour",
            "Strand, I. (2021). Mussel growth on harbour walls. Field Ecology. https://doi.org/10.5555/mussel",
            "Vale, B. (2019). Gulls and their winter roosts. Coast Review. https://doi.org/10.5555/gulls",
            "Okarro, C. (2018). Lantern signals of the northern ferries. Coast Review, 4(2), 11-19.",
            "Brannock, D. (2020). Our private merger plans. Memo Series, 1(1), 1-2. <!-- critic-mcp: ignore -->",
        ]
        write(
            "paper.md",
            "\n\n".join(
                [
                    f"{RIGHT} Scour is slow (Lind, 2021; Brannock, 2020). Gulls roost here (Telder, 2017).",
                    "## References",
                    *entries,
                ]
            ),
        )
        yield served


def test_references_are_looked_up_only_when_selected(check, catalogues, rig):
    assert check("paper.md")[0] == 0 and not catalogues.requests
    rules = [(line, rule.removeprefix("reference-")) for _, line, rule in found(check, "paper.md", "--references")]
    assert rules == [(1, "unlisted"), (7, "retracted"), (9, "mismatch"), (11, "not-found")]
    asked = len(rig.models.requests)
    code, output, _ = check("paper.md", "--select", "references", "--no-cache")
    assert (code, len(rig.models.requests)) == (1, asked) and "References: 4." in output and "invented" not in output
    assert "(Telder, 2017) points to no entry" in output
    assert "merger" not in json.dumps([seen.body for seen in catalogues.requests])


def test_verify_looks_references_up_if_asked_and_a_faulty_one_fails_strict(command, catalogues):
    write("cited.md", f"{RIGHT}\n\n" + "\n\n".join(Path("paper.md").read_text().split("\n\n")[1:4]))
    arguments = ["verify", "--file", "cited.md", "--docs", "sources", "--strict"]
    code, output, _ = command(*arguments)
    assert code == 0 and "NOT LOOKED UP" in output and "(line 1)" in output and not catalogues.requests
    code, output, _ = command(*arguments, "--references")
    assert code == 1 and "✓ FOUND" in output and "✗ RETRACTED" in output


def test_an_expression_of_concern_is_told_first_and_is_no_retraction(command, check, catalogues):
    write("eels.md", "References\n\ndoi:10.5555/scour\n\ndoi:10.5555/eels\n")
    code, _, errors = check("eels.md", "--select", "references")
    assert code == 0 and "warning: eels.md:5: Its publisher has issued an expression of concern." in errors
    output = command("verify", "--file", "eels.md", "--docs", "sources", "--references")[1]
    assert output.index("expression of concern") < output.index("10.5555/scour") and "RETRACTED" not in output


def test_the_web_for_claims_is_no_request_to_look_references_up(check, catalogues, rig):
    check("paper.md", "--sources", "both")
    assert rig.web.requests and not catalogues.requests


def test_a_catalogue_that_fails_gives_no_finding_and_no_pass(check, catalogues):
    catalogues.fault = lambda seen: Status(403)
    code, output, errors = check("paper.md", "--select", "references")
    assert code == 2 and output.count("reference-") == 1 and "paper.md:5: The reference was not checked" in errors
