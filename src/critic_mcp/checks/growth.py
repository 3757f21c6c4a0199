"""A change that does not follow from its own figures: "from 2,000 to 2,500, a 50% increase". This never verifies."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, converted, equals, numeral, refute
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, given, require, rule_out
from critic_mcp.checks.wording import Wording, follows, precedes, said
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import singular
from critic_mcp.quantities.compare import ROUNDING
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit
from critic_mcp.tables.periods import periods_in

Role = Literal["old", "new", "change", "percent", "times"]


def check(claim: Claim, material: Material) -> Outcome | None:
    stated = amounts_in(claim.text, claim.language)
    require(len(stated) == 3)
    found = roles(claim, stated, sum(figure.unit == PERCENT for figure in stated) > 1)
    role: Role = "percent" if "percent" in found else "change"
    require(found.keys() == {"old", "new", role})
    rule_out(found[role].per_year, found[role].bound == "range")
    pair, working = change_between(
        claim, role, found[role], *_start_and_end(found["old"], found["new"]), _direction(claim, stated)
    )
    outcome = given(refute(claim, pair, working))
    # If the change is the other way round, no other figure mends the sentence.
    return replace(outcome, mended=None) if pair.found.value < 0 else outcome


def roles(claim: Claim, stated: Sequence[Figure], of_percentages: bool) -> dict[Role, Figure]:
    """What each figure does in a sentence about a change. Abstains if two would have the same role."""
    found = {_role_of(claim.text, figure, claim.language, of_percentages): figure for figure in stated}
    require(len(found) == len(stated))
    return found


def _role_of(text: str, figure: Figure, language: str, of_percentages: bool) -> Role:
    def after(*names: str, start: int = figure.start) -> bool:
        return any(follows(name, text, start, language) for name in names)

    def before(*names: str) -> bool:
        return any(precedes(name, text, figure.end, language) for name in names)

    if before("points", "times"):
        return "change" if before("points") else "times"
    if figure.unit == PERCENT and not of_percentages:
        return "percent"
    # In Spanish and French one word means both "from" and "by".
    links = said("by", language).finditer(text, max(0, figure.start - 8), figure.start)
    of_a_change = after("by") and any(after("rise", "fall", "gap", start=link.start()) for link in links)
    if after("from") and (not of_a_change or said("to", language).search(text, figure.end, figure.end + 30)):
        return "old"
    moves = (after("rise", "fall"), before("rise", "fall", "more", "less"), after("by") > after("of"), of_a_change)
    if after("to") or not any(moves):
        return "new"
    return "percent" if figure.unit == PERCENT else "change"


def change_between(
    claim: Claim, role: Role, stated: Figure, old: Amount, new: Amount, direction: int
) -> tuple[Pair, str]:
    """What a figure in this role should be, and the working. A fall of 5 is 5; with no direction, only size counts."""
    language, gap = claim.language, Amount(new.value - old.value, new.unit, old.error + new.error)
    first, second = numeral(old.value, language), numeral(new.value, language)
    sign = 1 if stated.value < 0 else direction or (1 if gap.value > 0 else -1)
    signed = gap._replace(value=gap.value * sign)
    if role == "change":
        in_points = gap.unit == PERCENT and precedes("points", claim.text, stated.end, language)
        working = f"{second} - {f'({first})' if old.value < 0 else first} {equals(gap.value, language)}"
        return Pair(stated, signed._replace(unit=PLAIN) if in_points else signed), working
    require(old.value > 0, direction)
    ratio, error = new.value / old.value, (new.error + old.error * abs(new.value) / old.value) / old.value
    if role == "times":  # "Three times more" is three times as much to some, and four times to others.
        require(sign > 0)
        pair = Pair(stated, Amount(ratio, error=error), [Amount(ratio - 1, error=error)])
        return pair, f"{second} / {first} {equals(ratio, language)}"
    # "From 20% to 25%, a 5% rise" is loosely put, but people mean the points.
    pair = Pair(stated, Amount((ratio - 1) * 100 * sign, PERCENT, error * 100), [signed] * (gap.unit == PERCENT))
    return pair, f"({second} - {first}) / {first} {equals((ratio - 1) * 100, language)}%"


def _start_and_end(old: Figure, new: Figure) -> tuple[Amount, Amount]:
    # In "from 2 to 3 million" the first figure may share the scale, or not.
    shares_scale = old.step <= 1 < new.step and old.value < 1000 and old.text.rstrip()[-1].isdigit()
    rule_out({old.bound, new.bound} - {"exact", "about"}, len({old.per_year, new.per_year} - {0}) > 1, shares_scale)
    start, end = _rounded(old, new.unit if old.unit == PLAIN else old.unit), _rounded(new, new.unit)
    return start, given(converted(end, start.unit))._replace(unit=start.unit)


def _rounded(figure: Figure, unit: Unit) -> Amount:
    """With how far from it the truth may lie. A plain whole number, or a price in cents, is taken as exact."""
    is_exact = figure.step == 1 or (unit.dimension.isupper() and figure.step < 1)
    most = abs(figure.value) * ROUNDING
    return Amount(figure.value, unit, most if figure.bound == "about" else min(most, figure.step / 2 * (not is_exact)))


def _direction(claim: Claim, stated: list[Figure]) -> int:
    """1 for a rise and -1 for a fall. Abstains unless the three figures are tied together, with nothing between."""
    text, language = claim.text, claim.language
    wording = Wording(text, language)
    wording.remove_all([*stated, *periods_in(text, language)])
    direction = bool(wording.take("rise", "more")) - bool(wording.take("fall", "less"))
    wording.take("from", "to", "points", "year_before", "period_before", "that_is", "between", "change")
    end = given(re.compile(r"[,;:.(](?!\d)|$").search(text, stated[-1].end)).start()
    words = [word for word in wording.left() if stated[0].start < word.start < end]
    # What is measured may be named after the figures: "from 40 users to 50 users".
    nouns = {figure.end + 1 for figure in stated if figure.unit != PERCENT}
    rule_out(len({singular(word.text) for word in words}) > 1, {word.start for word in words} - nouns)
    rule_out(said("conjunction", language).search(wording.rest, stated[0].end, stated[-1].start))
    rule_out(said("compounded", language).search(text), cue("negation", language).search(text), not direction)
    return direction
