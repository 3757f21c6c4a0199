"""An answer, with the passages it rests on."""

from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage


@dataclass(frozen=True)
class Found:
    answer: str
    quotes: list[Passage]
    """The one that holds the answer first."""
    sure: bool
    """Good enough to be reported as the answer."""
    final: bool = False
    """So good that further searches would be wasted."""
    margin: float = 0.0
    """How much likelier the extractive model finds it than no answer at all."""
