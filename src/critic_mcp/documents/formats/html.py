"""HTML as a browser shows it: without what is hidden or struck out, and with its tables whole."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from justhtml import JustHTML, SelectorError

from critic_mcp.documents.formats import writing
from critic_mcp.documents.formats.archives import MOST_TEXT
from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.text import decode
from critic_mcp.documents.formats.typography import BOXES, as_drawn, list_number, subscript, superscript
from critic_mcp.documents.formats.writing import Markdown
from critic_mcp.errors import UnreadableError

_UNSEEN = frozenset(
    """head title script style template noscript svg nav iframe object video audio canvas datalist del s strike
    rt rp annotation annotation-xml #comment !doctype""".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p section summary ul""".split()  # noqa: SIM905
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|text-decoration(?:-line)?\s*:[^;]{0,40}line-through)",
    re.I,
)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|transparent|#fff(?:fff)?)\b", re.I)
_RAISING = re.compile(r"vertical-align\s*:\s*super", re.I)
_FONT = re.compile(r"font-family\s*:[\s\"']*([^\"',;]*)", re.I)
_LIST_STYLES = {"a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman"}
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
    left_out = set(map(id, chain(page.query(without) if without else (), _styled_away(page), _white(page, html))))
    for node in _descendants(page.root):
        if node.children and node.name != "select":  # A list shows its chosen entry even if that is hidden.
            node.children[:] = filter(_is_seen, (child for child in node.children if id(child) not in left_out))
    return _Flow(with_links).of(page.root)


def _is_seen(node: Any) -> bool:
    if node.name in _UNSEEN or _attributes(node).get("hidden", "until-found") != "until-found":
        return False
    return node.name == "body" or not _HIDING.search(_attribute(node, "style"))


def _white(page: JustHTML, html: str) -> list[Any]:
    """The elements with white text, if nothing can lie behind them."""
    has_backdrop = re.search(r"background|bgcolor|<link|<img", html, re.I)
    return [] if has_backdrop else [node for node in page.query("[style]") if _WHITE.search(_attribute(node, "style"))]


def _styled_away(page: JustHTML) -> Iterator[Any]:
    """The elements that the page's own style rules hide. A page that hides all of itself is shown again by script."""
    selectors = dict.fromkeys(chain(*map(_hiding_selectors, map(_inner_text, page.query("style")))))
    for selector in islice(selectors, _MOST_RULES):
        with suppress(SelectorError):
            yield from (node for node in page.query(selector) if node.name not in ("html", "body"))


def _hiding_selectors(css: str) -> Iterator[str]:
    """The selectors of the rules that always hide, and so are not inside an @media."""
    depth, selector = 0, ""
    for before, brace in re.findall(r"([^{}]*)([{}])", re.sub(r"/\*.*?(?:\*/|$)", "", css, flags=re.S) + "}"):
        if (brace, depth) == ("{", 0):
            selector = before.rpartition(";")[2].strip()
        elif (brace, depth) == ("}", 1) and selector[:1] != "@" and _HIDING.search(before):
            yield selector
        depth = depth + 1 if brace == "{" else max(depth - 1, 0)


def _descendants(root: Any) -> Iterator[Any]:
    """The element and all that is in it, in order. This keeps its own stack, since unclosed tags nest without limit."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children or ())


def _inner_text(element: Any) -> str:
    return "".join(node.data if node.name == "#text" else "\n" * (node.name == "br") for node in _descendants(element))


def _children(element: Any, *tags: str) -> list[Any]:
    return [child for child in element.children if child.name in tags]


def _attributes(node: Any) -> dict[str, str | None]:
    return getattr(node, "attrs", None) or {}


def _line_of(node: Any) -> int:
    return node.origin_line or 1


def _attribute(node: Any, name: str) -> str:
    return _attributes(node).get(name) or ""


def _whole_number(node: Any, name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,5})", _attribute(node, name))
    return int(digits[1]) if digits else default


def _control_state(node: Any) -> str:
    """What a form's control shows: the chosen entries of a list, or a box that is ticked or not."""
    if node.name == "select":
        return writing.escape(", ".join(map(_inner_text, node.query("option[selected]") or node.query("option")[:1])))
    return f" {BOXES['checked' in node.attrs]} " if _attribute(node, "type").lower() in ("checkbox", "radio") else ""


