"""Quotes that are rows of a table, as cells."""

import re
from collections.abc import Sequence

from critic_mcp.documents.markdown import row_cells
from critic_mcp.results import Evidence

_ROW = re.compile(r"\|.*\|")
_RULE = re.compile(r"[|:\s-]*+")


def rows_of(quote: str) -> list[list[str]]:
    """The cells of each line. Empty unless every line is a table's row."""
    lines = [line.strip() for line in quote.strip().splitlines()]
    rows = [line for line in lines if not ("---" in line and _RULE.fullmatch(line))]
    return list(map(row_cells, rows)) if all(map(_ROW.fullmatch, lines)) else []


def cells_in_a_line(quote: str) -> str:
    """The quote for a single line: a table's cells with dots between them, and anything else as it is."""
    return "; ".join(" · ".join(row) for row in rows_of(quote)) or quote


def grouped(evidence: Sequence[Evidence]) -> list[list[Evidence]]:
    """The rows of one table together, in their order there, and any other quote alone."""
    groups: dict[object, list[Evidence]] = {}
    for place, item in enumerate(evidence):
        rows = rows_of(item.quote)
        table = (item.file, item.title, item.url, item.sheet, item.slide, len(rows[0])) if rows else place
        groups.setdefault(table, []).append(item)
    return [sorted(group, key=lambda item: item.line or 0) for group in groups.values()]
