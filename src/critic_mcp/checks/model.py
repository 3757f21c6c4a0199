"""What an exact check is asked, and what it answers."""

from dataclasses import dataclass

from critic_mcp.documents.model import Block, Span
from critic_mcp.evidence.passages import Source
from critic_mcp.results import Stance, Verdict


@dataclass(frozen=True)
class Claim:
    text: str
    language: str = "en"
    subject: str = ""
    block: Block | None = None
    """Where the claim stands in the checked text, if it comes from one."""

    @property
    def setting(self) -> str:
        """What the claim may leave unsaid, since its subject and the lines above it say it."""
        above = [line.text for line in self.block.ancestry if line.kind != "header"] if self.block else []
        return ". ".join(dict.fromkeys(filter(None, (*above, self.subject))))


@dataclass(frozen=True)
class Cited:
    source: Source
    span: Span
    is_context: bool = False
    """A header row or a note on units, which takes no side."""


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    explanation: str
    working: str = ""
    """The calculation, in one line."""
    cited: tuple[Cited, ...] = ()
    correction: str | None = None
    disputed: tuple[str, ...] = ()
    mended: str | None = None
    reason: str | None = None

    @property
    def stance(self) -> Stance:
        return "supports" if self.verdict == "verified" else "refutes" if self.verdict == "contradicted" else "context"
