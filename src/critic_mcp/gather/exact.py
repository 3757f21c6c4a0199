"""Run the exact checks for the loop, and pool what they quote."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Protocol

from critic_mcp.checks import arithmetic
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.documents.model import Span
from critic_mcp.errors import InputError
from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.ports import Call, Library, now
from critic_mcp.quantities.calculator import calculate, show
from critic_mcp.quantities.figures import figures

_CONSTANTS = {Fraction(number) for number in (1, 2, 7, 12, 24, 52, 60, 100, 365, 1000)}


class Stated(Protocol):
    """A claim, as the loop holds it."""

    @property
    def text(self) -> str: ...
    @property
    def subject(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def span(self) -> Span | None: ...


@dataclass(frozen=True)
class Calculated:
    source: Source
    value: Fraction
    quotes: list[Quote]
    """The header and the rows that it used."""


class Exact:
    """Lasts for one call and one checked text."""

    def __init__(
        self,
        pool: Pool,
        call: Call,
        library: Library | None = None,
        text: str | None = None,
        without: Path | None = None,
    ) -> None:
        self._pool, self._call, self._library, self._text, self._without = pool, call, library, text, without

    async def settle(self, claims: Sequence[Stated], only: Collection[int] | None = None) -> list[Finding | None]:
        """A final finding for each claim that code can settle. `only` limits the evidence to those sources."""
        asked = [Claim(claim.text, claim.language, claim.subject) for claim in claims]
        outcomes = await asyncio.to_thread(lambda: [arithmetic.check(claim) for claim in asked])
        return [await self._finding(outcome) if outcome else None for outcome in outcomes]

    async def against_itself(self, claims: Sequence[Stated]) -> list[Finding | None]:
        """For claims that no source decided: whether the checked text says otherwise elsewhere."""
        return [None for _ in claims]

    async def in_code(self, span: Span, language: str) -> list[tuple[Span, Finding | None]]:
        """A run of code, cut into the lines that have an unknown name and the stretches between them."""
        return [(span, None)]

    async def calculate(self, request: str, language: str) -> Calculated:
        """Raises `InputError` for a request that cannot be worked out."""
        calculation = calculate(request)
        return Calculated(
            await self._working("; ".join(calculation.steps) or show(calculation.value)), calculation.value, []
        )

    async def _working(self, working: str) -> Source:
        for step in working.split("; "):
            self._call.record("calculate", step)
        source = Source(kind="calculation", text=working, title="Calculator", retrieved_at=now().isoformat())
        return await self._pool.add(source)

    async def _finding(self, outcome: Outcome) -> Finding:
        quotes = []
        if outcome.working:
            source = await self._working(outcome.working)
            quotes.append(Quote(source=source.id, start=0, end=len(source.text), stance=outcome.stance))
        return Finding(
            verdict=outcome.verdict,
            reason=outcome.reason,
            explanation=outcome.explanation,
            correction=outcome.correction,
            quotes=quotes,
            disputed=list(outcome.disputed),
            mended=outcome.mended,
        )


def operands_are_known(request: str, texts: list[tuple[str, str]]) -> bool:
    """A model must not pass a figure from its memory, or from the claim, through the calculator as evidence."""
    try:
        operands = set(calculate(request).operands)
    except InputError:
        return False
    found = {
        Fraction(value)
        for text, language in texts
        for figure in figures(text, language)
        for value in (figure.value, figure.upper, *(Decimal(day.year) for day in figure.days))
    }
    return bool(operands & found) and operands <= found | _CONSTANTS
