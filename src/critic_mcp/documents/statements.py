"""Take claims from a text by rule, in the author's own words, each with what it is about beside it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from critic_mcp.documents.framing import SOURCES, unframed
from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import key_words
from critic_mcp.documents.skipping import is_doubtful, why_skipped
from critic_mcp.documents.subjects import name_in, noun_phrase, opening_pronoun, subject_of
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import proper_names, terms

_SHORT_TITLE = 4


@dataclass(frozen=True)
class Statement:
    block: Block
    text: str
    """The block's words, without citation marks and framing."""
    subject: str
    """What it is about, if it does not say so itself. A list's lead-in keeps its colon."""
    topic: str
    """The name by which claims share a search: its own subject, or the one it leans on."""
    skipped: str | None
    """Why this is not a claim, if it is not."""
    doubtful: bool
    """It is kept as a claim, but may well be none, so a judge should see it before a search is paid for."""


def statements(text: str, language: str, context: str = "", only: Iterable[Block] | None = None) -> list[Statement]:
    """One for every sentence, heading, cell, field and line of code in `text`, or for `only` those, in order."""
    thread = _Thread(text, language, _topic_of(context, language))
    found = []
    for block in blocks(text, language) if only is None else only:
        words = block.text if block.kind == "code" else unframed(block.text, language)
        skipped = why_skipped(block, words, language)
        subject, topic = thread.follow(block, words, is_claim=not skipped)
        doubtful = not skipped and is_doubtful(block, f"{subject} {words}" if subject[-1:] == ":" else words, language)
        found.append(Statement(block, words, subject, topic, skipped, doubtful))
    return found


class _Thread:
    """Keeps track of what a text is speaking about, block by block."""

    def __init__(self, text: str, language: str, background: str) -> None:
        self._language, self._background = language, background
        self._group = self._antecedent_group = -1
        self._written = set(re.findall(r"(?<=[\w,] )[^\W\d]+", text))
        """Words as the text writes them in mid-sentence."""
        self._named = self._antecedent = ""
        """The last name that was a subject, and what a pronoun would now stand for."""

    def follow(self, block: Block, words: str, is_claim: bool) -> tuple[str, str]:
        """The next block's subject and topic, as `Statement` has them."""
        around, language = self._enter(block), self._language
        own = block.cell.subject if block.cell else self._own_subject(words)
        if block.kind == "field":
            return _owner_of(block), around
        if _completes_its_lead(block, words, language):
            lead = unframed(block.nearest("lead"), language)
            return f"{lead.rstrip(':. ')}:", subject_of(lead, language) or around
        if opening_pronoun(words, language):
            return self._antecedent or around, own or around
        subject = "" if own or _has_every_word(words, around, language) else around
        if block.kind == "sentence" and is_claim:
            own = self._remember(own, words, around)
        return subject, own or around

    def _enter(self, block: Block) -> str:
        """What the text is about where this block starts."""
        section = _section_topic(block, self._language)
        if block.kind == "heading":
            self._named = self._antecedent = ""
        elif section and block.group != self._group:
            self._named = ""  # A new paragraph goes back to what its heading is about.
        self._group = block.group
        return self._named or section or self._background

    def _own_subject(self, words: str) -> str:
        """The name that a sentence is about, unless that is a source's, or an ordinary word that comes first."""
        own = subject_of(words, self._language)
        if compiled(SOURCES, self._language).fullmatch(own):
            return ""
        is_common = own.lower() in self._written or cue("common_word", self._language).fullmatch(own)
        return "" if is_common and words.startswith(own) and own not in self._written else own

    def _remember(self, own: str, words: str, around: str) -> str:
        """A sentence's subject by its fullest name: "Marie Curie" for "Curie". Later pronouns stand for it."""
        own = around if own and set(terms(own)) <= set(terms(around)) else own
        self._named = own or self._named
        earlier = self._antecedent if self._antecedent_group == self._group else ""
        self._antecedent = own or _stands_for(noun_phrase(words, self._language), around) or earlier
        self._antecedent_group = self._group
        return own


def subject_from(context: str, claim: str, language: str) -> str:
    """What a claim that came alone is about, if only the `context` says so."""
    topic = "" if subject_of(claim, language) else _topic_of(context, language)
    return "" if _has_every_word(claim, topic, language) else topic


def _owner_of(field: Block) -> str:
    """The name of a JSON field's record, and the keys above its own."""
    keys = [key_words(line.text) for line in field.ancestry[:-1] if line.kind == "key"]
    return " ".join(filter(None, (field.nearest("heading"), *keys)))


def _stands_for(phrase: str, name: str) -> str:
    """The name, if the phrase is short for it, as "The bridge" is for "the Velmora footbridge"; else the phrase."""
    return name if phrase and name.lower().endswith(phrase.split()[-1].lower()) else phrase


def _has_every_word(words: str, name: str, language: str) -> bool:
    return not name or set(terms(name, language)) <= set(terms(words, language))


def _topic_of(title: str, language: str) -> str:
    first = title.strip().split("\n")[0][:300]
    opening = first.split(". ")[0].rstrip(".?!: ")
    short = len(tokens(opening)) <= _SHORT_TITLE and not first.endswith("?")
    return name_in(opening, language) or (opening if short else name_in(first, language))


def _section_topic(block: Block, language: str) -> str:
    """The nearest heading that names something. "History" under "Velmora footbridge" is about the bridge."""
    headings = [line.text for line in block.ancestry if line.kind == "heading"]
    for heading in reversed(headings):
        if proper_names(heading) and (heading is headings[0] or not heading.istitle() or len(headings) == 1):
            return _topic_of(heading, language)
    return _topic_of(headings[0], language) if headings else ""


def _completes_its_lead(block: Block, words: str, language: str) -> bool:
    """Whether a list item is the end of the sentence that introduces the list, and no sentence of its own."""
    lead = block.nearest("lead")
    if not lead or block.kind != "sentence" or cue("greeting", language).match(unframed(lead, language)):
        return False
    whole = words.endswith((".", "!")) and not words[0].islower() and len(tokens(words)) > 4
    return not whole or (lead.endswith(":") and bool(cue("negation", language).search(lead)))
