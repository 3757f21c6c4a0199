"""Growth between two periods, or the gap between two rows: "Sales rose 15% in 2025", "North sold more than South"."""

from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, equals, rule, shown
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.movement import Role, change, growth, roles, signed
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.selection import (
    Worked,
    accounted_for,
    percentages_beside,
    period_at,
    quantity,
    select,
    titled,
    with_only_measure,
)
from critic_mcp.checks.wording import Wording, follows, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.periods import ALWAYS, Dated, Period

_MULTIPLES = {"double": Decimal(2), "triple": Decimal(3), "halve": Decimal("0.5")}


def check(reading: Reading) -> Outcome | None:
    claim, wording, reading = reading.claim, reading.wording.copy(), with_only_measure(reading)
    if any(said(name, claim.language).search(wording.rest) for name in ("share", "most", "least")):
        return None
    year_before, just_before = wording.take("year_before"), wording.take("period_before")
    multiples = [(match, value) for name, value in _MULTIPLES.items() for match in wording.take(name)]
    cues = {name: wording.take(name) for name in ("than", "rise", "fall", "more", "less", "gap", "points", "times")}
    # "A change of 5%" has no direction, so it is verified only for a rise, and never contradicted.
    neutral = wording.take("change")
    cues["rise"] += neutral if not cues["fall"] else []
    moves, compares = bool(cues["rise"] or cues["fall"]), bool(cues["more"] or cues["less"])
    directions = {1 if name in ("rise", "more") else -1 for name in ("rise", "more", "fall", "less") if cues[name]}
    if reading.ordinals or len(directions) > 1 or not (directions or cues["gap"] or multiples or cues["times"]):
        return None
    cues["than"] += said("beats", claim.language).finditer(reading.wording.rest)
    sides = _two_things(reading)
    if sides and (moves or not (cues["than"] or cues["gap"])):
        return None
    in_time = not sides
    sides = sides or two_periods(reading, bool(cues["than"]), bool(year_before), moves and not compares)
    how = next((how for how in ("average", "median", "sum") if wording.take(how)), "")
    old, new = (quantity(side, how) for side in sides) if sides else (None, None)
    if not (old and new) or old.amount.unit != new.amount.unit or (how in ("average", "median") and not old.working):
        return None
    if not in_time and (year_before or just_before):
        return None
    of_percentages = old.amount.unit == PERCENT or bool(old.amount.as_percent)
    stated = roles(claim.text, reading.stated, claim.language, of_percentages=of_percentages)
    if stated and "new" in stated and (not in_time or (cues["gap"] and not directions)):
        adjacent = cues["gap"] or _only_names_between(reading, stated["new"], wording)
        stated = {"change": stated["new"]} if len(stated) == 1 and adjacent else None
    if stated is None or (multiples and (len(multiples) > 1 or "times" in stated)):
        return None
    for match, value in multiples:
        stated["times"] = Figure("amount", *match.span(), match[0], "", value, value, bound="about", spelled=True)
    for name in ("from", "to", "between"):
        wording.take(name)
    places = [*old.places, *new.places]
    sure = accounted_for(reading, wording, places)
    if sure is None:
        return None
    sure = sure and old.sure and new.sure and not neutral and all(side.sure for side in sides or ())
    return _outcome(reading, old, new, stated, sum(directions), sure)


def _only_names_between(reading: Reading, figure: Figure, wording: Wording) -> bool:
    """As in "160 units more"."""
    words = reading.claim.text[figure.end :].split()[1:2]
    return bool(words) and any(said(name, wording.language).fullmatch(words[0]) for name in ("more", "less"))


def _two_things(reading: Reading) -> tuple[Reading, Reading] | None:
    """The thing compared with, then the subject, which the claim names first."""
    if len(reading.measures) == 2:
        return replace(reading, measures=reading.measures[1:]), replace(reading, measures=reading.measures[:1])
    for first in reading.labels:
        same = [label for label in reading.labels if label.axis == first.axis]
        if len(same) == 2 and len(reading.periods) < 2:
            others = [label for label in reading.labels if label not in same]
            return replace(reading, labels=[*others, same[1]]), replace(reading, labels=[*others, same[0]])
    return None


def two_periods(reading: Reading, compares: bool, by_year: bool, moves: bool) -> tuple[Reading, Reading] | None:
    """The earlier period, then the later. With "than", the period that the claim names last comes first."""
    if len(reading.measures) > 1 or len({label.axis for label in reading.labels}) < len(reading.labels):
        return None
    year = Period(max((dated.period.year for dated in reading.periods), default=0))
    periods = [dated.period.filled(year) for dated in reading.periods]
    if len(periods) == 2:
        periods = periods[::-1] if compares and not moves else sorted(periods)
    elif len(periods) == 1:
        periods = _with_other_end(reading, periods[0], by_year)
    elif not periods and moves:
        periods = sorted({period_at(reading.grid, place) for place in select(reading)})
    # Of many periods, a claim that does not say may well mean the latest. That is not certain enough to contradict it.
    sure = len(periods) == 2
    periods = periods if len(periods) < 3 else [periods[0] if reading.periods else periods[-2], periods[-1]]
    if len(periods) != 2 or len(reading.periods) > 2 or ALWAYS in periods or periods[0] == periods[1]:
        return None
    old, new = (replace(reading, periods=[Dated(0, 0, period)], sure=sure) for period in periods)
    return old, new


