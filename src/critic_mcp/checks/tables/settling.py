"""Settle a plainly worded claim from the tables, if all that speak of it agree."""

from dataclasses import replace

from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.draft import OwnCell
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables import amounts, changes, ranks
from critic_mcp.checks.tables.reading import Index, Reading, read
from critic_mcp.checks.wording import said, spaced
from critic_mcp.evidence.matching import mismatches, missing_figures
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.cells import read_header
from critic_mcp.tables.reading import mark_continued

LONGEST = 300
_KINDS = (amounts.amount, amounts.count, amounts.share, changes.change, ranks.extreme)


def check(claim: Claim, material: Material) -> Outcome | None:
    if len(claim.text) > LONGEST or not material.tables:
        return None
    cell = material.draft.cell(claim)
    mark_continued([found.table for found in material.tables if found.source.file])
    outcomes = [outcome for found in material.tables if (outcome := _in_table(claim, cell, found, material))]
    if len({(outcome.verdict, outcome.correction) for outcome in outcomes}) != 1:
        return None
    return None if not cell and _prose_differs(claim, outcomes[0], material) else outcomes[0]


def _in_table(claim: Claim, cell: OwnCell | None, found: Sourced, material: Material) -> Outcome | None:
    language, index = claim.language, material.draft.once(Index, found.table, claim.language)
    imagined = said("hypothetical", language)
    if imagined.search(spaced(found.table.title)) and not imagined.search(f"{claim.text} {claim.setting}"):
        return None
    reading = read(replace(claim, text=_words_of(cell, language)) if cell else claim, found, index)
    if not reading or (found.source.from_web and not _is_about_its_page(reading)):
        return None
    if cell:
        reading.claim, reading.stated = claim, [*reading.stated, cell.figure]
        return amounts.amount(reading)
    _drop_sizes(reading)
    return next(filter(None, (kind(replace(reading)) for kind in _KINDS)), None)


def _words_of(cell: OwnCell, language: str) -> str:
    """What a cell of the checked text is about: its row's labels and its header."""
    labels = (column.cells[cell.row] for column in cell.table.columns if column not in cell.table.measures)
    return ", ".join((*labels, read_header(cell.column.header, language).name))


def _is_about_its_page(reading: Reading) -> bool:
    """Any page may have a row "Revenue" or "2024", so the claim must also name what this one is about."""
    claim, title = reading.claim, reading.table.title
    return (
        bool(reading.names and reading.is_named)
        or coverage(title, f"{claim.text} {claim.setting}", claim.language) >= 0.5
    )


def _drop_sizes(reading: Reading) -> None:
    """Pass over the "three" of "across the three regions", if there are three."""
    for figure in list(reading.stated):
        column = reading.nouns.get(figure.end + 1)
        is_size = column and len({column.cells[row] for row in reading.table.body}) == figure.value
        if is_size and (len(reading.stated) > 1 or reading.says("most") or reading.says("least")):
            reading.stated.remove(figure)
        elif column and len(reading.stated) == 1:
            reading.measure = reading.measure * reading.is_named  # In "12 depots" it counts rows.


def _prose_differs(claim: Claim, outcome: Outcome, material: Material) -> bool:
    """Whether a sentence of the evidence takes the other side, which leaves it to the judge to weigh them."""
    text, language = claim.text, claim.language
    for passage in material.passages_about(f"{text} {claim.subject}", language):
        if passage.cell or not passage.text.endswith(".") or coverage(text, passage.surroundings, language) < 0.6:
            continue
        if outcome.verdict == "verified" and any(pair.same_thing for pair in mismatches(text, language, passage)):
            return True
        if outcome.verdict != "verified" and outcome.disputed and not missing_figures(text, language, [passage]):
            return True
    return False
