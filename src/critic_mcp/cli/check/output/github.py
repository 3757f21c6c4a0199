"""GitHub Actions annotations: one workflow command a line."""

from critic_mcp.cli.check.findings import Outcome
from critic_mcp.cli.check.output.message import message
from critic_mcp.cli.check.paths import shown
from critic_mcp.documents.escaping import one_line, printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_annotations(outcome: Outcome) -> None:
    for report, finding in outcome.findings():
        at = finding.region
        properties = {"file": printable(shown(report.path)), "line": at.line, "endLine": at.end_line}
        if at.line == at.end_line and report.encoding:  # GitHub takes columns only within one line.
            properties |= {"col": at.column, "endColumn": at.end_column}
        properties["title"] = f"critic-mcp ({finding.rule})"
        listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
        level = "error" if finding.rule == "contradicted" else "warning"
        print(f"::{level} {listed}::{message(finding).translate(_IN_MESSAGE)}")
    for error in outcome.all_errors():
        print(f"::error title=critic-mcp::{one_line(error).translate(_IN_MESSAGE)}")
