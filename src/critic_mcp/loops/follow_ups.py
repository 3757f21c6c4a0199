"""Vet the moves that a reasoner proposes. A page cannot use it to send the loop elsewhere."""

from decimal import Decimal
from fractions import Fraction

from critic_mcp.errors import InputError
from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.queries import as_query, reworded
from critic_mcp.languages import cues
from critic_mcp.languages.words import coverage, mentions, names, terms
from critic_mcp.loops.cases import unread_hits
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import Case, now
from critic_mcp.quantities.calculator import calculate
from critic_mcp.quantities.dates import age_in_days
from critic_mcp.quantities.figures import figures

_CONSTANTS = {Fraction(number) for number in (1, 2, 7, 12, 24, 52, 60, 100, 365, 1000)}
_RECENT_DAYS = 45


def follow_ups(run: Run, target: Target, case: Case, judgement: Judgement) -> list[Move]:
    if target.in_table:
        return _subject_page(run, target)
    moves = [vetted for move in judgement.moves if (vetted := _vet(run, target, case, judgement, move))]
    if moves or not run.may_search(target) or (judgement.moves and not run.writer and not judgement.saw_documents):
        return moves
    fallback = [Move(action="search", input=query)] if (query := reworded(target.full_text, target.language)) else []
    on_topic = [
        hit for hit in case.unread if coverage(target.full_text, f"{hit.title} {hit.text}", target.language) >= 0.4
    ]
    return [Move(action="read", input=hit.url or "") for hit in on_topic[:1]] + fallback


def check_for_newer(run: Run, target: Target) -> list[Move]:
    """Old pages go on calling an old release the latest, so their word is worth one search for a newer one."""
    finding = target.finding
    if not (run.may_search(target) and finding and finding.verdict == "verified" and cues.NEWEST.search(target.text)):
        return []
    today = now().date()
    sources = [run.state.sources[quote.source] for quote in finding.quotes]
    if any(source.published and age_in_days(source.published, today) <= _RECENT_DAYS for source in sources):
        return []
    versioned = any(figure.kind == "version" for figure in figures(target.text, target.language))
    topic = (
        f"{' '.join(names(target.full_text)[:2])} changelog release"
        if versioned
        else reworded(target.full_text, target.language)
    )
    return [Move(action="search", input=as_query(f"{topic} {today.year}"))]


def _subject_page(run: Run, target: Target) -> list[Move]:
    """All the cells about one subject share one search and one page: its own site's, if there is one."""
    hits = [run.state.sources[hit] for hit in target.hits]
    about = [
        hit for hit in hits if hit.kind == "snippet" and mentions(f"{hit.site} {hit.title} {hit.text}", target.subject)
    ]
    about.sort(key=lambda hit: (not mentions(hit.site or "", target.subject), not mentions(hit.title, target.subject)))
    for hit in about:
        if hit.place not in run.state.unreadable and not run.pool.is_copy(hit):
            return [Move(action="read", input=hit.url or "")] if unread_hits(run, [hit.id]) else []
    return []


def _vet(run: Run, target: Target, case: Case, judgement: Judgement, move: Move) -> Move | None:
    if move.action == "read":
        return move if any(hit.url == move.input for hit in case.unread) else None
    if move.action == "calculate":
        return move if operands_are_known(move.input, _texts(case, target)) else None
    query = as_query(move.input)
    on_topic = set(terms(query, target.language)) & set(terms(f"{target.full_text} {target.query}", target.language))
    if target.is_part:  # A lead is a name that the evidence gave.
        on_topic |= set(terms(query, target.language)) & {term for passage in case.passages for term in passage.terms}
    if not on_topic or cues.gives_orders(query):
        return None
    if run.may_search(target) and not judgement.saw_documents:
        return Move(action="search", input=query)
    brings_new_words = run.writer or target.is_part
    return (
        Move(action="lookup", input=query) if run.library and brings_new_words and not run.may_search(target) else None
    )


def _texts(case: Case, target: Target) -> list[tuple[str, str]]:
    question = [(target.text, target.language)] if target.is_part else []
    return question + [(passage.text, passage.language) for passage in case.passages]


def operands_are_known(expression: str, texts: list[tuple[str, str]]) -> bool:
    """A model must not pass a figure from its memory, or from the claim, through the calculator as evidence."""
    try:
        operands = set(calculate(expression).operands)
    except InputError:
        return False
    found = {
        Fraction(value)
        for text, language in texts
        for figure in figures(text, language)
        for value in (figure.value, figure.upper, *(Decimal(day.year) for day in figure.days))
    }
    return bool(operands & found) and operands <= found | _CONSTANTS
