"""A report that a person can scan. Rich drops colour for a pipe or NO_COLOR; text is never read as its markup."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from critic_mcp.documents.escaping import one_line, printable
from critic_mcp.languages.phrases import label, label_of, say
from critic_mcp.results import AnswerResult, Claim, Evidence, Result, SearchResult, VerifyResult
from critic_mcp.view.markdown import (
    CRITERION_STATES,
    notes,
    problems_first,
    skipped,
    spending,
    where,
    with_lead_in,
)

_MARKS = {
    "contradicted": ("✗", "bold red"),
    "unverifiable": ("?", "bold yellow"),
    "unchecked": ("–", "bold magenta"),
    "verified": ("✓", "bold green"),
}
_NOTE_STYLES = {"subject": "dim", "disputed": "yellow", "edit": "green"}
_LOG_INTERVAL = 5.0


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. Anywhere else, an occasional line, and only once the work has proved long."""
    console = Console(stderr=True)
    if console.is_terminal:
        with console.status("critic-mcp") as status:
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
    language = result.asked.language
    page = _Page(language)
    if isinstance(result, SearchResult | AnswerResult):
        page.prose(result.answer)
    if isinstance(result, SearchResult):
        for part in result.parts:
            mark, style = _MARKS["verified" if part.answered else "unverifiable"]
            page.field(
                f"{mark} {label(language, 'answered' if part.answered else 'not_answered')}", part.question, style
            )
        for evidence in result.evidence:
            page.evidence(evidence)
        for step in result.steps:
            page.field(label_of(language, "step", step.action), step.input, "dim", "dim")
    if isinstance(result, AnswerResult):
        for criterion in result.criteria:
            mark, style = _MARKS[{True: "verified", False: "contradicted", None: "unchecked"}[criterion.met]]
            state = label(language, CRITERION_STATES[criterion.met])
            page.field(f"{mark} {state}", f"{criterion.criterion}. {criterion.feedback}", style)
        for past in result.history:
            page.field(label(language, "version", number=past.iteration), past.feedback, "dim", "dim")
        page.prose("")
    if isinstance(result, VerifyResult | AnswerResult):
        for claim in problems_first(result.claims):
            page.claim(claim, notes(result, claim))
    for warning in result.warnings:
        page.field(label(language, "warning"), warning, "yellow")
    page.line("", f"{_summary(result, command)} {skipped(result)}", text_style="bold")
    page.line("", spending(result), text_style="dim")


def _summary(result: Result, command: str) -> str:
    """With a command in place of the tool call that resumes the run, and without the claims, which are just above."""
    language, summary = result.asked.language, result.summary
    for name in ("list_contradicted", "list_unverifiable"):
        summary = summary.partition(_opening(language, name, "claims") + "#")[0]
    call = re.escape(say(language, "partial", cause="CAUSE", tool="TOOL", run_id=result.run_id))
    resume = f"{label(language, 'go_on_command')} critic-mcp {command} --resume {result.run_id}."
    return re.sub(
        call.replace("CAUSE", "(.+)").replace("TOOL", r"\w+"),
        lambda match: f"{label(language, 'stopped', cause=match[1])} {resume}",
        summary,
    )


def _opening(language: str, phrase: str, placeholder: str) -> str:
    return say(language, phrase, **{placeholder: "\0"}).partition("\0")[0]


def diagnosis(level: str, topic: str, message: str) -> None:
    mark, style = _MARKS[{"ok": "verified", "note": "unchecked", "problem": "contradicted"}[level]]
    _Page().line(f"{mark} {topic}: ", message, style)


class _Page:
    def __init__(self, language: str = "en") -> None:
        self._language = language
        self._console = Console(highlight=False)

    def line(self, start: str, text: str, label_style: str = "", text_style: str = "") -> None:
        """Wrapped under its label on a terminal; left whole in a pipe, for `grep`."""
        parts = Text(start, label_style), Text(one_line(text), text_style)
        if self._console.is_terminal and start:
            grid = Table.grid()
            grid.add_column(no_wrap=True, min_width=len(start))
            grid.add_column(overflow="fold")
            grid.add_row(*parts)
            self._console.print(grid)
        else:
            self._console.print(Text.assemble(*parts), soft_wrap=not self._console.is_terminal)

    def prose(self, text: str) -> None:
        self._console.print(Text(printable(text) + "\n" * bool(text)), soft_wrap=not self._console.is_terminal)

    def field(self, name: str, text: str, label_style: str = "", text_style: str = "") -> None:
        self.line(label(self._language, "labelled", label=name, text=""), text, label_style, text_style)

    def claim(self, claim: Claim, more: Iterable[tuple[str, str]]) -> None:
        language, (mark, style) = self._language, _MARKS[claim.verdict]
        self.line(f"{mark} {claim.id}. {label(language, claim.verdict).upper()}  ", with_lead_in(claim), style, "bold")
        self.line("    ", claim.explanation)
        # The quote that a correction may end with is printed below.
        if correction := (claim.correction or "").partition(_opening(language, "source_says", "quote"))[0]:
            self.field(f"    {label(language, 'correction')}", correction, "red")
        for name, text in more:
            self.field(f"    {label(language, name)}", text, _NOTE_STYLES[name])
        for citation in claim.citations:
            status = label_of(language, "link", citation.status)
            self.field(f"    {label(language, 'cited_link', status=status)}", citation.url)
        for evidence in claim.evidence:
            self.evidence(evidence)
        self._console.print()

    def evidence(self, evidence: Evidence) -> None:
        language, number = self._language, f"    [{evidence.id}] "
        self.line(number, label(language, "quoted", text=evidence.quote), "cyan")
        source = f"{label_of(language, 'stance', evidence.stance)}; {where(evidence, language)} {evidence.url or ''}"
        self.line(" " * len(number), source, text_style="dim")
