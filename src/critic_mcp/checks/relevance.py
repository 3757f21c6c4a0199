"""Which of the evidence's tables and sentences the checks, and a judge that writes SQL, need for a claim."""

from collections.abc import Sequence
from itertools import chain, pairwise

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.material import Draft
from critic_mcp.checks.model import Claim
from critic_mcp.checks.tables.vocabulary import Vocabulary
from critic_mcp.checks.wording import senses, synonyms
from critic_mcp.languages.words import content_words

_MOST_SHOWN = 5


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
    shared = {table: len(wanted & draft.once(Vocabulary, table, claim.language).senses) for _, table in tables}
    is_the_one = len(tables) == 1 and not (tables[0].source.from_web or tables[0].table.is_of_records)
    best = (found for found in tables if shared[found.table] or is_the_one)
    return sorted(best, key=lambda found: -shared[found.table])[:_MOST_SHOWN]


def needs_prose(claim: Claim, has_tables: bool) -> bool:
    """Sentences matter for a rate, and where they may disagree with a table."""
    stated = [] if claim.block and claim.block.cell else amounts_in(claim.text, claim.language)
    return len(stated) > (not has_tables) and (has_tables or any(figure.unit.is_money for figure in stated))
