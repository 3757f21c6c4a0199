"""HTML as a browser shows it: without what is hidden or struck out, and with its tables whole."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from justhtml import JustHTML, SelectorError

from critic_mcp.documents.formats.archives import MOST_TEXT
from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.text import decode
from critic_mcp.documents.formats.typography import (
    BOXES,
    Run,
    joined_runs,
    list_number,
)
from critic_mcp.documents.formats.writing import Markdown, code_span
from critic_mcp.errors import UnreadableError

_UNSEEN = frozenset(
    """head title script style template noscript svg nav iframe object video audio canvas datalist del s strike
    rt rp annotation annotation-xml #comment !doctype""".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table ul""".split()  # noqa: SIM905
)
_CODE = ("code", "kbd", "samp", "tt")
_SET_APART = ("button", "label", "mi", "mn", "mo")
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


def _position(node: Any) -> str:
    is_raised = node.name == "sup" or _RAISING.search(_attribute(node, "style"))
    return "superscript" if is_raised else "subscript" * (node.name == "sub")


def _font(node: Any) -> str:
    styled = _FONT.search(_attribute(node, "style"))
    return styled[1].strip() if styled else _attribute(node, "face")


def _as_run(node: Any, look: Run) -> Run:
    """Text, code, or what a form's control shows: the chosen entries of a list, or a box that is ticked or not."""
    if node.name == "#text":
        return look._replace(text=f" {node.data} " if node.parent.name in _SET_APART else node.data)
    if node.name in _CODE:
        return Run(code_span(_inner_text(node)), "written", address=look.address)
    if node.name == "select":
        return Run(", ".join(map(_inner_text, node.query("option[selected]") or node.query("option")[:1])))
    is_a_box = _attribute(node, "type").lower() in ("checkbox", "radio")
    return Run(f" {BOXES['checked' in node.attrs]} " if is_a_box else _inner_text(node))


class _Setting(NamedTuple):
    """What a node inherits from the elements around it."""

    level: int = 0
    """That of the heading it is in."""
    lists: int = 0
    in_item: bool = False
    look: Run = Run("")


class _Flow:
    """The blocks inside one element."""

    def __init__(self, with_links: bool) -> None:
        self._with_links, self._out = with_links, Markdown()
        self._runs: list[Run] = []
        self._line, self._label = 0, ""
        self._counts: dict[int, int] = {}
        """The number that each ordered list has reached."""

    def of(self, root: Any) -> Markdown:
        pending = [(None, _Setting()), *zip(reversed(root.children), repeat(_Setting()))]  # None ends a block.
        while pending:
            node, setting = pending.pop()
            if node is None or node.name in _BLOCKS or (node.name == "br" and not setting.level):
                self._end_block(setting)
            if node is not None and not self._write_whole(node, setting.look):
                inner = self._enter(node, setting)
                pending += zip([None] * (node.name in _BLOCKS) + node.children[::-1], repeat(inner))
        return self._out

    def _write_whole(self, node: Any, look: Run) -> bool:
        """Writes a node that is not read child by child, and returns whether this is one."""
        if node.name == "table":
            self._table(node)
        elif node.name == "pre":
            self._code(node)
        elif node.name in ("#text", "br", "select", "input", *_CODE):
            self._add(_as_run(node, look), node)
        else:
            return False
        return True

    def _add(self, run: Run, node: Any) -> None:
        self._runs.append(run)
        if not self._line and run.text.strip():
            self._line = _line_of(node) + run.text[: -len(run.text.lstrip())].count("\n")

    def _enter(self, node: Any, setting: _Setting) -> _Setting:
        if node.name == "li":
            self._label = self._next_label(node) if node.parent.name == "ol" else ""
        level, lists = _HEADINGS.get(node.name, setting.level), setting.lists + (node.name in ("ul", "ol"))
        self._runs += [Run(" ")] * (node.name in _SET_APART)
        href = _attribute(node, "href").strip()
        address = href if self._with_links and href.startswith("http") else setting.look.address
        look = Run("", _position(node) or setting.look.position, _font(node) or setting.look.font, address)
        return _Setting(level, lists, setting.in_item or node.name == "li", look)

    def _next_label(self, item: Any) -> str:
        reached = self._counts.get(id(item.parent), _whole_number(item.parent, "start", 1) - 1)
        self._counts[id(item.parent)] = number = _whole_number(item, "value", reached + 1)
        return list_number(number, _LIST_STYLES.get(_attribute(item.parent, "type"), "")) + "."

    def _end_block(self, setting: _Setting) -> None:
        words = joined_runs(self._runs)
        if setting.level:
            self._out.heading(setting.level, words, self._line)
        elif setting.in_item:
            self._out.item(words, self._line, max(setting.lists - 1, 0), self._label)
            self._label *= not words.strip()
        else:
            self._out.paragraph(words, self._line)
        self._runs, self._line = [], 0

    def _code(self, node: Any) -> None:
        named = (node.parent, getattr(node.parent, "parent", None), node, *node.query("code")[:1])
        classes = " ".join(_attribute(each, "class") for each in named)
        language = re.search(r"\b(?:language|lang|highlight)-(\w+)", classes)
        self._out.code(_inner_text(node), _line_of(node), language[1] if language else "")

    def _table(self, node: Any) -> None:
        for caption in _children(node, "caption"):
            self._out.extend(_Flow(self._with_links).of(caption))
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
        return Box(_Flow(self._with_links).of(cell), columns, rows, in_head or cell.name == "th")
