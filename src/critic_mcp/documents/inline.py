"""Inline Markdown as plain words and links."""

import re
from typing import Any

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_WITHDRAWN = re.compile(
    r"`[^`\n]*+`|\\.|(~~(?=\S)[^~]{1,2000}+(?<=\S)~~|<(del|s|strike)>[^<]{0,2000}+</\2>|<!--(?:[^-]|-(?!->)){0,2000}+-->)"
)
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_NOT_PLAIN = re.compile(rf"{_MARKUP.pattern}|[^\S ]|  ")
_FOOTNOTE = re.compile(r"\[(?:\^[\w-]{1,30}|\d{1,3})\](?![(:])")
_TAG = re.compile(r"</?(?:a|b|br|code|div|em|i|img|li|p|span|strong|sub|sup|u|td|tr|th|ul|ol|h\d)\b|<!--", re.I)
URL = re.compile(r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]{0,200}\)){1,2000}(?<![.,;:!?'*])", re.I)


def blanked(raw: str) -> str:
    """`raw` with spaces in place of what is struck out or commented out, so that offsets stay as they were."""
    if "~~" not in raw and "<" not in raw:
        return raw
    return _WITHDRAWN.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], raw)


def read_inline(raw: str, env: dict[str, Any] | None = None) -> tuple[str, tuple[str, ...]]:
    """The words of `raw` without markup, and the addresses it links to. Code spans keep their backticks."""
    if not (_NOT_PLAIN.search(raw) or "://" in raw or any(gap in raw for gap in (" .", " ,", " ;", "()", "( "))):
        return raw.strip(), ()
    raw = re.sub(r"[\r\n]+[ \t>]*", " ", blanked(raw))
    raw = re.sub(
        r"<sup>\[?([\w+-]{1,4})\]?</sup>", lambda mark: mark[1].translate(_RAISED) * (not mark[1].isalpha()), raw
    )
    raw = re.sub(r"(?<=[\w.,;)])(?<!`)(?:\[\d{1,3}\](?![(:]))+(?=\s|[.,;]|$)", "", raw) if "`" not in raw else raw
    pieces: list[str] = []
    links: list[str] = []

    def add_words(words: str) -> None:
        links.extend(URL.findall(words))
        pieces.append(_FOOTNOTE.sub("", URL.sub("", words)))

    if not _MARKUP.search(raw):
        add_words(raw)
    else:
        for token in _PARSER.parseInline(raw, env or {})[0].children or ():
            if token.type == "text":
                add_words(token.content)
            elif token.type == "code_inline":
                pieces.append(f"`{token.content}`")
            elif token.type == "link_open":
                links.append(str(token.attrs["href"]))
            elif token.type == "html_inline":
                links.extend(URL.findall(token.content) if token.content[:2].lower() == "<a" else ())
                pieces.append(token.content if not _TAG.match(token.content) else " " * ("br" in token.content[:3]))
    words = re.sub(r" ?\( ?\)(?![`\w])(?<!\w\(\))| (?=[.,;](?: |$))", "", " ".join("".join(pieces).split()))
    return words, tuple(dict.fromkeys(link for link in links if URL.match(link)))
