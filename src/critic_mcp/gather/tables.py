"""Which of the evidence's tables a claim needs, and how they are shown to a judge that writes SQL."""

from collections.abc import Sequence
from itertools import chain, islice, pairwise

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.catalogue import Sourced, as_data, name_in_sql, remarks
from critic_mcp.checks.material import Draft
from critic_mcp.checks.model import Claim
from critic_mcp.checks.wording import senses, spaced, synonyms
from critic_mcp.languages.words import content_words
from critic_mcp.quantities.notation import unit_name
from critic_mcp.results import ShownColumn, ShownTable
from critic_mcp.tables.model import Table, Value

_MOST_SHOWN = 5
_MOST_COLUMNS = 60
_SAMPLE_ROWS = 3


def table_query(claim: Claim) -> str:
    """What to look for in the library's tables: the claim's words, their synonyms, and each two run together."""
    if claim.block and claim.block.cell:  # One query serves all the cells of a table.
        return " ".join((claim.block.nearest("heading"), *chain(*claim.block.cell.table.rows[:4])))[:2000]
    text, language = f"{claim.text[:300]} {claim.subject}", claim.language
    alike = (sorted(words) for group, words in synonyms(language) if group in senses(text, language))
    return " ".join((text, *chain(*alike), *map("".join, pairwise(filter(str.isalpha, content_words(text, language))))))


def tables_about(claim: Claim, tables: Sequence[Sourced], draft: Draft) -> list[Sourced]:
    """The tables that have most of the claim's words. If none has any, the user's table, if there is just one."""
    wanted = senses(" ".join(content_words(f"{claim.text} {claim.subject}", claim.language)), claim.language)
    tables = [found for found in tables if found.table.size > found.table.is_of_records]
    shared = {table: len(wanted & draft.once(_senses_in, table, claim.language)) for _, table in tables}
    is_the_one = len(tables) == 1 and not (tables[0].source.from_web or tables[0].table.is_of_records)
    best = (found for found in tables if shared[found.table] or is_the_one)
    return sorted(best, key=lambda found: -shared[found.table])[:_MOST_SHOWN]


def _senses_in(table: Table, language: str) -> frozenset[str]:
    """Those of its title, its headers and its first few hundred labels."""
    labels = (cell[:100] for column in table.labels for cell in islice(dict.fromkeys(column.cells), 300))
    return frozenset().union(*(senses(spaced(text), language) for text in (table.heading, *labels)))


def needs_prose(claim: Claim, has_tables: bool) -> bool:
    """Sentences matter for a rate, and where they may disagree with a table."""
    stated = [] if claim.block and claim.block.cell else amounts_in(claim.text, claim.language)
    return len(stated) > (not has_tables) and (has_tables or any(figure.unit.is_money for figure in stated))


def shown_table(found: Sourced, names: dict[str, str]) -> ShownTable:
    table, name, columns = found.table, name_in_sql(found, names), found.table.columns[:_MOST_COLUMNS]
    return ShownTable(
        name=name,
        title=". ".join(filter(None, (as_data(table.title[:200]), *remarks(table, name)))),
        rows=len(table.body),
        columns=[ShownColumn(name=c.name, type=c.kind, unit=unit_name(c.unit) or None) for c in columns],
        sample=[[_sampled(column.value(row)) for column in columns] for row in table.body[:_SAMPLE_ROWS]],
    )


def _sampled(value: Value) -> Value:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value and as_data(value)[:80]
