"""Promise 5 for edits: a source's words go into the author's text as words, and never as markup or a link."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from markdown_it import MarkdownIt

from critic_mcp.evidence.edits.placing import Replacement

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_ACTIVE = re.compile(r'[*`\[\]<>\\|~{}"]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|(?<!\w)[#@]')
_ADDRESS = re.compile(r"://|@|\w\.[^\W\d_]{2}|\b[a-z]+:\S", re.I)
"""What some viewer or other turns into a link, such as a bare host name."""
_LINE_END = re.compile(r"[\r\n]+[ \t>]*")
_EMPHASIS = ("em_open", "em_close", "strong_open", "strong_close")
_LONGEST_CONTEXT = 5_000


class Markup:
    def __init__(self, text: str) -> None:
        self._text = text

    def survives(self, replacements: Sequence[Replacement]) -> bool:
        """Whether the text has the same markup and line ends after these replacements, which are in order."""
        text = self._text
        first, last = replacements[0][0][0], replacements[-1][0][1]
        start = max(first - _LONGEST_CONTEXT, 0, *(text.rfind(gap, 0, first) for gap in ("\n\n", "\n\r\n", "\r\r")))
        ends = (text.find(gap, last, last + _LONGEST_CONTEXT) for gap in ("\n\n", "\n\r\n", "\r\r"))
        before = after = text[start : min((end for end in ends if end >= 0), default=last + _LONGEST_CONTEXT)]
        for (low, high), words in reversed(replacements):
            in_code = before.count("`", 0, low - start) % 2 == 1
            if not _is_plain(words, text[low:high], in_code):
                return False
            after = after[: low - start] + words + after[high - start :]
        ignored = _EMPHASIS if any(not words for _, words in replacements) else ()
        return list(self._shape(before, ignored)) == list(self._shape(after, ignored))

    def _shape(self, text: str, ignored: Sequence[str]) -> Iterator[tuple[str, Any]]:
        for block in _PARSER.parse(text, {"references": dict(self._references)}):
            for token in (block, *(block.children or ())):
                if token.type != "text" and token.type not in ignored:
                    yield token.type, token.attrs

    @cached_property
    def _references(self) -> dict[str, Any]:
        """A link such as [Oslo] is found by its words, so it breaks if they change."""
        found: dict[str, Any] = {}
        _PARSER.parse("\n\n".join(re.findall(r"(?m)^ {0,3}\[[^\]\n]+\]: *\S+", self._text)), found)
        return dict(found.get("references", {}))


def _is_plain(words: str, old: str, in_code: bool) -> bool:
    if _LINE_END.findall(words) != _LINE_END.findall(old):
        return False
    line = re.sub("[\u00a0\u202f\t]", " ", _LINE_END.sub(" ", words))
    if in_code:
        return line.isprintable() and not re.search(r"[*`\[\]<>\\|~]|://", line)
    return line.isprintable() and not (_ACTIVE.search(line) or _ADDRESS.search(line))
