"""Join a PDF's lines into headings and whole sentences, across pages and without what every page repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from critic_mcp.documents.formats.grids import write_table
from critic_mcp.documents.formats.pdf_lines import Line, Word
from critic_mcp.documents.formats.pdf_tables import Table
from critic_mcp.documents.formats.values import is_data
from critic_mcp.documents.formats.writing import Markdown
from critic_mcp.languages.detection import FUNCTION_WORDS

_Item = Line | Table
_ENDS = re.compile(r"""[.!?。:]["”’')]*[⁰¹²³⁴-⁹˒]*$""")
_SENTENCE_END = re.compile(r"""(?<=\w\w)[.!?]["”’')]*[⁰¹²³⁴-⁹˒]* (?=[A-ZÀ-Þ])""")
_BULLET = re.compile(r"[•◦▪■●‣\uf0b7\uf0a7\ufffd]|(?:[-–]|\\\*|\(?\d{1,2}[.)]|\([a-z]\)) |[⁰¹²³⁴-⁹]")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_JOINING = frozenset().union(*FUNCTION_WORDS.values())
_AT_AN_EDGE = 2


def write_pages(out: Markdown, pages: Sequence[Sequence[_Item]]) -> None:
    lines = [item for page in pages for item in page if isinstance(item, Line)]
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[round(line.box.size)] += len(line.box.text)
    body = sizes.most_common(1)[0][0] if sizes else 0
    headings = sorted((size for size in sizes if size > body * 1.15), reverse=True)
    furniture = _furniture(pages, body)
    vocabulary = {word.lower() for line in lines for word in _WORD.findall(line.box.text)}
    for group in _Grouper(lines).groups([item for page in pages for item in page if item not in furniture]):
        if isinstance(group, Table):
            write_table(out, group.rows, group.pages)
            continue
        for page, words in _by_page(group, vocabulary):
            if round(group[0].box.size) in headings and len(words) < 200 and words[-1] != ".":
                out.heading(headings.index(round(group[0].box.size)) + 1, words, page)
            else:
                out.paragraph(re.sub("^\ufffd ", "• ", words), page)


def _furniture(pages: Sequence[Sequence[_Item]], body_size: int) -> set[_Item]:
    """Lines at the top or bottom of several pages that are the same but for the page's number."""
    seen: dict[tuple[str, int | None], list[Line]] = {}
    captions = set()
    for page in pages:
        captions |= {line for line, below in pairwise(page) if isinstance(below, Table) and _is_just_above(line, below)}
        ordered = sorted(page, key=lambda item: _extent(item)[0])
        for line in dict.fromkeys([*_in_the_margin(ordered), *_in_the_margin(ordered[::-1])]):
            for key in _likenesses(line):
                seen.setdefault(key, []).append(line)
    found: set[_Item] = set()
    for (_, offset), lines in seen.items():
        first = lines[0].box
        if len({line.page for line in lines}) < min(3, max(2, len(pages) - 1)):
            continue
        if offset is None:  # A title or a sentence still counts, once.
            says_something = first.size > body_size * 1.15 or (_ENDS.search(first.text) and first.text.count(" ") > 2)
            if sum(line in captions for line in lines) * 2 <= len(lines) or "(" not in first.text:
                found.update(lines[bool(says_something or lines[0] in captions) :])
        elif not (first.text.endswith(".") and first.text.count(" ") > 3):
            found.update(lines)
    return found


def _extent(item: _Item) -> tuple[float, float]:
    return (item.top, item.bottom) if isinstance(item, Table) else (item.box.top, item.box.bottom)


def _in_the_margin(inwards: Sequence[_Item]) -> list[Line]:
    """The outer lines that a gap parts from the rest, or else the outermost one unless it ends a sentence."""
    lines = [line for line in inwards[:_AT_AN_EDGE] if isinstance(line, Line)]
    for count in range(min(_AT_AN_EDGE, len(inwards) - 1), 0, -1):
        (top, bottom), (next_top, next_bottom) = _extent(inwards[count - 1]), _extent(inwards[count])
        if lines and max(next_top - bottom, top - next_bottom) > 1.2 * lines[0].box.size:
            return [line for line in lines if line in inwards[:count]]
    return [line for line in lines if line is inwards[0] and not _ENDS.search(line.box.text)]


def _is_just_above(line: _Item, table: Table) -> bool:
    return isinstance(line, Line) and 0 <= table.top - line.box.bottom < 1.5 * line.box.size


