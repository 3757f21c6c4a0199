"""A critic for assistants: verdicts with real quotes, under caps that hold.

The names in `__all__` are the public Python API. The modules that define them are not part of it.
"""

from typing import TYPE_CHECKING

from critic_mcp.errors import BusyError, CriticError, InputError, SetupError
from critic_mcp.results import AnswerResult, Claim, Evidence, SearchResult, SourcesResult, VerifyResult

if TYPE_CHECKING:
    from critic_mcp.critic import Critic

__version__ = "0.1.0"
__all__ = [
    "AnswerResult",
    "BusyError",
    "Claim",
    "Critic",
    "CriticError",
    "Evidence",
    "InputError",
    "SearchResult",
    "SetupError",
    "SourcesResult",
    "VerifyResult",
]


def __getattr__(name: str) -> object:
    # Imported on demand, so that the server can list its tools before the engine has loaded.
    if name == "Critic":
        from critic_mcp.critic import Critic

        return Critic
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
