"""A report that a person can scan. Rich drops colour for a pipe or NO_COLOR; text is never read as its markup."""

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from critic_mcp.documents.escaping import one_line, printable
from critic_mcp.languages.phrases import headed, label, label_of, say
from critic_mcp.results import AnswerResult, Claim, Evidence, Reference, Result, SearchResult, VerifyResult
from critic_mcp.view import wording
from critic_mcp.view.grids import grouped, rows_of
from critic_mcp.view.wording import Remark

_MARKS = {
    "contradicted": ("✗", "bold red"),
    "unverifiable": ("?", "bold yellow"),
    "unchecked": ("–", "bold magenta"),
    "verified": ("✓", "bold green"),
}
_REFERENCE_MARKS = {"found": "verified", "not_found": "unverifiable", "unchecked": "unchecked"}
_STYLES = {"correction": "red", "subject": "dim", "step": "dim", "edit": "green", "citation": ""}


def show(result: Result, command: str) -> None:
    """Print the result. `command` is the one that goes on with a partial result."""
    page = _Page(result.asked.language)
    if isinstance(result, SearchResult | AnswerResult):
        page.answer(result)
    if isinstance(result, VerifyResult | AnswerResult):
        for claim in wording.problems_first(result.claims):
            page.claim(claim, wording.claim_remarks(result, claim))
    for reference in wording.references_of(result):
        page.reference(reference)
    page.remarks(Remark("warning", label(result.asked.language, "warning"), warning) for warning in result.warnings)
    page.line("", f"{_closing_line(result, command)} {wording.skipped(result)}", text_style="bold")
    page.line("", wording.spending(result), text_style="dim")


def _closing_line(result: Result, command: str) -> str:
    """The summary, with `command` in place of the tool call that resumes, and without the claims printed above it."""
    language, summary = result.asked.language, result.summary
    for verdict in ("contradicted", "unverifiable"):
        summary = summary.partition(headed(language, verdict, "#"))[0]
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

    def remarks(self, remarks: Iterable[Remark], indent: str = "") -> None:
        for kind, name, text, url in remarks:
            mark, style = _MARKS.get(kind) or ("", _STYLES.get(kind, "yellow"))
            start = label(self._language, "labelled", label=f"{mark} {name}".lstrip(), text="")
            if kind == "correction":  # The quote that it may end with is printed below.
                text = text.partition(_phrase_before(self._language, "source_says", "quote"))[0]
            if words := f"{text} {url}".strip():
                self.line(indent + start, words, style, "dim" * (kind == "step"))

    def answer(self, result: SearchResult | AnswerResult) -> None:
        self._console.print(Text(printable(result.answer) + "\n" * bool(result.answer)))
        if isinstance(result, SearchResult):
            self.remarks(wording.search_remarks(result))
            self.evidence(result.evidence)
        else:
            self.remarks(wording.answer_remarks(result))
        self._console.print()

    def reference(self, reference: Reference) -> None:
        mark, style = _MARKS[_REFERENCE_MARKS.get(reference.status, "contradicted")]
        self.line(f"{mark} {label_of(self._language, 'lookup', reference.status).upper()}  ", reference.text, style)
        for problem in reference.problems:
            self.line("    ", problem, text_style="yellow")
        if record := reference.record:
            self.remarks([Remark("step", label(self._language, "record"), record.title, record.url or "")], "    ")
        self._console.print()

    def claim(self, claim: Claim, remarks: Iterable[Remark]) -> None:
        language, (mark, style) = self._language, _MARKS[claim.verdict]
        start = f"{mark} {claim.id}. {label(language, claim.verdict).upper()}  "
        places = wording.places_of(claim, language, "page", "slide", "line")
        self.line(start, wording.with_lead_in(claim), style, "bold")
        self.line("    ", claim.explanation + "".join(f" ({place})" for place in places))
        self.remarks(remarks, "    ")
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
            source = f"{stances}; {wording.where(last, language)} {last.url or ''}"
            self.line(" " * len(number), source, text_style="dim")

    def _table(self, rows: Sequence[Evidence]) -> None:
        table = Table(box=None, show_header=False, pad_edge=False)
        for item in rows:
            place = item.cell or (label(self._language, "line", place=item.line) if item.line else "")
            for cells in rows_of(item.quote):
                words = (Text(one_line(cell), overflow="fold") for cell in cells)
                table.add_row(Text(f"[{item.id}]", "cyan"), *words, Text(one_line(place), "dim"))
        self._console.print(Padding.indent(table, 4))
