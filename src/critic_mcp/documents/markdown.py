"""Find the code and tables in Markdown, and cut it into sentences, headings, cells and lines of code, with spans."""

import re
from bisect import bisect_right
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import filterfalse, pairwise, takewhile
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from critic_mcp.documents.formats.document import LINE_END
from critic_mcp.documents.inline import URL, blanked, read_inline
from critic_mcp.documents.model import Ancestor, Block, Span
from critic_mcp.documents.sentences import LONGEST, sentence_spans
from critic_mcp.documents.tables import LONGEST_LABEL, NOTE, read_table
from critic_mcp.languages.cues import cue

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
_BULLETS = re.compile(r"(?:[\s>]|[-*+•◦▪–] |\d{1,9}[.)] |\[[ xX]\] |[☐☒☑]|\[\^[\w-]{1,30}\]:|[¹²³⁴-⁹⁰]+ )*+")
_UNTICKED = re.compile(r"(?:^(?![^\r\n]*[☒☑])[^\r\n☐]*+)?☐[^\r\n☒☑]*(?:\r?\n(?:  |[a-z])[^\r\n☒☑]*)*", re.M)
"""A line whose boxes are all empty, or else an empty box's option, with the lines that it wraps onto."""
_FOOTNOTE = re.compile(r"\[(?:\^[\w-]{1,30}|\d{1,3})\]")
_DEFINITION = re.compile(r"^ {0,3}\[(\^[\w-]{1,30}|\d{1,3}(?=\]:? [^\r\n]{0,300}http))\]:? ([^\r\n]*)", re.M)
_FOOTNOTE_LABEL = re.compile(r"^ {0,3}\[\^[\w-]{1,30}\]:", re.M)
_FRONT_MATTER = re.compile(r"---\r?\n(?:\w[\w-]*:[^\r\n]*\r?\n(?:[ \t-][^\r\n]*\r?\n)*?){1,40}---\r?\n")
_PROSE = re.compile(r"[A-ZÁ-Ú][^=;{}<>]*\w \w+ \w[^=;{}<>]*[.!?]\s*$")
_ONLY_A_LINK = re.compile(r"[(\[]?(?:\w+: ?)?(?:\[[^\]]{0,40}(?<![.!?])\]\([^\s]+\)|<?https?://\S+)[)\].]*")
_CODE_SPAN = re.compile(r"\\.|(`++)(?:[^`\r\n]|\r?\n(?=[^\W\d_])|(?!\1(?!`))`++){1,1000}+\1(?!`)|`+")
_TABLE_RULE = re.compile(r"^ {0,3}(?=[-: \t]*+\|)(?=[:| \t]*+-)[-:| \t]++(?=\r?$)", re.M)
_TABLE_ROW = re.compile(r"\r?\n([^|\r\n]*+\|[^\r\n]*+)")
_CELL_MARKUP = re.compile(r"[\\*`<\[~&]")
_TABLE_EDGE = re.compile(r"[\s>]*\|?")
_TABLE_CELL = re.compile(r"\s*+(?!$)((?:\s*+(?:\\\||[^|\s]))*+)\s*(?:\||$)")


class Fence(NamedTuple):
    """A fenced block of code. `start` and `end` take in the lines of both fences."""

    start: int
    end: int
    body: Span
    language: str
    """The first word after the opening fence, in lower case."""


class PipeTable(NamedTuple):
    header: Span
    rule: Span
    rows: list[Span]


def fences(text: str) -> list[Fence]:
    """Each fenced block of code, also inside lists and quotes. One that is never closed runs to its container's end."""
    if "```" not in text and "~~~" not in text:
        return []
    starts, ends = _line_edges(text)
    found = []
    for token in _BLOCKS.parse(text[starts[0] :]):
        if token.type == "fence" and token.map:
            first, last = token.map[0], token.map[1] - 1
            lines = len(LINE_END.findall(token.content.removesuffix("\n"))) + bool(token.content)
            body = (starts[first + 1], ends[first + lines]) if lines else (ends[first], ends[first])
            name = re.search(r"[\w+#-]+", token.info.lower())
            found.append(Fence(starts[first], ends[last], body, name[0] if name else ""))
    return found


