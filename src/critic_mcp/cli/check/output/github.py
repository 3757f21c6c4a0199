"""GitHub Actions annotations: one workflow command a line."""

import os
from collections import Counter
from pathlib import Path

from critic_mcp.cli.check.findings import CheckRun, Diagnostic, FileReport
from critic_mcp.cli.check.output.message import message
from critic_mcp.cli.check.paths import cause_of, display_name, repository_root
from critic_mcp.documents.escaping import escaped, one_line, printable

_MOST_SHOWN = 10
"""GitHub shows this many errors and this many warnings of a step, and drops the rest without a word."""
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_annotations(outcome: CheckRun) -> None:
    """What kept the check from being whole comes first. The job's summary gets everything, and the log the rest."""
    root, printed = repository_root(), Counter[str]()
    notes = [("error", "title=critic-mcp", one_line(error), "critic-mcp") for error in outcome.all_errors()]
    for report, finding in outcome.findings():
        name = printable(display_name(report.path, root))
        notes.append((finding.level, _place(name, report, finding), message(finding), f"{name}:{finding.region.line}"))
    listed = [f"- {escaped(place)}: {escaped(words)}\n" for _, _, words, place in notes]
    for (level, properties, words, _), line in zip(notes, listed, strict=True):
        printed[level] += 1
        print(
            f"::{level} {properties}::{words.translate(_IN_MESSAGE)}\n" if printed[level] <= _MOST_SHOWN else line,
            end="",
        )
    if left_out := sum(max(0, count - _MOST_SHOWN) for count in printed.values()):
        print(f"::notice title=critic-mcp::{left_out} more are left out here. The job's summary and log list them all.")
    if listed and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            with Path(summary).open("a", encoding="utf-8", errors="replace") as file:
                file.writelines(["### critic-mcp\n\n", *listed, "\n"])
        except OSError as error:
            outcome.warnings.append(f"Cannot write GITHUB_STEP_SUMMARY: {cause_of(error)}.")


def _place(name: str, report: FileReport, finding: Diagnostic) -> str:
    at = finding.region
    properties = {"file": name, "line": at.line, "endLine": at.end_line}
    if at.line == at.end_line and report.encoding:  # GitHub takes columns only within one line.
        properties |= {"col": at.column, "endColumn": at.end_column}
    properties["title"] = f"critic-mcp ({finding.rule})"
    return ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
