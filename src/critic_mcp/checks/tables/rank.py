"""The largest, the smallest and the nth: "The West had the highest sales", "The lowest price was $5"."""

import re
from collections import defaultdict
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, rule
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.grid import Place
from critic_mcp.checks.tables.reading import Mention, Reading
from critic_mcp.checks.tables.selection import (
    accounted_for,
    adds_up,
    by_year,
    is_whole,
    period_at,
    quantity,
    select,
    titled,
)
from critic_mcp.checks.tables.standings import Subject, rivals, row_counts, scores, verdict
from critic_mcp.checks.wording import Wording, follows, said
from critic_mcp.tables.periods import Dated


def check(reading: Reading) -> Outcome | None:
    wording = reading.wording.copy()
    if len(reading.stated) > 1 or len(reading.ordinals) > 1 or not is_whole(reading):
        return None
    nth = [(match, place) for place in (2, 3) for match in wording.take(f"most_{place}")]
    least, most, ranked = wording.take("least"), wording.take("most"), wording.take("rank")
    tops = [*least, *most, *(match for match, _ in nth)]
    if (least and most) or not (tops or (ranked and reading.ordinals)):
        return None
    place = int(reading.ordinals[0].value) if reading.ordinals else nth[0][1] if nth else 1
    how = next((how for how in ("average", "median", "sum") if wording.take(how)), "")
    for name in ("any", "row", "day"):
        wording.take(name)
    subjects = _subjects(reading, min(tops or ranked, key=re.Match.start))
    if not subjects:
        return None if how or place > 1 else _extreme(reading, wording, "least" if least else "most")
    if not (reading.measures or how or select(reading)):
        return _by_rows(reading, subjects, -place if least else place, tops)
    outcomes = []
    for subject in subjects:
        groups, own = rivals(reading, subject)
        if len(groups) < 2 and len(subjects) > 1:
            continue
        rest = wording.copy()
        for name in ("year", "quarter", "month") if isinstance(subject, Dated) else ():
            rest.take(name)
        sure = accounted_for(reading, rest, [found for group in groups.values() for found in group])
        if sure is None or len(groups) < 2 or own not in groups:
            return None
        single = all(len(found) == 1 for found in groups.values())
        ways = [how or "sum"] if how or single else _ways(reading, groups[own], "least" if least else "most")
        found = [scores(reading.grid, groups, way) for way in ways]
        outcomes.append(verdict(reading, groups, own, -place if least else place, found, sure))
        # "Ranks second" mostly counts from the top, but not for a time or a price.
        if not (tops or adds_up(reading, groups[own])):
            upwards = verdict(reading, groups, own, -place, found, sure)
            if said("less_is_better", reading.claim.language).search(reading.claim.text) or (
                upwards and upwards.verdict == "verified" and outcomes[-1] and outcomes[-1].verdict != "verified"
            ):
                return None
    return outcomes[0] if len({outcome and outcome.verdict for outcome in outcomes}) == 1 else None


def _by_rows(reading: Reading, subjects: list[Subject], place: int, tops: list[re.Match[str]]) -> Outcome | None:
    """Only if the superlative is followed by the table's own word for its rows."""
    wording, subject, language = reading.wording.copy(), subjects[0], reading.claim.language
    noun = re.compile(r" (?:\w+ of )?(\w+)").match(reading.claim.text, tops[0].end()) if tops else None
    named = noun and (noun.start(1) in wording.known or said("row", language).fullmatch(noun[1]))
    if (
        not named
        or len(subjects) > 1
        or not isinstance(subject, Mention)
        or not said("by_number", language).match(reading.claim.text, tops[0].start())
    ):
        return None
    for name in ("least", "most", "any", "row"):
        wording.take(name)
    groups, own = row_counts(reading, subject)
    counts = {name: Amount(Decimal(len(found))) for name, found in groups.items()}
    sure = accounted_for(reading, wording, [found for group in groups.values() for found in group], measured=False)
    return verdict(reading, groups, own, place, [counts], sure) if sure and len(groups) > 1 else None


def _ways(reading: Reading, places: list[Place], extreme: str) -> list[str]:
    """Where each rival has several rows, the claim may mean their sum, their average or the best of them."""
    one_year = [
        place for place in places if period_at(reading.grid, place).year == period_at(reading.grid, places[0]).year
    ]
    if adds_up(reading, places):
        return ["sum"]
    return ["sum", "average", extreme] if adds_up(reading, one_year) else ["average", extreme]


def _subjects(reading: Reading, top: re.Match[str]) -> list[Subject]:
    """What the claim may be ranking. Nothing, if it only gives the extreme figure: "North's best month brought 90"."""
    text, language = reading.claim.text, reading.claim.language
    things = reading.measures[:1] if reading.grid.lists_items else reading.labels
    every: list[Subject] = [*things, *reading.periods]
    named = sorted((found for found in every if found.end), key=lambda found: found.start)
    earlier, later = ([found for found in named if (found.start > top.start()) == side] for side in (False, True))
    if follows("own", text, top.start(), language):  # "North had its highest sales in May."
        return [] if reading.stated and not _stated_aside(reading) else later[:1]
    if acting := [found for found in earlier if _acts(reading, found, top)]:
        return acting[-1:]
    verbs = [match.start() for match in said("verb", language).finditer(reading.wording.rest, top.end())]
    answer = [found for found in later if verbs and verbs[-1] < found.start]
    if answer and all(answer[0].start < figure.start for figure in reading.stated):
        return answer[:1]  # "The region with the highest sales was the West."
    if reading.stated:
        return []
    return later[:1] if later and not verbs and all(isinstance(found, Dated) for found in earlier) else [*named]


def _stated_aside(reading: Reading) -> bool:
    return reading.claim.text[: reading.stated[0].start].rstrip().endswith("(")


def _acts(reading: Reading, found: Mention | Dated, top: re.Match[str]) -> bool:
    """Whether a name is the subject of the verb before the superlative: "the West region had the highest"."""
    text, language = reading.claim.text, reading.claim.language
    if follows("preposition", text, found.start, language):
        return False
    between = Wording(reading.wording.rest[: top.end()], language)
    between.remove(0, found.end)
    for group in reading.groups:
        between.remove(group.start, min(group.end, top.end())) if group.start < top.end() else None
    rest = between.rest.lstrip("\0 ,")
    if any(said(name, language).match(rest) for name in ("verb", "rank", "leads")):
        return True
    # The measure's own word may be the verb: "the West sold the most".
    after = [text[m.end : top.start()].strip() for m in reading.measures if m.start == len(between.rest) - len(rest)]
    return bool(after) and (not after[0] or bool(said("definite", language).fullmatch(after[0])))


def _extreme(reading: Reading, wording: Wording, how: str) -> Outcome | None:
    grid, places = reading.grid, select(reading)
    sure = accounted_for(reading, wording, places)
    worked = quantity(reading, how) if len(places) > 1 and reading.stated and sure is not None else None
    if not worked:
        return None
    others = by_year(reading, places, how)
    # "The best month brought 90" may be about the months' totals, and not about single rows.
    for column in (group.members[0] for group in reading.groups):
        groups = defaultdict(list)
        for place in places:
            groups[grid.rows[place[0]][column]].append(place)
        totals = sorted(scores(grid, groups, "sum").values(), key=lambda amount: amount.value)
        others += totals[-1:] if how == "most" else totals[:1]
    pair, cited = Pair(reading.stated[0], worked.amount, others), grid.cite(worked.places)
    return rule(reading.claim, [pair], titled(reading, worked.working), cited, sure=bool(sure) and worked.sure)
