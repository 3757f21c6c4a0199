"""Cut a file into pieces that can each be understood alone, since each starts with the lines it stands under."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from critic_mcp.documents.formats.document import LINE_END, Part, split_lines
from critic_mcp.documents.formats.json import tree
from critic_mcp.documents.formats.records import Node, as_part
from critic_mcp.documents.formats.writing import fenced
from critic_mcp.documents.markdown import fences, pipe_tables
from critic_mcp.documents.model import Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import key_words
from critic_mcp.documents.tables import NOTE
from critic_mcp.languages.cues import cue

SMALL = 6000
"""A file of up to this many characters is looked up whole."""
_SIZE = 1200
_LONGEST_ANCESTOR = 400
_UNDERLINE = re.compile(r"\r?\n {0,3}(?:=+|-+)[ \t]*(?=[\r\n]|$)")
_SECTION_ROW = re.compile(r"\n(\|[^|\n]++\|[| ]++)(?![^\r\n])")
_LABEL = re.compile(r"\[([^\[\]\n]{1,60})\]")
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,60})\]:[^\r\n]{0,1200}", re.M)
_CHARACTER = r"(?>\\ud[89ab]..\\u....|\\u....|\\.|.)"
_SENTENCES = re.compile(rf"{_CHARACTER}{{1,{_SIZE}}}(?:$|(?<=[.!?] )|(?<=\\n))|{_CHARACTER}{{1,{_SIZE}}}", re.I)
"""As many whole sentences of a JSON string as fit in a piece."""


class _Cut(NamedTuple):
    """Where a piece may start, and the stretches that it must then start with."""

    offset: int
    above: tuple[Span, ...]
    after: int
    """How long the piece before must be for a cut here."""


def pieces_and_tables(part: Part, language: str) -> tuple[list[Part], list[Part]]:
    """The pieces to search, and the whole tables to compute over."""
    if part.syntax == "json":
        return [part] if len(part.text) <= SMALL else [as_part(piece) for piece in _split(tree(part))], [part]
    if part.syntax == "code":
        return list(_code_pieces(part)), []
    cutter = _MarkdownCutter(part, language)
    return list(cutter.pieces()), list(cutter.whole_tables())


class _MarkdownCutter:
    def __init__(self, part: Part, language: str) -> None:
        self._part, self._tables = part, list(pipe_tables(part.text))
        self._fences = {
            line: self._span(first)
            for first, last in ((part.line_at(each.start), part.line_at(each.end)) for each in fences(part.text))
            for line in range(first + 1, last + 1)
        }
        """For each line of fenced code, the line that opens it."""
        self._definitions = {found[1].lower(): found.span() for found in _DEFINITION.finditer(part.text)}
        self._above: dict[int, tuple[Span, ...]] = {}
        """What each table stands under, by where it starts."""
        self._is_small = len(part.text) <= SMALL and (part.unit != "page" or len(set(part.numbers)) < 2)
        self._cuts = [] if self._is_small and not self._tables else list(self._block_cuts(language))

    def pieces(self) -> Iterator[Part]:
        chosen = [_Cut(0, (), 0)]
        for each in () if self._is_small else sorted([*self._cuts, *self._row_cuts()]):
            if each.offset - chosen[-1].offset > each.after or self._page(each.offset) != self._page(chosen[-1].offset):
                chosen.append(each)
        for each, following in pairwise([*chosen, _Cut(len(self._part.text), (), 0)]):
            yield self._piece(each.above, each.offset, following.offset) if len(chosen) > 1 else self._part

    def whole_tables(self) -> Iterator[Part]:
        for header, rule, rows in self._tables:
            yield self._piece(self._above.get(header[0], ()), header[0], (rows or [rule])[-1][1])

    def _page(self, offset: int) -> int:
        return self._part.number(self._part.line_at(offset)) if self._part.unit == "page" else 0

    def _span(self, line: int) -> Span:
        start, text = self._part.starts[line], self._part.text
        end = LINE_END.search(text, start)
        return start, end.start() if end else len(text)

    def _block_cuts(self, language: str) -> Iterator[_Cut]:
        """The cuts outside tables. Blocks are read with one row standing in for a table's, which may be a million."""
        part, lines, owners = self._part, split_lines(self._part.text), dict[int, int]()
        numbers = list(range(len(lines)))
        for header, _, rows in reversed(self._tables):
            top = part.line_at(header[0])
            body = slice(top + 2, top + 2 + len(rows))
            lines[body], numbers[body] = (["| a | 1 |"], [top + 2]) if rows else ([], [])
            owners |= dict.fromkeys(range(top, top + 2 + bool(rows)), header[0])
        short, group = Part("\n".join(lines), numbers=numbers), None

        def real(offset: int) -> int:
            line = short.line_at(offset)
            return part.starts[short.number(line)] + offset - short.starts[line]

        for block in blocks(short.text, language):
            ancestors = (each for each in block.ancestry if each.kind != "header")
            above = tuple(dict.fromkeys(self._widened(real(each.start), real(each.end)) for each in ancestors))
            if (line := short.number(short.line_at(block.start))) in owners:
                self._above.setdefault(owners[line], above)
            else:
                yield self._cut_at(block, real(block.start), above, is_first=block.group != group)
            group = block.group

    def _cut_at(self, block: Block, offset: int, above: tuple[Span, ...], is_first: bool) -> _Cut:
        """The cut before a block. One inside a paragraph or code is made only when the piece has grown long."""
        line = self._part.line_at(offset)
        start, fence = self._part.starts[line], self._fences.get(line)
        if is_first:
            return _Cut(fence[0] if fence else start, above, _SIZE // (2 if block.kind == "heading" else 1))
        keeps_indent = block.kind == "code" and offset - start < _LONGEST_ANCESTOR
        return _Cut(start if keeps_indent else offset, (*above, fence) if fence else above, 3 * _SIZE)

    def _row_cuts(self) -> Iterator[_Cut]:
        for (start, _), (_, end), rows in self._tables:
            above, after = self._above.get(start, ()), max(_SIZE, 2 * (end - start))
            yield _Cut(start, above, _SIZE)
            sections = [row.span(1) for row in _SECTION_ROW.finditer(self._part.text, end, rows[-1][1] if rows else 0)]
            for row in rows[1:5000] + rows[5000::20]:  # A huge table has places enough to cut.
                place = bisect_left(sections, row)
                yield _Cut(row[0], (*above, (start, end), *sections[place - 1 : place]), after)

    def _widened(self, start: int, end: int) -> Span:
        """An ancestor's whole lines, since its "#", underline or bullet is what makes it one."""
        first, last = self._span(self._part.line_at(start))[0], self._span(self._part.line_at(end))[1]
        last = underline.end() if (underline := _UNDERLINE.match(self._part.text, last)) else last
        return (first, last) if last - first <= _LONGEST_ANCESTOR + end - start else (start, end)

    def _notes_to(self, start: int, end: int) -> list[Span]:
        """The footnotes and link definitions that a stretch refers to, and the notes of the table that it ends in."""
        part, place = self._part, bisect_right(self._tables, end - 1, key=lambda table: table.header[0])
        labels = _LABEL.findall(part.text, start, end) if self._definitions else ()
        found = {self._definitions[label] for label in map(str.lower, labels) if label in self._definitions}
        rows = self._tables[place - 1].rows if place else []
        if rows and start < rows[-1][1]:
            below = map(self._span, range(part.line_at(rows[-1][1]) + 1, len(part.starts))[:14])
            filled = (span for span in below if part.text[slice(*span)].strip())
            found.update(takewhile(lambda span: NOTE.match(part.text, *span) and span[1] - span[0] < _SIZE, filled))
        return sorted(span for span in found if not start <= span[0] < end)

    def _piece(self, above: Sequence[Span], start: int, end: int) -> Part:
        """A stretch of the text, between what it stands under and its notes."""
        part, lines, sources = self._part, list[str](), list[int]()
        for span in (*above, (start, end), *self._notes_to(start, end)):
            first, own = part.line_at(span[0]), split_lines(part.text[slice(*span)].rstrip())
            if first not in self._fences and not (lines and "|" in lines[-1] and "|" in own[0]):
                own = _unindented(own) if not lines or lines[-1].startswith("#") else own
                lines, sources = lines + [""] * bool(lines), sources + sources[-1:]
            lines += own
            sources += range(first, first + len(own))
        cells = [part.cells[source] * bool(line) for source, line in zip(sources, lines, strict=True) if part.cells]
        numbers = [self._page(start)] if part.unit == "page" else list(map(part.number, sources))
        return Part("\n".join(lines), part.unit, numbers, cells, part.sheet)


def _unindented(lines: list[str]) -> list[str]:
    """A nested item's lines moved to the margin: without the items above it, it would be read as code."""
    item = re.match(r"([ \t]+)(?:[-*+]|\d+[.)]) ", lines[0])
    return [line.removeprefix(item[1]) for line in lines] if item else lines


def _code_pieces(part: Part) -> Iterator[Part]:
    """Pieces of source code, each under the less indented lines before it: its class and its function."""
    chosen: list[tuple[int, str]] = []
    enclosing: list[tuple[int, int, str]] = []
    size, limit, blank = 0, _SIZE if len(part.text) > SMALL else SMALL, False

    def piece() -> Part:
        numbers = [number for number, _ in chosen]
        return Part("\n".join(fenced([text for _, text in chosen])), numbers=[numbers[0], *numbers, numbers[-1]])

    for number, line in enumerate(split_lines(part.text.rstrip()), 1):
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
    if node.value[0] == '"':
        yield from (Node(node.line, f'"{words}"', node.key) for words in _SENTENCES.findall(node.value[1:-1]))
        return
    naming = _record_names(node)
    for children in _batches(node.children):
        kept = [child for child in naming if not any(child is other for other in children)]
        yield Node(node.line, node.value, node.key, kept + children)


def _record_names(node: Node) -> list[Node]:
    """The values that tell which record this is: its name or title, or else its first short text."""
    texts = [child for child in node.children if child.key and child.value[0] == '"' and len(child.value) < 120]
    names = [child for child in texts if cue("name_key", None).search(key_words(child.key[1:-1]))]
    return [child for child in names[:2] or texts[:1] if not child.key.startswith('"# ')]


def _batches(children: Sequence[Node]) -> Iterator[list[Node]]:
    taken, size = list[Node](), 0
    for child in children:
        own = _written_size(child, 2 * _SIZE)
        if taken and size + own > _SIZE:
            yield taken
            taken, size = [], 0
        if own > 2 * _SIZE:
            yield from ([piece] for piece in _split(child))
        else:
            taken.append(child)
            size += own
    if taken or not children:
        yield taken


def _written_size(node: Node, enough: int) -> int:
    size = len(node.key) + len(node.value) + 6
    for child in node.children:
        if size > enough:
            break
        size += _written_size(child, enough - size)
    return size
