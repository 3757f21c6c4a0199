"""A report that a person can scan. Rich drops colour for a pipe or NO_COLOR; text is never read as its markup."""

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from critic_mcp.documents.escaping import one_line, printable
from critic_mcp.languages.phrases import label, label_of, say
from critic_mcp.results import AnswerResult, Claim, Evidence, Reference, Result, SearchResult, VerifyResult
from critic_mcp.view.grids import grouped, rows_of
from critic_mcp.view.markdown import CRITERION_STATES, notes, problems_first, skipped, spending, where, with_lead_in

_MARKS = {
    "contradicted": ("✗", "bold red"),
    "unverifiable": ("?", "bold yellow"),
    "unchecked": ("–", "bold magenta"),
    "verified": ("✓", "bold green"),
}
_REFERENCE_MARKS = {"found": "verified", "not_found": "unverifiable", "unchecked": "unchecked"}
_NOTE_STYLES = {"subject": "dim", "edit": "green"}


def show(result: Result, command: str) -> None:
    """Print the result. `command` is the one that goes on with a partial result."""
    page = _Page(result.asked.language)
    if isinstance(result, SearchResult):
        page.search(result)
    if isinstance(result, AnswerResult):
        page.answer(result)
    if isinstance(result, VerifyResult | AnswerResult):
        for claim in problems_first(result.claims):
            page.claim(claim, notes(result, claim))
    for reference in result.references if isinstance(result, VerifyResult) else ():
        page.reference(reference)
    for warning in result.warnings:
        page.field(label(result.asked.language, "warning"), warning, "yellow")
    page.line("", f"{_closing_line(result, command)} {skipped(result)}", text_style="bold")
    page.line("", spending(result), text_style="dim")


def _closing_line(result: Result, command: str) -> str:
    """The summary, with `command` in place of the tool call that resumes, and without the claims printed above it."""
    language, summary = result.asked.language, result.summary
    for name in ("list_contradicted", "list_unverifiable"):
        summary = summary.partition(_phrase_before(language, name, "claims") + "#")[0]
    hints = (say(language, name) for name in ("web_not_tried", "web_is_off"))
    summary += "".join(hint for hint in hints if hint in result.summary and hint not in summary)
    call = re.escape(say(language, "partial", cause="CAUSE", tool="TOOL", run_id=result.run_id))
    resume = f"{label(language, 'go_on_command')} {command}."
    return re.sub(
        call.replace("CAUSE", "(.+)").replace("TOOL", r"\w+"),
        lambda match: f"{label(language, 'stopped', cause=match[1])} {resume}",
        summary,
    )


def _phrase_before(language: str, phrase: str, placeholder: str) -> str:
    return say(language, phrase, **{placeholder: "\0"}).partition("\0")[0]


def diagnosis(level: str, topic: str, message: str) -> None:
    mark, style = _MARKS[{"ok": "verified", "note": "unchecked", "problem": "contradicted"}[level]]
    _Page().line(f"{mark} {topic}: ", message, style)


