"""Read a table's cells as sentences, each with its row, column and footnote."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.model import Cell, Span, Table
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.phrases import say

LONGEST_LABEL = 120
_MARK = r"(?:\\?\*){1,3}|[†‡§]+|[¹²³⁴⁵⁶⁷⁸⁹]+|<sup>\w{1,2}</sup>|\[\^[\w-]{1,30}\]"
NOTE = re.compile(rf"\s{{0,3}}({_MARK}|\(\d\)):?\s*(\S.*)")
_TRAILING_MARK = re.compile(rf"\s?({_MARK}|\(\d\))(?=\s|/|$)")
_TICK = re.compile("✓|✔\ufe0f?|✅|☒|☑\ufe0f?")
_CROSS = re.compile("✗|✘|✖\ufe0f?|❌|☐")
_BLANK = re.compile(r"[-–—?\s]*|n/?a", re.I)


def read_table(
    grid: list[list[str]], row_spans: tuple[Span, ...], notes: Mapping[str, str], language: str
) -> Iterator[tuple[Cell, str]]:
    """Each filled cell of a grid of raw Markdown, whose first row and first column are labels."""
    read = [[_with_notes(raw, notes) for raw in row] for row in grid]
    words = [[text for text, _ in row] for row in read]
    table = Table(tuple(map(tuple, words)), row_spans)
    by_column = _subjects_head_columns(words)
    for row, column in product(range(1, len(grid)), range(1, len(grid[0]))):
        if not _BLANK.fullmatch(words[row][column]):
            cell = _cell_at(table, row, column, by_column)
            yield cell, _cell_sentence(cell, read[row][column][1] + read[row][0][1] + read[0][column][1], language)


def _cell_at(table: Table, row: int, column: int, by_column: bool) -> Cell:
    label, header = table.rows[row][0][:LONGEST_LABEL], table.rows[0][column][:LONGEST_LABEL]
    subject, attribute = (header, label) if by_column else (label, header)
    if not header or (len(table.rows[0]) <= 3 and cue("column_of_values", None).fullmatch(header)):
        subject, attribute = "", label
    return Cell(table, row, column, subject, attribute, table.rows[row][column])


def _cell_sentence(cell: Cell, footnotes: list[str], language: str) -> str:
    words = say(language, _form(cell.value), subject=cell.subject, attribute=cell.attribute, value=cell.value)
    return words.lstrip(" :") + (f" ({'; '.join(dict.fromkeys(footnotes))})." if footnotes else ".")


def _with_notes(raw: str, notes: Mapping[str, str]) -> tuple[str, list[str]]:
    """A cell's words without its footnote marks, and the words of those footnotes."""
    found = []

    def take(match: re.Match[str]) -> str:
        mark = match[1].replace("\\", "")
        if mark not in notes or (mark[0] == "*" and raw.startswith(mark)):
            return match[0]
        found.append(read_inline(notes[mark][:300])[0].rstrip(".*"))
        return ""

    return read_inline(_TRAILING_MARK.sub(take, raw) if notes else raw)[0], found


def _subjects_head_columns(words: list[list[str]]) -> bool:
    """Whether each column is one thing. An attribute's values look alike, as prices do, and a thing's do not."""
    shapes = [[_shape(value) for value in row[1:]] for row in words[1:]]
    across, down = _variety(shapes), _variety([list(column) for column in zip(*shapes, strict=False)])
    if len(shapes) > 1 and len(shapes[0]) > 1 and across != down:
        return across < down
    return not words[0][0] or bool(compiled(r"<column_of_attributes>\w*", None).fullmatch(words[0][0]))


def _form(value: str) -> str:
    """The phrase that makes a sentence of a cell."""
    for form, sign in (("cell_yes", _TICK), ("cell_no", _CROSS)):
        if sign.fullmatch(value) or cue(form, None).fullmatch(value.rstrip(".")):
            return form
    return "cell"


def _shape(value: str) -> str:
    if _form(value) != "cell":
        return "yes or no"
    return re.sub(r"[\d.,\s]+", "0", value.lower())[:4] if re.search(r"\d", value) else "words"


def _variety(lines: list[list[str]]) -> float:
    return sum((len(set(line)) - 1) / max(1, len(line) - 1) for line in lines) / len(lines)
