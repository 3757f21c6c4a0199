"""What a reasoner proposes, and what is left of it once the rules have been applied."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from critic_mcp.evidence.passages import Passage
from critic_mcp.results import Stance, Verdict


class Move(BaseModel, frozen=True):
    """One action of the loop. `look` judges from the pool; `lookup` first consults the user's files."""

    action: Literal["search", "news", "read", "calculate", "lookup", "look"]
    input: str = ""


@dataclass
class Judgement:
    """A reasoner's view of one claim or question. Nothing in it is trusted yet."""

    supports: list[Passage] = field(default_factory=list)
    refutes: list[Passage] = field(default_factory=list)
    related: list[Passage] = field(default_factory=list)
    explanation: str = ""
    correction: str = ""
    """The claim, rewritten with the least change that makes it agree with `refutes`."""
    mendable: bool = True
    """False if the judge has tried the evidence's figure in the claim, and found that this does not mend it."""
    score: float | None = None
    unsupported: list[str] = field(default_factory=list)
    """Stretches of the claim that the passages do not back."""
    answer: str = ""
    """For a question, a few words that a later question can be built on."""
    moves: list[Move] = field(default_factory=list)
    """What to try next, best first."""
    tentative: bool = False
    """The evidence leans one way, but one of `moves` is worth trying before the verdict stands."""
    partly: bool = False
    """`supports` back only some of the claim."""
    by_reader: bool = False
    """Set by the loop: whether a language model or the assistant judged, whose reading code does not second-guess."""
    saw_documents: bool = False
    """Set by the loop, not the reasoner: whether any of this may have been shaped by the user's documents."""


class Quote(BaseModel, frozen=True):
    """Offsets into a pooled source. The words are cut from the source when the result is written."""

    source: int
    start: int
    end: int
    stance: Stance

    @classmethod
    def of(cls, passage: Passage, stance: Stance) -> "Quote":
        return cls(source=passage.source.id, start=passage.start, end=passage.end, stance=stance)


class Finding(BaseModel):
    verdict: Verdict
    reason: str | None = None
    explanation: str = ""
    correction: str | None = None
    quotes: list[Quote] = []
    score: float | None = None
    disputed: list[str] = []
    """Stretches of the claim's text that are wrong or have no support."""
    mended: str | None = None
    """The claim's text with the least change that makes it agree with its quotes, if there is a safe one."""
    overruled: str | None = None
    """Why the judge's ruling was not accepted."""

    @property
    def decided(self) -> bool:
        return self.verdict in ("verified", "contradicted") or self.reason == "conflicting"
