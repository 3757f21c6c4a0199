"""A report that a person can scan. Rich drops colour for a pipe or NO_COLOR; text is never read as its markup."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from critic_mcp.render import CRITERION_STATES, one_line, printable, problems_first, spending, where
from critic_mcp.results import AnswerResult, Claim, Evidence, Result, SearchResult, VerifyResult

_MARKS = {
    "contradicted": ("✗", "bold red"),
    "unverifiable": ("?", "bold yellow"),
    "unchecked": ("–", "bold magenta"),
    "verified": ("✓", "bold green"),
}
_LOG_INTERVAL = 5.0


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. Anywhere else, an occasional line, and only once the work has proved long."""
    console = Console(stderr=True)
    if console.is_terminal:
        with console.status("Starting") as status:
            yield lambda message: status.update(Text(one_line(message)))
        return
    last = time.monotonic()

    def log(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_INTERVAL:
            last = time.monotonic()
            print(one_line(message), file=sys.stderr)

    yield log


def show(result: Result, command: str) -> None:
    page = _Page()
    if isinstance(result, SearchResult | AnswerResult):
        page.prose(result.answer)
    if isinstance(result, SearchResult):
        for part in result.parts:
            mark, style = _MARKS["verified" if part.answered else "unverifiable"]
            page.line(f"{mark} {'Answered' if part.answered else 'Not answered'}: ", part.question, style)
        for evidence in result.evidence:
            page.evidence(evidence)
        for step in result.steps:
            page.line(f"{step.action.capitalize()}: ", step.input, "dim", "dim")
    if isinstance(result, AnswerResult):
        for criterion in result.criteria:
            mark, style = _MARKS[{True: "verified", False: "contradicted", None: "unchecked"}[criterion.met]]
            page.line(
                f"{mark} {CRITERION_STATES[criterion.met]}: ", f"{criterion.criterion}. {criterion.feedback}", style
            )
        for past in result.history:
            page.line(f"Version {past.iteration}: ", past.feedback, "dim", "dim")
        page.prose("")
    if isinstance(result, VerifyResult | AnswerResult):
        for claim in problems_first(result.claims):
            page.claim(claim)
    for warning in result.warnings:
        page.line("Warning: ", warning, "yellow")
    resume = f"run: critic-mcp {command} --resume {result.run_id}"
    summary = re.sub(r'(?:call|llame a) \w+ (?:with|con) resume="\w+"', resume, result.summary)
    page.line("", re.sub(r" [\w ]+: #\d+ “.*", "", summary), text_style="bold")  # The claims it names are just above.
    page.line("", spending(result), text_style="dim")


def diagnosis(level: str, topic: str, message: str) -> None:
    mark, style = _MARKS[{"ok": "verified", "note": "unchecked", "problem": "contradicted"}[level]]
    _Page().line(f"{mark} {topic}: ", message, style)


class _Page:
    def __init__(self) -> None:
        self._console = Console(highlight=False)

    def line(self, label: str, text: str, label_style: str = "", text_style: str = "") -> None:
        """Wrapped under its label on a terminal; left whole in a pipe, for `grep`."""
        parts = Text(label, label_style), Text(one_line(text), text_style)
        if self._console.is_terminal and label:
            grid = Table.grid()
            grid.add_column(no_wrap=True, min_width=len(label))
            grid.add_column(overflow="fold")
            grid.add_row(*parts)
            self._console.print(grid)
        else:
            self._console.print(Text.assemble(*parts), soft_wrap=not self._console.is_terminal)

    def prose(self, text: str) -> None:
        self._console.print(Text(printable(text) + "\n" * bool(text)), soft_wrap=not self._console.is_terminal)

    def claim(self, claim: Claim) -> None:
        mark, style = _MARKS[claim.verdict]
        self.line(f"{mark} {claim.id}. {claim.verdict.upper()}  ", claim.text, style, "bold")
        self.line("    ", claim.explanation)
        if claim.correction:
            self.line("    Correction: ", claim.correction, "red")
        for citation in claim.citations:
            self.line(f"    Cited link, {citation.status}: ", citation.url)
        for evidence in claim.evidence:
            self.evidence(evidence)
        self._console.print()

    def evidence(self, evidence: Evidence) -> None:
        label = f"    [{evidence.id}] "
        self.line(label, f"“{evidence.quote}”", "cyan")
        self.line(" " * len(label), f"{evidence.stance}; {where(evidence)} {evidence.url or ''}", text_style="dim")
