"""The evidence in the form that the checks read it. Each source is prepared once."""

from collections.abc import Collection, Sequence

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.code import defaults, names
from critic_mcp.checks.code.libraries import Libraries
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.excerpts import Excerpts
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim
from critic_mcp.checks.prose import Prose
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.checks.tables.loading import grids_in, mark_continued, whole_table
from critic_mcp.checks.tables.settling import LONGEST, could_be_settled
from critic_mcp.checks.wording import other_spellings
from critic_mcp.evidence.passages import Passage, Source, cut


class Shelf:
    def __init__(self, text: str, language: str) -> None:
        self.draft, self.libraries = Draft(text, language), Libraries()
        self.given: list[Source] = []
        """The texts that are whole and have a table or a record."""
        self._prose = Prose()
        self._grids: dict[tuple[int, str], tuple[Source, list[Grid]]] = {}
        self._pieces: dict[tuple[str | None, str], Prose] = {}
        self._excerpts: dict[int, Excerpts] = {}

    def add(self, source: Source, passages: Sequence[Passage], *, whole: bool) -> None:
        """A pooled source. A piece of a file is not `whole`: its table may lack rows."""
        self._prose.add(passages)
        if whole:
            self.given.append(source)
        if whole and source.kind == "document":
            self.libraries.add([source])

    def material(
        self,
        language: str,
        tables: Sequence[Source] = (),
        pieces: Sequence[Source] = (),
        without: Collection[int] = (),
        only: Sequence[tuple[Source, Sequence[Passage]]] | None = None,
    ) -> Material:
        """`tables` and `pieces` are the library's for one claim. With `only`, nothing else is evidence."""
        if only is not None:
            grids = [grid for source, _ in only for grid in self._grids_of(source, language, from_library=False)]
            return Material(self.draft, grids, [Prose(passages) for _, passages in only])
        given = (source for source in self.given if source.id not in without)
        grids = [grid for source in given for grid in self._grids_of(source, language, from_library=False)]
        found = [grid for source in tables for grid in self._grids_of(source, language, from_library=True)]
        mark_continued(found)
        for piece in pieces:
            if (piece.file, piece.text) not in self._pieces:
                self._pieces[piece.file, piece.text] = Prose(cut(piece, language)[0])
        prose = [self._prose, *(self._pieces[piece.file, piece.text] for piece in pieces)]
        return Material(self.draft, grids + found, prose, self.libraries, without)

    def _grids_of(self, source: Source, language: str, *, from_library: bool) -> list[Grid]:
        if (id(source), language) not in self._grids:
            grids = (whole_table if from_library else grids_in)(source, language)
            mark_continued(grids)
            self._grids[id(source), language] = source, grids
        return self._grids[id(source), language][1]

    def cut_down(self, cited: Sequence[Cited], pooled: Sequence[Source]) -> list[Cited]:
        """The same quotes, from excerpts wherever their source is not in the pool."""
        excerpts = {}
        for source in {id(found.source): found.source for found in cited}.values():
            if not (source.id < len(pooled) and pooled[source.id] is source):
                if id(source) not in self._excerpts:
                    self._excerpts[id(source)] = Excerpts(source)
                spans = [found.span for found in cited if found.source is source]
                excerpts[id(source)] = self._excerpts[id(source)].of(spans)
        return [
            Cited(own[0], own[1][found.span], found.is_context) if (own := excerpts.get(id(found.source))) else found
            for found in cited
        ]

    def table_query(self, claim: Claim) -> str:
        """What to look for in the library's tables; nothing, if no table could settle the claim."""
        if claim.block and claim.block.cell:  # One query serves all the cells of a table.
            rows = claim.block.cell.table.rows
            return " ".join((claim.block.nearest("heading"), *(cell[:60] for row in rows[:4] for cell in row[:12])))
        if len(claim.text) > LONGEST or not could_be_settled(claim.text, claim.language):
            return ""
        return " ".join((claim.text, claim.subject, *other_spellings(claim.text, claim.language)))

    def needs_prose(self, claim: Claim, tables: Sequence[Source]) -> bool:
        """Sentences of the library matter for a rate, and where they may disagree with a table."""
        stated = [] if claim.block and claim.block.cell else amounts_in(claim.text, claim.language)
        priced = len(stated) > 1 and any(figure.unit.dimension.isupper() for figure in stated)
        return priced or bool(stated and tables)

    def code_words(self, claims: Sequence[Claim]) -> list[str]:
        """The words whose files may hold the source or the documentation of the code in the claims."""
        own = (word for claim in claims if not claim.block for word in names.words_to_fetch(claim.text))
        valued = (word for claim in claims for word in defaults.words_to_fetch(claim))
        return [*self.draft.once(names.words_to_fetch, self.draft.text), *own, *valued]
