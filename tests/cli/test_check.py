"""`critic-mcp check`, run in this process against the scripted model."""

import codecs
import json
import math
import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest
import yaml

import critic_mcp
from critic_mcp.cli import progress
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.main import main
from critic_mcp.requests import MAX_TEXT
from tests.cli.project import RIGHT, UNKNOWN, WRONG, places, write
from tests.harness import ROOT, outside_tool
from tests.world import bridges, opened


def test_only_a_contradiction_fails_by_default_and_it_has_a_place(check):
    write("docs/good.md", f"{RIGHT}\n\n{UNKNOWN}\n")
    write("docs/empty.md", "")
    write("docs/index.md", "# Contents\n")
    code, output, _ = check()
    assert code == 0 and output.endswith("Claims: 1 verified, 0 contradicted, 1 left open, 0 exempted.\n")
    write("docs/deep/bad.md", f"# Pier 🌉\r\n\r\n- 🌉 Hello! {WRONG}\r\n")
    code, output, _ = check("docs", "docs/deep/bad.md")
    assert (code, places(output)) == (1, ["docs/deep/bad.md:3:12"])
    assert f"“{RIGHT}” (sources/report.md:3)" in output and "“2019” → “2021”" in output
    code, output, _ = check("docs/good.md", "--fail-on", "unverified", "docs/index.md")
    assert (code, places(output)) == (1, ["docs/good.md:3:1"])


def test_no_file_is_evidence_for_itself(check):
    write("docs/a.md", UNKNOWN)
    Path("link.md").symlink_to("docs/a.md")
    assert places(check("link.md", "--docs", "docs", "--docs", "sources", "--fail-on", "unverified")[1]) == [
        "link.md:1:1"
    ]


def test_two_files_that_contradict_each_other_are_not_swapped(check):
    files = write("docs/a.md", RIGHT), write("docs/b.md", WRONG)
    code, output, _ = check("docs", "--docs", "docs", "--fix")
    assert (code, len(places(output)), [file.read_text() for file in files]) == (1, 2, [RIGHT, WRONG])


def test_a_file_that_cannot_be_read_is_an_error_and_the_rest_are_checked(check):
    write("bad.md", WRONG)
    write("broken.pdf", b"%PDF-1.4 nothing more")
    os.mkfifo("pipe.md")
    code, output, errors = check("missing.md", "broken.pdf", "pipe.md", "bad.md")
    assert "pipe.md: it is not a regular file" in errors
    assert (code, places(output)) == (2, ["bad.md:1:1"])
    assert "Cannot read missing.md" in errors and "Cannot read broken.pdf" in errors and "passed" not in output


def test_a_cap_is_for_the_whole_run_and_a_partial_check_is_no_finding(check, rig):
    rig.web.serve(bridges())
    write("pyproject.toml", "")
    for name in ("Velmora", "Karsk"):
        write(f"docs/{name}.md", opened(name))
    code, output, errors = check("docs", "--sources", "web", "--max-searches", "1", "--fail-on", "unverified")
    assert (code, places(output), len(rig.web.requests)) == (2, [], 1) and "raise --max-searches" in errors
    assert check("docs", "--sources", "web")[0] == 0


@pytest.mark.parametrize("settings", ["", 'docs = ["sources"]'])
def test_a_key_in_the_environment_is_no_request_to_search(check, rig, monkeypatch, settings):
    rig.web.serve(bridges())
    write("pyproject.toml", f"[tool.critic-mcp]\n{settings}\n")
    write("a.md", opened("Karsk"))
    code, output, errors = check("a.md")
    assert not rig.web.requests
    if settings:
        assert code == 0 and "--sources both" in output and "Nothing could be verified" in output
    else:
        assert code == 2 and "--docs PATH" in errors and "--sources web" in errors and not rig.models.requests
    monkeypatch.setenv("CRITIC_SEARCH", "scavio")
    assert "1 verified" in check("a.md")[1]


