"""What an exact check is asked, and what it answers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from critic_mcp.documents.model import Block, Span
from critic_mcp.evidence.passages import Source
from critic_mcp.results import Stance, Verdict

T = TypeVar("T")
R = TypeVar("R")
_STANCES: dict[str, Stance] = {"verified": "supports", "contradicted": "refutes"}


class UnsureError(Exception):
    """Raised by a check to abstain."""


def require(*conditions: object) -> None:
    """Abstain unless all of these hold."""
    if not all(conditions):
        raise UnsureError


def rule_out(*doubts: object) -> None:
    """Abstain if any of these holds."""
    require(not any(doubts))


def sole(items: Collection[T]) -> T:
    """The one item. Abstains if there are several, or none."""
    require(len(items) == 1)
    return next(iter(items))


def given(value: T | None) -> T:
    """The value. Abstains if there is none."""
    if value is None:
        raise UnsureError
    return value


def attempts(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """The result for each item on which `work` does not abstain."""
    for item in items:
        with suppress(UnsureError):
            yield work(item)


@dataclass(frozen=True)
class Claim:
    text: str
    language: str = "en"
    subject: str = ""
    block: Block | None = None
    """Where the claim stands in the checked text, if it comes from one."""

    @property
    def setting(self) -> str:
        """What the claim may leave unsaid, since its subject and the lines above it say it."""
        above = [line.text for line in self.block.ancestry if line.kind != "header"] if self.block else []
        return ". ".join(dict.fromkeys(filter(None, (*above, self.subject))))


@dataclass(frozen=True)
class Cited:
    source: Source
    span: Span
    is_context: bool = False
    """A header row or a note on units, which takes no side."""


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    explanation: str
    working: str = ""
    """The calculation, in one line."""
    cited: tuple[Cited, ...] = ()
    correction: str | None = None
    disputed: tuple[str, ...] = ()
    mended: str | None = None
    reason: str | None = None

    @property
    def stance(self) -> Stance:
        """The side that its evidence takes."""
        return _STANCES.get(self.verdict, "context")
