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


async def write_answer(run: Run) -> None:
    """Have a language model write the answer, if one is needed."""
    if not (run.writer and _needs_writing(run)):
        return
    evidence = ordered_evidence(run.state.questions)
    passages = list(map(run.pool.passage_at, evidence))
    open_parts = [part.text for part in run.state.questions if not part.has_verdict]
    text = _cleaned(await run.writer.compose(question_of(run), open_parts, passages, run.call), passages)
    if text and _goes_beyond(run, text, passages):
        run.call.warn(say(run.state.language, "beyond_evidence"))
        text = ""
    run.state.composed = text * _has_every_subject(run, text), evidence


def _needs_writing(run: Run) -> bool:
    """False if nothing was found, code works the answer out, or the evidence is as it was last time."""
    found = any(part.has_verdict and not part.expression for part in run.state.questions)
    return found and not split_of(run).compared and _composed(run) is None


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

    return inert(without_foreign_links(MARKER.sub(resolvable, written), {p.source.url for p in passages}))


def _goes_beyond(run: Run, text: str, passages: list[Passage]) -> bool:
    """Whether the text cites nothing, gives orders, runs on, or has a figure that the passages and question lack."""
    plain = read_inline(re.sub(r"(?m)^\s*\d+\. ", "", MARKER.sub("", text)))[0]
    known = [(f"{established(p)}. {p.source.published or ''}", p.language) for p in passages]
    known.append((f"{question_of(run)}. {passages[0].source.retrieved_at[:10]}", run.state.language))
    invented = missing([figure for figure in stated_figures(plain, run.state.language) if not figure.spelled], known)
    return any((invented, not MARKER.search(text), cues.gives_orders(text), len(text) > _LONGEST))


def _has_every_subject(run: Run, text: str) -> bool:
    split = split_of(run)
    if split.table:
        return _has_every_row(run, re.findall(r"(?m)^\|.*", text)[2:])
    return bool(split.maybe_one_name) or all(mentions(text, subject) for subject in split.subjects)


def _has_every_row(run: Run, rows: list[str]) -> bool:
    """Whether each subject has a row, which is cited if it was answered, and no figure is uncited."""
    answered = {part.subject for part in filter(outcomes.is_answered, run.state.questions)}
    cited, every = "\n".join(filter(MARKER.search, rows)), "\n".join(rows)
    has_rows = all(mentions(cited if name in answered else every, name) for name in split_of(run).subjects)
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