def test_wikipedia_is_not_asked_unasked(check, wiki, monkeypatch):
    monkeypatch.setenv("WIKIPEDIA_BASE_URL", wiki.url)
    monkeypatch.delenv("CRITIC_SEARCH", raising=False)
    monkeypatch.delenv("SCAVIO_API_KEY")
    write("pyproject.toml", "")
    write("a.md", opened("Karsk"))
    assert check("a.md")[0] == 2 and not wiki.requests
    assert check("a.md", "--sources", "web")[0] == 0 and wiki.requests


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [("CRITIC_MAX_SEARCHES", "2", "raise CRITIC_MAX_SEARCHES"), (None, "2", "raise --max-searches")],
)
def test_a_ceiling_and_a_settings_cap_are_for_the_whole_run(check, rig, monkeypatch, setting, value, advice):
    rig.web.serve(bridges())
    monkeypatch.setenv(setting, value) if setting else write(
        "pyproject.toml", f"[tool.critic-mcp]\nmax-searches={value}"
    )
    for name in ("Velmora", "Karsk", "Odrin", "Tessaly"):
        write(f"docs/{name}.md", opened(name))
    code, output, errors = check("docs", "--sources", "web")
    assert (
        (code, len(rig.web.requests)) == (2, 2) and advice in errors and "2 verified, 0 contradicted, 2 left" in output
    )


def test_every_cap_but_time_has_a_finite_default():
    config = Config()
    assert (config.max_searches, config.max_reads, config.max_cost_usd, config.max_seconds) == (100, 30, 2, math.inf)


def test_the_dollars_of_all_files_stay_under_one_cap(check, rig):
    for number in range(12):
        write(f"docs/{number}.md", f"The Velmora pier opened in {1990 + number}.")
    rig.models.wasteful = True
    code, _, errors = check("docs", "--max-cost-usd", "0.15")
    assert code == 2 and 0 < rig.models.usd <= 0.15 and "raise --max-cost-usd." in errors


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "<!-- critic-mcp: ignore -->\nBrannock owes Ilmen £3,000.\n\nKEPT"),
        ("a.md", "Brannock owes\nthe bank <!-- critic-mcp: ignore -->\nof Ilmen £3,000. KEPT"),
        ("a.md", "- Brannock owes Ilmen £3,000. <!-- critic-mcp: ignore Ilmen asked -->\n- KEPT"),
        ("a.md", "<!-- critic-mcp: off -->\n# Ilmen\n\nBrannock owes £3,000.\n<!-- critic-mcp: on --> KEPT"),
        ("a.md", "KEPT\r\n\r\n| Firm | Debt |\r\n|-|-|\r\n| Brannock Ilmen | £3,000 <!-- critic-mcp: ignore --> |"),
        ("a.mdx", "{/* critic-mcp: ignore */}\nBrannock owes Ilmen £3,000.\n\nKEPT"),
        ("a.rst", ".. critic-mcp: ignore\n\nBrannock owes Ilmen £3,000.\n\nKEPT\n"),
        (
            "a.html",
            "<!-- critic-mcp: off -->\n<p>Brannock owes Ilmen £3,000.</p>\n<!-- critic-mcp: on -->\n<p>KEPT</p>",
        ),
    ],
)
def test_exempted_text_is_neither_searched_for_nor_judged(check, rig, name, text):
    rig.web.serve(bridges())
    write(name, text.replace("KEPT", opened("Karsk")))
    _, output, _ = check(name, "--sources", "web")
    sent = json.dumps([seen.body for seen in rig.web.requests + rig.models.requests])
    assert "Karsk" in sent and not re.search("Brannock|Ilmen|3,000", sent)
    assert output.endswith("1 verified, 0 contradicted, 0 left open, 1 exempted.\n")


