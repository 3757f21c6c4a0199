"""An answer written by code: the short answer in bold, then its quotes; or a table with a row for each subject."""

from critic_mcp.documents.escaping import escaped
from critic_mcp.documents.redirects import is_redirect
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask
from critic_mcp.languages.phrases import say
from critic_mcp.questions.grammar import capitalised
from critic_mcp.questions.kinds import could_answer, wanted
from critic_mcp.tools import outcomes, report
from critic_mcp.tools.outcomes import quotes_of
from critic_mcp.tools.parts import question_of, reading_of

_WORDS_A_CELL = 40
_SITES = 5


def answer(run: Run, numbered: report.Quotes) -> str:
    parts, reading = outcomes.shown_parts(run), reading_of(run)
    if reading.table and any(map(outcomes.is_answered, parts)):
        if reading.subjects and all(part.subject for part in parts):
            lead = f"**{escaped(capitalised(result))}**.\n\n" if (result := outcomes.compared(run)) else ""
            lead += f"{say(run.state.language, 'not_compared')}\n\n" * outcomes.is_undecided(run)
            return lead + _by_subject(run, numbered, parts)
        if table := _by_site(run, numbered):
            return table
    return "\n\n".join(dict.fromkeys(_paragraph(run, numbered, part) for part in parts))


def _paragraph(run: Run, numbered: report.Quotes, part: QuestionTask) -> str:
    against, answering = quotes_of(part, "refutes"), quotes_of(part, "supports")
    pieces = [say(run.state.language, "false_premise"), *(_cite(run, numbered, q) for q in against)] if against else []
    if part.answer and answering:
        pieces.append(f"**{escaped(part.answer)}**" + f" ({escaped(part.subject)})" * bool(part.subject) + ".")
    pieces += [_cite(run, numbered, quote) for quote in answering]
    return " ".join(pieces) or escaped(outcomes.shortfall(part))


def _cite(run: Run, numbered: report.Quotes, quote: Quote) -> str:
    passage = run.pool.passage_at(quote)
    words = escaped(passage.text)
    return f"{words if passage.source.kind == 'calculation' else f'“{words}”'} [{numbered.evidence(quote).id}]"


def _by_subject(run: Run, numbered: report.Quotes, parts: list[QuestionTask]) -> str:
    reading, language = reading_of(run), run.state.language
    aspects = {part.question: part.aspect for part in reading.parts}
    columns = list(dict.fromkeys(aspects.get(part.text, "") for part in parts))
    rows = []
    for subject in reading.subjects:
        own = [part for part in parts if part.subject == subject]
        cells = ([_cell(run, numbered, part) for part in own if aspects.get(part.text, "") == name] for name in columns)
        sources = (run.state.sources[quote.source] for part in own for quote in quotes_of(part, "supports", "refutes"))
        links = " ".join(dict.fromkeys(map(_link, sources)))
        rows.append([escaped(subject), *(" ".join(cell) or say(language, "not_found") for cell in cells), links])
    return _table([escaped(name) or say(language, "column_answer") for name in columns], rows, language)


def _cell(run: Run, numbered: report.Quotes, part: QuestionTask) -> str:
    """The short answer and what it was cut from. Markers stand for quotes that are long or only repeat it."""
    quotes = quotes_of(part, "supports") or quotes_of(part, "refutes")
    if not quotes:
        return say(part.language, "not_found" if part.finding else "cell_not_looked_up")
    texts = [run.pool.passage_at(quote).text for quote in quotes]
    short = part.answer if outcomes.is_answered(part) else ""
    spelled = len(quotes) if len(" ".join(texts).split()) <= _WORDS_A_CELL else 1
    # The quote for a table's cell is its whole row, with the other subjects' values.
    is_row = run.state.sources[quotes[0].source].text[quotes[0].start] == "|"
    spelled = 0 if short and (is_row or all(text in short for text in texts)) else spelled
    markers = "".join(f"[{number}]" for number in sorted(numbered.evidence(quote).id for quote in quotes[spelled:]))
    cited = [_cite(run, numbered, quote) for quote in quotes[:spelled]]
    return " ".join(filter(None, [short and f"**{escaped(short)}**", *cited, markers]))


def _by_site(run: Run, numbered: report.Quotes) -> str:
    """The rows of a comparison that names no subjects."""
    language, rows = run.state.language, dict[str, list[str]]()
    kind = wanted(question_of(run), language)
    for quote in outcomes.ordered_evidence(run.state.questions):
        passage = run.pool.passage_at(quote)
        name = passage.source.site or passage.source.title
        if name not in rows and len(rows) < _SITES and could_answer(kind, passage.text, passage.language):
            rows[name] = [escaped(name), _cite(run, numbered, quote), _link(passage.source)]
    return _table([say(language, "column_answer")], list(rows.values()), language) if len(rows) > 1 else ""


def _table(columns: list[str], rows: list[list[str]], language: str) -> str:
    head = [say(language, "column_subject"), *columns, say(language, "column_source")]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _link(source: Source) -> str:
    if source.url and not is_redirect(source.url):
        return f"<{source.url.replace('|', '%7C')}>"
    return escaped(source.site or source.title)
