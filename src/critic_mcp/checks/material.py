"""All that a check may look at."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from critic_mcp.checks.code.libraries import Libraries
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.prose import Prose
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.evidence.passages import Passage


@dataclass(frozen=True)
class Material:
    draft: Draft = field(default_factory=lambda: Draft("", "en"))
    grids: Sequence[Grid] = ()
    prose: Sequence[Prose] = ()
    libraries: Libraries = field(default_factory=Libraries)
    copies: Collection[int] = ()
    """The pooled pages that only repeat the checked text."""

    def passages_about(self, text: str, language: str) -> list[Passage]:
        found = (passage for prose in self.prose for passage in prose.about(text, language))
        return [passage for passage in found if not (passage.source.from_web and passage.source.id in self.copies)]
