"""A source is a text this run retrieved or was given. A passage is a span of one, and the only thing ever quoted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from typing import Literal

from pydantic import BaseModel

from critic_mcp.documents import urls
from critic_mcp.documents.model import Ancestor, Block, Cell, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import key_words
from critic_mcp.documents.redirects import is_redirect
from critic_mcp.documents.sentences import LONGEST
from critic_mcp.documents.subjects import opening_pronoun
from critic_mcp.languages import cues
from critic_mcp.languages.detection import detect
from critic_mcp.languages.words import terms
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures

_MOST_ANCESTORS = 4
SourceKind = Literal["page", "snippet", "document", "calculation"]


class Source(BaseModel):
    kind: SourceKind
    text: str
    retrieved_at: str
    title: str = ""
    url: str | None = None
    site: str | None = None
    published: str | None = None
    file: str | None = None
    page: int | None = None
    sheet: str | None = None
    slide: int | None = None
    cells: list[str] = []
    """For a piece of a spreadsheet, the cells that each line of `text` holds, such as "A7:D7"."""
    lines: list[int] = []
    """For a piece of a file, the file's line for each line of `text`."""
    heading: str = ""
    """For a piece of a file, the heading it stands under."""
    proven: str | None = None
    """For a calculation, the figures that it establishes. Its text may also show some that a query only repeats."""
    id: int = 0

    @property
    def from_web(self) -> bool:
        return self.kind in ("page", "snippet")

    @property
    def link(self) -> str | None:
        """The address to cite. A search engine's redirect is none."""
        return None if is_redirect(self.url or "") else self.url

    @property
    def origin(self) -> str:
        return urls.publisher(self.site) if self.site else self.file or f"source {self.id}"

    @property
    def place(self) -> str:
        """Equal for a page and its snippets, and for the pieces of one file."""
        return urls.page_key(self.url) if self.url else self.origin


@dataclass(eq=False)
class Passage:
    source: Source
    start: int
    end: int
    text: str
    """The words without markup. For a table cell, a sentence that carries its row and column."""
    language: str
    heading: str = ""
    """The words of its ancestry, outermost first: headings, a list's lead-in, a table's caption, a value's keys."""
    cell: Cell | None = None
    ancestry: tuple[Ancestor, ...] = ()
    group: int = 0
    """Equal for the passages of one paragraph, row or record."""
    antecedent: "Passage | None" = field(default=None, repr=False)
    """For a sentence that opens with a pronoun, the last one before it that does not."""
    before: "Passage | None" = field(default=None, repr=False)
    after: "Passage | None" = field(default=None, repr=False)
    question: str = ""
    """The question that it answers, if the passage before it is one."""
    place: int = 0
    """Its place among its source's passages."""
    number: int = 0
    """Its place in the pool."""

    @property
    def quote(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def setting(self) -> str:
        """What the source and section are about, which the passage may leave unsaid."""
        return " — ".join(dict.fromkeys(part for part in (self.source.title, self.heading) if part))

    @property
    def depth(self) -> int:
        """How many keys of a record it stands under."""
        return sum(line.kind == "key" for line in self.ancestry)

    @property
    def lead(self) -> str:
        """The sentence that introduces it, as an item of a list or as a quotation."""
        return next((line.text for line in self.ancestry[-1:] if line.kind == "lead"), "")

    @property
    def neighbours(self) -> list["Passage"]:
        return list(filter(None, (self.antecedent, self.before, self.after)))

    @property
    def surroundings(self) -> str:
        near = dict.fromkeys(passage.text for passage in filter(None, (self.antecedent, self.before, self)))
        return ". ".join(filter(None, (self.setting, *near)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text, self.language))

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        return figures(self.text, self.language)

    @cached_property
    def setting_terms(self) -> frozenset[str]:
        return _terms_of_setting(self.setting, self.language)


@lru_cache(maxsize=1024)
def _terms_of_setting(setting: str, language: str) -> frozenset[str]:
    return frozenset(terms(setting, language))


def terms_in(passages: Iterable[Passage]) -> set[str]:
    return set().union(*(passage.terms for passage in passages))


def cut(source: Source, default_language: str) -> tuple[list[Passage], bool]:
    """The source's passages, and whether any was left out for addressing an assistant."""
    if source.kind == "calculation":
        return [Passage(source, 0, len(source.text), source.text, "en")], False
    language, heading_of = detect(source.text, default_language), cache(partial(_heading, source))
    passages, last_kind, planted = list[Passage](), "", False
    for block in blocks(source.text, language):
        heading = heading_of(block.ancestry[:-1] if block.kind == "field" else block.ancestry)
        passage = Passage(source, *_quoted(block), block.text, language, heading, block.cell, block.ancestry)
        passage.group = block.group
        if cues.gives_orders(passage.quote):
            planted = True
        elif passage.terms and block.asserted:
            if passages:
                _link(passages[-1], passage, in_prose=last_kind == block.kind == "sentence")
            passages.append(passage)
            last_kind = block.kind
    return passages, planted


def _quoted(block: Block) -> Span:
    """The span to quote for a block. For a cell it is the whole row, if that is not too long."""
    start, end = block.cell.table.row_spans[block.cell.row] if block.cell else (block.start, block.end)
    return (start, end) if end - start <= LONGEST else (block.start, block.end)


def _link(last: Passage, passage: Passage, in_prose: bool) -> None:
    """Tell a passage what stands before it."""
    passage.place, passage.question = last.place + 1, last.text * last.text.endswith("?")
    if in_prose and last.group == passage.group:
        passage.before, last.after = last, passage
    if in_prose and _points_back(passage, last):
        passage.antecedent = last.antecedent or last


def _points_back(passage: Passage, last: Passage) -> bool:
    """Whether it opens with a pronoun for something in `last`. A "she" or an "it" may reach the paragraph before."""
    if not (pronoun := opening_pronoun(passage.text, passage.language)):
        return False
    goes_on = last.ancestry == passage.ancestry and cues.cue("pronoun", passage.language).fullmatch(pronoun[0])
    return bool(passage.before or goes_on)


def _heading(source: Source, ancestry: tuple[Ancestor, ...]) -> str:
    lines = [key_words(line.text) if line.kind == "key" else line.text for line in ancestry if line.kind != "header"]
    kept = (line[:150] for line in dict.fromkeys((source.heading, *lines)) if line and not cues.gives_orders(line))
    return " — ".join(list(kept)[-_MOST_ANCESTORS:])
