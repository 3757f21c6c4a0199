"""Undo a PDF's page breaks: drop what every page repeats, and join the tables and sentences that a break cuts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, pairwise, takewhile

from critic_mcp.documents.formats.grids import Row
from critic_mcp.documents.formats.pdf_lines import Line
from critic_mcp.documents.formats.pdf_tables import Table
from critic_mcp.documents.formats.values import is_data
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import RAISED

Item = Line | Table
ENDS = re.compile(rf"""[.!?。:]["”’')]*[{RAISED}˒]*$|^$""")
"""Matches the end of a sentence, and the empty text of a table."""
_AT_AN_EDGE = 2
_MOST_NOTE_LINES = 15
_MOST_BETWEEN = 4
"""The lines that may stand between the parts of one table."""


def only_lines(items: Iterable[Item]) -> list[Line]:
    return [item for item in items if isinstance(item, Line)]


def across_pages(pages: Sequence[Sequence[Item]], body_size: int) -> list[Item]:
    """The items of all pages in reading order. A page's footnotes wait for the end of the sentence that runs over."""
    furniture = _furniture(pages, body_size)
    items, waiting = list[Item](), list[Item]()
    for page in pages:
        own = _after_the_rest_of_a_table(items, [item for item in page if item not in furniture])
        end = next((at + 1 for at, item in enumerate(own) if ENDS.search(item.box.text)), 0)
        items += own[:end] + waiting + own[end:]
        waiting = _taken_footnotes(items, body_size)
    return items + waiting


def _taken_footnotes(items: list[Item], body_size: int) -> list[Item]:
    """Takes the footnotes off the end of `items`, if they interrupt a sentence."""
    notes = list(takewhile(lambda item: item.box.size < 0.93 * body_size, reversed(items[-_MOST_NOTE_LINES:])))
    above = items[-len(notes) - 1 : -len(notes)]
    if not above or ENDS.search(above[0].box.text) or not re.match(rf"[{RAISED}†‡\d]|\\\*", notes[-1].box.text):
        return []
    del items[-len(notes) :]
    return notes[::-1]


def _after_the_rest_of_a_table(before: list[Item], page: list[Item]) -> list[Item]:
    """A page's items, less the rows that go on from the page before, which are added to their table in `before`."""
    below, table = _first_table(reversed(before[-_MOST_BETWEEN:]))
    above, rest = _first_table(map(_as_rows, page[:_MOST_BETWEEN]))
    others = list(filterfalse(_says_continued, below[::-1] + above))
    if not (table and rest and _goes_on(table, rest, others)):
        return page
    table.rows[-1:] = filterfalse(_carries_a_total, table.rows[-1:] + rest.rows)  # A repeated header is dropped later.
    before[len(before) - len(below) :] = others
    return page[len(above) + 1 :]


def _first_table(items: Iterable[Item]) -> tuple[list[Line], Table | None]:
    """The lines that come before any table, and that table."""
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Table):
            return lines, item
        lines.append(item)
    return lines, None


def _as_rows(item: Item) -> Item:
    """A line with gaps as a table, since the last row of one may have a page to itself."""
    if isinstance(item, Table) or not item.is_parted:
        return item
    row = Row([each.text for each in item.stretches], item.page)
    return Table([row], [each.extent for each in item.stretches], item.box.top, item.box.bottom)


def _says_continued(line: Line) -> bool:
    return len(line.box.text) < 100 and bool(cue("table_continues", None).search(line.box.text))


def _carries_a_total(row: Row) -> bool:
    return bool(cue("carried_over", None).fullmatch(row.texts[0]))


def _goes_on(table: Table, rest: Table, between: Sequence[Line]) -> bool:
    """Whether `rest` has more rows of the table, on the next page, under the same header or under none."""
    last, first = table.rows[-1], rest.rows[0]
    if first.number != last.number + 1 or len(rest.columns) != len(table.columns):
        return False
    is_alike = first.texts == table.rows[0].texts or (first.kinds == last.kinds and _is_under(rest, table))
    # A title between them makes it another table, unless its first row has figures like the rows before.
    return is_data(first.texts, last.texts) or (is_alike and not any(_is_a_title(each, rest) for each in between))


def _is_under(rest: Table, table: Table) -> bool:
    return all(abs(own[0] - other[0]) < 5 for own, other in zip(rest.columns, table.columns, strict=True))


def _is_a_title(line: Line, table: Table) -> bool:
    """Whether a line before a table is on its page, or else is no footnote or sentence."""
    return line.page == table.rows[0].number or not re.match(rf"\W|[{RAISED}]|.*[.:]", line.box.text)


def _furniture(pages: Sequence[Sequence[Item]], body_size: int) -> set[Item]:
    """Lines at the top or bottom of several pages that are the same but for the page's number."""
    captions = {line for page in pages for line, below in pairwise(page) if _is_a_caption(line, below)}
    found: set[Item] = set()
    for (_, offset), lines in _alike_in_the_margins(pages).items():
        if len({line.page for line in lines}) >= min(3, max(2, len(pages) - 1)):
            found.update(lines[_count_kept(lines, offset is not None, captions, body_size) :])
    return found


def _alike_in_the_margins(pages: Sequence[Sequence[Item]]) -> dict[tuple[str, int | None], list[Line]]:
    alike = defaultdict(list)
    for page in pages:
        ordered = sorted(page, key=lambda item: item.box.top)
        for line in dict.fromkeys([*_in_the_margin(ordered), *_in_the_margin(ordered[::-1])]):
            for key in _likenesses(line):
                alike[key].append(line)
    return alike


def _count_kept(lines: Sequence[Line], numbered: bool, captions: set[Item], body_size: int) -> int:
    """How many of these repeated lines stay: a title or a sentence once, and a table's note on units each time."""
    text = lines[0].box.text
    if numbered:
        return len(lines) * (text.endswith(".") and text.count(" ") > 3)
    if "(" in text and len(captions.intersection(lines)) * 2 > len(lines):
        return len(lines)
    is_a_sentence = bool(ENDS.search(text)) and text.count(" ") > 2
    return lines[0].box.size > body_size * 1.15 or is_a_sentence or lines[0] in captions


def _in_the_margin(inwards: Sequence[Item]) -> list[Line]:
    """The outer lines that a gap parts from the rest, or else the outermost one unless it ends a sentence."""
    lines = only_lines(inwards[:_AT_AN_EDGE])
    for count in range(min(_AT_AN_EDGE, len(inwards) - 1), 0, -1):
        outer, inner = inwards[count - 1].box, inwards[count].box
        if lines and max(inner.top - outer.bottom, outer.top - inner.bottom) > 1.2 * lines[0].box.size:
            return only_lines(inwards[:count])
    return [line for line in only_lines(inwards[:1]) if not ENDS.search(line.box.text)]


def _is_a_caption(line: Item, below: Item) -> bool:
    return isinstance(below, Table) and 0 <= below.box.top - line.box.bottom < 1.5 * line.box.size


def _likenesses(line: Line) -> Iterator[tuple[str, int | None]]:
    """The line's text and height; then its text without each number, and how far that is from the page's number."""
    text = line.box.text
    yield f"{text} {line.box.top // 6}", None
    for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d%]|[.,]\d)", text[:200]):
        if abs(int(number[0]) - line.page) < 1000:
            yield f"{text[: number.start()]}\0{text[number.end() :]}", int(number[0]) - line.page
