"""Settle a plainly worded claim from the tables, if all that speak of it agree."""

from copy import copy
from dataclasses import replace
from functools import partial

from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim, Outcome, attempts, given, require, rule_out, sole
from critic_mcp.checks.tables import amounts, changes, ranks
from critic_mcp.checks.tables.reading import TableReading
from critic_mcp.checks.tables.vocabulary import Vocabulary
from critic_mcp.checks.wording import said
from critic_mcp.evidence.matching import mismatches, missing_figures
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.cells import read_header

_LONGEST = 300
_KINDS = (amounts.one_amount, amounts.row_count, amounts.share_of_whole, changes.difference, ranks.extreme)


def check(claim: Claim, material: Material) -> Outcome:
    require(len(claim.text) <= _LONGEST)
    outcomes = list(attempts(partial(_in_table, claim, material.draft), material.tables))
    sole({(outcome.verdict, outcome.correction) for outcome in outcomes})
    rule_out(*(_takes_other_side(passage, claim, outcomes[0]) for passage in material.passages if not passage.cell))
    return outcomes[0]


def _in_table(claim: Claim, draft: Draft, found: Sourced) -> Outcome:
    index: Vocabulary = draft.once(Vocabulary, found.table, claim.language)
    words, imagined = f"{claim.text} {claim.setting}", said(claim.language, "hypothetical")
    rule_out(imagined.search(index.title) and not imagined.search(words))
    of_cell = next(attempts(partial(_cell_reading, draft, found, index), [claim]), None)
    reading = of_cell or TableReading(claim, found, index)
    if found.source.from_web and not (reading.names and reading.is_named):
        # Any page may have a row "Revenue" or "2024", so the claim must also name what this one is about.
        require(coverage(found.table.title, words, claim.language) >= 0.5)
    _drop_size(reading)
    measures = (" ".join(header.words) or header.column.header for header in reading.measure)
    is_of_ranks = any(map(cue("table_rank", None).search, measures))  # Among ranks, 1 is higher than 2.
    kinds = [amounts.one_amount] if of_cell else _KINDS[:2] if is_of_ranks else _KINDS
    return given(next(attempts(lambda kind: kind(copy(reading)), kinds), None))


def _cell_reading(draft: Draft, found: Sourced, index: Vocabulary, claim: Claim) -> TableReading:
    """A cell of the checked text is about its row's labels and its header."""
    table, row, column, figure = draft.number_cell(claim)
    labels = (own.cells[row] for own in table.columns if own not in table.measures)
    words = ", ".join((*labels, read_header(column.header, claim.language).name))
    reading = TableReading(replace(claim, text=words), found, index)
    reading.claim, reading.stated = claim, [*reading.stated, figure]
    return reading


def _drop_size(reading: TableReading) -> None:
    """Pass over the "three" of "across the three regions", if there are three."""
    for figure in reading.stated[:] if reading.stated[1:] or reading.says("most", "least") else ():
        column = reading.nouns.get(figure.end + 1)
        if column and len(set(map(column.cells.__getitem__, reading.table.body))) == figure.value:
            reading.stated.remove(figure)


def _takes_other_side(passage: Passage, claim: Claim, outcome: Outcome) -> bool:
    """Whether a sentence of the evidence disagrees with the table, which leaves it to the judge to weigh them."""
    text, language = claim.text, claim.language
    if not passage.text.endswith(".") or coverage(text, passage.surroundings, language) < 0.6:
        return False
    if outcome.verdict == "verified":
        return any(pair.same_thing for pair in mismatches(text, language, passage))
    return not missing_figures(text, language, [passage])
