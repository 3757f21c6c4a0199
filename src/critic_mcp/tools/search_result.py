"""bounded_search's answer: a model's if it passes the checks, otherwise one made of quotes."""

import re

from critic_mcp.documents.escaping import inert
from critic_mcp.documents.inline import read_inline
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.questions import established
from critic_mcp.gather.run import Run
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import mentions
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.results import SearchResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import outcomes, quoted, report
from critic_mcp.tools.outcomes import ordered_evidence
from critic_mcp.tools.parts import question_of, split_of

MARKER = re.compile(r" ?\[(\d+(?:, ?\d+)*)\](?!\()")
_LONGEST = 8000


async def compose(run: Run) -> None:
    """Have a language model write the answer, unless code works it out or the evidence is as it was last time."""
    state, evidence = run.state, ordered_evidence(run.state.questions)
    worth_writing = any(part.has_verdict and not part.expression for part in state.questions)
    if not (run.writer and worth_writing) or split_of(run).compared or _composed(run) is not None:
        return
    passages = [run.pool.passage_at(quote) for quote in evidence]
    open_parts = [part.text for part in state.questions if not part.has_verdict]
    text = _cleaned(await run.writer.compose(question_of(run), open_parts, passages, run.call), passages)
    if text and _goes_beyond(run, text, passages):
        run.call.warn(say(state.language, "beyond_evidence"))
        text = ""
    state.composed = text * _has_every_subject(run, text), evidence


def _composed(run: Run) -> str | None:
    """The model's answer, if it wrote one from the present evidence."""
    composed = run.state.composed
    return composed[0] if composed and composed[1] == ordered_evidence(run.state.questions) else None


def _cleaned(written: str, passages: list[Passage]) -> str:
    """The text without markup that could act, and without the markers and links that lead to none of the passages."""
    numbers = set(map(str, range(1, len(passages) + 1)))

    def resolvable(marker: re.Match[str]) -> str:
        kept = "".join(f"[{number}]" for number in re.findall(r"\d+", marker[1]) if number in numbers)
        return kept and f" {kept}"

    return inert(without_foreign_links(MARKER.sub(resolvable, written), {p.source.url or "" for p in passages}))


def _goes_beyond(run: Run, text: str, passages: list[Passage]) -> bool:
    """Whether the text cites nothing, gives orders, runs on, or has a figure that the passages and question lack."""
    plain = read_inline(re.sub(r"(?m)^\s*\d+\. ", "", MARKER.sub("", text)))[0]
    known = [(f"{established(p)}. {p.source.published or ''}", p.language) for p in passages]
    known.append((f"{question_of(run)}. {passages[0].source.retrieved_at[:10]}", run.state.language))
    invented = missing([figure for figure in stated_figures(plain, run.state.language) if not figure.spelled], known)
    return any((invented, not MARKER.search(text), cues.gives_orders(text), len(text) > _LONGEST))


def _has_every_subject(run: Run, text: str) -> bool:
    """Whether each subject is there; in a comparison as a row, cited if it was answered, with no uncited figure."""
    split = split_of(run)
    if not split.table:
        return bool(split.maybe_one_name) or all(mentions(text, subject) for subject in split.subjects)
    rows = re.findall(r"(?m)^\|.*", text)[2:]
    answered = {part.subject for part in filter(outcomes.is_answered, run.state.questions)}
    cited = "\n".join(filter(MARKER.search, rows))
    has_rows = all(mentions(cited if name in answered else "\n".join(rows), name) for name in split.subjects)
    return has_rows and not any(map(_has_uncited_figure, rows))


def _has_uncited_figure(row: str) -> bool:
    return any(re.search(r"\d", cell) and not MARKER.search(cell) for cell in row.split("|")[2:] if "://" not in cell)


def report_search(run: Run, total: Spend) -> SearchResult:
    state, numbered = run.state, report.Quotes(run)
    evidence = list(map(numbered.evidence, ordered_evidence(state.questions)))
    reason = report.stop_reason(run, state.questions, also=None if run.finished else run.budget.closed)
    reason = "no_progress" if reason == "done" and outcomes.is_undecided(run) else reason
    return SearchResult(
        **report.common_fields(run, reason, outcomes.summary(run), total),
        answer=_composed(run) or quoted.answer(run, numbered),
        parts=outcomes.listed(run),
        evidence=evidence,
    )
