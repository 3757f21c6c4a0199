"""Join a PDF's lines into headings and whole sentences, across pages and without what every page repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median

from critic_mcp.documents.formats.grids import runs_of, write_rows
from critic_mcp.documents.formats.pdf_lines import Line, Word
from critic_mcp.documents.formats.pdf_pages import ENDS, Item, across_pages, only_lines
from critic_mcp.documents.formats.pdf_tables import Table
from critic_mcp.documents.formats.writing import BULLET, Markdown
from critic_mcp.languages.catalog import LANGUAGES
from critic_mcp.languages.detection import FUNCTION_WORDS
from critic_mcp.languages.tokens import RAISED, words_in
from critic_mcp.quantities.spelled import spelled_value

_SENTENCE_END = re.compile(rf"""(?<=\w\w)[.!?]["”’')]*[{RAISED}˒]* (?=[A-ZÀ-Þ])""")
_OPENS_AN_ITEM = re.compile(rf"{BULLET}|[\ufffd☐☑☒{RAISED}]|(?:[-–]|\\\*|\(?(?:\d{{1,2}}|[a-z])[.)]) ")
_JOINING = frozenset().union(*FUNCTION_WORDS.values())


def write_pages(out: Markdown, pages: Sequence[Sequence[Item]]) -> None:
    lines = only_lines(chain(*pages))
    body, levels = _sizes(lines)
    vocabulary = Counter(word.text.lower() for line in lines for word in words_in(line.box.text))
    for group in _Grouper(lines).groups(across_pages(pages, body)):
        if isinstance(group[0], Table):
            write_rows(out, group[0].rows)
        else:
            for page, words in _by_page(only_lines(group), vocabulary):
                _write_paragraph(out, words, page, levels.get(round(group[0].box.size), 0))


def _sizes(lines: Sequence[Line]) -> tuple[int, dict[int, int]]:
    """The font size of most of the text, and the level of heading that each larger size stands for."""
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[round(line.box.size)] += len(line.box.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    return body, {size: level for level, size in enumerate(sorted(sizes, reverse=True), 1) if size > body * 1.15}


def _write_paragraph(out: Markdown, words: str, page: int, level: int) -> None:
    if level and len(words) < 200 and words[-1] != ".":
        out.heading(level, words, page)
    else:
        out.paragraph(re.sub("^\ufffd ", "• ", words), page)


class _Grouper:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._leading = _usual_step(lines)
        self._reach: dict[object, float] = {}
        """How far the lines of each column reach."""
        for line in sorted(lines, key=lambda line: line.box.right):
            self._reach[_column_key(line)] = line.box.right
        self._margins: dict[Line, float] = {}
        """For each line in a block of running text, how far that block reaches."""
        for block in runs_of(lines, self._is_set_under):
            if any(map(_goes_on_below, block, block[1:])):
                self._margins |= dict.fromkeys(block, max(line.box.right for line in block))

    def groups(self, items: Sequence[Item]) -> list[list[Item]]:
        """Each table alone, and the lines of each paragraph."""
        return runs_of(items, self._continues)

    def _is_set_under(self, line: Line, below: Line) -> bool:
        return _column_key(line) == _column_key(below) and 0 < _step(line, below) <= 1.3 * self._leading

    def _continues(self, line: Item, below: Item) -> bool:
        if isinstance(line, Table) or isinstance(below, Table) or _starts_afresh(line, below):
            return False
        runs_on, step = _goes_on_below(line, below), _step(line, below)
        if line.page != below.page or step < 0:  # A new page or column.
            return runs_on or (self._is_full(line, below.box) and not ENDS.search(line.box.text))
        if step > 1.3 * self._leading:
            return runs_on and step < 2.6
        return runs_on or self._is_full(line, below.box)

    def _is_full(self, line: Line, below: Word) -> bool:
        """Whether the next word had no room on this line."""
        needed = (len(below.text.partition(" ")[0]) + 1) * (below.right - below.left) / len(below.text)
        is_prose = len(line.stretches) < 3 and len(line.box.text) > (12 if line in self._margins else 40)
        margin = self._margins.get(line, self._reach[_column_key(line)])
        return is_prose and line.box.right + needed + line.box.size > margin


def _usual_step(lines: Sequence[Line]) -> float:
    steps = [_step(line, below) for line, below in pairwise(lines) if _goes_on_below(line, below)]
    return median([step for step in steps if 0.8 < step < 2.6] or [1.3])


def _starts_afresh(line: Line, below: Line) -> bool:
    """Whether the next line is of another size, or opens a list's item."""
    if abs(line.box.size - below.box.size) > (0.15 if _goes_on_below(line, below) else 0.08) * line.box.size:
        return True
    return bool(_OPENS_AN_ITEM.match(below.box.text)) and line.box.text.rpartition(" ")[2] not in _JOINING


def _column_key(line: Line) -> tuple[int, int, int]:
    """Equal for the lines of one size that start at about one place on a page."""
    return line.page, int(line.box.left // 150), round(line.box.size)


def _step(line: Line, below: Line) -> float:
    """The distance down to the next line, in units of the font's size."""
    return (below.box.top - line.box.top) / line.box.size


def _goes_on_below(line: Line, below: Line) -> bool:
    """Whether the words themselves show that a sentence goes on in the next line."""
    text = line.box.text
    unfinished = text[-1] in ",;-" or text.rpartition(" ")[2] in _JOINING
    return unfinished or (
        below.box.text[0].islower() and not (ENDS.search(text) or _OPENS_AN_ITEM.match(below.box.text))
    )


def _by_page(lines: Sequence[Line], vocabulary: Counter[str]) -> Iterator[tuple[int, str]]:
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


def _append(pieces: list[str], text: str, vocabulary: Counter[str]) -> None:
    """Adds a line, and joins a word that the line's end has broken."""
    if (broken := re.search(r"([^\W\d]+)-$", pieces[-1][-60:])) and text[0].islower():
        if not _has_own_hyphen(broken[1].lower(), words_in(text)[0].text.lower(), vocabulary):
            pieces[-1] = pieces[-1][:-1]
    elif not re.search(r"\w[-–]$", pieces[-1][-2:]):
        text = f" {text}"
    pieces.append(text)


def _has_own_hyphen(first: str, rest: str, vocabulary: Counter[str]) -> bool:
    """Whether the halves are a number, as in "thirty-six", or the document's other words show them to be two words."""
    whole = f"{first}-{rest}"
    if "-" in rest or whole in vocabulary:
        return True
    is_number = any(spelled_value(whole, language) for language in LANGUAGES)
    are_words = min(len(first), len(rest)) > 3 and min(vocabulary[first], vocabulary[rest]) > 1
    return first + rest not in vocabulary and (is_number or are_words)
