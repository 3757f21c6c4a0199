"""OpenTelemetry spans and the log line. They hold names, counts and outcomes; never a text, a query or a key."""

import json
import logging
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from opentelemetry import trace

from critic_mcp.results import Result

call_log = logging.getLogger("critic_mcp.calls")
_tracer = trace.get_tracer("critic_mcp")


def span(name: str) -> AbstractContextManager[trace.Span]:
    """An error's message may quote the user, so it is not recorded."""
    return _tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False)


def record_call(tool: str, caller: str, seconds: float, outcome: object, spend: dict[str, float]) -> None:
    fields: dict[str, str | float] = {"tool": tool, "caller": caller}
    if isinstance(outcome, Result):
        fields |= {"run_id": outcome.run_id, "status": outcome.status, "stop_reason": outcome.stop_reason}
    elif isinstance(outcome, BaseException):
        fields |= {
            "status": "error" if isinstance(outcome, Exception) else "cancelled",
            "error": type(outcome).__name__,
        }
    else:
        fields["status"] = "complete"
    fields |= spend | {"seconds": round(seconds, 3)}
    trace.get_current_span().set_attributes({f"critic.{name}": value for name, value in fields.items()})
    call_log.info(json.dumps({"time": datetime.now(UTC).isoformat(timespec="seconds"), **fields}))
