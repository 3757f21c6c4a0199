"""A reference in a text, a question to a catalogue, its answer, and how far a look-up has come."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from critic_mcp.results import Record, Reference, Span


class Ask(NamedTuple):
    """What a catalogue is asked for: the work with an identifier, or those that best match some words."""

    kind: Literal["doi", "arxiv", "pmid", "citation", "title"]
    value: str


class Entry(BaseModel):
    span: Span
    words: str = ""
    """Its authors, title, year and venue as plain text. A bare identifier has none."""
    title: str = ""
    """A guess, good only for searching."""
    identifiers: list[Ask] = []
    label: str = ""
    """What a citation calls it: its number, its footnote's name or its BibTeX key."""
    in_prose: bool = False
    """True for an identifier inside a sentence, which is still a claim."""


class Work(Record):
    """A catalogue's record. Its title is empty if all that is known is that its identifier exists."""

    surnames: tuple[str, ...] = ()
    years: tuple[int, ...] = ()
    """Every year that it may fairly be cited with, such as the online and the printed one."""
    venues: tuple[str, ...] = ()
    """Every name of its venue."""
    preprint: bool = False
    notice: str = ""
    """The publisher's word for how it was taken back, such as "retraction"."""
    concern: bool = False
    """Whether it has an expression of concern, which warns of a work that still stands."""


class Lookup(BaseModel):
    entry: Entry
    reference: Reference
    """What the result says of it so far."""
    stage: Literal["waiting", "failed", "finished"] = "waiting"
    answers: dict[str, list[Work]] = {}
    """What each request has given while it is unfinished, so that none is sent twice."""

    @property
    def finished(self) -> bool:
        return self.stage == "finished"
