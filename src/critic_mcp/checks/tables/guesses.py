"""When the local model's verdict on a table may stand. It reads words, but cannot compute or tell cells apart.

So the claim must name one row and ask about one cell of it, and code must agree about any figure in that cell.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations

from critic_mcp.checks.amounts import Pair, amounts_in, as_amount, rule
from critic_mcp.checks.catalogue import Sourced, tables_of
from critic_mcp.checks.model import Claim, attempts, require, rule_out, sole
from critic_mcp.checks.wording import Wording, said, senses, spaced
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.words import content_words, coverage
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.tables.model import Column, Table

_COMBINES = ("sum", "average", "median", "most", "least")
_COMPARES = ("more", "less", "rise", "fall", "gap", "share", "many_rows")
_MOST_READ = 2
"""How many words that the table lacks the model may take for other ways to say what it has."""
_STATES = 0.6
"""The share of a claim's words that a sentence must have to count as stating it."""


def is_guess(claim: Claim, verdict: str, quotes: Sequence[tuple[Source, str]], wholes: Sequence[Sourced]) -> bool:
    """Whether a verdict quotes a table, but no row or sentence that is enough for it. `wholes` are files' tables."""
    rows: list[tuple[Table, int]] = []
    for source, text in quotes:
        tables = [found for found in wholes if found.source.file == source.file] + tables_of([source], claim.language)
        quoted = next(filter(None, (_quoted_rows(claim, found, text) for found in tables)), [])
        if not quoted and coverage(claim.text, text, claim.language) >= _STATES:
            return False
        rows += quoted
    return bool(rows) and not list(attempts(lambda row: _require_enough(claim, verdict == "verified", *row), rows))


def _quoted_rows(claim: Claim, found: Sourced, quote: str) -> list[tuple[Table, int]]:
    """The first few rows that a quote overlaps. Row -1 stands for the table as a whole: its header or its title."""
    table, start = found.table, found.source.text.find(quote)
    if table.is_of_records:  # A field speaks for its own record, and no more.
        return [(table, -1)] if table.size > 3 and _needs_rows(claim, quote, _COMBINES) else []
    if coverage(quote, table.title, claim.language) == 1 > coverage(claim.text, quote, claim.language):
        return [(table, -1)]
    rows = range(-1, table.size) if start >= 0 else ()
    first = bisect_left(rows, start + 1, key=lambda row: table.span_of(row, 0)[1])
    return [(table, row) for row in rows[first : first + 10] if table.span_of(row, 0)[0] < start + len(quote)]


def _needs_rows(claim: Claim, words: str, cues: Sequence[str]) -> bool:
    """Whether the claim has a word such as "highest" or "only" that is not among the evidence's `words`."""
    # The "more than" of "more than 500" compares with no other row.
    rest = Wording(claim.text, claim.language, amounts_in(claim.text, claim.language)).rest
    found = " ".join(match[0] for match in said(claim.language, *cues).finditer(rest))
    return not senses(found, claim.language) <= senses(spaced(words), claim.language)


def _require_enough(claim: Claim, verified: bool, table: Table, row: int) -> None:
    """Abstain unless this row alone shows the claim to be true, or else false."""
    text, language, keys = claim.text, claim.language, _keys_to(row, table, claim)
    words, labels = _row_text(table, row, table.columns), _row_text(table, row, keys)
    rule_out(row < 0, _needs_rows(claim, words, _COMBINES + _COMPARES), said(language, "loss").search(text))
    named = [own for own in table.columns if _is_in_claim(read_header(spaced(own.header)).name, claim)]
    asked = {own: own.cells[row] for own in named or table.columns if own not in keys}
    is_ticked = any(map(compiled(r"\W{1,2}|<cell_yes|cell_no>", None).fullmatch, asked.values()))
    rule_out(bool(cue("negation", language).search(text)) > is_ticked, not keys and (verified, len(named)) != (True, 1))
    most = _MOST_READ if is_ticked or len(table.columns) <= 3 else 0  # A wide row can be misread in many ways.
    if stated := missing(stated_figures(text, language), [(labels, language)]):
        require(keys, _is_true_in(sole(asked), row, sole(stated)) is verified)
    elif named and asked:  # The claim names a cell that it does not repeat. "Poor" cannot stand for a crowd's figure.
        most = 0 if re.search("[1-9]", " ".join(asked.values())) else most
        require(most or not verified)
    _require_read(claim, table, words, most, None if verified else sole(asked))


def _row_text(table: Table, row: int, columns: Sequence[Column]) -> str:
    return " | ".join((table.heading, *(column.cells[row] for column in columns)))


def _keys_to(row: int, table: Table, claim: Claim) -> list[Column]:
    """The columns whose label for this row the claim has. Abstains if those labels fit another row too."""
    keys = [own for own in table.columns if own not in table.measures and _is_in_claim(own.cells[row], claim)]
    labels = list(zip(*(key.cells for key in keys), strict=True))
    # Which of two teams played at home is beyond the model.
    rule_out(*(set(one.cells) & set(other.cells) for one, other in combinations(keys, 2)))
    require(not keys or labels.count(labels[row]) == 1)
    return keys


def _require_read(claim: Claim, table: Table, words: str, most: int, disputed: Column | None) -> None:
    """Abstain if over `most` of the claim's words are not among the row's, or if one is from another row."""
    language, known = claim.language, senses(spaced(words), claim.language)
    rest = Wording(claim.text, language, stated_figures(claim.text, language)).left()
    unknown = {senses(word.text, language) for word in rest if not senses(word.text, language) & known}
    for column in table.columns if unknown else ():
        others = senses(" ".join(dict.fromkeys(column.cells[:5000])), language)
        found = set(filter(others.intersection, unknown))
        require(column is disputed or not found)  # In that column, another row's value is what makes the claim false.
        unknown -= found
    require(len(unknown) <= most)


def _is_true_in(column: Column, row: int, stated: Figure) -> bool:
    """Whether a figure is true of a cell. Abstains if they are not alike enough to tell."""
    if column.kind == "number" and (amount := column.amount(row)):
        rule_out(column.numbers[:3] == [column.numbers[0] + step for step in range(3)])  # "5 games" is not game 5.
        require(stated.unit.dimension == amount.unit.dimension)
        return rule(Claim(stated.text, column.language), [Pair(as_amount(stated), amount)], "").verdict == "verified"
    found = sole(figures(column.cells[row], column.language))
    require(holds(found, stated) or rivals(found, stated))
    return holds(found, stated)


def _is_in_claim(text: str, claim: Claim) -> bool:
    """Whether the claim has every word of a cell or a header, apart from brackets and the "date" of "Opening date"."""
    text = compiled(r"\(\D*\)|^([^\W\d]+) <exact_time|exact_spare>$", claim.language).sub(r"\1", text)
    meant = senses(f"{claim.text} {claim.subject}", claim.language)
    words = [senses(word, claim.language) for word in content_words(text, claim.language)]
    return bool(words) and all(word & meant for word in words)
