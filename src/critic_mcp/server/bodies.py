"""Refuse a request with too many JSON values before it is parsed: each costs fifty times its size in memory."""

from collections import deque

from mcp_types import INVALID_REQUEST
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 32 * 1024 * 1024
"""Fits the largest allowed call with every character escaped."""
MAX_VALUES = 200_000
"""Several times what the largest allowed call has."""
_PIECE = 64 * 1024
_PROBLEM = f"The request holds over {MAX_VALUES:,} JSON values. Send fewer claims or documents in one call."
_REFUSAL = {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": _PROBLEM}}


class ValueCounter:
    """Counts the commas and opening brackets outside strings, in JSON that arrives in pieces."""

    def __init__(self) -> None:
        self.count = 0
        self._in_string = False
        self._escape = b""

    def feed(self, data: bytes) -> None:
        for start in range(0, len(data), _PIECE):
            piece = (self._escape + data[start : start + _PIECE]).replace(b"\\\\", b"").replace(b'\\"', b"")
            self._escape = b"\\" if piece.endswith(b"\\") else b""
            parts = piece.split(b'"')
            self.count += sum(map(b"".join(parts[self._in_string :: 2]).count, b",[{"))
            self._in_string ^= len(parts) % 2 == 0


async def limit_values(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    counter, received, size, more = ValueCounter(), deque[Message](), 0, scope.get("method") == "POST"
    # A refused body is still read to its end, or the sender would see a broken connection and not our reply.
    while more and size <= MAX_BODY:
        message = await receive()
        more, size = message.get("more_body", False), size + len(message.get("body", b""))
        if counter.count <= MAX_VALUES:
            counter.feed(message.get("body", b""))
            received.append(message)

    async def replay() -> Message:
        return received.popleft() if received else await receive()

    await (app if counter.count <= MAX_VALUES else JSONResponse(_REFUSAL, 413))(scope, replay, send)