def _likenesses(line: Line) -> Iterator[tuple[str, int | None]]:
    text = line.box.text
    yield f"{text} {line.box.top // 6}", None
    for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d%]|[.,]\d)", text[:200]):
        if abs(int(number[0]) - line.page) < 1000:
            yield f"{text[: number.start()]}\0{text[number.end() :]}", int(number[0]) - line.page


class _Grouper:
    def __init__(self, lines: Sequence[Line]) -> None:
        steps = [
            (below.box.top - line.box.top) / line.box.size for line, below in pairwise(lines) if _runs_on(line, below)
        ]
        self._leading = median([step for step in steps if 0.8 < step < 2.6] or [1.3])
        self._margins: dict[tuple[int, int], float] = {}
        """How far the lines reach that start at about one place on a page."""
        for line in lines:
            self._margins[self._column(line)] = max(
                self._margins.get(self._column(line), line.box.right), line.box.right
            )

    @staticmethod
    def _column(line: Line) -> tuple[int, int]:
        return line.page, int(line.box.left // 150)

    def groups(self, items: Sequence[_Item]) -> list[list[Line] | Table]:
        found: list[list[Line] | Table] = []
        for item in items:
            last = found[-1] if found else None
            if isinstance(item, Line):
                if isinstance(last, list) and self._continues(last[-1], item):
                    last.append(item)
                else:
                    found.append([item])
            elif not (isinstance(last, Table) and _joined(last, item)):
                found.append(item)
        return found

    def _continues(self, line: Line, below: Line) -> bool:
        box, next_box = line.box, below.box
        if abs(box.size - next_box.size) > (0.15 if _runs_on(line, below) else 0.08) * box.size:
            return False
        if _BULLET.match(next_box.text) and box.text.rpartition(" ")[2] not in _JOINING:
            return False
        step = (next_box.top - box.top) / box.size
        if line.page != below.page or step < 0:  # A new page or column.
            return _runs_on(line, below) or (self._is_full(line, next_box) and not _ENDS.search(box.text))
        if step > 1.3 * self._leading:
            return _runs_on(line, below) and step < 2.6
        return _runs_on(line, below) or self._is_full(line, next_box)

    def _is_full(self, line: Line, below: Word) -> bool:
        """Whether the next word had no room on this line."""
        needed = (len(below.text.partition(" ")[0]) + 1) * (below.right - below.left) / len(below.text)
        is_prose = len(line.stretches) < 3 and line.box.text.count(" ") > 3
        return is_prose and line.box.right + needed + line.box.size > self._margins[self._column(line)]


def _runs_on(line: Line, below: Line) -> bool:
    text = line.box.text
    unfinished = text[-1] in ",;-" or text.rpartition(" ")[2] in _JOINING
    return unfinished or (below.box.text[0].islower() and not _ENDS.search(text))


def _joined(table: Table, rest: Table) -> bool:
    """Adds the rows of a table that goes on from the page before, under the same header or under none."""
    if rest.pages[0] != table.pages[-1] + 1 or len(rest.columns) != len(table.columns):
        return False
    own, theirs = ([[box.content.words for box in row] for row in each.rows] for each in (table, rest))
    repeated = next((count for count, row in enumerate(theirs) if own[count : count + 1] != [row]), len(theirs))
    if not repeated and not is_data(theirs[0], own[-1]):
        return False
    table.rows += rest.rows[repeated:]
    table.pages += rest.pages[repeated:]
    return True


def _by_page(lines: Sequence[Line], vocabulary: set[str]) -> Iterator[tuple[int, str]]:
    """A paragraph's words on each page. A sentence counts as being on the page where it starts."""
    pieces, page, turned = [lines[0].box.text], lines[0].page, 0
    for line in lines[1:]:
        _append(pieces, line.box.text, vocabulary)
        if line.page != page:
            turned = turned or sum(map(len, pieces[:-1]))
            text = "".join(pieces)
            if end := _SENTENCE_END.search(text, max(turned - 3, 0)):
                yield page, text[: end.end()].strip()
                pieces, page, turned = [text[end.end() :]], line.page, 0
    yield page, "".join(pieces)


def _append(pieces: list[str], text: str, vocabulary: set[str]) -> None:
    """A hyphen at the end of a line stays if the document's other words show that it belongs."""
    broken, rest = re.search(r"([^\W\d]+)-$", pieces[-1][-60:]), _WORD.match(text)
    if broken and rest and text[0].islower():
        if "-" not in rest[0] and f"{broken[1]}-{rest[0]}".lower() not in vocabulary:
            pieces[-1] = pieces[-1][:-1]
    elif not re.search(r"\w[-–]$", pieces[-1][-2:]):
        text = f" {text}"
    pieces.append(text)
