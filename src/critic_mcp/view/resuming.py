"""How to go on from a partial result without meeting the same cap again."""

import shlex
from pathlib import Path
from typing import NamedTuple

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


class _Names(NamedTuple):
    tool: str
    command: str


NAMES: dict[type[Result], _Names] = {
    VerifyResult: _Names("verify_claims", "verify"),
    SearchResult: _Names("bounded_search", "search"),
    AnswerResult: _Names("critic_answer", "answer"),
}


def raised_caps(result: Result) -> dict[str, str]:
    """The cap that stopped the run, if one did, at twice its value and at least its default."""
    cap = CAPS.get(result.stop_reason)
    return {cap: f"{max(2 * (getattr(result.caps, cap) or 0), float(getattr(_USUAL, cap))):.10g}"} if cap else {}


def resume_command(result: Result, html: Path | None = None) -> str:
    """The shell command that goes on with the run, and writes its page to `html` again."""
    command = NAMES[type(result)].command
    flags = raised_caps(result) | ({"html": str(html)} if html else {}) | {"resume": result.run_id}
    return f"critic-mcp {command} " + " ".join(f"--{n.replace('_', '-')} {shlex.quote(v)}" for n, v in flags.items())
