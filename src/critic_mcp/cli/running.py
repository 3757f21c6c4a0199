"""Run the engine for a person at a terminal: progress is shown, and the first Ctrl-C keeps the finished work."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from critic_mcp.cli.progress import progress
from critic_mcp.requests import Request
from critic_mcp.results import Result
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings


@asynccontextmanager
async def attended(
    settings: Settings, files: int | None = None
) -> AsyncIterator[tuple[Engine, Callable[..., None], asyncio.Event]]:
    """An engine, the function that shows progress, and the event that a first signal sets. A second one kills."""
    interrupt, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(interrupt.set)

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        async with aclosing(Engine(settings)) as engine:
            with progress(files) as show:
                yield engine, show, interrupt
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


async def call_engine(request: Request, folders: Sequence[Path], file: Path | None, settings: Settings) -> Result:
    """The result of one call, with `folders` as its documents. `file` is the one being checked."""
    async with attended(settings) as (engine, show, interrupt):
        caller = Caller(progress=show, interrupt=interrupt, folders=folders, checked_file=file)
        return await engine.call(request, caller)
