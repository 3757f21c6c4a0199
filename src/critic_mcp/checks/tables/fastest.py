"""Which row changed most between two periods: "The South grew fastest"."""

from critic_mcp.checks.model import Outcome
from critic_mcp.checks.movement import change, growth, signed
from critic_mcp.checks.tables.difference import two_periods
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import accounted_for, adds_up, is_whole, with_only_measure
from critic_mcp.checks.tables.standings import rivals, scores, verdict
from critic_mcp.quantities.notation import PERCENT


def check(reading: Reading) -> Outcome | None:
    wording, language = reading.wording.copy(), reading.claim.language
    reading = with_only_measure(reading)
    by_year = wording.take("year_before")
    fastest, slowest, relative = wording.take("fastest"), wording.take("slowest"), wording.take("relative")
    most, least, rise, fall = (wording.take(name) for name in ("most", "least", "rise", "fall"))
    if bool(rise) == bool(fall) or bool(fastest or most) == bool(slowest or least) or not is_whole(reading):
        return None
    sides = two_periods(reading, compares=False, by_year=bool(by_year), moves=True)
    if (
        not (sides and sides[0].sure)
        or len(reading.labels) != 1
        or reading.ordinals
        or len(reading.stated) > 1
        or reading.grid.lists_items
    ):
        return None
    (before, own), (after, _) = (rivals(side, reading.labels[0]) for side in sides)
    several = any(len(places) > 1 for places in after.values())
    if (
        own not in after
        or before.keys() != after.keys()
        or len(after) < 2
        or (several and not adds_up(reading, after[own]))
    ):
        return None
    old, new = scores(reading.grid, before, "sum"), scores(reading.grid, after, "sum")
    for name in ("any", "from", "to", "between", "than"):
        wording.take(name)
    sure = accounted_for(reading, wording, [place for places in after.values() for place in places])
    if sure is None or not (old and new) or any(amount.value <= 0 for amount in old.values()):
        return None
    direction = 1 if rise else -1
    # "The largest rise" may be the largest in percent, or in amount.
    measures = [growth] if fastest or slowest or relative else [growth, change]
    measures = [growth if figure.unit == PERCENT else change for figure in reading.stated] or measures
    ways = [{name: signed(work(old[name], new[name], language)[0], direction) for name in new} for work in measures]
    if ways[0][own].value <= 0 and (slowest or least):
        return None
    return verdict(reading, after, own, 1 if fastest or most else -1, ways, sure)
