"""How to go on from a partial result without meeting the same cap again."""

import shlex
from pathlib import Path

from critic_mcp.requests import TOOL_SECONDS, Caps
from critic_mcp.results import AnswerResult, Result, SearchResult, VerifyResult

CAPS = {
    "max_searches": "max_searches",
    "max_reads": "max_reads",
    "max_cost": "max_cost_usd",
    "max_seconds": "max_seconds",
}
"""The argument behind each `stop_reason` that is a cap."""
_USUAL = Caps(max_seconds=TOOL_SECONDS)
TOOLS: dict[type, str] = {VerifyResult: "verify_claims", SearchResult: "bounded_search", AnswerResult: "critic_answer"}
_COMMANDS: dict[type, str] = {VerifyResult: "verify", SearchResult: "search", AnswerResult: "answer"}


def raised_caps(result: Result) -> dict[str, str]:
    """The cap that stopped the run, if one did, at twice its value and at least its default."""
    cap = CAPS.get(result.stop_reason)
    return {cap: f"{max(2 * (getattr(result.caps, cap) or 0), float(getattr(_USUAL, cap))):.10g}"} if cap else {}


def resume_command(result: Result, html: Path | None = None) -> str:
    """The shell command that goes on with the run, and writes its page to `html` again."""
    command = _COMMANDS[type(result)]
    flags = raised_caps(result) | ({"html": str(html)} if html else {}) | {"resume": result.run_id}
    return f"critic-mcp {command} " + " ".join(f"--{n.replace('_', '-')} {shlex.quote(v)}" for n, v in flags.items())
