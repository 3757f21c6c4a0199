"""`check --select code` on real docs: `python -m benchmarks.drift stale|projects|time ...`.

Releases and projects are folders that you have unpacked, as from `pip download --no-deps --no-binary NAME NAME`.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from critic_mcp.checks.code.project import Project


def check(folder: Path, *words: str) -> str:
    """The command's JSON, from a new process."""
    command = [
        str(Path(sys.executable).with_name("critic-mcp")),
        "check",
        *words,
        "--select",
        "code",
        "--format",
        "json",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return done.stdout


def stale(options: argparse.Namespace) -> None:
    """Each excerpt, beside its release's package. It is caught if a finding names its wrong word."""
    cases = [json.loads(line) for line in options.cases.read_text(encoding="utf-8").splitlines()]
    caught, total = Counter(), Counter(case["kind"] for case in cases)
    for case in cases:
        with tempfile.TemporaryDirectory() as name:
            folder, package = Path(name), case["source"]
            shutil.copytree(options.releases / f"{package}-{case['release']}" / package, folder / package)
            (folder / "page.md").write_text(case["excerpt"], encoding="utf-8")
            found = [
                finding["claim"] for finding in json.loads(check(folder, "page.md", "--docs", package))["findings"]
            ]
        # The excerpts on links and paths have names of their own.
        hit = len(found) == 1 if case["kind"] in ("link", "path") else case["word"].removeprefix(f"{package}.") in found
        caught[case["kind"]] += hit
        print("caught" if hit else "missed", case["word"], found, sep="\t")
    print("| Kind | Stale | Caught |\n|---|---:|---:|")
    for kind in total:
        print(f"| {kind} | {total[kind]} | {caught[kind]} |")
    print(f"| all | {total.total()} | {caught.total()} |")


def projects(options: argparse.Namespace) -> None:
    """Every finding in each project's own docs, to be read and labelled."""
    for folder in options.folders:
        findings = json.loads(check(folder))["findings"]
        print(f"{folder.name}: {len(Project(folder).pages)} pages, {len(findings)} findings")
        for finding in findings:
            print(f"  {finding['path']}:{finding['line']} {finding['rule']} {finding['explanation']}")


def timed(options: argparse.Namespace) -> None:
    """The whole command on a project's docs, and on ten copies of them."""
    print("| Pages | KB | Seconds | Processor seconds | Same bytes each run |\n|---:|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(options.folder, Path(name, "project"))
        print(_row(folder, options.runs))
        for number in range(1, 10):
            shutil.copytree(options.folder / "docs", folder / "docs" / f"copy{number}")
        print(_row(folder, options.runs))


def _row(folder: Path, runs: int) -> str:
    clock, processor, outputs = [], [], set()
    for _ in range(runs):
        began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        outputs.add(check(folder))
        clock.append(time.perf_counter() - began)
        processor.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    pages = Project(folder).pages
    size = sum(page.stat().st_size for page in pages) // 1000
    seconds = f"{statistics.median(clock):.1f} | {statistics.median(processor):.1f}"
    return f"| {len(pages)} | {size} | {seconds} | {'yes' if len(outputs) == 1 else 'no'} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drift", description=__doc__)
    commands = parser.add_subparsers(required=True)
    first = commands.add_parser("stale", help=stale.__doc__)
    first.add_argument("cases", type=Path, help="drift.jsonl")
    first.add_argument("releases", type=Path, help="a folder with one PACKAGE-VERSION/PACKAGE for each release")
    first.set_defaults(run=stale)
    second = commands.add_parser("projects", help=projects.__doc__)
    second.add_argument("folders", type=Path, nargs="+")
    second.set_defaults(run=projects)
    third = commands.add_parser("time", help=timed.__doc__)
    third.add_argument("folder", type=Path)
    third.add_argument("--runs", type=int, default=3)
    third.set_defaults(run=timed)
    chosen = parser.parse_args()
    chosen.run(chosen)
