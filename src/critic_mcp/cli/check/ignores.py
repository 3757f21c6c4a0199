"""Comments by which an author exempts a line, a stretch or a file."""

import re
from dataclasses import dataclass, field

from critic_mcp.cli.check.findings import Region

_COMMENT = re.compile(
    r"(?:<!--|\{/\*|^\s{0,40}\.\. )\s{0,9}critic(?:-mcp)?:\s{0,9}(?P<order>[\w-]{1,40}).{0,500}?(?:-->|\*/\}|$)", re.I
)
_CODE_SPAN = re.compile(r"(`{1,3})[^`]{1,500}\1")
_FENCE = re.compile(r"[\s>]*(`{3,}(?!.*`)|~{3,})")


@dataclass
class Ignores:
    text: str
    """The file's text with the comments, and all that is switched off, blanked. Offsets stay as they were."""
    lines: set[int] = field(default_factory=set)
    whole_file: bool = False
    unknown: list[tuple[int, str]] = field(default_factory=list)
    """The line and the word of each comment that is addressed to us and means nothing."""

    def cover(self, region: Region) -> bool:
        return not self.lines.isdisjoint(range(region.line, region.end_line + 1))


def read_ignores(text: str, is_markdown: bool) -> Ignores:
    """A comment that is shown as code, as in a manual, gives no order."""
    found, kept = Ignores(text), []
    fence, off, next_line = "", False, False
    parts = re.split(r"(\r\n|\r|\n)", text)
    for number, (line, end) in enumerate(zip(parts[::2], [*parts[1::2], ""], strict=True), 1):
        if is_markdown and (mark := _FENCE.match(line)):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        comment = None if fence else _COMMENT.search(_CODE_SPAN.sub(lambda code: "x" * len(code[0]), line))
        order = comment["order"].lower().rstrip("-") if comment else None
        if comment:
            line = line[: comment.start()] + " " * len(comment[0]) + line[comment.end() :]
        has_words = bool(line.strip(" \t>"))
        off = {"off": True, "on": False}.get(order or "", off)
        next_line |= order == "ignore"
        if off or (next_line and has_words):
            found.lines.add(number)
            next_line = False
        found.whole_file |= order == "ignore-file"
        if order not in (None, "ignore", "ignore-file", "off", "on"):
            found.unknown.append((number, order))
        kept.append((" " * len(line) if off else line) + end)
    found.text = "".join(kept)
    return found
