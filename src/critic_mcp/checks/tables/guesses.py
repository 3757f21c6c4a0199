"""When the local model's verdict on a table may stand. It reads words, but cannot compute or tell cells apart.

So code must find a row that bears the verdict alone, with each figure and label of the claim in its own column.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations, pairwise

from critic_mcp.checks.amounts import amounts_in, as_amount, is_true_of
from critic_mcp.checks.catalogue import Sourced, tables_of
from critic_mcp.checks.model import Claim, attempts, require, rule_out, sole
from critic_mcp.checks.wording import Wording, said, senses, spaced
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.words import content_words, coverage, terms
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN
from critic_mcp.tables.model import Column, Table

_COMBINES = ("sum", "average", "median", "most", "least")
_COMPARES = ("more", "less", "rise", "fall", "gap", "share", "many_rows")
_MOST_READ = 2
"""How many words that the table lacks the model may take for other ways to say what it has."""
_STATES = 0.6
"""The share of a claim's words that a sentence must have to count as stating it."""


def is_guess(claim: Claim, verdict: str, quotes: Sequence[tuple[Source, str]], wholes: Sequence[Sourced]) -> bool:
    """Whether a verdict quotes a table, but no row or sentence that is enough for it. `wholes` are files' tables."""
    rows: list[tuple[Table, int]] = []
    is_near = False
    for source, text in quotes:
        own = tables_of([source], claim.language)
        tables = [found for found in wholes if found.source.file == source.file] + own
        quoted = next(filter(None, (_quoted_rows(found, text) for found in tables)), [])
        if quoted or any(_leans_on(claim, table, text) for _, table in own):
            rows, is_near = rows + quoted, True
        elif coverage(claim.text, text, claim.language) >= _STATES:
            return False
    return is_near and not list(attempts(lambda row: _Row(claim, *row).require_enough(verdict == "verified"), rows))


def _leans_on(claim: Claim, table: Table, quote: str) -> bool:
    """Whether a quote is a table's title or header, or a field of one record where the claim is about many."""
    if table.is_of_records:
        return table.size > 3 and _needs_rows(claim, quote, _COMBINES)
    return coverage(quote, table.heading, claim.language) == 1 > coverage(claim.text, quote, claim.language)


def _quoted_rows(found: Sourced, quote: str) -> list[tuple[Table, int]]:
    """The first few rows that a quote overlaps, in a table that has a line for each."""
    table, start = found.table, found.source.text.find(quote)
    rows = range(0 if table.is_of_records or start < 0 else table.size)
    first = bisect_left(rows, start + 1, key=lambda row: table.span_of(row, 0)[1])
    return [(table, row) for row in rows[first : first + 10] if table.span_of(row, 0)[0] < start + len(quote)]


def _needs_rows(claim: Claim, words: str, cues: Sequence[str]) -> bool:
    """Whether the claim has a word such as "highest" or "only" that is not among the evidence's `words`."""
    # The "more than" of "more than 500" compares with no other row.
    rest = Wording(claim.text, claim.language, amounts_in(claim.text, claim.language)).rest
    found = " ".join(match[0] for match in said(claim.language, *cues).finditer(rest))
    return not senses(found, claim.language) <= senses(spaced(words), claim.language)


