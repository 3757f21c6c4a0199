"""HTML as a browser shows it: without what is hidden or struck out, and with its tables whole."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from justhtml import JustHTML, SelectorError

from critic_mcp.documents.formats import writing
from critic_mcp.documents.formats.archives import MOST_TEXT
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.grids import Box, write_table
from critic_mcp.documents.formats.text import decode
from critic_mcp.documents.formats.writing import Markdown
from critic_mcp.errors import UnreadableError

_UNSEEN = frozenset(
    """head title script style template noscript svg nav iframe object video audio canvas select datalist del s strike
    rt rp annotation annotation-xml #comment !doctype""".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hr legend main p section summary""".split()  # noqa: SIM905
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|text-decoration(?:-line)?\s*:[^;]{0,40}line-through)",
    re.I,
)
_RAISING = re.compile(r"vertical-align\s*:\s*super", re.I)
_MOST_RULES = 200


def read(data: bytes, with_links: bool) -> Document:
    if len(data) > MOST_TEXT:
        raise UnreadableError(f"it is a web page of over {MOST_TEXT // 1_000_000} MB; split it")
    return Document([_convert(decode(data)[0], "", with_links).part()])


def html_to_markdown(html: str, without: str = "") -> str:
    """`without` is a CSS selector of elements to leave out."""
    return _convert(html, without, with_links=False).part().text


def _convert(html: str, without: str, with_links: bool) -> Markdown:
    # The parser drops a line break that follows <pre>, and the code's lines would then be one out.
    html = re.sub(r"(<pre\b[^<>]*>)\n", r"\1<span></span>\n", re.sub(r"\r\n?", "\n", html))
    page = JustHTML(html, sanitize=False, track_node_locations=True)
    left_out = {id(node) for node in page.query(without)} if without else set()
    for selector in _hiding_selectors(page)[:_MOST_RULES]:
        with suppress(SelectorError):
            # A page that hides all of itself shows itself again by script.
            left_out |= {id(node) for node in page.query(selector) if node.name not in ("html", "body")}
    return _Flow(left_out, with_links).of(page.root)


def _hiding_selectors(page: JustHTML) -> list[str]:
    """Of the page's own style rules that always apply, and so are not inside an @media."""
    found = []
    for style in page.query("style"):
        depth, selector = 0, ""
        css = re.sub(r"/\*.*?(?:\*/|$)", "", _text(style), flags=re.S) + "}"
        for before, brace in re.findall(r"([^{}]*)([{}])", css):
            if brace == "{" and not depth:
                selector = before.rpartition(";")[2].strip()
            elif brace == "}" and depth == 1 and selector[:1] != "@" and _HIDING.search(before):
                found.append(selector)
            depth = depth + 1 if brace == "{" else max(depth - 1, 0)
    return list(dict.fromkeys(found))


def _text(element: Any, is_seen: Callable[[Any], bool] = lambda node: True) -> str:
    found, pending = [], [element]
    while pending:
        node = pending.pop()
        if node.name in ("#text", "br"):
            found.append("\n" if node.name == "br" else node.data)
        else:
            pending += filter(is_seen, reversed(node.children or ()))
    return "".join(found)