class _Flow:
    """The blocks inside one element."""

    def __init__(self, with_links: bool) -> None:
        self._with_links = with_links
        self._out = Markdown()
        self._pieces: list[str] = []
        self._line = self._level = self._lists = self._blocks_written = 0
        self._in_item, self._label = False, ""
        self._counts: dict[int, int] = {}
        """The number that each ordered list has reached."""
        self._whole = dict.fromkeys(("code", "kbd", "samp", "tt", "select", "input"), self._inline)
        """What writes each element that is not read child by child."""
        self._whole |= {"br": self._break_line, "table": self._table, "pre": self._code}

    def of(self, root: Any) -> Markdown:
        pending = list(reversed(root.children or ()))
        while pending:
            node = pending.pop()
            if callable(node):
                node()
            elif node.name == "#text":
                self._add_text(node)
            elif close := self._open(node):
                pending += (close, *reversed(node.children or ()))
        self._end_block()
        return self._out

    def _add_text(self, node: Any) -> None:
        font = _FONT.search(_attribute(node.parent, "style"))
        text = as_drawn(node.data, font[1].strip() if font else _attribute(node.parent, "face"))
        if not self._line and text.strip():
            self._line = _line_of(node) + text[: len(text) - len(text.lstrip())].count("\n")
        self._pieces.append(writing.escape(text))

    def _open(self, node: Any) -> Callable[[], None] | None:
        """Returns what to do after the element's children, or None if they have been dealt with."""
        if node.name in _BLOCKS:
            return self._open_block(node)
        if write := self._whole.get(node.name):
            write(node)
            return None
        change = self._inline_change(node)
        return partial(self._change, change, len(self._pieces), self._blocks_written) if change else lambda: None

    def _inline(self, node: Any) -> None:
        """Code, or a form's control."""
        self._line = self._line or _line_of(node)
        is_control = node.name in ("select", "input")
        self._pieces.append(_control_state(node) if is_control else writing.code_span(_inner_text(node)))

    def _open_block(self, node: Any) -> Callable[[], None]:
        self._end_block()
        leave = partial(self._leave, self._level, self._lists, self._in_item)
        self._level = _HEADINGS.get(node.name, self._level)
        self._lists += node.name in ("ul", "ol")
        if node.name == "li":
            self._in_item, self._label = True, self._next_label(node) if node.parent.name == "ol" else ""
        return leave

    def _next_label(self, item: Any) -> str:
        reached = self._counts.get(id(item.parent), _whole_number(item.parent, "start", 1) - 1)
        self._counts[id(item.parent)] = number = _whole_number(item, "value", reached + 1)
        return list_number(number, _LIST_STYLES.get(_attribute(item.parent, "type"), "")) + "."

    def _inline_change(self, node: Any) -> Callable[[str], str] | None:
        if node.name == "sup" or _RAISING.search(_attribute(node, "style")):
            return superscript
        if node.name == "a" and self._with_links:
            return partial(writing.link, address=_attribute(node, "href").strip())
        if node.name in ("button", "label", "mi", "mn", "mo"):
            return " {} ".format
        return subscript if node.name == "sub" else None

    def _change(self, change: Callable[[str], str], start: int, blocks_written: int) -> None:
        if blocks_written == self._blocks_written:
            self._pieces[start:] = [change("".join(self._pieces[start:]))]

    def _break_line(self, node: Any) -> None:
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
            self._out.item(words, self._line, max(self._lists - 1, 0), self._label)
            self._label *= not words.strip()
        else:
            self._out.paragraph(words, self._line)
        self._pieces, self._line = [], 0
        self._blocks_written += 1

    def _code(self, node: Any) -> None:
        self._end_block()
        named = (node.parent, getattr(node.parent, "parent", None), node, *node.query("code")[:1])
        classes = " ".join(_attribute(each, "class") for each in named)
        language = re.search(r"\b(?:language|lang|highlight)-(\w+)", classes)
        self._out.code(_inner_text(node), _line_of(node), language[1] if language else "")

    def _table(self, node: Any) -> None:
        self._end_block()
        for caption in _children(node, "caption"):
            self._out.extend(self._inside(caption))
        drawn, lines = [], []
        for group in _children(node, "thead", "tbody") + _children(node, "tfoot"):
            rows = _children(group, "tr")
            for place, row in enumerate(rows):
                cells = _children(row, "td", "th")
                drawn.append([self._box(cell, len(rows) - place, group.name == "thead") for cell in cells])
                lines.append(max(map(_line_of, (node, row, *cells[:1]))))
        write_boxes(self._out, drawn, lines)

    def _box(self, cell: Any, rows_left: int, in_head: bool) -> Box:
        columns = min(_whole_number(cell, "colspan", 1) or 1, 1000)
        rows = min(_whole_number(cell, "rowspan", 1) or rows_left, rows_left)
        return Box(self._inside(cell), columns, rows, in_head or cell.name == "th")

    def _inside(self, element: Any) -> Markdown:
        return _Flow(self._with_links).of(element)
