"""Restate a cell of the checked text's own table as a claim that can be read against another table."""

import re
from dataclasses import dataclass, replace

from critic_mcp.checks.amounts import Amount
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables.cells import Number
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.checks.tables.labels import Label
from critic_mcp.checks.tables.reading import Reading
from critic_mcp.checks.wording import said
from critic_mcp.quantities.notation import PLAIN
from critic_mcp.tables.periods import ALWAYS


@dataclass(frozen=True)
class Restated:
    original: Claim
    claim: Claim
    value: str
    number: Number
    amount: Amount

    def adjust(self, reading: Reading) -> Reading | None:
        """Give the cell's figure the scale and the unit of its header."""
        if len(reading.stated) != 1 or reading.stated[0].start < len(self.claim.text) - len(self.value) - 1:
            return None
        scale = self.amount.value / self.number.value if self.number.value else 1
        value, step = self.amount.value, self.number.step * scale
        return replace(
            reading, stated=[replace(reading.stated[0], value=value, upper=value, step=step, unit=self.amount.unit)]
        )

    def back(self, outcome: Outcome) -> Outcome:
        """The outcome, with the original claim mended."""
        before, found, after = self.original.text.rpartition(self.value)
        if not (outcome.mended and found):
            return replace(outcome, mended=None)
        return replace(outcome, mended=before + outcome.mended[len(self.claim.text) - len(self.value) :] + after)


def restate(claim: Claim, draft: Draft) -> Restated | None:
    assert claim.block and claim.block.cell
    grid, row, column = draft.grid(claim.block), claim.block.cell.row - 1, claim.block.cell.column
    number, amount = grid.numbers(column)[row], grid.amount(row, column)
    # A footnote on the cell may qualify it.
    if (
        not (number and amount)
        or grid.kinds[column] != "number"
        or grid.rows[row][column] not in claim.block.text[-80:]
    ):
        return None
    if claim.block.text.rstrip(".").endswith(")") and not grid.rows[row][column].endswith(")"):
        return None
    labels = [grid.rows[row][other] for other in draft.once(_naming_columns, grid)]
    labels[:1] = [_bare(grid.row_label(row)) or labels[0]] if labels else []
    names = [*labels, _bare(grid.header[column])]
    names += (
        [str(grid.period.year)]
        if grid.period.year and grid.header[column].period.year == grid.periods[row].year == 0
        else []
    )
    value = grid.rows[row][column]
    text = f"{', '.join(filter(None, names))}: {value}"
    return Restated(claim, replace(claim, text=text), value, number, amount)


def _bare(label: Label) -> str:
    """Without its unit and scale."""
    if label.unit == PLAIN and not label.scale:
        return label.text
    if label.period != ALWAYS or not label.name:
        return re.sub(r"\s?[(\[][^()\[\]]*[)\]]|[$€£%]", "", label.text)
    kept = [word for word in label.spare if said("sum", None).fullmatch(word)]
    return " ".join([*kept, *label.name])


def _naming_columns(grid: Grid) -> list[int]:
    """The periods, and as many labels as it takes to tell the rows apart. A column of remarks names nothing."""
    chosen = grid.columns("time")
    for column in grid.columns("label"):
        if chosen and column and len({tuple(row[other] for other in chosen) for row in grid.rows}) == len(grid.rows):
            if not said("remark", None).search(grid.header[column].text) and len(
                {row[column] for row in grid.rows}
            ) < len(grid.rows):
                chosen.append(column)
            continue
        chosen.append(column)
    return sorted(chosen)
