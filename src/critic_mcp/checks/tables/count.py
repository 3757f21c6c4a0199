"""How many rows, or how many different labels: "Twelve orders came from the North"."""

from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import accounted_for, combine, is_whole, select, selected_rows, titled
from critic_mcp.checks.wording import Wording, said, words_of
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN

_DAY = 86400
_FAR = 3
"""A count this many times off is more likely of something else than wrong."""


def check(reading: Reading) -> Outcome | None:
    if len(reading.stated) != 1 or reading.ordinals or reading.measures or not is_whole(reading):
        return None
    grid, wording, stated = reading.grid, reading.wording.copy(), reading.stated[0]
    rows = selected_rows(reading)
    noun = _noun(reading, wording, stated)
    if not rows or noun is None or grid.lists_items or stated.value % 1:
        return None
    fixed = {label.axis for label in reading.labels}
    named = [group.members[0] for group in reading.groups if group.start <= noun < group.end]
    column = named[0] if named and named[0] not in fixed else None
    if stated.unit != PLAIN:
        if stated.unit.factor != _DAY or not all(grid.periods[row].day for row in rows):
            return None
        count = len({grid.periods[row] for row in rows})
    elif column is not None:
        count = len({grid.rows[row][column] for row in rows} - {""})
    elif select(reading):
        return None  # "North had 460 orders" is about the cell, in a table that is titled "Orders".
    else:
        count = len(rows)
    for name in ("sum", "count", "distinct", "share"):
        wording.take(name)
    if len({grid.periods[row] for row in rows if grid.periods[row].day}) == len(rows):
        wording.take("day")
    places = [(row, 0 if column is None else column) for row in rows]
    sure = accounted_for(reading, wording, places, measured=False)
    if sure is None or (not sure and count < _FAR):
        return None
    totals = (combine(grid, [(row, other) for row in rows], "sum") for other in grid.columns("number")[:30])
    others = [Amount(Decimal(len(rows))), *(total.amount for total in totals if total)]
    near = count <= stated.value * _FAR and stated.value <= count * _FAR and (len(rows) > 1 or bool(reading.conditions))
    counted = say(grid.language, "exact_rows_counted") if column is None else grid.header[column].text
    working = say(grid.language, "exact_count", what=counted, count=shown(Decimal(count), grid.language))
    pair = Pair(stated, Amount(Decimal(count), stated.unit), others)
    return rule(reading.claim, [pair], titled(reading, working), grid.cite(places), sure=sure and near)


def _noun(reading: Reading, wording: Wording, stated: Figure) -> int | None:
    """Where the claim says what it counts: after its figure, or after "the number of"."""
    text, language = reading.claim.text, reading.claim.language
    if stated.unit != PLAIN or any(stated.start < group.start < stated.end for group in reading.groups):
        return stated.end - 1
    asked = said("count", language).search(text)
    for word in words_of(text):
        if word.start >= (asked.end() if asked else stated.end):
            if any(label.start <= word.start < label.end for label in reading.labels):
                if not text[word.end :].strip(" ."):
                    return word.start
            elif said("row", language).fullmatch(word.text):
                wording.remove(word.start, word.end)
                return word.start
            elif not any(said(name, language).fullmatch(word.text) for name in ("filler", "distinct")):
                return word.start if not said("verb", language).fullmatch(word.text) or reading.sizes else None
    return None
