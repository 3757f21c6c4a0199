"""An answer written by code: the short answer in bold, then its quotes; or a table with a row for each subject."""

from collections import defaultdict

from critic_mcp.documents.escaping import escaped
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask
from critic_mcp.languages.phrases import heading, label, say
from critic_mcp.questions.grammar import capitalised
from critic_mcp.tools import outcomes, report
from critic_mcp.tools.outcomes import quotes_of
from critic_mcp.tools.parts import split_of

_WORDS_A_CELL = 40
_CLOSEST = 2


def answer(run: Run, numbered: report.Quotes) -> str:
    parts = outcomes.shown_parts(run)
    if not (split_of(run).table and all(part.subject for part in parts) and any(map(outcomes.is_answered, parts))):
        return "\n\n".join(dict.fromkeys(_paragraph(run, numbered, part) for part in parts))
    undecided = f"{say(run.state.language, 'not_compared')}\n\n" if outcomes.is_undecided(run) else ""
    return lead(outcomes.compared(run)) + undecided + _table(run, numbered, parts)


def lead(short: str) -> str:
    """A short answer as a paragraph of its own."""
    return short and f"**{escaped(capitalised(short))}**.\n\n"


def _paragraph(run: Run, numbered: report.Quotes, part: QuestionTask) -> str:
    against, answering = (_with_markers(run, numbered, quotes_of([part], stance)) for stance in ("refutes", "supports"))
    if not (against or answering):
        closest = _with_markers(run, numbered, _closest(run, part))
        return escaped(outcomes.shortfall(part)) + f" {say(part.language, 'closest_quotes')} {closest}" * bool(closest)
    denial = f"{say(part.language, 'false_premise')} {against} " * bool(against)
    subject = f" ({escaped(part.subject)})" * bool(part.subject)
    short = f"**{escaped(part.answer)}**{subject}. " * bool(part.answer and answering)
    return (denial + short + answering).strip()


def _closest(run: Run, part: QuestionTask) -> list[Quote]:
    """The best of the related quotes that the result lists."""
    listed = outcomes.ordered_evidence(run.state.questions)
    return [quote for quote in quotes_of([part], "context") if quote in listed][:_CLOSEST]


def _with_markers(run: Run, numbered: report.Quotes, quotes: list[Quote]) -> str:
    """The quotes in quotation marks, each with its marker. A calculation is our own words, and gets no marks."""
    passages = map(run.pool.passage_at, quotes)
    words = (escaped(p.text) if p.source.kind == "calculation" else f"“{escaped(p.text)}”" for p in passages)
    return " ".join(f"{text} {_markers(numbered, [quote])}" for text, quote in zip(words, quotes, strict=True))


def _markers(numbered: report.Quotes, quotes: list[Quote]) -> str:
    return "".join(f"[{number}]" for number in sorted(numbered.evidence(quote).id for quote in quotes))


def _table(run: Run, numbered: report.Quotes, parts: list[QuestionTask]) -> str:
    split, language = split_of(run), run.state.language
    aspects = {part.question: escaped(part.aspect) for part in split.parts}
    columns: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for part in parts:
        title = aspects.get(part.text) or label(language, "answer")
        columns[title][part.subject] += " " + _cell(run, numbered, part)
    head = [say(language, "column_subject"), *columns, label(language, "source")]
    rows = [head, ["---"] * len(head)]
    for subject in split.subjects:
        cells = (column[subject].strip() or heading(language, "lookup_not_found") for column in columns.values())
        rows.append([escaped(subject), *cells, _links(run, parts, subject)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(run: Run, numbered: report.Quotes, part: QuestionTask) -> str:
    """The short answer and what it was cut from. Markers stand for quotes that are long or only repeat it."""
    if not (quotes := quotes_of([part], "supports") or quotes_of([part], "refutes")):
        markers = _markers(numbered, _closest(run, part))
        closest = f" {say(part.language, 'closest_in_cell', markers=markers)}" * bool(markers)
        return heading(part.language, "lookup_not_found" if part.finding else "lookup_unchecked") + closest
    short = part.answer * outcomes.is_answered(part)
    spelled = _worth_spelling(list(map(run.pool.passage_at, quotes)), short)
    cited = _with_markers(run, numbered, quotes[:spelled]), _markers(numbered, quotes[spelled:])
    return " ".join(filter(None, (short and f"**{escaped(short)}**", *cited)))


def _worth_spelling(passages: list[Passage], short: str) -> int:
    """How many of a cell's quotes to write out. The quote for a table's cell is its whole row, so never that."""
    if short and (passages[0].quote.startswith("|") or all(passage.text in short for passage in passages)):
        return 0
    return len(passages) if sum(len(passage.text.split()) for passage in passages) <= _WORDS_A_CELL else 1


def _links(run: Run, parts: list[QuestionTask], subject: str) -> str:
    quotes = quotes_of((part for part in parts if part.subject == subject), "supports", "refutes")
    return " ".join(dict.fromkeys(_link_to(run.state.sources[quote.source]) for quote in quotes))


def _link_to(source: Source) -> str:
    return f"<{source.link.replace('|', '%7C')}>" if source.link else escaped(source.site or source.title)
