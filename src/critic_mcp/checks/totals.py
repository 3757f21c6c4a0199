"""A table in the checked text whose total is not the sum of its cells. A right total verifies nothing."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, as_amount, equals, rule, shown
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables.cells import BLANK
from critic_mcp.checks.tables.grid import Grid, Place
from critic_mcp.checks.tables.selection import Worked, amounts_at, combine
from critic_mcp.checks.wording import said
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.periods import ALWAYS


def check(claim: Claim, material: Material) -> Outcome | None:
    if not (claim.block and claim.block.cell):
        return None
    grid, place = material.draft.grid(claim.block), (claim.block.cell.row - 1, claim.block.cell.column)
    worked = material.draft.once(_wrong_totals, grid).get(place)
    if not worked:
        return None
    amount, number = grid.amount(*place), grid.numbers(place[1])[place[0]]
    start = claim.text.rfind(grid.rows[place[0]][place[1]])
    written = [
        as_amount(figure, claim.language) for figure in figures(claim.text, claim.language) if figure.start >= start
    ]
    if not (amount and number) or start < 0 or not (stated := next(filter(None, written), None)):
        return None
    scale = amount.value / number.value if number.value else 1
    stated = replace(stated, value=amount.value, step=number.step * scale, unit=amount.unit)
    outcome = rule(claim, [Pair(stated, worked.amount)], worked.working)
    return outcome if outcome and outcome.verdict == "contradicted" else None


def _wrong_totals(grid: Grid) -> dict[Place, Worked]:
    if said("partial", grid.language).search(grid.setting):
        return {}
    return _across(grid) | _down(grid)


def _down(grid: Grid) -> dict[Place, Worked]:
    wrong: dict[Place, Worked] = {}
    labels = " | ".join(row[0] for row in grid.rows)
    totals = [row for row, plain in sorted(grid.summaries.items()) if plain]
    if (grid.lists_items and len(totals) != 1) or said("of_which", grid.language).search(labels):
        return {}
    for previous, total in zip([-1, *totals], totals, strict=False) if len(totals) <= 50 else ():
        rows = [row for row in range(previous + 1, total) if row not in grid.summaries] or grid.body
        subtotals = [row for row in grid.summaries if row < total]
        readings = [rows, [row for row in grid.body if row < total], subtotals]
        readings += [[last, *(row for row in rows if row > last)] for last in sorted(subtotals)[-1:]]
        readings += [[row for row in rows if row > last] for last in sorted(subtotals)[-1:]]
        columns = [column for column in grid.columns("number") if _adds_up(grid, column) and grid.amount(total, column)]
        found = {
            (total, c): worked
            for c in columns
            if (worked := _mismatch(grid, (total, c), [[(row, c) for row in some] for some in readings]))
        }
        # If every total is too high, the table more likely leaves out some rows.
        too_high = all(
            (amount := grid.amount(*place)) and amount.value > worked.amount.value for place, worked in found.items()
        )
        if not (len(found) == len(columns) > 1 and too_high and not _across(grid, right=True)):
            wrong |= found
    return wrong


def _adds_up(grid: Grid, column: int) -> bool:
    text = grid.header[column].text
    if any(
        said(name, grid.language).search(text) for name in ("average", "median", "per", "distinct", "most", "least")
    ):
        return False
    return not said("ratio", grid.language).search(text) or bool(said("share", grid.language).search(text))


def _mismatch(grid: Grid, total: Place, readings: Sequence[Sequence[Place]]) -> Worked | None:
    """The sum of the first reading's cells, if no reading gives the total."""
    stated, number = grid.amount(*total), grid.numbers(total[1])[total[0]]
    filled = [[place for place in places if not BLANK.fullmatch(grid.rows[place[0]][place[1]])] for places in readings]
    amounts = amounts_at(grid, filled[0])
    if not (stated and number) or len(amounts) < 2 or amounts[0].unit.dimension not in ("", stated.unit.dimension):
        return None
    values = [amount.value for amount in amounts]
    steps = [amount.error for amount in amounts] + [number.step / 2] * (stated.unit == PERCENT)
    slack = max(steps) * (len(values) + 1)
    if stated.unit == PERCENT and not (abs(sum(values, Decimal(-100))) <= slack or stated.value == 100):
        return None
    if stated.value <= max(values):  # An average, a net figure or a count of things that overlap.
        return None
    sums = [worked.amount.value for places in filled if (worked := combine(grid, places, "sum"))]
    sums += [sums[0] - 2 * value for value in values]  # One line, such as a discount, is taken off.
    return None if any(abs(found - stated.value) <= slack for found in sums) else combine(grid, filled[0], "sum")


def _across(grid: Grid, *, right: bool = False) -> dict[Place, Worked]:
    """A last column of totals: of periods, or of whatever most rows show that it is."""
    *columns, last = grid.columns("number") or [0]
    if len(columns) < 2 or not said("total_row", None).match(grid.header[last].text):
        return {}
    rows = [row for row in range(len(grid.rows)) if grid.amount(row, last)]
    for work in (_sum, _product) if len(columns) == 2 else (_sum,):
        found = {row: worked for row in rows if (worked := work(grid, [(row, column) for column in columns]))}
        wrong = {(row, last): worked for row, worked in found.items() if _differs(grid, (row, last), worked)}
        of_periods = work is _sum and all(grid.header[column].period != ALWAYS for column in columns)
        if found and (len(wrong) * 2 < len(found) or (of_periods and len(wrong) < len(found))):
            return {(row, last): worked for row, worked in found.items()} if right else wrong
    return {}


def _sum(grid: Grid, places: list[Place]) -> Worked | None:
    worked = combine(grid, places, "sum")
    return worked and replace(worked, amount=replace(worked.amount, error=worked.amount.error * 2))


def _product(grid: Grid, places: list[Place]) -> Worked | None:
    first, second = (grid.amount(*place) for place in places)
    if not (first and second) or places[0][0] in grid.summaries:
        return None
    value = first.value * second.value
    working = (
        f"{shown(first.value, grid.language)} × {shown(second.value, grid.language)} {equals(value, grid.language)}"
    )
    error = first.error * abs(second.value) + second.error * abs(first.value) + Decimal("0.01")
    return Worked(Amount(value, error=error), working, places)


def _differs(grid: Grid, place: Place, worked: Worked) -> bool:
    stated = grid.amount(*place)
    return bool(stated and abs(stated.value - worked.amount.value) > worked.amount.error + stated.error)