class _Row:
    """One row, as a claim refers to it."""

    def __init__(self, claim: Claim, table: Table, row: int) -> None:
        self._claim, self._table, self._row, self._language = claim, table, row, claim.language
        self._cells = {column: column.cells[row] for column in table.columns}
        self._words = spaced(" | ".join((table.heading, *self._cells.values())))
        self._keys = [own for own in table.columns if self._is_key(own)]
        self._named = [own for own in table.columns if self._is_said(read_header(spaced(own.header)).name)]
        stated = stated_figures(claim.text, claim.language)
        labels = " | ".join((table.heading, *map(self._cells.__getitem__, self._keys)))
        self._figures = list(map(as_amount, missing(stated, [(labels, claim.language)])))
        """The claim's figures, but for those that only say which row it is about."""
        known = senses(self._words, claim.language)
        rest = (word.text for word in Wording(claim.text, claim.language, stated).left())
        self._unknown = {word for word in rest if not senses(word, claim.language) & known}

    def require_enough(self, verified: bool) -> None:
        """Abstain unless this row alone shows the claim to be true, or else false."""
        text, language = self._claim.text, self._language
        asked = [column for column in self._named or self._table.columns[1:] if column not in self._keys]
        is_ticked = any(compiled(r"\W{1,2}|<cell_yes|cell_no>", None).fullmatch(self._cells[own]) for own in asked)
        rule_out(_needs_rows(self._claim, self._words, _COMBINES + _COMPARES), said(language, "loss").search(text))
        require(is_ticked or not cue("negation", language).search(text))
        # Which of two figures is which, or who of a home and an away team won, is beyond the model.
        rule_out(self._figures[1:], *(set(one.cells) & set(other.cells) for one, other in combinations(self._keys, 2)))
        if verified:
            self._require_spelt_out(asked)
        else:
            self._require_at_odds(sole(asked))

    def _require_spelt_out(self, asked: list[Column]) -> None:
        """The claim's figure is in a column that it names, and it passes over no figure in such a column."""
        holding = {own for own in self._cells for figure in self._figures if self._holds(own, figure)}
        rule_out(len(self._unknown) > _MOST_READ, *map(self._in_other_rows, self._table.columns))
        require(self._keys or self._named)
        require(*(own in holding for own in asked if own in self._named and re.search("[1-9]", self._cells[own])))
        for figure in self._figures:
            is_bare = (figure.kind, figure.unit) == ("amount", PLAIN) and self._table.columns[2:]
            require(holding.intersection(self._named) if is_bare else holding)

    def _require_at_odds(self, column: Column) -> None:
        """The claim names this row and no other, and gives another value for the one column that it asks about."""
        labels = list(zip(*(key.cells for key in self._keys), strict=True))
        require(labels and labels.count(labels[self._row]) == 1)
        rule_out(*(self._in_other_rows(own) for own in self._table.columns if own is not column))
        require(len(self._unknown - self._in_other_rows(column)) <= _MOST_READ)
        require(*(self._holds(column, figure) is False for figure in self._figures))
        require(self._figures or not self._unknown or not re.search("[1-9]", self._cells[column]))

    def _holds(self, column: Column, stated: Figure) -> bool | None:
        """Whether a figure is true of this row's cell; None if they are not alike enough to tell."""
        if amount := column in self._table.measures and column.amount(self._row):
            is_alike = stated.unit.dimension == amount.unit.dimension and not _numbers_rows(column)
            return is_true_of(stated, amount) if is_alike and stated.kind == "amount" else None
        found = figures(self._cells[column], self._language)
        if len(found) == 1 and (holds(found[0], stated) or rivals(found[0], stated)):
            return holds(found[0], stated)
        return None

    def _is_key(self, column: Column) -> bool:
        """Whether the claim has this row's label in a column. A number that only counts the rows needs its header."""
        if _numbers_rows(column):
            return bool(re.search(re.escape(f"{column.header} {self._cells[column]}") + r"\b", self._claim.text, re.I))
        return column not in self._table.measures and self._is_said(self._cells[column])

    def _is_said(self, text: str) -> bool:
        """Whether the claim has every word of a cell or a header, apart from those in brackets."""
        meant = senses(f"{self._claim.text} {self._claim.subject}", self._language)
        words = [senses(word, self._language) for word in content_words(re.sub(r"\(\D*\)", "", text), self._language)]
        return bool(words) and all(word & meant for word in words)

    def _in_other_rows(self, column: Column) -> set[str]:
        """The claim's words that this row lacks, and that another row has in a column."""
        others = set(terms(" ".join(dict.fromkeys(column.cells[:5000])), self._language)) if self._unknown else set()
        return {word for word in self._unknown if others.intersection(terms(word, self._language))}


def _numbers_rows(column: Column) -> bool:
    """Whether a column counts up by one, as "Week" does."""
    return column.kind == "number" and {after - before for before, after in pairwise(column.numbers[:3])} == {1}
