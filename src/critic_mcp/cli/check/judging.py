"""Run files through one engine, so that a model is loaded and the sources are indexed once."""

import asyncio
import math
import time
from collections.abc import Sequence
from typing import Any

from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import Draft
from critic_mcp.cli.check.findings import FileReport, Outcome
from critic_mcp.cli.check.paths import shown
from critic_mcp.cli.check.pieces import pieces
from critic_mcp.cli.check.progress import Progress
from critic_mcp.cli.interrupts import interruptible
from critic_mcp.errors import CriticError, SetupError, UnreadableError
from critic_mcp.requests import MAX_TEXT, VerifyRequest, parse
from critic_mcp.results import VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Spend

_FILES_AT_ONCE = 4
_SHARED_CAPS = {"max_searches": "searches", "max_reads": "reads", "max_cost_usd": "microdollars"}


def judge(reports: Sequence[FileReport], config: Config, settings: Settings, outcome: Outcome) -> None:
    """Fill in each report. One that was not reached has an error that says so."""
    parse(VerifyRequest, config.arguments | {"text": "x"})  # A bad argument is one error, not one for each file.
    with Progress(len(reports)) as progress:
        run = _Run(config, settings, outcome, progress)
        drafts = list(filter(None, map(run.read, reports)))
        if drafts:
            asyncio.run(run.check(drafts))


class _Run:
    def __init__(self, config: Config, settings: Settings, outcome: Outcome, progress: Progress) -> None:
        self._config, self._settings, self._outcome, self._progress = config, settings, outcome, progress
        self._started = time.monotonic()
        self._failed = False

    def read(self, report: FileReport) -> Draft | None:
        self._progress.say(f"Reading {shown(report.path)}")
        try:
            draft = Draft(report, self._config.docs or list(self._settings.docs), self._seconds_left())
            if draft.text.strip():
                return draft
        except UnreadableError as error:
            report.errors.append(f"Cannot read {shown(report.path)}: {error}.")
        self._progress.advance()
        return None

    async def check(self, drafts: Sequence[Draft]) -> None:
        # A cap that all files share is handed from one to the next, and the local judge already uses every core.
        is_local = self._settings.reasoner in ("local", "assistant")
        in_turn = is_local or self._config.arguments.keys() & _SHARED_CAPS.keys()
        engine, waiting = Engine(self._settings), iter(drafts)

        async def work(interrupt: asyncio.Event) -> None:
            for draft in waiting:
                await self._check_file(draft, engine, interrupt)
                self._progress.advance()

        with interruptible() as interrupt:
            try:
                await asyncio.gather(*(work(interrupt) for _ in range(1 if in_turn else _FILES_AT_ONCE)))
            finally:
                await engine.aclose()

    async def _check_file(self, draft: Draft, engine: Engine, interrupt: asyncio.Event) -> None:
        report, name = draft.report, shown(draft.report.path)
        for piece in pieces(draft.text, MAX_TEXT):
            text = piece.lead_in + draft.text[piece.start : piece.end]
            if not text.strip():
                continue
            if cause := self._why_stopped(interrupt):
                report.errors.append(f"Not every file was checked, as {cause}.")
                return
            self._progress.say(name)
            caller = Caller(
                folders=self._config.docs,
                checked_file=report.path,
                interrupt=interrupt,
                progress=lambda message: self._progress.say(f"{name}: {message}"),
                spent=self._count,
            )
            try:
                result = await engine.call(parse(VerifyRequest, self._arguments() | {"text": text}), caller)
            except CriticError as error:
                self._failed |= isinstance(error, SetupError)
                report.errors.append(str(error) if self._failed else f"Cannot check {name}. {error}")
                return
            assert isinstance(result, VerifyResult)
            draft.add(piece, result)

    def _why_stopped(self, interrupt: asyncio.Event) -> str | None:
        if self._failed or interrupt.is_set():
            return "the set-up must be corrected first" if self._failed else "the check was interrupted"
        return "the time ran out; raise --max-seconds" if self._seconds_left() == 0 else None

    def _seconds_left(self) -> float | None:
        allowed = self._config.arguments.get("max_seconds")
        return None if allowed is None else max(0, allowed - (time.monotonic() - self._started))

    def _arguments(self) -> dict[str, Any]:
        """The caps that the user gave are for the whole run, so a call gets what is left of them."""
        arguments = dict(self._config.arguments)
        for cap in arguments.keys() & _SHARED_CAPS.keys():
            spent = self._outcome.spent[_SHARED_CAPS[cap]]
            arguments[cap] = max(
                0, round(arguments[cap] - spent / 1e6, 6) if cap == "max_cost_usd" else arguments[cap] - spent
            )
        seconds = self._seconds_left()
        return arguments if seconds is None else arguments | {"max_seconds": max(seconds, 0.01)}

    def _count(self, spend: Spend) -> None:
        self._outcome.spent.update(
            searches=spend.searches, reads=spend.reads, microdollars=math.ceil(spend.usd * 10**6)
        )