def test_a_secret_in_a_checked_file_is_neither_judged_nor_printed(check, rig):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write("a.md", f"The Karsk lock is opened by the token {token} each day.")
    _, output, _ = check("a.md", "--fail-on", "unverified")
    assert places(output) == ["a.md:1:1"] and token not in output + json.dumps(
        [seen.body for seen in rig.models.requests]
    )


def test_an_off_that_is_never_closed_is_named(check):
    write("a.md", f"{RIGHT}\n\n<!-- critic-mcp: off -->\n\n{WRONG} {UNKNOWN}\n")
    for _ in ("judged", "from the cache"):
        _, output, errors = check("a.md")
        assert "a.md:3: No `on` follows" in errors and output.endswith("2 exempted.\n")


def test_a_fix_prints_each_edit_and_what_is_left(check):
    write("a.md", f"{WRONG}\n\n> {WRONG}\n")
    code, output, _ = check("a.md", "--fix")
    assert f"a.md:1:1: fixed {WRONG}" in output and output.count("“2019” → “2021”") == 1
    assert (code, places(output)) == (1, ["a.md:3:3"])
    assert output.endswith("(1 fixed). Claims: 0 verified, 2 contradicted, 0 left open, 0 exempted.\n")
    write("a.md", WRONG)
    _, output, errors = check("a.md", "--fix", "--format", "json")
    assert "“2019” → “2021”" in errors and json.loads(output)["fixed"][0]["edits"][0]["old"] == "2019"


@pytest.mark.parametrize("name", ["CHANGELOG.md", "HISTORY.txt", "NEWS", "RELEASE_NOTES.md", "release-notes/old.md"])
def test_a_record_of_history_is_reported_but_never_edited(check, monkeypatch, name):
    file = write(name, WRONG).absolute()
    monkeypatch.chdir(file.parent)
    code, output, _ = check(file.name, "--fix")
    assert (code, len(places(output)), file.read_text()) == (1, 1, WRONG)


def test_a_fix_is_refused_if_the_other_bytes_would_not_survive(check):
    japanese = "この桟橋は港の東側にあり、毎日たくさんの船が出入りしています。".encode("cp932") * 5
    data = WRONG.encode() + b"\n\n" + japanese + b"\x87\x90\n"  # The code page has two codes for this sign.
    file = write("a.md", data)
    code, _, errors = check("a.md", "--fix")
    assert (code, file.read_bytes()) == (2, data) and "Cannot fix a.md" in errors and "save it as UTF-8" in errors


