"""Passages as one short text for a model."""

from collections.abc import Iterable

from critic_mcp.evidence.passages import Passage


def excerpt(passages: Iterable[Passage]) -> tuple[str, list[tuple[int, Passage]]]:
    """The passages in reading order, each under its title and headings, and where in that text each one ends."""
    text, ends, setting = "", [], ""
    for passage in sorted(set(passages), key=lambda passage: (passage.source.id, passage.place)):
        # The title of a file or of a document given inline is often a mere name, which tells a model nothing.
        own = (passage.heading if passage.source.file else passage.setting)[:200]
        label = f"{own.rstrip(':')}: " if own not in ("", setting) and not passage.text.startswith(own) else ""
        text, setting = f"{text} {label}{passage.text}".lstrip(), own
        ends.append((len(text), passage))
    return text, ends
