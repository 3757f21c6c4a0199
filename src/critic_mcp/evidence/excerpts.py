"""What the calling assistant is shown as one numbered passage: a sentence, a table's row, or a few short fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.words import terms

Key = tuple[int, int]
"""A source's id, and an offset in it."""
_FIELDS_TOGETHER = 300
"""In characters."""


@dataclass(eq=False)
class Excerpt:
    passages: list[Passage]

    @property
    def key(self) -> Key:
        return self.passages[0].source.id, self.passages[0].start

    @property
    def text(self) -> str:
        """A row names its subject once."""
        first, *rest = self.passages
        subject = f"{first.cell.subject}: " if first.cell and first.cell.subject else ""
        *others, last = first.text, *(passage.text.removeprefix(subject) for passage in rest)
        return "; ".join([*(text.removesuffix(".") for text in others), last])

    @property
    def title(self) -> str:
        first, source = self.passages[0], self.passages[0].source
        facts = ", ".join(filter(None, (source.site, source.published)))
        return (first.setting[:160] or source.file or "") + (f" ({facts})" if facts else "")

    def bearing_on(self, text: str) -> list[Passage]:
        """The cells or fields that share a word of their own with `text`, the most alike first; or else all of them."""
        common = frozenset.intersection(*(passage.terms for passage in self.passages))
        wanted = set(terms(text, self.passages[0].language)) - common
        alike = [passage for passage in self.passages if passage.terms & wanted]
        return sorted(alike, key=lambda passage: -len(passage.terms & wanted)) or self.passages


def excerpts(passages: Sequence[Passage]) -> dict[int, Excerpt]:
    """One source's excerpts, by the offset of each of their passages."""
    found: dict[int, Excerpt] = {}
    last = None
    for passage in passages:
        if last and _continues(last.passages, passage):
            last.passages.append(passage)
        else:
            last = Excerpt([passage])
        found[passage.start] = last
    return found


def _continues(before: list[Passage], passage: Passage) -> bool:
    if passage.start == before[-1].start:
        return True
    keys = {one.ancestry[-1] for one in (before[-1], passage) if one.ancestry and one.ancestry[-1].kind == "key"}
    short = sum(len(one.text) for one in (*before, passage)) <= _FIELDS_TOGETHER
    # The sentences of one long value stay apart, so that each can be cited alone.
    return len(keys) == 2 and short and (passage.group, passage.heading) == (before[-1].group, before[-1].heading)
