"""A run: what is saved between calls, and what one call works with."""

import asyncio
import time
from collections import Counter
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from critic_mcp.documents import urls
from critic_mcp.documents.secrets import secret_words
from critic_mcp.errors import BadReplyError, CriticError, SetupError
from critic_mcp.evidence.findings import Move, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.evidence.rulings import Exchange
from critic_mcp.gather import transitions
from critic_mcp.gather.exact import Exact
from critic_mcp.gather.tasks import ClaimTask, QuestionTask, Task, key_of
from critic_mcp.ports import Call, Catalogue, Library, Reasoner, Web, Writer
from critic_mcp.references.model import Lookup
from critic_mcp.requests import DocumentInput, Request
from critic_mcp.results import Criterion
from critic_mcp.spending.budget import Spend

T = TypeVar("T")
_TURN_SECONDS = 0.02


class Place(NamedTuple):
    offset: int
    line: int | None
    page: int | None
    slide: int | None


class Version(BaseModel):
    """A draft that has been critiqued."""

    text: str
    claims: list[ClaimTask]
    criteria: list[Criterion]


class RunState(BaseModel):
    run_id: str = ""
    tool: str
    arguments: dict[str, Any] = {}
    language: str = ""
    folders: list[str] = []
    """The files and folders that the call named as its documents."""
    checked_file: str | None = None
    places: list[Place] = []
    """With `file`: where in it each stretch of the text comes from."""
    notices: list[str] = []
    """With `file`: what could not be read."""
    begun: bool = False
    """Whether the tool has listed its claims or questions."""
    claims: list[ClaimTask] = []
    questions: list[QuestionTask] = []
    references: list[Lookup] = []
    planned: bool = False
    """Whether `questions` is final, or still the rules' reading of what was asked."""
    composed: tuple[str, list[Quote]] | None = None
    """A model's answer, and the evidence that its markers count along."""
    draft: str | None = None
    """The version under critique. `claims` are its claims."""
    criteria: list[Criterion] | None = None
    earlier: list[Version] = []
    critiques: int = 0
    """The versions critiqued under the present caps."""

    sources: list[Source] = []
    fetched: dict[str, list[int]] = {}
    """The sources that each finished request gave."""
    shared: dict[str, str] = {}
    """The search that the claims on each topic share."""
    rows_used: dict[int, list[Quote]] = {}
    """For a calculation over a table, the rows that went into it."""
    table_names: dict[str, str] = {}
    """The name that SQL knows each table by, which must not change between calls."""
    copies: set[str] = set()
    exchange: Exchange = Exchange()
    first_spend: Spend = Spend()
    """The first call's spend. That of later calls is counted in the store, where a crash cannot lose it."""
    spent_before_caps: Spend = Spend()
    """What had been spent when the present caps began. They span all the calls of an exchange of rulings."""
    seconds: float = 0.0
    started_at: float = Field(default_factory=time.time)

    @property
    def tasks(self) -> list[Task]:
        return [*self.questions, *self.claims]


