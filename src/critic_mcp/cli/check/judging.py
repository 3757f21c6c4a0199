"""The `claims` group: run the files through one engine, so that a model is loaded and the sources are indexed once."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import aclosing
from typing import Any

from critic_mcp.cli.check.arithmetic import wrong_in
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import CheckedFile, read_draft
from critic_mcp.cli.check.findings import CheckRun, FileReport
from critic_mcp.cli.check.paths import display_name
from critic_mcp.cli.check.pieces import Piece, pieces
from critic_mcp.cli.interrupts import interruptible
from critic_mcp.cli.progress import progress
from critic_mcp.documents.secrets import masked
from critic_mcp.errors import CriticError, SetupError
from critic_mcp.languages.phrases import label, say
from critic_mcp.requests import MAX_TEXT, VerifyRequest, parse
from critic_mcp.results import Claim, VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Spend
from critic_mcp.view.resuming import CAPS


def judge_files(reports: Sequence[FileReport], config: Config, settings: Settings, outcome: CheckRun) -> None:
    """Fill in each report. One that was not reached has an error that says so."""
    parse(VerifyRequest, config.arguments | {"text": "x"})  # A bad argument is one error, not one for each file.
    with progress(len(reports)) as show:
        asyncio.run(_Run(config, settings, outcome, show).check(reports))


class _Run:
    def __init__(self, config: Config, settings: Settings, outcome: CheckRun, show: Callable[..., None]) -> None:
        self._config, self._outcome, self._show = config, outcome, show
        self._engine, self._ceilings, self._failed = Engine(settings), settings.ceilings, False
        self._sources = [source.resolve() for source in config.docs]

    async def check(self, reports: Sequence[FileReport]) -> None:
        """In turn, since each file gets what the earlier ones have left of the caps."""
        with interruptible() as interrupt:
            async with aclosing(self._engine):
                for done, report in enumerate(reports, 1):
                    self._show(display_name(report.path))
                    if self._may_go_on(report, interrupt) and (
                        draft := read_draft(report, self._config.seconds_left())
                    ):
                        await self._check_file(draft, interrupt)
                    self._show("", done)

    async def _check_file(self, draft: CheckedFile, interrupt: asyncio.Event) -> None:
        report, name = draft.report, display_name(draft.report.path)
        for piece in pieces(draft.text, MAX_TEXT):
            text = piece.lead_in + draft.text[piece.start : piece.end]
            if not (text.strip() and self._may_go_on(report, interrupt)):
                continue
            caller = Caller(
                folders=self._config.docs,
                checked_file=report.path,
                interrupt=interrupt,
                progress=lambda message: self._show(f"{name}: {message}"),
                spent=self._count,
            )
            try:
                result = await self._engine.call(
                    parse(VerifyRequest, self._arguments() | {"text": masked(text)}), caller
                )
            except CriticError as error:
                self._failed |= isinstance(error, SetupError)
                report.errors.append(str(error) if self._failed else f"Cannot check {name}. {error}")
                return
            assert isinstance(result, VerifyResult)
            self._take(result, draft, piece)

    def _may_go_on(self, report: FileReport, interrupt: asyncio.Event) -> bool:
        """If not, the report gets an error that says why."""
        causes = {
            "The set-up must be corrected first.": self._failed,
            "The check was interrupted.": interrupt.is_set(),
            f"Time ran out. {self._advice('max_seconds')}": not self._config.seconds_left(),
        }
        stops = [f"Not every file was checked. {cause}" for cause, holds in causes.items() if holds]
        report.errors += stops[:1]
        return not stops

    def _arguments(self) -> dict[str, Any]:
        """Those of one call, which may use all that is left of the caps."""
        caps, spent, seconds = self._config.caps, self._outcome.spent, self._config.seconds_left()
        return self._config.arguments | {
            "max_searches": max(0, caps["max_searches"] - spent["searches"]),
            "max_reads": max(0, caps["max_reads"] - spent["reads"]),
            "max_cost_usd": max(0, round(caps["max_cost_usd"] - spent["microdollars"] / 1e6, 6)),
            "max_seconds": max(0.01, seconds) if seconds < math.inf else None,
        }

    def _advice(self, cap: str) -> str:
        is_ceiling = cap in self._ceilings and float(self._ceilings[cap]) <= self._config.caps[cap]
        setting = f"CRITIC_{cap.upper()}" if is_ceiling else f"--{cap.replace('_', '-')}"
        return f"For more than {self._config.caps[cap]:g} in one run, raise {setting}."

    def _count(self, spend: Spend) -> None:
        self._outcome.spent.update(
            searches=spend.searches, reads=spend.reads, microdollars=math.ceil(spend.usd * 10**6)
        )

    def _take(self, result: VerifyResult, draft: CheckedFile, piece: Piece) -> None:
        report = draft.report
        report.warnings += result.warnings
        report.used_web |= any(step.action in ("search", "read") for step in result.steps)
        claims = [claim for claim in result.claims if claim.span and claim.span[1] > len(piece.lead_in)]
        if "arithmetic" not in self._config.groups:
            claims = [claim for claim in claims if _has_a_source(claim) or claim.text not in wrong_in(draft.text)]
        draft.add_claims(claims, result.edits, self._sources, piece.start - len(piece.lead_in), piece.start)
        if result.status == "partial":
            report.errors.append(f"{display_name(report.path)} was checked only in part. {self._cause(result)}")

    def _cause(self, result: VerifyResult) -> str:
        """Why the result is partial, and the flag or setting that would help."""
        explained = (claim.explanation for claim in result.claims if claim.verdict == "unchecked")
        cause = next(explained, label("en", "stopped", cause=say("en", result.stop_reason)))
        return f"{cause} {self._advice(CAPS[result.stop_reason])}" if result.stop_reason in CAPS else cause


def _has_a_source(claim: Claim) -> bool:
    return any(item.file or item.site for item in claim.evidence)
