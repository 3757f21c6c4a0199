"""Make a file's edits, or show them as a patch. No other byte changes."""

import codecs
import difflib
import os
import re
import sys
from collections.abc import Callable
from typing import NamedTuple

from rich.console import Console

from critic_mcp.cli.check.draft import digest_of
from critic_mcp.cli.check.findings import FileReport, Fix, Region, SourceQuote
from critic_mcp.cli.check.paths import cause_of, display_name, repository_root
from critic_mcp.cli.writing import write_atomically
from critic_mcp.documents.escaping import printable
from critic_mcp.documents.formats.document import Part
from critic_mcp.errors import InputError

# These codecs would write their own mark, in this machine's byte order. The file's is kept as a character.
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Change(NamedTuple):
    """A file's text before and after its edits, each with its byte order mark."""

    before: str
    after: str
    codec: str
    fixes: list[Fix]


def withdraw_unsafe_fixes(reports: list[FileReport]) -> None:
    """Drop the edits of a changelog, which says what was true then, and of files that contradict each other.

    Nothing says which of two such files is right, and making both edits would swap them.
    """
    disputed = {
        os.path.realpath(report.path): [found.region for found in report.findings if found.rule == "contradicted"]
        for report in reports
    }

    def is_disputed(quote: SourceQuote) -> bool:
        return any(at.line <= (quote.line or at.line) <= at.end_line for at in disputed.get(quote.file or "", ()))

    for found in (found for report in reports for found in report.findings if found.fixes):
        from critic_mcp.evidence.edits import is_history  # Slow to load, and a check of code has no edits.

        if is_history(display_name(found.path.resolve(), repository_root())) or all(map(is_disputed, found.quotes)):
            found.fixes = ()


def mend(report: FileReport, use: Callable[[FileReport, Change], None]) -> None:
    """Work out the file's text with its edits made, if it has any, for `use` to write or print."""
    if not (fixable := [finding for finding in report.failing if finding.fixable]):
        return
    encoding = fixable[0].encoding or ""
    try:
        use(report, _change(report, sorted({fix for finding in fixable for fix in finding.fixes}), encoding))
    except (OSError, InputError, UnicodeError) as error:
        lossy = f"its encoding, {encoding}, would lose some of its bytes or a letter of the edit; save it as UTF-8"
        cause = lossy if isinstance(error, UnicodeError) else cause_of(error)
        report.errors.append(f"Cannot fix {display_name(report.path)}: {cause}.")


def _change(report: FileReport, fixes: list[Fix], encoding: str) -> Change:
    """Raises `UnicodeError` unless the text encodes back to the same bytes and has the words to be replaced."""
    data = report.path.read_bytes()
    if digest_of(report.path) != report.digest:
        raise InputError("it changed while it was being checked; run the check again")
    codec = next((codec for mark, codec in _MARKED.items() if data.startswith(mark)), encoding)
    if data.isascii() and data.decode(codec, "replace") == data.decode():
        codec = "utf-8"  # Plain ASCII fits many codecs, and the correction may not be ASCII.
    before = data.decode(codec, "surrogateescape")
    text = before.removeprefix("\ufeff")
    if before.encode(codec, "surrogateescape") != data or any(text[slice(*fix.span)] != fix.old for fix in fixes):
        raise UnicodeError
    for (start, end), _, new, _ in reversed(fixes):
        text = text[:start] + new + text[end:]
    return Change(before, "\ufeff" * before.startswith("\ufeff") + text, codec, fixes)


def write_edits(report: FileReport, change: Change) -> None:
    """Replace the file, mark the findings that are mended, and move each finding to its new place."""
    status = report.path.stat()
    if not (status.st_mode & 0o222 and os.access(report.path, os.W_OK)):
        raise InputError("it is read-only; make it writable")
    if status.st_nlink > 1:
        raise InputError("it has hard links, which would keep the old text; apply --diff instead")
    write_atomically(report.path, change.after.encode(change.codec, "surrogateescape"))
    lines = Part(change.after.removeprefix("\ufeff"))
    for finding in report.failing:
        start, end = (at + sum(len(f.new) - len(f.old) for f in change.fixes if f.span[1] <= at) for at in finding.span)
        finding.region, finding.state = Region.of((start, end), lines), "fixed" if finding.fixes else "failing"


def print_patch(report: FileReport, change: Change) -> None:
    """Print a unified diff for `git apply` or `patch -p1`. It goes out as bytes, so that line ends stay as they are."""
    before, after = (re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", side) for side in change[:2])
    name, console = display_name(report.path).lstrip("/"), Console(soft_wrap=True)
    old_name, new_name = (f"{side}/{name}".replace("\n", " ") + "\t" * (" " in name) for side in "ab")
    for line in difflib.unified_diff(before, after, old_name, new_name):
        words = line.rstrip("\r\n")
        end = line[len(words) :].replace("\r\n", "\r").replace("\r", "\r\n") or "\n\\ No newline at end of file\n"
        if sys.stdout.isatty():
            console.out(printable(words), style={"-": "red", "+": "green", "@": "cyan"}.get(line[0]), highlight=False)
        else:
            sys.stdout.buffer.write((printable(words) + end).encode(errors="replace"))