def code_spans(text: str) -> list[Span]:
    """Where a text has code, fenced or between backticks, in order. The spans take in the fences and backticks."""
    found: list[Span] = []
    place = 0
    for start, end in [*(fence[:2] for fence in fences(text)), (len(text), len(text))]:
        found += [match.span() for match in _CODE_SPAN.finditer(text, place, start) if match[1]]
        found.append((start, end))
        place = end
    return found[:-1]


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """The text with `change` applied to each stretch that is not code."""
    edges = [0, *(edge for span in code_spans(text) for edge in span), len(text)]
    pieces = (text[start:end] for start, end in pairwise(edges))
    return "".join(piece if place % 2 else change(piece) for place, piece in enumerate(pieces))


def pipe_tables(text: str) -> Iterator[PipeTable]:
    """The lines of each table outside code and containers, found fast enough for a million rows."""
    code, end = fences(text), 0
    for rule in _TABLE_RULE.finditer(text):
        top = text.rfind("\n", 0, max(0, rule.start() - 1)) + 1
        header, above = text[top : rule.start()].rstrip("\r\n"), bisect_right(code, top, key=lambda fence: fence.start)
        if top < end or "|" not in header or (above and top < code[above - 1].end):
            continue
        rows, end = [], rule.end()
        while row := _TABLE_ROW.match(text, end):
            rows.append(row.span(1))
            end = row.end()
        yield PipeTable((top, top + len(header)), rule.span(), rows)


def row_cells(line: str) -> list[str]:
    """The words of each cell in a table's line, without escapes or inline markup."""
    if not _CELL_MARKUP.search(line):
        return list(map(str.strip, line.strip().removeprefix("|").removesuffix("|").split("|")))
    cells = (line[start:end] for start, end in cell_spans(line, 0, len(line)))
    return [read_inline(cell)[0] or cell for cell in cells]


def cell_spans(text: str, start: int, end: int) -> list[Span]:
    """Where the words of each cell in a table's line are. An empty cell has an empty span."""
    edge = _TABLE_EDGE.match(text, start, end)
    return [cell.span(1) for cell in _TABLE_CELL.finditer(text, edge.end() if edge else start, end)]


def _has_words(cells: list[Span]) -> bool:
    return any(start < end for start, end in cells)


def _line_edges(text: str) -> tuple[list[int], list[int]]:
    """Where each line starts, and where it ends."""
    breaks = list(LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(match.end() for match in breaks)]
    return starts, [*(match.start() for match in breaks), len(text)]


def read_markdown(text: str, language: str) -> list[Block]:
    """Every sentence, heading, table cell and line of code in a text, in reading order."""
    return _Reader(text, language).read()


