"""For a person: one `path:line:column` line for each finding, and what came of the run."""

from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.text import Text

from critic_mcp.checks.code.problems import CODE_RULES
from critic_mcp.cli.check.findings import CheckRun, Diagnostic, SourceQuote
from critic_mcp.cli.check.paths import display_name
from critic_mcp.documents.escaping import one_line
from critic_mcp.view.grids import cells_in_a_line

_MOST_QUOTES = 2
_LONGEST_QUOTE = 300
_COLOURS = {"error": "red", "warning": "yellow"}


def described(finding: Diagnostic) -> list[tuple[str, str]]:
    """Labelled lines for every format: the rule and the claim, then the quotes and the fix, or why there is none."""
    is_code, place = finding.rule in CODE_RULES, f" ({finding.place})" * bool(finding.place)
    lines = [(finding.rule, (finding.explanation if is_code else finding.claim) + place)]
    if not (finding.fixes or is_code):
        lines.append(("why", finding.explanation))
    lines += (("source", _quote_with_source(quote)) for quote in finding.quotes[:_MOST_QUOTES])
    if finding.fixes:
        lines.append(("fix", "; ".join(f"“{fix.old}” → “{fix.new}”" for fix in finding.fixes)))
    return [(label, one_line(words)) for label, words in lines]


def _quote_with_source(quote: SourceQuote) -> str:
    words = one_line(cells_in_a_line(quote.text))
    words = words if len(words) <= _LONGEST_QUOTE else f"{words[: _LONGEST_QUOTE - 1]}…"
    has_line = quote.file and quote.line
    source = f"{display_name(Path(quote.file or ''))}:{quote.line}" if has_line else quote.url or quote.source
    return f"“{words}”" + f" ({source})" * bool(source)


def print_run(outcome: CheckRun, stderr: bool, with_findings: bool, fixed: bool) -> None:
    """Print each edit that --fix made, the findings, what kept the check from being whole, hints and the summary."""
    console, errors = Console(stderr=stderr, soft_wrap=True), Console(stderr=True, soft_wrap=True)
    for finding in outcome.findings("fixed") + outcome.findings() * with_findings:
        console.print(_finding_text(finding))
    for level, lines in (("warning", outcome.warnings), ("error", outcome.errors)):
        for line in lines:
            errors.print(Text.assemble((f"{level}: ", _COLOURS[level]), one_line(line)))
    counts = outcome.counts()
    for hint in _hints(outcome, counts, fixed):
        console.print(Text(hint, "dim"))
    console.print(_last_line(outcome, counts))


def _finding_text(finding: Diagnostic) -> Text:
    (rule, headline), *details = described(finding)
    state = ("fixed", "green") if finding.state == "fixed" else (rule, _COLOURS[finding.level])
    mark = " [*]" * (finding.fixable and finding.state != "fixed")
    name, place = one_line(display_name(finding.path)), f":{finding.region.line}:{finding.region.column}: "
    more = (part for label, words in details for part in ((f"\n    {label}: ", "dim"), words))
    return Text.assemble((name, "bold"), place, state, (mark, "cyan"), f" {headline}", *more)


def _hints(outcome: CheckRun, counts: Counter[str], fixed: bool) -> list[str]:
    fixable, spent = sum(finding.fixable for finding in outcome.findings()), outcome.spent
    used_web = any(report.used_web for report in outcome.reports)
    hints = {
        f"[*] {fixable} fixable with --fix.": fixable and not fixed,
        "To list the open claims, add --fail-on unverified.": counts["open"],
        "To look for the open claims on the web, add --sources both.": counts["unverified"] and not used_web,
        f"References: {counts['references']}.": counts["references"],
        f"Searches {spent.searches}, reads {spent.reads}, ${spent.usd:.3f}.": spent.searches + spent.reads + spent.usd,
    }
    return list(filter(hints.get, hints))


def _last_line(outcome: CheckRun, counts: Counter[str]) -> Text:
    """It always counts the claims, so that a run that verified none cannot be taken for a pass."""
    left_open, files = counts["unverified"] + counts["unchecked"], _number_of(len(outcome.reports), "file")
    if outcome.errors:
        verdict = f"The check of {files} is incomplete", "red"
    elif counts["failing"]:
        verdict = f"Found {_number_of(counts['failing'], 'problem')} in {files}", "red"
    elif left_open and not counts["verified"]:
        verdict = f"Nothing could be verified in {files}", "yellow"
    else:
        verdict = f"No problems {'left' if counts['fixed'] else 'found'} in {files}", "green"
    aside = {"fixed": counts["fixed"], "in the baseline": counts["baselined"], "older": counts["older"]}
    listed = ", ".join(f"{count} {name}" for name, count in aside.items() if count)
    claims = f"{counts['verified']} verified, {counts['contradicted']} contradicted, {left_open} left open"
    return Text.assemble(verdict, f" ({listed})" * bool(listed), f". Claims: {claims}, {counts['exempted']} exempted.")


def _number_of(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
