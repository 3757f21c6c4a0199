"""A finding in words, the same for every format."""

from pathlib import Path

from critic_mcp.checks.code import problems
from critic_mcp.cli.check.findings import Diagnostic, SourceQuote
from critic_mcp.cli.check.paths import display_name
from critic_mcp.documents.escaping import one_line
from critic_mcp.view.grids import in_words

_MOST_QUOTES = 2
_LONGEST_QUOTE = 300


def headline(finding: Diagnostic) -> str:
    """The claim or, for a wrong name, the sentence that says what is wrong with it."""
    words = finding.explanation if finding.rule in problems.RULES else finding.claim
    return one_line(f"{words} ({finding.place})" if finding.place else words)


def details(finding: Diagnostic) -> list[tuple[str, str]]:
    """Labelled lines: the quotes, or why there are none, and the fix."""
    lines = [("source", _quote_with_source(quote)) for quote in finding.quotes[:_MOST_QUOTES]]
    if not (finding.fixes or finding.rule in problems.RULES):
        lines.insert(0, ("why", one_line(finding.explanation)))
    if finding.fixes:
        lines.append(("fix", "; ".join(f"“{one_line(fix.old)}” → “{one_line(fix.new)}”" for fix in finding.fixes)))
    return lines


def message(finding: Diagnostic) -> str:
    lines = [(finding.rule, headline(finding)), *details(finding)]
    return "\n".join(f"{label.capitalize()}: {words}" for label, words in lines)


def _quote_with_source(quote: SourceQuote) -> str:
    words = one_line(in_words(quote.text))
    words = words if len(words) <= _LONGEST_QUOTE else f"{words[: _LONGEST_QUOTE - 1]}…"
    source = (
        f"{display_name(Path(quote.file))}:{quote.line}" if quote.file and quote.line else quote.url or quote.source
    )
    return f"“{words}” ({one_line(source)})" if source else f"“{words}”"
