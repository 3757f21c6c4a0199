"""Make a file's edits, or show them as a patch. No other byte changes."""

import codecs
import difflib
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from critic_mcp.cli.check.findings import Diagnostic, FileReport, Fix, Lines, SourceQuote
from critic_mcp.cli.check.paths import cause_of, display_name, repository_root
from critic_mcp.cli.writing import write_atomically
from critic_mcp.documents.escaping import printable

# These codecs would write their own mark, in this machine's byte order. The file's is kept as a character.
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class _Refused(Exception):
    pass


def withdraw_unsafe_fixes(reports: Sequence[FileReport]) -> None:
    """Drop the edits of a changelog, which says what was true then, and of files that contradict each other.

    Nothing says which of two such files is right, and making both edits would swap them.
    """
    disputed = {
        os.path.realpath(report.path): [found.region for found in report.findings if found.rule == "contradicted"]
        for report in reports
    }

    def is_disputed(quote: SourceQuote) -> bool:
        regions = disputed.get(quote.file or "", ())
        return any(quote.line is None or at.line <= quote.line <= at.end_line for at in regions)

    for report in reports:
        for place, found in enumerate(report.findings):
            if found.fixes and (_is_history(report) or all(map(is_disputed, found.quotes))):
                report.findings[place] = replace(found, fixes=())


def fix(report: FileReport) -> None:
    """Make the edits, and move their findings to `report.fixed`. The others stay, at their new places."""
    if not (fixes := _fixes(report)):
        return
    try:
        mark, text, codec = _reversible_text(report, fixes)
        status = report.path.stat()
        if not (status.st_mode & 0o222 and os.access(report.path, os.W_OK)):
            raise _Refused("it is read-only; make it writable")
        if status.st_nlink > 1:
            raise _Refused("it has hard links, which would keep the old text; apply --diff instead")
        text = _edited(text, fixes)
        write_atomically(report.path, (mark + text).encode(codec, "surrogateescape"))
    except UnicodeEncodeError:
        _note_not_fixed(
            report, _Refused(f"its encoding, {report.encoding}, lacks a letter of the edit; save it as UTF-8")
        )
    except (OSError, _Refused) as error:
        _note_not_fixed(report, error)
    else:
        lines = Lines(text)
        moved = [_after_edits(finding, fixes, lines) for finding in report.findings]
        report.fixed = [finding for finding in moved if finding.fixes]
        report.findings = [finding for finding in moved if not finding.fixes]


def patch(report: FileReport) -> Iterator[str]:
    """A unified diff for `git apply` or `patch -p1`, line by line, each with its line end."""
    if not (fixes := _fixes(report)):
        return
    try:
        mark, text, _ = _reversible_text(report, fixes)
    except (OSError, _Refused) as error:
        _note_not_fixed(report, error)
        return
    before, after = (
        re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", mark + side) for side in (text, _edited(text, fixes))
    )
    name = display_name(report.path).lstrip("/")
    old_name, new_name = (f"{side}/{name}".replace("\n", " ") + "\t" * (" " in name) for side in "ab")
    for line in difflib.unified_diff(before, after, old_name, new_name):
        words = line.rstrip("\r\n")
        end = line[len(words) :].replace("\r\n", "\r").replace("\r", "\r\n")
        yield printable(words) + (end or "\n\\ No newline at end of file\n")


def _is_history(report: FileReport) -> bool:
    from critic_mcp.evidence.edits import is_history  # Slow to load, and a check of code has no edits.

    return is_history(display_name(report.path.resolve(), repository_root()))


def _fixes(report: FileReport) -> list[Fix]:
    return sorted({fix for finding in report.findings for fix in finding.fixes}) if report.encoding else []


def _reversible_text(report: FileReport, fixes: Sequence[Fix]) -> tuple[str, str, str]:
    """The file's byte order mark, its text, and a codec that turns the two back into the same bytes."""
    data = report.path.read_bytes()
    if hashlib.sha256(data).hexdigest() != report.digest:
        raise _Refused("it changed while it was being checked; run the check again")
    codec = next((codec for mark, codec in _MARKED.items() if data.startswith(mark)), report.encoding or "")
    if data.isascii() and data.decode(codec, "replace") == data.decode():
        codec = "utf-8"  # Plain ASCII fits many codecs, and the correction may not be ASCII.
    try:
        whole = data.decode(codec, "surrogateescape")
        text = whole.removeprefix("\ufeff")
        if whole.encode(codec, "surrogateescape") == data and all(text[f.start : f.end] == f.old for f in fixes):
            return whole[: len(whole) - len(text)], text, codec
    except UnicodeError:
        pass
    raise _Refused(f"some of its bytes are not {report.encoding} and would be lost; save it as UTF-8")


def _edited(text: str, fixes: Sequence[Fix]) -> str:
    kept_from = [0, *(fix.end for fix in fixes)]
    return (
        "".join(text[start : fix.start] + fix.new for start, fix in zip(kept_from, fixes, strict=False))
        + text[kept_from[-1] :]
    )


def _after_edits(finding: Diagnostic, fixes: Sequence[Fix], lines: Lines) -> Diagnostic:
    start, end = (at + sum(len(fix.new) - len(fix.old) for fix in fixes if fix.end <= at) for at in finding.span)
    return replace(finding, span=(start, end), region=lines.region(start, end))


def _note_not_fixed(report: FileReport, error: Exception) -> None:
    report.errors.append(f"Cannot fix {display_name(report.path)}: {cause_of(error)}.")
