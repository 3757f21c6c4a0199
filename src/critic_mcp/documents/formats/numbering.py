"""The numbers that Word puts before the items of a list, which the file does not store."""

import re
from xml.etree.ElementTree import Element

from critic_mcp.documents.formats.archives import Entry, number_at, text_at, value_at
from critic_mcp.documents.formats.typography import BOXES, as_drawn, list_number


class Numbering:
    """Lists that share a definition count on from each other, unless one says where it starts."""

    def __init__(self, document: Entry) -> None:
        self._lists = {each.get("numId"): each for each in document.find_in("numbering", "num")}
        self._definitions: dict[str | None, Element] = {}
        for each in document.find_in("numbering", "abstractNum"):
            self._definitions |= {each.get("abstractNumId"): each, value_at(each, "styleLink"): each}
        self._counts: dict[Element, dict[int, int]] = {}
        self._started: set[tuple[str | None, int]] = set()

    def next_label(self, list_id: str | None, depth: int) -> str:
        """The label of the list's next item at this depth, such as "4.2" or "☐". Empty for a plain bullet."""
        own = self._lists.get(list_id, Element("num"))
        definition = self._definitions.get(text_at(own, "abstractNumId"), own)
        definition = self._definitions.get(text_at(definition, "numStyleLink"), definition)
        levels = {int(level.get("ilvl", 0)): level for level in (*definition.iter("lvl"), *own.iter("lvl"))}
        level, counts = levels.get(depth, own), self._count(list_id, own, definition, levels, depth)
        pattern = text_at(level, "lvlText")
        if value_at(level, "numFmt") == "bullet":
            bullet = as_drawn(pattern, value_at(level, "rPr/rFonts", "ascii"))
            return bullet if bullet in BOXES.values() else ""

        def number(mark: re.Match[str]) -> str:
            at = int(mark[1]) - 1
            style = "" if level.find("isLgl") is not None else text_at(levels.get(at, own), ".//numFmt")
            return "" if style == "none" else list_number(counts.get(at, 1), style)

        return re.sub(r"%(\d)", number, pattern).strip()

    def _count(
        self, list_id: str | None, own: Element, definition: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        """Counts one more item, and returns the number that each depth has reached."""
        before = self._counts.get(definition, {})
        starts = {at: number_at(levels.get(at, own), "start", default=1) for at in range(depth + 1)}
        counts = {at: before.get(at, start) for at, start in starts.items()}
        restart = text_at(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        restarts = restart and (list_id, depth) not in self._started
        counts[depth] = int(restart) if restarts else counts[depth] + (depth in before)
        self._started.add((list_id, depth))
        self._counts[definition] = counts
        return counts
