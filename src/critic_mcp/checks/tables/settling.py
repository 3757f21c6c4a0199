"""Settle a plainly worded claim from the tables, if all that speak of it agree."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.draft import OwnCell
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, UnsureError, require, rule_out, sole
from critic_mcp.checks.tables import amounts, changes, ranks
from critic_mcp.checks.tables.index import Vocabulary
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.wording import said
from critic_mcp.evidence.matching import mismatches, missing_figures
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.cells import read_header
from critic_mcp.tables.reading import mark_continued

_LONGEST = 300
_KINDS = (amounts.amount, amounts.row_count, amounts.share, changes.change, ranks.extreme)


def check(claim: Claim, material: Material) -> Outcome | None:
    require(material.tables, len(claim.text) <= _LONGEST)
    cell, outcomes = material.draft.cell(claim), []
    mark_continued([found.table for found in material.tables if found.source.file])
    for found in material.tables:
        with suppress(UnsureError):
            outcomes.append(_in_table(claim, cell, found, material.draft.once(Vocabulary, found.table, claim.language)))
    sole({(outcome.verdict, outcome.correction) for outcome in outcomes})
    prose = [] if cell else material.passages_about(f"{claim.text} {claim.subject}", claim.language)
    rule_out(*(_takes_other_side(passage, claim, outcomes[0]) for passage in prose if not passage.cell))
    return outcomes[0]


def _in_table(claim: Claim, cell: OwnCell | None, found: Sourced, index: Vocabulary) -> Outcome:
    imagined, words = said("hypothetical", claim.language), f"{claim.text} {claim.setting}"
    rule_out(imagined.search(index.title) and not imagined.search(words))
    reading = TableReading(replace(claim, text=_cell_words(cell, claim.language)) if cell else claim, found, index)
    if found.source.from_web and not (reading.names and reading.is_named):
        # Any page may have a row "Revenue" or "2024", so the claim must also name what this one is about.
        require(coverage(found.table.title, words, claim.language) >= 0.5)
    if cell:
        reading.claim, reading.stated = claim, [*reading.stated, cell.figure]
    _drop_size(reading)
    for kind in _KINDS[: 1 if cell else None]:
        with suppress(UnsureError):
            return kind(copy(reading))
    raise UnsureError


def _cell_words(cell: OwnCell, language: str) -> str:
    """What a cell of the checked text is about: its row's labels and its header."""
    labels = (column.cells[cell.row] for column in cell.table.columns if column not in cell.table.measures)
    return ", ".join((*labels, read_header(cell.column.header, language).name))


def _drop_size(reading: TableReading) -> None:
    """Pass over the "three" of "across the three regions", if there are three."""
    for figure in reading.stated[:] if reading.stated[1:] or reading.says("most", "least") else ():
        column = reading.nouns.get(figure.end + 1)
        if column and len({column.cells[row] for row in reading.table.body}) == figure.value:
            reading.stated.remove(figure)


def _takes_other_side(passage: Passage, claim: Claim, outcome: Outcome) -> bool:
    """Whether a sentence of the evidence disagrees with the table, which leaves it to the judge to weigh them."""
    text, language = claim.text, claim.language
    if not passage.text.endswith(".") or coverage(text, passage.surroundings, language) < 0.6:
        return False
    if outcome.verdict == "verified":
        return any(pair.same_thing for pair in mismatches(text, language, passage))
    return not missing_figures(text, language, [passage])
