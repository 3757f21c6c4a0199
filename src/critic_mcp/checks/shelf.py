"""The evidence in the form that the checks read it. Each source is prepared once."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.catalogue import Catalogue, Sourced
from critic_mcp.checks.code.evidence import CodeEvidence
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.material import Material, Prose
from critic_mcp.checks.model import Cited, Claim
from critic_mcp.checks.wording import Wording, senses_in, spaced, synonyms
from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Passage, Source, cut
from critic_mcp.languages.words import content_words
from critic_mcp.results import ShownTable
from critic_mcp.tables.model import Table

_MOST_SHOWN = 5
_LINE_END = re.compile(r"\r\n|\r|\n")
_RULE = re.compile(r"[ \t]*\r?\n(\|?[ :|-]{3,})(?=\r?\n)")


class Shelf:
    def __init__(
        self, text: str, language: str, table_names: dict[str, str], is_copy: Callable[[Source], bool]
    ) -> None:
        self._is_copy = is_copy
        self.draft, self.code = Draft(text, language), CodeEvidence(text, language)
        self.catalogue = Catalogue(table_names, language)
        self._given: list[Sourced] = []
        """The tables of the pooled sources that are whole."""
        self._prose = Prose()
        self._pieces: set[tuple[str | None, str]] = set()

    def add(self, source: Source, passages: Sequence[Passage], *, whole: bool) -> None:
        """A pooled source. A piece of a file is not `whole`: its table may lack rows."""
        self._prose.add(passages)
        self._given += self.catalogue.tables_of([source] * whole)
        if whole and source.kind == "document":
            self.code.add([source])

    def add_pieces(self, pieces: Sequence[Source]) -> None:
        """Pieces of the library's files that are not in the pool, for their sentences."""
        for piece in pieces:
            if (piece.file, piece.text) not in self._pieces:
                self._pieces.add((piece.file, piece.text))
                self._prose.add(cut(piece, self.draft.language)[0])

    def tables(self, fetched: Sequence[Sourced]) -> list[Sourced]:
        """Those fetched from the library, and those of the pool that do not only repeat the checked text."""
        return [*fetched, *(found for found in self._given if not self._is_copy(found.source))]

    def material(self, fetched: Sequence[Sourced] = ()) -> Material:
        """All the evidence for a claim, with the tables that the library has for it."""
        return Material(self.draft, self.tables(fetched), self._prose, self.code, self._is_copy)

    def pages(self, pages: Sequence[tuple[Source, Sequence[Passage]]]) -> Material:
        """Some sources as the only evidence."""
        prose = Prose(passage for _, passages in pages for passage in passages)
        return Material(self.draft, self.catalogue.tables_of(source for source, _ in pages), prose)

    def tables_for(self, claim: Claim, fetched: Sequence[Sourced]) -> list[ShownTable]:
        """The tables that have most of the claim's words. If none has any, the user's table, if there is just one."""
        wanted = senses_in(" ".join(content_words(f"{claim.text} {claim.subject}", claim.language)), claim.language)
        tables = [found for found in self.tables(fetched) if found.table.size > found.table.is_of_records]
        shared = [len(wanted & self.draft.once(_vocabulary, found.table, claim.language)) for found in tables]
        best = [tables[place] for place in sorted(range(len(tables)), key=lambda n: -shared[n]) if shared[place]]
        own = [
            found for found in tables if len(tables) == 1 and not (found.source.from_web or found.table.is_of_records)
        ]
        return list(map(self.catalogue.show, best[:_MOST_SHOWN] or own))


def _vocabulary(table: Table, language: str) -> set[str]:
    labels = (cell for column in table.labels for cell in list(dict.fromkeys(column.cells))[:300] if len(cell) < 60)
    return senses_in(spaced(" ".join((table.title, *table.headers, *labels))), language)


def table_query(claim: Claim) -> str:
    """What to look for in the library's tables: the claim's words, their synonyms, and each two run together."""
    if claim.block and claim.block.cell:  # One query serves all the cells of a table.
        rows = claim.block.cell.table.rows
        return " ".join((claim.block.nearest("heading"), *(cell[:60] for row in rows[:4] for cell in row[:12])))
    text = f"{claim.text[:300]} {claim.subject}"
    words, meant = [word.text for word in Wording(text, claim.language).left()], senses_in(text, claim.language)
    alike = [word for word, groups in synonyms(claim.language).items() if meant.intersection(groups)]
    return " ".join((text, *alike, *(first + second for first, second in pairwise(filter(str.isalpha, words)))))


def needs_prose(claim: Claim, has_tables: bool) -> bool:
    """Sentences of the library matter for a rate, and where they may disagree with a table."""
    stated = [] if claim.block and claim.block.cell else amounts_in(claim.text, claim.language)
    return bool(stated and has_tables) or (len(stated) > 1 and any(own.unit.dimension.isupper() for own in stated))


def cut_down(cited: Sequence[Cited], pooled: Sequence[Source]) -> list[Cited]:
    """The same quotes, from an excerpt wherever their source is not in the pool, so that a saved run stays small."""
    sources = {id(found.source): found.source for found in cited}
    excerpts = {
        key: _excerpt(source, sorted({found.span for found in cited if found.source is source}))
        for key, source in sources.items()
        if not (source.id < len(pooled) and pooled[source.id] is source)
    }
    return [
        Cited(own[0], own[1][found.span], found.is_context) if (own := excerpts.get(id(found.source))) else found
        for found in cited
    ]


@lru_cache(maxsize=2)
def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def _excerpt(whole: Source, spans: Sequence[Span]) -> tuple[Source, dict[Span, Span]]:
    """A source with just these spans and their places in the file, and where each now lies."""
    moved, text, numbers = {}, "", list[int]()
    for span in spans:
        words, line = whole.text[slice(*span)], bisect_right(_line_starts(whole.text), span[0]) - 1
        rule = _RULE.match(whole.text, span[1])
        if rule and text:  # A header row needs a blank line above it, and its rule below.
            text, numbers = f"{text}\n", [*numbers, line]
        moved[span] = len(text), len(text) + len(words)
        words += f"\n{rule[1]}" if rule else ""
        text += f"{words}\n"
        numbers += range(line, line + len(_LINE_END.findall(words)) + 1)
    lines, cells = ([own[min(n, len(own) - 1)] for n in numbers if own] for own in (whole.lines, whole.cells))
    is_placed = lines or whole.page or whole.slide or whole.sheet
    update = {"text": text, "lines": lines if is_placed else [n + 1 for n in numbers], "cells": cells}
    return whole.model_copy(update=update), moved
