"""Cut a file into pieces that can each be understood alone, since each starts with the lines it stands under."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from critic_mcp.documents.formats.document import LINE_END, Part
from critic_mcp.documents.formats.json import tree
from critic_mcp.documents.formats.records import Node, as_part
from critic_mcp.documents.formats.writing import fenced
from critic_mcp.documents.model import Ancestor, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import key_words
from critic_mcp.languages.cues import cue

SMALL = 6000
"""A file of up to this many characters is looked up whole."""
_SIZE = 1200
_LONGEST_ANCESTOR = 400
_FENCE = re.compile(r"[ >]*(`{3,}|~{3,})")
_RULE = re.compile(r" {0,3}(?=[^|]*\|)(?=[^-]*-)[-:| \t]+")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")
_SECTION_ROW = re.compile(r"\|[^|]+\|[| ]+")
_NOTE = re.compile(r"\s{0,3}((?:\\?\*){1,3}|[†‡§]+|[¹²³⁴-⁹⁰]+|<sup>\w{1,2}</sup>|\(\d\))")
_LABEL = re.compile(r"\[([^\[\]\n]{1,60})\]")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]{1,60})\]:")
_CHARACTER = r"(?>\\ud[89ab]..\\u....|\\u....|\\.|.)"
_SENTENCES = re.compile(rf"{_CHARACTER}{{1,{_SIZE}}}(?:$|(?<=[.!?] )|(?<=\\n))|{_CHARACTER}{{1,{_SIZE}}}", re.I)
"""As many whole sentences of a JSON string as fit in a piece."""


class _Cut(NamedTuple):
    """Where a piece may start, and the stretches that it must then start with."""

    offset: int
    above: tuple[Span, ...]
    after: int
    """How long the piece before must be for a cut here."""


@dataclass
class _Table:
    header: int
    end: int
    """The line after its last row."""
    above: tuple[Span, ...] = ()
    notes: Sequence[int] = ()


def cut(part: Part, language: str) -> tuple[list[Part], list[Part]]:
    """The pieces to search, and the whole tables to compute over."""
    if part.syntax == "json":
        return [part] if len(part.text) <= SMALL else [as_part(piece) for piece in _split(tree(part))], [part]
    if part.syntax == "code":
        return list(_code_pieces(part)), []
    cutter = _MarkdownCutter(part, language)
    return list(cutter.pieces()), list(cutter.whole_tables())


class _MarkdownCutter:
    def __init__(self, part: Part, language: str) -> None:
        self._part, self._lines = part, LINE_END.split(part.text)
        self._tables: list[_Table] = []
        self._fences: dict[int, int] = {}
        """For each line of fenced code, the line that opens it."""
        self._definitions: dict[str, int] = {}
        self._scan()
        self._whole = len(part.text) <= SMALL and (part.unit != "page" or len(set(part.numbers)) < 2)
        self._cuts = [] if self._whole and not self._tables else self._find_cuts(language)

    def pieces(self) -> Iterator[Part]:
        chosen = [_Cut(0, (), 0)]
        for each in () if self._whole else self._cuts:
            if each.offset - chosen[-1].offset > each.after or self._page(each) != self._page(chosen[-1]):
                chosen.append(each)
        if len(chosen) == 1:
            yield self._part
            return
        for each, following in pairwise([*chosen, _Cut(len(self._part.text), (), 0)]):
            own = each.offset, following.offset
            piece = self._joined([*each.above, own, *self._notes_to(own)])
            if self._part.unit == "page":
                piece.numbers = [self._page(each)]
            yield piece

    def whole_tables(self) -> Iterator[Part]:
        for table in self._tables:
            rows = self._span(table.header)[0], self._span(table.end - 1)[1]
            piece = self._joined([*table.above, rows, *map(self._span, table.notes)])
            yield piece if piece.unit != "page" else replace(piece, numbers=[self._part.number(table.header)])

    def _page(self, cut: _Cut) -> int:
        return self._part.number(self._part.line_at(cut.offset)) if self._part.unit == "page" else 0

    def _span(self, line: int) -> Span:
        return self._part.starts[line], self._part.starts[line] + len(self._lines[line])

    def _scan(self) -> None:
        lines, fence, opened, line = self._lines, "", 0, 0
        while line < len(lines):
            marks = _FENCE.match(lines[line])
            if fence:
                self._fences[line] = opened
                fence = "" if marks and marks[1].startswith(fence) else fence
            elif marks and "`" not in lines[line][marks.end() :]:
                fence, opened = marks[1], line
            elif line and "|" in lines[line - 1] and _RULE.fullmatch(lines[line]):
                end = next((at for at in range(line + 1, len(lines)) if "|" not in lines[at]), len(lines))
                self._tables.append(_Table(line - 1, end, notes=list(self._table_notes(end))))
                line = end - 1
            elif definition := _DEFINITION.match(lines[line]):
                self._definitions[definition[1].lower()] = line
            line += 1

    def _table_notes(self, end: int) -> Iterator[int]:
        for line in range(end, min(end + 14, len(self._lines))):
            if _NOTE.match(self._lines[line]) and len(self._lines[line]) <= _LONGEST_ANCESTOR:
                yield line
            elif self._lines[line].strip():
                return

    def _find_cuts(self, language: str) -> list[_Cut]:
        """The document model reads the text with one row standing in for each table's, which may be a million."""
        text, stretches, position, length = self._part.text, [], 0, 0
        shifts = [(0, 0)]
        stand_ins: dict[int, _Table] = {}
        for table in self._tables:
            stretches.append(text[position : self._span(table.header + 1)[1]] + "\n")
            length += len(stretches[-1])
            stand_ins[length] = table
            stretches.append("| a" + " | 1" * min(self._lines[table.header + 1].count("|"), 3) + " |")
            length, position = length + len(stretches[-1]), self._span(table.end - 1)[1]
            shifts.append((length, position - length))
        row_starts = list(stand_ins)

        def real(offset: int) -> int:
            return offset + shifts[bisect_right(shifts, (offset, len(text))) - 1][1]

        def above(ancestry: Iterable[Ancestor]) -> tuple[Span, ...]:
            lines = (line for line in ancestry if line.kind != "header")
            return tuple(dict.fromkeys(self._widened(real(line.start), real(line.end)) for line in lines))

        cuts: list[_Cut] = []
        group = None
        for block in blocks("".join(stretches) + text[position:], language):
            count = bisect_right(row_starts, block.start)
            if count and block.start < shifts[count][0]:
                stand_ins[row_starts[count - 1]].above = above(block.ancestry)
                continue
            offset, context = real(block.start), above(block.ancestry)
            line = self._part.line_at(offset)
            if count < len(row_starts) and line >= stand_ins[row_starts[count]].header:
                continue
            start = self._span(line)[0] if offset - self._span(line)[0] < _LONGEST_ANCESTOR else offset
            if line in self._fences:
                first = self._fences[line] == line - 1 or block.group != group
                fence = self._span(self._fences[line])
                cuts.append(_Cut(fence[0], context, _SIZE) if first else _Cut(start, (*context, fence), 3 * _SIZE))
            elif block.group != group:
                cuts.append(_Cut(self._span(line)[0], context, _SIZE // (2 if block.kind == "heading" else 1)))
            else:
                cuts.append(_Cut(start if block.kind == "code" else offset, context, 3 * _SIZE))
            group = block.group
        if self._whole:
            return []
        return sorted([*cuts, *(each for table in self._tables for each in self._row_cuts(table))])

    def _row_cuts(self, table: _Table) -> Iterator[_Cut]:
        yield _Cut(self._span(table.header)[0], table.above, _SIZE)
        header = self._span(table.header)[0], self._span(table.header + 1)[1]
        context, after = (*table.above, header), max(_SIZE, 2 * (header[1] - header[0]))
        for line in range(table.header + 2, table.end):
            if line > table.header + 2:
                yield _Cut(self._part.starts[line], context, after)
            if _SECTION_ROW.fullmatch(self._lines[line]):
                context = (*table.above, header, self._span(line))

    def _widened(self, start: int, end: int) -> Span:
        """An ancestor's whole lines, since its "#" or bullet is what makes it one."""
        first, last = self._part.line_at(start), self._part.line_at(end)
        if last + 1 < len(self._lines) and _UNDERLINE.fullmatch(self._lines[last + 1]):
            last += 1
        wide = self._span(first)[0], self._span(last)[1]
        return wide if wide[1] - wide[0] <= _LONGEST_ANCESTOR + end - start else (start, end)

    def _notes_to(self, own: Span) -> Iterator[Span]:
        """The footnotes and link definitions that a piece refers to."""
        text, last = self._part.text[slice(*own)], self._part.line_at(max(own[1] - 1, 0))
        found = {self._definitions.get(label.lower()) for label in _LABEL.findall(text)} if self._definitions else set()
        place = bisect_right(self._tables, last, key=lambda table: table.header)
        if place and last <= self._tables[place - 1].end + 1:
            found.update(self._tables[place - 1].notes)
        for line in sorted(line for line in found if line is not None):
            start, end = self._span(line)
            if not own[0] <= start < own[1]:
                yield start, min(end, start + _SIZE)

    def _joined(self, spans: Sequence[Span]) -> Part:
        part, lines, sources = self._part, list[str](), list[int]()
        for start, end in spans:
            first, own = part.line_at(start), LINE_END.split(part.text[start:end].rstrip())
            goes_on = first in self._fences or (lines and "|" in lines[-1] and "|" in own[0])
            if lines and not goes_on:
                lines.append("")
                sources.append(sources[-1])
            if not goes_on and (not lines or lines[-2].startswith("#")):
                own = _unindented(own)
            lines += own
            sources += range(first, first + len(own))
        cells = [part.cells[source] if line else "" for source, line in zip(sources, lines, strict=True) if part.cells]
        return Part("\n".join(lines), part.unit, list(map(part.number, sources)), cells, part.sheet)


def _unindented(lines: list[str]) -> list[str]:
    """A nested item without the items above it would be read as code."""
    item = re.match(r"([ \t]+)(?:[-*+]|\d+[.)]) ", lines[0])
    return [line.removeprefix(item[1]) for line in lines] if item else lines


def _code_pieces(part: Part) -> Iterator[Part]:
    """Each under the less indented lines before it, which are its class and its function."""
    chosen: list[tuple[int, str]] = []
    enclosing: list[tuple[int, int, str]] = []
    size, limit, blank = 0, _SIZE if len(part.text) > SMALL else SMALL, False

    def piece() -> Part:
        numbers = [number for number, _ in chosen]
        return Part("\n".join(fenced([text for _, text in chosen])), numbers=[numbers[0], *numbers, numbers[-1]])

    for number, line in enumerate(LINE_END.split(part.text.rstrip()), 1):
        indent = len(line) - len(line.lstrip())
        opens = bool(line.strip()) and line.lstrip()[0] not in ")]}#/"
        while opens and enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        for start in range(0, len(line) + 1, SMALL):
            if size > limit * (1 if blank and line.strip() else 3):
                yield piece()
                chosen, size = [(above, text[:_LONGEST_ANCESTOR]) for _, above, text in enclosing[-4:]], 0
            chosen.append((number, line[start : start + SMALL]))
            size += len(chosen[-1][1]) + 1
        if opens:
            enclosing.append((indent, number, line))
        blank = not line.strip()
    yield piece()


def _split(node: Node) -> Iterator[Node]:
    """Smaller trees with the same keys above them. Each keeps the value that names its record."""
    texts = [child for child in node.children if child.key and child.value[0] == '"' and len(child.value) < 120]
    names = [child for child in texts if cue("name_key", None).search(key_words(child.key[1:-1]))]
    naming = [child for child in names[:2] or texts[:1] if not child.key.startswith('"# ')]
    taken: list[Node] = []
    size = 0

    def with_only(children: list[Node]) -> Node:
        kept = [child for child in naming if not any(child is other for other in children)]
        return Node(node.line, node.value, node.key, kept + children)

    for child in node.children:
        own = _size(child, 2 * _SIZE)
        if taken and size + own > _SIZE:
            yield with_only(taken)
            taken, size = [], 0
        if own > 2 * _SIZE:
            yield from (with_only([piece]) for piece in _split(child))
        else:
            taken.append(child)
            size += own
    if node.is_scalar and node.value[0] == '"':
        yield from (Node(node.line, f'"{words}"', node.key) for words in _SENTENCES.findall(node.value[1:-1]))
    elif taken or not node.children:
        yield with_only(taken)


def _size(node: Node, enough: int) -> int:
    size = len(node.key) + len(node.value) + 6
    for child in node.children:
        if size > enough:
            break
        size += _size(child, enough - size)
    return size
