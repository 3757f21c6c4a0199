"""Streamable HTTP. Any address but loopback needs a token."""

import asyncio
import ipaddress
import socket
import sys
from functools import partial
from types import FrameType

import uvicorn
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from critic_mcp.errors import SetupError
from critic_mcp.server.app import MEMBER, CriticServer
from critic_mcp.server.bodies import MAX_BODY, limit_values
from critic_mcp.server.tokens import identify, read_tokens
from critic_mcp.settings import Settings

_HEALTH = "/healthz"


async def _require_token(app: ASGIApp, settings: Settings, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http" and scope["path"] != _HEALTH:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and (member := identify(token.strip(), settings))):
            problem = {"error": "The token is missing or wrong. Send it as `Authorization: Bearer <token>`."}
            return await JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        # With a user in the scope, the SDK also keeps each session to the caller who opened it.
        scope[MEMBER] = member
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=member.name, scopes=[]))
    return await app(scope, receive, send)


class _DrainingServer(uvicorn.Server):
    """Uvicorn closes streams as soon as it sees a signal, so it sees one only once running calls have replied."""

    def __init__(self, app: ASGIApp, critic: CriticServer) -> None:
        config = uvicorn.Config(app, interface="asgi3", log_level="warning", timeout_graceful_shutdown=2, ws="none")
        super().__init__(config)
        self._critic = critic
        self._draining: asyncio.Task[None] | None = None

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._critic.admission.interrupt.is_set():
            super().handle_exit(sig, frame)
        else:
            asyncio.get_running_loop().call_soon_threadsafe(self._begin_draining)

    def _begin_draining(self) -> None:
        self._draining = asyncio.create_task(self._critic.admission.drain())
        self._draining.add_done_callback(lambda _: setattr(self, "should_exit", True))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def build_app(server: CriticServer, settings: Settings, host: str) -> ASGIApp:
    guarded = bool(settings.token or settings.tokens_file)
    if not is_loopback(host) and not guarded:
        fix = "Set CRITIC_TOKEN or CRITIC_TOKENS_FILE, or leave out --host."
        raise SetupError(f"Serving on {host} would let anyone spend your keys. {fix}")
    if settings.tokens_file:
        read_tokens(settings.tokens_file)  # A missing or damaged file is reported at the start.

    async def health(request: Request) -> Response:
        problem = await server.problem()
        return JSONResponse({"status": problem or "ok"}, 503 if problem else 200)

    server.custom_route(_HEALTH, ["GET"])(health)
    own = [] if is_loopback(host) else [socket.gethostname()]
    names = {_bracketed(host), "localhost", "127.0.0.1", "[::1]", *own, *settings.allowed_hosts}
    hosts = [form for name in names for form in (name, f"{name}:*")]
    origins = [f"{scheme}://{name}" for name in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    mcp = server.streamable_http_app(max_request_body_size=MAX_BODY, transport_security=security)
    app = partial(limit_values, mcp)
    return partial(_require_token, app, settings) if guarded else app


def serve_http(settings: Settings, host: str, port: int) -> None:
    server = CriticServer(settings)
    app = build_app(server, settings, host)
    with _listen(host, port) as listener:
        print(f"Serving MCP at http://{_bracketed(host)}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        if not is_loopback(host) and not settings.allowed_hosts:
            print("To be reached by any other name or address, list it in CRITIC_ALLOWED_HOSTS.", file=sys.stderr)
        _DrainingServer(app, server).run([listener])


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
