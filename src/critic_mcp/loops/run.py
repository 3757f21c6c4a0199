"""One call's working set: the saved state, the pool, and the parts that it may use."""

import asyncio
import re
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from critic_mcp.documents import urls
from critic_mcp.errors import BadReplyError, CriticError, SetupError, StoppedError
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.loops.desk import Desk
from critic_mcp.loops.state import RunState, Target
from critic_mcp.ports import Call, Library, Reasoner, Web, Writer
from critic_mcp.requests import Request

T = TypeVar("T")


@dataclass(frozen=True)
class Parts:
    reasoner: Reasoner
    web: Web | None = None
    library: Library | None = None
    inline: bool = False
    """Whether the call's own `documents` are in use."""


@dataclass(init=False, eq=False, repr=False)  # LangGraph wants its context to be a dataclass.
class Run:
    def __init__(self, state: RunState, request: Request, call: Call, parts: Parts) -> None:
        self.state, self.request, self.call = state, request, call
        self.reasoner, self.web, self.library = parts.reasoner, parts.web, parts.library
        self.writer = parts.reasoner if isinstance(parts.reasoner, Writer) else None
        self.inline = request.inline_documents() if parts.inline else []
        self.pool = Pool(state.sources, state.copies, state.language, call.warn)
        self.claims_desk = Desk(self.reasoner, lambda cases: self.reasoner.judge(cases, call), self.spawn)
        self.parts_desk = Desk(self.reasoner, lambda cases: self.reasoner.answer(cases, call), self.spawn)
        self.requests: dict[str, asyncio.Task[list[int]]] = {}
        """This call's requests by key, so that equal ones are sent once."""
        self.foreign: dict[str, list[Source]] = {}
        """For each language, the call's documents that are in another."""
        self.causes: list[str] = []
        """What held work back, in the order it happened."""
        self.fatal: CriticError | None = None
        """Reported as the call's error if nothing at all gets done."""
        self.loading = False
        self.ending: str | None = None
        """Why the critic's loop stopped, once it has."""
        self.critiques = 0
        self.finished = False
        """Whether the graph ran to its end."""
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def has_documents(self) -> bool:
        return bool(self.inline or self.library)

    @property
    def text(self) -> str:
        """The text that the targets' spans point into."""
        return self.state.draft or self.request.checked_text() or ""

    def achieved_something(self) -> bool:
        state = self.state
        judged = any(criterion.met is not None for criterion in state.criteria or ())
        return bool(state.earlier) or judged or any(target.finding for target in state.targets + state.parts)

    def may_search(self, target: Target) -> bool:
        return bool(self.web) and not target.private and not (target.first_search_only and target.searched)

    def permits(self, site: str | None) -> bool:
        allowed, blocked = self.request.allowed_domains, self.request.blocked_domains or ()
        return bool(site and not urls.within(site, blocked) and (not allowed or urls.within(site, allowed)))

    def note(self, error: CriticError) -> str:
        """Record a failure, and give the stop reason that it stands for."""
        reason = error.reason if isinstance(error, StoppedError) else "provider_error"
        if str(error):
            # Warnings that differ only in a number of seconds are one warning.
            self.call.warn(str(error), topic=re.sub(r"\d+ seconds", "", str(error)))
        if isinstance(error, SetupError) or (isinstance(error, BadReplyError) and not self.fatal):
            self.fatal = error
        if reason not in self.causes:
            self.causes.append(reason)
        return reason

    def block(self, target: Target, error: CriticError) -> None:
        reason = self.note(error)
        if not target.blocked:
            target.blocked, target.cause = reason, str(error)

    def reasoner_failed(self, error: CriticError) -> None:
        """With the model's key rejected, further searches would be money spent on nothing."""
        if isinstance(error, SetupError):
            self.call.budget.close("provider_error")

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        return task

    async def stop(self) -> None:
        """Cancel each task once and wait for it. A cancel scope around the graph would leave branches running."""
        while tasks := list(self._tasks):
            self._tasks.clear()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