class _Flow:
    """The blocks inside one element. It keeps its own stack, since unclosed tags nest without limit."""

    def __init__(self, left_out: set[int], with_links: bool) -> None:
        self._left_out, self._with_links = left_out, with_links
        self._out = Markdown()
        self._pieces: list[str] = []
        self._line = self._level = self._lists = self._blocks_written = 0
        self._in_item = False

    def of(self, root: Any) -> Markdown:
        pending = list(reversed(root.children or ()))
        while pending:
            node = pending.pop()
            if callable(node):
                node()
            elif node.name == "#text":
                self._add_text(node)
            elif self._is_seen(node) and (close := self._open(node)):
                pending += (close, *reversed(node.children or ()))
        self._end_block()
        return self._out

    def _is_seen(self, node: Any) -> bool:
        if node.name in _UNSEEN or id(node) in self._left_out:
            return False
        attributes = getattr(node, "attrs", None) or {}
        if "hidden" in attributes and attributes["hidden"] != "until-found":
            return False
        return node.name == "body" or not _HIDING.search(attributes.get("style") or "")

    def _add_text(self, node: Any) -> None:
        text = node.data
        if not self._line and text.strip():
            self._line = (node.origin_line or 1) + text[: len(text) - len(text.lstrip())].count("\n")
        self._pieces.append(writing.escape(text))

    def _open(self, node: Any) -> Callable[[], None] | None:
        """Returns what to do after the element's children, or None if they have been dealt with."""
        tag, line = node.name, node.origin_line or 1
        if tag in ("code", "kbd", "samp", "tt"):
            self._line = self._line or line
            self._pieces.append(writing.code_span(_text(node, self._is_seen)))
            return None
        if tag == "br":
            self._break_line()
        elif tag in ("table", "pre"):
            self._end_block()
            (self._table if tag == "table" else self._code)(node)
            return None
        elif tag in _BLOCKS or tag in _HEADINGS or tag in ("ul", "ol", "li"):
            self._end_block()
            before = self._level, self._lists, self._in_item
            self._level = _HEADINGS.get(tag, self._level)
            self._lists += tag in ("ul", "ol")
            self._in_item |= tag == "li"
            return partial(self._leave, *before)
        elif change := self._inline_change(node):
            return partial(self._change, change, len(self._pieces), self._blocks_written)
        return lambda: None

    def _inline_change(self, node: Any) -> Callable[[str], str] | None:
        if node.name == "sup" or _RAISING.search(node.attrs.get("style") or ""):
            return writing.superscript
        if node.name == "a" and self._with_links:
            return partial(writing.link, address=(node.attrs.get("href") or "").strip())
        if node.name in ("button", "label", "mi", "mn", "mo"):
            return " {} ".format
        return writing.subscript if node.name == "sub" else None

    def _change(self, change: Callable[[str], str], start: int, blocks_written: int) -> None:
        if blocks_written == self._blocks_written:
            self._pieces[start:] = [change("".join(self._pieces[start:]))]

    def _break_line(self) -> None:
        if self._level:
            self._pieces.append(" ")
        else:
            self._end_block()

    def _leave(self, level: int, lists: int, in_item: bool) -> None:
        self._end_block()
        self._level, self._lists, self._in_item = level, lists, in_item

    def _end_block(self) -> None:
        words = "".join(self._pieces)
        if self._level:
            self._out.heading(self._level, words, self._line)
        elif self._in_item:
            self._out.item(words, self._line, max(self._lists - 1, 0))
        else:
            self._out.paragraph(words, self._line)
        self._pieces, self._line = [], 0
        self._blocks_written += 1

    def _code(self, node: Any) -> None:
        named = (node.parent, getattr(node.parent, "parent", None), node, *node.query("code")[:1])
        classes = " ".join((getattr(each, "attrs", None) or {}).get("class") or "" for each in named)
        language = re.search(r"\b(?:language|lang|highlight)-(\w+)", classes)
        self._out.code(_text(node, self._is_seen), node.origin_line or 1, language[1] if language else "")

    def _table(self, table: Any) -> None:
        for caption in self._children(table, "caption"):
            self._out.extend(self._inside(caption))
        drawn: list[list[Box]] = []
        lines: list[int] = []
        groups = sorted(self._children(table, "thead", "tbody", "tfoot"), key=lambda group: group.name == "tfoot")
        for group in groups:
            rows = list(self._children(group, "tr"))
            for place, row in enumerate(rows):
                cells = list(self._children(row, "td", "th"))
                drawn.append([self._box(cell, len(rows) - place, group.name == "thead") for cell in cells])
                lines.append((cells[0] if cells else row).origin_line or table.origin_line or 1)
        write_table(self._out, drawn, lines)

    def _box(self, cell: Any, rows_left: int, in_head: bool) -> Box:
        across, down = (re.match(r"\s*(\d{1,5})", cell.attrs.get(name) or "") for name in ("colspan", "rowspan"))
        columns = min(int(across[1]) or 1, 1000) if across else 1
        rows = min(int(down[1]) or rows_left, rows_left) if down else 1
        return Box(self._inside(cell), columns, rows, in_head or cell.name == "th")

    def _inside(self, element: Any) -> Markdown:
        return _Flow(self._left_out, self._with_links).of(element)

    def _children(self, element: Any, *tags: str) -> Iterator[Any]:
        return (child for child in element.children if child.name in tags and self._is_seen(child))