class _Page:
    def __init__(self, language: str = "en") -> None:
        self._language = language
        self._console = Console(highlight=False)
        if not self._console.is_terminal:
            self._console.width = 10**6  # Lines stay whole in a pipe, for `grep`.

    def line(self, start: str, text: str, label_style: str = "", text_style: str = "") -> None:
        """Print the text after `start`, and on a terminal wrapped under itself."""
        parts = Text(start, label_style), Text(one_line(text), text_style)
        if self._console.is_terminal and start:
            grid = Table.grid()
            grid.add_column(no_wrap=True, min_width=len(start))
            grid.add_column(overflow="fold")
            grid.add_row(*parts)
            self._console.print(grid)
        else:
            self._console.print(Text.assemble(*parts))

    def prose(self, text: str) -> None:
        self._console.print(Text(printable(text) + "\n" * bool(text)))

    def field(self, name: str, text: str, label_style: str = "", text_style: str = "") -> None:
        self.line(label(self._language, "labelled", label=name, text=""), text, label_style, text_style)

    def search(self, result: SearchResult) -> None:
        self.prose(result.answer)
        for part in result.parts:
            mark, style = _MARKS["verified" if part.answered else "unverifiable"]
            state = label(self._language, "answered" if part.answered else "not_answered")
            self.field(f"{mark} {state}", part.question, style)
        self.evidence(result.evidence)
        for step in result.steps:
            self.field(label_of(self._language, "step", step.action), step.input, "dim", "dim")

    def answer(self, result: AnswerResult) -> None:
        self.prose(result.answer)
        for criterion in result.criteria:
            mark, style = _MARKS[{True: "verified", False: "contradicted", None: "unchecked"}[criterion.met]]
            state = label(self._language, CRITERION_STATES[criterion.met])
            self.field(f"{mark} {state}", f"{criterion.criterion}. {criterion.feedback}", style)
        for past in result.history:
            self.field(label(self._language, "version", number=past.iteration), past.feedback, "dim", "dim")
        self.prose("")

    def reference(self, reference: Reference) -> None:
        mark, style = _MARKS[_REFERENCE_MARKS.get(reference.status, "contradicted")]
        self.line(f"{mark} {label_of(self._language, 'reference', reference.status).upper()}  ", reference.text, style)
        for problem in reference.problems:
            self.line("    ", problem)
        if record := reference.record:
            self.field(f"    {label(self._language, 'record')}", f"{record.title} {record.url or ''}", "dim", "dim")
        self._console.print()

    def claim(self, claim: Claim, more: Iterable[tuple[str, str]]) -> None:
        language, (mark, style) = self._language, _MARKS[claim.verdict]
        self.line(f"{mark} {claim.id}. {label(language, claim.verdict).upper()}  ", with_lead_in(claim), style, "bold")
        places = {"page": claim.page, "slide": claim.slide, "line": claim.line}
        self.line(
            "    ", claim.explanation + "".join(f" ({label(language, n, place=at)})" for n, at in places.items() if at)
        )
        # The quote that a correction may end with is printed below.
        if correction := (claim.correction or "").partition(_phrase_before(language, "source_says", "quote"))[0]:
            self.field(f"    {label(language, 'correction')}", correction, "red")
        for name, text in more:
            self.field(f"    {label(language, name)}", text, _NOTE_STYLES.get(name, "yellow"))
        for citation in claim.citations:
            name, status = "cited_link" if citation.url else "cited_work", label_of(language, "link", citation.status)
            self.field(f"    {label(language, name, status=status)}", citation.text or citation.url)
        self.evidence(claim.evidence)
        self._console.print()

    def evidence(self, evidence: Sequence[Evidence]) -> None:
        """Each quote with its source below it, and the rows of a table as a table."""
        language = self._language
        for group in grouped(evidence):
            last, number = group[-1], f"    [{group[-1].id}] "
            if rows_of(last.quote):
                self._table(group)
                last = last.model_copy(update={"line": None, "cell": None}) if len(group) > 1 else last
            else:
                self.line(number, label(language, "quoted", text=last.quote), "cyan")
            stances = ", ".join(dict.fromkeys(label_of(language, "stance", i.stance) for i in group[1:] or group))
            self.line(" " * len(number), f"{stances}; {where(last, language)} {last.url or ''}", text_style="dim")

    def _table(self, rows: Sequence[Evidence]) -> None:
        table = Table(box=None, show_header=False, pad_edge=False)
        for item in rows:
            place = item.cell or (label(self._language, "line", place=item.line) if item.line else "")
            for cells in rows_of(item.quote):
                words = (Text(one_line(cell), overflow="fold") for cell in cells)
                table.add_row(Text(f"[{item.id}]", "cyan"), *words, Text(one_line(place), "dim"))
        self._console.print(Padding.indent(table, 4))
