"""Claims that set two figures against each other: growth between periods, or a difference between rows."""

from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Pair, rule, shown
from critic_mcp.checks.growth import Role, compare, roles
from critic_mcp.checks.model import Outcome
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.tables.scopes import Worked, cite, how_of, value
from critic_mcp.checks.wording import follows, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT
from critic_mcp.tables.periods import Period

_CUES = (
    "year_before",
    "doubled",
    "rise",
    "fall",
    "more",
    "less",
    "gap",
    "than",
    "from",
    "to",
    "base",
    "times",
    "points",
)


def change(reading: Reading) -> Outcome | None:
    up, down = (any(map(reading.says, cues)) for cues in (("rise", "more", "doubled"), ("fall", "less")))
    is_plain = up != down or (reading.says("gap") and not up and len(reading.stated) == 1)
    sides = _sides(reading) if is_plain and reading.is_explained(*_CUES, "sum", "average", "median") else None
    if not sides or sides[0].amount.unit != sides[1].amount.unit or min(side.amount.value for side in sides) < 0:
        return None
    old, new = sides
    stated = _roles(reading, new.amount.unit == PERCENT)
    pairs = [_pair(reading, role, figure, old, new, up - down) for role, figure in stated.items()]
    if None in pairs or len(stated) < len(reading.stated) or old.amount.value == new.amount.value:
        return None
    working = "; ".join(filter(None, (old.working, new.working, *(pair[1] for pair in pairs if pair))))
    cited, language = tuple(cite(reading, old, new)), reading.claim.language
    if (up - down) * (new.amount.value - old.amount.value) >= 0:
        return rule(reading.claim, [pair[0] for pair in pairs if pair], working, cited, sure=reading.sure)
    correction = say(
        language, "exact_other_way", new=shown(new.amount.value, language), old=shown(old.amount.value, language)
    )
    return (
        Outcome("contradicted", say(language, "exact_contradicted"), working, cited, correction)
        if reading.sure
        else None
    )


def _sides(reading: Reading) -> tuple[Worked, Worked] | None:
    """The figure that the claim starts from or compares with, and then its subject's."""
    names, periods, how = reading.names, [dated.period for dated in reading.periods], how_of(reading)
    rivals = [name for name in names if sum(other.column is name.column for other in names) > 1]
    if len(rivals) == 2 and len(periods) <= 1 and _is_compared(reading, rivals[0].end, rivals[1].start):
        old, new = (value(reading, [name for name in names if name != out], periods, how) for out in rivals)
    elif not rivals and (ends := _ends(reading)):
        old, new = (value(reading, names, [period], how) for period in ends)
    else:
        return None
    return (old, new) if old and new else None


def _is_compared(reading: Reading, start: int, end: int) -> bool:
    """Whether words such as "than" stand between two things, so that the first is the subject."""
    between, language = reading.wording.rest[start:end], reading.claim.language
    moves = any(map(reading.says, ("rise", "fall", "doubled")))
    return not moves and bool(
        reading.says("gap") or said("than", language).search(between) or said("beats", language).search(between)
    )


def _ends(reading: Reading) -> tuple[Period, Period] | None:
    text, language, dated = reading.claim.text, reading.claim.language, reading.periods
    moves = any(map(reading.says, ("rise", "fall", "doubled")))
    if len(dated) == 2:
        first, last = (one.period for one in dated)
        is_span = text[dated[0].end : dated[1].start] in "-–" or any(
            map(reading.says, ("from", "between", "base", "than"))
        )
        if _is_compared(reading, dated[0].end, dated[1].start):
            return last, first
        is_ordered = bool(first.year) == bool(last.year) and not reading.says("year_before")
        return (min(first, last), max(first, last)) if moves and is_span and is_ordered else None
    years = {h.period.year for h in reading.measure} | {year for column in reading.index.times for year in column.years}
    last = (
        dated[0].period
        if len(dated) == 1
        else Period(max(years) * (len(years - {0}) == 2 and not dated) if years else 0)
    )
    is_start = dated and any(
        follows(name, text, dated[0].start, language) for name in ("from", "base", "than", "until")
    )
    is_yearly = reading.says("year_before") or (moves and last == Period(last.year))
    return (last._replace(year=last.year - 1), last) if last.year and is_yearly and not is_start else None


def _roles(reading: Reading, of_percentages: bool) -> dict[Role, Figure]:
    found = roles(reading.claim, reading.stated, of_percentages)
    # In "A had more than B's 600" and "it was 100 in 2020 and rose in 2021", the figure is not the subject's.
    new = found.get("new")
    if new and not follows("to", reading.claim.text, new.start, reading.claim.language):
        later = [dated.period for dated in reading.periods]
        than = said("than", reading.claim.language).search(reading.wording.rest, 0, new.start)
        if than or later != sorted(later, reverse=True):
            return {}
    if doubled := said("doubled", reading.claim.language).search(reading.wording.rest):
        twice = Figure("amount", *doubled.span(), doubled[0], value=Decimal(2), step=Decimal("0.1"), spelled=True)
        found["times"] = replace(twice, bound="above" if " " in doubled[0] else "about")
    return found


def _pair(
    reading: Reading, role: Role, figure: Figure, old: Worked, new: Worked, direction: int
) -> tuple[Pair, str] | None:
    if role in ("old", "new"):
        return Pair(figure, (old if role == "old" else new).amount), ""
    found = compare(reading.claim, role, figure, old.amount, new.amount, direction)
    return found if found and (direction or role == "change") else None