class _Reader:
    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._starts, self._ends = _line_edges(text)
        self._env: dict[str, Any] = {}
        self._footnotes = {f"[{match[1]}]": match[2] for match in _DEFINITION.finditer(text)}
        self._found: list[Block] = []
        self._taken: set[int] = set()
        self._headings: dict[int, Ancestor] = {}
        """The heading in force at each level."""
        self._leads: list[Ancestor | None] = []
        """For each list or quote that is open, the sentence that introduces it."""
        self._item = -1
        """The paragraph that ended the last list or quote, which introduces nothing."""

    def read(self) -> list[Block]:
        # The parser knows no footnotes. As list items they keep their later paragraphs, and are not taken for links.
        tokens = _BLOCKS.parse(_FOOTNOTE_LABEL.sub("+ x", self._text[self._starts[0] :]), self._env)
        for reference in self._env.get("references", {}).values():
            self._taken.update(range(*reference["map"]))
        if front := _FRONT_MATTER.match(self._text, self._starts[0], 5000):
            self._code(range(front[0].count("\n")))
        for token, following in pairwise([*tokens, *tokens[-1:]]):
            if token.tag in ("ul", "ol", "blockquote"):
                self._container(token)
            elif token.map and token.map[0] not in self._taken:
                self._block(token, following.content, range(*token.map))
        # The parser gives up on very deep nesting. What it dropped is still text.
        self._untaken(range(len(self._starts)))
        return sorted(self._found, key=lambda block: block.start)

    def _untaken(self, lines: range) -> None:
        """Read as prose each of these lines that nothing has read."""
        for line in filterfalse(self._taken.__contains__, lines):
            self._sentences(*self._span(line), line, ())
        self._taken.update(lines)

    def _span(self, line: int) -> Span:
        return self._starts[line], self._ends[line]

    def _ancestry(self) -> tuple[Ancestor, ...]:
        return (*self._headings.values(), *filter(None, self._leads[-3:]))

    def _container(self, token: Token) -> None:
        if token.map:
            is_footnote = _FOOTNOTE_LABEL.match(self._text, self._starts[token.map[0]])
            self._leads.append(None if is_footnote else self._lead_in(token.tag))
        else:
            self._leads.pop()
            self._item = self._found[-1].group if self._found else -1

    def _lead_in(self, tag: str) -> Ancestor | None:
        """The last sentence, if it introduces the paragraph, quote or list that opens with this tag."""
        if not self._found or (last := self._found[-1]).kind != "sentence":
            return None
        leads = last.text.endswith((":", "："))
        if tag != "p" and last.group != self._item:
            leads |= last.text[-1:] not in ".!?" or bool(cue("announcing", self._language).search(last.text))
        if tag == "blockquote":
            leads |= bool(cue("hearsay|denial", self._language).search(last.text))
        is_nested = tag in ("ul", "ol") and self._leads
        return Ancestor("lead", last.start, last.end, last.text) if leads or is_nested else None

    def _block(self, token: Token, content: str, lines: range) -> None:
        """`content` is the next token's, which for a heading is its words."""
        start = self._text.find(content, *self._span(lines[0])) if token.type == "heading_open" else -1
        if start >= 0 and 0 < len(content) <= LONGEST:
            self._taken.update(lines)
            self._heading(int(token.tag[1]), (start, start + len(content)), lines[0])
        elif token.type == "table_open":
            self._table(lines)
            self._untaken(lines)
        elif token.type == "fence" or (token.type == "code_block" and not _PROSE.match(token.content[:LONGEST])):
            self._code(lines)
        elif token.type in ("paragraph_open", "heading_open", "code_block"):
            self._taken.update(lines)
            self._sentences(self._starts[lines[0]], self._ends[lines[-1]], lines[0], self._paragraph_lead(lines[0]))

    def _heading(self, level: int, span: Span, line: int) -> None:
        words, links = read_inline(self._text[slice(*span)], self._env)
        self._headings = {above: heading for above, heading in self._headings.items() if above < level}
        self._found.append(Block("heading", *span, words, line, self._ancestry(), links))
        self._headings[level] = Ancestor("heading", *span, words)

    def _paragraph_lead(self, line: int) -> tuple[Ancestor, ...]:
        """The lead-in of a paragraph outside lists and quotes. Bullets that Markdown does not know share one."""
        if self._leads or not self._found:
            return ()
        if self._found[-1].group != self._item and (lead := self._lead_in("p")):
            return (lead,)
        is_item = self._text[slice(*self._span(line))].lstrip().startswith(("•", "◦", "▪"))
        return tuple(above for above in self._found[-1].ancestry if is_item and above.kind == "lead")

    def _sentences(self, start: int, end: int, group: int, lead: tuple[Ancestor, ...]) -> None:
        prose = blanked(self._text[start:end])
        unticked = _unticked(prose)
        for number, (first, last) in enumerate(_item_spans(prose, self._language)):
            # In plain text, a list is the lines after a colon, with bullets that Markdown does not know or with none.
            if number and "\n" in prose[self._found[-1].end - start : first] and (above := self._lead_in("p")):
                lead = (above,)
            raw = prose[first:last]
            words, links = self._inline(raw)
            if number and links and _ONLY_A_LINK.fullmatch(raw):
                self._found[-1] = replace(self._found[-1], end=start + last, links=self._found[-1].links + links)
            else:
                block = Block("sentence", start + first, start + last, words, group, self._ancestry() + lead, links)
                self._found.append(replace(block, asserted=False) if first in unticked else block)

    def _inline(self, raw: str) -> tuple[str, tuple[str, ...]]:
        """A sentence's words, and its links with those of its footnotes."""
        words, links = read_inline(raw, self._env)
        notes = " ".join(self._footnotes.get(mark, "") for mark in _FOOTNOTE.findall(raw))
        return words, tuple(dict.fromkeys((*links, *URL.findall(notes))))

    def _code(self, lines: range) -> None:
        self._taken.update(lines)
        for line in lines:
            for start in range(*self._span(line), LONGEST):
                raw = self._text[start : min(start + LONGEST, self._ends[line])]
                words = raw.strip()
                if re.search(r"\w", words) and not words.startswith(("```", "~~~")):
                    first = start + raw.index(words)
                    self._found.append(Block("code", first, first + len(words), words, lines[0], self._ancestry()))

    def _table(self, lines: range) -> None:
        """Read a table down to its last row that has a value. A row with only a label heads a section."""
        spans = {line: cell_spans(self._text, *self._span(line)) for line in lines if line != lines[0] + 1}
        width = len(spans[lines[0]])
        rows = [line for line, cells in spans.items() if line == lines[0] or _has_words(cells[1:width])]
        if len(rows) < 2:
            return
        grid = [self._texts(spans[line], width) for line in rows]
        header = Ancestor("header", *self._span(lines[0]), self._text[slice(*self._span(lines[0]))])
        ancestry = (*self._ancestry(), *self._captions(lines[0]), header)
        cells = defaultdict(list)
        for cell, words in read_table(grid, tuple(map(self._span, rows)), self._notes(rows[-1]), self._language):
            start, raw = spans[rows[cell.row]][cell.column][0], grid[cell.row][cell.column]
            links = read_inline(f"{raw} {grid[cell.row][0]} {grid[0][cell.column]}", self._env)[1]
            cells[rows[cell.row]].append(Block("cell", start, start + len(raw), words, rows[cell.row], (), links, cell))
        self._taken.update(range(lines[0], rows[-1] + 1))
        self._overflow(spans[lines[0]], lines[0], labels=width, width=width)
        section: tuple[Ancestor, ...] = ()
        for line in range(lines[0] + 2, rows[-1] + 1):
            self._found += (replace(block, ancestry=ancestry + section) for block in cells[line])
            section = section if cells[line] else self._row_label(spans[line], line) or section
            self._overflow(spans[line], line, labels=1, width=width)

    def _texts(self, cells: list[Span], width: int) -> list[str]:
        return ([self._text[start : min(end, start + LONGEST)] for start, end in cells] + [""] * width)[:width]

    def _row_label(self, cells: list[Span], line: int) -> tuple[Ancestor, ...]:
        """Read the label of a row that states no value. Returns it if it stands alone, as "Assets" does."""
        if not _has_words(cells[:1]) or cells[0][1] - cells[0][0] > LONGEST_LABEL:
            return ()
        words = read_inline(self._text[slice(*cells[0])])[0]
        self._found.append(Block("heading", *cells[0], words, line, self._ancestry()))
        return () if _has_words(cells[1:]) else (Ancestor("caption", *cells[0], words),)

    def _overflow(self, cells: list[Span], line: int, labels: int, width: int) -> None:
        """Read as prose what no cell's sentence holds: a long label, a long value's end, cells past the last column."""
        for column, (start, end) in enumerate(cells):
            if column >= width or (column < labels and end - start > LONGEST_LABEL):
                self._sentences(start, end, line, ())
            elif end - start > LONGEST:
                self._sentences(start + LONGEST, end, line, ())

    def _notes(self, last_row: int) -> Mapping[str, str]:
        """The words of each footnote that a table may refer to, by its mark."""
        below = (self._text[slice(*self._span(line))] for line in range(len(self._starts))[last_row + 1 :][:13])
        notes = filter(None, takewhile(bool, map(NOTE.match, filter(str.strip, below))))
        return ChainMap({note[1].replace("\\", ""): note[2] for note in notes}, self._footnotes)

    def _captions(self, table_line: int) -> list[Ancestor]:
        """Up to two paragraphs of one short sentence each, just above a table: its title and its note on units."""
        found: list[Ancestor] = []
        near = self._found[-3:]
        for block in reversed(near[-2:]):
            shares_a_paragraph = found and len(near) == 3 and near[0].group == block.group
            if shares_a_paragraph or not _may_be_a_caption(block) or table_line - block.group > 5:
                break
            found.insert(0, Ancestor("caption", block.start, block.end, block.text))
        return found


def _may_be_a_caption(block: Block) -> bool:
    is_prose = len(block.text) > 160 or (block.text.endswith(".") and len(block.text.split()) > 10)
    return block.kind == "sentence" and not is_prose


def _unticked(prose: str) -> set[int]:
    """The offsets of what stands beside an empty box."""
    return {place for box in _UNTICKED.finditer(prose) for place in range(*box.span())} if "☐" in prose else set()


def _item_spans(prose: str, language: str) -> Iterator[Span]:
    """The sentences of a paragraph, without the bullet, number, box or footnote label that opens a line."""
    opening = _BULLETS.match(prose)
    skip = opening.end() if opening else 0
    for first, last in sentence_spans(prose[skip:], language):
        starts_line = prose[max(0, skip + first - 20) : skip + first].rstrip(" \t>")[-1:] in "\r\n"
        bullet = _BULLETS.match(prose, skip + first, skip + last - 1) if starts_line else None
        yield bullet.end() if bullet else skip + first, skip + last
