"""SARIF 2.1.0, which code scanning services and editors read."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from critic_mcp import __version__
from critic_mcp.cli.check.findings import RULES, CheckRun, Diagnostic, FileReport, Region
from critic_mcp.cli.check.output.message import message
from critic_mcp.cli.check.paths import relative, repository_root
from critic_mcp.documents.escaping import one_line

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def print_sarif(outcome: CheckRun) -> None:
    rules = [
        {"id": rule, **{part: {"text": words} for part in ("shortDescription", "fullDescription", "help")}}
        for rule, words in RULES.items()
    ]
    root, results = repository_root(), []
    for report in outcome.reports:
        seen: Counter[str] = Counter()
        for finding in report.findings:
            seen[finding.fingerprint] += 1
            results.append(_sarif_result(report, finding, root, seen[finding.fingerprint]))
    problems = {"error": outcome.all_errors(), "warning": outcome.all_warnings()}
    notes = [
        {"level": level, "message": _sarif_message(one_line(line))}
        for level, lines in problems.items()
        for line in lines
    ]
    run = {
        "tool": {"driver": {"name": "critic-mcp", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not problems["error"], "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


def _sarif_result(report: FileReport, finding: Diagnostic, root: Path, copy: int) -> dict[str, Any]:
    """GitHub tells alerts apart by `primaryLocationLineHash` alone, so each `copy` of a sentence has its own."""
    path = relative(report.path, root)
    file = {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))}
    result = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        "message": _sarif_message(message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": _region(finding.region)}}],
        "partialFingerprints": {
            "claim/v1": finding.fingerprint,
            "primaryLocationLineHash": f"{finding.fingerprint}:{copy}",
        },
    }
    if finding.fixes and report.encoding:
        replacements = [
            {"deletedRegion": _region(fix.region), "insertedContent": {"text": fix.new}} for fix in finding.fixes
        ]
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": replacements}]}]
    return result


def _region(region: Region) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


def _sarif_message(words: str) -> dict[str, str]:
    """Even in a plain message, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", words).replace("{", "{{").replace("}", "}}")}