def test_a_file_over_the_limit_of_one_call_is_checked_whole(check):
    code = f"{'Run this one now. ' * 50}\n" * (MAX_TEXT // 800)
    rows = "".join(f"| Lock {number} | {number + 100} |\n" for number in range(60))
    write("long.md", f"# Piers\n\n{WRONG}\n\n| Lock | Gates |\n|-|-|\n{rows}\n```\n{code}```\n\n{WRONG}\n")
    findings = json.loads(check("long.md", "--fail-on", "unverified", "--format", "json", "--fix")[1])["findings"]
    assert [finding["line"] for finding in findings] == list(range(7, 67))
    assert all("Gates" in finding["claim"] for finding in findings)
    assert Path("long.md").read_text().count(RIGHT) == 2


def test_an_ignore_comment_covers_a_line_a_stretch_or_a_file(check):
    lines = [
        f"{WRONG} <!-- critic-mcp: ignore (a known slip) -->",
        f"<!-- critic-mcp: ignore -->\n{WRONG}",
        f"<!-- critic-mcp: off -->\n{WRONG}\n\n{WRONG}\n<!-- critic-mcp: on -->",
        "`<!-- critic-mcp: off -->`\n\n```\n<!-- critic-mcp: ignore-file -->\n```",
        f"{WRONG} <!-- critic-mcp: skip -->",
    ]
    write("docs/a.md", "\n\n".join(lines))
    write("docs/b.md", f"{WRONG}\n\n<!-- critic-mcp: ignore-file -->\n")
    write("docs/c.html", f"<!doctype html>\n<!-- critic-mcp: ignore -->\n<p>{WRONG}</p>\n<p>{WRONG}</p>\n")
    _, output, errors = check("docs")
    assert places(output) == ["docs/a.md:18:1", "docs/c.html:4:1"] and "a.md:18: `skip` means nothing" in errors


def test_a_baseline_survives_moved_lines_and_hides_nothing_new(check, monkeypatch):
    write("docs/a.md", WRONG)
    write("docs/b.md", WRONG)
    assert "--update-baseline" in check("docs", "--baseline", "known.json")[2]
    assert check("docs", "--baseline", "known.json", "--update-baseline")[0] == 0
    assert check("docs/a.md", "--baseline", "known.json", "--update-baseline")[0] == 0
    write("docs/a.md", f"# Pier\r\n\r\n{WRONG.replace(' opened', chr(10) + 'opened')}\r\n")
    monkeypatch.chdir("docs")
    assert check("--baseline", "../known.json", "--fix")[0] == 0 and Path("b.md").read_text() == WRONG
    write("b.md", f"{WRONG}\n\n{WRONG}\n\n{WRONG.replace('2019', '2018')}")
    assert places(check("--baseline", "../known.json")[1]) == ["b.md:3:1", "b.md:5:1"]
    assert check("--baseline", "a.md", "--update-baseline")[0] == 2 and "Pier" in Path("a.md").read_text()


def test_a_fix_changes_no_other_byte(check):
    text = "# Café  \r\n\r\nThe Velmora pier opened in **2019**.\t\r\n\nÉté"
    forms = {
        "plain.md": lambda text: text.encode(),
        "marked.md": lambda text: text.encode("utf-8-sig"),
        "big.txt": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "little.txt": lambda text: text.encode("utf-16"),
        "windows.md": lambda text: text.encode("cp1252"),
    }
    for name, encode in forms.items():
        write(f"docs/{name}", encode(text)).chmod(0o750)
    Path("link.md").symlink_to("docs/plain.md")
    code, output, _ = check("link.md", "docs", "--fix")
    assert code == 0 and "5 fixed" in output and Path("link.md").is_symlink()
    assert {file.name: (file.read_bytes(), file.stat().st_mode & 0o777) for file in Path("docs").iterdir()} == {
        name: (encode(text.replace("2019", "2021")), 0o750) for name, encode in forms.items()
    }


def test_a_fix_that_cannot_be_made_leaves_the_file_as_it_was(check, rig, monkeypatch):
    files = [write("docs/locked.md", WRONG), write("docs/page.html", f"<p>{WRONG}</p>"), write("docs/full.md", WRONG)]
    files[0].chmod(0o444)
    before = {file: file.read_bytes() for file in files}

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    code, output, errors = check("docs", "--fix")
    assert (code, len(places(output))) == (2, 3) and "read-only" in errors and "no space left" in errors
    assert {file: file.read_bytes() for file in Path("docs").iterdir()} == before


def test_a_file_that_is_saved_during_the_check_is_not_overwritten(check, rig):
    file, judge = write("a.md", WRONG).absolute(), rig.models.script
    rig.models.script = lambda asked: file.write_text(f"{WRONG} More.") and judge(asked)
    code, _, errors = check("a.md", "--fix")
    assert (code, file.read_text()) == (2, f"{WRONG} More.") and "changed while" in errors


def test_the_diff_is_a_patch_and_changes_nothing(check):
    texts = {"docs/a b.md": f"\ufeff# Pier\r\n\r\n{WRONG}\r\n", "docs/c.md": WRONG}
    files = [write(name, text) for name, text in texts.items()]
    code, patch, _ = check("docs", "--diff")
    assert code == 1 and [file.read_bytes().decode() for file in files] == list(texts.values())
    subprocess.run([outside_tool("git"), "apply"], input=patch.encode(), check=True)
    assert [file.read_bytes().decode() for file in files] == [text.replace(WRONG, RIGHT) for text in texts.values()]


def test_a_second_run_asks_nothing_until_something_changes(check, rig, monkeypatch):
    write("a.md", WRONG)

    def asks(*flags):
        before = len(rig.models.requests)
        check("a.md", *flags)
        return len(rig.models.requests) > before

    first = check("a.md", "--format", "sarif")[:2]
    assert not asks() and check("a.md", "--format", "sarif")[:2] == first
    assert asks("--no-cache") and asks("--context", "Piers")
    source = Path("sources/report.md")
    times = source.stat()
    source.write_text(source.read_text().replace("2021", "2019"))
    os.utime(source, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert check("a.md")[0] == 0
    write("sources/more.md", UNKNOWN)
    assert asks() and not asks()
    monkeypatch.setenv("CRITIC_MAX_STEPS", "3")
    assert asks()
    monkeypatch.setattr(critic_mcp, "__file__", str(write("../newer/__init__.py", "").absolute()))
    assert asks()
    for entry in (rig.home / "checked").iterdir():
        entry.write_text("[1")
    assert asks() and check("a.md")[0] == 0


def test_a_run_from_the_cache_loads_no_engine(check):
    write("a.md", WRONG)
    check("a.md")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "critic_mcp", "check", "a.md"], capture_output=True
    )
    assert done.returncode == 1 and b"check.cache" in done.stderr and b"runtime.engine" not in done.stderr


