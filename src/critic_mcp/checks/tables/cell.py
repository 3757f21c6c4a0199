"""One cell, by its row and its column: "Nadia Fell scored 18 goals"."""

from dataclasses import replace

from critic_mcp.checks.amounts import Amount, Pair, converted, equals, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.grid import Grid, Place
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import accounted_for, select, titled
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN


def check(reading: Reading) -> Outcome | None:
    if len(reading.stated) != 1 or reading.ordinals or len(places := select(reading)) != 1:
        return None
    grid, wording, stated = reading.grid, reading.wording.copy(), reading.stated[0]
    amount = grid.amount(*places[0])
    wording.take("sum")
    sure = accounted_for(reading, wording, places)
    if amount is None or sure is None:
        return None
    number = grid.numbers(places[0][1])[places[0][0]]
    # "Revenue was 947" may be meant in the table's own millions.
    as_written = [Amount(number.value)] if number and stated.unit == PLAIN else []
    working = titled(reading, _working(grid, places[0], amount, stated))
    return rule(reading.claim, [Pair(stated, amount, as_written)], working, grid.cite(places), sure=sure)


def _working(grid: Grid, place: Place, amount: Amount, stated: Figure) -> str:
    """Nothing, if the cell gives the figure as it stands."""
    number, found = grid.numbers(place[1])[place[0]], converted(amount, stated.unit)
    if not (number and found) or found.value == number.value:
        return ""
    written = grid.rows[place[0]][place[1]]
    unit = converted(replace(amount, value=number.value * 0), stated.unit)
    times = f" × {shown(found.value / number.value, grid.language)}" if unit and not unit.value else ""
    return f"{written}{times} {equals(found.value, grid.language)}"
