"""Every exact check. Each is a pure function that settles a claim or abstains; the first to speak is heard."""

import re
from collections.abc import Callable, Sequence

from critic_mcp.checks import arithmetic, conversion, growth, proportion, rate, repeats, totals, weekday
from critic_mcp.checks.code import defaults, names
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables import aggregate, cell, count, difference, fastest, rank, settling, share

Check = Callable[[Claim, Material], Outcome | None]
OVER_A_TABLE = (cell.check, difference.check, share.check, fastest.check, rank.check, aggregate.check, count.check)
_ONLY_A_NUMBER = re.compile(r"[^\w`]*\d[\d.,]*\W*")
_LONGEST = 2000
"""No check could account for every word of a longer claim."""


def _tables(claim: Claim, material: Material) -> Outcome | None:
    return settling.settle(claim, material, OVER_A_TABLE)


BEFORE_THE_JUDGE: Sequence[Check] = (
    arithmetic.check,
    # A table goes before the claim's own arithmetic, since it can tell which of the figures is the wrong one.
    _tables,
    growth.check,
    proportion.check,
    weekday.check,
    conversion.check,
    totals.check,
    rate.check,
    defaults.check,
    names.check,
)
AFTER_THE_JUDGE: Sequence[Check] = (repeats.check,)
"""For claims that no source has decided."""


def run(checks: Sequence[Check], claim: Claim, material: Material) -> Outcome | None:
    if len(claim.text) > _LONGEST:
        return None
    if claim.block and claim.block.cell and _ONLY_A_NUMBER.fullmatch(claim.block.cell.value):
        checks = [check for check in checks if check in (_tables, totals.check)]
    return next(filter(None, (check(claim, material) for check in checks)), None)
