"""A sum, an average or a median over rows: "Sales across the three regions totalled 1,270"."""

from collections import defaultdict
from dataclasses import replace

from critic_mcp.checks.amounts import Amount, Pair, agrees, equals, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.grid import Place
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import (
    Worked,
    accounted_for,
    amounts_at,
    by_year,
    combine,
    period_at,
    quantity,
    select,
    titled,
)
from critic_mcp.checks.wording import Wording, said
from critic_mcp.tables.periods import Period

_GRAINS = {"year": Period(1), "quarter": Period(1, 1), "month": Period(1, 1, 1), "day": Period(1, 1, 1, 1)}


def check(reading: Reading) -> Outcome | None:
    if len(reading.stated) != 1 or reading.ordinals:
        return None
    wording, stated = reading.wording.copy(), reading.stated[0]
    asked = [how for how in ("average", "median", "sum") if wording.take(how)]
    how, places = asked[0] if asked else "", select(reading)
    several = max(len(reading.measures), len(reading.labels) - len({label.axis for label in reading.labels}) + 1) > 1
    if len(places) < 2 or (several and not how) or {"average", "median"} <= set(asked):
        return None
    worked = quantity(reading, how)
    if not worked:
        return None
    others = by_year(reading, places, how)
    if how == "average":
        per = wording.take("per") + wording.take("each")
        grouped = _per_group(reading, wording, places)
        if grouped and (per or agrees(stated, grouped.amount)):
            worked, grouped = grouped, worked
        others += [grouped.amount] if grouped else []
    elif not how:
        # With no word such as "total", the claim may be about one of the rows, or about a typical one.
        others += amounts_at(reading.grid, places[:1000]) if len(places) <= 1000 else []
        others += [mean.amount] if (mean := combine(reading.grid, places, "average")) else []
    if worked.places != places and (added := combine(reading.grid, places, "sum")):
        others.append(added.amount)
    sure = accounted_for(reading, wording, places)
    if sure is None or (not how and stated.bound not in ("exact", "about") and not worked.sure):
        return None
    pair, cited = Pair(stated, worked.amount, others), reading.grid.cite(worked.places)
    return rule(reading.claim, [pair], titled(reading, worked.working), cited, sure=sure and worked.sure)


def _per_group(reading: Reading, wording: Wording, places: list[Place]) -> Worked | None:
    """ "Average sales per region" is the total shared among the regions, however many rows each has."""
    grid, language = reading.grid, reading.claim.language
    keys: list[object] = []
    for name, shape in _GRAINS.items():
        if said(name, language).search(wording.rest):
            periods = [period_at(grid, place).cut_to(shape) for place in places]
            if all(period[sum(shape) - 1] for period in periods):
                wording.take(name)
                keys = list(periods)
    fixed = {label.axis for label in reading.labels}
    for column in (group.members[0] for group in reading.groups):
        if not keys and column not in fixed and grid.kinds[column] == "label":
            keys = [grid.rows[row][column] for row, _ in places]
    groups: dict[object, int] = defaultdict(int)
    for key in keys:
        groups[key] += 1
    total = combine(grid, places, "sum")
    if not total or not 1 < len(groups) < len(places):
        return None
    mean: Amount = replace(total.amount, value=total.amount.value / len(groups))
    working = f"{total.working}; {shown(total.amount.value, language)} / {len(groups)} {equals(mean.value, language)}"
    return Worked(mean, working, places)
