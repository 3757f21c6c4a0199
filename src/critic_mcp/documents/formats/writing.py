"""Write Markdown in which a file's own text stays text, and remember where each line came from."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from critic_mcp.documents.formats.document import LINE_END, Part, Unit
from critic_mcp.languages.cues import cue

_MARKUP = re.compile(r"[\\`*]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~(?=~)|(?<=~)~|(?<=\])\(")
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_MAY_CHANGE = re.compile("[\\\\`*_<&~(\x00-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_OPENS_A_BLOCK = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|[>|]|[-+](?: |$)|[-=:| ]+$|\[[^\]]+\]:)")
_TYPED_BULLET = re.compile(r"(?:[•◦▪■●‣\uf0b7\uf0a7] ?|(?:[-–]|\\\*) (?!\d)|(\d{1,3})[.)] )(?=\S)")
_RAISED = str.maketrans("0123456789+-−(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾˒")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def escape(text: str) -> str:
    """Only what could be read as markup is escaped, since people see these lines as quotes."""
    return _MARKUP.sub(r"\\\g<0>", _UNSEEN.sub("", text)) if _MAY_CHANGE.search(text) else text


def escape_all(texts: Sequence[str]) -> Sequence[str]:
    """Most rows of a sheet need no escaping, which one search shows."""
    return list(map(escape, texts)) if _MAY_CHANGE.search("".join(texts)) else texts


def superscript(words: str) -> str:
    """An exponent or a footnote mark, in a form that cannot run into the figure or word before it."""
    mark = words.strip()
    if re.fullmatch(r"[-−+()\d, ]+", mark):
        return words.replace(mark, mark.replace(" ", "").translate(_RAISED))
    if not re.match(r"\w", mark) or cue("raised_ending", None).fullmatch(mark):
        return words
    return words.replace(mark, f" <sup>{mark}</sup>")


def subscript(words: str) -> str:
    return words.translate(_LOWERED)


def code_span(code: str) -> str:
    code = " ".join(code.split())
    ticks = _longer_than_any_ticks(code, 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`" * bool(code)


def link(words: str, address: str) -> str:
    if not words.strip() or not address.startswith(("http://", "https://")):
        return words
    address = re.sub(r"[\s<>()\\|]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), address)
    return words.replace(words.strip(), f"[{words.strip()}]({address})")


def fenced(lines: Sequence[str], language: str = "") -> list[str]:
    fence = _longer_than_any_ticks("\n".join(lines), 3)
    return [fence + re.sub(r"[^\w+#-]", "", language), *lines, fence]


def _longer_than_any_ticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


class Row(NamedTuple):
    texts: Sequence[str]
    number: int
    cells: str = ""


class _Written(NamedTuple):
    kind: Literal["text", "item", "table"]
    lines: list[str]
    numbers: list[int]
    cells: list[str]
    words: str


class Markdown:
    """Every method but `code` takes words that have been through `escape`."""

    def __init__(self) -> None:
        self._blocks: list[_Written] = []
        self._depth = -1
        self._count = 0

    def __len__(self) -> int:
        return len(self._blocks)

    @property
    def words(self) -> str:
        """All but the tables on one line, as a table's cell holds them."""
        found: list[str] = []
        for block in self._blocks:
            if block.words:
                # Two figures with only a space between them would read as one.
                apart = found and found[-1][-1].isalnum() and (block.kind == "item" or block.words[0].isdigit())
                found += ("; " if apart else " ", block.words)
        return "".join(found).strip()

    @property
    def has_table(self) -> bool:
        return any(block.kind == "table" for block in self._blocks)

    def heading(self, level: int, words: str, number: int, cells: str = "") -> None:
        if words := " ".join(words.split()):
            closed = re.sub(r"(?<= )#+$", r"\\\g<0>", words)
            self._add(_Written("text", [f"{'#' * min(level, 6)} {closed}"], [number], [cells], words))

    def paragraph(self, words: str, number: int, cells: str = "") -> None:
        """A bullet that was typed makes an item, and so does a number that counts from 1: "12. März" is no item."""
        words = " ".join(words.split())
        bullet = _TYPED_BULLET.match(words)
        if bullet and (not bullet[1] or int(bullet[1]) in (1, self._count + 1)):
            self._count = int(bullet[1] or self._count)
            self.item(words[bullet.end() :], number, cells=cells)
        elif words:
            self._add(_Written("text", [_kept_as_text(words)], [number], [cells], words))

    def wrapped(self, words: str, number: int, depth: int | None = None) -> None:
        """A paragraph, or an item at `depth`, that keeps the file's line breaks so that each sentence has its line."""
        lines = [_kept_as_text(" ".join(line.split())) for line in words.split("\n") if line.strip()]
        if not lines:
            return
        if depth is not None:
            depth = min(depth, self._depth + 1, 6)
            lines = ["  " * depth + ("  " if place else "- ") + line for place, line in enumerate(lines)]
        numbers = list(range(number, number + len(lines)))
        kind: Literal["text", "item"] = "text" if depth is None else "item"
        self._add(_Written(kind, lines, numbers, [""] * len(lines), " ".join(words.split())), depth)

    def item(self, words: str, number: int, depth: int = 0, cells: str = "") -> None:
        if words := " ".join(words.split()):
            self.wrapped(words, number, depth)
            self._blocks[-1].cells[0] = cells

    def code(self, code: str, number: int, language: str = "") -> None:
        if code.strip():
            number += len(code) - len(code.lstrip("\n"))
            lines = LINE_END.split(code.lstrip("\n").rstrip())
            numbers = [number, *range(number, number + len(lines)), number + len(lines) - 1]
            self._add(_Written("text", fenced(lines, language), numbers, [""] * len(numbers), code_span(code)))

    def table(self, header: Row, body: Sequence[Row]) -> None:
        rows = [header, header._replace(texts=["---"] * len(header.texts)), *body]
        lines = ["| " + " ".join("\0".join(row.texts).replace("|", "\\|").split()) + " |" for row in rows]
        lines = [line.replace("\0", " | ") for line in lines]
        self._add(_Written("table", lines, [row.number for row in rows], [row.cells for row in rows], ""))

    def extend(self, other: "Markdown", only_tables: bool = False) -> None:
        for block in other._blocks:
            if block.kind == "table" or not only_tables:
                self._add(block)

    def part(self, unit: Unit = "line", sheet: str | None = None) -> Part:
        lines: list[str] = []
        numbers: list[int] = []
        cells: list[str] = []
        for place, block in enumerate(self._blocks):
            if place and not block.kind == self._blocks[place - 1].kind == "item":
                lines.append("")
                numbers.append(numbers[-1])
                cells.append("")
            lines += block.lines
            numbers += block.numbers
            cells += block.cells
        return Part("\n".join(lines), unit, numbers, cells if any(cells) else [], sheet)

    def _add(self, block: _Written, depth: int | None = None) -> None:
        self._blocks.append(block)
        self._depth = -1 if depth is None else depth


def _kept_as_text(line: str) -> str:
    opening = _OPENS_A_BLOCK.match(line)
    return f"{line[: opening.end()]}\\{line[opening.end() :]}" if opening else line
