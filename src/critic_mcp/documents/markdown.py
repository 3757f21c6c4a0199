"""Cut prose or Markdown into sentences, headings, table cells and lines of code, each with its exact span."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from critic_mcp.documents.inline import URL, blanked, read_inline
from critic_mcp.documents.model import Ancestor, Block, Span
from critic_mcp.documents.sentences import LONGEST, sentence_spans
from critic_mcp.documents.tables import NOTE, read_table

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
_LINE_END = re.compile(r"\r\n|\r|\n")
_BULLETS = re.compile(r"(?:[\s>]|[-*+•◦▪–] |\d{1,9}[.)] |\[[ xX]\] )*+")
_FOOTNOTE = re.compile(r"\[(\^[\w-]{1,30}|\d{1,3})\]")
_DEFINITION = re.compile(r"^ {0,3}\[(\^[\w-]{1,30}|\d{1,3}(?=\]:? [^\r\n]{0,300}http))\]:? ([^\r\n]*)", re.M)
_FRONT_MATTER = re.compile(r"---\r?\n(?:\w[\w-]*:[^\r\n]*\r?\n(?:[ \t-][^\r\n]*\r?\n)*?){1,40}---\r?\n")
_PROSE = re.compile(r"[A-ZÁ-Ú][^=;{}<>]*\w \w+ \w[^=;{}<>]*[.!?]\s*$")
_ONLY_A_LINK = re.compile(r"[(\[]?(?:\w+: ?)?(?:\[[^\]]{0,40}\]\([^\s]+\)|<?https?://\S+)[)\].]*")
_CODE_SPAN = re.compile(r"\\.|(`++)(?:[^`\r\n]|\r?\n(?=[^\W\d_])|(?!\1(?!`))`++){1,1000}+\1(?!`)|`+")
_TABLE_RULE = re.compile(r"^ {0,3}(?=[-: \t]*+\|)(?=[:| \t]*+-)[-:| \t]++(?=\r?$)", re.M)
_TABLE_ROW = re.compile(r"\r?\n([^|\r\n]*+\|[^\r\n]*+)")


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
    starts, ends = _lines(text)
    found = []
    for token in _BLOCKS.parse(text[starts[0] :]):
        if token.type == "fence" and token.map:
            first, last = token.map[0], token.map[1] - 1
            lines = len(_LINE_END.findall(token.content.removesuffix("\n"))) + bool(token.content)
            body = (starts[first + 1], ends[first + lines]) if lines else (ends[first], ends[first])
            name = re.search(r"[\w+#-]+", token.info.lower())
            found.append(Fence(starts[first], ends[last], body, name[0] if name else ""))
    return found


def code_spans(text: str) -> list[Span]:
    """Where a text has code, fenced or between backticks, in order. The spans take in the fences and backticks."""
    found: list[Span] = []
    place = 0
    for start, end, *_ in [*fences(text), (len(text), len(text))]:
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
    line = line.strip().removeprefix("|")
    if not re.search(r"[\\*`<\[~&]", line):
        return [cell.strip() for cell in line.removesuffix("|").split("|")]
    cells = re.split(r"(?<!\\)\|", line)
    return [read_inline(cell)[0] or cell.strip() for cell in (cells if cells[-1] else cells[:-1])]


def _lines(text: str) -> tuple[list[int], list[int]]:
    """Where each line starts, and where it ends."""
    breaks = list(_LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(match.end() for match in breaks)]
    return starts, [*(match.start() for match in breaks), len(text)]


def read_markdown(text: str, language: str) -> list[Block]:
    return _Reader(text, language).read()


class _Reader:
    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._starts, self._ends = _lines(text)
        self._env: dict[str, Any] = {}
        self._footnotes = {match[1]: match[2] for match in _DEFINITION.finditer(text)}
        self._found: list[Block] = []
        self._taken: set[int] = set()
        self._headings: dict[int, Ancestor] = {}
        """The heading in force at each level."""
        self._leads: list[Ancestor | None] = []
        self._item = -1
        """The paragraph that ended the last list, which introduces nothing."""

    def read(self) -> list[Block]:
        tokens = _BLOCKS.parse(self._text[self._starts[0] :], self._env)
        references = self._env.get("references", {})
        for reference in references.values():
            self._taken.update(range(*reference["map"]))
        # Footnotes are read apart from links, so that their marks do not become words of the sentence.
        self._env["references"] = {label: link for label, link in references.items() if label[0] != "^"}
        if front := _FRONT_MATTER.match(self._text, self._starts[0], 5000):
            self._code(range(front[0].count("\n")))
        for place, token in enumerate(tokens):
            if token.type in ("bullet_list_open", "ordered_list_open"):
                last = self._found[-1] if self._found else None
                opens = last and (self._leads or (last.text[-1:] not in ".!?" and self._found[-1].group != self._item))
                leads = last and last.kind == "sentence" and (last.text.endswith(":") or opens)
                self._leads.append(Ancestor("lead", last.start, last.end, last.text) if last and leads else None)
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                self._leads.pop()
                self._item = self._found[-1].group if self._found else -1
            elif token.map and token.map[0] not in self._taken:
                self._block(token, tokens, place, range(*token.map))
        # The parser gives up on very deep nesting. What it dropped is still text.
        for line in range(len(self._starts)):
            if line not in self._taken:
                self._prose(range(line, line + 1))
        return sorted(self._found, key=lambda block: block.start)

    def _block(self, token: Token, tokens: list[Token], place: int, lines: range) -> None:
        if token.type == "heading_open":
            self._taken.update(lines)
            content = tokens[place + 1].content
            if len(content) > LONGEST or "\n" in content:
                self._prose(lines)
            elif span := self._find(content, self._starts[lines[0]], self._ends[lines[0]]):
                words, links = read_inline(content, self._env)
                level = int(token.tag[1])
                self._headings = {above: line for above, line in self._headings.items() if above < level}
                self._found.append(Block("heading", *span, words, lines[0], self._ancestry(), links))
                self._headings[level] = Ancestor("heading", *span, words)
        elif token.type == "table_open":
            self._table(tokens, place, lines)
        elif token.type == "paragraph_open" or (token.type == "code_block" and _PROSE.match(token.content[:LONGEST])):
            self._prose(lines)
        elif token.type in ("fence", "code_block"):
            self._code(lines)

    def _prose(self, lines: range) -> None:
        self._taken.update(lines)
        start, end = self._starts[lines[0]], self._ends[lines[-1]]
        if _DEFINITION.match(self._text[start : start + 400]):
            return
        bullets = _BULLETS.match(self._text, start, end)
        start = bullets.end() if bullets else start
        block = blanked(self._text[start:end])
        lead: tuple[Ancestor, ...] = ()
        if (
            self._found
            and not self._leads
            and self._text[self._starts[lines[0]] : start].strip(" >") in ("•", "◦", "▪")
        ):
            above = self._found[-1]
            earlier = tuple(line for line in above.ancestry if line.kind == "lead")
            lead = (Ancestor("lead", above.start, above.end, above.text),) if above.text.endswith(":") else earlier
        for first, last in sentence_spans(block, self._language):
            # In plain text, a list is the lines after a colon, with bullets that Markdown does not know or with none.
            starts_line = first > 0 and block[max(0, first - 20) : first].rstrip(" \t>")[-1:] in "\r\n"
            if starts_line and self._found and (above := self._found[-1]).text.endswith(":"):
                lead = (Ancestor("lead", above.start, above.end, above.text),)
            if starts_line and (bullet := _BULLETS.match(block, first, last - 1)):
                first = bullet.end()
            raw = block[first:last]
            words, links = read_inline(raw, self._env)
            for label in _FOOTNOTE.findall(raw):
                links = tuple(dict.fromkeys((*links, *URL.findall(self._footnotes.get(label, "")))))
            if links and first and self._found and _ONLY_A_LINK.fullmatch(raw):
                self._found[-1] = replace(self._found[-1], links=self._found[-1].links + links)
            else:
                span = start + first, start + last
                self._found.append(Block("sentence", *span, words, lines[0], self._ancestry() + lead, links))

    def _code(self, lines: range) -> None:
        self._taken.update(lines)
        for line in lines:
            for start in range(self._starts[line], self._ends[line], LONGEST):
                raw = self._text[start : min(start + LONGEST, self._ends[line])]
                words = raw.strip()
                if re.search(r"\w", words) and not words.startswith(("```", "~~~")):
                    first = start + raw.index(words)
                    self._found.append(Block("code", first, first + len(words), words, lines[0], self._ancestry()))

    def _table(self, tokens: list[Token], place: int, lines: range) -> None:
        every_row = list(self._rows(tokens, place))
        rows = [(line, cells) for line, cells in every_row if any(cells[1:]) or line == lines[0]]
        if len(rows) < 2 or len(rows[0][1]) < 2:
            return
        body = self._text[self._starts[lines[0]] : self._ends[rows[-1][0]]]
        notes = {f"[{label}]": note for label, note in self._footnotes.items() if label[0] == "^"}
        for line in range(rows[-1][0] + 1, min(rows[-1][0] + 14, len(self._starts))):
            written = self._text[self._starts[line] : self._ends[line]]
            note = NOTE.match(written)
            if note and note[1].replace("\\", "") in body:
                notes[note[1].replace("\\", "")] = note[2]
                self._taken.add(line)
            elif written.strip():
                break
        self._taken.update({lines[0] + 1, *(line for line, _ in rows)})
        grid = [[self._text[slice(*span)] if span else "" for span in cells] for _, cells in rows]
        row_spans = tuple((self._starts[line], self._ends[line]) for line, _ in rows)
        header = Ancestor("header", *row_spans[0], self._text[slice(*row_spans[0])])
        ancestry = (*self._ancestry(), *self._captions(lines[0]), header)
        sections = self._sections(every_row[1:], last=rows[-1][0])
        for cell, sentence in read_table(grid, row_spans, notes, self._language):
            row, column = cell.row, cell.column
            line, spans = rows[row]
            if span := spans[column]:
                links = read_inline(" ".join((grid[row][column], grid[row][0], grid[0][column]))[:2000], self._env)[1]
                self._found.append(Block("cell", *span, sentence, line, ancestry + sections[line], links, cell))

    def _sections(self, rows: list[tuple[int, list[Span | None]]], last: int) -> dict[int, tuple[Ancestor, ...]]:
        """For each row, the row above it that has only a label, such as "Assets", if there is one."""
        found: dict[int, tuple[Ancestor, ...]] = {}
        section: tuple[Ancestor, ...] = ()
        for line, (label, *values) in rows:
            if label and not any(values) and line < last:
                section = (Ancestor("caption", *label, read_inline(self._text[slice(*label)])[0]),)
                self._taken.add(line)
            found[line] = section
        return found

    def _ancestry(self) -> tuple[Ancestor, ...]:
        return (*self._headings.values(), *filter(None, self._leads[-3:]))

    def _captions(self, table_line: int) -> list[Ancestor]:
        """Up to two paragraphs of one short sentence each, just above a table: its title and its note on units."""
        found: list[Ancestor] = []
        for place in range(len(self._found) - 1, max(-1, len(self._found) - 3), -1):
            block = self._found[place]
            alone = place == 0 or self._found[place - 1].group != block.group or len(found) == 0
            if block.kind != "sentence" or not alone or len(block.text) > 160 or table_line - block.group > 5:
                break
            if block.text.endswith(".") and len(block.text.split()) > 10:
                break
            found.insert(0, Ancestor("caption", block.start, block.end, block.text))
        return found

    def _rows(self, tokens: list[Token], place: int) -> Iterator[tuple[int, list[Span | None]]]:
        line = cursor = 0
        cells: list[Span | None] = []
        while (token := tokens[place := place + 1]).type != "table_close":
            if token.type == "tr_open" and token.map:
                line, cursor, cells = token.map[0], self._starts[token.map[0]], []
            elif token.type == "inline":
                cells.append(self._find(token.content.replace("|", "\\|")[:LONGEST], cursor, self._ends[line]))
                cursor = cells[-1][1] if cells[-1] else cursor
            elif token.type == "tr_close":
                yield line, cells

    def _find(self, content: str, start: int, end: int) -> Span | None:
        place = self._text.find(content, start, end) if content else -1
        return None if place < 0 else (place, place + len(content))
