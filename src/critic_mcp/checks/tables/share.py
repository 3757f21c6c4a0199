"""A part of a whole, by a measure or by the number of rows: "The North accounted for 36% of sales"."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, agrees, equals, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import (
    Worked,
    accounted_for,
    is_whole,
    percentages_beside,
    quantity,
    select,
    selected_rows,
    titled,
)
from critic_mcp.checks.wording import precedes, said
from critic_mcp.quantities.notation import PERCENT


def check(reading: Reading) -> Outcome | None:
    if len(reading.stated) != 1 or reading.stated[0].unit != PERCENT or reading.ordinals or not is_whole(reading):
        return None
    claim, wording, stated = reading.claim, reading.wording.copy(), reading.stated[0]
    if not (wording.take("share") or precedes("of", claim.text, stated.end, claim.language)):
        return None
    for name in ("sum", "row", "day"):
        wording.take(name)
    shares = [share for part, whole in _parts_and_wholes(reading) if (share := _share(part, whole))]
    if not shares:
        return None
    share = next((share for share in shares if agrees(stated, share.amount)), shares[0])
    sure = accounted_for(reading, wording, share.places, measured=bool(reading.measures or select(reading)))
    if sure is None:
        return None
    others = [other.amount for other in shares] + percentages_beside(reading.grid, share.places[:1])
    pair, cited = Pair(stated, share.amount, others), reading.grid.cite(share.places)
    return rule(claim, [pair], titled(reading, share.working), cited, sure=sure and share.sure)


def _parts_and_wholes(reading: Reading) -> Iterator[tuple[Reading, Reading]]:
    """Each way to read the claim. The whole is what follows "36% of", up to the next verb."""
    text, language, stated = reading.claim.text, reading.claim.language, reading.stated[0]
    verb = said("verb", language).search(reading.wording.rest, stated.end)
    end = verb.start() if verb else len(text)
    inside = [label for label in reading.labels if stated.end <= label.start < end]
    outside = [label for label in reading.labels if label not in inside]
    if len(reading.measures) == 2:
        if reading.measures[0].start < stated.start < reading.measures[1].start:
            yield replace(reading, measures=reading.measures[:1]), replace(reading, measures=reading.measures[1:])
        return
    shared = {label.axis for label in inside} & {label.axis for label in outside}
    if shared:  # "Net income was 7% of revenue."
        yield (
            replace(reading, labels=[x for x in reading.labels if x in outside or x.axis not in shared]),
            replace(reading, labels=[x for x in reading.labels if x in inside or x.axis not in shared]),
        )
        return
    for axis in dict.fromkeys(label.axis for label in outside):
        yield reading, replace(reading, labels=[label for label in reading.labels if label.axis != axis])
    if reading.conditions:
        yield reading, replace(reading, conditions=[])
    if len({label.axis for label in outside}) + len(reading.conditions) > 1:
        yield reading, replace(reading, labels=inside, conditions=[])
    if not (outside or reading.conditions):
        for place, dated in enumerate(reading.periods[:1] if reading.measures else []):
            if dated.start < stated.start and len(reading.periods) <= 2:  # "Q4 made up 30% of 2025 sales."
                yield (
                    replace(reading, periods=[dated]).inheriting(replace(reading, periods=reading.periods[1:])),
                    replace(reading, periods=reading.periods[place + 1 :]),
                )


def _share(part: Reading, whole: Reading) -> Worked | None:
    language = part.claim.language
    if part.measures or select(part):
        top, bottom = quantity(part, "sum"), quantity(replace(whole, sizes=[]), "sum")
        if not (top and bottom) or PERCENT in (top.amount.unit, bottom.amount.unit):
            return None
        places, sure = list(dict.fromkeys([*top.places, *bottom.places])), top.sure and bottom.sure
        steps, first, second = [top.working, bottom.working], top.amount, bottom.amount
        years = {part.grid.header[column].period.year or part.grid.periods[row].year for row, column in places}
        sure = sure and (len(years) == 1 or bool(part.periods))
    else:
        few, many = selected_rows(part), selected_rows(whole)
        places, steps = [(row, 0) for row in dict.fromkeys(few + many)], []
        first, second, sure = Amount(Decimal(len(few))), Amount(Decimal(len(many))), len(few) > 1
    if second.value <= 0 or not first.value or first.value == second.value:
        return None
    value = first.value / second.value * 100
    error = (first.error + second.error * abs(value) / 100) / second.value * 100
    steps.append(f"{shown(first.value, language)} / {shown(second.value, language)} {equals(value, language)}%")
    return Worked(Amount(value, PERCENT, error), "; ".join(filter(None, steps)), places, sure)
