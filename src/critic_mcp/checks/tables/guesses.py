"""Tell a verdict that one row of a table can bear from a guess. The local model reads rows, but cannot compute."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from critic_mcp.checks.amounts import agrees, amounts_in
from critic_mcp.checks.catalogue import Catalogue
from critic_mcp.checks.model import Claim
from critic_mcp.checks.wording import said, senses_in, spaced
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words, coverage, terms
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.compare import missing
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN
from critic_mcp.tables.model import Column, Table

_COMBINES = ("sum", "average", "median", "most", "least")
_COMPARES = ("more", "less", "rise", "fall", "gap", "share", "many_rows")
_STATES = 0.6
"""The share of a claim's words that a sentence must have to count as stating it."""


def is_guess(claim: Claim, finding: Finding, sources: Sequence[Source], catalogue: Catalogue) -> bool:
    """Whether a finding rests on rows of a table, none of which is enough for it, and on no sentence that is."""
    rows: list[tuple[Table, int]] = []
    is_near = False
    for quote in (quote for quote in finding.quotes if quote.stance != "context"):
        text, tables = sources[quote.source].text[quote.start : quote.end], catalogue.tables_of([sources[quote.source]])
        own = [catalogue.in_whole(found, row) for found in tables for row in _quoted_rows(found.table, quote)[:10]]
        leans = any(_leans_on(claim, found.table, quote, text) for found in tables)
        if not (own or leans) and coverage(claim.text, text, claim.language) >= _STATES:
            return False
        is_near |= leans
        rows += own
    return (is_near or bool(rows)) and not any(_Row(claim, *row).bears(finding.verdict == "verified") for row in rows)


def _leans_on(claim: Claim, table: Table, quote: Quote, text: str) -> bool:
    """Whether a quote is a table's title or header, or a field of one record where the claim is about many."""
    if table.is_of_records:
        return table.size > 3 and _needs_rows(claim, text, _COMBINES)
    is_title = text in table.title and coverage(claim.text, text, claim.language) < 1
    return is_title or quote.start == table.span_of(-1, 0)[0]


def _quoted_rows(table: Table, quote: Quote) -> range:
    """The rows that a quote overlaps, in a table that has a line for each."""
    rows = range(0 if table.is_of_records else table.size)
    first = bisect_left(rows, quote.start + 1, key=lambda row: table.span_of(row, 0)[1])
    return range(first, bisect_left(rows, quote.end, key=lambda row: table.span_of(row, 0)[0]))


def _needs_rows(claim: Claim, words: str, cues: Sequence[str]) -> bool:
    """Whether the claim has a word such as "highest" or "only" that is not among the evidence's `words`."""
    text, language = claim.text, claim.language
    for figure in amounts_in(text, language):  # The "more than" of "more than 500" compares with no other row.
        text = text.replace(figure.text, " ")
    known = senses_in(spaced(words), language)
    return any(
        not senses_in(match[0], language) <= known for name in cues for match in said(name, language).finditer(text)
    )


