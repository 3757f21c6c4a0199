"""A table in the checked text whose total is not the sum of its cells. A right total verifies nothing."""

import math
from collections.abc import Sequence
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, equals, numeral, refute, written_sum
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, given
from critic_mcp.checks.wording import said
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.periods import periods_in

Wrong = dict[tuple[int, Column], tuple[Amount, str]]
"""For each wrong cell, what it should be and the working."""
_MOST_TOTALS = 50


def check(claim: Claim, material: Material) -> Outcome | None:
    cell = given(material.draft.cell(claim))
    found, working = given(material.draft.once(_wrong_totals, cell.table, claim.language).get((cell.row, cell.column)))
    return refute(claim, Pair(cell.figure, found), working)


def _wrong_totals(table: Table, language: str) -> Wrong:
    labels = " | ".join(table.columns[0].cells)
    if said("partial", language).search(table.title):
        return {}
    wrong = _across(table, language)
    plain = [row for row in sorted(table.totals) if said("total_row", language).fullmatch(table.label_of(row))]
    columns = [column for column in table.measures if not said("not_added", language).search(column.header)]
    for total in plain if len(table.totals) <= _MOST_TOTALS and not said("of_which", language).search(labels) else ():
        found = {(total, column): own for column in columns if (own := _down(table, total, column, language))}
        # If every total is too high, the table more likely leaves out some rows.
        too_high = [column for (_, column), own in found.items() if float(column.values[total] or 0) > own[0].value]
        wrong |= {} if len(too_high) == len(columns) > 1 else found
    return wrong


def _down(table: Table, total: int, column: Column, language: str) -> tuple[Amount, str] | None:
    """The sum of the rows above a total, unless the total is right for some way of reading the table."""
    earlier = sorted(row for row in table.totals if row < total)
    last = earlier[-1] if earlier else -1
    rows, stated = list(range(last + 1, total)) or table.body, column.amount(total)
    parts = _all_amounts([(row, column) for row in rows])
    # A total below one of its parts is an average, a net figure or a count of things that overlap.
    if not stated or len(parts) < 2 or stated.value <= max(part.value for part in parts):
        return None
    readings = ([row for row in table.body if row < total], earlier, [*earlier[-1:], *rows])
    others = [Decimal(sum(map(column.numbers.__getitem__, some))) for some in readings]
    return None if _may_be_total(stated, parts, others) else _sum(parts, language)


def _may_be_total(stated: Amount, parts: list[Amount], others: list[Decimal]) -> bool:
    """Whether it is their sum, or that with one part such as a discount taken off, or one of the `others`."""
    total, is_percent = Decimal(sum(part.value for part in parts)), stated.unit == PERCENT
    slack = (max(part.error for part in (stated, *parts)) or Decimal("0.5") * is_percent) * (len(parts) + 1)
    is_a_rate = is_percent and stated.value != 100 and abs(total - 100) > slack
    sums = [total, *others, *(total - 2 * part.value for part in parts)]
    return is_a_rate or min(abs(value - stated.value) for value in sums) <= slack + Decimal("1e-6")


def _across(table: Table, language: str) -> Wrong:
    """A last column of totals: of periods, or of whatever most rows show that it is."""
    *columns, last = table.measures
    if len(columns) < 2 or not said("total_row", None).match(last.header):
        return {}
    rows = {
        row: parts for row in range(table.size) if len(parts := _all_amounts([(row, c) for c in table.measures])) > 2
    }
    of_periods = all(periods_in(column.header, language) for column in columns)
    for work in (_sum, _multiplied)[: 1 + (len(columns) == 2)]:
        found = {
            row: work(parts[:-1], language) for row, parts in rows.items() if work is _sum or row not in table.totals
        }
        wrong = {(row, last): own for row, own in found.items() if _differ(own[0], rows[row][-1])}
        if len(wrong) < len(found) / (1 if of_periods else 2):
            return wrong
    return {}


def _all_amounts(cells: Sequence[tuple[int, Column]]) -> list[Amount]:
    """The cells' amounts; none, if any is missing."""
    found = [amount for row, column in cells if (amount := column.amount(row))]
    return found if len(found) == len(cells) else []


def _differ(first: Amount, second: Amount) -> bool:
    return abs(first.value - second.value) > first.error + second.error


def _sum(parts: Sequence[Amount], language: str) -> tuple[Amount, str]:
    total = Amount(Decimal(sum(part.value for part in parts)), parts[0].unit, max(p.error for p in parts) * len(parts))
    return total, f"{written_sum([part.value for part in parts], language)} {equals(total.value, language)}"


def _multiplied(parts: Sequence[Amount], language: str) -> tuple[Amount, str]:
    (first, second), value = parts, Decimal(math.prod(part.value for part in parts))
    error = first.error * abs(second.value) + second.error * abs(first.value) + Decimal("0.01")
    working = f"{numeral(first.value, language)} × {numeral(second.value, language)} {equals(value, language)}"
    return Amount(value, error=error), working
