"""Inline Markdown as plain words and links."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from critic_mcp.languages.tokens import RAISED

_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_WITHDRAWN = re.compile(
    r"`[^`\n]*+`|\\.|(?<!\S)\[(?P<box>[ xX])\](?!\S)"
    r"|(?P<gone>~~(?=\S)[^~]{1,2000}+(?<=\S)~~|<(?P<tag>del|s|strike)>[^<]{0,2000}+</(?P=tag)>"
    r"|<!--(?:[^-]|-(?!->)){0,2000}+-->)"
)
_RAISED = str.maketrans("0123456789+-", f"{RAISED}⁺⁻")
_NOT_PLAIN = re.compile(rf"{_MARKUP.pattern}|[^\S ]|  |://| [.,;]|\([) ]|[☐☒☑{RAISED}]")
_FOOTNOTE = re.compile(r"\[(?:\^[\w-]{1,30}|\d{1,3})\](?![(:])")
_NUMBERED_NOTES = re.compile(r"(?<=[\w.,;)])(?:\[\d{1,3}\](?![(:]))+(?=\s|[.,;]|$)")
_NOTE_ON_A_FIGURE = re.compile(rf"([$€£¥₹][\d.,]+|\d ?[%€]|\d[.,]\d\d\d|\d{{4}}|\d(?=¹(?![{RAISED}])))[{RAISED}]+")
"""A raised number after a price, a share or a year is a footnote mark. After a small number it may be a power."""
_TAG = re.compile(r"</?(?:a|b|br|code|div|em|i|img|li|p|span|strong|sub|sup|u|td|tr|th|ul|ol|h\d)\b|<!--", re.I)
URL = re.compile(r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]{0,200}\)){1,2000}(?<![.,;:!?'*])", re.I)


def blanked(raw: str) -> str:
    """`raw` at the same length, with spaces for what is struck out or commented out, and ☐ and ☒ for [ ] and [x]."""

    def shown(match: re.Match[str]) -> str:
        if match["box"]:
            return " ☐ " if match["box"] == " " else " ☒ "
        return re.sub(r"[^\r\n]", " ", match[0]) if match["gone"] else match[0]

    return _WITHDRAWN.sub(shown, raw) if re.search(r"~~|[<\[]", raw) else raw


def read_inline(raw: str, env: dict[str, Any] | None = None) -> tuple[str, tuple[str, ...]]:
    """The words of `raw` without markup, and the addresses it links to. Code spans keep their backticks."""
    if not _NOT_PLAIN.search(raw):
        return raw.strip(), ()
    raw = _without_marks(_ticked_only(re.sub(r"[\r\n]+[ \t>]*", " ", blanked(raw))))
    tokens = _PARSER.parseInline(raw, env or {})[0].children if _MARKUP.search(raw) else None
    parts = list(map(_read_token, tokens or [Token("text", "", 0, content=raw)]))
    words = " ".join("".join(words for words, _ in parts).split())
    links = dict.fromkeys(link for _, links in parts for link in links if URL.match(link))
    return re.sub(r" ?\( ?\)(?![`\w])(?<!\w\(\))| (?=[.,;](?: |$))", "", words), tuple(links)


def _ticked_only(raw: str) -> str:
    """The chosen options, without their boxes: "Alarm: No" of "Alarm: ☐ Yes ☒ No". A lone box stays."""
    if not re.search("[☒☑]", raw) or not re.search(r"\w", raw):
        return raw
    boxes_follow = raw.rstrip(" .")[-1] in "☐☒☑"
    return re.sub(r"(?<![^☐☒☑:?])[^☐☒☑:?]*+☐|[☒☑]" if boxes_follow else "☐[^☐☒☑]*|[☒☑]", " ", raw)


def _without_marks(raw: str) -> str:
    raw = re.sub(r"<sup>\[?([\w+-]{1,4})\]?</sup>", lambda sup: sup[1].translate(_RAISED) * (not sup[1].isalpha()), raw)
    return raw if "`" in raw else _NOTE_ON_A_FIGURE.sub(r"\1", _NUMBERED_NOTES.sub("", raw))


def _read_token(token: Token) -> tuple[str, list[str]]:
    """The words that a token shows, and the addresses in it."""
    content = token.content
    if token.type == "text":
        return _FOOTNOTE.sub("", URL.sub("", content)), URL.findall(content)
    if token.type == "html_inline":
        words = " " * ("br" in content[:3]) if _TAG.match(content) else content
        return words, URL.findall(content) if content[:2].lower() == "<a" else []
    return f"`{content}`" * (token.type == "code_inline"), [str(token.attrs.get("href", ""))]
