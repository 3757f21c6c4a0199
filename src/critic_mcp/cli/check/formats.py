"""For a program: a check as JSON, as SARIF 2.1.0, or as annotations for GitHub Actions."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from critic_mcp import __version__
from critic_mcp.cli.check.findings import RULES, CheckRun, Diagnostic, Region
from critic_mcp.cli.check.paths import cause_of, display_name, relative, repository_root
from critic_mcp.cli.check.text import described
from critic_mcp.documents.escaping import escaped, one_line, printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_ANNOTATIONS = 10
"""GitHub shows this many errors and this many warnings of a step, and drops the rest without a word."""
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _print_json(outcome: CheckRun) -> None:
    spent, totals = outcome.spent, outcome.counts()
    counts = {n: totals[n] for n in ("verified", "unverified", "unchecked", "baselined", "fixed", "references")}
    contradicted = sum(finding.rule == "contradicted" for finding in outcome.findings())
    whole = {
        "status": "partial" if outcome.errors else "complete",
        "findings": list(map(_as_json, outcome.findings())),
        "fixed": list(map(_as_json, outcome.findings("fixed"))),
        "files": [display_name(report.path) for report in outcome.reports],
        "counts": counts | {"contradicted": contradicted, "ignored": totals["exempted"]},
        "usage": {"searches": spent.searches, "reads": spent.reads, "cost_usd": round(float(spent.usd), 6)},
        "warnings": outcome.warnings,
        "errors": outcome.errors,
    }
    print(json.dumps(whole, indent=2))


def _as_json(finding: Diagnostic) -> dict[str, Any]:
    return {
        "path": display_name(finding.path),
        **finding.region._asdict(),
        "place": finding.place or None,
        **{name: getattr(finding, name) for name in ("rule", "claim", "explanation", "fixable", "fingerprint")},
        "evidence": [{"quote": q.text, "source": q.source, "line": q.line, "url": q.url} for q in finding.quotes],
        "edits": [{"span": fix.span, "old": fix.old, "replacement": fix.new} for fix in finding.fixes],
    }


def _print_sarif(outcome: CheckRun) -> None:
    parts = ("shortDescription", "fullDescription", "help")
    rules = [{"id": rule, **dict.fromkeys(parts, _sarif_text(words))} for rule, words in RULES.items()]
    notes = [{"level": "error", "message": _sarif_text(one_line(line))} for line in outcome.errors]
    notes += [{"level": "warning", "message": _sarif_text(one_line(line))} for line in outcome.warnings]
    root, seen = repository_root(), Counter[tuple[Path, str]]()
    run = {
        "tool": {"driver": {"name": "critic-mcp", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, relative(finding.path, root), seen) for finding in outcome.findings()],
    }
    print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


def _sarif_result(finding: Diagnostic, path: Path, seen: Counter[tuple[Path, str]]) -> dict[str, Any]:
    """GitHub tells alerts apart by `primaryLocationLineHash` alone, so `seen` numbers the copies of a sentence."""
    file = {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))}
    known_by = finding.fingerprint
    seen[path, known_by] += 1
    edits = [{"deletedRegion": _region(fix.region), "insertedContent": {"text": fix.new}} for fix in finding.fixes]
    fixes = {"fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": edits}]}]}
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        "message": _sarif_text(_message_of(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": _region(finding.region)}}],
        "partialFingerprints": {"claim/v1": known_by, "primaryLocationLineHash": f"{known_by}:{seen[path, known_by]}"},
    } | (fixes if finding.fixable else {})


def _region(region: Region) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


def _sarif_text(words: str) -> dict[str, str]:
    """The words as a message. Even in a plain one, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", words).replace("{", "{{").replace("}", "}}")}


def _message_of(finding: Diagnostic) -> str:
    return "\n".join(f"{label.capitalize()}: {words}" for label, words in described(finding))


def _print_annotations(outcome: CheckRun) -> None:
    """What kept the check from being whole comes first. The job's summary gets everything, and the log the rest."""
    root, printed, listed = repository_root(), Counter[str](), []
    notes = [("error", "title=critic-mcp", one_line(error), "critic-mcp") for error in outcome.errors]
    for level, properties, words, place in notes + [_annotation(finding, root) for finding in outcome.findings()]:
        printed[level] += 1
        listed.append(f"- {escaped(place)}: {escaped(words)}")
        is_shown = printed[level] <= _MOST_ANNOTATIONS
        print(f"::{level} {properties}::{words.translate(_IN_MESSAGE)}" if is_shown else listed[-1])
    if left_out := sum(max(0, count - _MOST_ANNOTATIONS) for count in printed.values()):
        print(f"::notice title=critic-mcp::{left_out} more are left out here. The job's summary and log list them all.")
    if listed and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            with Path(summary).open("a", encoding="utf-8", errors="replace") as file:
                print("### critic-mcp\n", *listed, "", sep="\n", file=file)
        except OSError as error:
            outcome.warnings.append(f"Cannot write GITHUB_STEP_SUMMARY: {cause_of(error)}.")


def _annotation(finding: Diagnostic, root: Path) -> tuple[str, str, str, str]:
    """The level, the properties and the message of a workflow command, and the finding's place in words."""
    name, at = printable(display_name(finding.path, root)), finding.region
    properties = {"file": name, "line": at.line, "endLine": at.end_line}
    if at.line == at.end_line and finding.encoding:  # GitHub takes columns only within one line.
        properties |= {"col": at.column, "endColumn": at.end_column}
    properties["title"] = f"critic-mcp ({finding.rule})"
    written = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return finding.level, written, _message_of(finding), f"{name}:{at.line}"


FORMATS = {"json": _print_json, "sarif": _print_sarif, "github": _print_annotations}
