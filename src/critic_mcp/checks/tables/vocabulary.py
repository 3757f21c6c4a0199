"""The words by which a claim can refer to the rows and columns of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from critic_mcp.checks.model import rule_out
from critic_mcp.checks.wording import GAP, Wording, said, senses, spaced, split_words
from critic_mcp.languages.tokens import singular
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.periods import ALWAYS, Period, periods_in
from critic_mcp.tables.model import Column, Table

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
        self._table, self._language = table, language
        shared = [column for column in table.labels if column.cells.count(column.cells[0]) == table.size > 1]
        self.title = spaced(". ".join((table.title, *(column.cells[0] for column in shared))))
        """With any label that all rows share, such as the name of an indicator."""
        self.headers, self.period = list(map(self._as_header, table.measures)), self._only_period(self.title)
        self._naming = [column for column in table.labels if column not in (*shared, *table.times)]

    @cached_property
    def periods(self) -> set[Period]:
        """Those of its title, its columns and its rows."""
        return {self.period, *(header.period for header in self.headers), *self._table.periods}

    @cached_property
    def _labels(self) -> dict[tuple[str, ...], dict[tuple[Column, str], None]]:
        found: dict[tuple[str, ...], dict[tuple[Column, str], None]] = defaultdict(dict)
        for column in self._naming:
            for cell in cells if len(cells := dict.fromkeys(column.cells)) <= _MOST_LABELS else ():
                for form in {cell[:200], _ASIDE.sub("", cell[:200])}:
                    found[_keys(form)][column, cell] = None
        return found | {header.words: {} for header in self.headers}

    def names_in(self, text: str) -> Iterator[Name]:
        """The labels in a text, longest first. Words that are a label twice over give a name for each."""
        words, covered = split_words(text), 0
        for place, first in enumerate(words):
            lasts = words[place : place + _LONGEST_LABEL][::-1] * (first.start >= covered)
            for name in next(filter(None, (self._names_at(text, first.start, last.end) for last in lasts)), []):
                covered = name.end
                yield name

    def _names_at(self, text: str, start: int, end: int) -> list[Name]:
        names = (Name(start, end, *found) for found in self._labels.get(_keys(text[start:end]), ()))
        meant = [name for name in names if self._is_meant(name, text)]
        return [name for name in meant if name.cell.lower() == text[start:end].lower()] or meant

    def _is_meant(self, name: Name, text: str) -> bool:
        """A bare number is a label only as in "order 104", and "in" is not the label IN."""
        written, language = text[name.start : name.end], self._language
        if re.fullmatch(r"[\d.,]+", written):
            before = " ".join(text[: name.start].split()[-2:])
            return bool(senses(before, language) & senses(spaced(name.column.header), language))
        is_idle = not Wording(written, language).left()
        rule_out(is_idle and written.istitle() and not name.start)  # "A total of" may be about the shop A.
        is_common = is_idle or len(written) <= 2 + name.cell.isupper()
        return not said(language, "not_a_label").fullmatch(written) and (name.cell == written or not is_common)

    def _as_header(self, column: Column) -> Header:
        text, language = spaced(column.header), self._language
        name = read_header(Wording(text, language, periods_in(text, language)).rest.replace(GAP, " "), language).name
        words = _keys(said(language, "filler", "spare", "implied").sub(" ", _ASIDE.sub("", name)))
        return Header(column, words, self._only_period(text))

    def _only_period(self, text: str) -> Period:
        periods = {dated.period for dated in periods_in(text, self._language)}
        return periods.pop() if len(periods) == 1 else ALWAYS


def _keys(text: str) -> tuple[str, ...]:
    return tuple(singular(word.text) for word in split_words(text))
