"""Promise 5 for edits: a source's words go into the author's text as words, and never as markup or a link."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from markdown_it import MarkdownIt

from critic_mcp.evidence.edits.placing import CODE, Replacement

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_ACTIVE = re.compile(r'[*`\[\]<>\\|~{}"]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|(?<!\w)[#@]')
_ADDRESS = re.compile(r"://|@|\w\.[^\W\d_]{2}|\b[a-z]+:\S", re.I)
"""What some viewer or other turns into a link, such as a bare host name."""
_LINE_END = re.compile(r"[\r\n]+[ \t>]*")
_EMPHASIS = ("em_open", "em_close", "strong_open", "strong_close")
_LONGEST_LINE = 2_000


class Markup:
    def __init__(self, text: str) -> None:
        self._text = text

    def survives(self, replacements: Sequence[Replacement]) -> bool:
        """Whether the text has the same markup and line ends after these replacements, which are in order."""
        text = self._text
        start, end = _lines_around(text, replacements[0][0][0], replacements[-1][0][1])
        before = after = text[start:end]
        for (low, high), words in reversed(replacements):
            in_code = any(code.start() < low - start < code.end() for code in CODE.finditer(before))
            if not _is_plain(words, text[low:high], in_code):
                return False
            after = after[: low - start] + words + after[high - start :]
        ignored = _EMPHASIS if any(not words for _, words in replacements) else ()
        return list(self._shape(before, ignored)) == list(self._shape(after, ignored))

    def _shape(self, text: str, ignored: Sequence[str]) -> Iterator[tuple[str, Any]]:
        # An indented line of a list is not code, though it would be read so without the lines above it.
        for block in _PARSER.parse(re.sub(r"(?m)^[ \t]+", "", text), {"references": dict(self._references)}):
            for token in (block, *(block.children or ())):
                if token.type != "text" and token.type not in ignored:
                    yield token.type, token.attrs

    @cached_property
    def _references(self) -> dict[str, Any]:
        """A link such as [Oslo] is found by its words, so it breaks if they change."""
        found: dict[str, Any] = {}
        _PARSER.parse("\n\n".join(re.findall(r"(?m)^ {0,3}\[[^\]\n]+\]: *\S+", self._text)), found)
        return dict(found.get("references", {}))


def _lines_around(text: str, first: int, last: int) -> tuple[int, int]:
    """From the start of the line before to the end of the line after, as a link or emphasis may be wrapped."""
    low, high = max(0, first - _LONGEST_LINE), last + _LONGEST_LINE
    starts = [low, *(end.end() for end in _LINE_END.finditer(text, low, first))]
    ends = [*(end.start() for end in _LINE_END.finditer(text, last, high)), high]
    return starts[-2:][0], ends[:2][-1]


def _is_plain(words: str, old: str, in_code: bool) -> bool:
    if _LINE_END.findall(words) != _LINE_END.findall(old):
        return False
    line = re.sub("[\u00a0\u202f\t]", " ", _LINE_END.sub(" ", words))
    if in_code:
        return line.isprintable() and not re.search(r"[*`\[\]<>\\|~]|://", line)
    return line.isprintable() and not (_ACTIVE.search(line) or _ADDRESS.search(line))