HOSTILE = "The 100% {0} Velmora pier\\[1\\](2) \x1b[2J::error::opened in 2019." + "\n" * 200


@pytest.mark.extra
def test_sarif_follows_its_schema_and_keeps_text_as_text(check):
    schema = outside_tool("tests/node/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    write("docs/a #1.md", f"{WRONG}\n\n{HOSTILE}")
    write("docs/b.html", f"<p>{WRONG}</p>")
    code, output, _ = check("docs", "missing.md", "--ignore", "code", "--format", "sarif", "--fail-on", "unverified")
    jsonschema.validate(json.loads(output), json.loads(Path(schema).read_text(encoding="utf-8")))
    (run,) = json.loads(output)["runs"]
    fixable, hostile, _ = run["results"]
    assert (code, run["invocations"][0]["executionSuccessful"]) == (2, False)
    assert fixable["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "docs/a%20%231.md"}
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert all(len(result["locations"][0]["physicalLocation"]["region"]) == 4 for result in run["results"])
    assert fixable["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"]["startColumn"] == 28
    assert "{{0}}" in hostile["message"]["text"] and "\x1b" not in hostile["message"]["text"]
    assert all(before == "\\" for before, mark in pairwise(hostile["message"]["text"]) if mark == "[")


def test_annotations_and_the_terminal_keep_text_as_text(check):
    write("a,b:\n::error::c.md", HOSTILE)
    (line,) = check("--ignore", "code", "--format", "github", "--fail-on", "unverified")[1].splitlines()
    assert line.split(" ", 1)[1].startswith("file=a%2Cb%3A%0A%3A%3Aerror%3A%3Ac.md,line=1,") and "100%25" in line
    output = check("--fail-on", "unverified")[1]
    assert "\x1b" not in line + output and "\n::" not in output


def test_github_gets_paths_from_the_root_of_the_repository(check, monkeypatch):
    write("site/a.md", f"{WRONG}\n\n{WRONG}")
    write("notes/x.md", WRONG)
    monkeypatch.chdir("site")
    files = ["notes/x.md", "site/a.md", "site/a.md"]
    assert re.findall("file=([^,]+)", check("a.md", "../notes", "--format", "github")[1]) == files
    results = json.loads(check("a.md", "../notes", "--format", "sarif")[1])["runs"][0]["results"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results] == files
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results[1:]}) == 2


