"""The words by which a claim can refer to the rows and columns of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from critic_mcp.checks.wording import Wording, said, senses_in, spaced, words_of
from critic_mcp.languages.tokens import Token, singular
from critic_mcp.quantities.cells import read_header
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.periods import ALWAYS, Period, periods_in

_LONGEST_LABEL = 10
_MOST_LABELS = 50_000
"""A column with more holds serial numbers, and is too slow to index."""
_ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]")


class Name(NamedTuple):
    """Words of a claim that are a label in a column."""

    start: int
    end: int
    column: Column
    cell: str


class Header(NamedTuple):
    column: Column
    words: tuple[str, ...]
    """Those that name the measure: not its period, its unit, or words such as "number of"."""
    period: Period


class Vocabulary:
    def __init__(self, table: Table, language: str) -> None:
        self._language = language
        self.headers = [self._header(column) for column in table.measures]
        shared = [column for column in table.labels if len(set(column.cells)) == 1 < table.size]
        self.title = spaced(". ".join((table.title, *(column.cells[0] for column in shared))))
        """With any label that all rows share, such as the name of an indicator."""
        self.about, self.period = senses_in(self.title, language), self._period(self.title)
        self._labels: dict[str, list[tuple[Column, str]]] = defaultdict(list)
        for column in set(table.labels).difference(shared, table.times):
            self._add(column)
        for header in self.headers:
            self._labels.pop(" ".join(header.words), None)

    def names_in(self, text: str) -> Iterator[Name]:
        """The labels in a text, longest first. Words that are a label twice over give a name for each."""
        words, covered = words_of(text), 0
        for place, word in enumerate(words):
            longest_first = range(place + _LONGEST_LABEL, place, -1) if word.start >= covered else ()
            for name in next(filter(None, (self._names(text, words[place:end]) for end in longest_first)), []):
                covered = name.end
                yield name

    def _add(self, column: Column) -> None:
        cells = dict.fromkeys(cell for cell in column.cells if len(cell) <= 100)
        for cell in cells if len(cells) <= _MOST_LABELS else ():
            for form in {cell, _ASIDE.sub("", cell)}:
                self._labels[" ".join(_keys(form))].append((column, cell))

    def _names(self, text: str, words: list[Token]) -> list[Name]:
        start, end = words[0].start, words[-1].end
        found = self._labels.get(" ".join(singular(word.text) for word in words), [])
        names = [name for pair in found if self._is_meant(name := Name(start, end, *pair), text)]
        return [name for name in names if name.cell.lower() == text[start:end].lower()] or names

    def _is_meant(self, name: Name, text: str) -> bool:
        """A bare number is a label only as in "order 104", and "in" is not the label IN."""
        written, language = text[name.start : name.end], self._language
        if re.fullmatch(r"[\d.,]+", written):
            before = " ".join(text[: name.start].split()[-2:])
            return bool(senses_in(before, language) & senses_in(spaced(name.column.header), language))
        is_common = len(written) <= 2 + name.cell.isupper() or not Wording(written, language).left()
        return not said("not_a_label", language).fullmatch(written) and (name.cell == written or not is_common)

    def _header(self, column: Column) -> Header:
        wording = Wording(spaced(column.header), self._language)
        wording.remove_all(periods_in(wording.rest, self._language))
        wording.rest = _ASIDE.sub("", read_header(wording.rest.replace("\0", " "), self._language).name)
        wording.take("filler", "spare", "implied")
        return Header(column, _keys(wording.rest), self._period(spaced(column.header)))

    def _period(self, text: str) -> Period:
        periods = {dated.period for dated in periods_in(text, self._language)}
        return periods.pop() if len(periods) == 1 else ALWAYS


def _keys(text: str) -> tuple[str, ...]:
    return tuple(singular(word.text) for word in words_of(text))
