"""bounded_search's answer: a model's if it passes the checks, otherwise one made of quotes."""

import re

from critic_mcp.documents.escaping import inert
from critic_mcp.documents.inline import read_inline
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.run import Run
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import mentions
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.results import SearchResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import outcomes, quoted, report
from critic_mcp.tools.outcomes import ordered_evidence
from critic_mcp.tools.parts import question_of, reading_of

MARKER = re.compile(r" ?\[(\d+(?:, ?\d+)*)\](?!\()")


async def compose(run: Run) -> None:
    state = run.state
    evidence = ordered_evidence(state.questions)
    worth_writing = any(part.has_verdict and not part.expression for part in state.questions)
    if (
        not (run.writer and worth_writing)
        or reading_of(run).compared
        or (state.composed and state.composed[1] == evidence)
    ):
        return
    passages = [run.pool.passage_at(quote) for quote in evidence]
    open_parts = [part.text for part in state.questions if not part.has_verdict]
    written = await run.writer.compose(question_of(run), open_parts, passages, run.call)

    def resolvable(marker: re.Match[str]) -> str:
        numbers = [
            number for number in re.findall(r"\d+", marker[1]) if len(number) < 4 and 0 < int(number) <= len(evidence)
        ]
        return " " * bool(numbers) + "".join(f"[{int(number)}]" for number in numbers)

    text = inert(without_foreign_links(MARKER.sub(resolvable, written), {p.source.url or "" for p in passages}))
    plain = read_inline(re.sub(r"(?m)^\s*\d+\. ", "", MARKER.sub("", text)))[0]
    known = [(f"{p.surroundings}. {p.source.published or ''}", p.language) for p in passages]
    stated = [figure for figure in stated_figures(plain, state.language) if not figure.spelled]
    invented = missing(
        stated, [*known, (f"{question_of(run)}. {passages[0].source.retrieved_at[:10]}", state.language)]
    )
    if text and (invented or not MARKER.search(text) or cues.gives_orders(text) or len(text) > 8000):
        run.call.warn(say(state.language, "beyond_evidence"))
        text = ""
    state.composed = text if _drops_nothing(run, text) else "", evidence


def _drops_nothing(run: Run, text: str) -> bool:
    """Whether each subject is there; in a comparison, as a row, with a citation in every cell that has a figure."""
    reading = reading_of(run)
    if not reading.table:
        return bool(reading.maybe_one_name) or all(mentions(text, subject) for subject in reading.subjects)
    rows = [line for line in text.splitlines() if line.startswith("|")][2:]
    answered = {part.subject for part in run.state.questions if outcomes.is_answered(part)}
    cited = [row for row in rows if MARKER.search(row)]
    cells = (cell for row in rows for cell in row.split("|")[2:] if "://" not in cell)
    return all(MARKER.search(cell) for cell in cells if re.search(r"\d", cell)) and all(
        any(mentions(row, subject) for row in (cited if subject in answered else rows)) for subject in reading.subjects
    )


def report_search(run: Run, total: Spend) -> SearchResult:
    state, numbered = run.state, report.Quotes(run)
    quotes = ordered_evidence(state.questions)
    evidence = [numbered.evidence(quote) for quote in quotes]
    composed = state.composed[0] if state.composed and state.composed[1] == quotes else ""
    reason = report.stop_reason(run, state.questions, also=None if run.finished else run.budget.closed)
    reason = "no_progress" if reason == "done" and outcomes.is_undecided(run) else reason
    return SearchResult(
        **report.common_fields(run, reason, outcomes.summary(run), total),
        answer=composed or quoted.answer(run, numbered),
        parts=outcomes.listed(run),
        evidence=evidence,
    )
