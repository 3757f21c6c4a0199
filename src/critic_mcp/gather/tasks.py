"""A task is a claim to check or a question to answer. It is in one state at a time; `transitions.py` changes it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, InstanceOf

from critic_mcp.documents import urls
from critic_mcp.errors import CriticError
from critic_mcp.evidence.findings import Finding, Move
from critic_mcp.languages.words import fingerprint
from critic_mcp.ports import Sentence
from critic_mcp.results import Span


@dataclass(frozen=True)
class Unsplit:
    """A sentence whose claims a language model has yet to list."""

    sentence: Sentence
    skipped: str | None = None
    """Why the rules see no claim in it."""
    sent: bool = False
    name: Literal["unsplit"] = "unsplit"


@dataclass(frozen=True)
class Waiting:
    """A question that needs the answer to the one at `place`."""

    place: int
    name: Literal["waiting"] = "waiting"


@dataclass(frozen=True)
class Ready:
    """Its next step is still to be chosen."""

    name: Literal["ready"] = "ready"


@dataclass(frozen=True)
class Fetching:
    moves: tuple[Move, ...]
    name: Literal["fetching"] = "fetching"


@dataclass(frozen=True)
class Judging:
    """What `moves` brought is in the pool, and is waiting for the judge or has been `sent` to it."""

    moves: tuple[Move, ...] = ()
    sent: bool = False
    name: Literal["judging"] = "judging"


@dataclass(frozen=True)
class AwaitingRuling:
    """The calling assistant is asked about it, or about the question it waits for. A later call brings the ruling."""

    then: Annotated[Waiting | Judging, Field(discriminator="name")]
    name: Literal["awaiting_ruling"] = "awaiting_ruling"


@dataclass(frozen=True)
class Held:
    """Stopped by a cap or a failure. A later call goes on from `then`."""

    reason: str
    cause: str
    then: Annotated[Unsplit | Waiting | Ready | Judging, Field(discriminator="name")]
    name: Literal["held"] = "held"


@dataclass(frozen=True)
class Done:
    ending: Literal["settled", "no_progress", "max_steps"]
    name: Literal["done"] = "done"


@dataclass(frozen=True)
class Skipped:
    """A sentence that holds no claim."""

    reason: str
    name: Literal["skipped"] = "skipped"


State = Unsplit | Waiting | Ready | Fetching | Judging | AwaitingRuling | Held | Done | Skipped


class Progress(BaseModel):
    """How far the search for a task's evidence has come. `Ready` reads it, and `Fetching` adds to it."""

    moves: list[Move] = Field(default_factory=list)
    """What to try next, best first."""
    tried: list[str] = Field(default_factory=list)
    hits: list[int] = Field(default_factory=list)
    """The sources that were fetched for it."""
    seen: set[tuple[int, int]] = Field(default_factory=set)
    """The passages already judged, by source and offset, so that none is paid for twice."""
    looked: int | None = None
    """How many requests the run had finished when it last looked in the pool."""
    searched: bool = False
    """Whether it has had a search of its own."""
    steps: int = 0
    refused: dict[str, InstanceOf[CriticError]] = Field(default_factory=dict, exclude=True)
    """The actions that failed for it in this call."""

    def record(self, moves: Iterable[Move], fetched: Mapping[str, list[int]]) -> None:
        """Note that the moves were tried, and the sources that they gave."""
        keys = list(map(key_of, moves))
        self.tried = list(dict.fromkeys(self.tried + keys))
        self.hits = list(dict.fromkeys(self.hits + [hit for key in keys for hit in fetched.get(key, ())]))

    def untried(self, moves: Iterable[Move]) -> list[Move]:
        return [move for move in moves if key_of(move) not in self.tried]


class JudgeRecord(BaseModel):
    """What has passed between a task and its judge. `Judging` and `AwaitingRuling` need it."""

    item: int = 0
    """The task's id in the exchange, if the calling assistant is the judge."""
    turns: int = 0
    """How many times a judge has ruled on it."""
    note: str = ""
    """What the judge is told at its next turn: why its last ruling or calculation was not accepted."""
    overruled: bool = False
    """Whether a ruling has been refused. The judge gets one more turn after that, and no third."""
    calculations: int = 0


class Task(BaseModel):
    """What is claimed or asked, what has been found, and the records that the loop keeps on the way."""

    text: str
    language: str
    state: State = Field(default=Ready(), discriminator="name")
    span: Span | None = None
    """Where it stands in the checked text, if it comes from one."""
    subject: str = ""
    """What it is about, when it does not say so itself."""
    topic: str = ""
    """Claims with the same topic share their first search."""
    query: str = ""
    """Its first search, if not its own words. This never holds words from the user's documents."""
    private: bool = False
    """Its text may hold words from the user's documents. See `privacy.py`."""
    priority: int = 0

    finding: Finding | None = None
    """None until it has a verdict, or a search or look-up made for it has been judged."""
    checked: bool = False
    """Whether the exact checks have had their first look."""
    exact: bool = False
    """Whether `finding` is theirs, which no judge can overrule."""
    progress: Progress = Field(default_factory=Progress)
    judging: JudgeRecord = Field(default_factory=JudgeRecord)

    @property
    def full_text(self) -> str:
        return self.text if self.subject in self.text else f"{self.subject} {self.text}"

    @property
    def group(self) -> str:
        return self.topic.casefold()

    @property
    def has_verdict(self) -> bool:
        return bool(self.finding and self.finding.decided)

    @property
    def is_undecided(self) -> bool:
        return not (self.has_verdict or self.exact)

    @property
    def is_open(self) -> bool:
        return not isinstance(self.state, (AwaitingRuling, Held, Done, Skipped))

    @property
    def skipped(self) -> str | None:
        state = self.state.then if isinstance(self.state, Held) else self.state
        return state.reason if isinstance(state, Skipped) else state.skipped if isinstance(state, Unsplit) else None

    @property
    def unread_links(self) -> list[str]:
        return []


class ClaimTask(Task):
    shown: str = ""
    """The words that the result gives for it, if not `text`."""
    origin: tuple[str, int] | None = None
    """Its sentence, and where that starts. A revised draft keeps the claims of unchanged sentences."""
    in_table: bool = False
    doubtful: bool = False
    """The rules take it for a claim, but it may be advice, talk or a fragment."""
    links: dict[str, str | None] = Field(default_factory=dict)
    """What each cited page says of the claim; None until that is known."""
    unless_copied: Finding | None = None
    """A finding that stands once the page behind its snippet proves not to be a copy of the checked text."""

    @property
    def unread_links(self) -> list[str]:
        return [url for url, status in self.links.items() if status is None]


class QuestionTask(Task):
    expression: str = ""
    """A calculation that answers it."""
    answer: str = ""
    public_answer: str = ""
    """The answer, if it may go into a web query."""


def key_of(move: Move) -> str:
    """A key that is the same for all moves that would get the same reply."""
    if move.action == "read":
        return f"read {urls.page_key(move.input)}"
    return f"{move.action} {move.input if move.action == 'calculate' else fingerprint(move.input)}"