def test_github_gets_the_errors_first_and_all_that_it_would_drop_in_the_summary(check, monkeypatch):
    write("a.md", "\n\n".join(f"The Velmora pier opened in {1990 + number}." for number in range(13)))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := write("../summary", "Earlier step\n")))
    lines = check("a.md", "missing.md", "--format", "github")[1].splitlines()
    errors = [line for line in lines if line.startswith("::error")]
    assert len(errors) == 10 and "missing.md" in errors[0] and lines[-1].startswith("::notice title=critic-mcp::4 more")
    assert summary.read_text().startswith("Earlier step") and summary.read_text().count("\n- a.md:") == 13


@pytest.mark.parametrize(
    ("name", "is_checked"),
    [("notes.txt", True), ("a/README.md", True), ("requirements/dev.txt", False), ("src/CMakeLists.txt", False)],
)
def test_the_hook_checks_prose_and_shows_what_it_says(name, is_checked):
    hook, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (
        hook["verbose"] and bool(re.search(hook["files"], name) and not re.search(hook["exclude"], name)) == is_checked
    )


def test_settings_come_from_pyproject_and_flags_win(check, monkeypatch):
    write("docs/a.md", UNKNOWN)
    write("docs/old/b.md", WRONG)
    settings = 'paths = ["docs"]\ndocs = "sources"\nfail-on = "unverified"\nexclude = ["old/"]'
    write("pyproject.toml", f"\ufeff[tool.critic-mcp]\n{settings}\n")
    assert places(check()[1]) == ["docs/a.md:1:1"] and check("--fail-on", "contradicted")[0] == 0
    hook, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert check(*shlex.split(hook["entry"])[2:], "docs/old/b.md", write("notes/c.md", WRONG))[0] == 0
    monkeypatch.chdir("docs/old")
    assert places(check("b.md")[1]) == ["b.md:1:1"]


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ('fail_onn = "unverified"', [], "Did you mean `fail-on`?"),
        ('fail-on = "all"', [], "should be 'contradicted' or 'unverified'"),
        ('max-reads = "5"', [], "should be a valid integer"),
        ("docs = [", [], "not valid TOML"),
        ('docs = ["gone"]', [], "does not exist"),
        ("", ["--docs", "sources", "--max-reads", "-1"], "`max-reads` among the flags is -1"),
        ("", ["--update-baseline"], "--baseline FILE"),
        ('select = ["cod"]', [], "'claims', 'arithmetic', 'code' or 'references'"),
        ("", ["--select", "code", "--ignore", "code"], "ignored too"),
        ("", ["--since", "main", "--baseline", "b", "--update-baseline"], "Leave out --since"),
        ("", [".git"], "no document to check"),
    ],
)
def test_a_bad_setting_is_one_error_that_names_its_fix(check, settings, arguments, message):
    write("a.md", WRONG)
    write("pyproject.toml", f"[tool.critic-mcp]\n{settings}\n")
    code, _, errors = check(*arguments)
    assert code == 2 and errors.count(message) == 1


def test_only_a_terminal_gets_a_progress_bar(check, monkeypatch):
    write("a.md", RIGHT)
    monkeypatch.setattr(progress, "_LOG_INTERVAL", math.inf)
    assert check("a.md", "--no-cache")[2] == ""
    monkeypatch.setattr(progress, "_LOG_INTERVAL", 0)
    assert check("a.md", "--no-cache")[2].startswith("Checked 0 of 1 files. a.md\n")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    drawn = check("a.md")[2]
    assert "━" in drawn and "1/1" in drawn


@pytest.mark.parametrize("arguments", [["--file", "a.md", "--file", "b.md"], ["sources"], ["docs/*.md"]])
def test_verify_points_to_check_when_it_is_given_several_files(check, capsysbinary, arguments):
    with pytest.raises(SystemExit) as exited:
        main(["verify", *arguments])
    assert exited.value.code == 2 and b"critic-mcp check PATH" in capsysbinary.readouterr().err
