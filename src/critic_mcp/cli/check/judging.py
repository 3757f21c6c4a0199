"""The `claims` group: run the files through one engine, so that a model is loaded and the sources are indexed once."""

import asyncio
import math
from collections.abc import Sequence
from functools import partial

from critic_mcp.cli.check.arithmetic import settled_claims
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import CheckedFile, read_draft
from critic_mcp.cli.check.findings import CheckRun, FileReport
from critic_mcp.cli.check.paths import display_name
from critic_mcp.cli.running import attended
from critic_mcp.documents.secrets import masked
from critic_mcp.errors import CriticError, SetupError
from critic_mcp.languages.phrases import label, say
from critic_mcp.requests import VerifyRequest, parse
from critic_mcp.results import Claim, VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Spend
from critic_mcp.view.resuming import CAPS


class Judging:
    def __init__(self, config: Config, settings: Settings, outcome: CheckRun) -> None:
        self._config, self._settings, self._outcome = config, settings, outcome
        # A bad argument is one error, not one for each file.
        self._request = parse(VerifyRequest, config.arguments | {"text": "x", "references": False})
        self._stop = ""
        """Why no further file can be judged."""

    async def judge(self, reports: Sequence[FileReport]) -> None:
        """Fill in the reports in turn, since each file gets what the earlier ones have left of the caps."""
        async with attended(self._settings, len(reports)) as (engine, show, interrupt):
            caller = partial(Caller, folders=self._config.docs, interrupt=interrupt, spent=self._count)
            for done, report in enumerate(reports):
                show(name := display_name(report.path), done)
                if cause := self._why_stop(interrupt):
                    report.errors.append(f"Not every file was checked. {cause}")
                elif draft := read_draft(report, self._config.seconds_left()):
                    say_of_file = partial(lambda name, message: show(f"{name}: {message}"), name)
                    await self._judge_file(draft, engine, caller(checked_file=report.path, progress=say_of_file))
            show("", len(reports))

    async def _judge_file(self, draft: CheckedFile, engine: Engine, caller: Caller) -> None:
        report, name = draft.report, display_name(draft.report.path)
        try:
            result = await engine.call(self._request_for(draft), caller)
        except CriticError as error:
            self._stop = "The set-up must be corrected first." * isinstance(error, SetupError)
            report.errors.append(str(error) if self._stop else f"Cannot check {name}. {error}")
            return
        assert isinstance(result, VerifyResult)
        report.warnings += result.warnings
        report.used_web = any(step.action in ("search", "read") for step in result.steps)
        claims = result.claims if "arithmetic" in self._config.groups else _without_arithmetic(result.claims, draft)
        draft.add_claims(claims, result.edits, [source.resolve() for source in self._config.docs])
        if result.status == "partial":
            report.errors.append(f"{name} was checked only in part. {self._cause(result)}")

    def _request_for(self, draft: CheckedFile) -> VerifyRequest:
        """A request that may use all that is left of the caps. The limit on a text's length is for tool calls only."""
        config, spent, seconds = self._config, self._outcome.spent, self._config.seconds_left()
        left = {
            "max_searches": max(0, config.max_searches - spent.searches),
            "max_reads": max(0, config.max_reads - spent.reads),
            "max_cost_usd": max(0, math.floor((config.max_cost_usd - float(spent.usd)) * 1e6) / 1e6),
            "max_seconds": max(0.01, seconds) if seconds < math.inf else None,
        }
        return self._request.model_copy(update=left | {"text": masked(draft.text)})

    def _count(self, spend: Spend) -> None:
        self._outcome.spent += spend

    def _why_stop(self, interrupt: asyncio.Event) -> str:
        if interrupt.is_set():
            return "The check was interrupted."
        return self._stop if self._config.seconds_left() else f"Time ran out. {self._advice('max_seconds')}"

    def _cause(self, result: VerifyResult) -> str:
        """Why the result is partial, and the flag or setting that would help."""
        explained = (claim.explanation for claim in result.claims if claim.verdict == "unchecked")
        cause = next(explained, label("en", "stopped", cause=say("en", result.stop_reason)))
        return f"{cause} {self._advice(CAPS[result.stop_reason])}" if result.stop_reason in CAPS else cause

    def _advice(self, cap: str) -> str:
        value = getattr(self._config, cap)
        is_ceiling = float(self._settings.ceilings.get(cap, math.inf)) <= value
        setting = f"CRITIC_{cap.upper()}" if is_ceiling else f"--{cap.replace('_', '-')}"
        return f"For more than {value:g} in one run, raise {setting}."


def _without_arithmetic(claims: list[Claim], draft: CheckedFile) -> list[Claim]:
    """The claims, but for those that only the text's own figures contradict."""
    wrong = {claim.text for claim in settled_claims(draft, None)[0] if claim.verdict == "contradicted"}
    return [claim for claim in claims if claim.text not in wrong or any(one.file or one.site for one in claim.evidence)]
