"""The MCP server: it parses a call, hands it to the engine, and returns the result in both forms."""

import asyncio
import importlib
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.apps import Apps, client_supports_apps
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS, CallToolResult, TextContent, Tool

from critic_mcp import __version__
from critic_mcp.errors import CriticError, SetupError
from critic_mcp.requests import TOOL_SECONDS, Arguments, ReadRequest, Request, parse
from critic_mcp.results import Result, SourcesResult
from critic_mcp.server.admission import Admission
from critic_mcp.server.catalog import AS_JUDGE, ENTRIES, INSTRUCTIONS
from critic_mcp.server.prompts import add_prompts
from critic_mcp.server.tokens import SHARED_NAME, Member
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Spend
from critic_mcp.telemetry import record_call, span
from critic_mcp.view.markdown import is_brief, markdown, sources_markdown
from critic_mcp.view.page import URI, meta, page

if TYPE_CHECKING:
    from critic_mcp.runtime.engine import Engine

MEMBER = "critic.member"
"""The key under which an HTTP request's scope names its caller."""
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
        self._starting: asyncio.Task[Engine] | None = None
        self._warming: asyncio.Task[None] | None = None
        self._sessions = 0
        self.admission = Admission(settings.running_calls if isinstance(settings, Settings) else 1)

    @cached_property
    def _tools(self) -> list[Tool]:
        has_web = not isinstance(self._settings, Settings) or bool(self._settings.search)
        return [entry.tool(self._caller_judges, has_web) for entry in ENTRIES.values()]

    async def list_tools(self) -> list[Tool]:
        self._warming = self._warming or asyncio.create_task(self._warm_up())
        return self._tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult:
        if name not in ENTRIES:
            raise MCPError(INVALID_PARAMS, f"Unknown tool {name[:60]!r}. The tools are: {', '.join(ENTRIES)}.")
        started, member = time.monotonic(), _member(context)
        who, spend = member.name if member else "", dict.fromkeys(("searches", "reads", "model_calls", "cost_usd"), 0.0)
        with span("critic.call"):
            try:
                with self.admission.admit(who, one_of_many=who not in ("", SHARED_NAME)):
                    request = parse(ENTRIES[name].request, arguments)
                    result, cursor = await self._call(request, context, started, spend)
            except BaseException as error:
                record_call(name, who, time.monotonic() - started, error, spend)
                if isinstance(error, CriticError):
                    raise ToolError(str(error)) from None
                raise
            record_call(name, who, time.monotonic() - started, result, spend)
        return _reply(request, result, cursor, _shows_page(request, context))

    async def problem(self) -> str | None:
        """Why this server should get no calls just now."""
        try:
            await (await self._engine()).wiring.store.get("")
        except CriticError:
            return "store unavailable"
        return "shutting down" if self.admission.interrupt.is_set() else None

    async def _call(
        self, request: Arguments, context: Context[None, Any] | None, started: float, spend: dict[str, float]
    ) -> tuple[Result | SourcesResult, str | None]:
        """The result's first page, and a cursor for that same page if the reply may need one."""
        engine, member = await self._engine(), _member(context)
        from critic_mcp.runtime.engine import Caller

        def spent(total: Spend) -> None:
            spend.update(
                searches=total.searches, reads=total.reads, model_calls=total.model_calls, cost_usd=float(total.usd)
            )

        async with _progress(context) as progress:
            settings = engine.wiring.settings
            over_http = context is not None and context.request_context.request is not None
            caller = Caller(
                member.name if member else "",
                TOOL_SECONDS,
                progress,
                self.admission.interrupt,
                member.allowance(settings.allowance) if member else None,
                spent,
                roots=(*settings.roots, *settings.docs, *(() if over_http else settings.project)),
                started=started,
                is_command=False,
            )
            if not isinstance(request, Request):
                assert isinstance(request, ReadRequest)
                return await engine.read(request, caller), None
            result = await engine.call(request, caller)
            keep_first = _shows_page(request, context) or is_brief(result)
            return (result, None) if request.cursor else await engine.first_page(result, caller, keep_first)

    async def _engine(self) -> "Engine":
        async def start(settings: Settings) -> "Engine":
            module = await asyncio.to_thread(importlib.import_module, "critic_mcp.runtime.engine")
            engine: Engine = module.Engine(settings)
            return engine

        if isinstance(self._settings, SetupError):
            raise self._settings
        self._starting = self._starting or asyncio.create_task(start(self._settings))
        return await asyncio.shield(self._starting)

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
        warming, starting, self._warming, self._starting = self._warming, self._starting, None, None
        if warming:
            warming.cancel()
            await asyncio.gather(warming, return_exceptions=True)
        if starting:
            await (await starting).aclose()


def _shows_page(request: Arguments, context: Context[None, Any] | None) -> bool:
    return bool(context and not request.cursor and client_supports_apps(context))


def _reply(request: Arguments, result: Result | SourcesResult, cursor: str | None, shows_page: bool) -> CallToolResult:
    told = None
    if isinstance(result, SourcesResult):
        text = sources_markdown(result)
    else:
        text = markdown(result, in_full=cursor if is_brief(result) else None)
        if shows_page:
            told = meta(result, with_text=bool(request.resume or getattr(request, "file", None)))
            told |= {"critic-mcp/cursor": cursor} if cursor else {}
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=result.model_dump(mode="json"), _meta=told
    )


def _member(context: Context[None, Any] | None) -> Member | None:
    request = context.request_context.request if context else None
    member: Member | None = request.scope.get(MEMBER) if request is not None else None
    return member


@asynccontextmanager
async def _progress(context: Context[None, Any] | None) -> AsyncIterator[Callable[[str], None]]:
    """A callback that never blocks the run. A slow client gets the latest message, not all of them."""
    latest, changed = "", asyncio.Event()

    def report(message: str) -> None:
        nonlocal latest
        latest = message
        changed.set()

    async def send(context: Context[None, Any]) -> None:
        sent = 0
        while await changed.wait():
            changed.clear()
            await context.report_progress(sent := sent + 1, None, latest)
            await asyncio.sleep(_PROGRESS_INTERVAL)

    sender = asyncio.create_task(send(context)) if context else None
    try:
        yield report
    finally:
        if sender:
            sender.cancel()
            sender.add_done_callback(lambda task: task.cancelled() or task.exception())
