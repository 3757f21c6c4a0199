"""Write Markdown in which a file's own text stays text, and remember where each line came from."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from critic_mcp.documents.formats.document import Part, Unit, split_lines

_MARKUP = re.compile(r"[\\`*]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~(?=~)|(?<=~)~|(?<=\])\(")
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
MAY_NEED_ESCAPING = re.compile("[\\\\`*_<&~\\]\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_OPENS_A_BLOCK = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|[>|]|[-+](?: |$)|[-=:| ]+$|\[[^\]]+\]:)")
BULLET = "[•◦▪■●‣\uf0b7\uf0a7]"
_TYPED_BULLET = re.compile(rf"(?:{BULLET} ?|(?:[-–]|\\\*) (?!\d)|((\d{{1,3}})[.)]) )(?=\S)")


def escape(text: str) -> str:
    """The text as Markdown. Only what could be read as markup is escaped, since people see these lines as quotes."""
    return _MARKUP.sub(r"\\\g<0>", _UNSEEN.sub("", text)) if MAY_NEED_ESCAPING.search(text) else text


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


class _Written(NamedTuple):
    kind: Literal["text", "item", "table"]
    words: str
    lines: Sequence[str]
    numbers: Sequence[int]
    cells: Sequence[str] = ()


class Markdown:
    """Every method but `code` takes words that have been through `escape`, and the `number` of their line or page."""

    def __init__(self) -> None:
        self._blocks: list[_Written] = []
        self._indents: list[int] = []
        """Where the words of each open list item start."""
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
            self._add(_Written("text", words, [f"{'#' * min(level, 6)} {closed}"], [number], [cells]))

    def paragraph(self, words: str, number: int, cells: str = "") -> None:
        """A bullet that was typed makes an item, and so does a number that counts from 1: "12. März" is no item."""
        words = " ".join(words.split())
        bullet = _TYPED_BULLET.match(words)
        if bullet and int(bullet[2] or 1) in (1, self._count + 1):
            self._count = int(bullet[2] or self._count)
            self.item(words[bullet.end() :], number, label=bullet[1] or "", cells=cells)
        elif words:
            self._add(_Written("text", words, [_kept_as_text(words)], [number], [cells]))

    def item(self, words: str, number: int, depth: int = 0, label: str = "", cells: str = "") -> None:
        """`label` is the item's number or box as the file shows it: "3.", "4.2", "(b)" or "☐"."""
        if words.strip():
            self.wrapped(" ".join(words.split()), number, depth, label)
            self._blocks[-1] = self._blocks[-1]._replace(cells=[cells])

    def wrapped(self, words: str, number: int, depth: int | None = None, label: str = "") -> None:
        """A paragraph, or an item at `depth`, that keeps the file's line breaks so that each sentence has its line."""
        marker, label = (label, "") if re.fullmatch(r"\d{1,9}[.)]", label) else ("-", label)
        words = f"{label} {words}"
        lines = [_kept_as_text(" ".join(line.split())) for line in words.split("\n") if line.strip()]
        written = _Written("text", " ".join(words.split()), lines, range(number, number + len(lines)))
        if lines and depth is not None:
            indents = self._indents[: min(depth, 6)]
            opening = " " * max(indents, default=0) + marker + " "
            lines = [opening + lines[0], *(" " * len(opening) + line for line in lines[1:])]
            self._add(written._replace(kind="item", lines=lines), [*indents, len(opening)])
        elif lines:
            self._add(written)

    def code(self, code: str, number: int, language: str = "") -> None:
        if code.strip():
            number += len(code) - len(code.lstrip("\n"))
            lines = split_lines(code.lstrip("\n").rstrip())
            numbers = [number, *range(number, number + len(lines)), number + len(lines) - 1]
            self._add(_Written("text", code_span(code), fenced(lines, language), numbers))

    def table(self, rows: Iterable[Sequence[str]], numbers: Sequence[int], cells: Sequence[str] = ()) -> None:
        """The first row is the header."""
        joined = (" ".join("\0".join(row).replace("|", "\\|").split()) for row in rows)
        lines = [f"| {line} |".replace("\0", " | ") for line in joined]
        lines.insert(1, "| --- " * (lines[0].count(" |")) + "|")
        self._add(_Written("table", "", lines, [numbers[0], *numbers], [*cells[:1], *cells]))

    def extend(self, other: "Markdown", only_tables: bool = False) -> None:
        for block in other._blocks:
            if block.kind == "table" or not only_tables:
                self._add(block)

    def part(self, unit: Unit = "line", sheet: str | None = None) -> Part:
        lines, numbers, cells = list[str](), list[int](), list[str]()
        for place, block in enumerate(self._blocks):
            if place and not block.kind == self._blocks[place - 1].kind == "item":
                lines.append("")
                numbers.append(numbers[-1])
                cells.append("")
            lines += block.lines
            numbers += block.numbers
            cells += block.cells or [""] * len(block.lines)
        return Part("\n".join(lines), unit, numbers, cells if any(cells) else [], sheet)

    def _add(self, block: _Written, indents: Sequence[int] = ()) -> None:
        self._blocks.append(block)
        self._indents = list(indents)


def _kept_as_text(line: str) -> str:
    opening = _OPENS_A_BLOCK.match(line)
    return f"{line[: opening.end()]}\\{line[opening.end() :]}" if opening else line
