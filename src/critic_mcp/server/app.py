"""The MCP server: it parses a call, hands it to the engine, and returns the result in both forms."""

import asyncio
import importlib
import itertools
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.apps import Apps, client_supports_apps
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult, TextContent, Tool
from pydantic import BaseModel

from critic_mcp import __version__
from critic_mcp.errors import CriticError, SetupError
from critic_mcp.requests import TOOL_SECONDS, Arguments, ReadRequest, Request, parse
from critic_mcp.results import Result
from critic_mcp.server.admission import Admission
from critic_mcp.server.catalog import AS_JUDGE, ENTRIES, INSTRUCTIONS
from critic_mcp.server.prompts import add_prompts
from critic_mcp.server.tokens import ANYONE, Member
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Spend
from critic_mcp.telemetry import recorded_call
from critic_mcp.view.markdown import is_brief, markdown, sources_markdown
from critic_mcp.view.page import URI, meta, page

if TYPE_CHECKING:
    from critic_mcp.runtime.engine import Engine

MEMBER = "critic.member"
"""The key under which an HTTP request's scope names its caller."""
_Context = Context[None, Any] | None
_WARM_UP_DELAY = 0.3
_PROGRESS_INTERVAL = 0.25


class CriticServer(MCPServer[None]):
    """Given a `SetupError` for settings, it still starts and answers each call with it: desktop clients hide stderr."""

    def __init__(self, settings: Settings | SetupError) -> None:
        self._caller_judges = isinstance(settings, Settings) and settings.reasoner == "assistant"
        apps = Apps()
        apps.add_html_resource(URI, page(), name="report", title="Critic report", prefers_border=True)
        super().__init__(
            "critic-mcp",
            title="Critic",
            instructions=INSTRUCTIONS + (AS_JUDGE if self._caller_judges else ""),
            version=__version__,
            lifespan=lambda server: self._lifespan(),
            extensions=[apps],
            log_level="WARNING",
            subscriptions=False,  # The lists never change.
        )
        add_prompts(self)
        self._settings = settings
        self._started: Engine | None = None
        self._warming: asyncio.Task[None] | None = None
        self._sessions = 0
        self.admission = Admission(settings.running_calls if isinstance(settings, Settings) else 1)

    async def list_tools(self) -> list[Tool]:
        self._warming = self._warming or asyncio.create_task(self._warm_up())
        has_web = not isinstance(self._settings, Settings) or bool(self._settings.search)
        return [entry.tool(self._caller_judges, has_web) for entry in ENTRIES.values()]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: _Context = None) -> CallToolResult:
        if name not in ENTRIES:
            raise MCPError(INVALID_PARAMS, f"Unknown tool {name[:60]!r}. The tools are: {', '.join(ENTRIES)}.")
        member = _member(context)
        try:
            with recorded_call(name, member.name) as log, self.admission.admit(member.name, member.is_named):
                return await self._answer(parse(ENTRIES[name].request, arguments), context, log)
        except CriticError as error:
            raise ToolError(str(error)) from None

    async def problem(self) -> str | None:
        """Why this server should get no calls just now."""
        try:
            await (await self._engine()).wiring.store.get("")
        except CriticError:
            return "store unavailable"
        return "shutting down" if self.admission.interrupt.is_set() else None

    async def _answer(self, request: Arguments, context: _Context, log: dict[str, str | float]) -> CallToolResult:
        started, member, engine = time.monotonic(), _member(context), await self._engine()
        from critic_mcp.runtime.engine import Caller

        def spent(paid: Spend) -> None:
            log.update(searches=paid.searches, reads=paid.reads, model_calls=paid.model_calls, cost_usd=float(paid.usd))

        settings, over_http = engine.wiring.settings, context and context.request_context.request is not None
        with _latest_progress(context) as progress:
            caller = Caller(
                member.name,
                TOOL_SECONDS,
                progress,
                self.admission.interrupt,
                member.allowance(settings.allowance),
                spent,
                roots=(*settings.roots, *settings.docs, *(() if over_http else settings.project)),
                started=started,
                is_command=False,
            )
            if isinstance(request, ReadRequest):
                return _in_both_forms(sources := await engine.read(request, caller), sources_markdown(sources))
            assert isinstance(request, Request)
            result = await engine.call(request, caller)
        log.update(run_id=result.run_id, status=result.status, stop_reason=result.stop_reason)
        if request.cursor:
            return _in_both_forms(result, markdown(result, in_full=None))
        shows_page = bool(context and client_supports_apps(context))
        result, cursor = await engine.pages.first(result, caller.name, keep_first=shows_page or is_brief(result))
        text = markdown(result, in_full=cursor if is_brief(result) else None)
        return _in_both_forms(result, text, _for_the_page(request, result, cursor) if shows_page else None)

    async def _engine(self) -> "Engine":
        if isinstance(self._settings, SetupError):
            raise self._settings
        if not self._started:
            module = await asyncio.to_thread(importlib.import_module, "critic_mcp.runtime.engine")
            self._started = self._started or module.Engine(self._settings)
        return self._started

    async def _warm_up(self) -> None:
        await asyncio.sleep(_WARM_UP_DELAY)
        with suppress(CriticError):  # The first call reports it.
            await (await self._engine()).warm_up()

    @asynccontextmanager
    async def _lifespan(self) -> AsyncIterator[None]:
        self._sessions += 1
        try:
            yield
        finally:
            self._sessions -= 1
            if not self._sessions:
                with anyio.CancelScope(shield=True):
                    await self.close()

    async def close(self) -> None:
        warming, engine, self._warming, self._started = self._warming, self._started, None, None
        if warming:
            warming.cancel()
            await asyncio.gather(warming, return_exceptions=True)
        if engine:
            await engine.aclose()


def _in_both_forms(result: BaseModel, text: str, told: dict[str, Any] | None = None) -> CallToolResult:
    structured = result.model_dump(mode="json")
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=structured, _meta=told)


def _for_the_page(request: Request, result: Result, cursor: str | None) -> dict[str, Any]:
    """What the report page needs beside the result."""
    told = meta(result, with_text=bool(request.resume or getattr(request, "file", None)))
    return told | ({"critic-mcp/cursor": cursor} if cursor else {})


def _member(context: _Context) -> Member:
    request = context.request_context.request if context else None
    member: Member = ANYONE if request is None else request.scope.get(MEMBER, ANYONE)
    return member


@contextmanager
def _latest_progress(context: _Context) -> Iterator[Callable[[str], None]]:
    """A callback that never blocks the run. A slow client gets the latest message, not all of them."""
    messages = asyncio.Queue[str]()

    async def send() -> None:
        for sent in itertools.count(1):
            latest = await messages.get()
            while not messages.empty():
                latest = messages.get_nowait()
            if context:
                await context.report_progress(sent, None, latest)
            await asyncio.sleep(_PROGRESS_INTERVAL)

    sender = asyncio.create_task(send())
    sender.add_done_callback(lambda task: task.cancelled() or task.exception())
    try:
        yield messages.put_nowait
    finally:
        sender.cancel()
