"""Find the rows that sum up other rows, by their formulas, their labels and their numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count, product

from critic_mcp.documents.formats.document import SUMS_UP
from critic_mcp.languages.cues import cue
from critic_mcp.tables.model import SAMPLE, Column, Table

_LONGEST_RUN = 40
_MOST_LABELS = 5000
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)


class _Sums:
    """A column of numbers, to try sums in."""

    def __init__(self, column: Column) -> None:
        self._column = column
        amounts = filter(None, map(column.amount, range(min(len(column.cells), 20))))
        self._error = float(max((amount.error for amount in amounts), default=0))

    def of(self, rows: Iterable[int]) -> float:
        return sum(map(self._column.numbers.__getitem__, rows))

    def fit(self, total: float, parts: float, count: int) -> bool:
        """Whether a total is the sum of `count` rounded parts."""
        return total > 0 and abs(total - parts) <= min(self._error * (count + 1) + total / 1e5, total / 100)

    def digits(self, total: float) -> int:
        """How many digits of a sum have to match. Three or more do not do so by chance."""
        return len(f"{total:.10g}".replace(".", "").strip("0")) if self._error <= total / 500 else 1


def mark_totals(table: Table) -> None:
    """Fill in the table's `totals`, `doubtful` and `adds_up`."""
    columns = [_Sums(column) for column in table.measures[:12] if not cue("table_rank", None).fullmatch(column.header)]
    table.totals, hinted = _labelled_totals(table)
    rest, labels = sorted(set(range(table.size)) - table.totals - hinted), (table.labels or table.columns)[0]

    def is_whole(rows: list[int]) -> bool:
        return bool(rows) and any(column.fit(column.of(rows), column.of(rest), len(rest)) for column in columns)

    summing = [row for row in table.totals if not cue("table_mean", None).search(labels.cells[row])]
    for place, rows in enumerate(_by_label(labels, hinted)):
        (table.totals if place < _LONGEST_RUN and is_whole(rows) else table.doubtful).update(rows)
    if not any(map(is_whole, [summing, *_by_label(labels, table.totals)[::-1][:_LONGEST_RUN]])):
        table.adds_up = not all((columns, summing))
        _mark_unlabelled(table, rest, columns)


def _labelled_totals(table: Table) -> tuple[set[int], set[int]]:
    """The rows whose label says that they are totals, and those whose label only hints at it."""
    first = table.columns[0].cells
    named = {row for row, cell in enumerate(first) if cell.endswith(SUMS_UP)}
    hinted = {table.size - 1} if table.size > 2 and not first[-1] and all(first[:-1]) else set()
    for column in {table.columns[0], *table.labels[:3]}:
        for rows, labels in zip((named, hinted), _total_labels(column), strict=True):
            rows.update(compress(count(), map(labels.__contains__, column.cells)))
    return named, hinted - named


def _total_labels(column: Column) -> tuple[set[str], set[str]]:
    # Labels that differ only in their digits, as a long column's codes do, are first tried as one.
    shapes = set("\n".join(column.cells).translate(_DIGITS_ALIKE).split("\n"))
    patterns = cue("table_total", None), cue("table_group", None)
    labels = set(column.cells)
    found, hints = (set(filter(own.fullmatch, labels if any(map(own.fullmatch, shapes)) else ())) for own in patterns)
    # A function named `total` stands amid other rows, and in a column of continents "Europe" is an ordinary row.
    words = set(filter(str.islower, found)) - {column.cells[0], column.cells[-1]}
    return found - words, words | (hints if 2 * len(hints) < len(labels - found) else set())


def _by_label(column: Column, rows: Iterable[int]) -> list[list[int]]:
    groups: dict[str, list[int]] = defaultdict(list)
    for row in sorted(rows):
        groups[column.cells[row]].append(row)
    return list(groups.values())


def _mark_unlabelled(table: Table, rows: list[int], columns: list[_Sums]) -> None:
    """Rows such as "United Kingdom" or "Northern region", which only their numbers give away."""
    groupings = [_by_label(labels, rows) for labels in table.labels[:3] if len(set(labels.cells)) <= _MOST_LABELS]
    for groups, column in product(groupings, columns[:3]):
        _mark_half(table, groups, column)
    if all((columns, table.labels, 3 < len(rows) <= SAMPLE, table.totals.isdisjoint(rows))):
        _mark_runs(table, rows, columns)
        _mark_runs(table, rows[::-1], columns)


def _mark_half(table: Table, groups: list[list[int]], column: _Sums) -> None:
    """The rows of one label, if they hold as much as all the others together."""
    sums = list(map(column.of, groups))
    largest, parts = max(sums, default=0), sum(map(bool, sums)) - 1
    if parts >= 2 and column.fit(largest, sum(sums) - largest, parts):
        signs = column.digits(largest) >= 3, parts > 2
        if any(signs) or (largest == sums[0] and column.digits(largest) > 1):  # 50, 30, 20 are three ordinary rows.
            (table.totals if all(signs) else table.doubtful).update(groups[sums.index(largest)])


def _mark_runs(table: Table, rows: list[int], columns: list[_Sums]) -> None:
    """Rows that are each the sum of the next few. It is sure if such groups make up the whole table."""
    heads, place, covered = [], 0, 0
    while place < len(rows):
        length = _run_under(rows[place], rows[place + 1 : place + _LONGEST_RUN], columns)
        heads += [rows[place]] * bool(length)
        place, covered = place + 1 + length, covered + length + bool(length)
    if covered == len(rows) and len(heads) > 1:
        table.totals.update(heads)
    elif 2 * covered > len(rows) + 2 or any(columns[0].digits(columns[0].of([head])) >= 3 for head in heads):
        table.doubtful.update(heads)


def _run_under(head: int, rows: Sequence[int], columns: list[_Sums]) -> int:
    """How many of the rows add up to the head, in the first column and half of all; 0 if no two or more do."""

    def fit(column: _Sums, length: int) -> bool:
        return column.of([head]) > column.of(rows[:1]) and column.fit(column.of([head]), column.of(rows[:length]), 0)

    lengths = (length for length in range(2, len(rows) + 1) if fit(columns[0], length))
    return next((length for length in lengths if 2 * sum(fit(own, length) for own in columns) >= len(columns)), 0)
