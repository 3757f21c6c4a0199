"""What the stand-ins share: a thread of their own, a log of requests, and faults."""

import asyncio
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Seen:
    path: str
    body: dict
    number: int
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    usd: float = 0


@dataclass
class Status:
    code: int
    body: dict | None = None
    headers: dict | None = None


@dataclass
class Stall:
    """No reply for this long, or until the client hangs up."""

    seconds: float = 600


@dataclass
class Until:
    """No reply until `condition()` holds."""

    condition: Callable[[], bool]


RESET, GARBAGE = "reset", "garbage"


class StandIn:
    def __init__(self):
        self.reset()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def reset(self):
        self.requests = []
        self.rejected = []
        self.fault = lambda seen: None
        self.latency = 0
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        self._thread.start()
        self.url = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        await web.SockSite(self._runner, self._listener, backlog=1024).start()
        return f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    async def _stop(self):
        """A connection takes several turns of the loop to open or close, and leaks if it ends between them."""
        self._loop.remove_reader(self._listener)
        await _settle()
        await self._runner.cleanup()
        await _settle()

    async def _handle(self, request):
        seen = Seen(request.path, await request.json() if request.can_read_body else {}, len(self.requests) + 1)
        self.requests.append(seen)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            if refusal := self.check(request, seen):
                self.rejected.append(refusal)
                return web.json_response(refusal.body, status=refusal.code)
            fault = self.fault(seen)
            await asyncio.sleep(fault.seconds if isinstance(fault, Stall) else self.latency)
            if isinstance(fault, Until):
                await until(fault.condition)
            if fault == RESET:
                request.transport.abort()
                return web.Response()
            if fault == GARBAGE:
                return web.Response(text='{"broken": [', content_type="application/json")
            reply = fault if isinstance(fault, Status) else self.answer(seen)
            if isinstance(reply, Status):
                return web.json_response(reply.body or {"error": "failed"}, status=reply.code, headers=reply.headers)
            return reply if isinstance(reply, web.Response) else web.json_response(reply)
        finally:
            self.in_flight = max(0, self.in_flight - 1)
            seen.ended = time.monotonic()

    def check(self, request, seen):
        raise NotImplementedError

    def answer(self, seen):
        raise NotImplementedError


async def _settle():
    for _ in range(10):
        await asyncio.sleep(0)


async def until(condition, seconds=60):
    """Wait for something that another thread or process does."""
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
