"""For a person: one `path:line:column` line for each finding, and what came of the run."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from critic_mcp.cli.check.findings import Outcome
from critic_mcp.cli.check.output.message import details, headline
from critic_mcp.cli.check.paths import shown
from critic_mcp.documents.escaping import one_line, printable

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"


def print_findings(outcome: Outcome, stream: TextIO) -> None:
    for report, finding in outcome.findings():
        path = _painted(printable(shown(report.path)).replace("\n", " "), _BOLD, stream)
        rule = _painted(finding.rule, _RED if finding.rule == "contradicted" else _YELLOW, stream)
        fixable = f" [{_painted('*', _CYAN, stream)}]" if finding.fixes and report.encoding else ""
        print(f"{path}:{finding.region.line}:{finding.region.column}: {rule}{fixable} {headline(finding)}", file=stream)
        for label, words in details(finding):
            print(f"    {_painted(f'{label}:', _DIM, stream)} {words}", file=stream)


def print_patch(lines: Iterable[str]) -> None:
    """As bytes, so that the file's line ends are not translated."""
    for line in lines:
        words = line.rstrip("\r\n")
        colour = {"-": _RED, "+": _GREEN, "@": _CYAN}.get(line[0])
        painted = _painted(words, colour, sys.stdout) if colour else words
        sys.stdout.buffer.write((painted + line[len(words) :]).encode(errors="replace"))


def print_problems(outcome: Outcome) -> None:
    sys.stdout.flush()
    for label, colour, lines in (("warning:", _YELLOW, outcome.all_warnings()), ("error:", _RED, outcome.all_errors())):
        for line in lines:
            print(_painted(label, colour, sys.stderr), one_line(line), file=sys.stderr)


def print_summary(outcome: Outcome, stream: TextIO, suggest_fix: bool) -> None:
    found, hidden = outcome.findings(), outcome.hidden
    counts = Counter(finding.rule for _, finding in found)
    tally = {
        "contradicted": counts["contradicted"],
        "fixed": hidden["fixed"],
        "unverified": counts["unverified"] + hidden["unverified"],
        "verified": sum(report.verified for report in outcome.reports),
        "in the baseline": hidden["baselined"],
        "ignored": sum(report.ignored for report in outcome.reports),
    }
    if outcome.all_errors():
        verdict = _painted("The check is incomplete.", _RED, stream)
    elif found:
        verdict = _painted(f"Found {_counted(len(found), 'problem')}.", _RED, stream)
    else:
        verdict = _painted("All checks passed.", _GREEN, stream)
    listed = ", ".join(f"{count} {name}" for name, count in tally.items() if count)
    claims = _counted(sum(tally.values()), "claim")
    print(
        f"{verdict} {claims} in {_counted(len(outcome.reports), 'file')}{': ' if listed else ''}{listed}.", file=stream
    )
    fixable = sum(bool(finding.fixes and report.encoding) for report, finding in found)
    if fixable and suggest_fix:
        print(f"[{_painted('*', _CYAN, stream)}] {fixable} fixable with --fix.", file=stream)
    if hidden["unverified"]:
        print(_painted("To list unverified claims, add --fail-on unverified.", _DIM, stream), file=stream)
    if any((spent := outcome.spent).values()):
        cost = f"Searches {spent['searches']}, reads {spent['reads']}, ${spent['microdollars'] / 1e6:.3f}."
        print(_painted(cost, _DIM, stream), file=stream)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _painted(words: str, style: str, stream: TextIO) -> str:
    wanted = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    # The old Windows console shows these codes as text.
    return f"\x1b[{style}m{words}\x1b[0m" if wanted and (os.name != "nt" or "WT_SESSION" in os.environ) else words
