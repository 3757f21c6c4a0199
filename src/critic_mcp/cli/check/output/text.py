"""For a person: one `path:line:column` line for each finding, and what came of the run."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from critic_mcp.cli.check.findings import CheckRun, Diagnostic, FileReport
from critic_mcp.cli.check.output.message import details, headline
from critic_mcp.cli.check.paths import display_name
from critic_mcp.documents.escaping import one_line, printable

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"


def print_findings(outcome: CheckRun, stream: TextIO) -> None:
    for report, finding in outcome.findings():
        rule = _in_colour(finding.rule, _RED if finding.level == "error" else _YELLOW, stream)
        fixable = f" [{_in_colour('*', _CYAN, stream)}]" if finding.fixes and report.encoding else ""
        _print_finding(report, finding, rule + fixable, stream)


def print_edits(outcome: CheckRun, stream: TextIO) -> None:
    """Each edit that --fix made, with the quote that it rests on."""
    for report in outcome.reports:
        for finding in report.fixed:
            _print_finding(report, finding, _in_colour("fixed", _GREEN, stream), stream)


def _print_finding(report: FileReport, finding: Diagnostic, state: str, stream: TextIO) -> None:
    path = _in_colour(printable(display_name(report.path)).replace("\n", " "), _BOLD, stream)
    print(f"{path}:{finding.region.line}:{finding.region.column}: {state} {headline(finding)}", file=stream)
    for label, words in details(finding):
        print(f"    {_in_colour(f'{label}:', _DIM, stream)} {words}", file=stream)


def print_patch(lines: Iterable[str]) -> None:
    """As bytes, so that the file's line ends are not translated."""
    for line in lines:
        words = line.rstrip("\r\n")
        colour = {"-": _RED, "+": _GREEN, "@": _CYAN}.get(line[0])
        painted = _in_colour(words, colour, sys.stdout) if colour else words
        sys.stdout.buffer.write((painted + line[len(words) :]).encode(errors="replace"))


def print_problems(outcome: CheckRun) -> None:
    sys.stdout.flush()
    for label, colour, lines in (("warning:", _YELLOW, outcome.all_warnings()), ("error:", _RED, outcome.all_errors())):
        for line in lines:
            print(_in_colour(label, colour, sys.stderr), one_line(line), file=sys.stderr)


def print_hints(outcome: CheckRun, stream: TextIO, suggest_fix: bool) -> None:
    fixable = sum(bool(finding.fixes and report.encoding) for report, finding in outcome.findings())
    spent, used_web = outcome.spent, any(report.used_web for report in outcome.reports)
    references = outcome.counts()["references"]
    hints = {
        f"[*] {fixable} fixable with --fix.": fixable and suggest_fix,
        "To list the open claims, add --fail-on unverified.": outcome.hidden["unverified"],
        "To look for the open claims on the web, add --sources both.": outcome.found["unverified"] and not used_web,
        f"References: {references}.": references,
        f"Searches {spent['searches']}, reads {spent['reads']}, ${spent['microdollars'] / 1e6:.3f}.": spent.total(),
    }
    for hint in filter(hints.get, hints):
        print(_in_colour(hint, _DIM, stream), file=stream)


def print_summary(outcome: CheckRun, stream: TextIO) -> None:
    """The last line, which always counts the claims, so that a run that verified none cannot be taken for a pass."""
    counts, problems = outcome.counts(), len(outcome.findings())
    left_open, files = outcome.found["unverified"] + counts["unchecked"], _counted(len(outcome.reports), "file")
    if outcome.all_errors():
        verdict, colour = f"The check of {files} is incomplete", _RED
    elif problems:
        verdict, colour = f"Found {_counted(problems, 'problem')} in {files}", _RED
    elif left_open and not counts["verified"]:
        verdict, colour = f"Nothing could be verified in {files}", _YELLOW
    else:
        verdict, colour = f"No problems {'left' if counts['fixed'] else 'found'} in {files}", _GREEN
    aside = {"fixed": counts["fixed"], "in the baseline": outcome.hidden["baselined"], "older": outcome.hidden["older"]}
    listed = ", ".join(f"{count} {name}" for name, count in aside.items() if count)
    print(
        f"{_in_colour(verdict, colour, stream)}{listed and f' ({listed})'}. Claims: {counts['verified']} verified, "
        f"{outcome.found['contradicted']} contradicted, {left_open} left open, {counts['exempted']} exempted.",
        file=stream,
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _in_colour(words: str, style: str, stream: TextIO) -> str:
    wanted = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    # The old Windows console shows these codes as text.
    return f"\x1b[{style}m{words}\x1b[0m" if wanted and (os.name != "nt" or "WT_SESSION" in os.environ) else words
