"""Cut a text that is too long for one call, so that each piece still has its headings and its table's header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks

_LONGEST_LEAD_IN = 4_000
_ROW_AND_RULE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)[^\r\n]*")


class Piece(NamedTuple):
    lead_in: str
    """Repeated from earlier in the text. Its claims belong to an earlier piece."""
    start: int
    end: int


def pieces(text: str, longest: int) -> Iterator[Piece]:
    room = longest - min(_LONGEST_LEAD_IN, longest // 4)
    cuts, code = (_cuts(text), fences(text)) if len(text) > longest else ([], [])
    start, lead_in, place = 0, "", 0
    while len(lead_in) + len(text) - start > longest:
        best: tuple[int, int, Block | None] = (-1, start + room, None)
        while place < len(cuts) and cuts[place][1] <= start + room:
            if cuts[place][1] > start + room // 2 and cuts[place][0] >= best[0]:
                best = cuts[place]
            place += 1
        _, end, block = best
        yield Piece(lead_in, start, end)
        lead_in = _lead_in(text, block) if block else ""
        lead_in += "".join(
            text[fence.start : fence.body[0]].lstrip() for fence in code if fence.start < end < fence.end
        )
        start, lead_in = end, lead_in if len(lead_in) <= longest - room else ""
    yield Piece(lead_in, start, len(text))


def _cuts(text: str) -> list[tuple[int, int, Block | None]]:
    """Where a piece may start, each with its rank: a heading is best, and the middle of a paragraph is worst."""
    found: list[tuple[int, int, Block | None]] = []
    before: Block | None = None
    for block in blocks(text):
        floor = before.end if before else 0
        line = max(text.rfind(mark, floor, block.start) for mark in "\r\n") + 1
        if line or block.kind != "cell":
            opens = before is None or before.group != block.group
            rank = {"heading": 3, "sentence": 2 if opens else 0, "cell": 1}.get(block.kind, 0)
            found.append((rank, line or block.start, block))
        before = block
    return found


def _lead_in(text: str, block: Block) -> str:
    """The headings, the lead-in and the table's header under which the block stands."""
    headings = [line.text for line in block.ancestry if line.kind == "heading"]
    lead_in = "".join(f"{'#' * level} {heading}\n\n" for level, heading in enumerate(headings, 1))
    for line in block.ancestry:
        if line.kind in ("lead", "caption"):
            lead_in += f"{line.text}\n\n"
        elif line.kind == "header" and (header := _ROW_AND_RULE.match(text, line.start)):
            lead_in += f"{header[0]}\n"
    return lead_in
