"""What a run has done so far. It is saved after each call, and `resume` goes on from it."""

from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field

from critic_mcp.evidence.findings import Finding, Move, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.results import Criterion, Span
from critic_mcp.spending.budget import Spend


class Target(BaseModel):
    """A claim, or a part of a question, that the loop gathers evidence for."""

    text: str
    language: str
    span: Span | None = None
    subject: str = ""
    about: str = ""
    """What the claim is about, when it does not say so itself: the result's `subject`."""
    query: str = ""
    """The first search, if the caller or a model chose one. Otherwise claims on one subject share one."""
    priority: int = 0
    in_table: bool = False
    skipped: str | None = None
    """Why this sentence is no claim."""
    sentence: tuple[str, str, str] | None = None
    """The sentence, its heading and the one before, until a language model has taken claims from it."""
    links: dict[str, str | None] = {}
    """What each cited page says of the claim; None until that is known."""
    is_part: bool = False
    after: int | None = None
    """The place of a part whose answer this one still waits for."""
    expression: str = ""
    answer: str = ""
    answer_is_private: bool = False
    first_search_only: bool = False
    private: bool = False
    """Its words may come from the user's documents, so it is never searched for on the web."""
    origin: tuple[str, int] | None = None
    """The sentence a claim came from, and where that starts. A revised draft keeps the claims of unchanged ones."""

    finding: Finding | None = None
    """None until a search or look-up has been completed and judged."""
    pending: Finding | None = None
    """A finding that stands once the page behind its snippet proves not to be a copy of the checked text."""
    settled: bool = False
    looked: bool = False
    borrowed: bool = False
    searched: bool = False
    tried: list[str] = []
    hits: list[int] = []
    seen: list[tuple[int, int]] = []
    """The passages last judged. The same ones are never paid for twice."""
    moves: list[Move] = []

    # These last for one call.
    rounds: int = Field(default=0, exclude=True)
    ended: str | None = Field(default=None, exclude=True)
    blocked: str | None = Field(default=None, exclude=True)
    cause: str = Field(default="", exclude=True)
    barred: set[str] = Field(default=set(), exclude=True)

    @property
    def full_text(self) -> str:
        """With what it is about, for searching."""
        return f"{self.about} {self.text}".strip()

    @property
    def has_verdict(self) -> bool:
        return bool(self.finding and self.finding.decided)

    @property
    def unread_links(self) -> list[str]:
        return [url for url, status in self.links.items() if status is None]


class Version(BaseModel):
    """A draft that has been critiqued."""

    text: str
    targets: list[Target]
    criteria: list[Criterion]


class RunState(BaseModel):
    run_id: str
    tool: str
    arguments: dict[str, Any]
    language: str
    folders: list[str] = []
    """Paths that the command line or the Python API named. A tool call never can."""
    checked_file: str | None = None
    targets: list[Target] = []
    parts: list[Target] = []
    planned: bool = False
    """Whether `parts` is final, or still the rules' reading of the question."""
    composed: tuple[str, list[Quote]] | None = None
    """A model's answer, and the evidence that its markers count along."""
    draft: str | None = None
    """The version under critique. `targets` are its claims."""
    criteria: list[Criterion] | None = None
    earlier: list[Version] = []
    sources: list[Source] = []
    fetched: dict[str, list[int]] = {}
    """The sources that each finished request gave."""
    unreadable: dict[str, str] = {}
    copies: set[str] = set()
    first_spend: Spend = Spend(usd=Decimal(0))
    """The first call's spend. That of later calls is counted in the store, where a crash cannot lose it."""
    seconds: float = 0.0
