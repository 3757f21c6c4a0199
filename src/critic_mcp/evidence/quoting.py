"""Turn passages into quotes, each with the lines above it that give it its meaning."""

from collections.abc import Sequence

from critic_mcp.documents.model import Ancestor
from critic_mcp.documents.records import key_words
from critic_mcp.documents.sentences import LONGEST
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages import cues
from critic_mcp.languages.words import terms
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.results import Stance


def quotes_for(claim: str, language: str, passages: Sequence[Passage], stance: Stance) -> list[Quote]:
    """The passages, then as `context` the headings, lead-ins, header rows and keys that they cannot do without."""
    quotes = {(passage.source.id, passage.start): Quote.of(passage, stance) for passage in passages}
    for passage in passages:
        lacking = set(terms(claim, language)).difference(*(other.terms for other in passages))
        lines = [line for line in passage.ancestry if _is_needed(line, passage, lacking, claim, language)]
        spans = [(line.start, line.end) for line in lines]
        if passage.antecedent and lacking & passage.antecedent.terms:
            spans.append((passage.antecedent.start, passage.antecedent.end))
        for start, end in spans:
            if end - start <= LONGEST and not cues.gives_orders(passage.source.text[start:end]):
                quote = Quote(source=passage.source.id, start=start, end=end, stance="context")
                quotes.setdefault((passage.source.id, start), quote)
    return list(quotes.values())


def _is_needed(line: Ancestor, passage: Passage, lacking: set[str], claim: str, language: str) -> bool:
    if line.kind == "header":  # A row of one label and one value can be read alone.
        return bool(passage.cell and (passage.cell.subject or len(passage.cell.table.rows[0]) > 2))
    if line.kind == "lead":
        return line is passage.ancestry[-1]
    if lacking & set(terms(key_words(line.text), passage.language)):
        return True
    kinds = {figure.kind for figure in stated_figures(claim, language)} - {"amount"}
    own = {figure.kind for figure in stated_figures(passage.text, passage.language)}
    return any(figure.kind in kinds - own for figure in stated_figures(line.text, passage.language))