def _with_other_end(reading: Reading, period: Period, by_year: bool) -> list[Period]:
    """ "In 2025" is measured against the period before it, and "since 2024" against the only one after."""
    text, dated = reading.claim.text, reading.periods[0]
    language = reading.claim.language
    is_base = any(follows(name, text, dated.start, language) for name in ("from", "base", "than"))
    if is_base and not follows("of", text, dated.start, language):
        every = {period_at(reading.grid, place).cut_to(period) for place in select(replace(reading, periods=[]))}
        return [period, *sorted(other for other in every if other > period)]
    if by_year or period == Period(period.year):
        return [period._replace(year=period.year - 1), period] if period.year else []
    if period.day:
        return []
    if period.month:
        year, month = divmod(period.year * 12 + period.month - 2, 12)
        return [Period(year * bool(period.year), month // 3 + 1, month + 1), period]
    year, quarter = divmod(period.year * 4 + period.quarter - 2, 4)
    return [Period(year * bool(period.year), quarter + 1), period]


def _outcome(
    reading: Reading, old: Worked, new: Worked, stated: dict[Role, Figure], direction: int, sure: bool
) -> Outcome | None:
    claim, language = reading.claim, reading.claim.language
    first, second = old.amount, new.amount
    if first.value <= 0 and stated.keys() & {"percent", "times"}:
        return None
    gap, gap_working = change(first, second, language)
    steps, pairs = [old.working, new.working], []
    beside = percentages_beside(reading.grid, new.places) + _against_a_year_before(reading, new)
    for role, figure in stated.items():
        if role in ("old", "new"):
            pairs.append(
                Pair(figure, *((first, [second]) if role == "old" else (second, [first, signed(gap, 0, figure)])))
            )
        elif role == "percent":
            rate, working = growth(first, second, language)
            others = [
                signed(other, 0, figure)
                for other in (*beside, *([gap] if gap.unit == PERCENT or gap.as_percent else []))
            ]
            pairs.append(Pair(figure, signed(rate, direction, figure), others))
            steps.append(working)
        elif role == "times":
            ratio = second.value / first.value
            pairs.append(Pair(figure, Amount(ratio), [Amount(ratio - 1), Amount(1 / ratio if ratio else ratio)]))
            steps.append(f"{shown(second.value, language)} / {shown(first.value, language)} {equals(ratio, language)}")
        else:
            in_points = figure.unit == PLAIN and (gap.unit == PERCENT or gap.as_percent)
            found = (
                Amount(gap.value * (gap.as_percent or 1), PLAIN, gap.error * (gap.as_percent or 1))
                if in_points
                else gap
            )
            pairs.append(Pair(figure, signed(found, direction, figure), [signed(gap, direction, figure), second]))
    if "change" in stated or not stated.keys() & {"percent", "times"}:
        steps.append(gap_working)
    working = titled(reading, "; ".join(filter(None, steps)))
    cited = reading.grid.cite(
        [*new.places[:12], *old.places[:12]] if len(old.places) <= 6 else [*new.places, *old.places]
    )
    negative = any(figure.value < 0 for role, figure in stated.items() if role in ("percent", "change"))
    if direction * gap.value < 0 and not negative:
        if (
            not sure
            or min(first.value, second.value) < 0
            or len(beside) > len(percentages_beside(reading.grid, new.places))
        ):
            return None
        correction = say(
            language, "exact_other_way", new=shown(second.value, language), old=shown(first.value, language)
        )
        return Outcome("contradicted", say(language, "exact_contradicted"), working, tuple(cited), correction)
    if (not gap.value and direction) or not (pairs or (direction and sure and min(first.value, second.value) >= 0)):
        return None
    return rule(claim, pairs, working, cited, sure=sure)


def _against_a_year_before(reading: Reading, new: Worked) -> list[Amount]:
    """Growth "in Q2" is as often measured against the same quarter of the year before."""
    period = reading.periods[0].period if len(reading.periods) == 1 else ALWAYS
    if not (period.year and period.quarter):
        return []
    old = quantity(replace(reading, periods=[Dated(0, 0, period._replace(year=period.year - 1))]))
    return [growth(old.amount, new.amount, reading.claim.language)[0]] if old and old.amount.value > 0 else []