@dataclass(init=False, eq=False, repr=False)  # LangGraph wants its context to be a dataclass.
class Run:
    def __init__(self, state: RunState, request: Request, call: Call, reasoner: Reasoner, web: Web | None) -> None:
        self.state, self.request, self.call, self.budget = state, request, call, call.budget
        self.reasoner, self.writer, self.web = reasoner, reasoner if isinstance(reasoner, Writer) else None, web
        self.library: Library | None = None
        self.inline: Sequence[DocumentInput] = ()
        """The call's own `documents`, if they are in use."""
        self.catalogues: Sequence[Catalogue] = ()
        self.web_is_off = False
        """Whether the settings forbid the web, so that asking for it would not help."""
        self.slots = 1
        """How many searches the provider runs at once."""
        self.pool = Pool(state.sources, state.copies, state.language, call.warn)
        self.requests: dict[str, asyncio.Task[None]] = {}
        """This call's requests by key, so that equal ones are sent once."""
        self.jobs: Counter[str] = Counter()
        """How many fetches, judgings and extractions are under way."""
        self.outcomes: asyncio.Queue[tuple[str, object]] = asyncio.Queue()
        self.changed = asyncio.Event()
        """Set when there is finished work to save."""
        self.causes: list[str] = []
        """What held work back, in the order it happened."""
        self.fatal: CriticError | None = None
        """Reported as the call's error if nothing at all gets done."""
        self.failures_in_a_row = 0
        self.foreign: dict[str, list[Source]] = {}
        """For each language, the call's documents that are in another."""
        self.loading: asyncio.Task[None] | None = None
        self.ending: str | None = None
        """Why the critic's loop stopped, once it has."""
        self.finished = False
        """Whether the graph ran to its end."""
        self._exact: tuple[str, Exact] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._turn_ends = 0.0

    @property
    def has_documents(self) -> bool:
        return bool(self.inline or self.library)

    @property
    def has_sources(self) -> bool:
        return bool(self.web) or self.has_documents

    @property
    def caller_judges(self) -> bool:
        """True when the calling assistant is the judge. Each judging is then a round trip."""
        return self.call.rulings is not None

    @property
    def needs_rulings(self) -> bool:
        return bool(self.call.rulings and self.call.rulings.referrals)

    @property
    def text(self) -> str:
        """The text that the claims' spans point into."""
        return self.state.draft or self.request.checked_text() or ""

    @cached_property
    def secret_words(self) -> frozenset[str]:
        """The words that the caller wrote only as part of what may be a password or a token."""
        return secret_words(self.request.own_words())

    @property
    def exact(self) -> Exact:
        if not self._exact or self._exact[0] != self.text:
            self._exact = self.text, Exact(self.pool, self.call, self.library, self.text, self.state.table_names)
        return self._exact[1]

    def as_written(self, claim: ClaimTask, text: str | None = None) -> str:
        """The claim with its quotation marks and citations, from `text` or else the text under check."""
        return (text or self.text)[slice(*claim.span)] if claim.span and not claim.in_table else claim.text

    def has_asked(self, move: Move) -> bool:
        return key_of(move) in self.requests or key_of(move) in self.state.fetched

    def permits(self, site: str | None) -> bool:
        allowed, blocked = self.request.allowed_domains, self.request.blocked_domains or ()
        return bool(site and not urls.within(site, blocked) and (not allowed or urls.within(site, allowed)))

    def note(self, error: CriticError) -> str:
        """Record a failure, and give the stop reason that it stands for."""
        if str(error):
            self.call.warn(str(error))
        if isinstance(error, SetupError) or (isinstance(error, BadReplyError) and not self.fatal):
            self.fatal = error
        if error.reason not in self.causes:
            self.causes.append(error.reason)
        return error.reason

    def hold(self, task: Task, error: CriticError) -> None:
        """Stop work on a task until a later call, and record why."""
        self.note(error)
        transitions.hold(task, error)

    def start(self, kind: str, job: Coroutine[Any, Any, object]) -> None:
        """Run a job in the background. What it returns, or raises, is queued for the `apply` step."""

        def queue(task: asyncio.Task[object]) -> None:
            if not task.cancelled():
                self.outcomes.put_nowait((kind, task.exception() or task.result()))

        self.jobs[kind] += 1
        self.spawn(job).add_done_callback(queue)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        return task

    async def give_way(self) -> None:
        """Let the deadline and other calls have their turn, if this call has had a long one."""
        if time.monotonic() > self._turn_ends:
            await asyncio.sleep(0)
            self._turn_ends = time.monotonic() + _TURN_SECONDS

    async def stop(self) -> None:
        """Cancel the background tasks and wait for them. A library may lose a cancel, so it is sent each second."""
        while tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait([asyncio.gather(*tasks, return_exceptions=True)], timeout=1)
            self._tasks.difference_update(task for task in tasks if task.done())
