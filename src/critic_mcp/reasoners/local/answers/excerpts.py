"""Passages as one short text for a model, with the way back from its words to a passage."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage, Source

PageOf = Callable[[Source], Sequence[Passage]]
_FRAGMENT = 8
_CARD = 4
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
        if heading != (heading := passage.heading) and heading != title:
            labels.append(heading)
        labels = [label[:160].rstrip(":") + ":" for label in labels if label and not passage.text.startswith(label)]
        for piece in (*labels, passage.text):
            start = len(text) + bool(text)
            text = f"{text} {piece}".lstrip()
            places.append((start, len(text), passage))
    return Excerpt(text, tuple(places))


def _title(source: Source) -> str:
    """A host, a file name or a number tells a model nothing."""
    return "" if source.file or _NAMES_A_PLACE.fullmatch(source.title) else source.title


def is_fragment(passage: Passage) -> bool:
    return not passage.cell and len(passage.text.split()) <= _FRAGMENT and not passage.text.endswith((".", "!"))


def card(passage: Passage, page_of: PageOf) -> list[Passage]:
    """The passage with the short lines that give it its meaning, as "Team", "$14" and "per seat" do on a price list."""
    page, first, last = page_of(passage.source), passage.place, passage.place
    if first >= len(page) or page[first] is not passage:
        return [passage]
    if first and page[first - 1].text.endswith("?"):
        return [page[first - 1], passage]
    if not is_fragment(passage):
        return [passage]
    while first and passage.place - first < _CARD and _same_card(page[first - 1], passage):
        first -= 1
    while last + 1 < len(page) and last - passage.place < 2 and _completes(page[last + 1], passage):
        last += 1
    return list(page[first : last + 1])


def _same_card(other: Passage, passage: Passage) -> bool:
    return other.heading == passage.heading and not other.cell and len(other.text.split()) <= 2 * _FRAGMENT


def _completes(other: Passage, passage: Passage) -> bool:
    """A line in lower case goes on from the one before."""
    return _same_card(other, passage) and not other.text[:1].isupper() and not other.text[:1].isdigit()


def in_reading_order(passages: Iterable[Passage]) -> list[Passage]:
    """Sources stay in the order given."""
    unique = list(dict.fromkeys(passages))
    sources = list(dict.fromkeys(passage.source.id for passage in unique))
    return sorted(unique, key=lambda passage: (sources.index(passage.source.id), passage.place))
