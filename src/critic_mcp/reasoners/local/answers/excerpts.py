"""Passages as one short text for a model, with the way back from its words to a passage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage, Source

_NAMES_A_PLACE = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|Document \d+")


@dataclass(frozen=True)
class Excerpt:
    text: str
    places: tuple[tuple[int, int, Passage], ...]
    """A title or heading belongs to the passage after it."""

    def passage_at(self, start: int, end: int) -> Passage | None:
        return next((passage for first, last, passage in self.places if first <= start and end <= last), None)


def excerpt(passages: Iterable[Passage]) -> Excerpt:
    text, places = "", []
    title = heading = ""
    for passage in passages:
        labels = []
        if title != (title := _title(passage.source)):
            labels.append(title)
        if heading != (heading := _heading(passage)) and heading != title:
            labels.append(heading)
        labels = [label[:160].rstrip(":") + ":" for label in labels if label and not passage.text.startswith(label)]
        for piece in (*labels, passage.text):
            start = len(text) + bool(text)
            text = f"{text} {piece}".lstrip()
            places.append((start, len(text), passage))
    return Excerpt(text, tuple(places))


def _heading(passage: Passage) -> str:
    """Without a line that only happens to stand above a list, such as "Billed yearly"."""
    heading = passage.heading
    for line in passage.ancestry:
        if line.kind == "lead" and not line.text.endswith(":"):
            heading = heading.replace(f" — {line.text}", "")
    return heading


def _title(source: Source) -> str:
    """A host, a file name or a number tells a model nothing."""
    return "" if source.file or _NAMES_A_PLACE.fullmatch(source.title) else source.title


def in_reading_order(passages: Iterable[Passage]) -> list[Passage]:
    """Sources stay in the order given."""
    unique = list(dict.fromkeys(passages))
    sources = list(dict.fromkeys(passage.source.id for passage in unique))
    return sorted(unique, key=lambda passage: (sources.index(passage.source.id), passage.place))
