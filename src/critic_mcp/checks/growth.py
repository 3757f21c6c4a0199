"""A change that does not follow from its own figures: "from 2,000 to 2,500, a 50% increase".

Right arithmetic says nothing of the figures that it starts from, so this never verifies.
"""

import re
from dataclasses import replace
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, converted, rounding_of, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.movement import Role, change, growth, roles, signed
from critic_mcp.checks.wording import Wording, follows, precedes, said, words_of
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.periods import periods_in

_MOST_ROUNDED = Decimal("0.05")


def check(claim: Claim, material: Material) -> Outcome | None:
    text, language = claim.text, claim.language
    stated = amounts_in(text, language)
    if len(stated) != 3 or not said("from", language).search(text) or cue("negation", language).search(text):
        return None
    of_percentages = sum(figure.unit == PERCENT for figure in stated) > 1
    found = roles(text, stated, language, of_percentages=of_percentages)
    if not found or not {"old", "new"} <= found.keys() or "times" in found:
        return None
    role: Role = "percent" if "percent" in found else "change"
    ends, figure = _ends(found["old"], found["new"]), found[role]
    direction = _direction(claim, stated)
    if not ends or not direction or figure.bound == "range" or (role == "percent" and ends[0].value <= 0):
        return None
    gap, gap_working = change(*ends, language)
    if role == "change":
        in_points = precedes("points", text, figure.end, language)
        gap = replace(gap, unit=PLAIN) if in_points else gap
        if figure.unit.dimension != gap.unit.dimension or (gap.unit == PLAIN and not in_points and figure.spelled):
            return None
        pair, working = Pair(figure, signed(gap, direction, figure)), gap_working
    else:
        rate, working = growth(*ends, language)
        # "From 20% to 25%, a 5% rise" is loosely put, but people mean the points.
        pair = Pair(figure, signed(rate, direction, figure), [signed(gap, direction, figure)] if of_percentages else [])
    wrong_way = direction * gap.value < 0 and figure.value > 0
    outcome = rule(claim, [pair], working)
    if not outcome or outcome.verdict == "verified":
        return None
    return replace(outcome, mended=None) if wrong_way else outcome


def _ends(old: Figure, new: Figure) -> tuple[Amount, Amount] | None:
    if {old.bound, new.bound} - {"exact", "about"} or (old.per_year and new.per_year and old.per_year != new.per_year):
        return None
    first, second = (
        Amount(end.value, end.unit, min(rounding_of(end), abs(end.value) * _MOST_ROUNDED)) for end in (old, new)
    )
    if old.step <= 1 < new.step and old.value < 1000 and old.text.rstrip()[-1].isdigit():
        return None  # In "from 2 to 3 million" the first figure may share the scale, or not.
    unit = new.unit if old.unit == PLAIN else old.unit
    start, end = converted(replace(first, as_percent=1), unit), converted(second, unit)
    return (start, end) if start and end else None


def _direction(claim: Claim, stated: list[Figure]) -> int:
    """1 for a rise and -1 for a fall, if the three figures are tied together with nothing else between them."""
    text, language = claim.text, claim.language
    wording = Wording(text, language)
    wording.remove_all(stated)
    wording.remove_all(periods_in(text, language))
    rises, falls = wording.take("rise") + wording.take("more"), wording.take("fall") + wording.take("less")
    if bool(rises) == bool(falls):
        return 0
    for name in ("from", "to", "points", "year_before", "period_before", "that_is", "between", "change"):
        wording.take(name)
    clause = re.compile(r"[,;:.(](?!\d)|$").search(text, stated[-1].end)
    end = clause.start() if clause else len(text)
    # What is measured may be named after the first two figures: "from 40 users to 50 users".
    nouns = {
        figure.end + 1 for figure in stated if any(follows(n, text, figure.start, language) for n in ("from", "to"))
    }
    between = [word for word in wording.left() if stated[0].start < word.start < end and word.start not in nouns]
    loose = between or said("conjunction", language).search(wording.rest, stated[0].end, stated[-1].start)
    named = [word.key for word in words_of(text) if word.start in nouns and word in wording.left()]
    return 0 if loose or len(set(named)) > 1 or said("compounded", language).search(text) else 1 if rises else -1
