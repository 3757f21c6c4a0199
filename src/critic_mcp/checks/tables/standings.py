"""Put a claim's subject among its rivals, and say whether it stands where the claim puts it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from critic_mcp.checks.amounts import Amount, Pair, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.grid import Grid, Place
from critic_mcp.checks.tables.reading import HEADER, Mention, Reading
from critic_mcp.checks.tables.selection import combine, period_at, select, selected_rows, titled
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.periods import ALWAYS, Dated

_MOST_LISTED = 6
Subject = Mention | Dated
Groups = dict[str, list[Place]]
Scores = dict[str, Amount]


def rivals(reading: Reading, subject: Subject) -> tuple[Groups, str]:
    """The cells of the subject and of each of its rivals, and the subject's name among them."""
    grid, groups = reading.grid, defaultdict(list)
    if isinstance(subject, Dated):
        within = [dated for dated in reading.periods if dated is not subject]
        headed = {label.period.cut_to(subject.period) for label in grid.header} - {ALWAYS}
        headed = {period.filled(subject.period) for period in headed} if not within else set()
        each = [[Dated(0, 0, period)] for period in sorted(headed)] or [within]
        for place in (place for periods in each for place in select(replace(reading, periods=periods))):
            groups[str(period_at(grid, place).cut_to(subject.period))].append(place)
        return groups, str(subject.period)
    if subject.axis == HEADER:
        for column in grid.columns("number") if len(reading.measures) == 1 else ():
            if grid.header[column].name:
                groups[grid.header[column].text] += select(
                    replace(reading, measures=[subject._replace(members=[column])])
                )
        return {name: found for name, found in groups.items() if found}, grid.header[subject.members[0]].text
    alike = [label for label in reading.labels if label.axis == subject.axis]
    for row, column in select(replace(reading, labels=[label for label in reading.labels if label not in alike])):
        groups[grid.rows[row][subject.axis]].append((row, column))
    groups.pop("", None)
    return groups if len(alike) == 1 else {}, grid.rows[subject.members[0]][subject.axis]


def row_counts(reading: Reading, subject: Mention) -> tuple[Groups, str]:
    """Like `rivals`, for a claim that names no measure: "Japan has the most cars"."""
    grid, groups = reading.grid, defaultdict(list)
    for row in selected_rows(replace(reading, labels=[label for label in reading.labels if label is not subject])):
        groups[grid.rows[row][subject.axis]].append((row, subject.axis))
    groups.pop("", None)
    return groups, grid.rows[subject.members[0]][subject.axis]


def scores(grid: Grid, groups: Groups, how: str) -> Scores:
    """Nothing, unless every group has one and all are in one unit."""
    found = {name: worked.amount for name, places in groups.items() if (worked := combine(grid, places, how))}
    return found if len(found) == len(groups) and len({amount.unit for amount in found.values()}) == 1 else {}


def verdict(
    reading: Reading, groups: Groups, own: str, place: int, ways: Sequence[Scores], sure: bool
) -> Outcome | None:
    """`place` counts from the top, or from the bottom if negative. Every way of scoring must agree."""
    claim, grid, language = reading.claim, reading.grid, reading.claim.language
    if not all(own in way for way in ways):
        return None
    orders = [sorted(way, key=lambda name: way[name].value, reverse=place > 0) for way in ways]
    places = [_place(order, way, own) for order, way in zip(orders, ways, strict=True)]
    order, first, wanted = orders[0], ways[0], abs(place)
    listed = (
        order if len(order) <= _MOST_LISTED else list(dict.fromkeys([*order[: min(wanted + 2, _MOST_LISTED)], own]))
    )
    figures = (f"{name} {shown(first[name].value, language)}{'%' * (first[name].unit == PERCENT)}" for name in listed)
    standing = say(language, "exact_ranked", count=len(order), order=(" ≥ " if place > 0 else " ≤ ").join(figures))
    others = [label for label in reading.labels if grid.rows[label.members[0]][label.axis] != own]
    working = titled(
        replace(reading, labels=others, periods=[d for d in reading.periods if str(d.period) != own]), standing
    )
    cited = grid.cite([groups[name][0] for name in dict.fromkeys([own, *listed])])
    if set(places) == {wanted}:
        pairs = [Pair(figure, first[own], [way[own] for way in ways]) for figure in reading.stated]
        return rule(claim, pairs, working, cited, sure=sure)
    if not sure or wanted in places or None in places or wanted > len(order):
        return None
    holder = order[wanted - 1]
    correction = say(language, "exact_rank", name=own, place=places[0], count=len(order), other=holder)
    written = re.search(rf"(?<!\w){re.escape(own)}(?!\w)", claim.text)
    alone = all(other[wanted - 1 : wanted] == [holder] for other in orders) and _place(order, first, holder) == wanted
    mended = claim.text[: written.start()] + holder + claim.text[written.end() :] if written and alone else None
    explanation, disputed = say(language, "exact_contradicted"), (own,) if written else ()
    return Outcome(
        "contradicted", explanation, working, tuple(cited), correction, disputed, None if reading.stated else mended
    )


def _place(order: list[str], way: Scores, name: str) -> int | None:
    """None for a tie near the top, of which "the highest" is neither true nor false."""
    level = [place for place, other in enumerate(order, 1) if way[other].value == way[name].value]
    return level[0] if len(level) == 1 or level[0] > 3 else None
