"""For a program: the findings with their quotes and edits, and what kept the check from being whole."""

import json
from typing import Any

from critic_mcp.cli.check.findings import CheckRun, Diagnostic, FileReport
from critic_mcp.cli.check.paths import display_name


def print_json(outcome: CheckRun) -> None:
    reports, spent, totals = outcome.reports, outcome.spent, outcome.counts()
    counts = {
        "verified": totals["verified"],
        "contradicted": sum(finding.rule == "contradicted" for _, finding in outcome.findings()),
        "unverified": outcome.found["unverified"],
        "unchecked": totals["unchecked"],
        "ignored": totals["exempted"],
        "baselined": outcome.hidden["baselined"],
        "fixed": totals["fixed"],
        "references": totals["references"],
    }
    whole = {
        "status": "partial" if outcome.all_errors() else "complete",
        "findings": [_as_json(report, finding) for report, finding in outcome.findings()],
        "fixed": [_as_json(report, finding) for report in reports for finding in report.fixed],
        "files": [display_name(report.path) for report in reports],
        "counts": counts,
        "usage": {"searches": spent["searches"], "reads": spent["reads"], "cost_usd": spent["microdollars"] / 1e6},
        "warnings": outcome.all_warnings(),
        "errors": outcome.all_errors(),
    }
    print(json.dumps(whole, indent=2))


def _as_json(report: FileReport, finding: Diagnostic) -> dict[str, Any]:
    return {
        "path": display_name(report.path),
        **finding.region._asdict(),
        "place": finding.place or None,
        "rule": finding.rule,
        "claim": finding.claim,
        "explanation": finding.explanation,
        "evidence": [
            {"quote": quote.text, "source": quote.source, "line": quote.line, "url": quote.url}
            for quote in finding.quotes
        ],
        "edits": [{"span": [fix.start, fix.end], "old": fix.old, "replacement": fix.new} for fix in finding.fixes],
        "fixable": bool(finding.fixes and report.encoding),
        "fingerprint": finding.fingerprint,
    }
