"""Make a file's edits, or show them as a patch. No other byte changes."""

import codecs
import difflib
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from critic_mcp.cli.check.findings import FileReport, Finding, Fix, Lines
from critic_mcp.cli.check.paths import shown
from critic_mcp.cli.check.writing import write_atomically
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


def withdraw_circular_fixes(reports: Sequence[FileReport]) -> None:
    """When two checked files contradict each other, nothing says which is right, and both edits would swap them."""
    disputed = {
        os.path.realpath(report.path): [found.region for found in report.findings if found.rule == "contradicted"]
        for report in reports
    }

    def has_a_sound_source(finding: Finding) -> bool:
        return any(
            not any(
                quote.line is None or at.line <= quote.line <= at.end_line for at in disputed.get(quote.file or "", ())
            )
            for quote in finding.quotes
        )

    for report in reports:
        report.findings = [
            found if has_a_sound_source(found) else replace(found, fixes=()) for found in report.findings
        ]


def fix(report: FileReport) -> int:
    """Returns how many findings were fixed. The others stay in `report`, at their new places."""
    fixes = _fixes(report)
    if not fixes:
        return 0
    try:
        mark, text, codec = _read(report, fixes)
        status = report.path.stat()
        if not (status.st_mode & 0o222 and os.access(report.path, os.W_OK)):
            raise _Refused("it is read-only; make it writable")
        if status.st_nlink > 1:
            raise _Refused("it has hard links, which would keep the old text; apply --diff instead")
        text = _edited(text, fixes)
        write_atomically(report.path, (mark + text).encode(codec, "surrogateescape"))
    except UnicodeEncodeError:
        return _failed(report, f"its encoding, {report.encoding}, lacks a letter of the correction; save it as UTF-8")
    except (OSError, _Refused) as error:
        return _failed(report, error)
    lines, left = Lines(text), [finding for finding in report.findings if not finding.fixes]
    fixed, report.findings = len(report.findings) - len(left), [_moved(finding, fixes, lines) for finding in left]
    return fixed


def patch(report: FileReport) -> Iterator[str]:
    """A unified diff for `git apply` or `patch -p1`, line by line, each with its line end."""
    if not (fixes := _fixes(report)):
        return
    try:
        mark, text, _ = _read(report, fixes)
    except (OSError, _Refused) as error:
        _failed(report, error)
        return
    before, after = (
        re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", mark + side) for side in (text, _edited(text, fixes))
    )
    name = shown(report.path).lstrip("/")
    old_name, new_name = (f"{side}/{name}".replace("\n", " ") + "\t" * (" " in name) for side in "ab")
    for line in difflib.unified_diff(before, after, old_name, new_name):
        words = line.rstrip("\r\n")
        end = line[len(words) :].replace("\r\n", "\r").replace("\r", "\r\n")
        yield printable(words) + (end or "\n\\ No newline at end of file\n")


def _fixes(report: FileReport) -> list[Fix]:
    return sorted({fix for finding in report.findings for fix in finding.fixes}) if report.encoding else []


def _read(report: FileReport, fixes: Sequence[Fix]) -> tuple[str, str, str]:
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


def _moved(finding: Finding, fixes: Sequence[Fix], lines: Lines) -> Finding:
    start, end = (at + sum(len(fix.new) - len(fix.old) for fix in fixes if fix.end <= at) for at in finding.span)
    return replace(finding, span=(start, end), region=lines.region(start, end))


def _failed(report: FileReport, cause: object) -> int:
    cause = (cause.strerror or "").lower() if isinstance(cause, OSError) else cause
    report.errors.append(f"Cannot fix {shown(report.path)}: {cause}.")
    return 0
