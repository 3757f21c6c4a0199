"""A change that does not follow from its own figures: "from 2,000 to 2,500, a 50% increase". This never verifies."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from critic_mcp.checks.amounts import Pair, amounts_in, equals, in_unit, numeral, refute
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, given, require, rule_out
from critic_mcp.checks.wording import Wording, said, senses
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.compare import ROUNDING
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN, Unit
from critic_mcp.quantities.periods import periods_in
from critic_mcp.tables.model import Amount

Role = Literal["old", "new", "change"]


def check(claim: Claim, material: Material) -> Outcome:
    stated = amounts_in(claim.text, claim.language)
    require(len(stated) == 3)
    wording = Wording(claim.text, claim.language, [*stated, *periods_in(claim.text, claim.language)])
    found = roles(wording, stated, sum(figure.unit == PERCENT for figure in stated) > 1)
    old, new, change = found["old"], found["new"], found["change"]
    rule_out(change.per_year, change.bound == "range", len({old.per_year, new.per_year} - {0}) > 1)
    # In "from 2 to 3 million" the first figure may share the scale, or not.
    rule_out(old.step <= 1 < new.step and old.value < 1000 and old.text[-1].isdigit())
    _require_one_clause(wording, stated)
    start = _as_rounded(old, new.unit if old.unit == PLAIN else old.unit)
    pair, working = change_between(wording, change, start, given(in_unit(_as_rounded(new, new.unit), start.unit)))
    outcome = refute(claim, pair, working)
    # If the change is the other way round, no other figure mends the sentence.
    return replace(outcome, mended=None) if pair.found.value < 0 else outcome


def direction_of(wording: Wording) -> int:
    """1 for a rise, -1 for a fall, and 0 if the words say neither or both."""
    return wording.says("rise", "more") - wording.says("fall", "less")


def roles(wording: Wording, stated: Sequence[Figure], of_percentages: bool) -> dict[Role, Figure]:
    """What each figure does in a sentence about a change. Abstains if two would have the same role."""
    found = {_role_of(wording, figure, of_percentages): figure for figure in stated}
    require(len(found) == len(stated))
    return found


def _role_of(wording: Wording, figure: Figure, of_percentages: bool) -> Role:
    start, end = figure.start, figure.end
    if wording.precedes(end, "points") or (figure.unit == PERCENT) > of_percentages:
        return "change"
    # In Spanish and French one word means both "from" and "by".
    link = wording.text.rfind(" ", 0, start - 1)
    of_a_change = wording.follows(start, "by") and wording.follows(link, "rise", "fall", "gap")
    if wording.follows(start, "from") and (not of_a_change or wording.says("to", start=end, end=end + 30)):
        return "old"
    is_by = wording.follows(start, "by") > wording.follows(start, "of")
    moves = wording.follows(start, "rise", "fall"), wording.precedes(end, "rise", "fall", "more", "less")
    return "change" if any((of_a_change, is_by, *moves, wording.says("gap"))) > wording.follows(start, "to") else "new"


def change_between(wording: Wording, stated: Figure, old: Amount, new: Amount) -> tuple[Pair, str]:
    """What a stated change should be, and the working. A fall of 5 is 5; with no direction, only size counts."""
    language, gap, direction = wording.language, new.value - old.value, direction_of(wording)
    first, second = numeral(old.value, language), numeral(new.value, language)
    sign = 1 if stated.value < 0 else direction or gap.compare(0)
    signed, in_points = Amount(gap * sign, old.unit, old.error + new.error), wording.precedes(stated.end, "points")
    if in_points or stated.unit != PERCENT:
        working = f"{second} - {first} {equals(gap, language)}".replace("- -", "+ ")
        return Pair(stated, signed._replace(unit=PLAIN) if in_points else signed), working
    require(old.value > 0, direction)
    percent, error = gap / old.value * 100, (new.error + old.error * abs(new.value) / old.value) / old.value * 100
    # "From 20% to 25%, a 5% rise" is loosely put, but people mean the points.
    pair = Pair(stated, Amount(percent * sign, PERCENT, error), [signed] * (old.unit == PERCENT))
    return pair, f"({second} - {first}) / {first} {equals(percent, language)}%"


def _as_rounded(figure: Figure, unit: Unit) -> Amount:
    """With how far from it the truth may lie. A plain whole number, or a price in cents, is taken as exact."""
    require(figure.bound in ("exact", "about"))
    most, is_exact = abs(figure.value) * ROUNDING, figure.step == 1 or (unit.is_money and figure.step < 1)
    return Amount(figure.value, unit, most if figure.bound == "about" else min(most, figure.step / 2 * (not is_exact)))


def _require_one_clause(wording: Wording, stated: list[Figure]) -> None:
    """Abstain unless the three figures are tied together, with nothing between them but what is measured."""
    text, language, (first, _, last) = wording.text, wording.language, stated
    end = given(re.compile(r"[,;:.(](?!\d)|$").search(text, last.end)).start()
    links = ("from", "to", "points", "year_before", "period_before", "that_is", "between", "change")
    words = [word for word in wording.left("rise", "more", "fall", "less", *links) if first.start < word.start < end]
    nouns = {figure.end + 1 for figure in stated if figure.unit != PERCENT}  # "from 40 users to 50 users"
    rule_out(len({senses(word.text, language) for word in words}) > 1, *(word.start not in nouns for word in words))
    rule_out(cue("clause_break", language).search(text, first.end, last.start), not direction_of(wording))
    rule_out(said(language, "compounded").search(text), cue("negation", language).search(text))
