"""MCP over standard input and output."""

import asyncio
import os
import signal

from critic_mcp.server.app import CriticServer


async def serve_stdio(server: CriticServer) -> None:
    async def stop() -> None:
        await server.admission.drain()
        await server.close()
        os._exit(0)  # The thread that is blocked on standard input would hold up an ordinary exit.

    loop, stopping = asyncio.get_running_loop(), []
    signal.signal(
        signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(lambda: stopping.append(loop.create_task(stop())))
    )
    await server.run_stdio_async()
