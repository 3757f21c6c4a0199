"""Turn passages into quotes, each with the lines above it that give it its meaning."""

from collections.abc import Iterator, Sequence

from critic_mcp.documents.model import Ancestor, Span
from critic_mcp.documents.records import key_words
from critic_mcp.documents.sentences import LONGEST
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.passages import Passage, terms_in
from critic_mcp.languages import cues
from critic_mcp.languages.words import terms
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.results import Stance


def quotes_for(claim: str, language: str, passages: Sequence[Passage], stance: Stance) -> list[Quote]:
    """The passages, then as `context` the headings, lead-ins, header rows and keys that they cannot do without."""
    quotes = {(passage.source.id, passage.start): Quote.of(passage, stance) for passage in passages}
    lacking = set(terms(claim, language)) - terms_in(passages)
    for passage in passages:
        for start, end in _context(passage, lacking, _sorts_of_figure(claim, language)):
            if end - start <= LONGEST and not cues.gives_orders(passage.source.text[start:end]):
                quote = Quote(source=passage.source.id, start=start, end=end, stance="context")
                quotes.setdefault((passage.source.id, start), quote)
    return list(quotes.values())


def _context(passage: Passage, lacking: set[str], sorts: set[str]) -> Iterator[Span]:
    """Where the lines are that it needs, given the claim's terms that the quotes lack and its `sorts` of figure."""
    sorts = sorts - _sorts_of_figure(passage.text, passage.language)
    yield from ((line.start, line.end) for line in passage.ancestry if _is_needed(line, passage, lacking, sorts))
    if passage.antecedent and lacking & passage.antecedent.terms:
        yield passage.antecedent.start, passage.antecedent.end


def _is_needed(line: Ancestor, passage: Passage, lacking: set[str], sorts: set[str]) -> bool:
    if line.kind == "header":  # A row of one label and one value can be read alone.
        return bool(passage.cell and (passage.cell.subject or len(passage.cell.table.rows[0]) > 2))
    if line.kind == "lead":
        return line is passage.ancestry[-1]
    adds_a_word = lacking.intersection(terms(key_words(line.text), passage.language))
    return bool(adds_a_word or sorts & _sorts_of_figure(line.text, passage.language))


def _sorts_of_figure(text: str, language: str) -> set[str]:
    return {figure.kind for figure in stated_figures(text, language) if figure.kind != "amount"}
