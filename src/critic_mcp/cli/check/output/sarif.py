"""SARIF 2.1.0, which code scanning services and editors read."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from critic_mcp import __version__
from critic_mcp.cli.check.findings import RULES, FileReport, Finding, Outcome, Region
from critic_mcp.cli.check.output.message import message
from critic_mcp.cli.check.paths import relative
from critic_mcp.documents.escaping import one_line

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"contradicted": "error", "unverified": "warning"}


def print_sarif(outcome: Outcome) -> None:
    rules = [
        {"id": rule, "shortDescription": {"text": words}, "defaultConfiguration": {"level": _LEVELS[rule]}}
        for rule, words in RULES.items()
    ]
    problems = {"error": outcome.all_errors(), "warning": outcome.all_warnings()}
    notes = [{"level": level, "message": _text(one_line(line))} for level, lines in problems.items() for line in lines]
    run = {
        "tool": {"driver": {"name": "critic-mcp", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not problems["error"], "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, finding) for report, finding in outcome.findings()],
    }
    print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


def _result(report: FileReport, finding: Finding) -> dict[str, Any]:
    file = {"uri": _uri(report.path)}
    region = _region(finding.region) if report.encoding else {"startLine": finding.region.line}
    result = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _LEVELS[finding.rule],
        "message": _text(message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"claim/v1": finding.fingerprint},
    }
    if finding.fixes and report.encoding:
        replacements = [
            {"deletedRegion": _region(fix.region), "insertedContent": {"text": fix.new}} for fix in finding.fixes
        ]
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": replacements}]}]
    return result


def _region(region: Region) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


def _uri(path: Path) -> str:
    path = relative(path)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _text(words: str) -> dict[str, str]:
    """Even in a plain message, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", words).replace("{", "{{").replace("}", "}}")}
