"""Every exact check. Each is a pure function that settles a claim or abstains; the first to speak is heard."""

from collections.abc import Callable, Iterator, Sequence

from critic_mcp.checks import arithmetic, conversion, growth, proportion, rate, repeats, totals, weekday
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim, Outcome, UnsureError
from critic_mcp.checks.tables import settling
from critic_mcp.documents.model import Span

Check = Callable[[Claim, Material], Outcome | None]
Warn = Callable[[str], None]
_LONGEST = 2000
"""No check could account for every word of a longer claim."""


def _code(claim: Claim, material: Material) -> Outcome | None:
    return material.code.check(claim) if material.code else None


FINAL: Sequence[Check] = (arithmetic.check, _code)
"""These leave no English in doubt, so no judge is asked."""
# A table goes before the claim's own arithmetic, since it can tell which of the figures is the wrong one.
READING: Sequence[Check] = [own.check for own in (settling, growth, proportion, weekday, conversion, totals, rate)]
"""These read a sentence, which a language model does better. Only for the local judge is their word final."""
ALL = (FINAL[0], *READING, *FINAL[1:])
AFTER_THE_JUDGE: Sequence[Check] = (repeats.check,)
"""For claims that no source has decided."""


def first_outcome(checks: Sequence[Check], claim: Claim, material: Material, warn: Warn) -> Outcome | None:
    """What the first check to speak says. One that raises is passed over, with a warning."""
    for check in checks if len(claim.text) <= _LONGEST else ():
        try:
            if outcome := check(claim, material):
                return outcome
        except UnsureError:
            continue
        except Exception as error:
            warn(f"An exact check failed ({type(error).__name__}) and was left out for: {claim.text[:80]}")
    return None


def settled_in(text: str, language: str, warn: Warn) -> Iterator[tuple[Span, Claim, Outcome]]:
    """Each sentence or cell that the text's own figures settle, with no source and no judge."""
    material = Material(Draft(text, language))
    for block in (block for block in material.draft.blocks if block.kind in ("sentence", "cell")):
        claim = Claim(block.text, language, block=block)
        if outcome := first_outcome([arithmetic.check, *READING, *AFTER_THE_JUDGE], claim, material, warn):
            yield (block.start, block.end), claim, outcome
