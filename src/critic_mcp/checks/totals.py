"""A table in the checked text whose total is not the sum of its cells. A right total verifies nothing."""

from collections.abc import Sequence
from decimal import Decimal

from critic_mcp.checks.amounts import Pair, equals, numeral, refute, written_as
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, attempts, given, require, rule_out
from critic_mcp.checks.wording import said
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.quantities.periods import periods_in
from critic_mcp.tables.model import Amount, Column, Table

_Worked = tuple[Amount, str]
"""What a cell should be, and the working."""


def check(claim: Claim, material: Material) -> Outcome:
    (table, row, column, stated), language = material.draft.number_cell(claim), claim.language
    rule_out(said(language, "partial").search(table.title))
    if row in table.totals:
        found, working = _down(table, row, column)
        # If every total is too high, the table more likely leaves out some rows.
        added = [own for own in table.measures if not own.is_headed("exact_not_added")]
        too_high = attempts(lambda own: _down(table, row, own)[0].value < own.numbers[row], added)
        rule_out(column not in added, sum(too_high) == len(added) > 1)
    else:
        require(column is table.measures[-1], table.measures[2:], said(None, "total_row").match(column.header))
        found, working = given(material.draft.once(_across, table).get(row))
    return refute(claim, Pair(stated, found), working)


def _down(table: Table, total: int, column: Column) -> _Worked:
    """The sum of the rows above a total. Abstains if the total is right for some way of reading the table."""
    require(said(column.language, "total_row").fullmatch(table.label_of(total)))
    rule_out(said(column.language, "of_which").search(" | ".join(table.columns[0].cells)))
    earlier = sorted(table.totals.intersection(range(total)))
    rows, stated = range(max(earlier, default=-1) + 1, total) or table.body, given(column.amount(total))
    parts = list(map(given, map(column.amount, rows)))
    # A total below one of its parts is an average, a net figure or a count of things that overlap.
    require(parts[1:], *(stated.value > part.value for part in parts))
    (found, working), is_percent = _summed(parts, column.language), stated.unit == PERCENT
    slack = max(found.error + stated.error, Decimal(is_percent * (len(parts) + 1)) / 2) + Decimal("1e-6")
    readings = (set(range(total)) - table.totals, earlier, [*earlier[-1:], *rows])
    sums = [Decimal(sum(map(column.numbers.__getitem__, some))) for some in readings]
    sums += [found.value, *(found.value - 2 * part.value for part in parts)]  # A discount is taken off.
    is_a_rate = is_percent and stated.value != 100 and abs(found.value - 100) > slack
    rule_out(is_a_rate, *(abs(value - stated.value) <= slack for value in sums))
    return found, working


def _across(table: Table) -> dict[int, _Worked]:
    """The wrong cells in a last column of totals: of periods, or of whatever most rows show that it is."""
    *columns, last = table.measures
    rows = dict(attempts(lambda row: (row, [given(own.amount(row)) for own in table.measures]), table.body))
    of_periods = all(periods_in(column.header, last.language) for column in columns)
    for work in (_summed, _multiplied) if len(columns) == 2 else (_summed,):
        wrong = {}
        for row, (*parts, stated) in rows.items():
            found, working = work(parts, last.language)
            if abs(found.value - stated.value) > found.error + stated.error:
                wrong[row] = found, working
        if len(wrong) < len(rows) / (1 if of_periods else 2):
            return wrong
    return {}


def _summed(parts: Sequence[Amount], language: str) -> _Worked:
    values, units, errors = zip(*parts, strict=True)
    total = Amount(sum(values, Decimal(0)), units[0], max(errors) * len(parts))
    return total, f"{written_as('sum', values, len(values), language)} {equals(total.value, language)}"


def _multiplied(parts: Sequence[Amount], language: str) -> _Worked:
    (first, _, first_error), (second, _, second_error) = parts
    error = first_error * abs(second) + second_error * abs(first) + Decimal("0.01")
    working = f"{numeral(first, language)} × {numeral(second, language)} {equals(first * second, language)}"
    return Amount(first * second, error=error), working
