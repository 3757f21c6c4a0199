"""bounded_search's answer: a model's if it passes the checks, otherwise one made of quotes."""

import re
from itertools import zip_longest

from critic_mcp.documents.inline import read_inline
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.wording import without_foreign_links
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task
from critic_mcp.languages import cues
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.quantities.figures import figures
from critic_mcp.questions import reading as questions
from critic_mcp.render import escaped, inert
from critic_mcp.results import Part, SearchResult
from critic_mcp.spending.budget import Spend
from critic_mcp.tools import report
from critic_mcp.tools.parts import question_of

MARKER = re.compile(r" ?\[(\d+(?:, ?\d+)*)\](?!\()")
_MOST_EVIDENCE = 12


def quotes_of(part: Task, *stances: str) -> list[Quote]:
    return [quote for quote in (part.finding.quotes if part.finding else ()) if quote.stance in stances]


def is_answered(part: QuestionTask) -> bool:
    return bool(quotes_of(part, "supports"))


def ordered_evidence(parts: list[QuestionTask]) -> list[Quote]:
    """What answers the parts, which is never trimmed; then the rest, taking from each part in turn."""
    chosen: dict[tuple[int, int], Quote] = {}
    for stances in (("refutes", "supports"), ("context",)):
        for row in zip_longest(*(quotes_of(part, *stances) for part in parts)):
            for quote in filter(None, row):
                if quote.stance != "context" or len(chosen) < _MOST_EVIDENCE:
                    chosen.setdefault((quote.source, quote.start), quote)
    return list(chosen.values())


async def compose(run: Run) -> None:
    state = run.state
    evidence = ordered_evidence(state.questions)
    worth_writing = any(part.has_verdict and not part.expression for part in state.questions)
    if not (run.writer and worth_writing) or (state.composed and state.composed[1] == evidence):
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
        run.call.warn("The model's answer went beyond its evidence, so the evidence is quoted instead.")
        text = ""
    state.composed = text, evidence


def report_search(run: Run, total: Spend) -> SearchResult:
    state, numbered = run.state, report.Quotes(run)
    quotes = ordered_evidence(state.questions)
    evidence = [numbered.evidence(quote) for quote in quotes]
    composed = state.composed[0] if state.composed and state.composed[1] == quotes else ""
    parts = [Part(question=re.sub(r"\{\d\}", "…", part.text), answered=is_answered(part)) for part in state.questions]
    reason = report.stop_reason(run, state.questions, also=None if run.finished else run.budget.closed)
    return SearchResult(
        **report.common_fields(run, reason, parts_summary(state.questions, state.language), total),
        answer=composed or _quoted_answer(run, numbered, quotes),
        parts=parts,
        evidence=evidence,
    )


def parts_summary(parts: list[QuestionTask], language: str) -> str:
    problems = [_shortfall(part) for part in parts if not part.has_verdict][:4]
    if any(quotes_of(part, "refutes") for part in parts):
        problems.insert(0, say(language, "false_premise")[:-1] + ".")
    return " ".join(
        [*problems, say(language, "parts_answered", answered=sum(map(is_answered, parts)), total=len(parts))]
    )


def _shortfall(part: QuestionTask) -> str:
    question = report.shortened(re.sub(r"\{\d\}", "…", part.text), 200)
    problem = part.finding.explanation if part.finding and part.expression else ""
    return (
        f"{say(part.language, 'unanswered' if part.finding else 'not_looked_up', question=question)} {problem}".strip()
    )


def _quoted_answer(run: Run, numbered: report.Quotes, listed: list[Quote]) -> str:
    state, language = run.state, run.state.language

    def cite(quote: Quote) -> str:
        passage = run.pool.passage_at(quote)
        words = escaped(passage.text)
        return f"{words if passage.source.kind == 'calculation' else f'“{words}”'} [{numbered.evidence(quote).id}]"

    def row(subject: str, quotes: list[Quote]) -> str:
        source = state.sources[quotes[0].source] if quotes else None
        link = (
            f"<{source.url.replace('|', '%7C')}>" if source and source.url else escaped(source.title if source else "")
        )
        return f"| {escaped(subject)} | {' '.join(map(cite, quotes)) or say(language, 'not_found')} | {link} |"

    if questions.wants_table(question_of(run)) and any(map(is_answered, state.questions)):
        rows = [row(part.subject or part.text, quotes_of(part, "supports")[:2]) for part in state.questions]
        if len(state.questions) == 1:
            rows = [row(title, [quote]) for title, quote in _one_for_each_site(run, listed).items()] or rows
        return "\n".join([say(language, "table_head"), "| --- | --- | --- |", *rows])
    paragraphs = []
    for part in state.questions:
        against, answering = quotes_of(part, "refutes"), quotes_of(part, "supports")
        sentences = [say(language, "false_premise"), *map(cite, against)] if against else []
        sentences += [f"**{part.answer}**."] if part.expression and answering else []
        paragraphs.append(" ".join([*sentences, *map(cite, answering)]) or escaped(_shortfall(part)))
    return "\n\n".join(paragraphs)


def _one_for_each_site(run: Run, quotes: list[Quote]) -> dict[str, Quote]:
    """The rows of a comparison that names no subjects."""
    rows: dict[str, Quote] = {}
    for quote in quotes:
        passage = run.pool.passage_at(quote)
        if len(rows) < 5 and (figures(passage.text, passage.language) or not questions.wants_figure(question_of(run))):
            rows.setdefault(passage.source.site or passage.source.title, quote)
    return rows
