"""What a source, a reasoner and a store must do. The loop knows these and nothing behind them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Protocol, runtime_checkable

from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.findings import Judgement
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.references.model import Ask, Work
from critic_mcp.results import ShownTable, Step
from critic_mcp.spending.budget import Budget


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass
class Call:
    """One tool call, as the adapters see it."""

    budget: Budget
    owner: str = ""
    language: str = "en"
    context: str = ""
    progress: Callable[[str], None] = lambda message: None
    steps: list[Step] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)
    adapters: dict[object, Any] = field(default_factory=dict)
    """What each adapter remembers for the length of this call, keyed by the adapter."""
    rulings: Rulings | None = None
    """The exchange with the calling assistant, if that is the judge."""

    def warn(self, message: str, topic: str | None = None) -> None:
        """A later warning on one topic replaces the earlier, as does one that differs only in a number of seconds."""
        self.warnings[topic or re.sub(r"\d+ seconds", "", message)] = message

    def record(self, action: str, text: str, *, cached: bool = False) -> None:
        self.steps.append(Step(action=action, input=text, cached=cached))


@dataclass(frozen=True)
class Query:
    text: str
    news: bool = False
    fresh: bool = False
    """The answer changes with time, so no cached reply will do."""
    language: str | None = None
    country: str | None = None
    recency: str | None = None
    allowed_domains: tuple[str, ...] = ()
    blocked_domains: tuple[str, ...] = ()
    keep: Decimal = Decimal(0)
    """Dollars that must be left afterwards, to judge the results."""
    share: int = 1
    """This query's share of the searches left, for a provider that may run several."""


class Web(Protocol):
    """A search provider. It reserves, sends and records each request, and raises only our errors."""

    can_read: bool
    has_news: bool

    async def search(self, query: Query, call: Call) -> list[Source]: ...

    async def read(self, url: str, call: Call, *, fresh: bool, keep: Decimal) -> Source:
        """Raises `UnreadableError` for a page that is missing or walled."""

    async def aclose(self) -> None: ...


class Catalogue(Protocol):
    """A public index of published works."""

    name: str
    kinds: tuple[str, ...]
    """The kinds of `Ask` that it can answer."""

    async def look_up(self, ask: Ask, call: Call) -> list[Work]: ...

    async def aclose(self) -> None: ...


class Library(Protocol):
    """The user's files, as one call may use them."""

    async def refresh(self, call: Call, *, only_source: bool) -> None:
        """Warns of unreadable files. As the call's `only_source`, it raises `SetupError` if none can be read."""

    async def leave_out_versions(self, original: Original) -> list[str]:
        """Stop using the files that are the checked text or a version of it. Returns their names."""

    async def lookup(self, query: str, language: str) -> list[Source]: ...

    async def tables(self, query: str, language: str) -> list[Source]:
        """The whole tables and records that best match the query, however long."""

    async def files(self, word: str) -> list[Source]:
        """Every whole text or source file whose path or text has the word."""

    async def find(self, phrase: str, language: str) -> list[Source]:
        """The pieces that have the phrase's words in its order."""

    async def names(self) -> list[str]:
        """The name of each readable file, as its evidence gives it."""

    async def pieces(self, name: str) -> list[Source]:
        """All of one file, in reading order."""

    async def tables_in(self, name: str) -> list[Source]: ...


@dataclass
class Case:
    """A claim to judge or a question to answer, with all that the reasoner may see."""

    text: str
    language: str
    passages: list[Passage]
    """In reading order for a claim; the best first for a question."""
    rarity: Callable[[str], float]
    unread: list[Source] = field(default_factory=list)
    """Search hits whose pages may be read."""
    tried: list[str] = field(default_factory=list)
    subject: str = ""
    """What a claim is about, when it does not say so itself."""
    best: list[Passage] = field(default_factory=list)
    """Those of `passages` that bear most on the text, the best first."""
    page: Callable[[Source], list[Passage]] = lambda source: []
    """Every passage of a source, in reading order. For a question, any of them may be cited."""
    tables: list[ShownTable] = field(default_factory=list)
    """The tables that bear on the text, for a reasoner that can write a SELECT over them."""
    note: str = ""
    """Why the judge's last ruling or calculation on it was not accepted, or what is in doubt."""
    item: int = 0
    """Its id in the exchange, if the calling assistant is the judge."""


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str
    before: str


@dataclass(frozen=True)
class Extracted:
    """A claim that a reasoner took from a sentence."""

    text: str
    words: str = ""
    """The part of the sentence that makes the claim, if not all of it."""
    query: str = ""


@dataclass(frozen=True)
class PlannedPart:
    question: str
    """`{1}` in it stands for the answer to the first part."""
    query: str = ""
    expression: str = ""
    after: int | None = None
    """The place of an earlier part whose answer this one needs."""
    subject: str = ""


@dataclass(frozen=True)
class Review:
    criteria: list[tuple[bool, str] | None]
    """For each criterion, whether it is met and the feedback; None where the reply left it out."""
    gaps: list[str]
    """Questions whose answers the next version needs."""


class Reasoner(Protocol):
    """Every method may raise `ProviderError`, `SetupError` or `StoppedError`."""

    name: str
    appetite: int
    """How many passages it wants for a case."""
    batch_size: int
    parallel: int
    """How many batches of one call may be under way at once."""
    judging_cost: Decimal
    """About what it costs to judge one case."""

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        """Load what the call needs. It may take minutes, and goes on if the call ends first."""

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        """One for each case; None where the reply left the case out."""

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        """Like `judge`, for questions: `supports` answers one, and `refutes` contradicts its premise."""

    async def aclose(self) -> None: ...


@runtime_checkable
class Writer(Protocol):
    """What a reasoner can also do if it is a language model."""

    async def extract(self, sentences: Sequence[Sentence], call: Call) -> list[list[Extracted] | None]:
        """Each sentence's claims: none for an opinion, or None where the reply left the sentence out."""

    async def split(self, question: str, call: Call) -> list[PlannedPart] | None:
        """What must be looked up: nothing, for a request that needs no facts. None leaves it to the rules."""

    async def compose(self, question: str, open_parts: Sequence[str], evidence: Sequence[Passage], call: Call) -> str:
        """A short answer that cites `evidence` by place, from [1]. If empty, the evidence is quoted."""

    async def write(
        self, request: str, criteria: list[str], evidence: list[Passage], call: Call, previous: str, feedback: list[str]
    ) -> str:
        """A first version; or, given the `previous` one, the least revision that answers `feedback`."""

    async def review(
        self, request: str, draft: str, criteria: Sequence[str], evidence: Sequence[Passage], call: Call
    ) -> Review: ...


class Store(Protocol):
    """State shared between processes. Keys and values are opaque, and everything expires."""

    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes, seconds: float) -> None: ...

    async def queue(self, name: str, holder: str, seconds: float) -> int:
        """Join the queue `name`, or renew one's place in it. Returns how many are ahead."""

    async def leave(self, name: str, holder: str) -> None: ...

    async def add(self, amounts: Mapping[str, int], limits: Mapping[str, int], seconds: float) -> str | None:
        """Add to every counter, or to none if one would rise above its limit. Returns that counter's name."""

    async def counters(self, names: Sequence[str]) -> list[int]: ...

    async def aclose(self) -> None: ...
