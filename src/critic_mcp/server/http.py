"""Streamable HTTP. Any address but loopback needs a token."""

import hmac
import ipaddress
import socket
import sys

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from critic_mcp.errors import SetupError
from critic_mcp.server.app import CriticServer
from critic_mcp.settings import Settings

MAX_BODY = 32 * 1024 * 1024
"""Fits the largest allowed call with every character escaped."""


class _RequireToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._token):
                problem = {"error": "The token is missing or wrong. Send it as `Authorization: Bearer <token>`."}
                await JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
                return
        await self._app(scope, receive, send)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def serve_http(settings: Settings, host: str, port: int) -> None:
    if not is_loopback(host) and not settings.token:
        raise SetupError(f"Serving on {host} would let anyone spend your keys. Set CRITIC_TOKEN, or leave out --host.")
    named = f"[{host}]" if ":" in host else host
    hosts = [form for name in {named, "localhost", "127.0.0.1", "[::1]"} for form in (name, f"{name}:*")]
    origins = [f"{scheme}://{name}" for name in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    app: ASGIApp = CriticServer(settings).streamable_http_app(
        max_request_body_size=MAX_BODY, transport_security=security
    )
    if settings.token:
        app = _RequireToken(app, settings.token)
    with _listen(host, port) as listener:
        print(f"Serving MCP at http://{named}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
