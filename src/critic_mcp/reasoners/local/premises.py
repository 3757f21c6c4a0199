"""Write passages as the premise that an entailment model reads: in their source's order, under their headings."""

import re
from collections.abc import Iterable

from critic_mcp.evidence import matching
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.selection import in_reading_order
from critic_mcp.languages.cues import wording
from critic_mcp.quantities.compare import holds, stated_figures

_HOST_OR_FILE = re.compile(r"[\w -]+(?:\.[\w-]+)*\.[a-z]{2,}")


def premise(claim: str, language: str, passages: Iterable[Passage]) -> str:
    pieces: list[str] = []
    above: list[str] = []
    written: set[str] = set()
    for passage in in_reading_order(dict.fromkeys(passages)):
        title = _telling_title(passage.source.title)
        lines = [line for line in dict.fromkeys((title, *passage.heading.split(" — "))) if line]
        if lines != above:
            fresh = [line for line in lines if line not in written] or lines[-1:]
            pieces += (line if line[-1] in "?:." else f"{line}:" for line in fresh if line != passage.text)
            above = lines
        elif passage.text in written:
            continue
        written.update((*lines, passage.text))
        text = _respelled(claim, language, passage)
        pieces.append(text if re.search(r"[.!?:;”\"']$", text) else f"{text}.")
    return " ".join(pieces)


def _telling_title(title: str) -> str:
    """The title; nothing if it is only a host, a file name or "Document 2"."""
    numbered = re.fullmatch(rf"{wording('source_word', None)} \d+", title, re.I)
    return "" if numbered or _HOST_OR_FILE.fullmatch(title) else title[:120]


def _respelled(claim: str, language: str, passage: Passage) -> str:
    """The passage's text, with figures equal to the claim's spelled as the claim has them: models do no arithmetic."""
    text = passage.text
    times = [figure for figure in stated_figures(claim, language) if figure.kind == "time"]
    equal = {found: stated for stated in times for found in passage.figures if found.times and holds(found, stated)}
    equal |= {found: stated for stated, found in matching.agreements(claim, language, passage)}
    for found in sorted(equal, key=lambda figure: -figure.start):
        text = text[: found.start] + equal[found].text + text[found.end :]
    return text