class _Row:
    def __init__(self, claim: Claim, table: Table, row: int) -> None:
        self.claim, self.table, self.row, self.language = claim, table, row, claim.language
        self.heading = " ".join((table.title, *table.headers))
        self.words = spaced(" | ".join((self.heading, *(column.cells[row] for column in table.columns))))
        self.said = senses_in(" ".join(content_words(f"{claim.text} {claim.subject}", self.language)), self.language)
        self.named = [column for column in table.columns if self.said & senses_in(spaced(column.header), self.language)]

    def bears(self, verified: bool) -> bool:
        claim = self.claim
        is_loss = said("loss", self.language).search(claim.text) and any(self._below_zero())
        if is_loss or _needs_rows(claim, self.words, _COMBINES + _COMPARES):
            return False
        if cue("negation", self.language).search(claim.text) and not self._is_yes_or_no():
            return False
        if verified:
            return self._is_its_row() and all(map(self._holds, amounts_in(claim.text, self.language)))
        keys = [self.table.columns[0], *(column for column in self.table.columns if column.periods)]
        return self._is_picked_out() and not self._is_elsewhere(keys) and self._differs()

    def _is_its_row(self) -> bool:
        """Whether the claim is about this row, and has no date, word or named figure that is not this row's."""
        dates = [figure for figure in figures(self.claim.text, self.language) if figure.kind in ("date", "year")]
        is_other = missing(dates, [(self.words, self.language)]) or self._is_elsewhere(self.table.columns)
        return bool(self._keys() or self.named) and not is_other and all(map(self._is_repeated, self.named))

    def _is_yes_or_no(self) -> bool:
        """Whether a column that the claim names has a tick, a cross or the like in this row."""
        cells = (column.cells[self.row] for column in self.named or self.table.columns)
        return any(
            re.fullmatch(r"\W{1,2}", cell) or cue(name, None).fullmatch(cell)
            for cell in cells
            for name in ("cell_yes", "cell_no")
        )

    def _is_repeated(self, column: Column) -> bool:
        """Whether the claim gives the figure that a column it names has in this row. "5-18" is not "6-18"."""
        text, cell = self.claim.text, column.cells[self.row]
        number = re.search(r"[1-9]\d*(\s?[-–:]\s?\d+)*", cell)
        if not number or not self._is_fully_named(column):
            return True
        if number[1]:
            return " ".join(tokens(number[0])) in " ".join(tokens(text))
        stated = amounts_in(text, self.language)
        is_given = any(_is_so(figure, column, self.row) for figure in stated) or number[0] in re.findall(r"\d+", text)
        return is_given or len(missing(stated, [(cell, self.language)])) < len(stated)

    def _keys(self) -> list[Column]:
        """The columns whose label for this row the claim has."""
        labels = [c for c in self.table.columns if c not in self.table.measures and self._names(c.cells[self.row])]
        # Digits alone name a row only as its date, its code or its first cell.
        numbered = {self.table.columns[0], *self.table.times}
        return [c for c in labels if c in numbered or c.is_code or any(map(str.isalpha, c.cells[self.row]))]

    def _below_zero(self) -> Iterator[bool]:
        return (isinstance(value, float) and value < 0 for column in self.table.measures for value in column.values)

    def _is_elsewhere(self, columns: Sequence[Column]) -> bool:
        """Whether the claim has a word that this row lacks and another row has."""
        stated = " ".join(figure.text for figure in amounts_in(self.claim.text, self.language))
        lacking = set(terms(self.claim.text, self.language)) - set(terms(f"{self.words} {stated}", self.language))
        cells = (" ".join(dict.fromkeys(column.cells[:5000])) for column in columns) if lacking else ()
        return any(lacking.intersection(terms(text, self.language)) for text in cells)

    def _is_picked_out(self) -> bool:
        """Whether the claim names this row and no other, and a column to look in."""
        table, row, keys = self.table, self.row, self._keys()
        twins = sum(all(key.cells[other] == key.cells[row] for key in keys) for other in range(table.size))
        return twins == 1 and (len(table.columns) == 2 or bool(set(self.named) - set(keys[:1])))

    def _names(self, cell: str) -> bool:
        words = content_words(cell, self.language)
        return 2 * sum(bool(senses_in(word, self.language) & self.said) for word in words) >= len(words) > 0

    def _holds(self, stated: Figure) -> bool:
        """Whether the row has the figure, in the right column, scale and unit."""
        unnamed = self.table.measures if stated.unit != PLAIN or not self.table.measures[1:] else []
        columns = [column for column in self.table.measures if column in self.named] or unnamed
        meant = {*self.named, *self._keys()} if stated.unit == PLAIN and self.table.columns[2:] else self.table.columns
        worded = " | ".join((self.heading, *(c.cells[self.row] for c in meant if c not in self.table.measures)))
        return any(_is_so(stated, column, self.row) for column in columns) or not missing(
            [stated], [(worded, self.language)]
        )

    def _differs(self) -> bool:
        """Whether the claim's figure, if it is set against a number, is surely not that of the column it names."""
        stated = amounts_in(self.claim.text, self.language)
        found = {column: amount for column in self.named or self.table.measures if (amount := column.amount(self.row))}
        if len(stated) * len(found) != 1:
            return not (stated and found)
        [(column, amount)] = found.items()
        is_meant = self._is_fully_named(column) or (amount.unit != PLAIN and len(self.table.columns) == 2)
        return is_meant and stated[0].unit.dimension == amount.unit.dimension and agrees(stated[0], amount) is False

    def _is_fully_named(self, column: Column) -> bool:
        return coverage(read_header(spaced(column.header)).name, self.claim.text, self.language) == 1


def _is_so(stated: Figure, column: Column, row: int) -> bool:
    amount = column.amount(row)
    if not amount or amount.unit != PLAIN:
        return bool(amount and agrees(stated, amount))
    # Brackets in the header may give a unit that we do not know.
    return (stated.unit == PLAIN or "(" not in column.header) and bool(agrees(replace(stated, unit=PLAIN), amount))
