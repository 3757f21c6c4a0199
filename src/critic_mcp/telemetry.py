"""OpenTelemetry spans and the log line. They hold names, counts and outcomes; never a text, a query or a key."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime

from opentelemetry import trace

_call_log = logging.getLogger("critic_mcp.calls")
_tracer = trace.get_tracer("critic_mcp")


def span(name: str) -> AbstractContextManager[trace.Span]:
    """An error's message may quote the user, so it is not recorded."""
    return _tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False)


@contextmanager
def recorded_call(tool: str, caller: str) -> Iterator[dict[str, str | float]]:
    """Yields the fields of a call's span and log line, for the call to add its outcome and its spend to."""
    fields: dict[str, str | float] = {"tool": tool, "caller": caller, "status": "complete"}
    fields |= dict.fromkeys(("searches", "reads", "model_calls", "cost_usd"), 0)
    started = time.monotonic()
    with span("critic.call") as current:
        try:
            yield fields
        except BaseException as error:
            fields.update(status="error" if isinstance(error, Exception) else "cancelled", error=type(error).__name__)
            raise
        finally:
            fields["seconds"] = round(time.monotonic() - started, 3)
            current.set_attributes({f"critic.{name}": value for name, value in fields.items()})
            _call_log.info(json.dumps({"time": datetime.now(UTC).isoformat(timespec="seconds"), **fields}))
